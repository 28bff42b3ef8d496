//! The demo: an outage across three projects, one job for each thing that a pause can do, and a month of runs.

use chrono::TimeDelta;
use fastrand::Rng;

use super::{Mishap, Recurring, job_id};
use crate::{
    Bucket, Event, Job, Message, OnPause, OnResume, Sdk, Shortage, Simulator, State, Time, traces,
};

pub const DEMO_PROJECTS: [&str; 3] = [SHOP, ML, BILLING];
const SHOP: &str = "shop-analytics";
const ML: &str = "shop-ml";
const BILLING: &str = "shop-billing";
const EUROPE: &str = "europe-west1";
const AMERICA: &str = "us-central1";
const SHORT_LIVED_BUCKET: &str = "shop-temp";
const FORBIDDEN_BUCKET: &str = "shop-ml-restricted";

const fn minutes(count: i64) -> TimeDelta {
    TimeDelta::minutes(count)
}

const fn hours(count: i64) -> TimeDelta {
    TimeDelta::hours(count)
}

fn running(name: &str, project: &str, region: &str) -> Job {
    Job::running("").named(name).at(project, region)
}

fn unprotected(name: &str, project: &str, region: &str) -> Job {
    running(name, project, region).with_options(&[])
}

fn paused(name: &str, project: &str, region: &str, ago: TimeDelta) -> Job {
    running(name, project, region)
        .in_state(State::Paused, ago)
        .aged(ago + hours(3))
}

fn written_in(sdk: Sdk) -> impl FnOnce(&mut Job) {
    move |job| job.sdk = sdk
}

fn sized(vcpus: u32) -> impl FnOnce(&mut Job) {
    move |job| job.vcpus = vcpus
}

fn outage(rng: &mut Rng) -> Vec<Job> {
    let victims = [
        ("orders-enrich", SHOP, EUROPE, "1h", 16),
        ("invoice-totals", BILLING, EUROPE, "6h", 32),
        ("basket-margins", SHOP, EUROPE, "1d", 8),
        ("price-features", ML, AMERICA, "2d", 48),
        ("revenue-by-region-5c1e77ab", BILLING, EUROPE, "3d", 24),
        ("promo-uplift", SHOP, AMERICA, "7d", 12),
    ];
    let refused = |rng: &mut Rng| traces::java_refused("pricing-db", rng.u64(..));
    let mut jobs = Vec::from(victims.map(|(name, project, region, duration, vcpus)| {
        paused(
            name,
            project,
            region,
            TimeDelta::seconds(rng.i64(900..1300)),
        )
        .lasting(duration)
        .after_failing(&refused(rng))
        .labelled("team", "pricing")
        .labelled("airflow-version", "v3-1-0")
        .with(sized(vcpus))
    }));
    jobs.push(
        running("revenue-by-region-90d2f4e1", BILLING, EUROPE)
            .lasting("3d")
            .aged(minutes(9)),
    );
    for (name, project, ago, age) in [
        ("tax-estimates", BILLING, 15, 195),
        ("stock-forecast", SHOP, 18, 68),
    ] {
        let job = unprotected(name, project, EUROPE)
            .in_state(State::Failed, minutes(ago))
            .aged(minutes(age));
        jobs.push(job.after_failing(&refused(rng)).labelled("team", "pricing"));
    }
    jobs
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
        paused("address-geocode", SHOP, EUROPE, hours(3))
            .aged(hours(4))
            .with_bucket(SHORT_LIVED_BUCKET)
            .with(written_in(Sdk::Go))
            .after_failing(&geocoder),
        paused("margin-export", BILLING, EUROPE, hours(2))
            .with_options(&[
                "pause_on_failure",
                "max_workflow_runtime_walltime_seconds=129600",
            ])
            .with(written_in(Sdk::Python))
            .after_failing(&traces::python_retries_ran_out("margins")),
        paused("image-embeddings", ML, AMERICA, hours(20))
            .with_bucket(FORBIDDEN_BUCKET)
            .labelled("demo", "meets-a-stockout-on-resume")
            .with(|job| job.on_resume = OnResume::RunsShort(Shortage::Stockout)),
        paused("returns-archive", SHOP, AMERICA, hours(2))
            .lasting("1d12h")
            .after_failing(&traces::java_storage_denied("shop-returns")),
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
        let mut job = running(name, ML, AMERICA)
            .aged(minutes(vcpus.into()) * 2)
            .lasting("3d")
            .labelled("priority", "low");
        job.options.extend(
            (!accelerator.is_empty())
                .then(|| format!("worker_accelerator=type:{accelerator};count:1")),
        );
        Job {
            vcpus,
            sdk: Sdk::Python,
            ..job
        }
    };
    jobs.map(build).into()
}

/// The `demo` label says what each of these will do.
fn surprises() -> Vec<Job> {
    let shows = |name, project, what| running(name, project, EUROPE).labelled("demo", what);
    vec![
        shows("loyalty-points", SHOP, "finishes-while-pausing")
            .with(|job| (job.on_pause, job.stages_done) = (OnPause::Finishes, 5)),
        shows("ledger-compaction", BILLING, "pause-fails")
            .with(|job| job.on_pause = OnPause::Fails),
        shows("coupon-audit", SHOP, "ignores-updates").with(|job| job.ignores_updates = true),
        shows("supplier-prices", SHOP, "pauses-itself-soon").lasting("12h"),
    ]
}

