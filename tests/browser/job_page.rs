//! The page of one job.

use dataflow_simulator::{Bucket, Message, Sdk, Shortage, Simulator};

use crate::prelude::*;

#[tokio::test]
async fn a_paused_jobs_page_answers_why_how_long_and_what_is_kept() {
    let job = Job::paused("j1")
        .labelled("team", "pricing")
        .labelled("airflow-version", "v3")
        .aged(TimeDelta::minutes(70))
        .lasting("2d")
        .after_failing(&traces::java_refused("pricing-db", 7));
    let app = App::open(simulator([job]), JOB_PAGE).await;
    app.section("Time left")
        .shows("1d 23h")
        .await
        .shows("An estimate")
        .await;
    let why = app.section("Why it paused");
    why.shows("Connection refused (pricing-db:5432)")
        .await
        .shows("4 times in EnrichWithPrices")
        .await;
    why.lacks("PriceClient.java")
        .await
        .click("Stack trace")
        .await
        .shows("PriceClient.java")
        .await;
    let checks = app.section("Before you resume");
    checks
        .shows("No relaunch found")
        .await
        .shows("No rule of its bucket")
        .await
        .shows("Launched by Airflow")
        .await;
    app.section("Stages")
        .shows("2 of 6 done and kept")
        .await
        .shows("Work in flight is redone")
        .await;
    app.section("Messages")
        .shows("(pricing-db:5432) 4 times")
        .await;
    app.section("Work that a cancel would lose")
        .shows("16 hours")
        .await
        .shows("still billed")
        .await;
    app.section("Details")
        .shows("team=pricing")
        .await
        .shows("gs://demo-dataflow/temp/j1")
        .await;
    let graph = app
        .page()
        .control("Graph")
        .await
        .attr("href")
        .await
        .unwrap();
    assert_eq!(
        graph.unwrap(),
        "https://console.cloud.google.com/dataflow/jobs/europe-west1/j1?project=demo"
    );
    let commands = app.section("Commands");
    commands
        .click("To resume it")
        .await
        .shows("With gcloud 580 or later")
        .await;
    commands
        .shows("gcloud dataflow jobs resume j1 --project=demo --region=europe-west1")
        .await;
    app.page().lacks("Can it pause?").await;
    app.page().lacks("simulated-secret").await;
}

#[tokio::test]
async fn a_job_without_the_option_gets_the_flag_for_its_own_sdk() {
    let app = App::open(
        simulator([Job::running("j1")
            .with_options(&[])
            .with(|job| job.sdk = Sdk::Python)]),
        JOB_PAGE,
    )
    .await;
    app.section("Can it pause?")
        .shows("Not met: Launched with pause_on_failure")
        .await;
    let form = app.section("Launch flag");
    form.fill("May stay paused for", "36 Hours")
        .await
        .shows("--dataflow_service_options=pause_on_failure=pause_duration:36h")
        .await;
    form.choose("Launched with", "Java")
        .await
        .shows("--dataflowServiceOptions=")
        .await;
    form.fill("May stay paused for", "9d")
        .await
        .shows("9d is out of range. A job can stay paused from 1h to 7d")
        .await;
}

#[tokio::test]
async fn a_failed_jobs_page_says_when_it_was_a_stockout() {
    let job = Job::running("j1")
        .in_state(State::Failed, TimeDelta::hours(1))
        .said(
            TimeDelta::minutes(1),
            "ERROR",
            &traces::shortage(Shortage::Stockout, "europe-west1"),
        );
    let app = App::open(simulator([job]), JOB_PAGE).await;
    app.section("Why it failed")
        .shows("This was a stockout")
        .await
        .shows("never pauses")
        .await;
}

#[tokio::test]
async fn ten_thousand_messages_are_searchable_and_new_ones_arrive() {
    let job = (0..10_000).fold(Job::running("j1"), |job, number| {
        job.said(
            TimeDelta::seconds(number),
            "BASIC",
            &format!("Note {number}."),
        )
    });
    let app = App::open(simulator([job]), JOB_PAGE).await;
    let messages = app.section("Messages");
    messages.shows("10,000 of 10,000 messages").await;
    app.expect("document.querySelectorAll('.messages li').length", 100)
        .await;
    messages
        .fill("Search messages", "note 9876")
        .await
        .shows("Note 9876.")
        .await
        .fill("Search messages", "")
        .await;
    messages
        .choose("Least importance", "Errors")
        .await
        .shows("0 of 10,000")
        .await;

    let time = app.service().now();
    app.service().job_mut("j1").messages.push(Message {
        time,
        importance: "ERROR",
        text: "Fresh trouble".into(),
    });
    app.refresh().await;
    messages
        .shows("Fresh trouble")
        .await
        .shows("1 of 10,001")
        .await;
}

