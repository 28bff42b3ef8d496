//! A job's state and type, as the service names them.

use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum State {
    Unknown,
    Stopped,
    Queued,
    Pending,
    Running,
    Pausing,
    Paused,
    Draining,
    Cancelling,
    CleaningUp,
    Done,
    Failed,
    Cancelled,
    Drained,
    Updated,
    /// A state newer than this console. It counts as live.
    Other(Arc<str>),
}

impl State {
    pub const KNOWN: [Self; 15] = [
        Self::Done,
        Self::Failed,
        Self::Cancelled,
        Self::Running,
        Self::Paused,
        Self::Pausing,
        Self::Drained,
        Self::Updated,
        Self::Queued,
        Self::Pending,
        Self::Draining,
        Self::Cancelling,
        Self::CleaningUp,
        Self::Stopped,
        Self::Unknown,
    ];

    pub fn from_api(name: &str) -> Self {
        match Self::KNOWN.iter().find(|state| state.api_name() == name) {
            Some(state) => state.clone(),
            None if name.is_empty() => Self::Unknown,
            None => Self::Other(crate::text::clip(name, 80).into()),
        }
    }

    /// In the API, and on screen.
    fn names(&self) -> (&str, &str) {
        match self {
            Self::Unknown => ("JOB_STATE_UNKNOWN", "Unknown"),
            Self::Stopped => ("JOB_STATE_STOPPED", "Not started"),
            Self::Queued => ("JOB_STATE_QUEUED", "Queued"),
            Self::Pending => ("JOB_STATE_PENDING", "Pending"),
            Self::Running => ("JOB_STATE_RUNNING", "Running"),
            Self::Pausing => ("JOB_STATE_PAUSING", "Pausing"),
            Self::Paused => ("JOB_STATE_PAUSED", "Paused"),
            Self::Draining => ("JOB_STATE_DRAINING", "Draining"),
            Self::Cancelling => ("JOB_STATE_CANCELLING", "Cancelling"),
            Self::CleaningUp => ("JOB_STATE_RESOURCE_CLEANING_UP", "Cleaning up"),
            Self::Done => ("JOB_STATE_DONE", "Done"),
            Self::Failed => ("JOB_STATE_FAILED", "Failed"),
            Self::Cancelled => ("JOB_STATE_CANCELLED", "Cancelled"),
            Self::Drained => ("JOB_STATE_DRAINED", "Drained"),
            Self::Updated => ("JOB_STATE_UPDATED", "Updated"),
            Self::Other(name) => (name, name),
        }
    }

    pub fn api_name(&self) -> &str {
        self.names().0
    }

    /// The API's name without its prefix, in any case: "PAUSED".
    pub fn short_name(&self) -> &str {
        self.api_name().trim_start_matches("JOB_STATE_")
    }

    pub fn label(&self) -> &str {
        self.names().1
    }

    /// The job has not ended.
    pub fn is_live(&self) -> bool {
        self.group() <= StateGroup::OtherLive
    }

    pub fn group(&self) -> StateGroup {
        match self {
            Self::Paused | Self::Pausing => StateGroup::Paused,
            Self::Running => StateGroup::Running,
            Self::Unknown | Self::Stopped | Self::Queued | Self::Pending => StateGroup::OtherLive,
            Self::Draining | Self::Cancelling | Self::CleaningUp | Self::Other(_) => {
                StateGroup::OtherLive
            }
            Self::Failed => StateGroup::Failed,
            Self::Done => StateGroup::Done,
            Self::Cancelled | Self::Drained | Self::Updated => StateGroup::EndedEarly,
        }
    }

    /// The job has not run yet.
    pub fn is_starting(&self) -> bool {
        matches!(
            self,
            Self::Queued | Self::Pending | Self::Stopped | Self::Unknown
        )
    }
}

/// The states as the list's filter offers them, live ones first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, enum_map::Enum)]
pub enum StateGroup {
    Paused,
    Running,
    OtherLive,
    Failed,
    Done,
    EndedEarly,
}

impl StateGroup {
    pub const ALL: [Self; 6] = [
        Self::Paused,
        Self::Running,
        Self::OtherLive,
        Self::Failed,
        Self::Done,
        Self::EndedEarly,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Paused => "Paused",
            Self::Running => "Running",
            Self::OtherLive => "Other live",
            Self::Failed => "Failed",
            Self::Done => "Done",
            Self::EndedEarly => "Ended early",
        }
    }

    pub fn slug(self) -> &'static str {
        match self {
            Self::Paused => "paused",
            Self::Running => "running",
            Self::OtherLive => "other-live",
            Self::Failed => "failed",
            Self::Done => "done",
            Self::EndedEarly => "ended-early",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Batch,
    Streaming,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Batch, Self::Streaming];

    pub fn api_name(self) -> &'static str {
        match self {
            Self::Batch => "JOB_TYPE_BATCH",
            Self::Streaming => "JOB_TYPE_STREAMING",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Batch => "Batch",
            Self::Streaming => "Streaming",
        }
    }

    pub fn slug(self) -> &'static str {
        match self {
            Self::Batch => "batch",
            Self::Streaming => "streaming",
        }
    }
}
