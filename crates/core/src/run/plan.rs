//! What is waiting for the user's confirmation. Its jobs are fixed when it is made: a refresh adds none.

use std::{collections::HashSet, fmt};

use chrono::TimeDelta;

use super::{DEFAULT_WATCH, PauseClaim, Runs, trial::FACTS};
use crate::{
    job::{Action, Blocked, JobKey, Phase},
    read::{Part, Store, Wish},
    text,
    time::Time,
};

/// A quarter of an hour of the update quota.
pub const MAX_TARGETS: usize = 1000;
/// Metrics from an earlier look than this are read again, so that they are not shown as current.
const FRESH_USAGE: TimeDelta = TimeDelta::seconds(30);

/// A job that the user chose.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub job: JobKey,
    /// It is to be resumed only if it is still in this pause.
    pub claim: Option<PauseClaim>,
}

#[derive(Debug, Clone)]
pub(super) struct Target {
    pub job: JobKey,
    pub claim: Option<PauseClaim>,
    /// What the user was shown.
    pub phase: Phase,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Skipped {
    pub reason: Blocked,
    pub jobs: Vec<JobKey>,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let each = if self.jobs.len() > 1 {
            ", each for the same reason"
        } else {
            ""
        };
        write!(
            f,
            "{} skipped{each}: {}",
            text::count(self.jobs.len(), "job"),
            self.reason
        )
    }
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub action: Action,
    /// "Resume one first", and for how long each first job is watched.
    pub resumes_one_first: bool,
    pub watch: TimeDelta,
    /// The list that the jobs were chosen from may have lacked some.
    pub may_be_incomplete: bool,
    pub(super) made: Time,
    /// Not enough is known of these yet.
    pub(super) unread: Vec<Candidate>,
    pub(super) targets: Vec<Target>,
    pub(super) skipped: Vec<Skipped>,
    /// Jobs that are left out by default, and that the user has put back.
    pub(super) put_back: HashSet<JobKey>,
}

pub(super) fn skip(skipped: &mut Vec<Skipped>, job: &JobKey, reason: Blocked) {
    match skipped.iter_mut().find(|group| group.reason == reason) {
        Some(group) => group.jobs.push(job.clone()),
        None => skipped.push(Skipped {
            reason,
            jobs: vec![job.clone()],
        }),
    }
}

impl Plan {
    pub(crate) fn new(action: Action, candidates: Vec<Candidate>, now: Time) -> Self {
        Self {
            action,
            resumes_one_first: true,
            watch: DEFAULT_WATCH,
            may_be_incomplete: false,
            made: now,
            unread: candidates,
            targets: Vec::new(),
            skipped: Vec::new(),
            put_back: HashSet::new(),
        }
    }

    pub fn set_included(&mut self, job: &JobKey, is_included: bool) {
        if is_included {
            self.put_back.insert(job.clone())
        } else {
            self.put_back.remove(job)
        };
    }

    pub(crate) fn leave_out(&mut self, job: &JobKey, reason: Blocked) {
        skip(&mut self.skipped, job, reason);
    }

    pub(crate) fn jobs(&self) -> impl Iterator<Item = &JobKey> + Clone {
        self.targets
            .iter()
            .map(|target| &target.job)
            .chain(self.unread.iter().map(|candidate| &candidate.job))
    }

    pub fn is_too_large(&self) -> bool {
        self.targets.len() + self.unread.len() > MAX_TARGETS
    }

    /// Takes up the jobs of which enough is now known.
    pub(crate) fn admit(&mut self, store: &Store, runs: &Runs, is_read_only: bool) {
        for candidate in std::mem::take(&mut self.unread) {
            let Candidate { job: key, claim } = &candidate;
            let awaits_evidence = claim.is_some_and(|claim| claim.paused_at.is_none())
                && store.is_awaiting(Part::Cause, key);
            match store
                .find(key)
                .map(|job| (job, runs.check(self.action, job, store)))
            {
                _ if is_read_only => self.leave_out(key, Blocked::ReadOnly),
                None | Some((_, Err(Blocked::LimitsUnread))) => self.unread.push(candidate),
                Some((_, Ok(()))) if awaits_evidence => self.unread.push(candidate),
                Some((job, Ok(()))) => self.targets.push(Target {
                    job: key.clone(),
                    claim: *claim,
                    phase: job.phase().clone(),
                }),
                Some((_, Err(reason))) => self.leave_out(key, reason),
            }
        }
    }

    /// What the confirmation shows of its jobs.
    pub(crate) fn wishes(&self, store: &Store) -> Vec<Wish> {
        let mut wishes = Vec::new();
        for key in self
            .jobs()
            .take(if self.is_too_large() { 0 } else { MAX_TARGETS })
        {
            wishes.push(Wish::new(Part::Details, key));
            let Some(job) = store.find(key) else { continue };
            wishes.extend(job.details().map(|_| Wish::new(Part::Status, key)));
            match self.action {
                Action::Resume => {
                    wishes.extend(FACTS.map(|part| Wish::new(part, key)));
                    wishes.extend(Store::deadline_wishes(job).chain(store.relaunch_wishes(job)));
                }
                Action::Pause => {
                    wishes.extend(Store::deadline_wishes(job).chain([self.usage_wish(key)]))
                }
                Action::Cancel => wishes.push(self.usage_wish(key)),
                Action::Drain => {}
            }
        }
        wishes
    }

    fn usage_wish(&self, job: &JobKey) -> Wish {
        Wish::new(Part::Usage, job).since(self.made - FRESH_USAGE)
    }
}
