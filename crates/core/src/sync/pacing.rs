//! What there is to read, and which reads must wait after a failure.

use std::collections::HashMap;

use chrono::TimeDelta;
use fastrand::Rng;

use super::Pages;
use crate::{
    JobKey, ProjectId, Time,
    api::{Fault, Problem},
};

const MAX_BACKOFF_SECONDS: i64 = 30;
/// A failure that nobody has retried for this long belongs to a read that is no longer wanted.
const FORGET_AFTER: TimeDelta = TimeDelta::hours(1);

/// Something to read. At most one request for each is under way.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Read {
    Head(ProjectId),
    History(ProjectId),
    Status(JobKey),
    Details(JobKey),
    Diagnosis(JobKey),
    Usage(JobKey),
    Stages(JobKey),
    StageSteps(JobKey),
    Feed(JobKey),
}

impl Read {
    pub fn project(&self) -> &ProjectId {
        match self {
            Self::Head(project) | Self::History(project) => project,
            Self::Status(job)
            | Self::Details(job)
            | Self::Diagnosis(job)
            | Self::Usage(job)
            | Self::Stages(job)
            | Self::StageSteps(job)
            | Self::Feed(job) => job.project(),
        }
    }
}

/// How long to wait after the given number of failures in a row: doubling, with jitter.
pub fn backoff(failures: u32, problem: &Problem, rng: &mut Rng) -> TimeDelta {
    let ceiling = 1000 * (1_i64 << failures.min(8)).min(MAX_BACKOFF_SECONDS);
    let wait = TimeDelta::milliseconds(rng.i64(ceiling / 2..=ceiling));
    wait.max(problem.retry_after.unwrap_or_default())
}

#[derive(Debug)]
pub struct Setback {
    pub problem: Problem,
    pub failures: u32,
    retry_at: Time,
}

#[derive(Debug, Default)]
pub struct Pacing {
    setbacks: HashMap<Read, Setback>,
    /// The quota is shared, so a 429 holds back every read.
    over_quota: Option<Setback>,
}

impl Pacing {
    pub fn setback(&self, read: &Read) -> Option<&Setback> {
        self.setbacks.get(read)
    }

    pub fn problem(&self, read: &Read) -> Option<&Problem> {
        self.setback(read).map(|setback| &setback.problem)
    }

    pub fn quota_problem(&self) -> Option<&Problem> {
        self.over_quota.as_ref().map(|setback| &setback.problem)
    }

    /// How many reads may be under way. After a 429 there is a wait, and then one tries alone.
    pub fn concurrency(&self, usual: usize, now: Time) -> usize {
        self.over_quota.as_ref().map_or(usual, |setback| usize::from(now >= setback.retry_at))
    }

    pub fn is_due(&self, read: &Read, now: Time) -> bool {
        self.setback(read).is_none_or(|setback| now >= setback.retry_at)
    }

    pub fn record(&mut self, read: Read, result: Result<Pages, Problem>, now: Time, rng: &mut Rng) {
        match result {
            Ok(pages) => self.succeeded(&read, pages, now),
            Err(problem) => self.failed(read, problem, now, rng),
        }
    }

    fn succeeded(&mut self, read: &Read, pages: Pages, now: Time) {
        // After a failure that led back to the first page, only reaching the last one shows that it is over.
        let began_again = matches!(read, Read::Head(_))
            || self.problem(read).is_some_and(|problem| matches!(problem.fault, Fault::EndlessPages | Fault::Rejected));
        if pages == Pages::Done || !began_again {
            self.setbacks.remove(read);
        }
        self.over_quota.take_if(|setback| now >= setback.retry_at);
    }

    fn failed(&mut self, read: Read, problem: Problem, now: Time, rng: &mut Rng) {
        let mut after = |earlier: Option<&Setback>| {
            let failures = earlier.map_or(1, |setback| setback.failures + 1);
            Setback { problem: problem.clone(), failures, retry_at: now + backoff(failures, &problem, rng) }
        };
        match &self.over_quota {
            // Reads that were already under way when the wait began don't lengthen it.
            Some(setback) if now < setback.retry_at => {}
            earlier => self.over_quota = (problem.fault == Fault::Quota).then(|| after(earlier.as_ref())),
        }
        let setback = after(self.setbacks.get(&read));
        self.setbacks.retain(|_, setback| now - setback.retry_at < FORGET_AFTER);
        self.setbacks.insert(read, setback);
    }

    /// Lets failed reads go again at once, unless the service asked for a wait.
    pub fn hurry(&mut self, now: Time) {
        for setback in self.setbacks.values_mut().filter(|setback| setback.problem.retry_after.is_none()) {
            setback.retry_at = now;
        }
    }
}
