//! What the console knows about one job.

mod action;
mod deadline;
mod details;
mod key;
pub mod limits;
pub mod links;
mod name;
mod option;
mod retention;
mod stages;
mod state;
mod usage;

pub use action::{Action, Blocked};
pub use deadline::{Bound, Deadline, TimeLeft, Urgency};
pub use details::{Accelerator, Details, OptionsHash};
pub use key::{JobKey, ProjectId, encode};
pub use name::Family;
pub use option::{Launcher, PauseOption, Sdk};
pub use retention::{BucketName, Condition, Deletion, Directory, Retention};
pub use stages::{Stage, StageProgress};
pub use state::{Kind, State, StateGroup};
pub use usage::Usage;

use crate::{
    cause::{Cause, CauseGroup, Diagnosis, Failure},
    text,
    time::Time,
};

/// A stay in one state. A job that is resumed and paused again is in a new phase.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phase {
    pub state: State,
    pub since: Option<Time>,
}

impl Phase {
    /// A reply that leaves out the state time says nothing against the one that is known.
    pub(crate) fn completed_by(self, known: &Self) -> Self {
        Self {
            since: self
                .since
                .or(known.since.filter(|_| self.state == known.state)),
            ..self
        }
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

/// Something that was read, and when its request was sent.
#[derive(Debug, Clone)]
pub(crate) struct Dated<T> {
    pub value: T,
    pub sent: Time,
}

/// What a read of the job itself adds to a row of the list.
#[derive(Debug, Clone)]
pub(crate) struct Status {
    pub answered: Time,
    pub requested: Option<State>,
    
}

/// The errors of a job since it began to run.
#[derive(Debug, Clone, Default)]
pub(crate) struct RecentErrors {
    pub groups: Vec<CauseGroup>,
    pub has_shortage: bool,
}

/// What is known of the job's present phase only.
#[derive(Debug, Default)]
pub(crate) struct PhaseFacts {
    pub status: Option<Dated<Status>>,
    /// The service's verdict on the four limits, as the latest reply in each view had it.
    pub pausable: enum_map::EnumMap<limits::View, Option<Dated<Option<bool>>>>,
    pub has_read_details: bool,
    pub diagnosis: Option<Dated<Diagnosis>>,
    /// The cause that was read while the job was pausing, which stands in until the messages are read again.
    pub cause_while_pausing: Option<Diagnosis>,
    pub stages: Option<Dated<Vec<Stage>>>,
    pub usage: Option<Dated<Usage>>,
    pub recent_errors: Option<Dated<RecentErrors>>,
    /// When this console asked for the pause that the job is in.
    pub paused_here: Option<Time>,
    /// The list left the job out, or a reply contradicted a newer one: only the job itself can tell.
    pub is_in_doubt: bool,
    /// Since when reads of the job itself have given an older phase than this one.
    pub contradicted_since: Option<Time>,
}

/// What is read about some jobs only.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub details: Option<Dated<Details>>,
    pub retention: Retention,
    pub of_phase: PhaseFacts,
}

#[derive(Debug)]
pub struct Job {
    pub key: JobKey,
    pub summary: Summary,
    pub family: Family,
    /// When the state was last known to be right, by the local clock.
    pub confirmed_at: Time,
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
            (self.family, self.search_text) = Self::index_terms(&self.key, &summary.name);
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
    pub fn run_time(&self) -> Option<chrono::TimeDelta> {
        Some(self.phase().since.filter(|_| !self.state().is_live())? - self.started()?)
    }

    pub fn details(&self) -> Option<&Details> {
        Some(&self.facts.as_ref()?.details.as_ref()?.value)
    }

    pub fn retention(&self) -> &Retention {
        self.facts
            .as_ref()
            .map_or(&Retention::Unread, |facts| &facts.retention)
    }

    /// What the messages say about its pause or failure, once they have all been read.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        let facts = self.phase_facts()?;
        facts
            .diagnosis
            .as_ref()
            .map(|diagnosis| &diagnosis.value)
            .or(facts.cause_while_pausing.as_ref())
    }

    /// The errors that paused or failed it. A pause made here is not put down to errors, unless Dataflow does so.
    pub fn failure(&self) -> Option<&Failure> {
        self.diagnosis()?
            .failure()
            .filter(|failure| failure.is_confirmed || self.paused_here().is_none())
    }

    /// `None` until its messages have been read.
    pub fn paused_itself(&self) -> Option<bool> {
        self.diagnosis().map(|_| self.failure().is_some())
    }

    pub fn cause(&self) -> Option<&Cause> {
        self.failure().map(|failure| &failure.cause)
    }

    /// When this console asked for the pause that the job is in, by the service's clock.
    pub fn paused_here(&self) -> Option<Time> {
        self.phase_facts()?.paused_here
    }

    pub fn usage(&self) -> Option<&Usage> {
        Some(&self.phase_facts()?.usage.as_ref()?.value)
    }

    /// The stages that are real work, finished ones first.
    pub fn stages(&self) -> Option<&[Stage]> {
        Some(&self.phase_facts()?.stages.as_ref()?.value)
    }

    /// The change that is under way, by whoever asked for it.
    pub fn requested(&self) -> Option<Action> {
        let requested = self
            .status()?
            .value
            .requested
            .as_ref()
            .filter(|state| *state != self.state())?;
        let action = Action::ALL
            .into_iter()
            .find(|action| action.requested_state() == *requested)?;
        Some(action).filter(|action| (*action, self.state()) != (Action::Pause, &State::Paused))
    }

    pub(crate) fn status(&self) -> Option<&Dated<Status>> {
        self.phase_facts()?.status.as_ref()
    }

    pub(crate) fn was_read_since(&self, time: Time) -> bool {
        self.status().is_some_and(|status| status.sent >= time)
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
