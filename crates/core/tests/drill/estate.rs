//! The service and the jobs that a seed draws.

use chrono::TimeDelta;
use dataflow_simulator::{
    Bucket, Job, Latency, Launch, Naming, OnPause, OnResume, OnShortage, PausedSort, Repair,
    Retries, Route, Sdk, SendsPausable, Settings, Simulator, Time, VcpuCount, WorkerSigns,
    scenario,
};
use fastrand::Rng;

use crate::{hours, minutes, seconds};

/// The dependency that goes down.
pub const HOST: &str = "pricing-db";
pub const REGIONS: [&str; 2] = ["europe-west1", "us-central1"];
const PROJECTS: [&str; 3] = ["shop-analytics", "shop-ml", "shop-billing"];
const SUBJECTS: [&str; 12] = [
    "orders", "visits", "invoices", "catalog", "clicks", "ledger", "parcels", "reviews", "refunds",
    "stock", "emails", "prices",
];
const TASKS: [&str; 12] = [
    "export",
    "rollup",
    "backfill",
    "cleanse",
    "snapshot",
    "scores",
    "reconcile",
    "import",
    "index",
    "digest",
    "totals",
    "history",
];

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}

pub fn between(rng: &mut Rng, least: TimeDelta, most: TimeDelta) -> TimeDelta {
    seconds(rng.i64(least.num_seconds()..=most.num_seconds()))
}

/// As often near the least as near the most, for a range that spans seconds to hours.
fn of_any_size(rng: &mut Rng, least: TimeDelta, most: TimeDelta) -> TimeDelta {
    let ratio = most.as_seconds_f64() / least.as_seconds_f64();
    seconds((least.as_seconds_f64() * ratio.powf(rng.f64())) as i64)
}

fn draw_settings(rng: &mut Rng) -> Settings {
    let late = of_any_size(rng, seconds(10), minutes(20));
    Settings {
        paused_sort: pick(rng, &PausedSort::ALL),
        sends_pausable: pick(rng, &SendsPausable::ALL),
        paused_time_counts_towards_ten_days: rng.bool(),
        max_page_size: pick(rng, &[50, 1000, 1000]),
        reaction: between(rng, seconds(1), seconds(20)),
        transition: between(rng, seconds(5), minutes(4)),
        pausing_takes: Some(of_any_size(rng, seconds(5), hours(1))),
        resuming_takes: Some(of_any_size(rng, seconds(1), minutes(5))),
        expiry_delay: between(rng, minutes(1), minutes(59)),
        shows_requested_state: rng.bool(),
        clears_requested_state: rng.bool(),
        workers_take: between(rng, minutes(1), minutes(6)),
        worker_signs: WorkerSigns {
            vcpu_time_grows: rng.bool(),
            vcpu_count: pick(rng, &VcpuCount::ALL),
            logs_started: rng.bool(),
        },
        logs_starting_workers: rng.bool(),
        on_shortage: pick(rng, &[OnShortage::Fails, OnShortage::Warns]),
        shortage_shows_after: Some(between(rng, seconds(30), minutes(6))),
        failure_gap: Some(of_any_size(rng, seconds(2), minutes(90))),
        failures_are_alike: rng.bool(),
        latency: Latency::SLOW,
        message_lag: pick(rng, &[TimeDelta::zero(), late]),
        summarises_pauses: rng.bool(),
        keeps_calls: false,
        ..Settings::default()
    }
}

fn draw_launch(pipeline: &str, sdk: Sdk, rng: &mut Rng) -> Launch {
    let route = match sdk {
        Sdk::Go => pick(rng, &[Route::Sdk, Route::Sdk, Route::FlexTemplate]),
        _ => pick(
            rng,
            &[
                Route::Sdk,
                Route::Sdk,
                Route::FlexTemplate,
                Route::ClassicTemplate,
            ],
        ),
    };
    let repair = Retries {
        left: 1,
        after: between(rng, minutes(10), hours(2)),
        repair: Some(pick(rng, &[Repair::BiggerMachine, Repair::MendedImage])),
    };
    let by_airflow = Launch {
        route,
        ..Launch::by_airflow(pipeline)
    };
    let by_script = Launch {
        route,
        naming: pick(rng, &Naming::ALL),
        ..Launch::of(pipeline)
    };
    match rng.u8(..10) {
        0..2 => by_airflow,
        // A task that defers keeps waiting.
        2..6 => Launch {
            retries: None,
            ..by_airflow
        },
        6 => Launch {
            retries: by_airflow.retries,
            ..by_script
        },
        7 => Launch {
            retries: Some(repair),
            ..by_script
        },
        _ => by_script,
    }
}

