//! The drill: a seed draws a service and an incident, a person answers the alerts without reading, and a judge
//! holds the product to its promises.
#![cfg(not(target_family = "wasm"))]

mod estate;
mod host;
mod incident;
mod judge;
mod person;
mod play;
mod product;
mod report;
mod score;
mod seen;

use std::{
    env,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use chrono::TimeDelta;

use person::Habit;
use report::Report;

const SAMPLE: u64 = 5;

const fn seconds(count: i64) -> TimeDelta {
    TimeDelta::seconds(count)
}

const fn minutes(count: i64) -> TimeDelta {
    TimeDelta::minutes(count)
}

const fn hours(count: i64) -> TimeDelta {
    TimeDelta::hours(count)
}

/// Plays seeds from 0 up, on every processor, until one is not wanted.
fn play_seeds(is_wanted: impl Fn(u64) -> bool + Sync) -> Report {
    let next_seed = AtomicU64::new(0);
    let report = Mutex::new(Report::default());
    let work = || loop {
        let seed = next_seed.fetch_add(1, Ordering::Relaxed);
        if !is_wanted(seed) {
            break;
        }
        let console = play::play(seed, Habit::BlueButton);
        let with_loop = play::play(seed, Habit::Loop);
        report.lock().unwrap().add(seed, console, with_loop.score);
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    report.into_inner().unwrap()
}

fn number_from_environment(name: &str) -> Option<u64> {
    let text = env::var(name).ok().filter(|text| !text.is_empty())?;
    Some(
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a whole number")),
    )
}

#[test]
fn a_sample_of_seeds_keeps_the_promises() {
    let report = play_seeds(|seed| seed < SAMPLE);
    assert!(report.has_kept_every_promise(), "{report}");
    assert!(
        report.updates > 50,
        "only {} updates were judged",
        report.updates
    );
}

#[test]
fn a_seed_plays_the_same_each_time() {
    let first = play::play(1, Habit::BlueButton);
    let second = play::play(1, Habit::BlueButton);
    assert_eq!(first.timeline, second.timeline);
}

#[test]
#[ignore = "`make drill` runs it"]
fn drill() {
    let report = match number_from_environment("DRILL_SEED") {
        Some(seed) => report::replay(seed),
        None => {
            let length = number_from_environment("DRILL_SECONDS").unwrap_or(300);
            let end = Instant::now() + Duration::from_secs(length);
            play_seeds(|_| Instant::now() < end)
        }
    };
    println!("{report}");
    assert!(report.has_kept_every_promise(), "a promise was broken");
}
