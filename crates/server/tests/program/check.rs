//! `dataflow-console check`.

use chrono::TimeDelta;
use dataflow_simulator::{Bucket, Fault, Job, PausedSort, Response, State, traces};
use serde_json::{Value, json};

use crate::fixture::*;

const CHECK: &str = "check --endpoint SERVICE --access-token-file token --project demo";

fn jobs() -> [Job; 4] {
    let soon = Job::paused("soon")
        .lasting("2h")
        .after_failing(&traces::java_refused("pricing-db", 1));
    [
        Job::paused("later").named("name\u{1b}[31m"),
        soon,
        Job::paused("unknown").lasting("1d12h"),
        Job::running("running"),
    ]
}

#[tokio::test]
async fn it_exits_0_in_silence_when_nothing_is_paused() {
    assert_eq!(
        Fixture::new([Job::running("j1")]).await.run(CHECK).await,
        (Some(0), String::new(), String::new())
    );
}

#[tokio::test]
async fn it_exits_1_and_prints_time_left_and_cause_soonest_first_and_only_reads() {
    let fixture = Fixture::new(jobs()).await;
    let (code, output, _) = fixture.run(CHECK).await;
    // An unknown deadline may be under an hour away.
    assert!(
        output.starts_with("No error in its messages\n  job-unknown  time left: unknown"),
        "{output}"
    );
    assert!(
        output.contains("\n  name [31m  time left: 6d 23h"),
        "{output}"
    );
    let expected = "ConnectException: Connection refused (pricing-db:5432)
  job-soon  time left: 1h 49m  demo/europe-west1/soon
    https://console.cloud.google.com/dataflow/jobs/europe-west1/soon?project=demo

3 paused jobs.";
    assert!(code == Some(1) && output.contains(expected), "{output}");
    assert!(
        fixture
            .service
            .lock()
            .calls
            .iter()
            .all(|(call, _)| call.method == "GET" && !call.target.contains("/jobs/running"))
    );
}

#[tokio::test]
async fn expires_within_keeps_jobs_whose_deadline_is_near_or_unknown() {
    let (code, output, _) = Fixture::new(jobs())
        .await
        .run(&format!("{CHECK} --expires-within 24h --json"))
        .await;
    let report: Value = serde_json::from_str(&output).unwrap();
    let brief: Value = report["jobs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|job| json!([job["id"], job["secondsLeft"].is_i64(), job["pausedItself"]]))
        .collect();
    assert_eq!(
        (code, brief, &report["problems"]),
        (
            Some(1),
            json!([["unknown", false, false], ["soon", true, true]]),
            &json!([])
        )
    );
}

#[tokio::test]
async fn it_finds_a_paused_job_at_the_end_of_the_history_despite_a_passing_fault() {
    let history = (0..1500).map(|number| {
        Job::running(&format!("old{number}")).in_state(State::Done, TimeDelta::minutes(number))
    });
    let fixture = Fixture::new(history.chain([Job::paused("j1")])).await;
    fixture.service.lock().settings.paused_sort = PausedSort::Last;
    fixture
        .service
        .lock()
        .fail(1, "pageToken", Fault::Reply(Response::error(503, "")));
    assert_eq!(fixture.run(CHECK).await.0, Some(1));
}

#[tokio::test]
async fn it_exits_2_when_anything_could_not_be_read_and_still_prints_the_rest() {
    for (pattern, words) in [
        ("projects/other", "Check the spelling of other"),
        ("/messages", "The messages of"),
        ("no call", "asia-east1 did not answer"),
    ] {
        let fixture = Fixture::new(jobs()).await;
        fixture
            .service
            .lock()
            .fail_always(pattern, Fault::Reply(Response::error(403, "No")));
        fixture
            .service
            .lock()
            .settings
            .failed_regions
            .extend((pattern == "no call").then(|| "asia-east1".into()));
        let (code, output, error) = fixture.run(&format!("{CHECK} --project other")).await;
        assert!(
            code == Some(2) && output.contains("job-soon") && error.contains(words),
            "{code:?} {error}"
        );
    }
}

#[tokio::test]
async fn json_has_cause_groups_relaunches_and_links_and_a_bucket_that_cannot_be_read_is_no_error() {
    let hit = |job: Job, item| job.after_failing(&traces::java_refused("pricing-db", item));
    let retry = Job::running("retry")
        .named("orders-90d2f4e1")
        .in_state(State::Done, TimeDelta::minutes(1))
        .aged(TimeDelta::minutes(5));
    let fixture = Fixture::new([
        hit(Job::paused("a").with_bucket("swept"), 1),
        hit(
            Job::paused("b")
                .named("orders-5c1e77ab")
                .with_bucket("shut"),
            2,
        ),
        retry,
        Job::paused("by-hand"),
    ])
    .await;
    fixture.service.lock().buckets.extend([
        ("swept".into(), Bucket::deleting_after(1)),
        ("shut".into(), Bucket::forbidden()),
    ]);
    let (code, output, _) = fixture
        .run(&format!(
            "{CHECK} --json --paused-itself --console-url https://console.example.com"
        ))
        .await;
    let report: Value = serde_json::from_str(&output).unwrap();
    let [a, b] = &report["jobs"].as_array().unwrap()[..] else {
        panic!("{output}")
    };
    assert!(code == Some(1) && a["causeGroup"].is_string() && a["causeGroup"] == b["causeGroup"]);
    assert_eq!(
        json!([a["timeLeft"], a["relaunchedAs"], b["relaunchedAs"]]),
        json!(["22h 59m", null, "retry"])
    );
    assert_eq!(
        a["link"],
        "https://console.example.com/?job=demo/europe-west1/a"
    );
    assert!(
        b["notes"][0]
            .as_str()
            .unwrap()
            .ends_with("not checked: reading them needs roles/storage.legacyBucketReader")
    );
}

#[tokio::test]
async fn a_200_whose_body_is_an_error_is_never_nothing_paused() {
    let fixture = Fixture::new(jobs()).await;
    fixture.service.lock().fail_always(
        "",
        Fault::Reply(Response {
            status: 200,
            ..Response::error(403, "No")
        }),
    );
    assert_eq!(fixture.run(CHECK).await.0, Some(2));
}
