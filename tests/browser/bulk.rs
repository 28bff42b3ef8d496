//! Acting on many jobs.

use crate::prelude::*;

#[tokio::test]
async fn low_priority_jobs_are_paused_and_exactly_those_come_back() {
    let low = |id: &str| Job::running(id).labelled("priority", "low");
    let gpu = low("a").with_options(&[
        "pause_on_failure",
        "worker_accelerator=type:nvidia-l4;count:1",
    ]);
    let others = [
        low("far").at("demo", "us-east1"),
        Job::running("high"),
        Job::paused("earlier"),
    ];
    let app = App::with(
        [gpu, low("b"), low("c"), low("plain").with_options(&[])]
            .into_iter()
            .chain(others),
    )
    .await;
    app.page()
        .fill("Search jobs", "label:priority=low region:europe-west1")
        .await;
    app.expect_total(4).await;
    app.page().click("Select all").await;
    app.toolbar().click("Pause").await;
    app.dialog()
        .shows("Frees 48 vCPUs and nvidia-l4")
        .await
        .shows("16 vCPUs · nvidia-l4")
        .await
        .shows("1 job skipped: launched without pause_on_failure")
        .await;
    app.dialog().click("Pause 3 jobs").await;
    app.progress().shows("3 paused").await;

    app.service().happen("c", Event::Becomes(State::Running));
    app.service().happen("c", Event::Becomes(State::Paused));
    app.visit("?view=activity").await;
    let link = app.copied(app.within("main"), "Copy link").await;
    app.within("main").click("Resume these").await;
    app.dialog()
        .shows("1 job skipped: it has been resumed and paused again since")
        .await;
    app.dialog()
        .click("Resume gradually")
        .await
        .click("Resume 2 jobs")
        .await;
    app.within("main").shows("2 resumed").await;
    app.progress().lacks("resumed").await;
    app.goto(&link).await;
    app.expect_rows(&["job-c", "job-a", "job-b", "job-plain"])
        .await;
    assert_eq!(
        sorted(app.updates()),
        [
            "a PAUSING",
            "a RUNNING",
            "b PAUSING",
            "b RUNNING",
            "c PAUSING"
        ]
    );
}

#[tokio::test]
async fn selection_stays_on_its_job_and_a_refresh_never_changes_an_open_confirmation() {
    let app = App::with([Job::running("j1"), Job::running("j2")]).await;
    app.row("job-j2").click("Select").await;
    app.service()
        .add(Job::running("j0").aged(TimeDelta::minutes(1)));
    app.refresh().await;
    app.expect_rows(&["job-j0", "job-j1", "job-j2"]).await;
    app.toolbar().click("Pause").await;
    app.service()
        .add(Job::running("j00").aged(TimeDelta::zero()));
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
    app.toolbar()
        .shows("4 selected")
        .await
        .click("Cancel jobs")
        .await;
    app.dialog().fill("Type the number", "3").await;
    app.expect("document.querySelector('dialog .danger').disabled", true)
        .await;
    app.dialog()
        .fill("Type the number", "4")
        .await
        .click("Cancel jobs")
        .await;
    app.progress().shows("4 cancelled").await;
    assert_eq!(
        sorted(app.updates()),
        [
            "01 CANCELLED",
            "02 CANCELLED",
            "03 CANCELLED",
            "04 CANCELLED"
        ]
    );
}

#[tokio::test]
async fn select_all_reaches_rows_out_of_view_and_a_reload_mid_run_keeps_to_the_quota() {
    let app = App::with(numbered(75, Job::paused)).await;
    app.expect_total(75).await;
    app.page().click("Select all").await;
    app.toolbar().click("Resume").await;
    app.dialog()
        .click("Resume gradually")
        .await
        .shows("60 updates a minute, so this takes about 1m")
        .await
        .click("Resume 75 jobs")
        .await;
    app.progress()
        .shows("60 resumed, 15 waiting")
        .await
        .control("Stop")
        .await;
    app.expect(
        "!dispatchEvent(new Event('beforeunload', {cancelable: true}))",
        true,
    )
    .await;

    app.reload().await;
    app.progress()
        .shows("60 resumed, 15 waiting")
        .await
        .click("Stop")
        .await
        .shows("60 resumed, 15 not sent")
        .await
        .click("Retry")
        .await;
    app.dialog().shows("Resume 15 jobs?").await;
    assert_eq!(app.updates().len(), 60);
}

