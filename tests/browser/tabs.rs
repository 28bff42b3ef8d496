//! One tab sends, and a run outlasts it.

use crate::prelude::*;

const LOCKS: &str =
    "navigator.locks.query().then(locks => [locks.held.length, locks.pending.length])";

/// Its first job is being watched, and the other two wait.
async fn resuming_three(setup: Setup) -> App {
    let service = simulator(numbered(3, Job::paused));
    let app = App::launch(service, "?project=demo", &[], setup).await;
    app.expect_total(3).await;
    app.page().click("Select all").await;
    app.toolbar().click("Resume").await;
    app.dialog().choose("and watch", "30s").await;
    app.dialog().click("Resume 3 jobs").await;
    app.progress().shows("2 waiting").await;
    until("the first job runs", || {
        app.service().jobs().any(|job| job.state == State::Running)
    })
    .await;
    app
}

#[tokio::test]
async fn a_gradual_resume_goes_on_after_a_reload() {
    let app = resuming_three(with_script(MOVABLE_CLOCK)).await;
    app.reload().await;
    app.progress().shows("1 resumed, 2 waiting").await;
    app.service().advance(TimeDelta::seconds(31));
    app.eval("window.ahead = 31000").await;
    app.progress().shows("3 resumed").await;
    assert_eq!(
        sorted(app.updates()),
        ["00 RUNNING", "01 RUNNING", "02 RUNNING"]
    );
}

#[tokio::test]
async fn one_tab_sends_and_another_can_stop_it() {
    let app = resuming_three(Setup::default()).await;
    let sender = app.open_tab().await;
    app.visit("?view=activity").await;
    app.expect(LOCKS, [1, 1].as_slice()).await;
    app.within("main").click("Stop").await;
    app.within("main").shows("2 not sent").await;
    app.expect("document.querySelectorAll('article').length", 1)
        .await;
    app.client.switch_to_window(sender).await.unwrap();
    app.progress().shows("2 not sent").await;
    assert_eq!(app.updates().len(), 1);
}

#[tokio::test]
async fn another_tab_takes_over_when_the_sender_closes() {
    let app = resuming_three(Setup::default()).await;
    let sender = app.open_tab().await;
    let other = app.client.window().await.unwrap();
    app.visit("?project=demo").await;
    app.expect(LOCKS, [1, 1].as_slice()).await;
    app.client.switch_to_window(sender).await.unwrap();
    app.client.close_window().await.unwrap();
    app.client.switch_to_window(other).await.unwrap();
    app.progress().click("Send the rest now").await;
    app.progress().shows("3 resumed").await;
    assert_eq!(
        sorted(app.updates()),
        ["00 RUNNING", "01 RUNNING", "02 RUNNING"]
    );
}

#[tokio::test]
async fn the_lock_is_given_up_when_nothing_is_left_to_send() {
    let app = App::with([Job::running("j1")]).await;
    app.act_from_menu(app.row("job-j1"), "Cancel job").await;
    app.progress().shows("Cancelled.").await;
    app.expect(LOCKS, [0, 0].as_slice()).await;
}

#[tokio::test]
async fn without_web_locks_a_run_goes_on_only_by_retry() {
    let script = format!("{MOVABLE_CLOCK} delete Navigator.prototype.locks;");
    let app = resuming_three(with_script(&script)).await;
    app.reload().await;
    app.progress().shows("2 waiting").await;
    app.service().advance(TimeDelta::minutes(3));
    app.eval("window.ahead = 180000").await;
    app.section("2 resumes were not sent").click("Retry").await;
    app.dialog()
        .shows("Resume 2 jobs?")
        .await
        .shows("Keep this tab open")
        .await;
    assert_eq!(app.updates().len(), 1);
}
