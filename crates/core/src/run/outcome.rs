//! How an action on one job really ended, and why.

use serde::{Deserialize, Serialize};

use super::{Trouble, Undecided};
use crate::{
    cause::Shortage,
    job::{Action, Blocked, State},
    known::Problem,
    read::Relaunch,
    time::Time,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Paused,
    Resumed,
    Cancelled,
    Drained,
    FinishedFirst,
    PauseFailed,
    /// Its pause failed, or it paused and someone resumed it while nobody was looking.
    #[serde(alias = "pauseProbablyFailed")]
    RunningAgain,
    PausedAgain,
    /// It is RUNNING, and has no workers.
    NoWorkers,
    Failed,
    CancelledInstead,
    EndedOtherwise,
    NoEffect,
    Unseen,
    NotKnownToBeSent,
    Refused,
    Skipped,
    HeldBack,
    NotSent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    Blocked(Blocked),
    ChangedTo(State),
    Relaunched(Relaunch),
    RelaunchUnknown(Option<Problem>),
    PauseUndecided(Undecided),
    /// A later run has that action for the job.
    Overtaken(Action),
    Stopped,
    /// Nobody held the run for too long.
    Late,
    /// Its page was closed, and it is of a kind that no other may go on with.
    Interrupted,
    /// Its sender went away before the reply came.
    NoReply,
    Unreadable(Option<Problem>),
    UpdateFailed(Problem),
    Trouble(Trouble),
    Shortage(Shortage),
    /// The job stayed well for the watch, and Dataflow gave no sign of its workers either way.
    WorkersUnseen,
    /// The sentence that a release up to 0.2.0 stored.
    Recorded(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The state time of the pause that the job was seen to enter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) paused_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Bad,
    Neutral,
    Busy,
    Good,
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            reason: None,
            paused_at: None,
        }
    }
}

impl Outcome {
    pub(super) fn because(self, reason: Reason) -> Ending {
        Ending {
            reason: Some(reason),
            ..self.into()
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Paused | Self::Resumed | Self::Cancelled | Self::Drained => Tone::Good,
            Self::PauseFailed
            | Self::RunningAgain
            | Self::PausedAgain
            | Self::NoWorkers
            | Self::Failed
            | Self::Refused => Tone::Bad,
            Self::FinishedFirst | Self::CancelledInstead | Self::EndedOtherwise | Self::Skipped => {
                Tone::Neutral
            }
            Self::NoEffect
            | Self::Unseen
            | Self::NotKnownToBeSent
            | Self::HeldBack
            | Self::NotSent => Tone::Neutral,
        }
    }

    /// The update never reached the job, as far as anyone knows.
    pub fn is_unsent(self) -> bool {
        matches!(
            self,
            Self::HeldBack | Self::NotSent | Self::NotKnownToBeSent | Self::Refused
        )
    }

    /// The job may yet show what came of the update.
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::NoEffect | Self::Unseen | Self::NotKnownToBeSent)
    }
}
