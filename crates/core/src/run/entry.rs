//! One job within a run, and the steps that its update goes through.

use serde::{Deserialize, Serialize};

use super::{Ending, Outcome, PauseClaim, Reason, gradual::Needs};
use crate::{
    cause::Shortage,
    job::{JobKey, Phase},
    time::{Clock, Time},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    pub job: JobKey,
    pub name: String,
    pub(super) chosen: Chosen,
    /// The person put it in on purpose, though it was relaunched or may have been.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) accepts_relaunch: bool,
    /// For a resume. It is noted while the job is still paused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) needs: Option<Needs>,
    pub(super) step: Step,
}

/// Which stay of the job the action is for. Times are by the service's clock.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Chosen {
    /// The one that the person saw.
    In(Phase),
    /// Whichever it was in at that time.
    AsOf(Time),
    /// The pause that an earlier run asked for.
    ByClaim(PauseClaim),
}

/// `docs/architecture.md` has the diagram. `sent` is when the update last left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Step {
    Waiting {
        attempts: Attempts,
        /// Since when a check has had no answer.
        unclear_since: Option<Time>,
    },
    /// It goes only at its last safe moment.
    Held(Reason),
    /// Its turn has come, and the job is read one last time.
    Reading {
        attempts: Attempts,
        since: Time,
    },
    Sending {
        attempts: Attempts,
        sent: Time,
    },
    /// The reply was lost. Only a read at `check_at` or later can show that the update had no effect.
    InDoubt {
        attempts: Attempts,
        sent: Time,
        check_at: Time,
        reason: Reason,
    },
    Accepted {
        sent: Time,
    },
    /// A resumed job is RUNNING, which does not mean that it has workers.
    Running(Start),
    /// What the job does next may still put this outcome right.
    Watched {
        sent: Time,
        so_far: Ending,
    },
    Ended {
        sent: Option<Time>,
        ending: Ending,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Attempts {
    pub count: u8,
    /// When the last one left whose reply was lost. It may yet take effect.
    pub lost: Option<Time>,
}

impl Attempts {
    pub(super) const NONE: Self = Self {
        count: 0,
        lost: None,
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Start {
    pub sent: Time,
    /// When it was first seen running.
    pub since: Time,
    /// The first `TotalVcpuTime` that was read since then.
    pub first_vcpu_hours: Option<f64>,
    pub workers: Workers,
    pub has_passed_watch: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Workers {
    Awaited,
    Seen,
    /// The watch passed, and no resumed job has ever shown its workers.
    Assumed,
    /// The watch passed, and other jobs have shown theirs.
    Overdue,
    /// The watch passed, and the job's messages could not be read.
    Unreadable,
    Refused(Shortage),
}

/// How an entry stands, as far as a person cares.
#[derive(Debug, Clone, PartialEq)]
pub enum Status {
    Waiting,
    Sending,
    InDoubt,
    Accepted,
    /// It is running, and its workers are awaited.
    Starting,
    Settled(Ending),
}

impl Status {
    pub fn outcome(&self) -> Option<Outcome> {
        match self {
            Self::Settled(ending) => Some(ending.outcome),
            _ => None,
        }
    }

    pub fn tone(&self) -> super::Tone {
        self.outcome().map_or(super::Tone::Busy, Outcome::tone)
    }
}

impl Step {
    pub(super) const NEW: Self = Self::Waiting {
        attempts: Attempts::NONE,
        unclear_since: None,
    };

    pub(super) fn unsent(outcome: Outcome, reason: Reason) -> Self {
        Self::Ended {
            sent: None,
            ending: outcome.because(reason),
        }
    }
}

impl Start {
    /// Its watch has passed without showing that it has workers.
    pub(super) fn is_in_doubt(&self) -> bool {
        matches!(self.workers, Workers::Overdue | Workers::Unreadable)
    }

    /// `None` while its workers are awaited.
    pub(super) fn ending(&self) -> Option<Ending> {
        match self.workers {
            Workers::Awaited => None,
            Workers::Seen => Some(Outcome::Resumed.into()),
            Workers::Assumed => Some(Outcome::Resumed.because(Reason::WorkersUnseen)),
            Workers::Unreadable => Some(Outcome::Unseen.because(Reason::Unreadable(None))),
            Workers::Overdue => Some(Outcome::NoWorkers.into()),
            Workers::Refused(shortage) => {
                Some(Outcome::NoWorkers.because(Reason::Shortage(shortage)))
            }
        }
    }
}

impl Entry {
    pub(crate) fn status(&self) -> Status {
        match &self.step {
            Step::Waiting { .. } | Step::Reading { .. } => Status::Waiting,
            Step::Held(reason) => Status::Settled(Outcome::HeldBack.because(reason.clone())),
            Step::Sending { .. } => Status::Sending,
            Step::InDoubt { .. } => Status::InDoubt,
            Step::Accepted { .. } => Status::Accepted,
            Step::Running(start) => start.ending().map_or(Status::Starting, Status::Settled),
            Step::Watched { so_far: ending, .. } | Step::Ended { ending, .. } => {
                Status::Settled(ending.clone())
            }
        }
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        match &self.step {
            Step::Held(_) => Some(Outcome::HeldBack),
            Step::Running(start) => start.ending().map(|ending| ending.outcome),
            Step::Watched { so_far: ending, .. } | Step::Ended { ending, .. } => {
                Some(ending.outcome)
            }
            _ => None,
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        self.outcome().is_some()
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.step, Step::Ended { .. })
    }

    pub(super) fn is_waiting(&self) -> bool {
        matches!(self.step, Step::Waiting { .. } | Step::Reading { .. })
    }

    pub(super) fn is_held(&self) -> bool {
        matches!(self.step, Step::Held(_))
    }

    /// Its update may have left, and the job has not yet shown what comes of it.
    pub(super) fn is_on_its_way(&self) -> bool {
        matches!(
            self.step,
            Step::Sending { .. } | Step::InDoubt { .. } | Step::Accepted { .. }
        )
    }

    /// A resume of it was seen to bring workers, so Dataflow does show them.
    pub(super) fn has_shown_workers(&self) -> bool {
        match &self.step {
            Step::Running(start) => start.workers == Workers::Seen,
            Step::Ended { ending, .. } => *ending == Outcome::Resumed.into(),
            _ => false,
        }
    }

    pub(super) fn sent(&self) -> Option<Time> {
        match self.step {
            Step::Waiting { .. } | Step::Held(_) | Step::Reading { .. } => None,
            Step::Sending { sent, .. }
            | Step::InDoubt { sent, .. }
            | Step::Accepted { sent }
            | Step::Watched { sent, .. } => Some(sent),
            Step::Running(start) => Some(start.sent),
            Step::Ended { sent, .. } => sent,
        }
    }

    /// For an entry that waits to be sent again: when its last update left.
    pub(super) fn lost_update(&self) -> Option<Time> {
        match self.step {
            Step::Waiting { attempts, .. } | Step::Reading { attempts, .. } => attempts.lost,
            _ => None,
        }
    }

    /// Its update has left, and the job is not yet known to be healthy or to have gone wrong.
    pub(super) fn is_starting(&self) -> bool {
        match &self.step {
            Step::Running(start) if start.is_in_doubt() => true,
            _ => self.sent().is_some() && self.outcome().is_none_or(Outcome::is_open),
        }
    }

    /// For an entry of a pause run. `None` if no pause can be this entry's doing.
    pub(crate) fn claim(&self, clock: &Clock) -> Option<PauseClaim> {
        let requested_at = clock.to_service(self.sent().or(self.lost_update())?);
        let (was_accepted, paused_at) = match self.status() {
            Status::Waiting | Status::Sending | Status::InDoubt => (false, None),
            Status::Accepted => (true, None),
            Status::Settled(ending) if ending.outcome == Outcome::Paused => {
                (true, ending.paused_at)
            }
            Status::Settled(ending) if ending.outcome.is_open() => {
                (ending.outcome != Outcome::NotKnownToBeSent, None)
            }
            _ => return None,
        };
        Some(PauseClaim {
            requested_at,
            was_accepted,
            paused_at,
        })
    }
}
