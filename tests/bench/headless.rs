//! `pause`, `resume` and `watch` on a slow service.

use std::{process::Stdio, time::Instant};

use axum::{Router, routing::post};
use chrono::Utc;
use dataflow_simulator::{Event, Latency, Simulator, State, scenario, traces};
use harness::{Process, Service};
use tempfile::NamedTempFile;
use tokio::{net::TcpListener, sync::mpsc};

use crate::{
    commands::{resident_megabytes, time},
    project_ids, report,
    slow_estate::{estate, first_lists},
};

pub async fn run(seed: u64) {
    for (projects, jobs) in [(1, 10), (1, 1000), (100, 5)] {
        let mut service = Simulator::new(Utc::now());
        let mut rng = fastrand::Rng::with_seed(seed);
        service.settings.latency = Latency::SLOW;
        for project in project_ids(projects).split(',') {
            scenario::add_live(&mut service, project, jobs, jobs, &mut rng);
        }
        let service = Service::start(service).await;
        for (command, state) in [("pause", "running"), ("resume", "paused")] {
            service.server.lock().calls.clear();
            let words = format!(
                "{command} --project {} --search state:{state} --dry-run",
                project_ids(projects)
            );
            let time = time(service.command(&words), 0).await;
            let slowest = first_lists(&service.server.lock())
                .into_iter()
                .fold(0.0, f64::max);
            let what = format!(
                "`{command}`, to the plan for {jobs} jobs in each of {projects} slow projects"
            );
            report(
                &what,
                format!("{time:.0} ms; the slowest first list took {slowest:.0}"),
                "",
            );
        }
    }
    watch(seed).await;
}

async fn watch(seed: u64) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (sender, mut posts) = mpsc::unbounded_channel();
    let webhook = NamedTempFile::new().unwrap();
    std::fs::write(
        &webhook,
        format!("http://{}/", listener.local_addr().unwrap()),
    )
    .unwrap();
    let chat = Router::new().route("/", post(async move |text: String| drop(sender.send(text))));
    tokio::spawn(axum::serve(listener, chat).into_future());

    let service = Service::start(estate(100, 400, Latency::SLOW, seed)).await;
    let mut command = service.command(&format!("watch --listen 0 --project {}", project_ids(100)));
    let watcher = Process::start(
        command
            .arg("--webhook-file")
            .arg(webhook.path())
            .stdout(Stdio::null()),
    );
    posts.recv().await.unwrap();
    let running: Vec<String> = service
        .server
        .lock()
        .jobs()
        .filter(|job| job.state == State::Running)
        .map(|job| job.id.clone())
        .collect();
    let mut slowest: f64 = 0.0;
    for (number, id) in running.iter().step_by(300).enumerate() {
        let host = format!("db-{number}");
        service
            .server
            .lock()
            .happen(id, Event::KeepsFailing(traces::java_refused(&host, 1)));
        let start = Instant::now();
        while !posts.recv().await.unwrap().contains(&host) {}
        slowest = slowest.max(start.elapsed().as_secs_f64());
    }
    report(
        "`watch` on 100 slow projects: fourth failure to message, at worst",
        format!("{slowest:.1} s"),
        "30 s",
    );
    report(
        "Its memory",
        format!("{:.0} MB", resident_megabytes(watcher.id())),
        "50 MB",
    );
}
