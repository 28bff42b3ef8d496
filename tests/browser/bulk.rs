//! Acting on many jobs.

use dataflow_simulator::OnResume;
use serde_json::json;

use crate::prelude::*;

fn sorted(mut updates: Vec<String>) -> Vec<String> {
    updates.sort();
    updates
}

async fn copied(app: &App, scope: harness::Scope<'_>, button: &str) -> String {
    app.devtools("Browser.grantPermissions", json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}))
        .await;
    scope.click(button).await;
    app.expect("document.querySelector('[data-result]')?.dataset.result", "Copied").await;
    app.eval("navigator.clipboard.readText()").await.as_str().unwrap().into()
}

#[tokio::test]
async fn the_database_is_back_so_the_forty_jobs_that_it_paused_are_resumed() {
    let victims = (0..40).map(|number| {
        Job::paused(&format!("{number:02}"))
            .at(["demo", "other"][number % 2], "us-east1")
            .after_failing(&traces::java_refused("pricing-db", number as u64))
    });
    let bystander = Job::paused("bystander").lasting("1h").after_failing(&traces::java_refused("orders-db", 1));
    let app = App::open(simulator(victims.chain([bystander])), "?project=demo&project=other&group=cause").await;
    app.page().shows("41 jobs").await.lacks("Reading").await;
    app.row("40 jobs: ConnectException: Connection refused (pricing-db:5432)").click("Select").await;
    app.toolbar().shows("40 selected").await.click("Resume").await;
    app.dialog()
        .shows("20 jobs in demo")
        .await
        .shows("20 jobs in other")
        .await
        .lacks("bystander")
        .await
        .click("Resume 40 jobs")
        .await;
    app.row("job-bystander").click("job-bystander").await;
    app.progress().shows("40 resumed").await;
    assert_eq!(sorted(app.updates()), (0..40).map(|number| format!("{number:02} RUNNING")).collect::<Vec<_>>());
}

#[tokio::test]
async fn low_priority_jobs_are_paused_and_exactly_those_come_back() {
    let low = |id: &str| Job::running(id).labelled("priority", "low");
    let gpu = low("a").with_options(&["pause_on_failure", "worker_accelerator=type:nvidia-l4;count:1"]);
    let others = [low("far").at("demo", "us-east1"), Job::running("high"), Job::paused("earlier")];
    let app = App::with([gpu, low("b"), low("c"), low("plain").with_options(&[])].into_iter().chain(others)).await;
    app.page().fill("Search jobs", "label:priority=low region:europe-west1").await;
    app.toolbar().shows("4 jobs").await;
    app.page().click("Select all").await;
    app.toolbar().click("Pause").await;
    app.dialog()
        .shows("48 vCPUs; accelerators: nvidia-l4")
        .await
        .shows("1 job skipped: launched without pause_on_failure")
        .await;
    let script = copied(&app, app.dialog(), "Copy as gcloud script").await;
    assert_eq!(script.lines().nth(2), Some("gcloud dataflow jobs pause a --project=demo --region=europe-west1"));
    app.dialog().click("Pause 3 jobs").await;
    app.progress().shows("3 paused").await;

    app.service().happen("c", Event::Becomes(State::Running));
    app.service().happen("c", Event::Becomes(State::Paused));
    app.visit("?view=activity").await;
    let link = copied(&app, app.within("main"), "Copy link").await;
    app.within("main").click("Resume these").await;
    app.dialog().shows("1 job skipped: it has been resumed and paused again since").await.click("Resume 2 jobs").await;
    app.progress().shows("2 resumed").await;
    app.goto(&link).await;
    app.expect_rows(&["job-c", "job-a", "job-b"]).await;
    assert_eq!(sorted(app.updates()), ["a PAUSING", "a RUNNING", "b PAUSING", "b RUNNING", "c PAUSING"]);
}

