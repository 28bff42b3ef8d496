//! `deploy/alerts.yml` in promtool, and in a Prometheus that scrapes `watch`.

use std::{
    fs,
    process::{Command, Stdio},
};

use dataflow_simulator::{Event, Job, State, traces};
use harness::{Process, Service, eventually, free_port, http, output_of, root, simulator};
use serde_json::{Value, json};
use tempfile::TempDir;

#[tokio::test]
async fn promtool_accepts_the_rules_and_their_cases() {
    for words in [
        "check rules deploy/alerts.yml",
        "test rules tests/deploy/alert-cases.yml",
    ] {
        let mut promtool = Command::new("promtool");
        promtool.args(words.split(' ')).current_dir(root());
        assert!(output_of(promtool).await.contains("SUCCESS"));
    }
}

struct Prometheus {
    port: u16,
    _process: Process,
    _folder: TempDir,
}

impl Prometheus {
    async fn scraping(target: &str) -> Self {
        let port = free_port();
        let folder = TempDir::new().unwrap();
        let settings = json!({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [root().join("deploy/alerts.yml")],
            "scrape_configs": [{"job_name": "dataflow", "static_configs": [{"targets": [target]}]}],
        });
        fs::write(folder.path().join("prometheus.yml"), settings.to_string()).unwrap();
        let flags = format!(
            "--config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:{port}"
        );
        let mut command = Command::new("prometheus");
        command
            .args(flags.split(' '))
            .current_dir(&folder)
            .stderr(Stdio::null());
        Self {
            port,
            _process: Process::start_on(port, &mut command).await,
            _folder: folder,
        }
    }

    /// Waits for exactly these alerts, each as its state and name, and gives their annotations.
    async fn expect(&self, expected: &[&str]) -> String {
        eventually(async || {
            let reply = http()
                .get(format!("http://127.0.0.1:{}/api/v1/alerts", self.port))
                .send()
                .await
                .unwrap();
            let reply: Value = reply
                .text()
                .await
                .unwrap()
                .parse()
                .map_err(|_| "Prometheus is not ready")?;
            let alerts = reply["data"]["alerts"].as_array().unwrap();
            let name = |alert: &Value| {
                format!("{} {}", alert["state"], alert["labels"]["alertname"]).replace('"', "")
            };
            let mut names: Vec<String> = alerts.iter().map(name).collect();
            names.sort();
            let annotations = alerts
                .iter()
                .map(|alert| alert["annotations"].to_string())
                .collect();
            (names == expected)
                .then_some(annotations)
                .ok_or(format!("the alerts are {names:?}, not {expected:?}"))
        })
        .await
    }
}

#[tokio::test]
async fn in_prometheus_an_outage_is_one_alert_a_pause_by_hand_none_until_it_is_due_and_all_resolve()
{
    let outage = (1..=3).map(|number| {
        Job::paused(&format!("outage{number}"))
            .after_failing(&traces::java_refused("pricing-db", number))
    });
    let by_hand = [Job::paused("lent"), Job::paused("due").lasting("2h")];
    let service = Service::start(simulator(outage.chain(by_hand))).await;
    let mut watch = service
        .command("watch --project demo --listen 0 --console-url https://console.example.com/");
    let (watcher, address) = Process::start_and_read(&mut watch);
    let prometheus =
        Prometheus::scraping(address.trim_start_matches("http://").trim_end_matches('/')).await;

    let said = prometheus
        .expect(&[
            "firing DataflowDeadlineNear",
            "firing DataflowJobPausedItself",
        ])
        .await;
    for words in [
        "3 Dataflow jobs paused",
        "Connection refused (pricing-db:5432)",
        "job-due",
        "console.example.com/?",
    ] {
        assert!(said.contains(words), "{words} is not in {said}");
    }
    for id in ["outage1", "outage2", "outage3", "due"] {
        service
            .server
            .lock()
            .happen(id, Event::Becomes(State::Running));
    }
    prometheus.expect(&[]).await;
    drop(watcher);
    prometheus.expect(&["pending DataflowWatcherBlind"]).await;
}
