//! A job's state and type, as the service names them.

use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq)]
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

/// Each state with its name in the API and on screen.
pub static STATES: [(State, &str, &str); 15] = [
    (State::Done, "JOB_STATE_DONE", "Done"),
    (State::Failed, "JOB_STATE_FAILED", "Failed"),
    (State::Cancelled, "JOB_STATE_CANCELLED", "Cancelled"),
    (State::Running, "JOB_STATE_RUNNING", "Running"),
    (State::Paused, "JOB_STATE_PAUSED", "Paused"),
    (State::Pausing, "JOB_STATE_PAUSING", "Pausing"),
    (State::Drained, "JOB_STATE_DRAINED", "Drained"),
    (State::Updated, "JOB_STATE_UPDATED", "Updated"),
    (State::Queued, "JOB_STATE_QUEUED", "Queued"),
    (State::Pending, "JOB_STATE_PENDING", "Pending"),
    (State::Draining, "JOB_STATE_DRAINING", "Draining"),
    (State::Cancelling, "JOB_STATE_CANCELLING", "Cancelling"),
    (State::CleaningUp, "JOB_STATE_RESOURCE_CLEANING_UP", "Cleaning up"),
    (State::Stopped, "JOB_STATE_STOPPED", "Not started"),
    (State::Unknown, "JOB_STATE_UNKNOWN", "Unknown"),
];

impl State {
    pub fn from_api(name: &str) -> Self {
        match STATES.iter().find(|(_, api_name, _)| *api_name == name) {
            Some((state, ..)) => state.clone(),
            None if name.is_empty() => Self::Unknown,
            None => Self::Other(crate::text::clip(name, 80).into()),
        }
    }

    fn names(&self) -> (&str, &str) {
        match self {
            Self::Other(name) => (name, name),
            known => STATES.iter().find(|(state, ..)| state == known).map_or(("", ""), |row| (row.1, row.2)),
        }
    }

    pub fn api_name(&self) -> &str {
        self.names().0
    }

    pub fn label(&self) -> &str {
        self.names().1
    }

    pub fn is_live(&self) -> bool {
        !matches!(self, Self::Done | Self::Failed | Self::Cancelled | Self::Drained | Self::Updated)
    }

    pub fn group(&self) -> StateGroup {
        match self {
            Self::Paused | Self::Pausing => StateGroup::Paused,
            Self::Running => StateGroup::Running,
            Self::Failed => StateGroup::Failed,
            Self::Done => StateGroup::Done,
            Self::Cancelled | Self::Drained | Self::Updated => StateGroup::EndedEarly,
            _ => StateGroup::OtherLive,
        }
    }
}

/// The states as the list's filter offers them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StateGroup {
    Paused,
    Running,
    OtherLive,
    Failed,
    Done,
    EndedEarly,
}

impl StateGroup {
    pub const ALL: [Self; 6] =
        [Self::Paused, Self::Running, Self::OtherLive, Self::Failed, Self::Done, Self::EndedEarly];

    pub fn label(self) -> &'static str {
        ["Paused", "Running", "Other live", "Failed", "Done", "Ended early"][self as usize]
    }

    pub fn slug(self) -> &'static str {
        ["paused", "running", "other-live", "failed", "done", "ended-early"][self as usize]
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
        ["JOB_TYPE_BATCH", "JOB_TYPE_STREAMING"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Batch", "Streaming"][self as usize]
    }

    pub fn slug(self) -> &'static str {
        ["batch", "streaming"][self as usize]
    }
}
