//! Acting on jobs. A confirmed [`Plan`] becomes a [`Run`], whose entries each end with an [`Outcome`].
//! A single action is a plan of one.

mod claim;
mod entry;
mod follow;
mod forecast;
mod holds;
mod outcome;
mod plan;
mod progress;
mod quota;
mod runs;
mod send;
mod sharing;
mod trial;
mod warnings;

use std::collections::HashSet;

use chrono::{
    TimeDelta,
    serde::{ts_microseconds, ts_microseconds_option},
};
pub use claim::PauseClaim;
pub use entry::{Entry, Step};
pub use forecast::{Forecast, Line, Timing, Unread};
pub use outcome::{Outcome, Tone};
pub(crate) use plan::Candidate;
pub use plan::{MAX_TARGETS, Plan, Skipped};
pub use progress::{Holdup, Progress, describe_unsent};
pub use quota::UPDATES_PER_MINUTE;
pub use runs::Runs;
use serde::{Deserialize, Serialize};
pub use sharing::Order;
pub use trial::DEFAULT_WATCH;

use crate::{
    job::{Action, JobKey},
    text,
    time::Time,
};

pub type RunId = u32;
type TabId = u32;

/// What this console does for a run. Of all tabs, only one at a time changes it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Onlooker,
    /// It took over from a page that has gone, and sends nothing.
    Follower,
    /// The run was confirmed here.
    Sender,
}

/// Fields with a default were added to version 1 of the record, which older records lack.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(skip)]
    pub id: RunId,
    pub action: Action,
    #[serde(with = "ts_microseconds")]
    pub started: Time,
    pub entries: Vec<Entry>,
    /// Until when the holder has said that it is sending or following this run.
    #[serde(with = "ts_microseconds_option")]
    lease: Option<Time>,
    #[serde(default)]
    holder: Option<TabId>,
    /// Its sender has gone, or has been silent for longer than its lease.
    #[serde(default)]
    is_adopted: bool,
    /// "Resume one first": for how many seconds each first job must stay well.
    #[serde(default)]
    watch_seconds: Option<u32>,
    #[serde(default)]
    holds: Vec<holds::Hold>,
    /// When its latest updates were answered, as they count against the quota. Older records have only `sent`.
    #[serde(default)]
    spent: Option<Vec<Time>>,
    /// How many updates wait for nothing but the quota. Later runs of other tabs leave room for them.
    #[serde(default)]
    ready: usize,
    /// How many of its unsent resumes the user has been told of.
    #[serde(default)]
    announced: usize,
    /// The user knows of its unsent resumes, and has chosen to leave them.
    #[serde(default)]
    is_dismissed: bool,
    #[serde(skip)]
    unsaved: Unsaved,
}

#[derive(Debug, Clone, Default)]
struct Unsaved {
    role: Role,
    needs_saving: bool,
    /// When its confirmation was opened.
    planned: Time,
    passed_pools: HashSet<trial::Pool>,
    /// Other tabs are given until then to hear how many updates are ready.
    sends_from: Time,
}

impl Run {
    pub fn title(&self) -> String {
        match self.entries.as_slice() {
            [only] => format!("{} {}", self.action.verb(), only.name),
            entries => format!(
                "{} {}",
                self.action.verb(),
                text::count(entries.len(), "job")
            ),
        }
    }

    pub fn jobs(&self) -> impl Iterator<Item = &JobKey> + Clone {
        self.entries.iter().map(|entry| &entry.job)
    }

    /// Whether this console still has updates to send, or replies to wait for.
    pub fn is_sending(&self) -> bool {
        self.unsaved.role == Role::Sender
            && self
                .entries
                .iter()
                .any(|entry| matches!(entry.step, Step::Waiting | Step::Sending | Step::InDoubt))
    }

    pub fn has_ended(&self) -> bool {
        self.entries.iter().all(|entry| entry.outcome().is_some())
    }

    pub fn has_waiting(&self) -> bool {
        self.waiting().next().is_some()
    }

    /// Whether the rest are waiting on first jobs, which "Send the rest now" would end.
    pub fn is_watching_first_jobs(&self) -> bool {
        self.watch_seconds.is_some() && self.waiting().count() > self.ready
    }

    fn waiting(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.step == Step::Waiting)
    }

    fn watch(&self) -> Option<TimeDelta> {
        self.watch_seconds
            .map(|seconds| TimeDelta::seconds(seconds.into()))
    }

    /// "38 resumed, 1 refused, 1 under way".
    pub fn tally(&self) -> String {
        text::tally(self.entries.iter().map(|entry| entry.label()))
    }

    /// Nothing more is sent, not even an update whose reply was lost.
    fn stop(&mut self, reason: &str) {
        for entry in &mut self.entries {
            entry.unsaved.may_send_again = false;
            if entry.step == Step::Waiting {
                entry.end(Outcome::NotSent, reason);
            }
        }
    }
}
