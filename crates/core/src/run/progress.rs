//! How runs stand, in words, and what is left to do about them.

use std::{collections::HashSet, fmt};

use chrono::TimeDelta;

use super::{
    Entry, Outcome, Run, RunId, Runs, Step, Tone, claim::Ownership, runs::LONGEST_PAUSE,
    trial::Trial,
};
use crate::{
    job::{Action, Job, JobKey, State},
    read::{Part, Relaunch, Store},
    text,
    time::{Clock, Time},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub tone: Tone,
    pub text: String,
}

/// Why a run's remaining updates are not going out.
#[derive(Debug, Clone, PartialEq)]
pub struct Holdup {
    pub reason: String,
    left: Option<TimeDelta>,
}

impl fmt::Display for Holdup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.reason)?;
        self.left.map_or(Ok(()), |left| {
            write!(f, " About {} to go.", text::duration(left))
        })
    }
}

/// "3 resumes were not sent", for what [`Runs::unsent_resumes`] gives.
pub fn describe_unsent(entries: &[(&Run, &Entry)]) -> String {
    let has_refusal = entries
        .iter()
        .any(|(_, entry)| entry.outcome() == Some(Outcome::Refused));
    let fate = match entries.len() {
        _ if has_refusal => "did not go through",
        1 => "was not sent",
        _ => "were not sent",
    };
    format!("{} {fate}", text::count(entries.len(), "resume"))
}

impl Run {
    pub fn progress(&self, entry: &Entry, store: &Store) -> Progress {
        let job = store.find(&entry.job);
        let summary = match (entry.step, job.map(Job::state)) {
            (Step::Ended(outcome), _) => outcome.describe(self.action),
            (Step::Waiting, _) => "Waiting.".into(),
            (Step::Sending, _) => "Sending…".into(),
            (Step::InDoubt, _) => "Not known to be sent, so the job is being read.".into(),
            (
                Step::Following,
                Some(state @ (State::Pausing | State::Draining | State::Cancelling)),
            ) => {
                format!("{}…", state.label())
            }
            (Step::Following, Some(state)) => format!(
                "{} requested. State: {}.",
                self.action.verb(),
                state.label()
            ),
            (Step::Following, None) => format!("{} requested.", self.action.verb()),
        };
        let is_explained = |job: &&Job| {
            matches!(
                (entry.outcome(), job.state()),
                (Some(Outcome::Failed), State::Failed)
                    | (Some(Outcome::PausedAgain), State::Paused | State::Pausing)
            )
        };
        let detail = job
            .filter(is_explained)
            .and_then(Job::diagnosis)
            .map_or(entry.detail.clone(), |diagnosis| diagnosis.headline());
        Progress {
            tone: entry.outcome().map_or(Tone::Busy, Outcome::tone),
            text: format!("{summary} {detail}").trim_end().into(),
        }
    }

    /// Whether the cause has been read of each job that failed or paused again.
    pub fn is_explained(&self, store: &Store) -> bool {
        self.unexplained(store).next().is_none()
    }

    pub(super) fn unexplained<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = &'a JobKey> {
        let gone_wrong = self.entries.iter().filter(|entry| {
            matches!(
                entry.outcome(),
                Some(Outcome::Failed | Outcome::PausedAgain)
            )
        });
        let has_cause =
            |job: &&Job| matches!(job.state(), State::Failed | State::Paused | State::Pausing);
        gone_wrong
            .filter_map(|entry| store.find(&entry.job))
            .filter(has_cause)
            .map(|job| &job.key)
            .filter(|job| store.is_awaiting(Part::Cause, job))
    }

    /// The entries that Retry offers again: those that did not end as asked, and whose jobs still allow it.
    pub fn retryable<'a>(
        &'a self,
        runs: &'a Runs,
        store: &'a Store,
    ) -> impl Iterator<Item = &'a Entry> {
        let still_allows = |entry: &&Entry| {
            store
                .find(&entry.job)
                .is_some_and(|job| runs.check(self.action, job, store).is_ok())
        };
        self.entries
            .iter()
            .filter(|entry| entry.outcome().is_some_and(Outcome::can_retry))
            .filter(still_allows)
    }

    /// Whether some job may still be in the pause that this run asked for. One that can't be read may be.
    pub fn may_hold_pauses(&self, store: &Store, clock: &Clock) -> bool {
        let may_hold = |entry: &Entry| match (entry.claim(clock), store.find(&entry.job)) {
            (Some(claim), Some(job)) => {
                *job.state() == State::Paused && !matches!(claim.judge(job), Ownership::Other(_))
            }
            (Some(_), None) => !store.has_all_paused_of(entry.job.project()),
            (None, _) => false,
        };
        self.action == Action::Pause
            && !self.has_waiting()
            && clock.now() - self.started < LONGEST_PAUSE
            && self.entries.iter().any(may_hold)
    }
}

