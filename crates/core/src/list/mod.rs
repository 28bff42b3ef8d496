//! The list of jobs: what is asked for, and what comes out.

mod address;
mod listing;
mod order;
mod search;
mod selection;

pub use address::{Address, Query, Screen};
pub use listing::{Group, Item, Listing};
pub use order::{Column, Sort};
pub(crate) use order::{Orders, compare_urgency};
pub use search::Search;
pub use selection::Selection;

/// These vectors are made anew on each change, and would each be a little larger than the hole that the
/// last one left. Rounding up lets them take its place, as WebAssembly's memory never shrinks.
const SIZE_STEP: usize = 8192;

fn roomy<T>(capacity: usize) -> Vec<T> {
    Vec::with_capacity(capacity.next_multiple_of(SIZE_STEP))
}

/// A flag for each job, by [`crate::sync::JobId::index`].
fn flags(jobs: &crate::sync::Jobs) -> Vec<bool> {
    vec![false; jobs.capacity().next_multiple_of(SIZE_STEP)]
}
