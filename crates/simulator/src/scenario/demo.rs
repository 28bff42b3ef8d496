//! The demo: an outage across three projects, and one job for each thing that a pause can do.

use chrono::TimeDelta;
use fastrand::Rng;

use super::{add_history, job_id};
use crate::{Event, Job, Message, OnPause, OnResume, Sdk, Shortage, Simulator, State, Time, traces};

pub const DEMO_PROJECTS: [&str; 3] = [SHOP, ML, BILLING];
const SHOP: &str = "shop-analytics";
const ML: &str = "shop-ml";
const BILLING: &str = "shop-billing";
const EUROPE: &str = "europe-west1";
const AMERICA: &str = "us-central1";

const fn minutes(count: i64) -> TimeDelta {
    TimeDelta::minutes(count)
}

const fn hours(count: i64) -> TimeDelta {
    TimeDelta::hours(count)
}

fn running(name: &str, project: &str, region: &str) -> Job {
    Job::running("").named(name).at(project, region)
}

fn paused(name: &str, project: &str, region: &str, ago: TimeDelta) -> Job {
    running(name, project, region).in_state(State::Paused, ago).aged(ago + hours(3))
}

fn written_in(sdk: Sdk) -> impl FnOnce(&mut Job) {
    move |job| job.sdk = sdk
}

fn outage(rng: &mut Rng) -> Vec<Job> {
    let victims = [
        ("orders-enrich", SHOP, EUROPE, "1h"),
        ("invoice-totals", BILLING, EUROPE, "6h"),
        ("basket-margins", SHOP, EUROPE, "1d"),
        ("price-features", ML, AMERICA, "2d"),
        ("revenue-by-region-5c1e77ab", BILLING, EUROPE, "3d"),
        ("promo-uplift", SHOP, AMERICA, "7d"),
    ];
    let paused = victims.map(|(name, project, region, duration)| {
        let job = paused(name, project, region, TimeDelta::seconds(rng.i64(900..1300))).lasting(duration);
        job.after_failing(&traces::java_refused("pricing-db", rng.u64(..))).labelled("team", "pricing")
    });
    let relaunch = running("revenue-by-region-90d2f4e1", BILLING, EUROPE).aged(minutes(9));
    paused.into_iter().chain([relaunch]).collect()
}

fn other_pauses() -> Vec<Job> {
    let bad_record = traces::python_bad_record("12,40 EUR");
    let geocoder = traces::go_status("geocoder.internal", 503);
    vec![
        paused("invoice-import", BILLING, AMERICA, hours(5))
            .lasting("2d")
            .with(written_in(Sdk::Python))
            .failed_earlier(hours(1), &traces::python_bad_record("n/a"))
            .said(minutes(25), "BASIC", &traces::starting_workers(AMERICA))
            .after_failing(&bad_record)
            .with(|job| job.on_resume = OnResume::Hits(bad_record)),
        paused("address-geocode", SHOP, EUROPE, hours(30))
            .aged(hours(9 * 24 + 4))
            .with(written_in(Sdk::Go))
            .after_failing(&geocoder),
        paused("image-embeddings", ML, AMERICA, hours(20))
            .with(|job| job.on_resume = OnResume::RunsShort(Shortage::Stockout)),
        paused("ranker-training-set", ML, EUROPE, hours(9))
            .said(hours(2), "ERROR", &geocoder)
            .with(|job| job.on_resume = OnResume::RunsShort(Shortage::Quota)),
        paused("coupon-audit", BILLING, EUROPE, hours(12) + minutes(4)).lasting("12h"),
        paused("returns-archive", SHOP, AMERICA, hours(2)).lasting("1d12h"),
    ]
}

fn low_priority() -> Vec<Job> {
    let jobs = [
        ("video-thumbnails", 96, "nvidia-l4"),
        ("review-sentiment", 64, "nvidia-l4"),
        ("catalog-embeddings", 192, "tpu-v5-lite-podslice"),
        ("search-reindex", 32, ""),
    ];
    let build = |(name, vcpus, accelerator): (&str, u32, &str)| {
        let mut job =
            running(name, ML, AMERICA).aged(minutes(vcpus.into()) * 2).lasting("3d").labelled("priority", "low");
        job.options.extend((!accelerator.is_empty()).then(|| format!("worker_accelerator=type:{accelerator};count:1")));
        Job { vcpus, sdk: Sdk::Python, ..job }
    };
    jobs.map(build).into()
}