#[tokio::test]
async fn selection_stays_on_its_job_and_a_refresh_never_changes_an_open_confirmation() {
    let app = App::with([Job::running("j1"), Job::running("j2")]).await;
    app.row("job-j2").click("Select").await;
    app.service().add(Job::running("j0").aged(TimeDelta::minutes(1)));
    app.refresh().await;
    app.expect_rows(&["job-j0", "job-j1", "job-j2"]).await;
    app.toolbar().click("Pause").await;
    app.service().add(Job::running("j00").aged(TimeDelta::zero()));
    app.eval("dispatchEvent(new Event('online'))").await;
    app.row("job-j00").text().await;
    app.dialog().click("Pause").await;
    app.progress().shows("Paused.").await;
    assert_eq!(app.updates(), ["j2 PAUSING"]);
}

#[tokio::test]
async fn shift_click_takes_a_range_and_cancelling_several_needs_the_count() {
    let app = App::with(numbered(6, Job::running)).await;
    app.row("job-01").click("Select").await;
    app.row("job-04").shift_click("Select").await;
    app.toolbar().shows("4 selected").await.click("Cancel jobs").await;
    app.dialog().fill("Type the number", "3").await;
    app.expect("document.querySelector('dialog .danger').disabled", true).await;
    app.dialog().fill("Type the number", "4").await.click("Cancel jobs").await;
    app.progress().shows("4 cancelled").await;
    assert_eq!(sorted(app.updates()), ["01 CANCELLED", "02 CANCELLED", "03 CANCELLED", "04 CANCELLED"]);
}

#[tokio::test]
async fn select_all_reaches_rows_out_of_view_and_a_reload_mid_run_sends_no_more() {
    let app = App::with(numbered(75, Job::paused)).await;
    app.toolbar().shows("75 jobs").await;
    app.page().click("Select all").await;
    app.toolbar().click("Resume").await;
    app.dialog().shows("60 updates a minute, so this takes about 1m").await.click("Resume 75 jobs").await;
    app.progress().shows("60 resumed, 15 waiting").await.control("Stop").await;
    app.expect("!dispatchEvent(new Event('beforeunload', {cancelable: true}))", true).await;

    app.reload().await;
    app.progress().shows("60 resumed, 15 not sent").await.click("Retry").await;
    app.dialog().shows("Resume 15 jobs?").await;
    assert_eq!(app.updates().len(), 60);
}

#[tokio::test]
async fn resume_one_first_stops_when_the_first_pauses_again() {
    let first =
        Job::paused("first").lasting("1h").with(|job| job.on_resume = OnResume::Hits(traces::python_bad_record("new")));
    let app = App::with([Job::paused("a"), Job::paused("b"), first]).await;
    app.within("tbody .countdown.urgent").text().await;
    app.page().click("Select all").await;
    app.toolbar().click("Resume").await;
    app.dialog().click("Resume one first").await.click("Resume 3 jobs").await;
    app.progress().shows("1 paused again, 2 held back").await.shows("could not convert string to float: 'new'").await;
    assert_eq!(app.updates(), ["first RUNNING"]);
}

#[tokio::test]
async fn two_tabs_keep_both_their_runs() {
    let app = App::with([Job::running("a"), Job::running("b")]).await;
    let (first, second) = (app.client.window().await.unwrap(), app.client.new_window(true).await.unwrap().handle);
    app.client.switch_to_window(second).await.unwrap();
    app.visit("?project=demo").await;
    app.act(app.row("job-b"), "Pause").await;
    app.client.switch_to_window(first).await.unwrap();
    app.act(app.row("job-a"), "Pause").await;
    app.page().click("Activity").await;
    app.within("main").shows("Pause job-a").await.shows("Pause job-b").await;
    app.reload().await;
    app.within("main").shows("Pause job-a").await.shows("Pause job-b").await.lacks("requested").await;
    assert_eq!(app.updates(), ["b PAUSING", "a PAUSING"]);
}
