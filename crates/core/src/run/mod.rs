//! Acting on jobs. A confirmed [`Plan`] becomes a [`Run`], whose entries each end with an [`Outcome`].
//! A single action is a plan of one.

mod activity;
mod entry;
mod follow;
mod forecast;
mod outcome;
mod plan;
mod quota;
mod sharing;
mod turn;

pub(crate) use activity::Activity;
use chrono::{
    TimeDelta,
    serde::{ts_microseconds, ts_microseconds_option},
};
pub use entry::{Entry, Step};
pub(crate) use follow::UNBROKEN_WATCH;
pub use forecast::Forecast;
pub use outcome::{Outcome, Tone};
pub use plan::{MAX_TARGETS, Plan, Skipped, Target};
pub use quota::UPDATES_PER_MINUTE;
use serde::{Deserialize, Serialize};

use crate::{Action, JobKey, Time, text};

pub type RunId = u32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    #[serde(skip)]
    pub id: RunId,
    pub action: Action,
    #[serde(with = "ts_microseconds")]
    pub started: Time,
    pub entries: Vec<Entry>,
    /// Until when some page has said that it is sending this run.
    #[serde(with = "ts_microseconds_option")]
    lease: Option<Time>,
    /// Confirmed in this page. Any other run is only ever shown and followed, never sent.
    #[serde(skip)]
    pub is_own: bool,
    /// "Resume one first": how long the first job must stay well. Cleared once it has.
    #[serde(skip)]
    trial: Option<TimeDelta>,
    #[serde(skip)]
    needs_saving: bool,
}

impl Run {
    pub fn title(&self) -> String {
        match self.entries.as_slice() {
            [only] => format!("{} {}", self.action.verb(), only.name),
            entries => format!("{} {}", self.action.verb(), text::count(entries.len(), "job")),
        }
    }

    pub fn jobs(&self) -> Vec<JobKey> {
        self.entries.iter().map(|entry| entry.job.clone()).collect()
    }

    /// Whether this page still has updates to send, or replies to wait for.
    pub fn is_sending(&self) -> bool {
        self.is_own
            && self.entries.iter().any(|entry| matches!(entry.step, Step::Waiting | Step::Sending | Step::InDoubt))
    }

    /// The entries that Retry offers again.
    pub(crate) fn failures(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| self.outcome(entry).is_some_and(Outcome::can_retry))
    }

    /// Whether a page left this run unfinished not long ago, which the next page should point out.
    pub fn was_interrupted(&self, now: Time) -> bool {
        let is_unfinished = self
            .entries
            .iter()
            .any(|entry| !matches!(entry.step, Step::Ended(outcome) if outcome != Outcome::HeldBack));
        !self.is_own && is_unfinished && now - self.started < TimeDelta::hours(1)
    }

    /// `None` while the entry is under way.
    pub fn outcome(&self, entry: &Entry) -> Option<Outcome> {
        match entry.step {
            Step::Ended(outcome) => Some(outcome),
            Step::Waiting if !self.is_own && self.lease.is_none() => Some(Outcome::NotSent),
            _ => None,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.entries.iter().all(|entry| self.outcome(entry).is_some())
    }

    pub(crate) fn is_sent_elsewhere(&self) -> bool {
        !self.is_own && self.lease.is_some()
    }

    pub(crate) fn has_waiting(&self) -> bool {
        self.entries.iter().any(|entry| entry.step == Step::Waiting)
    }

    /// "38 resumed, 1 refused, 1 under way".
    pub fn tally(&self) -> String {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for entry in &self.entries {
            let label = self
                .outcome(entry)
                .map_or(if entry.step == Step::Waiting { "waiting" } else { "under way" }, Outcome::label);
            match counts.iter_mut().find(|(seen, _)| *seen == label) {
                Some((_, count)) => *count += 1,
                None => counts.push((label, 1)),
            }
        }
        counts.iter().map(|(label, count)| format!("{} {label}", text::number(*count))).collect::<Vec<_>>().join(", ")
    }

    /// Nothing more is sent, not even an update whose reply was lost.
    fn stop(&mut self, reason: &str) {
        if self.is_own {
            self.end_waiting(Outcome::NotSent, reason);
            self.entries.iter_mut().for_each(Entry::forbid_resending);
        }
    }

    /// Ends every entry that has not been sent.
    fn end_waiting(&mut self, outcome: Outcome, detail: &str) {
        for entry in self.entries.iter_mut().filter(|entry| entry.step == Step::Waiting) {
            entry.end(outcome, detail);
        }
    }
}
