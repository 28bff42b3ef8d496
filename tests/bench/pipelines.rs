//! The Pipelines screen on 30 slow projects, with 400 pipelines and a month of their runs.

use chrono::Utc;
use dataflow_simulator::{Latency, scenario};

use crate::{probe, project_ids, report, slow_estate::first_lists};

pub async fn run(seed: u64) {
    let mut service = scenario::with_pipelines(Utc::now(), 30, 400, seed);
    service.settings.latency = Latency::SLOW;
    let app = probe::launch(service).await;
    let url = format!("{}?view=pipelines&project={}", app.base, project_ids(30));
    let rows = probe::load_until(&app, &url, "text('.tabs a').includes('400')").await;
    let is_whole = "!text('h1').includes('at least') && !text('.caveats').includes('Read')";
    let figures = probe::number(&app, &format!("paintedWhen(() => {is_whole})")).await;
    let lists = first_lists(&app.service()).into_iter().fold(0.0, f64::max);
    report(
        "Pipelines: every row, after the slowest list",
        format!("{:.0} ms", rows - lists),
        "1 s",
    );
    report(
        "Pipelines: every figure, after the rows",
        format!("{:.1} s", (figures - rows) / 1000.0),
        "40 s",
    );
}
