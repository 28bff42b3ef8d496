//! What the console knows about one job.

mod action;
mod deadline;
mod details;
mod key;
mod launch;
pub mod limits;
pub mod links;
mod name;
mod option;
mod retention;
mod stages;
mod state;
mod usage;
mod why;

pub use action::{Action, Blocked};
use chrono::TimeDelta;
pub use deadline::{Bound, Deadline, TimeLeft, Urgency};
pub use details::{Accelerator, Details};
pub use key::{JobKey, ProjectId, encode};
pub(crate) use launch::Comparison;
pub use launch::LaunchOptions;
pub(crate) use name::Family;
pub use option::{Launcher, PauseOption, Sdk};
pub(crate) use retention::Condition;
pub use retention::{BucketName, Deletion, Directory, Retention};
use serde::{Deserialize, Serialize};
pub use stages::{Stage, StageProgress};
pub use state::{Kind, State, StateGroup};
use strum::IntoEnumIterator;
pub use usage::Usage;
pub use why::Why;

use crate::{
    cause::{Cause, CauseGroup, Diagnosis, Failure, Shortage},
    known::Known,
    text,
    time::Time,
};

/// A resumed job stays PAUSED for minutes at most. A `requestedState` of RUNNING that shows for longer is left
/// over from an earlier resume.
pub(crate) const RESUME_SHOWS_WITHIN: TimeDelta = TimeDelta::minutes(6);

/// A stay in one state. A job that is resumed and paused again is in a new phase.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    pub state: State,
    pub since: Option<Time>,
}

impl Phase {
    /// A reply that leaves out the state time says nothing against the one that is known.
    pub(crate) fn completed_by(mut self, known: &Self) -> Self {
        if self.state == known.state {
            self.since = self.since.or(known.since);
        }
        self
    }
}

/// What a row of the service's list says.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub name: Box<str>,
    pub kind: Option<Kind>,
    pub sdk: Option<Sdk>,
    pub phase: Phase,
    pub created: Option<Time>,
    pub started: Option<Time>,
}

impl Summary {
    /// Keeps what is known wherever this reply is silent.
    pub(crate) fn completed_by(self, known: &Self) -> Self {
        Self {
            name: if self.name.is_empty() {
                known.name.clone()
            } else {
                self.name
            },
            kind: self.kind.or(known.kind),
            sdk: self.sdk.or(known.sdk),
            phase: self.phase.completed_by(&known.phase),
            created: self.created.or(known.created),
            started: self.started.or(known.started),
        }
    }
}

/// What a read of the job itself adds to a row of the list.
#[derive(Debug, Clone)]
pub(crate) struct Status {
    pub answered: Time,
    pub requested: Option<State>,
    /// Since when reads have shown that same `requestedState`, in this phase or the one before.
    pub requested_since: Time,
}

/// What a job's messages have said since it began to run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Startup {
    pub errors: Vec<CauseGroup>,
    pub shortage: Option<Shortage>,
    pub has_workers: bool,
}

/// What is known of the job's present phase only.
#[derive(Debug, Default)]
pub(crate) struct PhaseFacts {
    pub status: Known<Status>,
    /// The service's verdict on the four limits, as the latest reply in each view had it.
    pub pausable: enum_map::EnumMap<limits::View, Known<Option<bool>>>,
    pub has_read_details: bool,
    pub diagnosis: Known<Diagnosis>,
    /// The cause that was read while the job was pausing, which stands in until the messages are read again.
    pub cause_while_pausing: Known<Diagnosis>,
    pub stages: Known<Vec<Stage>>,
    pub usage: Known<Usage>,
    pub startup: Known<Startup>,
    /// When this console asked for the pause that the job is in.
    pub paused_here: Option<Time>,
    /// The `requestedState` that the job still showed in its last phase, and since when.
    pub earlier_request: Option<(State, Time)>,
    /// For a paused job that was seen pausing. Its errors came before that, which can be hours ago.
    pub pausing_since: Option<Time>,
    /// The job came into this phase between two reads that were this far apart.
    pub entered_within: Option<TimeDelta>,
    /// The list left the job out, or a reply contradicted a newer one: only the job itself can tell.
    pub is_in_doubt: bool,
    /// Since when reads of the job itself have given an older phase than this one.
    pub contradicted_since: Option<Time>,
}

/// What is read about some jobs only.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub details: Known<Details>,
    pub retention: Vec<Retention>,
    pub of_phase: PhaseFacts,
}

#[derive(Debug)]
pub struct Job {
    pub key: JobKey,
    pub summary: Summary,
    pub(crate) family: Family,
    /// When the state was last known to be right, by the local clock.
    pub confirmed_at: Time,
    /// Since when its reads have been too close together for it to have paused and resumed unseen.
    pub(crate) watched_since: Time,
    /// The request that the summary came from. Replies to earlier ones are out of date.
    pub(crate) read_by: u64,
    /// The last refresh of the list that returned this job.
    pub(crate) listed_by: u64,
    /// The name, id, region and project, folded for searching.
    pub(crate) search_text: Box<str>,
    facts: Option<Box<Facts>>,
}

