//! A job's state and type, as the service names them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumIter, EnumString, IntoStaticStr, VariantNames};

use crate::text::clip;

const PREFIX: &str = "JOB_STATE_";

#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, AsRefStr, EnumString, Serialize, Deserialize,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(from = "String", into = "String")]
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
    #[strum(serialize = "RESOURCE_CLEANING_UP")]
    CleaningUp,
    Done,
    Failed,
    Cancelled,
    Drained,
    Updated,
    /// A state newer than this console, by its whole name. It counts as live.
    #[strum(disabled)]
    Other(Arc<str>),
}

impl State {
    pub fn from_api(name: &str) -> Self {
        match name.strip_prefix(PREFIX).map(str::parse) {
            Some(Ok(state)) => state,
            _ if name.is_empty() => Self::Unknown,
            _ => Self::Other(clip(name, 80).into()),
        }
    }

    pub fn api_name(&self) -> String {
        match self {
            Self::Other(name) => name.to_string(),
            known => [PREFIX, known.as_ref()].concat(),
        }
    }

    /// The API's name without its prefix: "PAUSED".
    pub fn short_name(&self) -> &str {
        match self {
            Self::Other(name) => name.trim_start_matches(PREFIX),
            known => known.as_ref(),
        }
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
    pub fn is_launching(&self) -> bool {
        matches!(
            self,
            Self::Queued | Self::Pending | Self::Stopped | Self::Unknown
        )
    }
}

impl From<String> for State {
    fn from(name: String) -> Self {
        Self::from_api(&name)
    }
}

impl From<State> for String {
    fn from(state: State) -> Self {
        state.api_name()
    }
}

/// The states as the list's filter offers them, live ones first.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    enum_map::Enum,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum StateGroup {
    Paused,
    Running,
    OtherLive,
    Failed,
    Done,
    EndedEarly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Kind {
    Batch,
    Streaming,
}

impl Kind {
    pub(crate) fn from_api(name: &str) -> Option<Self> {
        match name {
            "JOB_TYPE_BATCH" => Some(Self::Batch),
            "JOB_TYPE_STREAMING" => Some(Self::Streaming),
            _ => None,
        }
    }
}
