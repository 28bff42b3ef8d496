//! `make bench`: the release build beside its peers, in one run. It prints Markdown tables of medians.
//!
//! `ONLY=words` picks parts by name. `SEED=n` repeats a run's jobs, which otherwise differ each time.

mod against_gcloud;
mod first_job;
mod idle;
mod large_list;
mod probe;
mod program;
mod scaling;

use chrono::{TimeDelta, Utc};
use dataflow_simulator::{Simulator, scenario};

const RUNS: usize = 5;

#[tokio::main]
async fn main() {
    let seed =
        std::env::var("SEED").map_or(Utc::now().timestamp() as u64, |seed| seed.parse().expect("SEED is a number"));
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |part: &str| wanted.is_empty() || wanted.iter().any(|word| word == part);
    println!(
        "Seed {seed}, {} cores\n\n| What | Console | Peer | Ratio | Target |\n|---|---|---|---|---|",
        std::thread::available_parallelism().unwrap()
    );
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
    let mut service = scenario::generated(Utc::now(), 1, jobs, seed);
    service.settings.latency = TimeDelta::milliseconds(latency_ms);
    service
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
    println!("| {what} | {ours:.0} {unit} | {peer}: {theirs:.0} {unit} | {:.1}x | {target} |", theirs / ours);
}