impl Job {
    pub(crate) fn new(key: JobKey, summary: Summary, confirmed_at: Time, read_by: u64) -> Self {
        let (family, search_text) = Self::index_terms(&key, &summary.name);
        Self {
            key,
            summary,
            family,
            confirmed_at,
            watched_since: confirmed_at,
            read_by,
            listed_by: 0,
            search_text,
            facts: None,
        }
    }

    fn index_terms(key: &JobKey, name: &str) -> (Family, Box<str>) {
        let all = [name, key.id(), key.region(), key.project().as_str()].join("\n");
        (Family::of(key, name), text::fold(&all).into())
    }

    pub(crate) fn replace_summary(&mut self, summary: Summary) {
        if summary.name != self.summary.name {
            let (family, search_text) = Self::index_terms(&self.key, &summary.name);
            self.family = family;
            self.search_text = search_text;
        }
        self.summary = summary;
    }

    pub fn name(&self) -> &str {
        if self.summary.name.is_empty() {
            self.key.id()
        } else {
            &self.summary.name
        }
    }

    pub fn phase(&self) -> &Phase {
        &self.summary.phase
    }

    pub fn state(&self) -> &State {
        &self.summary.phase.state
    }

    pub fn started(&self) -> Option<Time> {
        self.summary.started.or(self.summary.created)
    }

    /// From its start to its end. `None` until it has ended.
    pub fn run_time(&self) -> Option<TimeDelta> {
        if self.state().is_live() {
            return None;
        }
        Some(self.phase().since? - self.started()?)
    }

    pub fn details(&self) -> &Known<Details> {
        self.facts().map_or(&Known::Unread, |facts| &facts.details)
    }

    /// One for each of its directories, once its details are known.
    pub fn retention(&self) -> &[Retention] {
        self.facts().map_or(&[], |facts| &facts.retention)
    }

    /// Whether its options, or the rules of a bucket that they name, are still to come.
    pub fn is_awaiting_deadline(&self) -> bool {
        self.details().is_unread()
            || self
                .retention()
                .iter()
                .any(|retention| retention.deletions.is_unread())
    }

    /// What the messages say about its pause or failure.
    pub fn diagnosis(&self) -> &Known<Diagnosis> {
        match self.phase_facts() {
            Some(facts) if !facts.diagnosis.is_known() && facts.cause_while_pausing.is_known() => {
                &facts.cause_while_pausing
            }
            Some(facts) => &facts.diagnosis,
            None => &Known::Unread,
        }
    }

    /// The errors that paused or failed it. A pause made here is not put down to errors, unless Dataflow does so.
    pub fn failure(&self) -> Option<&Failure> {
        let failure = self.diagnosis().value()?.failure()?;
        (failure.is_confirmed || self.paused_here().is_none()).then_some(failure)
    }

    pub fn paused_itself(&self) -> Known<bool> {
        self.diagnosis().map(|_| self.failure().is_some())
    }

    pub fn cause(&self) -> Option<&Cause> {
        self.failure().map(|failure| &failure.cause)
    }

    /// When this console asked for the pause that the job is in, by the service's clock.
    pub fn paused_here(&self) -> Option<Time> {
        self.phase_facts()?.paused_here
    }

    pub fn usage(&self) -> &Known<Usage> {
        self.phase_facts()
            .map_or(&Known::Unread, |facts| &facts.usage)
    }

    /// The stages that are real work, finished ones first.
    pub fn stages(&self) -> &Known<Vec<Stage>> {
        self.phase_facts()
            .map_or(&Known::Unread, |facts| &facts.stages)
    }

    /// The change that is under way, by whoever asked for it.
    pub fn requested(&self) -> Option<Action> {
        let Known::AsOf(read, status) = self.status() else {
            return None;
        };
        let requested = status.requested.as_ref()?;
        let action = Action::iter().find(|action| action.requested_state() == *requested)?;
        let is_under_way = match action {
            Action::Resume => {
                *self.state() == State::Paused
                    && *read - status.requested_since < RESUME_SHOWS_WITHIN
            }
            Action::Pause => *self.state() == State::Running,
            Action::Drain | Action::Cancel => requested != self.state(),
        };
        is_under_way.then_some(action)
    }

    pub(crate) fn status(&self) -> &Known<Status> {
        self.phase_facts()
            .map_or(&Known::Unread, |facts| &facts.status)
    }

    pub(crate) fn startup(&self) -> &Known<Startup> {
        self.phase_facts()
            .map_or(&Known::Unread, |facts| &facts.startup)
    }

    pub(crate) fn was_read_since(&self, time: Time) -> bool {
        self.status().as_of() >= Some(time)
    }

    pub(crate) fn is_in_doubt(&self) -> bool {
        self.phase_facts().is_some_and(|facts| facts.is_in_doubt)
    }

    pub(crate) fn facts(&self) -> Option<&Facts> {
        self.facts.as_deref()
    }

    pub(crate) fn phase_facts(&self) -> Option<&PhaseFacts> {
        self.facts().map(|facts| &facts.of_phase)
    }

    pub(crate) fn facts_mut(&mut self) -> &mut Facts {
        self.facts.get_or_insert_default()
    }
}
