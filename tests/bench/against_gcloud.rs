//! Listing 10,000 jobs and pausing 50, at 100 ms a call, through `serve` and with gcloud.

use std::time::Instant;

use chrono::TimeDelta;
use dataflow_simulator::{Job, Server, Simulator};
use harness::{gcloud, simulator, start_service};
use tempfile::TempDir;

use crate::{RUNS, compare, median_of, probe, service};

pub async fn run(seed: u64) {
    let config = TempDir::new().unwrap();
    let time_gcloud = async |service: &Server, project: &str, words: String| {
        let mut command = gcloud(&service.url(), project, config.path());
        command.args(words.split(' '));
        let start = Instant::now();
        let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        start.elapsed().as_secs_f64() * 1000.0
    };

    let app = probe::launch(service(10_000, 100, seed)).await;
    let ours =
        median_of(RUNS, async || probe::load_until(&app, "?project=project-1", &probe::lists(10_000)).await).await;
    app.goto("about:blank").await;
    let theirs = median_of(RUNS, async || {
        time_gcloud(&app.server, "project-1", "list --limit=10000 --page-size=1000".into()).await
    })
    .await;
    compare("List 10,000 jobs, page load included", "ms", ours, ("gcloud", theirs), "3x");
    drop(app);

    let ids: Vec<String> = (0..50).map(|number| format!("j{number}")).collect();
    let fifty = || -> Simulator {
        let mut service = simulator(ids.iter().map(|id| Job::running(id)));
        service.settings.latency = TimeDelta::milliseconds(100);
        service
    };
    let ours = median_of(RUNS, async || {
        let app = probe::launch(fifty()).await;
        app.visit("?project=demo&pausable=yes").await;
        app.toolbar().shows("50 jobs").await;
        app.page().click("Select all").await;
        app.toolbar().click("Pause").await;
        app.dialog().shows("Frees: 800 vCPUs.").await;
        let confirmed = probe::number(&app, "(start => (control('Pause 50').click(), start))(performance.now())").await;
        probe::number(&app, "paintedWhen(() => replies.PUT.length == 50).then(() => replies.PUT[49])").await - confirmed
    })
    .await;
    let pause = format!("pause --region=europe-west1 {}", ids.join(" "));
    let theirs =
        median_of(RUNS, async || time_gcloud(&start_service(fifty()).await, "demo", pause.clone()).await).await;
    compare("Pause 50 jobs, confirmation to last reply", "ms", ours, ("gcloud", theirs), "5x");
}
