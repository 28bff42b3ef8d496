//! When a resume goes wrong, the unsent resumes that would go wrong alike are held back.

use serde::{Deserialize, Serialize};

use super::{
    Entry, Outcome, Run,
    entry::Step,
    gradual::{Needs, Scope},
};
use crate::{
    cause::Shortage,
    job::{Job, JobKey},
    read::Store,
    time::Time,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trouble {
    pub job: JobKey,
    pub name: String,
    pub kind: TroubleKind,
    pub(super) scope: Scope,
    pub(super) at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TroubleKind {
    Failed,
    NoMachines,
    NoQuota,
    PausedAgain,
    SameError,
    SlowToStart,
    Unreadable,
}

impl Trouble {
    pub(super) fn new(entry: &Entry, kind: TroubleKind, scope: Scope, at: Time) -> Self {
        Self {
            job: entry.job.clone(),
            name: entry.name.clone(),
            kind,
            scope,
            at,
        }
    }

    /// Whether it says that machines may be lacking, and not that an error is still there.
    pub(super) fn is_shortage(&self) -> bool {
        !matches!(self.scope, Scope::Cause(_))
    }
}

/// Dataflow words a shortage in many ways. Unless it names the quota, either may have run out.
fn of_shortage(shortage: Option<Shortage>, needs: &Needs) -> Vec<(TroubleKind, Scope)> {
    let pool = Scope::Pool(needs.pool.clone());
    let project = Scope::Project(needs.project.clone());
    match shortage {
        Some(Shortage::Quota) => vec![(TroubleKind::NoQuota, project)],
        Some(Shortage::Stockout) => vec![(TroubleKind::NoMachines, pool)],
        Some(Shortage::Unexplained) => vec![
            (TroubleKind::NoMachines, pool),
            (TroubleKind::NoMachines, project),
        ],
        None => vec![(TroubleKind::Failed, pool), (TroubleKind::Failed, project)],
    }
}

impl Entry {
    fn troubles(&self, needs: &Needs, job: &Job) -> Vec<(TroubleKind, Scope)> {
        let old_cause = Scope::Cause(needs.cause);
        let new_cause = job.cause().map(|cause| Scope::Cause(Some(cause.group)));
        match (&self.step, self.outcome()) {
            (Step::Watched { .. }, Some(Outcome::Failed)) => match job.failure() {
                _ if job.diagnosis().is_unread() => Vec::new(),
                Some(failure) if failure.is_of_work_item() => new_cause
                    .into_iter()
                    .map(|scope| (TroubleKind::SameError, scope))
                    .collect(),
                failure => of_shortage(failure.and_then(|failure| failure.cause.shortage), needs),
            },
            (Step::Watched { .. }, Some(Outcome::PausedAgain)) => {
                let causes = [old_cause].into_iter().chain(new_cause);
                causes
                    .map(|scope| (TroubleKind::PausedAgain, scope))
                    .collect()
            }
            (Step::Running(_), _) => match job.startup().value() {
                // Even a job that got some workers may have taken the last.
                Some(startup) if startup.shortage.is_some() => of_shortage(startup.shortage, needs),
                Some(startup)
                    if startup
                        .errors
                        .iter()
                        .any(|group| Some(*group) == needs.cause) =>
                {
                    vec![(TroubleKind::SameError, old_cause)]
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}

impl Run {
    /// Tells whether any was new.
    pub(super) fn note_troubles(&mut self, store: &Store, now: Time) -> bool {
        let mut found = Vec::new();
        for entry in self.entries.iter().filter(|entry| !entry.has_ended()) {
            let (Some(needs), Some(job)) = (&entry.needs, store.find(&entry.job)) else {
                continue;
            };
            for (kind, scope) in entry.troubles(needs, job) {
                // What two projects meet in one place may be the region's doing, whatever it is called.
                let mut earlier = self.troubles.iter().chain(&found);
                let is_second = kind == TroubleKind::NoQuota
                    && earlier.any(|other: &Trouble| {
                        other.kind == kind
                            && other.job.region() == entry.job.region()
                            && other.job.project() != entry.job.project()
                    });
                if is_second {
                    found.push(Trouble::new(
                        entry,
                        kind,
                        Scope::Pool(needs.pool.clone()),
                        now,
                    ));
                }
                found.push(Trouble::new(entry, kind, scope, now));
            }
        }
        let before = self.troubles.len();
        found
            .into_iter()
            .for_each(|trouble| self.note_trouble(trouble));
        self.troubles.len() > before
    }

    pub(super) fn note_trouble(&mut self, trouble: Trouble) {
        if !self
            .troubles
            .iter()
            .any(|known| known.job == trouble.job && known.scope == trouble.scope)
        {
            self.troubles.push(trouble);
        }
    }

    /// Another run's trouble counts only if the person could not see it before opening the confirmation.
    pub(super) fn heeds(&self, trouble: &Trouble, is_own: bool) -> bool {
        is_own || (trouble.at > self.planned && trouble.scope != Scope::Cause(None))
    }
}
