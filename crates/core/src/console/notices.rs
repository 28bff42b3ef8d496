//! What the user is told about a job in a few words, and about what could not be read.

use super::{Console, Part};
use crate::{
    Action, Job, ProjectId, State,
    action::Blocked,
    api::{Fault, Problem},
    sync::{MAX_JOBS, Read},
    text,
};

/// Something that the user must know about the list.
#[derive(Debug, Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub next: Next,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Nothing,
    /// An open page tries again by itself.
    Retry,
    SignIn,
}

impl Console {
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

    /// What the tab's title begins with. A tab that can't read its jobs must not look like one with none paused.
    pub fn title_prefix(&self, projects: &[ProjectId]) -> String {
        let is_half_loaded = self.reads_heads_only && self.is_too_old(self.clock.now() - self.opened);
        let is_current = !is_half_loaded && !self.freshness(projects).is_stale && self.notices(projects).is_empty();
        match (self.paused().count(), is_current) {
            (0, true) => String::new(),
            (0, false) => "(not current) ".into(),
            (paused, true) => format!("({paused} paused) "),
            (paused, false) => format!("({paused} paused, not current) "),
        }
    }

    pub fn notices(&self, projects: &[ProjectId]) -> Vec<Notice> {
        let mut notices = self.failed_lists(projects);
        let mut add = |next, text| notices.push(Notice { text, next });
        for project in projects.iter().filter_map(|id| self.project(id)) {
            let id = &project.id;
            let history_problem = self.pacing.problem(&Read::History(id.clone()));
            if let Some(problem) = history_problem.filter(|_| !project.is_complete() && self.list_problem(id).is_none())
            {
                let cause = problem.explain(id);
                add(Next::Retry, format!("Older jobs of {id} could not be read, and may include paused ones. {cause}"));
            }
            let incomplete = format!("The list of {id} is incomplete");
            let regions = project.failed_regions().join(", ");
            if !regions.is_empty() {
                add(Next::Retry, format!("{incomplete}: {regions} did not answer."));
            }
            if project.unreadable() > 0 {
                let jobs = text::count(project.unreadable(), "job");
                let advice = "Look in Google's console.";
                add(
                    Next::Nothing,
                    format!("{incomplete}: {jobs} came in a form that the console can't read. {advice}"),
                );
            }
        }
        if self.jobs.is_full {
            let limit = text::count(MAX_JOBS, "job");
            add(
                Next::Nothing,
                format!("The console holds at most {limit}. It leaves out ended jobs, never live ones."),
            );
        }
        if self.update_needs_sign_in && !notices.iter().any(|notice| notice.next == Next::SignIn) {
            notices.insert(0, Notice { text: Problem::from(Fault::SignInExpired).cause(), next: Next::SignIn });
        }
        notices
    }

    /// Projects that fail for one reason share a notice.
    fn failed_lists(&self, projects: &[ProjectId]) -> Vec<Notice> {
        let mut failures: Vec<(Fault, String, String)> = Vec::new();
        for (id, problem) in projects.iter().filter_map(|id| Some((id, self.list_problem(id)?))) {
            let explanation = problem.explain(id);
            match failures.iter_mut().find(|(_, other, _)| *other == explanation) {
                Some((.., ids)) => *ids = format!("{ids}, {id}"),
                None => failures.push((problem.fault, explanation, id.to_string())),
            }
        }
        let notice = |(fault, explanation, ids)| Notice {
            text: format!("Could not read {ids}. {explanation}"),
            next: match fault {
                Fault::SignInExpired => Next::SignIn,
                // Its message may end in a command to copy.
                Fault::Proxy | Fault::ApiDisabled => Next::Nothing,
                _ => Next::Retry,
            },
        };
        failures.into_iter().map(notice).collect()
    }
}
