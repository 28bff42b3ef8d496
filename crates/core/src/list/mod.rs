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
