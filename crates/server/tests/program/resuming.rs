//! What `resume` leaves out and waits for, and whether its result is true.

use chrono::{SecondsFormat, TimeDelta, Utc};
use dataflow_simulator::{Event, Fault, Job, OnResume, Response, State};
use serde_json::json;

use crate::fixture::*;

fn resume(flags: &str) -> String {
    format!("resume {SERVICE} --project demo --region europe-west1 --yes --json {flags}")
}

fn small(id: &str) -> Job {
    Job::paused(id).with(|job| job.vcpus = 1)
}

#[tokio::test]
async fn a_job_that_gets_no_workers_is_not_ok_and_those_it_holds_back_end_the_command() {
    let starved = small("first").with(|job| job.on_resume = OnResume::NeverGetsWorkers);
    let fixture = Fixture::new([starved, Job::paused("rest")]).await;
    let (code, output, log) = fixture.run(&resume("first rest")).await;
    assert_eq!(code, Some(1), "{log}");
    assert_eq!(
        fields(&output, &["outcome", "sent", "ok"]),
        json!({"first": ["with no workers", true, false], "rest": ["held back", false, false]})
    );
}

#[tokio::test]
async fn workers_are_waited_for_no_longer_than_the_watch() {
    let fixture = Fixture::new([small("quick"), Job::paused("slow")]).await;
    let running = Running::start(fixture.command(&resume("--one-first 8s quick slow")));
    until(async || fixture.service.lock().job("quick").has_workers()).await;
    fixture.service.lock().settings.workers_take = TimeDelta::hours(1);
    let (code, output, log) = running.finish().await;
    assert_eq!(code, Some(1), "{log}");
    assert_eq!(
        fields(&output, &["outcome", "ok"]),
        json!({"quick": ["resumed", true], "slow": ["with no workers", false]})
    );
}

#[tokio::test]
async fn ctrl_c_before_a_job_has_workers_does_not_call_it_resumed() {
    let fixture = Fixture::new([Job::paused("a")]).await;
    fixture.service.lock().settings.workers_take = TimeDelta::hours(1);
    let running = Running::start(fixture.command(&resume("a")));
    until(async || {
        let service = fixture.service.lock();
        let mut since_update = service
            .calls
            .iter()
            .skip_while(|(call, _)| call.method != "PUT");
        since_update.any(|(call, _)| call.target.contains("/metrics"))
    })
    .await;
    let (code, output, log) = running.stop("INT").await;
    assert_eq!(code, Some(1), "{log}");
    assert_eq!(
        fields(&output, &["sent", "ok"]),
        json!({"a": [true, false]})
    );
}

#[tokio::test]
async fn a_job_that_a_colleague_resumes_during_the_wait_is_ok() {
    let fixture = Fixture::new([small("first"), Job::paused("theirs")]).await;
    let running = Running::start(fixture.command(&resume("--one-first 3s first theirs")));
    until(async || !updated(&fixture).is_empty()).await;
    fixture
        .service
        .lock()
        .request("theirs", State::Running)
        .unwrap();
    let (code, output, log) = running.finish().await;
    assert_eq!(code, Some(0), "{log}");
    assert_eq!(
        fields(&output, &["sent", "ok"]),
        json!({"first": [true, true], "theirs": [false, true]})
    );
}

#[tokio::test]
async fn a_job_that_is_already_running_or_done_needs_nothing() {
    let done = Job::running("done").in_state(State::Done, TimeDelta::minutes(5));
    let failed = Job::running("failed").in_state(State::Failed, TimeDelta::minutes(5));
    let fixture = Fixture::new([Job::running("running"), done, failed]).await;
    let (_, output, _) = fixture.run(&resume("running done failed")).await;
    assert_eq!(
        fields(&output, &["ok"]),
        json!({"running": [true], "done": [true], "failed": [false]})
    );
}

