//! Keeping up with the service. The [`Reader`] owns what is wanted, what is in flight and the back-off, and
//! fills the [`Store`], which is all that the floors above look at.

mod absorb;
mod backoff;
mod cursor;
mod feed;
mod freshness;
mod jobs;
mod lanes;
mod observations;
mod options;
mod paused_position;
mod project;
mod reader;
mod relaunch;
mod schedule;
mod store;
mod wanted;

pub(crate) use backoff::delay_after;
pub use feed::{Feed, FoldedMessage, MAX_MESSAGES, OpenJob};
pub use freshness::{Freshness, Place};
pub use jobs::JobId;
pub(crate) use jobs::Jobs;
pub(crate) use observations::TOO_SHORT_TO_RESUME;
pub use options::{Connections, Coverage, MAX_JOBS, Pace};
pub(crate) use reader::Reader;
pub use relaunch::{LaterJob, Relaunch};
pub(crate) use schedule::RECENT_FAILURE;
pub(crate) use store::Store;
pub(crate) use wanted::{Part, Read, WantedBy, WantedRead};
