//! The main job: every paused job with its deadline and cause, on many projects whose lists take seconds.

use std::collections::HashSet;

use chrono::Utc;
use dataflow_simulator::{Latency, Server, Simulator, scenario};
use harness::{Browser, Host, Service, Site, Stack, start_service};
use tokio::task::JoinSet;

use crate::{
    commands::{time, time_gcloud, time_with_memory},
    compare, probe, project_ids, report,
};

const RUNS: usize = 3;
const PAUSED_IN_A_PROJECT: usize = 5;
const FIVE_SECONDS: Latency = Latency {
    lists: 5000..=5000,
    ..Latency::SLOW
};

pub fn estate(projects: usize, jobs: usize, latency: Latency, seed: u64) -> Simulator {
    let mut service = scenario::generated(Utc::now(), projects, jobs, seed);
    service.settings.latency = latency;
    service
}

/// In milliseconds.
struct Run {
    time: f64,
    limit: f64,
}

pub async fn thirty_projects(seed: u64) {
    let thirty = || estate(30, 400, Latency::SLOW, seed);
    let app = probe::launch(thirty()).await;
    let serve = against_limit(&app.backend.server, None, async || {
        in_page(&app, &app.base, 30).await
    })
    .await;
    drop(app);

    let stack = Stack::start(thirty(), probe::setup("")).await;
    stack.visit("").await;
    let nginx = against_limit(&stack.service, None, async || {
        in_page(&stack.browser, &stack.base(), 30).await
    })
    .await;
    drop(stack);

    let service = Service::start(thirty()).await;
    let words = format!("check --project {}", project_ids(30));
    let check = against_limit(&service.server, None, async || {
        time(service.command(&words), 1).await
    })
    .await;

    let list = |number| {
        time_gcloud(
            service.server.url(),
            format!("project-{number}"),
            "list --limit=1000 --page-size=1000".into(),
        )
    };
    let mut in_turn = 0.0;
    for number in 1..=30 {
        in_turn += list(number).await;
    }
    let at_once = (1..=30)
        .map(list)
        .collect::<JoinSet<f64>>()
        .join_all()
        .await
        .into_iter()
        .fold(0.0, f64::max);
    for (way, run) in [
        ("through `serve`", serve),
        ("through nginx over HTTP/2", nginx),
        ("in `check`", check),
    ] {
        let what = format!("30 slow projects, {way}");
        report_run(&what, &run, "1.25x");
        compare(
            &what,
            "ms",
            run.time,
            ("gcloud, one project after another", in_turn),
            "15x",
        );
        compare(&what, "ms", run.time, ("30 gclouds at once", at_once), "");
    }

    let service = start_service(thirty()).await;
    let browser = Browser::start(probe::setup("")).await;
    let host = Host::start(Site::console(service.url())).await;
    browser.goto(&host.url).await;
    let run = against_limit(&service, Some(6), async || {
        in_page(&browser, &host.url, 30).await
    })
    .await;
    report_run("30 slow projects, from a plain HTTP/1.1 host", &run, "1.5x");
}

pub async fn hundred_projects(seed: u64) {
    let words = format!("check --project {}", project_ids(100));
    let app = probe::launch(estate(100, 400, FIVE_SECONDS, seed)).await;
    report(
        "100 projects at 5 s, through `serve`",
        format!("{:.0} ms", in_page(&app, &app.base, 100).await),
        "10 s",
    );
    app.goto("about:blank").await;
    report(
        "100 projects at 5 s, in `check`",
        format!("{:.0} ms", time(app.backend.command(&words), 1).await),
        "10 s",
    );
    drop(app);

    let service = Service::start(estate(100, 12_000, FIVE_SECONDS, seed)).await;
    let (time, megabytes) = time_with_memory(service.command(&words), 1).await;
    report(
        "`check` with 12,000 jobs in each",
        format!("{:.1} s, {megabytes:.0} MB", time / 1000.0),
        "120 s, 100 MB",
    );
}

fn report_run(what: &str, Run { time, limit }: &Run, target: &str) {
    println!(
        "| {what} | {time:.0} ms | The limit: {limit:.0} ms | {:.2}x the limit | {target} |",
        time / limit
    );
}

/// Until the first line counts every job with no caveat, and the lines under it give each a cause.
async fn in_page(browser: &Browser, base: &str, projects: usize) -> f64 {
    let paused = projects * PAUSED_IN_A_PROJECT;
    let explained = "[...text('.causes').matchAll(/(\\d+) paused/g)].reduce((sum, [, count]) => sum + +count, 0)";
    let condition = format!(
        "text('h1').startsWith('{paused} jobs are') && !text('h1 small') && {explained} == {paused}"
    );
    let time = probe::load_until(
        browser,
        &format!("{base}?project={}", project_ids(projects)),
        &condition,
    )
    .await;
    browser.goto("about:blank").await;
    time
}

/// The run with the median ratio. Each meets other latencies, so each has a limit of its own.
async fn against_limit(
    service: &Server,
    connections: Option<u32>,
    measure: impl AsyncFn() -> f64,
) -> Run {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        service.lock().calls.clear();
        let time = measure().await;
        runs.push(Run {
            time,
            limit: limit(&service.lock(), connections),
        });
    }
    runs.sort_by(|a, b| (a.time / a.limit).total_cmp(&(b.time / b.limit)));
    runs.swap_remove(RUNS / 2)
}

/// The slowest list and one more call or, over few connections, each one's share of all that must be read.
fn limit(service: &Simulator, connections: Option<u32>) -> f64 {
    let lists = first_lists(service);
    let call = 150.0;
    let total = lists.iter().sum::<f64>() + 2.0 * call * (lists.len() * PAUSED_IN_A_PROJECT) as f64;
    let slowest = lists.into_iter().fold(0.0, f64::max);
    (slowest + call).max(connections.map_or(0.0, |connections| total / f64::from(connections)))
}

/// How many milliseconds the first list of each project took.
pub fn first_lists(service: &Simulator) -> Vec<f64> {
    let mut seen = HashSet::new();
    let calls = service.calls.iter().map(|(call, _)| call);
    calls
        .filter(|call| {
            call.target
                .split_once("/jobs:aggregated")
                .is_some_and(|(project, _)| seen.insert(project))
        })
        .map(|call| call.delay.unwrap().num_milliseconds() as f64)
        .collect()
}
