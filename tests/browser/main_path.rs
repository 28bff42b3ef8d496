//! Listing, pausing, resuming and cancelling. These also run in Firefox.

use std::process::{Command, Stdio};

use harness::{Browser, Process, program};

use crate::prelude::*;

#[tokio::test]
async fn a_job_is_paused_from_its_row_and_resumed_from_its_page() {
    let app = App::with([Job::running("j1").lasting("1d")]).await;
    app.row("job-j1")
        .offers(&["Pause"])
        .await
        .click("Pause")
        .await;
    for words in [
        "job-j1",
        "demo",
        "europe-west1",
        "Work in flight is redone",
        "VMs are billed until",
        "temp directory",
        "will be cancelled in 1d",
        "16 vCPUs",
    ] {
        app.dialog().shows(words).await;
    }
    app.dialog().double_click("Pause").await;
    app.progress().shows("Paused.").await;
    let path = "/v1b3/projects/demo/locations/europe-west1/jobs/j1".to_owned();
    assert_eq!(
        app.service().updates(),
        [(path, r#"{"requestedState":"JOB_STATE_PAUSING"}"#.into())]
    );

    app.row("job-j1")
        .shows("23h 59m")
        .await
        .offers(&["Resume"])
        .await
        .click("job-j1")
        .await;
    app.within("main").click("Resume").await;
    for words in [
        "Finished work is kept",
        "failure counts reset",
        "machine type can't change",
        "stockout or quota",
    ] {
        app.dialog().shows(words).await;
    }
    app.dialog().click("Resume").await;
    app.progress().shows("Resumed.").await;
    app.within("main").offers(&["Pause", "Cancel job"]).await;
    assert_eq!(app.updates(), ["j1 PAUSING", "j1 RUNNING"]);
}

#[tokio::test]
async fn cancel_offers_to_keep_the_job_first_and_says_what_is_lost() {
    let app = App::with([Job::paused("j1").aged(TimeDelta::minutes(70))]).await;
    app.row("job-j1")
        .click("More for")
        .await
        .click("Cancel job")
        .await;
    app.expect_focus("Keep job").await;
    app.dialog()
        .shows("This is final")
        .await
        .shows("16 vCPU hours")
        .await
        .click("Keep job")
        .await;
    app.act_from_menu(app.row("job-j1"), "Cancel job").await;
    app.progress().shows("Cancelled.").await;
    app.row("job-j1")
        .click("More for")
        .await
        .shows("Copy id")
        .await
        .offers(&[])
        .await;
    assert_eq!(app.updates(), ["j1 CANCELLED"]);
}

#[tokio::test]
async fn a_streaming_job_is_drained() {
    let app = App::with([Job::streaming("j1")]).await;
    app.row("job-j1")
        .click("More for")
        .await
        .offers(&["Drain", "Cancel job"])
        .await
        .click("Cancel job")
        .await;
    app.dialog()
        .shows("data in flight may be lost; Drain")
        .await
        .lacks("vCPU hours")
        .await
        .click("Keep job")
        .await;
    app.act_from_menu(app.row("job-j1"), "Drain").await;
    app.progress().shows("Drained.").await;
    assert_eq!(app.updates(), ["j1 DRAINED"]);
}

#[tokio::test]
async fn each_limit_takes_pause_away_and_says_why() {
    let mut service = simulator([]);
    service.settings.transition = TimeDelta::hours(1);
    let jobs = [
        Job::running("fine"),
        Job::streaming("streaming"),
        Job::running("vm").with(|job| job.uses_shuffle = false),
        Job::running("plain").with_options(&[]),
        Job::running("spoilt").with(|job| job.pause_has_failed = true),
        Job::running("pausing").in_state(State::Pausing, TimeDelta::zero()),
    ];
    jobs.into_iter().for_each(|job| service.add(job));
    let app = App::open(service, "?project=demo").await;
    app.row("job-fine").offers(&["Pause"]).await;
    app.row("job-streaming")
        .shows("Can't pause: streaming")
        .await
        .offers(&[])
        .await;
    let reasons = [
        ("vm", "no Dataflow Shuffle"),
        ("plain", "without pause_on_failure"),
        ("spoilt", "not pausable"),
        ("pausing", "once it is paused"),
    ];
    for (id, reason) in reasons {
        app.row(&format!("job-{id}"))
            .shows(reason)
            .await
            .offers(&[])
            .await;
    }
}

#[tokio::test]
async fn the_demo_says_that_it_is_simulated_and_shows_an_outage() {
    let (_demo, url) = Process::start_and_read(
        Command::new(program())
            .args(["demo", "--no-open", "--listen", "0"])
            .stderr(Stdio::null()),
    );
    let browser = Browser::start(Setup::default()).await;
    browser.goto(&url).await;
    browser.page().shows("these jobs are simulated").await;
    browser
        .within("h1")
        .shows("jobs are paused. The next is cancelled in")
        .await;
    let outage = browser.within(".causes");
    outage
        .shows("Connection refused (pricing-db:5432)")
        .await
        .shows("6 paused and 2 failed")
        .await
        .shows("left out")
        .await;
    browser.act(outage, "Resume 5").await;
    browser
        .progress()
        .shows("2 resumed")
        .await
        .click("Send the rest now")
        .await
        .shows("5 resumed")
        .await;
}
