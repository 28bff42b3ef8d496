//! The default choice loses no work.

use dataflow_simulator::{OnResume, Shortage};

use crate::prelude::*;

async fn resume_all(app: &App, count: usize) {
    app.expect_total(count).await;
    app.page().click("Select all").await;
    app.toolbar().click("Resume").await;
}

fn relaunched() -> [Job; 2] {
    [
        Job::paused("j1").named("orders-5c1e77ab"),
        Job::running("j2")
            .named("orders-90d2f4e1")
            .aged(TimeDelta::minutes(5)),
    ]
}

#[tokio::test]
async fn a_stockout_costs_one_job_and_the_rest_lead_the_first_screen_even_after_a_reload() {
    let doomed = |id: &str| {
        Job::paused(id).with(|job| job.on_resume = OnResume::RunsShort(Shortage::InstanceQuota))
    };
    let app = App::with(numbered(10, doomed)).await;
    resume_all(&app, 10).await;
    app.dialog().click("Resume 10 jobs").await;
    app.progress()
        .shows("9 held back")
        .await
        .shows("1 failed")
        .await;
    app.reload().await;
    let unsent = app.section("9 resumes were not sent");
    unsent
        .shows("The next is cancelled in 6 days")
        .await
        .shows("after its resume")
        .await;
    unsent.click("Retry").await;
    app.dialog()
        .shows("Resume 9 jobs?")
        .await
        .shows("goes first")
        .await
        .click("Close")
        .await;
    app.visit("?project=other").await;
    unsent.click("Show these").await;
    app.expect_total(9).await;
    unsent.click("Dismiss").await;
    app.page().lacks("were not sent").await;
    assert_eq!(app.updates().len(), 1);
}

#[tokio::test]
async fn when_the_first_job_pauses_again_retry_offers_it_too() {
    let error = traces::python_bad_record("n/a");
    let stuck = |id| {
        Job::paused(id)
            .after_failing(&error)
            .with(|job| job.on_resume = OnResume::Hits(error.clone()))
    };
    let app = App::with(["a", "b", "c"].map(stuck)).await;
    resume_all(&app, 3).await;
    app.dialog().click("Resume 3 jobs").await;
    app.progress()
        .shows("1 paused again")
        .await
        .shows("2 held back")
        .await
        .shows("convert string to float")
        .await;
    app.within(".tabs").shows("Paused 3").await;
    app.page().lacks("Pausing").await;
    app.progress().click("Retry").await;
    app.dialog()
        .shows("Resume 3 jobs?")
        .await
        .shows("paused again with the same cause")
        .await;
    assert_eq!(app.updates().len(), 1);
}

#[tokio::test]
async fn a_relaunched_job_is_left_out_by_default_and_putting_it_back_changes_no_other_choice() {
    let app = App::with(
        relaunched()
            .into_iter()
            .chain([Job::paused("a"), Job::paused("b")]),
    )
    .await;
    app.row("orders-5c1e77ab").shows("Relaunched").await;
    resume_all(&app, 4).await;
    let dialog = app.dialog();
    dialog
        .shows("Resume 2 jobs?")
        .await
        .choose("and watch", "30m")
        .await;
    dialog
        .click("Include orders-5c1e77ab")
        .await
        .shows("Resume 3 jobs?")
        .await
        .shows("may be written twice")
        .await;
    dialog
        .click("Include orders-5c1e77ab")
        .await
        .shows("Resume 2 jobs?")
        .await
        .shows("A few at a time")
        .await;
    app.expect(
        "document.querySelector('dialog select').selectedOptions[0].text",
        "30m",
    )
    .await;
    dialog.click("Resume 2 jobs").await;
    app.progress()
        .click("Send the rest now")
        .await
        .shows("2 resumed")
        .await
        .lacks("Retry")
        .await;
    app.row("orders-5c1e77ab")
        .shows("Relaunched")
        .await
        .shows("6d 23h")
        .await;
    assert_eq!(sorted(app.updates()), ["a RUNNING", "b RUNNING"]);
}

#[tokio::test]
async fn resuming_a_relaunched_job_alone_takes_a_second_choice() {
    let app = App::open(simulator(relaunched()), JOB_PAGE).await;
    app.section("Before you resume")
        .shows("Probably relaunched as orders-90d2f4e1")
        .await;
    app.within("main").click("Resume").await;
    app.expect("document.querySelector('dialog .primary')?.disabled", true)
        .await;
    app.dialog().click("Include").await.click("Resume").await;
    app.progress().shows("Resumed.").await;
}

#[tokio::test]
async fn cancel_names_the_later_job() {
    let app = App::open(simulator(relaunched()), JOB_PAGE).await;
    app.within("main").click("Cancel job").await;
    app.dialog()
        .shows("relaunched as orders-90d2f4e1")
        .await
        .shows("That is a guess")
        .await;
}

#[tokio::test]
async fn a_job_whose_relaunch_cannot_be_ruled_out_stays_in_and_can_go_without_that_check() {
    let mut service = simulator(relaunched());
    service.fail_always("jobs/j2", Fault::Reply(Response::error(503, "")));
    let app = App::open(service, "?project=demo").await;
    app.row("orders-5c1e77ab").click("Resume").await;
    let dialog = app.dialog();
    dialog
        .shows("can't be ruled out")
        .await
        .shows("It waits for the answer")
        .await
        .lacks("left out")
        .await;
    dialog
        .click("Send it without that check")
        .await
        .lacks("It waits")
        .await;
    dialog.click("Resume").await;
    app.progress().shows("Resumed.").await;
}
