//! How far what is on screen can be trusted.

use chrono::TimeDelta;

use super::Console;
use crate::{
    Job, JobKey, ProjectId,
    api::Problem,
    sync::{Project, Read},
};

/// One refresh that is late does not make a row stale.
const GRACE: TimeDelta = TimeDelta::seconds(25);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Freshness {
    /// The age of the oldest project's list. `None` while none has been read.
    pub age: Option<TimeDelta>,
    pub is_stale: bool,
    /// A project has neither answered nor failed yet.
    pub is_loading: bool,
    /// Older jobs are still being read.
    pub is_partial: bool,
    /// Every job of every project has been read, so a count is more than a lower bound.
    pub is_whole: bool,
}

/// The parts of a job's page that are read apart, and so can fail apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Details,
    Cause,
    Usage,
    Stages,
    Messages,
}

impl Console {
    pub(super) fn project(&self, id: &ProjectId) -> Option<&Project> {
        self.projects.iter().find(|project| project.id == *id)
    }

    pub(super) fn list_problem(&self, project: &ProjectId) -> Option<&Problem> {
        self.pacing.problem(&Read::Head(project.clone())).or(self.pacing.quota_problem())
    }

    pub fn problem(&self, part: Part, job: &JobKey) -> Option<&Problem> {
        let read = match part {
            Part::Details => Read::Details,
            Part::Cause => Read::Diagnosis,
            Part::Usage => Read::Usage,
            Part::Stages => Read::Stages,
            Part::Messages => Read::Feed,
        };
        self.pacing.problem(&read(job.clone()))
    }

    pub fn has_read_all_of(&self, project: &ProjectId) -> bool {
        self.project(project).is_some_and(|project| project.is_complete() && project.failed_regions().is_empty())
    }

    pub(super) fn has_heard_from(&self, project: &ProjectId) -> bool {
        let has_failed = self.list_problem(project).or(self.pacing.problem(&Read::History(project.clone()))).is_some();
        has_failed || self.project(project).is_some_and(Project::is_complete)
    }

    pub fn freshness(&self, projects: &[ProjectId]) -> Freshness {
        let projects = || projects.iter().filter_map(|id| self.project(id));
        let age = projects().filter_map(Project::refreshed_at).min().map(|oldest| self.clock.now() - oldest);
        let is_failing = |project: &Project| self.list_problem(&project.id).is_some();
        Freshness {
            age,
            is_stale: age.is_some_and(|age| self.is_too_old(age))
                || projects().any(|project| project.refreshed_at().is_some() && is_failing(project)),
            is_whole: projects().all(|project| self.has_read_all_of(&project.id) && project.unreadable() == 0),
            is_loading: projects().any(|project| project.refreshed_at().is_none() && !is_failing(project)),
            is_partial: projects().any(|project| project.refreshed_at().is_some() && !project.is_complete()),
        }
    }

    pub(super) fn is_too_old(&self, age: TimeDelta) -> bool {
        age > GRACE && age > self.refresh_interval() + GRACE / 2
    }

    /// The age of a live job's state, if it may no longer be right.
    pub fn staleness(&self, job: &Job) -> Option<TimeDelta> {
        if !job.state().is_live() {
            return None;
        }
        let age = self.clock.now() - job.confirmed_at;
        let project = job.key.project();
        let is_unheard = self.list_problem(project).is_some()
            || (job.is_in_doubt() && self.pacing.problem(&Read::Status(job.key.clone())).is_some())
            || self.project(project).is_some_and(|project| project.missed_in_last_refresh(job.key.region()));
        // While the list fails, reads of the job itself may keep it current.
        let is_followed = job.probed_since(self.clock.now() - TimeDelta::seconds(2));
        (self.is_too_old(age) || (is_unheard && !is_followed)).then_some(age)
    }
}
