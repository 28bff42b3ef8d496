//! From an empty cache to the first job on screen, at 10 Mbit/s and 40 ms.

use std::{collections::HashMap, process::Command, process::Stdio};

use chrono::Utc;
use harness::{Browser, Host, Process, Site, eventually, free_port, root, start_service};
use serde_json::json;

use crate::{RUNS, compare, median, probe, service};

pub async fn run(seed: u64) {
    let service = start_service(service(300, 0, seed)).await;
    let config = HashMap::from([(
        "config.json",
        json!({"projects": ["project-1"]}).to_string(),
    )]);
    let console = Host::start(Site {
        fixed: config,
        ..Site::console(service.url())
    })
    .await;
    let ours = measure(
        &console.url,
        "document.querySelector('td.actions button[aria-label^=Resume]')",
    )
    .await;
    let flink = measure(&flink().await.url, "text('body').includes('orders-export')").await;
    let (_temporal, host) = temporal().await;
    let temporal = measure(
        &format!("{}namespaces/default/workflows", host.url),
        "text('body').includes('orders-export')",
    )
    .await;
    let peers = [("Flink", flink), ("Temporal", temporal)];
    for (peer, theirs) in &peers {
        compare(
            "Empty cache to a row that can be acted on",
            "ms",
            ours.time,
            (peer, theirs.time),
            "ahead of both peers",
        );
    }
    for (peer, theirs) in &peers {
        compare(
            "Bytes for that, with brotli",
            "KB",
            ours.size,
            (peer, theirs.size),
            "",
        );
    }
}

struct Load {
    /// In milliseconds.
    time: f64,
    /// In kilobytes.
    size: f64,
}

/// Each run has a new browser, and the first only warms the host's compression.
async fn measure(url: &str, condition: &str) -> Load {
    let mut times = Vec::new();
    let mut sizes = Vec::new();
    for _ in 0..=RUNS {
        let browser = Browser::start(probe::setup(&format!(
            "window.reached = paintedWhen(() => {condition})"
        )))
        .await;
        // A browser is still busy starting for a moment after it answers.
        browser.goto("data:text/html,<p>Warming up").await;
        browser
            .eval("new Promise(resolve => setTimeout(resolve, 1500))")
            .await;
        browser.devtools("Network.enable", json!({})).await;
        let network = json!({"offline": false, "latency": 40, "downloadThroughput": 1_250_000, "uploadThroughput": 1_250_000});
        browser
            .devtools("Network.emulateNetworkConditions", network)
            .await;
        browser.goto(url).await;
        let time = probe::number(&browser, "reached").await;
        let bytes = format!(
            "performance.getEntries().filter(entry => entry.responseEnd <= {time}).reduce((sum, entry) => sum + entry.encodedBodySize, 0)"
        );
        times.push(time);
        sizes.push(probe::number(&browser, &bytes).await / 1000.0);
    }
    Load {
        time: median(times.split_off(1)),
        size: median(sizes.split_off(1)),
    }
}

/// Flink's own dashboard, with fixed replies in place of a cluster.
async fn flink() -> Host {
    let now = Utc::now().timestamp_millis();
    let job = |number: u32| {
        json!({
            "jid": format!("{number:032x}"), "name": format!("orders-export-{number}"), "state": "RUNNING", "start-time": now, "end-time": -1,
            "duration": 60_000, "last-modification": now, "tasks": {"total": 4, "running": 4},
        })
    };
    let replies = [
        (
            "config",
            json!({"refresh-interval": 3000, "timezone-name": "UTC", "timezone-offset": 0, "flink-version": "2", "flink-revision": "0", "features": {}}),
        ),
        (
            "overview",
            json!({"taskmanagers": 1, "slots-total": 4, "slots-available": 0, "jobs-running": 5, "jobs-finished": 0, "jobs-cancelled": 0, "jobs-failed": 0}),
        ),
        (
            "jobs/overview",
            json!({"jobs": (0..5).map(job).collect::<Vec<_>>()}),
        ),
        (
            "applications/overview",
            json!({"applications": (0..5).map(|number| json!({"id": format!("{number:032x}"), "name": "orders-export", "status": "RUNNING", "start-time": now, "end-time": -1, "duration": 1, "jobs": {"RUNNING": 1}})).collect::<Vec<_>>()}),
        ),
    ];
    let fixed = replies
        .map(|(path, reply)| (path, reply.to_string()))
        .into();
    Host::start(Site {
        folder: Some(root().join(".tools/flink/web")),
        fixed,
        ..Site::default()
    })
    .await
}

/// Temporal's development server with its own UI, and one workflow.
async fn temporal() -> (Process, Host) {
    let port = free_port();
    let ui_port = free_port();
    let mut server = Command::new("temporal");
    server
        .args(
            format!("server start-dev --ip 127.0.0.1 --port {port} --ui-port {ui_port}").split(' '),
        )
        .stderr(Stdio::null());
    let server = Process::start_on(ui_port, &mut server).await;
    let start = format!(
        "workflow start --address 127.0.0.1:{port} --task-queue none --type Export --workflow-id orders-export"
    );
    eventually(async || {
        let output = Command::new("temporal")
            .args(start.split(' '))
            .output()
            .unwrap();
        output
            .status
            .success()
            .then_some(())
            .ok_or(String::from_utf8_lossy(&output.stderr).into())
    })
    .await;
    (
        server,
        Host::start(Site {
            upstream: Some(format!("http://127.0.0.1:{ui_port}/")),
            ..Site::default()
        })
        .await,
    )
}
