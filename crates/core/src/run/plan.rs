//! What is waiting for the user's confirmation. Its jobs are fixed when it is made: a refresh adds none.

use std::collections::HashMap;

use chrono::TimeDelta;
use itertools::Itertools;

use super::{Chosen, DEFAULT_WATCH, Runs};
use crate::{
    job::{Action, Blocked, Job, JobKey, Phase},
    read::{Part, Store, WantedRead},
    time::Time,
};

/// A quarter of an hour of the update quota.
pub const MAX_TARGETS: usize = 1000;
/// Metrics from an earlier look than this are read again, so that they are not shown as current.
const FRESH_USAGE: TimeDelta = TimeDelta::seconds(30);
/// So that the confirmation shows what a colleague asks for meanwhile.
const STATUS_EVERY: TimeDelta = TimeDelta::seconds(5);

/// A job that the user chose.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub job: JobKey,
    /// `None` is whichever stay the confirmation first shows.
    pub chosen: Option<Chosen>,
}

#[derive(Debug, Clone)]
pub(super) struct Target {
    pub job: JobKey,
    pub chosen: Option<Chosen>,
    /// What the user was shown.
    pub phase: Phase,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Skipped {
    pub reason: Blocked,
    /// Each with its name.
    pub jobs: Vec<(JobKey, String)>,
}

/// What the confirmation lets a person choose.
#[derive(Debug, Clone, PartialEq)]
pub enum Choice {
    Gradually(bool),
    Watch(TimeDelta),
    /// In spite of its doubts.
    Include(JobKey),
    /// A job that is still unread leaves the plan for good.
    LeaveOut(JobKey),
    AsAdvised(JobKey),
}

#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub action: Action,
    pub(super) is_gradual: bool,
    pub(super) watch: TimeDelta,
    /// The list that the jobs were chosen from may have lacked some.
    pub may_be_incomplete: bool,
    pub(super) made: Time,
    /// Not enough is known of these yet.
    pub(super) unread: Vec<Candidate>,
    pub(super) targets: Vec<Target>,
    pub(super) skipped: Vec<Skipped>,
    /// The jobs that the person has included or left out against the advice.
    pub(super) overruled: HashMap<JobKey, bool>,
}

pub(super) fn skip(skipped: &mut Vec<Skipped>, key: &JobKey, store: &Store, reason: Blocked) {
    let job = (
        key.clone(),
        store.find(key).map_or(key.id(), Job::name).to_owned(),
    );
    match skipped.iter_mut().find(|group| group.reason == reason) {
        Some(group) => group.jobs.push(job),
        None => skipped.push(Skipped {
            reason,
            jobs: vec![job],
        }),
    }
}

impl Runs {
    /// Like [`Self::check`], but a resume that only seems to be pending is for the run to wait out.
    pub(crate) fn check_for_plan(
        &self,
        action: Action,
        job: &Job,
        store: &Store,
    ) -> Result<(), Blocked> {
        match self.check(action, job, store) {
            Err(Blocked::Requested(Action::Resume)) if action == Action::Resume => Ok(()),
            verdict => verdict,
        }
    }
}

impl Plan {
    pub(crate) fn new(action: Action, candidates: Vec<Candidate>, now: Time) -> Self {
        Self {
            action,
            is_gradual: true,
            watch: DEFAULT_WATCH,
            may_be_incomplete: false,
            made: now,
            unread: candidates
                .into_iter()
                .unique_by(|candidate| candidate.job.clone())
                .collect(),
            targets: Vec::new(),
            skipped: Vec::new(),
            overruled: HashMap::new(),
        }
    }

    pub(crate) fn choose(&mut self, choice: Choice) {
        match choice {
            Choice::Gradually(is_gradual) => self.is_gradual = is_gradual,
            Choice::Watch(watch) => self.watch = watch,
            Choice::Include(job) => drop(self.overruled.insert(job, true)),
            Choice::LeaveOut(job) => {
                self.unread.retain(|candidate| candidate.job != job);
                self.overruled.insert(job, false);
            }
            Choice::AsAdvised(job) => drop(self.overruled.remove(&job)),
        }
    }

    pub(crate) fn skip(&mut self, job: &JobKey, store: &Store, reason: Blocked) {
        skip(&mut self.skipped, job, store, reason);
    }

    pub(crate) fn jobs(&self) -> impl Iterator<Item = &JobKey> + Clone {
        self.targets
            .iter()
            .map(|target| &target.job)
            .chain(self.unread.iter().map(|candidate| &candidate.job))
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.targets.len() + self.unread.len() > MAX_TARGETS
    }

    /// Takes up the jobs of which enough is now known.
    pub(crate) fn admit(&mut self, store: &Store, runs: &Runs, is_read_only: bool) {
        for candidate in std::mem::take(&mut self.unread) {
            let verdict = store
                .find(&candidate.job)
                .map(|job| (job, runs.check_for_plan(self.action, job, store)));
            match verdict {
                _ if is_read_only => self.skip(&candidate.job, store, Blocked::ReadOnly),
                None | Some((_, Err(Blocked::LimitsUnread))) => self.unread.push(candidate),
                Some((job, Ok(())))
                    if candidate
                        .chosen
                        .as_ref()
                        .is_some_and(|chosen| chosen.awaits_messages(job)) =>
                {
                    self.unread.push(candidate);
                }
                Some((job, Ok(()))) => {
                    self.targets.push(Target {
                        job: candidate.job,
                        chosen: candidate.chosen,
                        phase: job.phase().clone(),
                    });
                }
                Some((_, Err(reason))) => self.skip(&candidate.job, store, reason),
            }
        }
    }

    /// What the confirmation shows of its jobs. `stays_open` says that a person may be looking at it for a while.
    pub(crate) fn wanted_reads(&self, store: &Store, stays_open: bool) -> Vec<WantedRead> {
        if self.is_too_large() {
            return Vec::new();
        }
        let status_every = STATUS_EVERY * (self.targets.len() as i32 / 50).max(1);
        let mut reads = Vec::new();
        for key in self.jobs() {
            let read = |part| WantedRead::new(part, key);
            reads.push(read(Part::Details));
            let Some(job) = store.find(key) else { continue };
            let fresh_usage = read(Part::Usage).since(self.made - FRESH_USAGE);
            match self.action {
                Action::Resume => {
                    reads.extend([read(Part::Cause), read(Part::Usage)]);
                    reads.extend(Store::deadline_reads(job).chain(store.relaunch_reads(job)));
                }
                Action::Pause => reads.extend(Store::deadline_reads(job).chain([fresh_usage])),
                Action::Cancel => {
                    reads.extend(store.relaunch_reads(job).into_iter().chain([fresh_usage]))
                }
                Action::Drain => {}
            }
            if job.details().is_known() {
                let is_kept_current = stays_open && self.action == Action::Cancel;
                reads.push(if is_kept_current {
                    read(Part::Status).every(status_every)
                } else {
                    read(Part::Status)
                });
            }
        }
        reads
    }
}
