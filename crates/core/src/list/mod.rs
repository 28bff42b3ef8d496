//! The list of jobs: what is asked for, and what comes out.

mod groups;
mod listing;
mod query;
mod selection;
mod sort;

pub(crate) use groups::shared_causes;
pub use groups::{Group, Heading, SharedCause};
pub use listing::{Gaps, Item, LABELS_OF_LATEST, Listing, MESSAGES_OF_LATEST};
pub use query::Query;
pub use selection::Selection;
pub(crate) use sort::SortedJobs;
pub use sort::{Column, Sort};
