//! How a run stands, and what is left to do about it.

use std::{collections::HashSet, sync::Arc};

use chrono::TimeDelta;
use itertools::Itertools;

use super::{
    Candidate, Chosen, Entry, LONGEST_PAUSE, Outcome, PauseClaim, Reason, Run, RunId, Runs, Status,
    claim::Ownership, entry::Step,
};
use crate::{
    job::{Action, Job, JobKey, Phase, ProjectId, State},
    known::Problem,
    read::{Part, Store},
    time::{Clock, Time},
};

/// A job that has been read within this time can be read, whatever failed before.
const READ_LATELY: TimeDelta = TimeDelta::seconds(3);

#[derive(Debug, Clone, Copy)]
pub struct RunReport<'a> {
    pub id: RunId,
    pub action: Action,
    /// By the service's clock.
    pub confirmed: Time,
    run: &'a Run,
    runs: &'a Runs,
    store: &'a Store,
    clock: &'a Clock,
    is_read_only: bool,
}

#[derive(Debug, Clone)]
pub struct EntryReport<'a> {
    pub key: &'a JobKey,
    pub name: &'a str,
    pub action: Action,
    pub status: Status,
    /// As it is now, if it has been read.
    pub job: Option<&'a Job>,
    /// What tells the pause that this entry asked for from a later one.
    pub pause: Option<PauseClaim>,
}

/// Why a run's remaining updates are not going out.
#[derive(Debug, Clone, PartialEq)]
pub enum Delay {
    Unreadable(ProjectId, Arc<Problem>),
    SlowToStart(Vec<String>),
    /// With the time until all have workers.
    WatchingFirst(Vec<String>, TimeDelta),
    Gradual(TimeDelta),
    QuotaRefused,
    Quota(TimeDelta),
    RelaunchCheck,
    ResumeRequested,
}

impl Runs {
    pub(crate) fn report<'a>(
        &'a self,
        run: &'a Run,
        store: &'a Store,
        clock: &'a Clock,
        is_read_only: bool,
    ) -> RunReport<'a> {
        RunReport {
            id: run.id,
            action: run.action,
            confirmed: clock.to_service(run.confirmed),
            run,
            runs: self,
            store,
            clock,
            is_read_only,
        }
    }
}

impl Entry {
    /// The stay that a retry would be for. `None` if the update was accepted, or there is nothing to retry.
    fn retry_for(&self) -> Option<Chosen> {
        match self.status() {
            Status::Settled(ending) if ending.outcome.is_unsent() => Some(self.chosen.clone()),
            Status::Settled(ending) if ending.outcome == Outcome::PausedAgain => {
                Some(Chosen::In(Phase {
                    state: State::Paused,
                    since: Some(ending.paused_at?),
                }))
            }
            _ => None,
        }
    }
}

impl<'a> RunReport<'a> {
    fn entry(self, entry: &'a Entry) -> EntryReport<'a> {
        EntryReport {
            key: &entry.job,
            name: &entry.name,
            action: self.action,
            status: entry.status(),
            job: self.store.find(&entry.job),
            pause: if self.action == Action::Pause {
                entry.claim(self.clock)
            } else {
                None
            },
        }
    }

    pub fn entries(self) -> impl ExactSizeIterator<Item = EntryReport<'a>> + Clone {
        self.run.entries.iter().map(move |entry| self.entry(entry))
    }

    /// Every job has an outcome, and the cause is known of each that went wrong.
    pub fn is_settled(self) -> bool {
        let awaits_cause = |entry: &Entry| {
            let has_gone_wrong = matches!(
                entry.outcome(),
                Some(Outcome::Failed | Outcome::PausedAgain)
            );
            has_gone_wrong
                && !entry.has_ended()
                && self
                    .store
                    .find(&entry.job)
                    .is_some_and(|job| job.diagnosis().is_unread())
        };
        self.run.is_settled() && !self.run.entries.iter().any(awaits_cause)
    }

    pub fn has_waiting(self) -> bool {
        self.run.has_waiting()
    }

    pub fn can_stop(self) -> bool {
        !self.is_read_only && self.has_waiting() && self.run.stopped.is_none()
    }

    pub fn can_send_the_rest(self) -> bool {
        self.can_stop() && self.run.is_gradual
    }

    /// The jobs that did not end as asked, are still in that stay or have not been read, and that no later run has.
    fn unfinished(self) -> Vec<(&'a Entry, Chosen)> {
        let mut unfinished: Vec<(&Entry, Chosen)> = self
            .run
            .entries
            .iter()
            .filter_map(|entry| Some((entry, entry.retry_for()?)))
            .collect();
        if unfinished.is_empty() || self.clock.now() - self.run.confirmed > LONGEST_PAUSE {
            return Vec::new();
        }
        let later = self
            .runs
            .all()
            .iter()
            .take_while(|other| other.id != self.id)
            .flat_map(|other| &other.entries);
        let taken: HashSet<&JobKey> = later
            .filter(|entry| entry.outcome() != Some(Outcome::Skipped))
            .map(|entry| &entry.job)
            .collect();
        unfinished.retain(|(entry, chosen)| match self.store.find(&entry.job) {
            _ if taken.contains(&entry.job) => false,
            Some(job) => {
                job.state().is_live()
                    && !matches!(chosen.judge(self.action, job), Ownership::Other(_))
            }
            None => !self.store.has_all_paused_of(entry.job.project()),
        });
        unfinished
    }

