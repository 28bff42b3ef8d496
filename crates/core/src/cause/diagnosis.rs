//! What a job's messages say about its pause or its failure.

use std::sync::Arc;

use chrono::TimeDelta;

use super::Cause;
use crate::{text, time::Time};

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnosis {
    pub finding: Finding,
    pub repeat: Option<Repeat>,
    /// The last time that the messages show workers being started, at launch or on a resume.
    pub workers_started: Option<Time>,
    /// Messages that could not be read, and so were not weighed.
    pub unreadable: usize,
    /// The state changed so lately that the messages that say why may not be published yet.
    pub is_provisional: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    /// Errors that led to the pause or the failure.
    Caused(Failure),
    /// An error came this long before, and may have nothing to do with it.
    LastError(Failure, TimeDelta),
    NoError,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub cause: Cause,
    pub trace: Arc<str>,
    pub count: usize,
    pub last: Time,
    /// Dataflow itself said that a work item had failed four times.
    pub is_confirmed: bool,
}

impl Failure {
    pub(super) const ATTEMPTS: usize = 4;

    /// Whether this is the kind of failure that `pause_on_failure` turns into a pause.
    pub fn is_of_work_item(&self) -> bool {
        self.cause.shortage.is_none() && (self.is_confirmed || self.count >= Self::ATTEMPTS)
    }
}

/// The job had paused before, and was resumed.
#[derive(Debug, Clone, PartialEq)]
pub enum Repeat {
    SameCause,
    OtherCause(String),
    NoEarlierCause,
}

impl Repeat {
    pub fn describe(&self) -> String {
        match self {
            Self::SameCause => "Paused again after a resume, with the same cause".into(),
            Self::OtherCause(earlier) => {
                format!("Paused again after a resume. The earlier cause was {earlier}")
            }
            Self::NoEarlierCause => "Paused again after a resume".into(),
        }
    }
}

impl Diagnosis {
    /// The errors behind the pause or the failure, if the messages show any.
    pub fn failure(&self) -> Option<&Failure> {
        match &self.finding {
            Finding::Caused(failure) => Some(failure),
            Finding::LastError(..) | Finding::NoError => None,
        }
    }

    pub fn headline(&self) -> String {
        match &self.finding {
            Finding::Caused(failure) => failure.cause.headline.clone(),
            Finding::LastError(failure, before) => {
                format!(
                    "Last error {} earlier: {}",
                    text::rough_duration(*before),
                    failure.cause.headline
                )
            }
            Finding::NoError if self.unreadable > 0 => {
                format!(
                    "No error seen, but {} could not be read",
                    text::count(self.unreadable, "message")
                )
            }
            Finding::NoError if self.is_provisional => "No error in its messages so far".into(),
            Finding::NoError => "No error in its messages".into(),
        }
    }
}