impl Runs {
    pub fn holdup(&self, run: &Run, store: &Store, clock: &Clock) -> Option<Holdup> {
        let holdup = |reason: &str, left| {
            Some(Holdup {
                reason: reason.into(),
                left,
            })
        };
        let mut awaiting_reads = run
            .entries
            .iter()
            .filter(|entry| entry.outcome().is_none() || entry.unsaved.resuming.is_first);
        let problem = awaiting_reads.find_map(|entry| {
            store
                .problem(Part::Status, &entry.job)
                .map(|problem| problem.explain_for_job(entry.job.project()))
        });
        if let Some(problem) = problem.filter(|_| !run.has_ended()) {
            return holdup(
                &format!("Waiting, as its jobs can't be read. {problem}"),
                None,
            );
        }
        run.waiting().next()?;
        if !run.is_held_here() {
            return holdup("Another tab is sending this run.", None);
        }
        let firsts = run
            .entries
            .iter()
            .filter(|entry| entry.unsaved.resuming.is_first && entry.sent.is_some());
        let trials: Vec<(&str, Trial)> = firsts
            .filter_map(|entry| {
                Some((entry.name.as_str(), entry.trial(run.watch()?, store, clock)))
            })
            .collect();
        let names = |only_slow: bool| {
            text::list(
                trials
                    .iter()
                    .filter(|(_, trial)| !only_slow || matches!(trial, Trial::SlowToStart))
                    .map(|(name, _)| name),
                3,
            )
        };
        let end = trials
            .iter()
            .filter_map(|(_, trial)| {
                if let Trial::Running(end) = trial {
                    Some(*end)
                } else {
                    None
                }
            })
            .max();
        let is_checking = |entry: &Entry| {
            run.action == Action::Resume
                && store.find(&entry.job).is_some_and(|job| {
                    matches!(
                        store.relaunch_as_of(clock.awake_since(), job),
                        Relaunch::Checking
                    )
                })
        };
        let wait = self.quota_wait(0, clock.now());
        if !names(true).is_empty() {
            holdup(
                &format!("Slow to start: {}. The rest wait.", names(true)),
                None,
            )
        } else if !trials.is_empty() && run.is_watching_first_jobs() {
            let left = end
                .map(|end| end - clock.now())
                .filter(|left| *left > TimeDelta::zero());
            holdup(
                &format!("Watching {} before resuming the rest.", names(false)),
                left,
            )
        } else if self.refused_until > clock.now() {
            holdup(
                "Dataflow says that the update quota is used up. Others may share it.",
                None,
            )
        } else if !wait.is_zero() {
            holdup("Keeping to the update quota.", Some(wait))
        } else {
            holdup("Looking for relaunches first.", None).filter(|_| run.waiting().any(is_checking))
        }
    }

    /// Resumes that were held back or never sent, of jobs that are still in that pause or have not been read.
    pub fn unsent_resumes<'a>(&'a self, store: &'a Store, now: Time) -> Vec<(&'a Run, &'a Entry)> {
        let is_unsent = |entry: &Entry| entry.outcome().is_some_and(Outcome::is_unsent);
        let matters = |run: &Run| {
            run.action == Action::Resume
                && !run.is_dismissed
                && now - run.started < LONGEST_PAUSE
                && run.entries.iter().any(is_unsent)
        };
        let Some(oldest) = self.runs.iter().rposition(matters) else {
            return Vec::new();
        };
        let is_still_paused = |entry: &Entry| match store.find(&entry.job) {
            Some(job) => *job.phase() == entry.chosen_in(),
            None => !store.has_all_paused_of(entry.job.project()),
        };
        let mut seen: HashSet<&JobKey> = HashSet::new();
        let latest = self.runs[..=oldest]
            .iter()
            .flat_map(|run| run.entries.iter().map(move |entry| (run, entry)))
            .filter(|(_, entry)| seen.insert(&entry.job));
        latest
            .filter(|(run, entry)| is_unsent(entry) && is_still_paused(entry) && matters(run))
            .collect()
    }

    /// The runs that have left resumes unsent of which the user has not been told. They count as told from now on.
    pub(crate) fn announce_unsent(&mut self, store: &Store, now: Time) -> Vec<RunId> {
        let concerned: HashSet<RunId> = self
            .unsent_resumes(store, now)
            .into_iter()
            .map(|(run, _)| run.id)
            .collect();
        let mut news = Vec::new();
        for run in self
            .runs
            .iter_mut()
            .filter(|run| concerned.contains(&run.id) && run.may_be_changed_here(now))
        {
            let unsent = run
                .entries
                .iter()
                .filter(|entry| entry.outcome().is_some_and(Outcome::is_unsent))
                .count();
            if unsent > run.announced {
                (run.announced, run.unsaved.needs_saving) = (unsent, true);
                news.push(run.id);
            }
        }
        news
    }
}
