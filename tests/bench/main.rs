//! `make bench`: the release build beside its peers, in one run. It prints Markdown tables of medians.
//!
//! `ONLY=words` picks parts by name. `SEED=n` repeats a run's jobs, which otherwise differ each time.

mod against_gcloud;
mod commands;
mod first_job;
mod headless;
mod idle;
mod large_list;
mod pipelines;
mod probe;
mod program;
mod scaling;
mod slow_estate;

use chrono::Utc;
use dataflow_simulator::{Latency, Simulator};

const RUNS: usize = 5;

#[tokio::main]
async fn main() {
    let seed = std::env::var("SEED").map_or(Utc::now().timestamp() as u64, |seed| {
        seed.parse().expect("SEED is a number")
    });
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let is_wanted = |part: &str| wanted.is_empty() || wanted.iter().any(|word| word == part);
    println!(
        "Seed {seed}, {} cores\n\n| What | Console | Peer | Ratio | Target |\n|---|---|---|---|---|",
        std::thread::available_parallelism().unwrap()
    );
    if is_wanted("30-projects") {
        slow_estate::thirty_projects(seed).await;
    }
    if is_wanted("100-projects") {
        slow_estate::hundred_projects(seed).await;
    }
    if is_wanted("headless") {
        headless::run(seed).await;
    }
    if is_wanted("pipelines") {
        pipelines::run(seed).await;
    }
    if is_wanted("first-job") {
        first_job::run(seed).await;
    }
    if is_wanted("gcloud") {
        against_gcloud::run(seed).await;
    }
    if is_wanted("large-list") {
        large_list::run(seed).await;
    }
    if is_wanted("idle") {
        idle::run(seed).await;
    }
    if is_wanted("program") {
        program::run(seed).await;
    }
    if is_wanted("scaling") {
        scaling::run(seed).await;
    }
}

/// Project `project-1` with this many jobs.
fn service(jobs: usize, latency_ms: i64, seed: u64) -> Simulator {
    slow_estate::estate(1, jobs, Latency::fixed(latency_ms), seed)
}

/// `project-1,project-2,…`
fn project_ids(count: usize) -> String {
    (1..=count)
        .map(|number| format!("project-{number}"))
        .collect::<Vec<_>>()
        .join(",")
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

async fn median_of(runs: usize, mut measure: impl AsyncFnMut() -> f64) -> f64 {
    let mut samples = Vec::new();
    for _ in 0..runs {
        samples.push(measure().await);
    }
    median(samples)
}

fn report(what: &str, figure: String, target: &str) {
    println!("| {what} | {figure} | | | {target} |");
}

fn compare(what: &str, unit: &str, ours: f64, (peer, theirs): (&str, f64), target: &str) {
    println!(
        "| {what} | {ours:.0} {unit} | {peer}: {theirs:.0} {unit} | {:.1}x | {target} |",
        theirs / ours
    );
}