#[tokio::test]
async fn a_selection_is_shared_as_a_link_and_copied_as_a_command_that_works() {
    let app = App::with([
        Job::running("a").named("it's a"),
        Job::running("b"),
        Job::running("c"),
    ])
    .await;
    app.row("it's a")
        .offers(&["Pause"])
        .await
        .click("Select")
        .await;
    app.row("job-b")
        .offers(&["Pause"])
        .await
        .click("Select")
        .await;
    let link = app.copied(app.toolbar(), "Copy link").await;
    app.toolbar().click("Pause").await;
    app.dialog().click("Copy").await;
    let command = app.copied(app.dialog(), "Copy as command").await;

    app.goto(&link).await;
    app.expect_rows(&["it's a", "job-b"]).await;
    assert!(app.updates().is_empty());

    harness::output_of(app.backend.command(&format!(
        "{} --yes",
        command.strip_prefix("dataflow-console ").unwrap()
    )))
    .await;
    assert_eq!(sorted(app.updates()), ["a PAUSING", "b PAUSING"]);
}

#[tokio::test]
async fn a_cancel_spares_the_jobs_that_a_colleague_resumed_meanwhile() {
    let app = App::with(numbered(3, Job::paused)).await;
    app.expect_total(3).await;
    app.page().click("Select all").await;
    app.toolbar().click("Cancel jobs").await;
    app.dialog()
        .fill("Type the number", "3")
        .await
        .shows("vCPU hours")
        .await;
    ["00", "01"]
        .into_iter()
        .for_each(|id| app.service().happen(id, Event::Becomes(State::Running)));
    // If a refresh has come between, the count is wrong and the button is off.
    app.eval("document.querySelector('dialog .danger').click()")
        .await;
    app.row("job-00").shows("Running").await;
    app.row("job-01").shows("Running").await;
    assert!(
        app.updates().iter().all(|update| update == "02 CANCELLED"),
        "{:?}",
        app.updates()
    );
}

#[tokio::test]
async fn a_cancel_skips_a_job_whose_resume_is_accepted_and_does_not_show_yet() {
    let mut service = simulator([Job::paused("j1")]);
    service.settings.resuming_takes = Some(TimeDelta::minutes(10));
    let app = App::open(service, "?project=demo").await;
    app.row("job-j1")
        .click("More for")
        .await
        .click("Cancel job")
        .await;
    app.dialog().shows("vCPU hours").await;
    let job = format!(
        "{}v1b3/projects/demo/locations/europe-west1/jobs/j1",
        app.backend.server.url()
    );
    let resume = harness::http()
        .put(job)
        .body(r#"{"requestedState":"JOB_STATE_RUNNING"}"#);
    resume.send().await.unwrap().error_for_status().unwrap();
    app.dialog()
        .shows("someone has already asked to resume it")
        .await;
    app.expect("document.querySelector('dialog .danger').disabled", true)
        .await;
}

#[tokio::test]
async fn two_tabs_keep_both_their_runs() {
    let app = App::with([Job::running("a"), Job::running("b")]).await;
    let first = app.open_tab().await;
    app.visit("?project=demo").await;
    app.act(app.row("job-b"), "Pause").await;
    app.client.switch_to_window(first).await.unwrap();
    app.act(app.row("job-a"), "Pause").await;
    app.page().click("Activity").await;
    app.within("main")
        .shows("Pause job-a")
        .await
        .shows("Pause job-b")
        .await;
    app.reload().await;
    app.within("main")
        .shows("Pause job-a")
        .await
        .shows("Pause job-b")
        .await
        .lacks("requested")
        .await;
    assert_eq!(app.updates(), ["b PAUSING", "a PAUSING"]);
}
