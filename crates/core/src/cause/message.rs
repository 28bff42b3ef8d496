//! One of a job's messages.

use std::sync::Arc;

use super::{Reading, read, scan::first_line};
use crate::{text::clip, time::Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Importance {
    Debug,
    Detailed,
    Basic,
    Warning,
    Error,
}

impl Importance {
    pub fn api_name(self) -> &'static str {
        match self {
            Self::Debug => "JOB_MESSAGE_DEBUG",
            Self::Detailed => "JOB_MESSAGE_DETAILED",
            Self::Basic => "JOB_MESSAGE_BASIC",
            Self::Warning => "JOB_MESSAGE_WARNING",
            Self::Error => "JOB_MESSAGE_ERROR",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    /// The service's ids are not unique, so this is a hash of the whole message.
    pub fingerprint: u64,
    pub time: Option<Time>,
    pub importance: Importance,
    pub text: Arc<str>,
}

impl Message {
    /// One line that stands for the message: for a trace, its cause.
    pub fn line(&self) -> String {
        match (self.importance == Importance::Error).then(|| read(&self.text)) {
            Some(Reading::Error(cause)) => cause.headline,
            _ => clip(first_line(&self.text), 300),
        }
    }
}
