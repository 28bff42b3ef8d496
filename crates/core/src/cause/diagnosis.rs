//! What a job's messages say about its pause or its failure.

use std::sync::Arc;

use chrono::TimeDelta;

use super::Cause;
use crate::time::Time;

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

impl Diagnosis {
    /// The errors behind the pause or the failure, if the messages show any.
    pub fn failure(&self) -> Option<&Failure> {
        match &self.finding {
            Finding::Caused(failure) => Some(failure),
            Finding::LastError(..) | Finding::NoError => None,
        }
    }
}
