//! Why a job paused or failed. No field says so: this claims only what its messages show.
//!
//! A message is parsed into its chain of exceptions, the innermost one is taken apart into a reason, and
//! the headline and the group are each made from those parts. A [`Diagnosis`] then weighs all the messages.

mod chain;
mod diagnosis;
mod evidence;
mod group;
mod headline;
mod host;
mod java;
mod message;
mod outline;
mod python;
mod reason;
mod scan;
mod secrets;
mod step;
mod summary;

pub use diagnosis::{Diagnosis, Failure, Finding, Repeat};
pub(crate) use evidence::{Ending, Evidence};
pub use group::CauseGroup;
pub use message::{Importance, Message};
use reason::Reason;
pub use summary::Summary;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cause {
    /// What an engineer would name, on one line, with the words that matter first.
    pub headline: String,
    /// The same with none of the error's own words, for what leaves the console.
    pub outline: String,
    pub group: CauseGroup,
    /// The transform that failed.
    pub step: Option<String>,
    pub shortage: Option<Shortage>,
}

/// The job got no machines, which fails it instead of pausing it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shortage {
    Stockout,
    Quota,
    Unexplained,
}

impl Shortage {
    pub(crate) fn find(text: &str) -> Option<Self> {
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if has(&["RESOURCE_POOL_EXHAUSTED", "does not have enough resources"]) {
            Some(Self::Stockout)
        } else if has(&["QUOTA_EXCEEDED", "QUOTA_FOR_", "insufficient quota"]) {
            Some(Self::Quota)
        } else {
            has(&["failed to bring up any", "no worker activity"]).then_some(Self::Unexplained)
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    Error(Cause),
    Summary(Summary),
}

pub fn read(message: &str) -> Reading {
    let (text, is_from_worker) = strip_prefixes(message);
    match Summary::parse(text) {
        Some(summary) if !is_from_worker => Reading::Summary(summary),
        _ => Reading::Error(Cause::read(text, is_from_worker)),
    }
}

impl Cause {
    fn read(text: &str, is_from_worker: bool) -> Self {
        let chain = chain::parse(text);
        let reason = Reason::new(&chain, text);
        // A pipeline's own call to some API can run into a quota too, and that does pause the job.
        let is_from_service =
            !is_from_worker && chain.iter().all(|exception| exception.class.is_none());
        let shortage = is_from_service.then(|| Shortage::find(text)).flatten();
        Self {
            headline: headline::of(&reason),
            outline: outline::of(&reason, shortage),
            group: CauseGroup::of(&reason),
            step: step::in_trace(text),
            shortage,
        }
    }
}

/// Also tells whether the message says that it came from a worker.
fn strip_prefixes(message: &str) -> (&str, bool) {
    let (mut text, mut is_from_worker) = (message.trim(), false);
    while let Some((prefix, rest)) = text.split_once(':') {
        let id = prefix
            .strip_prefix('(')
            .and_then(|prefix| prefix.strip_suffix(')'));
        text = if prefix == "Error message from worker" {
            is_from_worker = true;
            rest
        } else if id.is_some_and(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            rest
        } else if prefix == "generic" && rest.starts_with(':') {
            rest[1..]
                .trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_')
                .trim_start_matches(':')
        } else {
            break;
        }
        .trim_start();
    }
    (text, is_from_worker)
}
