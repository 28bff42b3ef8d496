//! The action table: when each action is allowed, why not, and which state it requests.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    Job, Kind, Phase, State,
    limits::{self, Gap, Obstacle, Remembered, Verdict},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Pause,
    Resume,
    Drain,
    Cancel,
}

/// Why an action is not on offer, or a job is left out of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Blocked {
    ReadOnly,
    NoRegion,
    Ended,
    State(State),
    /// This console is doing that to the job.
    UnderWay(&'static str),
    /// The job itself shows that someone has asked for that.
    Requested(&'static str),
    Limit(Obstacle),
    LimitsUnread,
    LimitsUnknown,
    NotStreaming,
    Changed,
    PausedSince,
    PausedItself,
    NotPausedByRun,
}

impl Action {
    pub const ALL: [Self; 4] = [Self::Pause, Self::Resume, Self::Drain, Self::Cancel];

    /// The only source of a `requestedState`, which therefore can't be `JOB_STATE_PAUSED`.
    pub fn requested_state(self) -> State {
        match self {
            Self::Pause => State::Pausing,
            Self::Resume => State::Running,
            Self::Drain => State::Drained,
            Self::Cancel => State::Cancelled,
        }
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Pause => "Pause",
            Self::Resume => "Resume",
            Self::Drain => "Drain",
            Self::Cancel => "Cancel",
        }
    }

    /// The verb in lower case, which is also gcloud's name for the command.
    pub fn slug(self) -> &'static str {
        match self {
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Drain => "drain",
            Self::Cancel => "cancel",
        }
    }

    /// A lone "Cancel" would read as "close this dialog".
    pub fn button_label(self) -> &'static str {
        if self == Self::Cancel {
            "Cancel job"
        } else {
            self.verb()
        }
    }

    /// It can't be undone.
    pub fn is_final(self) -> bool {
        match self {
            Self::Drain | Self::Cancel => true,
            Self::Pause | Self::Resume => false,
        }
    }

    /// Only Cancel may overtake another action.
    pub fn may_overtake(self, earlier: Self) -> bool {
        self == Self::Cancel && earlier != Self::Cancel
    }

    /// Whether the job itself allows the action.
    pub fn check(self, job: &Job, remembered: Remembered) -> Result<(), Blocked> {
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
            Some(earlier) if !self.may_overtake(earlier) => Err(Blocked::Requested(earlier.slug())),
            _ => Ok(()),
        }
    }

    /// Whether a choice that was made of a job in one phase still stands in the other.
    pub fn still_applies(self, seen: &Phase, now: &Phase) -> bool {
        let has_only_gone_on = (seen.state == State::Pausing && now.state == State::Paused)
            || (seen.state.is_starting()
                && (now.state.is_starting() || now.state == State::Running));
        seen == now || (self == Self::Cancel && has_only_gone_on)
    }

    /// What the user is told before confirming.
    pub fn consequences(self) -> &'static str {
        match self {
            Self::Pause => {
                "Finished work is kept. Work in flight is redone on resume. VMs are billed until the state is Paused, \
                 and after that only the archived Shuffle data. Keep the temp directory while paused."
            }
            Self::Resume => {
                "Finished work is kept, and failure counts reset. Code and machine type can't change. A stockout or \
                 quota error would now fail a job, not pause it."
            }
            Self::Drain => {
                "Reading stops, buffered data is processed, and open windows close early. A drained job can't be resumed."
            }
            Self::Cancel => "This is final: a cancelled job can't be resumed.",
        }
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

impl fmt::Display for Blocked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::State(state) => return write!(f, "its state is {}", state.label()),
            Self::UnderWay(action) => return write!(f, "a {action} is under way"),
            Self::Requested(action) => {
                return write!(f, "someone has already asked to {action} it");
            }
            Self::ReadOnly => "this console is read-only",
            Self::NoRegion => "Dataflow did not name its region",
            Self::Ended => "it has ended",
            Self::Limit(obstacle) => obstacle.summary(),
            Self::LimitsUnread => "its limits have not been read yet",
            Self::LimitsUnknown => "Dataflow does not show its type or options",
            Self::NotStreaming => "not a streaming job",
            Self::Changed => "its state has changed since it was chosen",
            Self::PausedSince => "it has been resumed and paused again since",
            Self::PausedItself => "it has paused itself on errors since",
            Self::NotPausedByRun => "that run did not pause it",
        })
    }
}
