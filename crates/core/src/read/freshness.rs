//! How far what has been read can be trusted.

use chrono::TimeDelta;

use super::{Pace, Part, Read, Store, project::Project};
use crate::{
    job::{Job, ProjectId},
    time::Time,
};

/// A refresh that is late by less than this, as a slow one is, makes nothing stale.
const GRACE: TimeDelta = TimeDelta::seconds(50);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Freshness {
    /// The age of the oldest project's list. `None` while none has been read.
    pub age: Option<TimeDelta>,
    pub is_stale: bool,
    /// The projects that have neither answered nor failed yet.
    pub unread: Vec<ProjectId>,
    /// Some project has answered, and its older jobs are still being read.
    pub is_reading_history: bool,
    /// No paused job can be missing.
    pub has_all_paused: bool,
    /// No job at all can be missing, so a count is more than a lower bound.
    pub has_all_jobs: bool,
    /// The oldest ended jobs were dropped to keep within the cap.
    pub is_cut: bool,
}

/// A project, or one region of it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Place {
    pub project: ProjectId,
    pub region: Option<String>,
}

impl Store {
    pub(crate) fn freshness(&self, projects: &[ProjectId], pace: Pace, now: Time) -> Freshness {
        let projects = || projects.iter().filter_map(|id| self.projects.get(id));
        let age = projects()
            .filter_map(Project::refreshed_at)
            .min()
            .map(|oldest| now - oldest);
        let is_failing = |project: &&Project| self.list_problem(&project.id).is_some();
        let (read, unread): (Vec<_>, Vec<_>) =
            projects().partition(|project| project.refreshed_at().is_some());
        Freshness {
            age,
            is_stale: age.is_some_and(|age| is_too_old(age, pace)) || read.iter().any(is_failing),
            unread: unread
                .into_iter()
                .filter(|project| !is_failing(project))
                .map(|project| project.id.clone())
                .collect(),
            is_reading_history: read.iter().any(|project| project.owes_history()),
            has_all_paused: projects().all(|project| self.has_all_paused_of(&project.id)),
            is_cut: self.is_cut(),
            has_all_jobs: !self.is_cut()
                && projects().all(|project| self.has_all_jobs_of(&project.id)),
        }
    }

    /// The age of a live job's state, if it may no longer be right.
    pub(crate) fn staleness(&self, job: &Job, pace: Pace, now: Time) -> Option<TimeDelta> {
        let (age, project) = (now - job.confirmed_at, job.key.project());
        let is_unheard = || {
            self.list_problem(project).is_some()
                || (job.is_in_doubt() && self.problem(Part::Status, &job.key).is_some())
                || self
                    .projects
                    .get(project)
                    .is_some_and(|project| project.missed_in_last_refresh(job.key.region()))
        };
        // While the list fails, reads of the job itself may keep it current.
        let is_followed = job.was_read_since(now - TimeDelta::seconds(2));
        (job.state().is_live() && (is_too_old(age, pace) || (!is_followed && is_unheard())))
            .then_some(age)
    }

    /// Whether every live job has been listed, other than paused ones that may sort further down.
    pub(crate) fn has_refreshed(&self, project: &ProjectId) -> bool {
        self.projects
            .get(project)
            .is_some_and(|project| project.refreshed_at().is_some())
    }

    pub(crate) fn has_all_paused_of(&self, id: &ProjectId) -> bool {
        self.has_paused_of_regions_that_answered(id) && self.failed_regions(id).is_empty()
    }

    pub(crate) fn has_paused_of_regions_that_answered(&self, id: &ProjectId) -> bool {
        let audit = self.backoff.failed_read(&Read::History(id.clone()));
        let audit_keeps_failing = audit.is_some_and(|audit| audit.failures > 3);
        self.projects.get(id).is_some_and(|project| {
            project.refreshed_at().is_some()
                && project.unreadable() == 0
                && (self.paused_position.is_with_live() || !project.owes_history())
                && !(self.paused_position.may_be_last() && audit_keeps_failing)
        })
    }

    pub(crate) fn has_all_jobs_of(&self, id: &ProjectId) -> bool {
        self.has_all_paused_of(id)
            && self
                .projects
                .get(id)
                .is_some_and(|project| !project.owes_history())
    }

    pub(crate) fn failed_regions(&self, project: &ProjectId) -> Vec<&str> {
        self.projects
            .get(project)
            .into_iter()
            .flat_map(Project::failed_regions)
            .collect()
    }

    /// How many of the project's jobs came in a form that could not be read.
    pub(crate) fn unreadable_jobs(&self, project: &ProjectId) -> usize {
        self.projects.get(project).map_or(0, Project::unreadable)
    }

    /// When the last refresh began after which no paused job could be missing, by the local clock.
    pub(crate) fn last_complete_read(&self, project: &ProjectId) -> Option<Time> {
        self.projects.get(project)?.last_complete_read
    }

    /// When the project's present stretch of complete reads began.
    pub(crate) fn first_complete_read(&self, project: &ProjectId) -> Option<Time> {
        self.projects.get(project)?.first_complete_read
    }

    /// Since when a job could have paused unseen in this project.
    pub(crate) fn unread_since(&self, project: &ProjectId) -> Option<Time> {
        self.projects
            .get(project)
            .map(|project| project.last_complete_read.unwrap_or(project.added))
    }

    /// The regions of an unread project that are to blame, or else the project as a whole.
    pub(crate) fn unread_places(&self, project: &ProjectId) -> Vec<Place> {
        let place = |region: Option<&str>| Place {
            project: project.clone(),
            region: region.map(String::from),
        };
        match self.failed_regions(project).as_slice() {
            regions @ [_, ..] if self.list_problem(project).is_none() => {
                regions.iter().map(|region| place(Some(region))).collect()
            }
            _ => vec![place(None)],
        }
    }
}

fn is_too_old(age: TimeDelta, pace: Pace) -> bool {
    pace.refresh_interval()
        .is_some_and(|interval| age > interval + GRACE)
}
