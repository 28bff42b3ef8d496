//! What the drill prints.

use std::{collections::BTreeMap, fmt};

use crate::{
    judge::{Breach, Promise},
    person::Habit,
    play::{Outcome, play},
    score::Score,
};

const SEEDS_NAMED: usize = 6;

#[derive(Default)]
pub struct Report {
    seeds: usize,
    pub updates: usize,
    console: Score,
    with_loop: Score,
    /// For each promise, its first breach on each seed.
    breaches: BTreeMap<Promise, BTreeMap<u64, Breach>>,
}

/// Prints all that happens on one seed.
pub fn replay(seed: u64) -> Report {
    let outcome = play(seed, Habit::BlueButton);
    println!("{}\n", outcome.timeline.join("\n"));
    let mut report = Report::default();
    report.add(seed, outcome, play(seed, Habit::Loop).score);
    report
}

impl Report {
    pub fn add(&mut self, seed: u64, console: Outcome, with_loop: Score) {
        self.seeds += 1;
        self.updates += console.updates;
        self.console.add(console.score);
        self.with_loop.add(with_loop);
        for breach in console.breaches {
            self.breaches
                .entry(breach.promise)
                .or_default()
                .insert(seed, breach);
        }
    }

    pub fn has_kept_every_promise(&self) -> bool {
        self.breaches.is_empty()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (promise, seeds) in &self.breaches {
            if let Some((seed, breach)) = seeds.first_key_value() {
                writeln!(f, "Broken: {}", promise.words())?;
                writeln!(
                    f,
                    "  {}\n  Replay it: make drill SEED={seed}",
                    breach.finding
                )?;
                writeln!(f, "    {}\n", breach.timeline.join("\n    "))?;
            }
        }
        writeln!(f, "{} seeds, {} updates judged\n", self.seeds, self.updates)?;
        writeln!(
            f,
            "The person         Jobs paused  Their vCPU hours    Lost  (to shortages)  Written twice"
        )?;
        write_score(f, "presses blue", self.console)?;
        write_score(f, "resumes in a loop", self.with_loop)?;
        writeln!(f, "\nSeeds that broke each promise")?;
        for promise in Promise::ALL {
            let seeds: Vec<_> = self
                .breaches
                .get(&promise)
                .into_iter()
                .flat_map(BTreeMap::keys)
                .collect();
            write!(f, "{:5}  {}", seeds.len(), promise.words())?;

            if !seeds.is_empty() {
                write!(f, " {:?}", &seeds[..seeds.len().min(SEEDS_NAMED)])?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn write_score(f: &mut fmt::Formatter, person: &str, score: Score) -> fmt::Result {
    let share = |part: i64| 100.0 * part as f64 / score.paused_vcpu_seconds.max(1) as f64;
    let jobs = score.paused_jobs;
    let hours = score.paused_vcpu_seconds / 3600;
    let lost = share(score.lost_vcpu_seconds);
    let starved = share(score.starved_vcpu_seconds);
    let twice = score.written_twice;
    writeln!(
        f,
        "{person:18} {jobs:11} {hours:17} {lost:6.1}% {starved:14.1}% {twice:14}"
    )
}
