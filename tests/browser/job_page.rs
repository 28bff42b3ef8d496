//! The page of one job.

use dataflow_simulator::{Message, Sdk, Shortage, Simulator};

use crate::prelude::*;

#[tokio::test]
async fn a_paused_jobs_page_answers_why_how_long_and_what_is_kept() {
    let job = Job::paused("j1")
        .labelled("team", "pricing")
        .aged(TimeDelta::minutes(70))
        .lasting("2d")
        .after_failing(&traces::java_refused("pricing-db", 7));
    let app = App::open(simulator([job]), JOB_PAGE).await;
    app.section("Time left").shows("1d 23h").await.shows("This is an estimate").await;
    let why = app.section("Why it paused");
    why.shows("Connection refused (pricing-db:5432)").await.shows("Seen 4 times").await.shows("EnrichWithPrices").await;
    why.lacks("PriceClient.java").await.click("Whole trace").await.shows("PriceClient.java").await;
    app.section("Stages").shows("2 of 6 stages done").await.shows("Done, kept").await.shows("will be redone").await;
    app.section("Timeline").shows("5 errors in 4m").await.shows("Deadline").await;
    app.section("Used so far").shows("16.0").await.shows("only the archived Shuffle data").await;
    app.section("Details").shows("team=pricing").await.shows("gs://demo-dataflow/temp/j1").await;
    let graph = app.page().control("Graph in Google's console").await.attr("href").await.unwrap();
    assert_eq!(graph.unwrap(), "https://console.cloud.google.com/dataflow/jobs/europe-west1/j1?project=demo");
    app.section("Commands")
        .click("With gcloud")
        .await
        .shows("gcloud dataflow jobs resume j1 --project=demo --region=europe-west1")
        .await;
    app.page().lacks("simulated-secret").await;
}

#[tokio::test]
async fn a_job_without_the_option_gets_the_flag_for_its_own_sdk() {
    let app =
        App::open(simulator([Job::running("j1").with_options(&[]).with(|job| job.sdk = Sdk::Python)]), JOB_PAGE).await;
    app.section("Limits on pausing").shows("Not met\nLaunched with pause_on_failure").await;
    let form = app.section("Launch flag");
    form.fill("May stay paused for", "36 Hours")
        .await
        .shows("--dataflow_service_options=pause_on_failure=pause_duration:36h")
        .await;
    form.choose("SDK", "Java").await.shows("--dataflowServiceOptions=").await;
    form.fill("May stay paused for", "9d").await.shows("9d is out of range. A job can stay paused from 1h to 7d").await;
}

#[tokio::test]
async fn a_failed_jobs_page_says_when_it_was_a_stockout() {
    let job = Job::running("j1").in_state(State::Failed, TimeDelta::hours(1)).said(
        TimeDelta::minutes(1),
        "ERROR",
        &traces::shortage(Shortage::Stockout, "europe-west1"),
    );
    let app = App::open(simulator([job]), JOB_PAGE).await;
    app.section("Why it failed").shows("This was a stockout").await.shows("never pauses").await;
}

#[tokio::test]
async fn ten_thousand_messages_are_searchable_and_new_ones_arrive() {
    let job = (0..10_000).fold(Job::running("j1"), |job, number| {
        job.said(TimeDelta::seconds(number), "BASIC", &format!("Note {number}."))
    });
    let app = App::open(simulator([job]), JOB_PAGE).await;
    let messages = app.section("Messages");
    messages.shows("10,000 of 10,000 messages").await;
    app.expect("document.querySelectorAll('.messages li').length", 100).await;
    messages.fill("Search messages", "note 9876").await.shows("Note 9876.").await.fill("Search messages", "").await;
    messages.choose("Least importance", "Errors").await.shows("0 of 10,000").await;

    let time = app.service().now();
    app.service().job_mut("j1").messages.push(Message { time, importance: "ERROR", text: "Fresh trouble".into() });
    app.refresh().await;
    messages.shows("Fresh trouble").await.shows("1 of 10,001").await;
}

#[tokio::test]
async fn the_deadline_is_right_across_a_daylight_saving_change_whatever_the_computers_clock_says() {
    let mut service = Simulator::new("2031-03-29T11:10:00Z".parse().unwrap());
    service.add(Job::paused("j1").lasting("1d"));
    let app = App::launch(service, JOB_PAGE, &[], Setup { time_zone: Some("Europe/Berlin"), ..Setup::default() }).await;
    app.section("Details").shows("Sat 29 Mar 2031, 12:00:00 UTC+1").await;
    app.section("Time left").shows("Sun 30 Mar 2031, 13:00:00 UTC+2").await.shows("23h 4").await;
    app.page().click("UTC").await;
    app.reload().await;
    app.section("Time left").shows("Sun 30 Mar 2031, 11:00:00 UTC.").await;
}

#[tokio::test]
async fn a_relaunched_job_can_be_left_out_of_a_resume() {
    let relaunch = Job::running("j2").named("orders-90d2f4e1").aged(TimeDelta::minutes(5));
    let app = App::with([Job::paused("j1").named("orders-5c1e77ab"), relaunch, Job::paused("other")]).await;
    app.page().shows("3 jobs").await.click("Select all").await;
    app.toolbar().click("Resume").await;
    app.dialog()
        .click("Leave out 1 relaunched job")
        .await
        .shows("it may have been relaunched")
        .await
        .click("Resume job")
        .await;
    app.progress().shows("Resumed.").await;
    app.toolbar().lacks("selected").await;
    assert_eq!(app.updates(), ["other RUNNING"]);
}

#[tokio::test]
async fn resume_warns_of_a_relaunch_and_works_without_messages_or_metrics() {
    let mut service = simulator([
        Job::paused("j1").named("orders-5c1e77ab"),
        Job::running("j2").named("orders-90d2f4e1").aged(TimeDelta::minutes(5)),
    ]);
    service.fail_always("/j1/me", Fault::Reply(Response::error(500, "Broken")));
    let app = App::open(service, JOB_PAGE).await;
    app.section("Why it paused").shows("The messages could not be read").await;
    app.section("Used so far").shows("The metrics could not be read").await;
    app.within("main").click("Resume").await;
    app.dialog().shows("the later job orders-90d2f4e1 (j2) is running").await.click("Resume").await;
    app.progress().shows("Resumed.").await;
}
