//! How an action on one job really ended.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Paused,
    Resumed,
    Cancelled,
    Drained,
    FinishedFirst,
    PauseFailed,
    PausedAgain,
    Failed,
    CancelledInstead,
    EndedOtherwise,
    NoEffect,
    Unseen,
    Refused,
    Skipped,
    HeldBack,
    NotSent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Busy,
    Good,
    Neutral,
    Bad,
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
            Self::PausedAgain => "paused again",
            Self::Failed => "failed",
            Self::CancelledInstead => "cancelled instead",
            Self::EndedOtherwise => "ended otherwise",
            Self::NoEffect => "with no effect yet",
            Self::Unseen => "with outcome unknown",
            Self::Refused => "refused",
            Self::Skipped => "skipped",
            Self::HeldBack => "held back",
            Self::NotSent => "not sent",
        }
    }

    pub fn describe(self, action: crate::Action) -> String {
        let (verb, slug) = (action.verb(), action.slug());
        match self {
            Self::Paused => "Paused.".into(),
            Self::Resumed => "Resumed.".into(),
            Self::Cancelled => "Cancelled.".into(),
            Self::Drained => "Drained.".into(),
            Self::FinishedFirst => format!("Finished before it could {slug}."),
            Self::PauseFailed => "The pause failed and the job runs on. It can't be paused again.".into(),
            Self::PausedAgain => "Resumed, then paused again.".into(),
            Self::Failed => "The job failed.".into(),
            Self::CancelledInstead => "The job was cancelled instead.".into(),
            Self::EndedOtherwise => "The job ended in another way.".into(),
            Self::NoEffect => format!("{verb} requested, but it has not taken effect yet."),
            Self::Unseen => format!("{verb} requested, but its outcome was not seen."),
            Self::Refused => format!("The {slug} was not applied."),
            Self::Skipped => "Skipped.".into(),
            Self::HeldBack => "Held back.".into(),
            Self::NotSent => "Not sent.".into(),
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Paused | Self::Resumed | Self::Cancelled | Self::Drained => Tone::Good,
            Self::PauseFailed | Self::PausedAgain | Self::Failed | Self::Refused => Tone::Bad,
            _ => Tone::Neutral,
        }
    }

    pub fn can_retry(self) -> bool {
        matches!(self, Self::NoEffect | Self::Unseen | Self::Refused | Self::HeldBack | Self::NotSent)
    }
}
