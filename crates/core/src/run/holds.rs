//! When a resume goes wrong, the unsent resumes that would go wrong alike are held back.

use chrono::TimeDelta;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Entry, Outcome, Run, RunId, Runs, Step};
use crate::{cause::CauseGroup, job::JobKey, read::Store, time::Time};

/// For this long a confirmation warns of a region in which a resume went wrong.
const STILL_TROUBLED: TimeDelta = TimeDelta::hours(1);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Scope {
    Region(String),
    /// `None` is the run's jobs that show no cause.
    Cause(Option<CauseGroup>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Hold {
    job: JobKey,
    scope: Scope,
    at: Time,
    reason: String,
}

impl Entry {
    /// What has gone wrong since the job was resumed. No wording is relied on to tell why a job failed.
    fn troubles(&self, store: &Store) -> Vec<(Scope, &'static str)> {
        let (job, old_cause) = (store.find(&self.job), self.unsaved.resuming.cause);
        let region = || Scope::Region(self.job.region().into());
        match self.outcome() {
            Some(Outcome::Failed) => vec![(
                region(),
                "failed after its resume, and the region may be out of machines",
            )],
            Some(Outcome::PausedAgain) => {
                let new_cause = job
                    .and_then(|job| job.cause())
                    .map(|cause| Some(cause.group));
                let causes = self
                    .unsaved
                    .resuming
                    .pool
                    .as_ref()
                    .map(|_| old_cause)
                    .into_iter()
                    .chain(new_cause);
                causes
                    .map(|cause| (Scope::Cause(cause), "paused again after its resume"))
                    .collect()
            }
            Some(Outcome::Resumed) => {
                let Some(errors) = job.and_then(|job| job.phase_facts()?.recent_errors.as_ref())
                else {
                    return Vec::new();
                };
                let is_back = old_cause.is_some_and(|cause| errors.value.groups.contains(&cause));
                let shortage = errors
                    .value
                    .has_shortage
                    .then(|| (region(), "got no machines after its resume"));
                is_back
                    .then_some((Scope::Cause(old_cause), "is meeting the same error again"))
                    .into_iter()
                    .chain(shortage)
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Runs {
    /// Each region in which a resume went wrong lately, with what happened.
    pub(super) fn troubled_regions(&self, now: Time) -> impl Iterator<Item = (&str, &str)> {
        let recent = self
            .runs
            .iter()
            .flat_map(|run| &run.holds)
            .filter(move |hold| now - hold.at < STILL_TROUBLED);
        let regions = recent.filter(|hold| matches!(hold.scope, Scope::Region(_)));
        regions
            .map(|hold| (hold.job.region(), hold.reason.as_str()))
            .unique_by(|(region, _)| *region)
    }
}

impl Run {
    pub(super) fn note_troubles(&mut self, store: &Store, now: Time) {
        for entry in &self.entries {
            for (scope, what) in entry.troubles(store) {
                if !self
                    .holds
                    .iter()
                    .any(|hold| hold.job == entry.job && hold.scope == scope)
                {
                    self.holds.push(Hold {
                        job: entry.job.clone(),
                        scope,
                        at: now,
                        reason: format!("{} {what}.", entry.name),
                    });
                    self.unsaved.needs_saving = true;
                }
            }
        }
    }

    /// Trouble that the user could see before opening the confirmation holds nothing back.
    pub(super) fn obey(&mut self, holds: &[(RunId, Hold)]) {
        for (run, hold) in holds {
            let is_own = *run == self.id;
            if is_own || hold.at > self.unsaved.planned {
                self.hold_back(&hold.reason, |entry| match &hold.scope {
                    Scope::Region(region) => entry.job.region() == region,
                    Scope::Cause(cause) => {
                        let resuming = &entry.unsaved.resuming;
                        resuming.pool.is_some()
                            && resuming.cause == *cause
                            && (is_own || cause.is_some())
                    }
                });
            }
        }
    }

    pub(super) fn hold_back(&mut self, reason: &str, is_concerned: impl Fn(&Entry) -> bool) {
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.step == Step::Waiting && is_concerned(entry))
        {
            entry.end(Outcome::HeldBack, reason);
        }
    }
}
