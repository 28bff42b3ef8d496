//! How an action on one job really ended.

use serde::{Deserialize, Serialize};

use crate::job::Action;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Paused,
    Resumed,
    Cancelled,
    Drained,
    FinishedFirst,
    PauseFailed,
    PauseProbablyFailed,
    PausedAgain,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Bad,
    Neutral,
    Busy,
    Good,
}

impl Outcome {
    /// A word or two, to follow a count.
    pub fn label(self) -> &'static str {
        match self {
            Self::Paused => "paused",
            Self::Resumed => "resumed",
            Self::Cancelled => "cancelled",
            Self::Drained => "drained",
            Self::FinishedFirst => "finished first",
            Self::PauseFailed => "failed to pause",
            Self::PauseProbablyFailed => "probably failed to pause",
            Self::PausedAgain => "paused again",
            Self::Failed => "failed",
            Self::CancelledInstead => "cancelled instead",
            Self::EndedOtherwise => "ended otherwise",
            Self::NoEffect => "with no effect yet",
            Self::Unseen => "with outcome unknown",
            Self::NotKnownToBeSent => "not known to be sent",
            Self::Refused => "refused",
            Self::Skipped => "skipped",
            Self::HeldBack => "held back",
            Self::NotSent => "not sent",
        }
    }

    pub fn describe(self, action: Action) -> String {
        let (verb, slug) = (action.verb(), action.slug());
        match self {
            Self::Paused => "Paused.".into(),
            Self::Resumed => "Resumed.".into(),
            Self::Cancelled => "Cancelled.".into(),
            Self::Drained => "Drained.".into(),
            Self::FinishedFirst => format!("Finished before it could {slug}."),
            Self::PauseFailed => "The pause failed and the job runs on. It can't be paused again.".into(),
            Self::PauseProbablyFailed => {
                "The pause probably failed: the job is running, and was never seen paused. Or someone resumed it."
                    .into()
            }
            Self::PausedAgain => "Resumed, then paused again.".into(),
            Self::Failed => "The job failed.".into(),
            Self::CancelledInstead => "The job was cancelled instead.".into(),
            Self::EndedOtherwise => "The job ended in another way.".into(),
            Self::NoEffect => format!("{verb} requested, but it has not taken effect yet."),
            Self::Unseen => format!("{verb} requested, but its outcome was not seen."),
            Self::NotKnownToBeSent => format!("The {slug} is not known to be sent."),
            Self::Refused => format!("The {slug} was not applied."),
            Self::Skipped => "Skipped.".into(),
            Self::HeldBack => "Held back.".into(),
            Self::NotSent => "Not sent.".into(),
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Paused | Self::Resumed | Self::Cancelled | Self::Drained => Tone::Good,
            Self::PauseFailed
            | Self::PauseProbablyFailed
            | Self::PausedAgain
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

    pub fn can_retry(self) -> bool {
        self.is_unsent() || self.is_open() || self == Self::PausedAgain
    }
}