fn unpausable() -> Vec<Job> {
    vec![
        unprotected("customer-export", BILLING, EUROPE).aged(minutes(41)),
        unprotected("churn-labels", ML, EUROPE).with(written_in(Sdk::Python)),
        running("legacy-sessionize", SHOP, AMERICA).with(|job| job.uses_shuffle = false),
        running("payout-report", BILLING, AMERICA).with(|job| job.pause_has_failed = true),
        Job::streaming("")
            .named("clickstream-ingest")
            .at(SHOP, EUROPE)
            .aged(hours(400)),
        Job::streaming("")
            .named("fraud-signals")
            .at(BILLING, AMERICA)
            .aged(hours(90)),
        running("flex-backfill", SHOP, EUROPE)
            .in_state(State::Queued, minutes(2))
            .aged(minutes(2)),
    ]
}

fn failures() -> Vec<Job> {
    let failed =
        |name, project| unprotected(name, project, AMERICA).in_state(State::Failed, minutes(40));
    vec![
        failed("gpu-transcode", ML).said(
            minutes(1),
            "ERROR",
            &traces::shortage(Shortage::Stockout, AMERICA),
        ),
        failed("beamapp-etl-0102083055-417203-k3x9q7ab", ML)
            .with(written_in(Sdk::Python))
            .after_failing(&traces::harness_crashed(1)),
    ]
}

fn pipelines() -> Vec<Recurring> {
    let refused = || Mishap::WorkItem(traces::java_refused("pricing-db", 1));
    let denied = || Mishap::WorkItem(traces::java_storage_denied("shop-landing"));
    let template = unprotected("customer-export", BILLING, EUROPE)
        .labelled("goog-dataflow-provided-template-type", "flex")
        .with(sized(64));
    vec![
        Recurring::daily(
            unprotected("tax-estimates", BILLING, EUROPE).with(sized(48)),
            220,
        )
        .failing(&[8, 17, 18], refused())
        .failing(&[26], denied()),
        Recurring::daily(
            unprotected("stock-forecast", SHOP, EUROPE).with(sized(96)),
            65,
        )
        .failing(&[12, 20, 21], refused()),
        Recurring::daily(template, 55)
            .failing(&[6, 15], denied())
            .failing(&[27], Mishap::BadLaunch),
        Recurring::daily(
            unprotected("daily-kpis", SHOP, EUROPE)
                .with(written_in(Sdk::Python))
                .with(sized(64)),
            12,
        )
        .failing(
            &[2, 3, 22, 23],
            Mishap::WorkItem(traces::python_retries_ran_out("kpis")),
        ),
        Recurring::daily(
            unprotected("churn-labels", ML, EUROPE).with(written_in(Sdk::Python)),
            80,
        ),
        Recurring::daily(
            running("ranker-training-set", ML, AMERICA).with(sized(32)),
            380,
        )
        .failing(&[10], Mishap::Stockout),
        Recurring::daily(running("orders-enrich", SHOP, EUROPE).lasting("1h"), 250),
        Recurring::daily(running("promo-uplift", SHOP, AMERICA), 210),
        Recurring::daily(
            running("address-geocode", SHOP, EUROPE).with_bucket(SHORT_LIVED_BUCKET),
            95,
        ),
        Recurring::daily(
            running("legacy-sessionize", SHOP, AMERICA).with(|job| job.uses_shuffle = false),
            120,
        ),
    ]
}

pub fn demo(now: Time) -> Simulator {
    // Ids differ from run to run, so that what a browser remembers of one demo doesn't touch the next.
    let mut ids = Rng::with_seed(now.timestamp() as u64);
    let (mut simulator, mut rng) = (Simulator::new(now), Rng::with_seed(1));
    simulator
        .buckets
        .insert(SHORT_LIVED_BUCKET.into(), Bucket::deleting_after(1));
    simulator
        .buckets
        .insert(FORBIDDEN_BUCKET.into(), Bucket::forbidden());
    for mut job in [
        outage(&mut rng),
        other_pauses(),
        low_priority(),
        surprises(),
        unpausable(),
        failures(),
    ]
    .concat()
    {
        let created = now - job.age;
        job.id = job_id(created, &mut ids);
        let opening = [
            ("DETAILED", "Autoscaling is enabled for this job.".into()),
            ("BASIC", traces::starting_workers(&job.region)),
            ("DETAILED", "Workers have started successfully.".into()),
        ];
        job.messages.extend(
            (1..)
                .zip(opening)
                .map(|(step, (importance, text))| Message {
                    time: created + TimeDelta::seconds(step * 15),
                    importance,
                    text,
                }),
        );
        let (id, fails_soon) = (
            job.id.clone(),
            job.labels.iter().any(|(_, value)| value.ends_with("-soon")),
        );
        simulator.add(job);
        if fails_soon {
            let error = traces::java_refused("pricing-db", rng.u64(..));
            simulator.schedule(&id, TimeDelta::seconds(60), Event::KeepsFailing(error));
        }
    }
    for pipeline in pipelines() {
        pipeline.add_to(&mut simulator, &mut rng);
    }
    simulator
}
