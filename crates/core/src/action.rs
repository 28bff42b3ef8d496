//! The action table: when each action is allowed, why not, and which state it requests.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::job::{
    Job, Kind, State,
    limits::{self, Gap, Hindsight, Obstacle, Verdict},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Pause,
    Resume,
    Drain,
    Cancel,
}

/// Why an action is not on offer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blocked {
    ReadOnly,
    NoRegion,
    Ended,
    State(State),
    UnderWay(Action),
    Limit(Obstacle),
    LimitsUnread,
    LimitsUnknown,
    NotStreaming,
    NotListed,
    PausedSince,
    NotPausedByRun,
    Relaunched,
}

/// What an action depends on besides the job.
#[derive(Debug, Clone, Copy)]
pub struct Circumstances {
    pub read_only: bool,
    pub hindsight: Hindsight,
    pub under_way: Option<Action>,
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

    pub fn request_body(self) -> String {
        format!(r#"{{"requestedState":"{}"}}"#, self.requested_state().api_name())
    }

    pub fn verb(self) -> &'static str {
        ["Pause", "Resume", "Drain", "Cancel"][self as usize]
    }

    /// The verb in lower case, which is also gcloud's name for the command.
    pub fn slug(self) -> &'static str {
        ["pause", "resume", "drain", "cancel"][self as usize]
    }

    /// A lone "Cancel" would read as "close this dialog".
    pub fn button_label(self) -> &'static str {
        if self == Self::Cancel { "Cancel job" } else { self.verb() }
    }

    pub fn check(self, job: &Job, circumstances: Circumstances) -> Result<(), Blocked> {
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
            Self::Pause => check_limits(job, circumstances.hindsight)?,
            Self::Drain if job.summary.kind != Some(Kind::Streaming) => return Err(Blocked::NotStreaming),
            _ => {}
        }
        match circumstances.under_way {
            _ if circumstances.read_only => Err(Blocked::ReadOnly),
            // Only Cancel may overtake another action.
            Some(earlier) if earlier == self || self != Self::Cancel => Err(Blocked::UnderWay(earlier)),
            _ => Ok(()),
        }
    }

    /// What the user is told before confirming.
    pub fn consequences(self) -> &'static [&'static str] {
        match self {
            Self::Pause => &[
                "Finished work is kept. Work in flight is redone on resume.",
                "VMs are billed until the state is Paused; after that only the archived Shuffle data is.",
                "Keep the temp directory while paused. Watch bucket lifecycle rules.",
            ],
            Self::Resume => &[
                "Finished work is kept, and failure counts reset to zero.",
                "Code and machine type can't change.",
                "A stockout or quota error would now fail the job, not pause it.",
            ],
            Self::Drain => &[
                "Reading stops, buffered data is processed, and open windows close early.",
                "A drained job can't be resumed.",
            ],
            Self::Cancel => {
                &["This is final: a cancelled job can't be resumed.", "Work that has not been written out is lost."]
            }
        }
    }
}

fn check_limits(job: &Job, hindsight: Hindsight) -> Result<(), Blocked> {
    let mut result = Ok(());
    for (_, verdict) in limits::check(job, hindsight) {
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
            Self::UnderWay(action) => return write!(f, "a {} is under way", action.slug()),
            Self::ReadOnly => "this console is read-only",
            Self::NoRegion => "Dataflow did not name its region",
            Self::Ended => "it has ended",
            Self::Limit(obstacle) => obstacle.summary(),
            Self::LimitsUnread => "its limits have not been read yet",
            Self::LimitsUnknown => "Dataflow does not show its type or options",
            Self::NotStreaming => "not a streaming job",
            Self::Relaunched => "it may have been relaunched",
            Self::NotListed => "it is not in the list",
            Self::PausedSince => "it has been resumed and paused again since",
            Self::NotPausedByRun => "that run did not pause it",
        })
    }
}