/// The `demo` label says what each of these will do.
fn surprises() -> Vec<Job> {
    let shows = |name, project, what| running(name, project, EUROPE).labelled("demo", what);
    vec![
        shows("daily-kpis", SHOP, "finishes-while-pausing")
            .with(|job| (job.on_pause, job.stages_done) = (OnPause::Finishes, 5)),
        shows("ledger-compaction", BILLING, "pause-fails").with(|job| job.on_pause = OnPause::Fails),
        shows("stock-forecast", SHOP, "ignores-updates").with(|job| job.ignores_updates = true),
        shows("supplier-prices", SHOP, "pauses-itself-soon").lasting("12h"),
        shows("tax-estimates", BILLING, "automatic-pause-fails-soon").with(|job| job.on_pause = OnPause::Fails),
    ]
}

fn unpausable() -> Vec<Job> {
    vec![
        running("customer-export", SHOP, EUROPE).with_options(&[]),
        running("churn-labels", ML, EUROPE).with_options(&[]).with(written_in(Sdk::Python)),
        running("legacy-sessionize", SHOP, AMERICA).with(|job| job.uses_shuffle = false),
        running("payout-report", BILLING, AMERICA).with(|job| job.pause_has_failed = true),
        Job::streaming("").named("clickstream-ingest").at(SHOP, EUROPE).aged(hours(400)),
        Job::streaming("").named("fraud-signals").at(BILLING, AMERICA).aged(hours(90)),
        running("flex-backfill", SHOP, EUROPE).in_state(State::Queued, minutes(2)).aged(minutes(2)),
        running("weekly-cohorts", ML, AMERICA).in_state(State::Pending, minutes(1)).aged(minutes(1)),
    ]
}

fn failures() -> Vec<Job> {
    let failed = |name, project| running(name, project, AMERICA).in_state(State::Failed, minutes(40));
    vec![
        failed("gpu-transcode", ML).said(minutes(1), "ERROR", &traces::shortage(Shortage::Stockout, AMERICA)),
        failed("full-history-rebuild", SHOP).said(minutes(1), "ERROR", &traces::shortage(Shortage::Quota, AMERICA)),
        failed("template-launch", BILLING)
            .said(minutes(1), "ERROR", "Error occurred in the launcher container: Template launch failed.")
            .with(|job| job.launch_failed = true),
    ]
}

pub fn demo(now: Time) -> Simulator {
    // Ids differ from run to run, so that what a browser remembers of one demo doesn't touch the next.
    let mut ids = Rng::with_seed(now.timestamp() as u64);
    let (mut simulator, mut rng) = (Simulator::new(now), Rng::with_seed(1));
    for mut job in [outage(&mut rng), other_pauses(), low_priority(), surprises(), unpausable(), failures()].concat() {
        let created = now - job.age;
        job.id = job_id(created, &mut ids);
        let opening = [
            ("DETAILED", "Autoscaling is enabled for this job.".into()),
            ("BASIC", traces::starting_workers(&job.region)),
            ("DETAILED", "Workers have started successfully.".into()),
        ];
        job.messages.extend((1..).zip(opening).map(|(step, (importance, text))| Message {
            time: created + TimeDelta::seconds(step * 15),
            importance,
            text,
        }));
        let (id, fails_soon) = (job.id.clone(), job.labels.iter().any(|(_, value)| value.ends_with("-soon")));
        simulator.add(job);
        if fails_soon {
            simulator.schedule(
                &id,
                TimeDelta::seconds(60),
                Event::KeepsFailing(traces::java_refused("pricing-db", rng.u64(..))),
            );
        }
    }
    for project in DEMO_PROJECTS {
        add_history(&mut simulator, project, 90, &mut rng);
    }
    simulator
}
