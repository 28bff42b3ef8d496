//! Traces and job descriptions that the real Beam Python SDK makes, read by `check`.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use dataflow_simulator::{Job, Sdk};
use harness::{Service, output_of, python, run, simulator};
use serde_json::Value;

/// The paused jobs, by id.
async fn check(service: &Service) -> BTreeMap<String, Value> {
    let report: Value = serde_json::from_slice(
        &run(service.command("check --project demo --json"))
            .await
            .stdout,
    )
    .unwrap();
    report["jobs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|job| (job["id"].as_str().unwrap().into(), job.clone()))
        .collect()
}

#[tokio::test]
async fn each_failure_shows_its_cause_and_is_grouped_with_its_like_only() {
    // Each failure, the outage that it belongs to, and what its row must say.
    let cases = [
        (
            "storage_denied",
            1,
            "does not have storage.objects.get access",
        ),
        ("bigquery_missing", 2, "Not found: Table demo:sales.missing"),
        ("bigquery_rate_limit", 3, "Exceeded rate limits"),
        ("beam_retry_runs_out", 3, "Exceeded rate limits"),
        ("client_retry_runs_out", 4, "The backend is overloaded"),
        ("pubsub_denied", 5, "User not authorized"),
        ("grpc_down", 6, "Connection refused"),
        ("refused", 7, "Connection refused"),
        ("refused_after_cache_miss", 7, "Connection refused"),
    ];
    let service = Service::start(simulator([])).await;
    let traces = output_of(python(
        "beam",
        "tests/conformance/beam_failures.py",
        &service.server,
    ))
    .await;
    for (failure, traces) in serde_json::from_str::<BTreeMap<String, [String; 2]>>(&traces).unwrap()
    {
        for (run, trace) in traces.iter().enumerate() {
            let message = format!("Error message from worker: {trace}");
            service
                .server
                .lock()
                .add(Job::paused(&format!("{failure}-{run}")).after_failing(&message));
        }
    }
    let jobs = check(&service).await;
    assert_eq!(jobs.len(), 2 * cases.len());
    for (failure, outage, words) in cases {
        let job = &jobs[&format!("{failure}-0")];
        let row: String = job["cause"].as_str().unwrap().chars().take(100).collect();
        println!("{failure}: {row}");
        assert!(
            row.contains(words) && !row.contains("http://"),
            "{failure}: {row}"
        );
        for (other, its_outage, _) in cases {
            let is_grouped = job["causeGroup"] == jobs[&format!("{other}-1")]["causeGroup"];
            assert_eq!(is_grouped, outage == its_outage, "{failure} and {other}");
        }
    }
}

#[tokio::test]
async fn a_second_launch_is_a_relaunch_unless_an_option_differs() {
    let service = Service::start(simulator([])).await;
    let launch = async |flags: &str, job: Job| {
        let mut script = python("beam", "tests/conformance/beam_launch.py", &service.server);
        script.args(flags.split(' '));
        let description: Value = output_of(script).await.parse().unwrap();
        let options = description["options"].as_object().unwrap();
        let job = job
            .named(description["name"].as_str().unwrap())
            .with(|job| job.sdk = Sdk::Python);
        let job = options.iter().fold(job, |job, (name, value)| {
            job.with_parameter(name, &value.to_string())
        });
        service.server.lock().add(job);
    };
    let later = |id| Job::running(id).aged(TimeDelta::minutes(1));
    launch(
        "--temp_location=gs://scratch/a --day=1",
        Job::paused("first"),
    )
    .await;
    launch("--temp_location=gs://scratch/a --day=2", later("next-day")).await;
    assert_eq!(check(&service).await["first"]["relaunchedAs"], Value::Null);
    launch("--temp_location=gs://scratch/b --day=1", later("retry")).await;
    assert_eq!(check(&service).await["first"]["relaunchedAs"], "retry");
}
