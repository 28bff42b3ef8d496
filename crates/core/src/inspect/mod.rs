//! What the job's page shows beyond the job's state.

mod feed;
mod stages;
mod timeline;
mod twins;
mod usage;

pub(crate) use feed::LATENESS;
pub use feed::{Feed, Importance, MAX_MESSAGES, Message};
pub use stages::{Stage, StageProgress};
pub use timeline::{Event, timeline};
pub(crate) use twins::later_twins;
pub use usage::{Usage, billing};

use crate::{JobKey, State, Time};

/// The job whose page is open.
#[derive(Debug)]
pub struct Inspection {
    pub key: JobKey,
    pub feed: Feed,
    pub(crate) stage_states: Option<Vec<(String, State)>>,
    pub(crate) stage_steps: Option<Vec<(String, Vec<String>)>>,
    pub(crate) stages_read: Option<Time>,
    /// When the job was last seen to enter a phase, which outdates earlier reads.
    pub(crate) phase_seen: Time,
}

impl Inspection {
    pub(crate) fn new(key: JobKey) -> Self {
        Self {
            key,
            feed: Feed::default(),
            stage_states: None,
            stage_steps: None,
            stages_read: None,
            phase_seen: Time::default(),
        }
    }
}