fn draw_job(number: usize, projects: &[String], rng: &mut Rng) -> Job {
    let pipeline = format!("{}-{}", SUBJECTS[number % 12], TASKS[number / 12]);
    let age = between(rng, hours(1), hours(20));
    let region = pick(rng, &[REGIONS[0], REGIONS[0], REGIONS[1]]);
    let mut job = Job::running(&format!("j{number}"))
        .at(&pick(rng, projects), region)
        .aged(age)
        .working(between(rng, minutes(20), minutes(90)))
        .with_parameter("input", &format!("gs://shop-data/{pipeline}/2027-03-25/*"))
        .with_parameter("output", &format!("shop:warehouse.{pipeline}"));
    job.sdk = pick(
        rng,
        &[Sdk::Java, Sdk::Java, Sdk::Python, Sdk::Python, Sdk::Go],
    );
    job.vcpus = 4 << rng.u32(..6);
    job.stages_done = rng.u32(1..4);
    if rng.bool() {
        job = job.lasting(pick(
            rng,
            &["1h", "2h", "4h", "6h", "12h", "1d", "1d", "3d"],
        ));
    }
    if !one_in(rng, 4) {
        job = job.depending_on(HOST);
    }
    add_oddity(&mut job, age, rng);
    job = match rng.u8(..16) {
        0 => job.with_accelerator("nvidia-l4"),
        1 if job.sdk != Sdk::Go => job.with_accelerator_hint("nvidia-l4"),
        _ => job,
    };
    let launch = draw_launch(&pipeline, job.sdk, rng);
    job.launched(launch)
}

/// Most jobs have none.
fn add_oddity(job: &mut Job, age: TimeDelta, rng: &mut Rng) {
    match rng.u8(..50) {
        0 | 1 => job.options.clear(),
        2 => job.uses_shuffle = false,
        3 => job.pause_has_failed = true,
        4 => job.on_pause = OnPause::Fails,
        5 => job.on_pause = OnPause::Finishes,
        6 => job.pausing_takes = Some(between(rng, hours(1), hours(4))),
        7 => job.workers_take = Some(between(rng, minutes(6), minutes(25))),
        8 if one_in(rng, 3) => job.on_resume = OnResume::NeverGetsWorkers,
        9 => job.options = vec!["pause_on_failure=pause_duration:1d12h".into()],
        10 => {
            let limit = (age + between(rng, hours(4), hours(16))).num_seconds();
            job.options
                .push(format!("max_workflow_runtime_walltime_seconds={limit}"));
        }
        _ => {}
    }
}

/// The service, and the projects that have jobs.
pub fn draw(rng: &mut Rng) -> (Simulator, Vec<String>) {
    let start: Time = "2027-03-26T02:00:00Z".parse().unwrap();
    let mut service = Simulator::new(start);
    service.settings = draw_settings(rng);
    let projects: Vec<String> = PROJECTS[..rng.usize(1..=3)]
        .iter()
        .map(|id| id.to_string())
        .collect();
    // A large estate needs more than a minute of the update quota.
    let count = if one_in(rng, 10) {
        rng.usize(80..130)
    } else {
        rng.usize(6..45)
    };
    for number in 0..count {
        service.add(draw_job(number, &projects, rng));
    }
    service.add(Job::streaming("stream").at(&projects[0], REGIONS[0]));
    for project in &projects {
        // A long history puts paused jobs that sort last beyond the first page.
        let history = if one_in(rng, 8) {
            rng.usize(50..150)
        } else {
            rng.usize(..8)
        };
        scenario::add_history(&mut service, project, history, rng);
        let bucket = match rng.u8(..12) {
            0 => Bucket::deleting_after(2),
            1..4 => Bucket::forbidden(),
            _ => Bucket::default(),
        };
        service
            .buckets
            .insert(format!("{project}-dataflow"), bucket);
    }
    (service, projects)
}
