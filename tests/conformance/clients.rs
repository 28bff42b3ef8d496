//! gcloud and Google's Python client list, get and change jobs on the simulator.

use std::process::Command;

use chrono::TimeDelta;
use dataflow_console_core::{Action, api::commands, wording::button_label};
use dataflow_simulator::{Job, Server, State, traces};
use harness::{App, gcloud, gcloud_settings, output_of, python, simulator, start_service, until};
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use tempfile::TempDir;

async fn run_gcloud(service: &Server, words: &str) -> String {
    let config = TempDir::new().unwrap();
    let mut command = gcloud(&service.url(), "demo", config.path());
    command.args(words.split(' '));
    output_of(command).await
}

fn many_jobs() -> impl Iterator<Item = Job> {
    let history = (0..120).map(|number| {
        Job::running(&format!("old{number}"))
            .at("demo", "us-east1")
            .in_state(State::Done, TimeDelta::hours(1))
    });
    history.chain([Job::running("j1").labelled("team", "a").said(
        TimeDelta::minutes(1),
        "ERROR",
        &traces::python_bad_record("x"),
    )])
}

#[tokio::test]
async fn gcloud_lists_and_describes() {
    let service = start_service(simulator(many_jobs())).await;
    assert_eq!(
        run_gcloud(&service, "list --limit=1000 --format=value(id)")
            .await
            .lines()
            .count(),
        121
    );
    assert_eq!(
        run_gcloud(
            &service,
            "list --region=europe-west1 --status=active --format=value(id,state)"
        )
        .await,
        "j1\tRunning\n"
    );
    let job: Value = serde_json::from_str(
        &run_gcloud(
            &service,
            "describe j1 --region=europe-west1 --full --format=json",
        )
        .await,
    )
    .unwrap();
    assert_eq!(
        [&job["environment"]["serviceOptions"], &job["labels"]],
        [&json!(["pause_on_failure"]), &json!({"team": "a"})]
    );
}

/// gcloud is run by the very command that the console offers to copy.
#[tokio::test]
async fn the_consoles_update_has_the_same_method_path_and_body_as_gclouds() {
    let jobs = || {
        [
            Job::running("pause"),
            Job::paused("resume"),
            Job::streaming("drain"),
            Job::running("cancel"),
        ]
    };
    let app = App::with(jobs()).await;
    let service = start_service(simulator(jobs())).await;
    let config = TempDir::new().unwrap();
    for (action, end) in Action::iter().zip([
        State::Paused,
        State::Running,
        State::Drained,
        State::Cancelled,
    ]) {
        let id = &action.to_string();
        let key = service.lock().job(id).key().parse().unwrap();
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &commands::gcloud(action, &key)])
            .envs(gcloud_settings(&service.url(), "unused", config.path()));
        output_of(shell).await;
        let row = app.row(&format!("job-{id}"));
        if action.is_final() {
            row.click("More for").await;
        }
        app.act(row, &button_label(action)).await;
        until("both jobs have changed", || {
            service.lock().job(id).state == end && app.service().job(id).state == end
        })
        .await;
        // Rows move until the page has seen it too.
        app.row(&format!("job-{id}"))
            .shows(&format!("{end:?}"))
            .await;
    }
    let essence = |updates: Vec<(String, String)>| -> Vec<(String, Value)> {
        updates
            .into_iter()
            .map(|(target, body)| {
                (
                    target.trim_end_matches("?alt=json").into(),
                    serde_json::from_str(&body).unwrap(),
                )
            })
            .collect()
    };
    let ours = essence(app.service().updates());
    assert_eq!((ours.len(), &ours), (4, &essence(service.lock().updates())));
}

#[tokio::test]
async fn the_python_client_lists_gets_and_changes() {
    let service = start_service(simulator(many_jobs())).await;
    let mut script = python("python", "tests/conformance/python_client.py", &service);
    script.arg(service.address.to_string());
    let seen: Value = serde_json::from_str(&output_of(script).await).unwrap();
    let expected = json!({
        "all": 121, "regional": ["j1"], "options": ["pause_on_failure"], "pausable": true, "errors": 1, "has_vcpu_time": true,
        "paused_is_refused": true, "states": ["JOB_STATE_PAUSED", "JOB_STATE_RUNNING", "JOB_STATE_CANCELLED"],
    });
    assert_eq!(seen, expected);
}
