//! What Airflow's real Google provider does when a job pauses. `docs/airflow.md` is written from this.

use chrono::TimeDelta;
use dataflow_simulator::{Event, Job, State};
use harness::{output_of, python, simulator, start_service, until};
use serde_json::Value;
use tempfile::TempDir;

#[tokio::test]
async fn only_the_template_trigger_and_the_sensors_wait_through_a_pause() {
    let waiters = ["hook", "template", "beam", "sensor"];
    let held = |waiter| {
        [State::Pausing, State::Paused].map(|state| (format!("{waiter}-{state:?}"), state))
    };
    let jobs: Vec<(String, State)> = waiters.into_iter().flat_map(held).collect();
    let mut service = simulator([Job::paused("killed")]);
    service.settings.transition = TimeDelta::hours(1);
    jobs.iter()
        .for_each(|(id, state)| service.add(Job::running(id).in_state(*state, TimeDelta::zero())));
    let service = start_service(service).await;
    let home = TempDir::new().unwrap();

    let mut script = python("airflow", "tests/airflow/waiters.py", &service);
    script
        .arg(service.address.to_string())
        .args(jobs.iter().map(|(id, _)| id))
        .env("AIRFLOW_HOME", home.path());
    script.env(
        "AIRFLOW_CONN_GOOGLE_CLOUD_DEFAULT",
        r#"{"conn_type": "google_cloud_platform"}"#,
    );
    let output = tokio::spawn(output_of(script));
    // A job finishes once its waiter has seen it held three times.
    until("every wait has ended", || {
        let mut service = service.lock();
        for (id, state) in &jobs {
            let reads = service
                .calls
                .iter()
                .filter(|(call, _)| call.target.contains(id))
                .count();
            if reads >= 3 && service.job(id).state == *state {
                service.happen(id, Event::Becomes(State::Done));
            }
        }
        output.is_finished()
    })
    .await;

    let seen: Value = output
        .await
        .unwrap()
        .lines()
        .last()
        .unwrap()
        .parse()
        .unwrap();
    println!("{seen:#}");
    for (id, _) in &jobs {
        let expected = match id.split_once('-').unwrap().0 {
            "hook" => "unexpected terminal state: JOB_STATE_PAUS",
            "beam" => "error: 'name'",
            _ => "success",
        };
        assert!(
            seen[id].as_str().unwrap().contains(expected),
            "{id}: {}",
            seen[id]
        );
    }
    let updates = service.lock().updates();
    assert!(
        matches!(&updates[..], [(job, body)] if job.contains("/killed") && body.contains("CANCELLED")),
        "{updates:?}"
    );
}
