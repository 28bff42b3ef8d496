//! How far what is on screen can be trusted: its age, and what could not be read.

use chrono::TimeDelta;

use super::Console;
use crate::{
    Action, Job, JobKey, ProjectId, State,
    action::Blocked,
    api::{Fault, Problem},
    sync::{MAX_JOBS, Project, Read},
    text,
};

/// One refresh that is late does not make a row stale.
const GRACE: TimeDelta = TimeDelta::seconds(25);

/// Something that the user must know about the list.
#[derive(Debug, Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub needs_sign_in: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Freshness {
    /// The age of the oldest project's list. `None` while none has been read.
    pub age: Option<TimeDelta>,
    pub is_stale: bool,
    /// A project has neither answered nor failed yet.
    pub is_loading: bool,
    /// Older jobs are still being read.
    pub is_partial: bool,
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
    fn project(&self, id: &ProjectId) -> Option<&Project> {
        self.projects.iter().find(|project| project.id == *id)
    }

    fn list_problem(&self, project: &ProjectId) -> Option<&Problem> {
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
            is_loading: projects().any(|project| project.refreshed_at().is_none() && !is_failing(project)),
            is_partial: projects().any(|project| project.refreshed_at().is_some() && !project.is_complete()),
        }
    }

    fn is_too_old(&self, age: TimeDelta) -> bool {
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

    /// The few words beside a job: why it paused, or why it can't be paused.
    pub fn remark(&self, job: &Job) -> String {
        let unread = |part, what: &str| match self.problem(part, &job.key) {
            Some(problem) => format!("Its {what} could not be read. {}", problem.cause()),
            None => format!("Reading its {what}…"),
        };
        match (job.state(), self.check(Action::Pause, job)) {
            (State::Paused, _) => {
                job.diagnosis().map_or_else(|| unread(Part::Cause, "messages"), |diagnosis| diagnosis.headline())
            }
            (State::Pausing, _) => "Can be resumed once it is paused".into(),
            (State::Running, Err(Blocked::LimitsUnread)) => unread(Part::Details, "limits"),
            (State::Running, Err(Blocked::ReadOnly | Blocked::UnderWay(_))) => String::new(),
            (State::Running, Err(reason)) => format!("Can't pause: {reason}"),
            _ => job.diagnosis().map(|diagnosis| diagnosis.headline()).unwrap_or_default(),
        }
    }

    pub fn notices(&self, projects: &[ProjectId]) -> Vec<Notice> {
        let notice = |text| Notice { text, needs_sign_in: false };
        let mut notices = Vec::new();
        // Projects that fail for one reason share a notice.
        let mut failures: Vec<(&Problem, String, Vec<&str>)> = Vec::new();
        for project in projects.iter().filter_map(|id| self.project(id)) {
            let id = &project.id;
            if let Some(problem) = self.list_problem(id) {
                let description = problem.describe(id);
                match failures.iter_mut().find(|(_, other, _)| *other == description) {
                    Some((.., ids)) => ids.push(id.as_str()),
                    None => failures.push((problem, description, vec![id.as_str()])),
                }
            } else if let Some(problem) =
                self.pacing.problem(&Read::History(id.clone())).filter(|_| !project.is_complete())
            {
                notices.push(notice(format!(
                    "Older jobs of {id} could not be read, and paused ones may be among them. {}",
                    problem.describe(id)
                )));
            }
            let regions = project.failed_regions().join(", ");
            if !regions.is_empty() {
                notices.push(notice(format!(
                    "The list of {id} is incomplete: {regions} did not answer. The console keeps trying."
                )));
            }
            if project.unreadable() > 0 {
                let jobs = text::count(project.unreadable(), "job");
                notices.push(notice(format!("The list of {id} is incomplete: {jobs} came in a form that the console can't read. Look in Google's console.")));
            }
        }
        for (problem, description, ids) in failures.into_iter().rev() {
            let text = format!("Could not read {}. {description}", ids.join(", "));
            notices.insert(0, Notice { text, needs_sign_in: problem.fault == Fault::SignInExpired });
        }
        if self.update_needs_sign_in && !notices.iter().any(|notice| notice.needs_sign_in) {
            notices.insert(0, Notice { text: Problem::from(Fault::SignInExpired).cause(), needs_sign_in: true });
        }
        if self.jobs.is_full {
            let limit = text::count(MAX_JOBS, "job");
            notices.push(notice(format!(
                "The console holds at most {limit}. Some ended jobs are left out; every live job is shown."
            )));
        }
        notices
    }

    /// For a one-off check: whether every paused job has been read in full, or what is missing can't be had.
    pub fn is_settled(&self, attempts: u32) -> bool {
        let has_given_up = |read: Read| {
            self.pacing
                .setback(&read)
                .is_some_and(|setback| setback.failures >= attempts || !setback.problem.is_passing())
        };
        let is_unreachable = |id: &ProjectId| has_given_up(Read::Head(id.clone()));
        let lists = self.projects.iter().all(|project| {
            project.is_complete() || is_unreachable(&project.id) || has_given_up(Read::History(project.id.clone()))
        });
        lists
            && self.paused().filter(|job| job.key.is_addressable() && !is_unreachable(job.key.project())).all(|job| {
                (job.details().is_some() || has_given_up(Read::Details(job.key.clone())))
                    && (job.diagnosis().is_some() || has_given_up(Read::Diagnosis(job.key.clone())))
            })
    }
}
