//! The action table: when each action is allowed, why not, and which state it requests.

use serde::{Deserialize, Serialize};

use super::{
    Job, Kind, Phase, State,
    limits::{self, Gap, Obstacle, Remembered, Verdict},
};

/// In lower case, each is also gcloud's name for the command.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumIter,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Pause,
    Resume,
    Drain,
    Cancel,
}

/// Why an action is not on offer, or a job is left out of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Blocked {
    ReadOnly,
    NoRegion,
    Ended,
    State(State),
    /// This console is doing that to the job.
    UnderWay(Action),
    /// The job itself shows that someone has asked for that.
    Requested(Action),
    Limit(Obstacle),
    LimitsUnread,
    LimitsUnknown,
    NotStreaming,
    Changed,
    NotListed,
    PausedSince,
    PausedItself,
    NotPausedByRun,
}

impl Action {
    /// The only source of a `requestedState`, which therefore can't be `JOB_STATE_PAUSED`.
    pub fn requested_state(self) -> State {
        match self {
            Self::Pause => State::Pausing,
            Self::Resume => State::Running,
            Self::Drain => State::Drained,
            Self::Cancel => State::Cancelled,
        }
    }

    /// It can't be undone.
    pub fn is_final(self) -> bool {
        match self {
            Self::Drain | Self::Cancel => true,
            Self::Pause | Self::Resume => false,
        }
    }

    /// Only Cancel may overtake a request that the service has. Never a resume: whoever cancels saw a paused job.
    pub(crate) fn may_overtake(self, earlier: Self) -> bool {
        self == Self::Cancel && matches!(earlier, Self::Pause | Self::Drain)
    }

    /// Whether the job itself allows the action.
    pub(crate) fn check(self, job: &Job, remembered: Remembered) -> Result<(), Blocked> {
        let state = job.state();
        let starts_from_here = match self {
            Self::Pause | Self::Drain => *state == State::Running,
            Self::Resume => *state == State::Paused,
            Self::Cancel => *state != State::Cancelling,
        };
        if !state.is_live() {
            return Err(Blocked::Ended);
        }
        if !starts_from_here {
            return Err(Blocked::State(state.clone()));
        }
        if !job.key.is_addressable() {
            return Err(Blocked::NoRegion);
        }
        match self {
            Self::Pause => check_limits(job, remembered)?,
            Self::Drain if job.summary.kind != Some(Kind::Streaming) => {
                return Err(Blocked::NotStreaming);
            }
            _ => {}
        }
        match job.requested() {
            Some(earlier) if !self.may_overtake(earlier) => Err(Blocked::Requested(earlier)),
            _ => Ok(()),
        }
    }

    /// Whether a choice that was made of a job in one phase still stands in the other.
    pub(crate) fn still_applies(self, seen: &Phase, now: &Phase) -> bool {
        let has_only_gone_on = (seen.state == State::Pausing && now.state == State::Paused)
            || (seen.state.is_launching()
                && (now.state.is_launching() || now.state == State::Running));
        seen == now || (self == Self::Cancel && has_only_gone_on)
    }
}

fn check_limits(job: &Job, remembered: Remembered) -> Result<(), Blocked> {
    let mut result = Ok(());
    for (_, verdict) in limits::check(job, remembered) {
        match verdict {
            Verdict::Unmet(obstacle) => return Err(Blocked::Limit(obstacle)),
            Verdict::Unknown(Gap::Unread) => result = Err(Blocked::LimitsUnread),
            Verdict::Unknown(Gap::Untold) => result = Err(Blocked::LimitsUnknown),
            Verdict::Met | Verdict::Unknown(Gap::NoFailureSeen | Gap::BatchOnly) => {}
        }
    }
    result
}
