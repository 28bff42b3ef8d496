//! One job within a run, and the fate of its update.

use chrono::{TimeDelta, serde::ts_microseconds_option};
use serde::{Deserialize, Serialize};

use super::{Outcome, PauseClaim, trial::Resuming};
use crate::{
    api::Problem,
    job::{Job, JobKey, Phase, State},
    read::Relaunch,
    text::clip,
    time::{Clock, Time},
};

/// How often an update whose reply is lost is sent in all.
const MAX_ATTEMPTS: u8 = 3;
/// Time for an update whose reply was lost to show on the job.
const TIME_TO_SHOW: TimeDelta = TimeDelta::seconds(3);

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

/// Times are by the local clock, except for `from_time` and `paused_at`, which are the service's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub job: JobKey,
    pub name: String,
    pub step: Step,
    /// The service's message, or the reason for a skip.
    pub detail: String,
    /// The phase that the user saw when confirming.
    from_state: String,
    #[serde(with = "ts_microseconds_option")]
    from_time: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    pub(super) sent: Option<Time>,
    /// The state time of the pause that this entry was seen to bring about.
    #[serde(with = "ts_microseconds_option")]
    pub(super) paused_at: Option<Time>,
    /// What the job does from now on says nothing about this entry.
    pub(super) is_final: bool,
    /// Rises with each change.
    pub(super) revision: u32,
    /// Nothing shows that the update reached the service.
    #[serde(default)]
    pub(super) is_unconfirmed: bool,
    #[serde(skip)]
    pub(super) unsaved: Unsaved,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Unsaved {
    pub attempts: u8,
    pub may_send_again: bool,
    /// Nothing goes on until the job has been read at or after this time.
    pub read_after: Option<Time>,
    /// When the job was last seen since the update.
    pub last_seen: Option<Time>,
    /// When this console took the entry over.
    pub adopted: Option<Time>,
    /// For a while since the update, nobody was looking.
    pub has_gap: bool,
    pub saw_pausing: bool,
    pub resuming: Resuming,
}

impl Entry {
    pub(super) fn new(job: &Job, relaunch: Relaunch) -> Self {
        Self {
            job: job.key.clone(),
            name: clip(job.name(), 100),
            step: Step::Waiting,
            detail: String::new(),
            from_state: job.state().api_name().into(),
            from_time: job.phase().since,
            sent: None,
            paused_at: None,
            is_final: false,
            revision: 0,
            is_unconfirmed: false,
            unsaved: Unsaved {
                may_send_again: true,
                resuming: Resuming {
                    accepts_relaunch: relaunch.job().is_some(),
                    owes_relaunch_check: matches!(relaunch, Relaunch::Checking),
                    ..Resuming::default()
                },
                ..Unsaved::default()
            },
        }
    }

    /// `None` while the entry is under way.
    pub fn outcome(&self) -> Option<Outcome> {
        if let Step::Ended(outcome) = self.step {
            Some(outcome)
        } else {
            None
        }
    }

    pub fn label(&self) -> &'static str {
        self.outcome().map_or(
            if self.step == Step::Waiting {
                "waiting"
            } else {
                "under way"
            },
            Outcome::label,
        )
    }

    pub(super) fn chosen_in(&self) -> Phase {
        Phase {
            state: State::from_api(&self.from_state),
            since: self.from_time,
        }
    }

    /// For an entry of a pause run. `None` if no pause can be this entry's doing.
    pub fn claim(&self, clock: &Clock) -> Option<PauseClaim> {
        let may_have_paused = self
            .outcome()
            .is_none_or(|outcome| outcome == Outcome::Paused || outcome.is_open());
        Some(PauseClaim {
            requested_at: clock.to_service(self.sent.filter(|_| may_have_paused)?),
            was_accepted: !self.is_unconfirmed
                && !matches!(self.step, Step::Sending | Step::InDoubt),
            paused_at: self.paused_at,
        })
    }

    pub(super) fn go_to(&mut self, step: Step, detail: &str) {
        if self.step != step || self.detail != detail {
            (self.step, self.detail) = (step, detail.into());
            self.revision = self.revision.saturating_add(1);
        }
    }

    pub(super) fn end(&mut self, outcome: Outcome, detail: &str) {
        self.unsaved.read_after = None;
        self.go_to(Step::Ended(outcome), detail);
    }

    pub(super) fn make_final(&mut self) {
        self.revision = self.revision.saturating_add(u32::from(!self.is_final));
        self.is_final = true;
    }

    pub(super) fn send(&mut self, now: Time) {
        (self.sent, self.is_unconfirmed, self.unsaved.read_after) = (Some(now), true, None);
        self.unsaved.attempts += 1;
        self.go_to(Step::Sending, "");
    }

    /// The service is known to have the update.
    pub(super) fn confirm(&mut self) {
        self.is_unconfirmed = false;
        self.go_to(Step::Following, "");
    }

    /// The update is known not to have been applied, and waits to be sent again.
    pub(super) fn wait_again(&mut self, detail: &str) {
        (self.sent, self.unsaved.read_after) = (None, None);
        self.go_to(Step::Waiting, detail);
    }

    pub(super) fn lose_reply(&mut self, problem: &Problem, now: Time) {
        self.unsaved.may_send_again &= self.unsaved.attempts < MAX_ATTEMPTS;
        self.unsaved.read_after = Some(now + TIME_TO_SHOW);
        self.go_to(Step::InDoubt, &problem.cause());
    }

    /// Takes over from a page that has gone: what may have been sent is followed, and nothing more is sent.
    pub(super) fn adopt(&mut self, now: Time) {
        self.unsaved = Unsaved {
            adopted: Some(now),
            has_gap: true,
            ..Unsaved::default()
        };
        self.sent = self
            .sent
            .filter(|sent| sent.timestamp() > 0 && *sent - now < TimeDelta::days(365));
        match self.step {
            Step::Waiting => self.end(Outcome::NotSent, "The page that began this run was closed."),
            Step::Ended(_) => {}
            _ if self.sent.is_none() => self.end(Outcome::Unseen, ""),
            Step::Sending | Step::InDoubt => {
                self.is_unconfirmed = true;
                self.go_to(Step::InDoubt, "The page was closed before the reply came.");
            }
            Step::Following => {}
        }
    }
}
