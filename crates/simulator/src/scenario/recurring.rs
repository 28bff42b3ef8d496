//! Pipelines that run every day.

use chrono::TimeDelta;
use fastrand::Rng;

use super::job_id;
use crate::{Job, Shortage, Simulator, State, traces};

/// How a run failed.
#[derive(Debug, Clone)]
pub enum Mishap {
    /// A work item failed four times with this error.
    WorkItem(String),
    Stockout,
    BadLaunch,
}

#[derive(Debug, Clone)]
pub struct Recurring {
    /// What every run is like. Its name gets a suffix.
    pub model: Job,
    pub usual_minutes: i64,
    pub days: i64,
    /// Each with how many days ago it happened.
    pub mishaps: Vec<(i64, Mishap)>,
}

impl Recurring {
    pub fn daily(model: Job, usual_minutes: i64) -> Self {
        Self {
            model,
            usual_minutes,
            days: 29,
            mishaps: Vec::new(),
        }
    }

    pub fn failing(mut self, days_ago: &[i64], mishap: Mishap) -> Self {
        self.mishaps
            .extend(days_ago.iter().map(|day| (*day, mishap.clone())));
        self
    }

    /// Adds a run for each day before today, each with its own date among its options.
    pub fn add_to(&self, simulator: &mut Simulator, rng: &mut Rng) {
        let offset = TimeDelta::minutes(rng.i64(600..1200));
        for day in 1..=self.days {
            let age = TimeDelta::days(day) + offset;
            let created = simulator.now() - age;
            let usual = TimeDelta::seconds(self.usual_minutes * rng.i64(51..69));
            let job = Job {
                id: job_id(created, rng),
                ..self.model.clone()
            }
            .named(&format!("{}-{:08x}", self.model.name, rng.u32(..)))
            .with_parameter("date", &created.format("%F").to_string());
            let failed_after = |job: Job, length| job.in_state(State::Failed, age - length);
            let job = match self.mishaps.iter().find(|(days_ago, _)| *days_ago == day) {
                None => job.in_state(State::Done, age - usual),
                Some((_, Mishap::WorkItem(error))) => {
                    failed_after(job, usual * rng.i32(4..10) / 10).after_failing(error)
                }
                Some((_, Mishap::Stockout)) => {
                    let error = traces::shortage(Shortage::Stockout, &job.region);
                    failed_after(job, usual / 4).said(TimeDelta::seconds(5), "ERROR", &error)
                }
                Some((_, Mishap::BadLaunch)) => failed_after(job, TimeDelta::minutes(2))
                    .said(TimeDelta::seconds(5), "ERROR", traces::LAUNCH_FAILED)
                    .with(|job| (job.launch_failed, job.vcpus) = (true, 0)),
            };
            simulator.add(job.aged(age));
        }
    }
}
