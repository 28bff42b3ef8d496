//! The ways in which an action can end, other than as asked.

use dataflow_simulator::{OnPause, SendsPausable};

use crate::prelude::*;

async fn pausing(job: Job) -> App {
    let mut service = simulator([job]);
    service.settings.sends_pausable = SendsPausable::Never;
    service.settings.transition = TimeDelta::minutes(10);
    let app = App::open(service, "?project=demo").await;
    app.act(app.row("job-j1"), "Pause").await;
    app.progress().shows("Pausing…").await;
    app
}

#[tokio::test]
async fn the_job_finishes_before_it_can_pause() {
    let app = pausing(Job::running("j1").with(|job| job.on_pause = OnPause::Finishes)).await;
    app.service().happen("j1", Event::EndsPausing);
    app.progress()
        .shows("Finished before it could pause.")
        .await;
}

#[tokio::test]
async fn the_pause_fails_and_is_not_offered_again_after_a_reload() {
    let app = pausing(Job::running("j1").with(|job| job.on_pause = OnPause::Fails)).await;
    app.service().happen("j1", Event::EndsPausing);
    app.progress()
        .shows("The pause failed and the job runs on.")
        .await;
    app.reload().await;
    app.row("job-j1")
        .shows("an earlier pause failed")
        .await
        .offers(&[])
        .await;
}

#[tokio::test]
async fn the_job_fails() {
    let app = pausing(Job::running("j1")).await;
    app.service().happen("j1", Event::Becomes(State::Failed));
    app.progress().shows("The job failed.").await;
}

#[tokio::test]
async fn the_job_is_cancelled_instead() {
    let app = pausing(Job::running("j1")).await;
    app.service().happen("j1", Event::Becomes(State::Cancelled));
    app.progress().shows("The job was cancelled instead.").await;
}

#[tokio::test]
async fn an_update_with_no_effect_says_so_after_a_bounded_wait() {
    let service = simulator([Job::running("j1").with(|job| job.ignores_updates = true)]);
    let app = App::launch(service, "?project=demo", &[], with_script(MOVABLE_CLOCK)).await;
    app.act_from_menu(app.row("job-j1"), "Cancel job").await;
    app.row("job-j1")
        .shows("cancel requested")
        .await
        .shows("Running")
        .await
        .offers(&[])
        .await;
    app.progress().shows("State: Running.").await;
    app.service().advance(TimeDelta::seconds(61));
    app.eval("window.ahead = 61000").await;
    app.progress()
        .shows("Cancel requested, but it has not taken effect yet.")
        .await
        .lacks("Retry")
        .await;
    app.act_from_menu(app.row("job-j1"), "Cancel job").await;
    until("the second try arrives", || {
        app.updates() == ["j1 CANCELLED", "j1 CANCELLED"]
    })
    .await;
}

#[tokio::test]
async fn a_refusal_shows_the_services_message() {
    let app = App::with([Job::running("j1").in_state(State::Pending, TimeDelta::seconds(9))]).await;
    app.act_from_menu(app.row("job-j1"), "Cancel job").await;
    app.progress()
        .shows("The cancel was not applied.")
        .await
        .shows("it is not yet ready")
        .await;
}
