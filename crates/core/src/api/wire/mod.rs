//! The JSON of replies. Any field may be missing or null, and unknown fields are passed over.

mod bucket;
mod job;
mod monitoring;
mod options;

pub(crate) use bucket::Bucket;
pub use job::buckets_of_job;
pub(crate) use job::{Job, Row};
pub(crate) use monitoring::{Message, usage};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    known::{Fault, Problem},
    text::clip,
};

pub(crate) fn parse<'a, T: Deserialize<'a>>(body: &'a str) -> Result<T, Problem> {
    // serde would read `[]` as an object with no fields, which would then mean "no jobs".
    let object = Some(body).filter(|body| body.trim_start().starts_with('{'));
    object
        .and_then(|body| serde_json::from_str(body).ok())
        .ok_or_else(|| Fault::Unreadable.into())
}

/// The envelope of every list: of jobs, of messages and of metrics.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Page<'a> {
    #[serde(borrow, alias = "jobs", alias = "jobMessages", alias = "metrics")]
    items: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    failed_location: Option<Vec<&'a RawValue>>,
    next_page_token: Option<String>,
}

/// Stands for a failed region whose name can't be read, which may be any.
pub(crate) const UNNAMED_REGION: &str = "an unnamed region";

#[derive(Deserialize)]
struct FailedLocation {
    name: String,
}

impl<'a> Page<'a> {
    /// Parses each item alone, so that a malformed one, which is `None`, loses no other.
    pub(crate) fn items<T: Deserialize<'a>>(&self) -> impl Iterator<Item = Option<T>> {
        self.items
            .iter()
            .flatten()
            .map(|item| parse(item.get()).ok())
    }

    pub(crate) fn next_token(&self) -> Option<&str> {
        self.next_page_token
            .as_deref()
            .filter(|token| !token.is_empty())
    }

    pub(crate) fn failed_regions(&self) -> impl Iterator<Item = String> {
        let name =
            |region: &&RawValue| parse(region.get()).map(|FailedLocation { name }| clip(&name, 60));
        self.failed_location
            .iter()
            .flatten()
            .map(move |region| name(region).unwrap_or(UNNAMED_REGION.into()))
    }
}
