//! Keeping up with the service: the jobs read so far, and when to read again.

mod cursor;
mod pacing;
mod project;
mod store;

pub(crate) use cursor::{Cursor, Pages};
pub(crate) use pacing::{Pacing, Read, backoff};
pub(crate) use project::{Project, Stamp};
pub(crate) use store::Source;
pub use store::{JobId, Jobs, MAX_JOBS};
