//! Acting on jobs. A confirmed plan becomes a run, with one entry for each job. A single action is a plan of one.
//!
//! A run is stored whole, so whoever holds it next can go on with it. Only `advance` changes an entry's step.

mod advance;
mod checks;
mod claim;
mod entry;
mod gradual;
mod outcome;
mod plan;
mod plan_report;
mod progress;
mod quota;
mod reads;
mod runs;
mod send;
mod trouble;
mod turns;
mod version_1;
mod warnings;

use chrono::TimeDelta;
pub use claim::{PauseClaim, Undecided};
pub use entry::Status;
pub(crate) use entry::{Chosen, Entry};
pub use gradual::DEFAULT_WATCH;
pub use outcome::{Ending, Outcome, Reason, Tone};
pub(crate) use plan::{Candidate, Plan};
pub use plan::{Choice, MAX_TARGETS, Skipped};
pub use plan_report::{Doubt, Line, PlanReport, Refusal, Timing, UnreadJob};
pub use progress::{Delay, EntryReport, RunReport};
pub use quota::UPDATES_PER_MINUTE;
pub use runs::Role;
pub(crate) use runs::Runs;
use serde::{Deserialize, Serialize};
pub use trouble::{Trouble, TroubleKind};
pub use warnings::{Concern, Warning};

use crate::{
    job::{Action, JobKey},
    time::Time,
};

pub type RunId = u32;

/// No pause lasts this long, so an older run has no bearing on a paused job.
const LONGEST_PAUSE: TimeDelta = TimeDelta::days(8);

/// What a person can tell a run, whoever is sending it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Instruction {
    Stop,
    /// Ends the gradual wait.
    SendTheRest,
    /// Stops it, and stops pointing out what it has left unsent.
    Dismiss,
}

/// Times are by the sender's clock.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Run {
    pub id: RunId,
    pub action: Action,
    /// When its confirmation was opened.
    planned: Time,
    pub confirmed: Time,
    is_gradual: bool,
    /// For how long a resumed job must stay well.
    watch_seconds: u32,
    pub entries: Vec<Entry>,
    troubles: Vec<Trouble>,
    /// When its latest updates were answered, as they count against the quota.
    spent: Vec<Time>,
    /// Its sender keeps moving this on. With no sender, the run is late from then.
    due: Time,
    /// Why nothing more is sent.
    stopped: Option<Reason>,
    is_dismissed: bool,
}

impl Run {
    pub(crate) fn jobs(&self) -> impl Iterator<Item = &JobKey> + Clone {
        self.entries.iter().map(|entry| &entry.job)
    }

    fn watch(&self) -> TimeDelta {
        TimeDelta::seconds(self.watch_seconds.into())
    }

    fn waiting(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| entry.is_waiting())
    }

    fn has_waiting(&self) -> bool {
        self.waiting().next().is_some()
    }

    /// Every entry has an outcome, though some may still be watched or held.
    fn is_settled(&self) -> bool {
        self.entries.iter().all(Entry::is_settled)
    }

    fn has_ended(&self) -> bool {
        self.entries.iter().all(Entry::has_ended)
    }

    fn stop(&mut self, reason: Reason) {
        self.stopped.get_or_insert(reason);
    }

    fn follow_instruction(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Stop => self.stop(Reason::Stopped),
            Instruction::SendTheRest => self.is_gradual = false,
            Instruction::Dismiss => {
                self.stop(Reason::Stopped);
                self.is_dismissed = true;
            }
        }
    }
}
