//! Ready-made sets of jobs.

mod demo;
mod recurring;

use chrono::TimeDelta;
pub use demo::{DEMO_PROJECTS, demo};
use fastrand::Rng;
pub use recurring::{Mishap, Recurring};

use crate::{Job, OptionPlace, Sdk, Simulator, State, Time, traces};

const REGIONS: [&str; 4] = [
    "europe-west1",
    "europe-west4",
    "us-central1",
    "asia-northeast1",
];
const SUBJECTS: [&str; 12] = [
    "orders",
    "sessions",
    "invoices",
    "catalog",
    "clicks",
    "ledger",
    "shipments",
    "reviews",
    "refunds",
    "stock",
    "emails",
    "search",
];
const TASKS: [&str; 7] = [
    "export",
    "rollup",
    "backfill",
    "dedupe",
    "snapshot",
    "features",
    "reconcile",
];

/// An id in Dataflow's form.
fn job_id(created: Time, rng: &mut Rng) -> String {
    format!(
        "{}-{}",
        created.format("%Y-%m-%d_%H_%M_%S"),
        rng.u64(1 << 60..)
    )
}

fn any_job(project: &str, age: TimeDelta, now: Time, rng: &mut Rng) -> Job {
    let name = format!(
        "{}-{}-{:08x}",
        SUBJECTS[rng.usize(..SUBJECTS.len())],
        TASKS[rng.usize(..TASKS.len())],
        rng.u32(..)
    );
    Job::running(&job_id(now - age, rng))
        .named(&name)
        .at(project, REGIONS[rng.usize(..REGIONS.len())])
        .with(|job| {
            job.sdk = [Sdk::Java, Sdk::Python, Sdk::Go][rng.usize(..3)];
            job.option_place = OptionPlace::ALL[rng.usize(..OptionPlace::ALL.len())];
            job.vcpus = 4 << rng.u32(..6);
            job.parameters
                .push(("input".into(), rng.u32(..).to_string()));
        })
}

/// Adds jobs that ended over the last 29 days.
pub fn add_history(simulator: &mut Simulator, project: &str, count: usize, rng: &mut Rng) {
    for _ in 0..count {
        let ended = TimeDelta::milliseconds(rng.i64(600_000..29 * 86_400_000));
        let age = ended + TimeDelta::minutes(rng.i64(10..300));
        let job = any_job(project, age, simulator.now(), rng);
        let job = match rng.u8(..20) {
            0 => job.in_state(State::Cancelled, ended),
            1 => job
                .in_state(State::Failed, ended)
                .with_options(&[])
                .after_failing(&traces::go_status("geocoder.internal", 500)),
            _ => job.in_state(State::Done, ended),
        };
        simulator.add(job.aged(age));
    }
}

/// Adds running jobs that can be paused, and paused ones with a few causes between them.
pub fn add_live(
    simulator: &mut Simulator,
    project: &str,
    running: usize,
    paused: usize,
    rng: &mut Rng,
) {
    for index in 0..running + paused {
        let age = TimeDelta::seconds(rng.i64(7200..86_400));
        let mut job = any_job(project, age, simulator.now(), rng)
            .labelled("priority", ["low", "high"][index % 2]);
        if index >= running {
            let host = ["pricing-db", "orders-db", "ledger-db"][rng.usize(..3)];
            job = job
                .in_state(State::Paused, age / 2)
                .after_failing(&traces::java_refused(host, rng.u64(..)));
        }
        simulator.add(job.aged(age));
    }
}

/// Projects `project-1` and up, each with `jobs` jobs, of which up to 20 run and up to 5 are paused.
pub fn generated(now: Time, projects: usize, jobs: usize, seed: u64) -> Simulator {
    let (mut simulator, mut rng) = (Simulator::new(now), Rng::with_seed(seed));
    let live = jobs.div_ceil(2).min(25);
    for number in 1..=projects {
        let project = format!("project-{number}");
        add_live(
            &mut simulator,
            &project,
            live - live / 5,
            live / 5,
            &mut rng,
        );
        add_history(&mut simulator, &project, jobs - live, &mut rng);
    }
    simulator
}

/// Projects `project-1` and up, which share this many pipelines of 29 daily runs each. One run in 20 failed.
pub fn with_pipelines(now: Time, projects: usize, pipelines: usize, seed: u64) -> Simulator {
    let (mut simulator, mut rng) = (Simulator::new(now), Rng::with_seed(seed));
    for number in 0..pipelines {
        let model = any_job(
            &format!("project-{}", number % projects + 1),
            TimeDelta::zero(),
            now,
            &mut rng,
        )
        .named(&format!(
            "{}-part{number}",
            SUBJECTS[number % SUBJECTS.len()]
        ))
        .with_options(if rng.u8(..3) == 0 {
            &["pause_on_failure"]
        } else {
            &[]
        })
        .with(|job| job.uses_shuffle = rng.u8(..10) > 0);
        let mut pipeline = Recurring::daily(model, rng.i64(20..400));
        for day in 1..=pipeline.days {
            let mishap = match rng.u16(..190) {
                0 => Mishap::Stockout,
                1 => Mishap::BadLaunch,
                2..10 => Mishap::WorkItem(traces::java_refused("orders-db", 1)),
                _ => continue,
            };
            pipeline = pipeline.failing(&[day], mishap);
        }
        pipeline.add_to(&mut simulator, &mut rng);
    }
    simulator
}
