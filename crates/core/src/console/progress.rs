//! How runs stand, and what can be done about them.

use super::Console;
use crate::{
    Action, Job, JobKey, State,
    run::{Entry, Outcome, Run, Step, Tone},
    text,
};

/// How an entry of a run stands, in words.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub tone: Tone,
    pub text: String,
}

/// The buttons that a run has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Controls {
    pub stop: bool,
    pub retry: bool,
    pub resume: bool,
}

impl Console {
    pub fn controls(&self, run: &Run) -> Controls {
        // A plan made before the run's projects have answered would miss jobs.
        let is_known = |entry: &Entry| self.jobs.id(&entry.job).is_some() || self.has_heard_from(entry.job.project());
        let may_plan =
            !self.read_only && !run.is_sending() && !run.is_sent_elsewhere() && run.entries.iter().all(is_known);
        let is_still_paused = |entry: &Entry| {
            let job = self.jobs.find(&entry.job).filter(|job| *job.state() == State::Paused);
            job.is_some_and(|job| entry.check_same_pause(job, &self.clock).is_ok())
        };
        Controls {
            stop: run.is_own && run.entries.iter().any(|entry| matches!(entry.step, Step::Waiting | Step::InDoubt)),
            retry: may_plan && run.failures().next().is_some(),
            resume: may_plan && run.action == Action::Pause && run.entries.iter().any(is_still_paused),
        }
    }

    /// What has been asked of the job and has not ended, to stand beside its real state.
    pub fn pending(&self, job: &JobKey) -> Option<String> {
        let (action, step) = self.activity.under_way(job)?;
        Some(if step == Step::Waiting {
            format!("waiting to {}", action.slug())
        } else {
            format!("{} requested", action.slug())
        })
    }

    pub fn progress(&self, run: &Run, entry: &Entry) -> Progress {
        let job = self.jobs.find(&entry.job);
        let verb = run.action.verb();
        let outcome = run.outcome(entry);
        let summary = match (outcome, entry.step, job) {
            (Some(outcome), ..) => outcome.describe(run.action),
            (_, Step::Waiting, _) => "Waiting for its turn.".into(),
            (_, Step::InDoubt, _) => "The reply was lost, so the job is being read.".into(),
            (_, Step::Following, Some(job)) => format!("{verb} requested. State: {}.", job.state().label()),
            _ => format!("{verb} requested."),
        };
        let is_explained = |job: &&Job| {
            matches!(
                (outcome, job.state()),
                (Some(Outcome::Failed), State::Failed) | (Some(Outcome::PausedAgain), State::Paused)
            )
        };
        let detail = match job.filter(is_explained).and_then(Job::diagnosis) {
            Some(diagnosis) => diagnosis.headline(),
            None => entry.detail.clone(),
        };
        Progress {
            tone: outcome.map_or(Tone::Busy, Outcome::tone),
            text: format!("{summary} {detail}").trim_end().into(),
        }
    }

    /// Why a run's remaining updates are not going out.
    pub fn holdup(&self, run: &Run) -> Option<String> {
        if !run.is_sending() {
            let elsewhere = "Another tab is sending this run.";
            let closed = "The page that began this run was closed. Nothing more is sent unless you retry.";
            return run.has_waiting().then(|| if run.is_sent_elsewhere() { elsewhere } else { closed }.into());
        }
        if let Some((entry, end)) = run.trial() {
            let left = end.map(|end| format!(" for another {}", text::span(end - self.clock.now())));
            return Some(format!(
                "Watching {}{} before resuming the rest. Keep this tab open.",
                entry.name,
                left.unwrap_or_default()
            ));
        }
        let wait = self.quota_wait(0);
        (!wait.is_zero())
            .then(|| format!("Keeping to the update quota: about {} to go. Keep this tab open.", text::span(wait)))
    }
}
