//! One job within a run, and the fate of its update.

use chrono::{TimeDelta, serde::ts_microseconds_option};
use serde::{Deserialize, Serialize};

use super::{Outcome, Target};
use crate::{Action, JobKey, Time, api::Problem, text::clip};

/// How often an update whose reply is lost is sent in all.
const MAX_ATTEMPTS: u8 = 3;
/// Time for an update whose reply was lost to show on the job.
const SETTLE: TimeDelta = TimeDelta::seconds(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    Waiting,
    Sending,
    /// The reply was lost, so the job must be read before anything is sent again.
    InDoubt,
    Following,
    Ended(Outcome),
}

/// Times are by the local clock, except for the two that are a job's state time.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub job: JobKey,
    pub name: String,
    pub step: Step,
    /// The service's message, or the reason for a skip.
    pub detail: String,
    /// The phase that the user saw when confirming.
    pub(super) from_state: String,
    #[serde(with = "ts_microseconds_option")]
    pub(super) from_time: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    pub(super) sent: Option<Time>,
    /// The state time of the pause that this entry brought about.
    #[serde(with = "ts_microseconds_option")]
    pub(crate) paused_at: Option<Time>,
    /// What the job does from now on says nothing about this entry.
    pub(super) is_final: bool,
    /// Rises with each change, so that two tabs agree on which copy is newer.
    pub(super) revision: u32,
    #[serde(skip)]
    pub(super) unsaved: Unsaved,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Unsaved {
    pub attempts: u8,
    /// When the job was last seen on its way.
    pub observed: Option<Time>,
    pub saw_pausing: bool,
    pub is_stopped: bool,
    /// When it was first seen running after a resume.
    pub resumed: Option<Time>,
    /// Nothing goes on until the job has been read at or after this time.
    pub awaits_read: Option<Time>,
}

impl Entry {
    pub(super) fn new(target: &Target) -> Self {
        Self {
            job: target.job.clone(),
            name: clip(&target.name, 100),
            step: Step::Waiting,
            detail: String::new(),
            from_state: target.phase.state.api_name().into(),
            from_time: target.phase.since,
            sent: None,
            paused_at: None,
            is_final: false,
            revision: 0,
            unsaved: Unsaved::default(),
        }
    }

    pub(super) fn is_unchanged(&self, job: &crate::Job) -> bool {
        job.phase().since == self.from_time && job.state().api_name() == self.from_state
    }

    pub(super) fn go_to(&mut self, step: Step, detail: &str) {
        if self.step != step || self.detail != detail {
            (self.step, self.detail) = (step, detail.into());
            self.revision = self.revision.saturating_add(1);
        }
    }

    pub(super) fn end(&mut self, outcome: Outcome, detail: &str) {
        self.unsaved.awaits_read = None;
        self.go_to(Step::Ended(outcome), detail);
    }

    pub(super) fn send(&mut self, now: Time) {
        self.sent = Some(now);
        self.unsaved.attempts += 1;
        self.unsaved.awaits_read = None;
        self.go_to(Step::Sending, "");
    }

    /// The update is known not to have been applied, and takes its turn again.
    pub(super) fn wait_again(&mut self, detail: &str) {
        (self.sent, self.unsaved.awaits_read) = (None, None);
        self.go_to(Step::Waiting, detail);
    }

    pub(super) fn lose_reply(&mut self, problem: &Problem, now: Time) {
        self.unsaved.awaits_read = Some(now + SETTLE);
        self.go_to(Step::InDoubt, &problem.cause());
    }

    /// A 429 is no attempt: the service did not look at the update.
    pub(super) fn wait_for_quota(&mut self, problem: &Problem) {
        self.unsaved.attempts -= 1;
        self.wait_again(&problem.cause());
    }

    pub(super) fn may_wait_for_quota(&self) -> bool {
        !self.unsaved.is_stopped
    }

    pub(super) fn may_send_again(&self) -> bool {
        !self.unsaved.is_stopped && self.unsaved.attempts < MAX_ATTEMPTS
    }

    pub(super) fn forbid_resending(&mut self) {
        self.unsaved.is_stopped = true;
    }

    /// The user has confirmed another action on the same job, and that is now their wish.
    pub(super) fn yield_to(&mut self, later: Action) {
        self.forbid_resending();
        match self.step {
            Step::Waiting => self.end(Outcome::Skipped, &format!("You confirmed a {} for it later.", later.slug())),
            Step::Ended(_) if !self.is_final => {
                (self.is_final, self.revision) = (true, self.revision.saturating_add(1))
            }
            _ => {}
        }
    }

    /// Readies an entry that another page stored: what was sent is followed, and nothing is sent.
    pub(super) fn adopt(&mut self, now: Time) {
        self.sent = self.sent.filter(|sent| sent.timestamp() > 0 && *sent - now < TimeDelta::days(365));
        if matches!(self.step, Step::Sending | Step::InDoubt | Step::Following) {
            self.step = if self.sent.is_some() { Step::Following } else { Step::Ended(Outcome::Unseen) };
        }
    }
}