    /// The one set of jobs that Retry offers.
    pub fn retryable(self) -> impl Iterator<Item = EntryReport<'a>> {
        self.unfinished()
            .into_iter()
            .map(move |(entry, _)| self.entry(entry))
    }

    pub fn can_retry(self) -> bool {
        !self.is_read_only && self.retryable().next().is_some()
    }

    pub(crate) fn retry_candidates(self) -> Vec<Candidate> {
        let candidate = |(entry, chosen): (&Entry, Chosen)| Candidate {
            job: entry.job.clone(),
            chosen: Some(chosen),
        };
        self.unfinished().into_iter().map(candidate).collect()
    }

    /// What must lead the first screen until it is dealt with: resumes that did not go out, and whatever was late.
    pub fn unsent(self) -> impl Iterator<Item = EntryReport<'a>> {
        let matters = !self.run.is_dismissed
            && (self.action == Action::Resume || self.run.stopped == Some(Reason::Late));
        let unfinished = if matters {
            self.unfinished()
        } else {
            Vec::new()
        };
        let unsent = unfinished
            .into_iter()
            .filter(|(entry, _)| entry.outcome().is_some_and(Outcome::is_unsent));
        unsent.map(move |(entry, _)| self.entry(entry))
    }

    /// Whether some job may still be in the pause that this run asked for. One that can't be read may be.
    pub fn may_hold_pauses(self) -> bool {
        let may_hold = |entry: &Entry| match (entry.claim(self.clock), self.store.find(&entry.job))
        {
            (Some(claim), Some(job)) => {
                *job.state() == State::Paused && !matches!(claim.judge(job), Ownership::Other(_))
            }
            (Some(_), None) => !self.store.has_all_paused_of(entry.job.project()),
            (None, _) => false,
        };
        self.action == Action::Pause
            && !self.has_waiting()
            && self.clock.now() - self.run.confirmed < LONGEST_PAUSE
            && self.run.entries.iter().any(may_hold)
    }

    pub fn can_resume_its_pauses(self) -> bool {
        !self.is_read_only && self.may_hold_pauses()
    }

    fn read_problem(self) -> Option<Delay> {
        let now = self.clock.now();
        let mut being_read = self.run.entries.iter().filter(|entry| match entry.step {
            Step::Waiting { unclear_since, .. } => unclear_since.is_some(),
            _ => !entry.is_settled(),
        });
        being_read.find_map(|entry| {
            let job = self.store.find(&entry.job);
            if job.is_some_and(|job| now - job.confirmed_at < READ_LATELY) {
                return None;
            }
            let problem = self.store.problem(
                if job.is_some() {
                    Part::Status
                } else {
                    Part::Details
                },
                &entry.job,
            )?;
            Some(Delay::Unreadable(
                entry.job.project().clone(),
                problem.clone(),
            ))
        })
    }

    pub fn delay(self) -> Option<Delay> {
        if let Some(delay) = self.read_problem() {
            return Some(delay);
        }
        let now = self.clock.now();
        let waiting = self.run.waiting();
        waiting.clone().next()?;
        let is_unclear = |entry: &Entry| {
            matches!(
                entry.step,
                Step::Waiting {
                    unclear_since: Some(_),
                    ..
                }
            )
        };
        let is_requested = |entry: &Entry| {
            self.store
                .find(&entry.job)
                .is_some_and(|job| job.requested().is_some())
        };
        let quota_wait = self.runs.quota_wait(waiting.clone().count(), now);
        if self.action == Action::Resume && waiting.clone().all(is_unclear) {
            Some(Delay::RelaunchCheck)
        } else if waiting.clone().all(is_requested) {
            Some(Delay::ResumeRequested)
        } else if self.runs.refused_until > now {
            Some(Delay::QuotaRefused)
        } else if self.run.is_gradual {
            Some(self.gradual_delay(quota_wait))
        } else {
            (!quota_wait.is_zero()).then_some(Delay::Quota(quota_wait))
        }
    }

    fn gradual_delay(self, quota_wait: TimeDelta) -> Delay {
        let now = self.clock.now();
        let is_slow = |entry: &&Entry| match &entry.step {
            Step::Accepted { sent } => now - *sent > TimeDelta::minutes(1),
            Step::Running(start) => start.is_in_doubt(),
            Step::Watched { so_far, .. } => so_far.outcome.is_open(),
            _ => false,
        };
        let slow: Vec<String> = self
            .run
            .entries
            .iter()
            .filter(is_slow)
            .map(|entry| entry.name.clone())
            .collect();
        if !slow.is_empty() {
            return Delay::SlowToStart(slow);
        }
        let firsts = self.run.first_jobs();
        let watch_left = firsts
            .iter()
            .map(|(_, end)| *end - now)
            .max()
            .unwrap_or(self.run.watch());
        let contenders = self.run.contenders(
            self.run.entries.iter().positions(Entry::is_waiting),
            self.store,
        );
        let left = self
            .runs
            .ramp()
            .estimate(contenders, watch_left)
            .max(quota_wait);
        match firsts.as_slice() {
            [] => Delay::Gradual(left),
            _ => Delay::WatchingFirst(
                firsts.iter().map(|(entry, _)| entry.name.clone()).collect(),
                left,
            ),
        }
    }
}
