//! Why a job paused or failed. No field says so: this claims only what its messages show.

mod diagnosis;
mod signature;
mod trace;

pub(crate) use diagnosis::Evidence;
pub use diagnosis::{Diagnosis, Failure, Finding, Repeat};
pub use trace::{Capacity, Cause, Reading, read};
