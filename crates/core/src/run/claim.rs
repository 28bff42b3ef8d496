//! Whether the pause that a job is in is the one that was asked for earlier.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::{
    job::{Blocked, Job},
    time::Time,
};

/// Pausing, resuming and pausing again each take minutes, so all three can't fit into this.
const TOO_SOON_FOR_ANOTHER: TimeDelta = TimeDelta::minutes(5);

/// Where the messages show the launch, they probably show a resume too. That is trusted for this long.
const TRUST_IN_SILENCE: TimeDelta = TimeDelta::hours(2);

/// Times are by the service's clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PauseClaim {
    pub requested_at: Time,
    pub was_accepted: bool,
    /// The pause's state time, if the job was watched all the way there.
    pub paused_at: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Ownership {
    Ours,
    Other(Blocked),
    Undecided(Undecided),
}

/// Why it can't be told whose pause a job is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Undecided {
    MessagesUnread,
    MetErrors,
    NotKnownToBeSent,
    NoSign,
}

impl PauseClaim {
    /// For a paused job.
    pub(crate) fn judge(&self, job: &Job) -> Ownership {
        let since = job.phase().since;
        if self.paused_at.is_some() {
            return if since == self.paused_at {
                Ownership::Ours
            } else {
                Ownership::Other(Blocked::PausedSince)
            };
        }
        let Some(diagnosis) = job.diagnosis().value() else {
            return Ownership::Undecided(Undecided::MessagesUnread);
        };
        let ours_within = match diagnosis.workers_started {
            Some(_) => TRUST_IN_SILENCE,
            None => TOO_SOON_FOR_ANOTHER,
        };
        if diagnosis.workers_started > Some(self.requested_at) {
            Ownership::Other(Blocked::PausedSince)
        } else if let Some(failure) = diagnosis
            .failure()
            .filter(|failure| failure.last > self.requested_at)
        {
            match failure.is_confirmed {
                true => Ownership::Other(Blocked::PausedItself),
                false => Ownership::Undecided(Undecided::MetErrors),
            }
        } else if !self.was_accepted {
            Ownership::Undecided(Undecided::NotKnownToBeSent)
        } else if since.is_some_and(|since| since - self.requested_at <= ours_within) {
            Ownership::Ours
        } else {
            Ownership::Undecided(Undecided::NoSign)
        }
    }
}