#[tokio::test]
async fn a_relaunch_that_cannot_be_ruled_out_is_left_out_unless_it_is_asked_for() {
    let fixture = Fixture::new([Job::paused("a")]).await;
    let unavailable = Fault::Reply(Response::error(503, "Try later"));
    fixture
        .service
        .lock()
        .fail_always("jobs:aggregated", unavailable);
    let (code, output, log) = fixture.run(&resume("a")).await;
    assert!(
        code == Some(2) && log.contains("can't be ruled out"),
        "{log}"
    );
    assert_eq!(outcomes(&output), json!({"a": ["left out", false]}));
    assert!(updated(&fixture).is_empty());

    let (code, _, log) = fixture.run(&resume("a --include-relaunched")).await;
    assert_eq!(code, Some(0), "{log}");
    assert_eq!(updated(&fixture), ["a"]);
}

#[tokio::test]
async fn the_plan_names_each_later_job_and_advises_no_cancel() {
    let job = |id: &str, name: &str| {
        Job::paused(id)
            .named(name)
            .with_parameter("input", "monday")
    };
    let later = |id: &str, name: &str, input: &str| {
        Job::running(id)
            .named(name)
            .with_parameter("input", input)
            .aged(TimeDelta::minutes(5))
    };
    let fixture = Fixture::new([
        job("a", "orders-5c1e77ab"),
        later("retry", "orders-90d2f4e1", "monday"),
        job("b", "stock-5c1e77ab"),
        later("next", "stock-90d2f4e1", "tuesday"),
    ])
    .await;
    let (_, output, plan) = fixture.run(&resume("--dry-run a b")).await;
    assert_eq!(
        outcomes(&output),
        json!({"a": ["left out", false], "b": ["planned", false]})
    );
    for words in [
        "relaunched as orders-90d2f4e1",
        "stock-90d2f4e1 (running), does other work: input differs",
    ] {
        assert!(plan.contains(words), "{plan}");
    }
    assert!(!plan.contains("cancel"), "{plan}");
}

#[tokio::test]
async fn as_of_leaves_a_later_pause_or_a_later_start_alone() {
    let ids = ["seen", "paused-again", "resumed-since"];
    let fixture = Fixture::new(ids.map(Job::paused)).await;
    let as_of = (Utc::now() - TimeDelta::seconds(5)).to_rfc3339_opts(SecondsFormat::Secs, true);
    fixture
        .service
        .lock()
        .happen("paused-again", Event::Becomes(State::Paused));
    fixture
        .service
        .lock()
        .happen("resumed-since", Event::Becomes(State::Running));
    let (code, output, _) = fixture
        .run(&resume(&format!("--as-of {as_of} seen paused-again")))
        .await;
    assert_eq!(code, Some(1));
    assert_eq!(
        outcomes(&output),
        json!({"seen": ["resumed", true], "paused-again": ["skipped", false]})
    );
    let pause = format!("pause {SERVICE} --project demo --yes --as-of {as_of} resumed-since");
    assert_eq!(fixture.run(&pause).await.0, Some(1));
    assert_eq!(updated(&fixture), ["seen"]);
}

#[tokio::test]
async fn a_silent_region_stops_only_a_search_that_could_match_it() {
    let fixture = Fixture::new([Job::paused("a")]).await;
    fixture
        .service
        .lock()
        .settings
        .failed_regions
        .push("me-west1".into());
    let search = async |text: &str| {
        fixture
            .run(&format!(
                "resume {SERVICE} --project demo --yes --search {text}"
            ))
            .await
    };
    let (code, _, log) = search("job-a").await;
    assert!(
        code == Some(2) && log.contains("Unfinished: demo in me-west1"),
        "{log}"
    );
    assert!(updated(&fixture).is_empty());
    let (code, _, log) = search("region:europe-west1").await;
    assert_eq!(code, Some(0), "{log}");
    assert_eq!(updated(&fixture), ["a"]);
}
