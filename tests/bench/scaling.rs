//! Each feature at four sizes, with a service that answers at once.

use chrono::{TimeDelta, Utc};
use dataflow_simulator::{Simulator, scenario};
use harness::App;

use crate::{commands, median_of, probe, project_ids};

/// Projects, and jobs in each.
const SIZES: [(usize, usize); 4] = [(1, 10), (1, 1000), (1, 100_000), (50, 1000)];
const RUNS: usize = 3;
const FEATURES: [&str; 8] = [
    "Page load to first job",
    "Page load to whole list, with every cause",
    "Group by cause",
    "Plan to resume all",
    "Open a job, to its cause",
    "Open a job, to the last of as many messages as jobs",
    "Search those messages",
    "`check`",
];

pub async fn run(seed: u64) {
    let mut columns = Vec::new();
    for (projects, jobs) in SIZES {
        columns.push(measure(projects, jobs, seed).await);
    }
    println!(
        "\n| Milliseconds | 10 jobs | 1,000 | 100,000 | 50 projects of 1,000 |\n|---|---|---|---|---|"
    );
    for (index, feature) in FEATURES.iter().enumerate() {
        println!(
            "| {feature} | {} |",
            columns
                .iter()
                .map(|column| format!("{:.0}", column[index]))
                .collect::<Vec<_>>()
                .join(" | ")
        );
    }
}

/// One job in a hundred is paused and as many run, or two of each at the least.
fn service(projects: usize, jobs: usize, seed: u64) -> Simulator {
    let mut service = Simulator::new(Utc::now());
    let mut rng = fastrand::Rng::with_seed(seed);
    let live = (jobs / 100).max(2);
    service.settings.keeps_calls = false;
    service.settings.reads_per_minute = usize::MAX;
    for project in (1..=projects).map(|number| format!("project-{number}")) {
        scenario::add_live(&mut service, &project, live, live, &mut rng);
        scenario::add_history(&mut service, &project, jobs - 2 * live, &mut rng);
    }
    service
}

async fn measure(projects: usize, jobs: usize, seed: u64) -> [f64; FEATURES.len()] {
    let app = probe::launch(service(projects, jobs, seed)).await;
    let ids = project_ids(projects);
    let url = format!("{}?project={ids}", app.base);
    let first = median_of(RUNS, async || {
        probe::load_until(&app, &url, "document.querySelector('tbody a[href*=job]')").await
    })
    .await;
    // Paused jobs are read before the history, so the list is whole only after them.
    let whole = format!(
        "{} && !text('tbody').includes('Reading its messages')",
        probe::lists(projects * jobs)
    );
    let all = median_of(RUNS, async || probe::load_until(&app, &url, &whole).await).await;

    let group = repeat(&app, "go('&group=cause')", "true", "go('')").await;
    app.eval("timeToPaint(() => control('Select all').click())")
        .await;
    let plan = repeat(
        &app,
        "[...document.querySelectorAll('[role=toolbar] button')].find(button => button.textContent == 'Resume').click()",
        "text('dialog')",
        "control('Close').click()",
    )
    .await;
    let open = "document.querySelector('tbody a').click()";
    let job = repeat(
        &app,
        open,
        "text('section.cause pre')",
        "document.querySelector('a.back').click()",
    )
    .await;

    let id = app
        .eval("document.querySelector('tbody a').href.split('/').pop()")
        .await;
    let time = app.service().now() - TimeDelta::minutes(5);
    let note = |number| dataflow_simulator::Message {
        time: time + TimeDelta::milliseconds(number as i64),
        importance: "BASIC",
        text: format!("Finished operation {number} of the pipeline."),
    };
    app.service()
        .job_mut(id.as_str().unwrap())
        .messages
        .extend((1..=jobs).map(note));
    let last = format!("text('.messages').includes('operation {jobs} ')");
    let messages = repeat(
        &app,
        open,
        &last,
        "document.querySelector('a.back').click()",
    )
    .await;
    probe::number(&app, &format!("timeToPaint(() => {open}, () => {last})")).await;
    let search = repeat(&app, "type('operation 7')", "true", "type('')").await;
    app.goto("about:blank").await;
    let words = format!("check --project {ids}");
    let check = median_of(RUNS, async || {
        commands::time(app.backend.command(&words), 1).await
    })
    .await;
    [first, all, group, plan, job, messages, search, check]
}

async fn repeat(app: &App, action: &str, condition: &str, undo: &str) -> f64 {
    median_of(RUNS, async || {
        let time = probe::number(
            app,
            &format!("timeToPaint(() => {action}, () => {condition})"),
        )
        .await;
        app.eval(&format!("timeToPaint(() => {undo})")).await;
        time
    })
    .await
}
