//! Listing 10,000 jobs and pausing 50, at 100 ms a call, with the console and with gcloud.

use dataflow_simulator::{Job, Latency, Simulator};
use harness::{Service, start_service};

use crate::{
    RUNS,
    commands::{time, time_gcloud},
    compare, median_of, probe, project_ids, service,
    slow_estate::estate,
};

pub async fn run(seed: u64) {
    let app = probe::launch(service(10_000, 100, seed)).await;
    let url = format!("{}?project=project-1", app.base);
    let is_listed = probe::lists(10_000);
    let ours = median_of(RUNS, async || {
        probe::load_until(&app, &url, &is_listed).await
    })
    .await;
    app.goto("about:blank").await;
    let list = || {
        time_gcloud(
            app.backend.server.url(),
            "project-1".into(),
            "list --limit=10000 --page-size=1000".into(),
        )
    };
    compare(
        "List 10,000 jobs, page load included",
        "ms",
        ours,
        ("gcloud", median_of(RUNS, async || list().await).await),
        "3x",
    );
    drop(app);

    let ids: Vec<String> = (0..50).map(|number| format!("j{number}")).collect();
    let fifty_beside = |projects: usize| -> Simulator {
        let mut service = estate(
            projects,
            400,
            Latency {
                others: 100..=100,
                ..Latency::SLOW
            },
            seed,
        );
        ids.iter().for_each(|id| service.add(Job::running(id)));
        service
    };
    let pause = format!("pause --region=europe-west1 {}", ids.join(" "));
    let theirs = median_of(RUNS, async || {
        let service = start_service(fifty_beside(0)).await;
        time_gcloud(service.url(), "demo".into(), pause.clone()).await
    })
    .await;
    for (projects, meanwhile) in [(0, "idle"), (30, "while 30 slow lists are read")] {
        let ours = median_of(RUNS, async || {
            pause_in_page(fifty_beside(projects), projects).await
        })
        .await;
        compare(
            &format!("Pause 50 jobs, confirmation to last reply, {meanwhile}"),
            "ms",
            ours,
            ("gcloud", theirs),
            "5x",
        );
    }
    let ours = median_of(RUNS, async || {
        pause_from_shell(fifty_beside(0), &pause).await
    })
    .await;
    compare(
        "`pause` on 50 named jobs, start to last reply",
        "ms",
        ours,
        ("gcloud", theirs),
        "10x",
    );
}

async fn pause_in_page(service: Simulator, other_projects: usize) -> f64 {
    let app = probe::launch(service).await;
    app.visit(&format!(
        "?project=demo,{}&pausable=yes&q=project:demo",
        project_ids(other_projects)
    ))
    .await;
    app.within(".tabs").shows("All 50").await;
    app.page()
        .lacks("have answered")
        .await
        .click("Select all")
        .await;
    app.toolbar().click("Pause").await;
    app.dialog().shows("800 vCPUs").await;
    app.eval("control('Refresh').click()").await;
    let confirmed = probe::number(
        &app,
        "(start => (control('Pause 50').click(), start))(performance.now())",
    )
    .await;
    probe::number(
        &app,
        "paintedWhen(() => replies.PUT.length == 50).then(() => replies.PUT[49])",
    )
    .await
        - confirmed
}

async fn pause_from_shell(service: Simulator, words: &str) -> f64 {
    let service = Service::start(service).await;
    let start = service.server.lock().now();
    time(service.command(&format!("{words} --project demo --yes")), 0).await;
    let service = service.server.lock();
    let replies = service
        .calls
        .iter()
        .filter(|(call, _)| call.method == "PUT")
        .map(|(call, _)| call.time + call.delay.unwrap());
    (replies.max().unwrap() - start).as_seconds_f64() * 1000.0
}
