//! The states of a job.

/// In the order of the API's enum, whose numbers some clients send.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Unknown,
    Stopped,
    Running,
    Done,
    Failed,
    Cancelled,
    Updated,
    Draining,
    Drained,
    Pending,
    Cancelling,
    Queued,
    ResourceCleaningUp,
    Pausing,
    Paused,
}

impl State {
    pub const ALL: [Self; 15] = {
        use State::*;
        [
            Unknown,
            Stopped,
            Running,
            Done,
            Failed,
            Cancelled,
            Updated,
            Draining,
            Drained,
            Pending,
            Cancelling,
            Queued,
            ResourceCleaningUp,
            Pausing,
            Paused,
        ]
    };

    pub fn name(self) -> String {
        match self {
            Self::ResourceCleaningUp => "JOB_STATE_RESOURCE_CLEANING_UP".into(),
            one_word => format!("JOB_STATE_{one_word:?}").to_uppercase(),
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(
            self,
            Self::Done | Self::Failed | Self::Cancelled | Self::Updated | Self::Drained
        )
    }
}
