//! Responsiveness and memory with 100,000 jobs.

use chrono::TimeDelta;
use dataflow_simulator::{Event, Job, Latency, State};
use harness::{App, until};
use serde_json::json;

use crate::{RUNS, median_of, probe, report, service};

const JOBS: usize = 100_000;

/// Each is an action and the one that undoes it.
const INTERACTIONS: [(&str, &str, &str); 7] = [
    ("Keystroke that matches nearly all", "type('e')", "type('')"),
    (
        "Keystroke that matches few",
        "type('orders-export-7f')",
        "type('')",
    ),
    ("Clearing the search", "type('')", "type('zzz')"),
    (
        "Sort by name",
        "document.querySelector('th.job a').click()",
        "document.querySelector('th.left a').click()",
    ),
    (
        "Filter by state",
        "control('Failed').click()",
        "control('All').click()",
    ),
    ("Group by cause", "go('&group=cause')", "go('')"),
    (
        "Select all",
        "control('Select all').click()",
        "control('Select all').click()",
    ),
];

const SCROLL: &str = "(async () => {
    let most = 0;
    for (let frame = 0; frame < 300; frame++) {
        scrollBy(0, frame % 2 ? 200 : 20000);
        await painted();
        most = Math.max(most, document.querySelectorAll('tr').length);
    }
    scrollTo(0, 0);
    return most;
})()";

pub async fn run(seed: u64) {
    let mut service = service(JOBS, 100, seed);
    service.settings.keeps_calls = false;
    let app = probe::launch(service).await;
    probe::load_until(
        &app,
        &format!("{}?project=project-1", app.base),
        "document.querySelector('tbody a[href*=job]')",
    )
    .await;
    app.eval("longTasks.length = 0").await;
    probe::number(&app, &format!("paintedWhen(() => {})", probe::lists(JOBS))).await;
    report(
        "Tasks over 50 ms while 100,000 jobs load",
        long_tasks(&app).await,
        "none",
    );
    let rows = probe::number(&app, SCROLL).await;
    report(
        "Tasks over 50 ms while scrolling them",
        long_tasks(&app).await,
        "none",
    );
    report("Rows in the document", format!("{rows}"), "150");

    for (what, action, undo) in INTERACTIONS {
        app.eval("timeToPaint(() => type(''))").await;
        let time = median_of(RUNS, async || {
            let time = probe::number(&app, &format!("timeToPaint(() => {action})")).await;
            app.eval(&format!("timeToPaint(() => {undo})")).await;
            time
        });
        report(
            &format!("{what}, to paint"),
            format!("{:.0} ms", time.await),
            "50 ms",
        );
    }

    let mut sizes = vec![megabytes(&app).await];
    app.eval("(now => (window.ahead = 0, Date.now = () => now() + ahead))(Date.now) && 0")
        .await;
    for half in 0..2 {
        pass_half_a_day(&app, half).await;
        sizes.push(megabytes(&app).await);
    }
    report(
        "Memory, wasm + JS: at first, after 12 and after 24 simulated hours",
        sizes.join("; "),
        "100 MB, flat",
    );
}

async fn long_tasks(app: &App) -> String {
    match app
        .eval("longTasks.splice(0).map(task => task.duration)")
        .await
        .as_array()
        .unwrap()
        .as_slice()
    {
        [] => "none".into(),
        tasks => {
            format!(
                "{}, the longest {} ms",
                tasks.len(),
                tasks.iter().filter_map(|task| task.as_u64()).max().unwrap()
            )
        }
    }
}

async fn megabytes(app: &App) -> String {
    app.eval("replies.GET.length = 0").await;
    app.devtools("HeapProfiler.collectGarbage", json!({})).await;
    let heap = app.devtools("Runtime.getHeapUsage", json!({})).await["usedSize"]
        .as_f64()
        .unwrap();
    format!(
        "{:.1} + {:.1} MB",
        probe::number(app, "wasmMemory.buffer.byteLength").await / 1e6,
        heap / 1e6
    )
}

/// Both clocks jump two minutes at a time, and each time one job starts and one ends.
async fn pass_half_a_day(app: &App, half: usize) {
    app.service().settings.latency = Latency::fixed(0);
    app.service().settings.keeps_calls = true;
    for step in 360 * half..360 * (half + 1) {
        {
            let mut service = app.service();
            service.advance(TimeDelta::minutes(2));
            service.add(
                Job::running(&format!("day-{step}"))
                    .at("project-1", "us-central1")
                    .aged(TimeDelta::zero()),
            );
            service.schedule(
                &format!("day-{step}"),
                TimeDelta::minutes(3),
                Event::Becomes(State::Done),
            );
            service.calls.clear();
        }
        app.eval("(ahead += 120000, dispatchEvent(new Event('online')))")
            .await;
        until("the console has seen the new job", || {
            app.calls(&format!("day-{step}")) > 0
        })
        .await;
    }
}
