//! "Resume one first". A resume into a full region fails the job, so one job tries each region and kind of
//! accelerator before the rest go.

use std::collections::HashSet;

use chrono::TimeDelta;
use itertools::Itertools;

use super::{Entry, Outcome, Run, Step, follow::WAIT_FOR_READ};
use crate::{
    cause::CauseGroup,
    job::{Accelerator, Job, State},
    read::{Part, Store, Wish},
    time::{Clock, Time},
};

/// Workers take some minutes to start, and only then can they fail again.
pub const DEFAULT_WATCH: TimeDelta = TimeDelta::minutes(10);
/// A job is not kept waiting into the last of its pause.
pub(super) const MARGIN: TimeDelta = TimeDelta::minutes(15);
const WAIT_FOR_START: TimeDelta = TimeDelta::minutes(30);
/// What the choice of first jobs, and the holds, go by.
pub(super) const FACTS: [Part; 3] = [Part::Details, Part::Cause, Part::Usage];

/// Jobs that compete for the same machines.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Pool {
    region: String,
    accelerators: Vec<Accelerator>,
}

impl Pool {
    pub fn of(job: &Job) -> Self {
        let accelerators = job
            .details()
            .map(|details| details.accelerators.clone())
            .unwrap_or_default();
        Self {
            region: job.key.region().into(),
            accelerators,
        }
    }
}

/// What a run keeps about the resume of one job.
#[derive(Debug, Clone, Default)]
pub(super) struct Resuming {
    pub accepts_relaunch: bool,
    /// The confirmation could not yet tell the user whether it was relaunched.
    pub owes_relaunch_check: bool,
    /// These two are noted while the job is paused. The pool is `None` until then.
    pub pool: Option<Pool>,
    pub cause: Option<CauseGroup>,
    pub is_first: bool,
    pub running_since: Option<Time>,
}

/// From then on the job waits for nothing, by the service's clock.
pub(super) fn last_safe_moment(job: &Job) -> Option<Time> {
    job.end_of_pause().map(|end| end - MARGIN)
}

/// Whether the job goes at once, as it can't wait for a watch that ends then.
pub(super) fn cannot_wait_until(end_of_watch: Time, job: &Job) -> bool {
    last_safe_moment(job).is_some_and(|moment| moment <= end_of_watch)
}

/// The job with the least work to lose. Without metrics, that is the one that ran for the shortest time.
pub(super) fn least_work<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> Option<&'a Job> {
    jobs.into_iter().min_by_key(|job| {
        let vcpu_seconds = job
            .usage()
            .and_then(|usage| usage.vcpu_hours)
            .map(|hours| (hours * 3600.0) as u64);
        (
            vcpu_seconds.unwrap_or(u64::MAX),
            job.phase()
                .since
                .zip(job.started())
                .map(|(paused, started)| paused - started),
        )
    })
}

/// How a first job stands.
pub(super) enum Trial {
    Starting,
    SlowToStart,
    /// Until then, by the local clock.
    Running(Time),
    Passed,
    /// It says nothing about its pool, so another job must go first.
    Void,
    Undecidable(&'static str),
}

impl Entry {
    pub(super) fn trial(&self, watch: TimeDelta, store: &Store, clock: &Clock) -> Trial {
        let waited = |limit| {
            self.sent
                .is_some_and(|sent| clock.has_reached(sent + limit))
        };
        let unreadable = Trial::Undecidable("could not be read");
        match (
            self.step,
            self.unsaved.resuming.running_since,
            store.find(&self.job),
        ) {
            (Step::Ended(Outcome::Resumed), _, Some(job)) if *job.state() == State::Done => {
                Trial::Passed
            }
            (Step::Ended(Outcome::Resumed), _, _) if self.is_final => Trial::Void,
            (Step::Ended(Outcome::Resumed), Some(since), job) => {
                let end = since + watch;
                let errors_read = job
                    .and_then(|job| job.phase_facts()?.recent_errors.as_ref())
                    .is_some_and(|errors| errors.sent >= end);
                let is_well = job
                    .is_some_and(|job| *job.state() == State::Running && job.was_read_since(end));
                if is_well && errors_read {
                    Trial::Passed
                } else if clock.has_reached(end + WAIT_FOR_READ) {
                    unreadable
                } else {
                    Trial::Running(end)
                }
            }
            (Step::Ended(Outcome::Unseen), ..) => unreadable,
            (Step::Ended(Outcome::NotKnownToBeSent), ..) => {
                Trial::Undecidable("is not known to have got its resume")
            }
            (Step::Ended(Outcome::NoEffect) | Step::Following, ..) if waited(WAIT_FOR_START) => {
                Trial::Undecidable("is slow to start")
            }
            (Step::Ended(Outcome::NoEffect) | Step::Following, ..)
                if waited(TimeDelta::minutes(1)) =>
            {
                Trial::SlowToStart
            }
            (Step::Ended(_), ..) => Trial::Void,
            _ => Trial::Starting,
        }
    }
}

impl Run {
    /// Notes each waiting job's pool and cause, once those have been read. A lone resume needs neither.
    pub(super) fn note_facts(&mut self, store: &Store, wishes: &mut Vec<Wish>) {
        let facts: &[Part] = match (self.entries.len(), self.watch()) {
            (1, _) => &[],
            (_, None) => &[Part::Details, Part::Cause],
            (_, Some(_)) => &FACTS,
        };
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.step == Step::Waiting)
        {
            let Some(job) = store.find(&entry.job) else {
                continue;
            };
            let awaited = facts
                .iter()
                .filter(|part| store.is_awaiting(**part, &entry.job));
            let before = wishes.len();
            wishes.extend(awaited.map(|part| Wish::new(*part, &entry.job)));
            if wishes.len() == before {
                let resuming = &mut entry.unsaved.resuming;
                (resuming.pool, resuming.cause) =
                    (Some(Pool::of(job)), job.cause().map(|cause| cause.group));
            }
        }
    }