#[tokio::test]
async fn the_deadline_is_right_across_a_daylight_saving_change_whatever_the_computers_clock_says() {
    let mut service = Simulator::new("2031-03-29T11:10:00Z".parse().unwrap());
    service.add(Job::paused("j1").lasting("1d"));
    let app = App::launch(
        service,
        JOB_PAGE,
        &[],
        Setup {
            time_zone: Some("Europe/Berlin"),
            ..Setup::default()
        },
    )
    .await;
    app.section("Details")
        .shows("Sat 29 Mar 2031, 12:00:00 UTC+01:00")
        .await;
    app.section("Time left")
        .shows("Sun 30 Mar 2031, 13:00:00 UTC+02:00")
        .await
        .shows("23h 4")
        .await;
    app.choose_in("Settings", "UTC").await;
    app.reload().await;
    app.section("Time left")
        .shows("11:00 UTC tomorrow")
        .await
        .shows("Sun 30 Mar 2031, 11:00:00 UTC")
        .await;
}

#[tokio::test]
async fn a_bucket_rule_sets_the_deadline_and_one_that_cannot_be_read_is_no_error() {
    let mut service = simulator([
        Job::paused("j1")
            .with_bucket("short")
            .aged(TimeDelta::hours(4)),
        Job::paused("j2").with_bucket("shut"),
    ]);
    service.buckets.extend([
        ("short".into(), Bucket::deleting_after(1)),
        ("shut".into(), Bucket::forbidden()),
    ]);
    let app = App::open(service, "?project=demo").await;
    app.row("job-j1")
        .shows("19h 59m")
        .await
        .shows("a rule of the bucket short deletes")
        .await
        .click("job-j1")
        .await;
    app.section("Time left")
        .shows("It must finish by")
        .await
        .lacks("unless resumed")
        .await;
    app.visit("?job=demo/europe-west1/j2").await;
    app.section("Before you resume")
        .shows("not checked: reading them needs roles/storage.legacyBucketReader")
        .await;
    app.within(".notices").lacks("shut").await;
}

#[tokio::test]
async fn a_pause_by_hand_links_to_the_audit_log_unless_it_was_made_here() {
    let app = App::with([Job::paused("j1"), Job::running("j2")]).await;
    app.act(app.row("job-j2"), "Pause").await;
    app.row("job-j2")
        .shows("Paused from this browser, at")
        .await;
    app.row("job-j1").click("job-j1").await;
    app.section("Why it paused")
        .shows("Probably paused by hand")
        .await
        .control("The audit log")
        .await;
}

#[tokio::test]
async fn fifty_stages_with_long_names_stay_readable() {
    let steps = (0..50)
        .map(|number| format!("ReadFromBigQuery{number}/Read/SDFBoundedSourceReader/ParDo"))
        .collect();
    let app = App::open(
        simulator([Job::paused("j1").with(|job| {
            job.stages = 50;
            job.steps = steps;
        })]),
        JOB_PAGE,
    )
    .await;
    app.section("Stages")
        .shows("2 of 50")
        .await
        .shows("ReadFromBigQuery49")
        .await;
    let is_readable =
        "stage => stage.offsetWidth >= 140 && stage.getBoundingClientRect().right <= innerWidth";
    app.expect(
        &format!("[...document.querySelectorAll('.stages li')].filter({is_readable}).length"),
        50,
    )
    .await;
}

#[tokio::test]
async fn a_job_can_be_resumed_without_its_messages_or_metrics() {
    let mut service = simulator([Job::paused("j1")]);
    service.fail_always("/j1/me", Fault::Reply(Response::error(500, "Broken")));
    let app = App::open(service, JOB_PAGE).await;
    app.section("Why it paused")
        .shows("Its messages could not be read")
        .await;
    app.section("Work that a cancel")
        .shows("Its metrics could not be read")
        .await;
    app.act(app.within("main"), "Resume").await;
    app.progress().shows("waiting for its workers").await;
    assert_eq!(app.updates(), ["j1 RUNNING"]);
}

#[tokio::test]
async fn an_unchecked_bucket_shows_on_the_row_and_gets_no_tick() {
    let mut service = simulator([Job::paused("j1").with_bucket("shut")]);
    service.buckets.insert("shut".into(), Bucket::forbidden());
    let app = App::open(service, "?project=demo").await;
    app.row("job-j1")
        .shows("bucket shut were not checked")
        .await
        .click("job-j1")
        .await;
    app.section("Before you resume")
        .shows("not checked")
        .await
        .lacks("No rule")
        .await;
}

#[tokio::test]
async fn a_pausing_job_has_its_time_left_and_an_unreadable_duration_is_unknown() {
    let mut service = simulator([]);
    service.settings.transition = TimeDelta::hours(1);
    service.add(
        Job::running("j1")
            .lasting("2h")
            .in_state(State::Pausing, TimeDelta::zero()),
    );
    service.add(Job::paused("j2").lasting("1d12h"));
    let app = App::open(service, "?project=demo").await;
    app.within("h1")
        .shows("is cancelled in 2 hours")
        .await
        .shows("1 deadline is unknown")
        .await;
    app.row("job-j1").shows("2h").await;
    app.row("job-j2")
        .shows("unknown")
        .await
        .click("job-j2")
        .await;
    app.section("Time left").shows("Unknown").await;
}
