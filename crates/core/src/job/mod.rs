//! What the console knows about one job.

mod deadline;
mod key;
pub mod limits;
mod option;
mod state;

pub use deadline::{Bound, Deadline, TimeLeft};
pub(crate) use key::encode;
pub use key::{JobKey, ProjectId};
pub use option::{PauseOption, Sdk};
pub use state::{Kind, STATES, State, StateGroup};

use crate::{Time, cause::Diagnosis, inspect::Usage};

/// A stay in one state. A job that is resumed and paused again is in a new phase.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phase {
    pub state: State,
    pub since: Option<Time>,
}

impl Phase {
    /// A reply that leaves out the state time says nothing against the one that is known.
    pub(crate) fn completed_by(self, known: &Self) -> Self {
        Self { since: self.since.or(known.since.filter(|_| self.state == known.state)), ..self }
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
            name: if self.name.is_empty() { known.name.clone() } else { self.name },
            kind: self.kind.or(known.kind),
            sdk: self.sdk.or(known.sdk),
            phase: self.phase.completed_by(&known.phase),
            created: self.created.or(known.created),
            started: self.started.or(known.started),
        }
    }
}

/// What only a read of the job itself says. Other pipeline options may be secret and are not kept.
#[derive(Debug, Clone, PartialEq)]
pub struct Details {
    pub labels: Vec<(String, String)>,
    /// `None` if the service refused the view that holds the options.
    pub option: Option<PauseOption>,
    pub uses_shuffle: Option<bool>,
    pub temp_directory: Option<String>,
    pub accelerators: Vec<String>,
    /// The service's verdict on the four limits. It holds for `read_in` only.
    pub pausable: Option<bool>,
    pub read_in: Phase,
}

/// What is read about live jobs and opened ones only.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub details: Option<Details>,
    pub diagnosis: Option<Diagnosis>,
    pub usage: Option<(Usage, Time)>,
    /// The change under way, as the job itself reported it.
    pub requested: Option<State>,
    /// When the job itself was last read.
    pub probed_at: Option<Time>,
    /// The list left the job out, or contradicted a newer read: only the job itself can tell.
    pub in_doubt: bool,
}

#[derive(Debug)]
pub struct Job {
    pub key: JobKey,
    pub summary: Summary,
    /// When the state was last known to be right, by the local clock.
    pub confirmed_at: Time,
    /// The request that the summary came from. Replies to earlier ones are out of date.
    pub(crate) read_by: u64,
    /// The last request for the top of the list that returned this job.
    pub(crate) listed_by: u64,
    pub(crate) findings: Option<Box<Findings>>,
}

impl Job {
    pub fn name(&self) -> &str {
        if self.summary.name.is_empty() { self.key.id() } else { &self.summary.name }
    }

    pub fn phase(&self) -> &Phase {
        &self.summary.phase
    }

    pub fn state(&self) -> &State {
        &self.summary.phase.state
    }

    pub fn details(&self) -> Option<&Details> {
        self.findings.as_ref()?.details.as_ref()
    }

    /// The details, if they were read since the state last changed.
    pub fn current_details(&self) -> Option<&Details> {
        self.details().filter(|details| details.read_in == *self.phase())
    }

    /// Why the job is paused or failed, once all its messages have been read.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        self.findings.as_ref()?.diagnosis.as_ref()
    }

    pub fn usage(&self) -> Option<&Usage> {
        self.findings.as_ref()?.usage.as_ref().map(|(usage, _)| usage)
    }

    pub(crate) fn requested(&self) -> Option<&State> {
        self.findings.as_ref()?.requested.as_ref()
    }

    pub(crate) fn probed_at(&self) -> Option<Time> {
        self.findings.as_ref()?.probed_at
    }

    pub(crate) fn probed_since(&self, time: Time) -> bool {
        self.probed_at() >= Some(time)
    }

    pub(crate) fn is_in_doubt(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.in_doubt)
    }

    pub(crate) fn findings_mut(&mut self) -> &mut Findings {
        self.findings.get_or_insert_default()
    }
}