    /// Judges the first jobs, and names one for each pool that has none.
    pub(super) fn advance_trials(&mut self, store: &Store, clock: &Clock, wishes: &mut Vec<Wish>) {
        let Some(watch) = self.watch() else { return };
        let mut on_trial: HashSet<Pool> = HashSet::new();
        for index in 0..self.entries.len() {
            let entry = &mut self.entries[index];
            let Some(pool) = entry
                .unsaved
                .resuming
                .pool
                .clone()
                .filter(|_| entry.unsaved.resuming.is_first)
            else {
                continue;
            };
            match entry.trial(watch, store, clock) {
                Trial::Starting | Trial::SlowToStart => drop(on_trial.insert(pool)),
                Trial::Running(end) => {
                    wishes.extend(
                        [Part::Status, Part::RecentErrors]
                            .map(|part| Wish::new(part, &entry.job).since(end)),
                    );
                    on_trial.insert(pool);
                }
                Trial::Passed => {
                    entry.unsaved.resuming.is_first = false;
                    self.unsaved.passed_pools.insert(pool);
                }
                Trial::Void => entry.unsaved.resuming.is_first = false,
                Trial::Undecidable(why) => {
                    let reason = format!("The first job, {}, {why}.", entry.name);
                    entry.unsaved.resuming.is_first = false;
                    self.hold_back(&reason, |other| {
                        other.unsaved.resuming.pool.as_ref() == Some(&pool)
                    });
                }
            }
        }
        if self
            .waiting()
            .any(|entry| entry.unsaved.resuming.pool.is_none())
        {
            return;
        }
        let pools = self.waiting().filter_map(|entry| {
            Some((
                entry.unsaved.resuming.pool.as_ref()?,
                store.find(&entry.job)?,
            ))
        });
        let untried = pools.filter(|(pool, _)| {
            !on_trial.contains(pool) && !self.unsaved.passed_pools.contains(pool)
        });
        let firsts: HashSet<_> = untried
            .into_group_map()
            .into_values()
            .filter_map(least_work)
            .map(|job| &job.key)
            .collect();
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| firsts.contains(&entry.job))
        {
            entry.unsaved.resuming.is_first = true;
        }
    }

    /// Whether the entry must wait for a first job.
    pub(super) fn awaits_trial(&self, entry: &Entry, job: &Job, clock: &Clock) -> bool {
        let resuming = &entry.unsaved.resuming;
        let (Some(pool), watch) = (&resuming.pool, self.watch()) else {
            return true;
        };
        let cannot_wait = |watch| {
            cannot_wait_until(clock.to_service(self.started + watch), job)
                || last_safe_moment(job).is_some_and(|moment| clock.service_has_reached(moment))
        };
        watch.is_some_and(|watch| {
            !resuming.is_first && !self.unsaved.passed_pools.contains(pool) && !cannot_wait(watch)
        })
    }
}
