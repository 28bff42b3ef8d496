//! What makes the list less than the whole truth.

use std::sync::Arc;

use itertools::Itertools;

use super::Console;
use crate::{
    job::ProjectId,
    known::{Fault, Problem},
    sorting::InOrder,
};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Notice {
    ListFailed {
        projects: Vec<ProjectId>,
        problem: Arc<Problem>,
    },
    HistoryFailed {
        project: ProjectId,
        problem: Arc<Problem>,
        may_hide_paused: bool,
    },
    UnreadableJobs {
        project: ProjectId,
        count: usize,
    },
    RegionsFailed {
        projects: Vec<ProjectId>,
        regions: Vec<String>,
    },
    /// An update found that, which reads have not shown yet.
    SignInExpired,
}

/// What comes after a notice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Next {
    Nothing,
    /// A console that goes on running tries again by itself.
    Retry,
    SignIn,
}

impl Notice {
    pub fn next(&self) -> Next {
        match self {
            Self::ListFailed { problem, .. } => match problem.fault {
                Fault::SignInExpired | Fault::ScopeDeclined => Next::SignIn,
                // Its advice may end in a command to copy.
                Fault::Proxy | Fault::ApiDisabled => Next::Nothing,
                _ => Next::Retry,
            },
            Self::HistoryFailed { .. } | Self::RegionsFailed { .. } => Next::Retry,
            Self::UnreadableJobs { .. } => Next::Nothing,
            Self::SignInExpired => Next::SignIn,
        }
    }
}

impl Console {
    /// Projects that fail for one reason share a notice.
    pub fn notices(&self) -> Vec<Notice> {
        let store = self.store();
        let projects = self.projects_in_view();
        let failures = projects
            .iter()
            .filter_map(|id| Some((store.list_problem(id)?.clone(), id.clone())));
        let failures = failures
            .into_group_map()
            .into_iter()
            .in_order_of(|(_, projects)| projects.clone());
        let mut notices: Vec<Notice> = failures
            .into_iter()
            .map(|(problem, projects)| Notice::ListFailed { projects, problem })
            .collect();
        for id in projects {
            if let Some(problem) = store.history_problem(id)
                && !store.has_all_jobs_of(id)
                && store.list_problem(id).is_none()
            {
                let may_hide_paused = !store.has_all_paused_of(id);
                notices.push(Notice::HistoryFailed {
                    project: id.clone(),
                    problem: problem.clone(),
                    may_hide_paused,
                });
            }
            if let count @ 1.. = store.unreadable_jobs(id) {
                notices.push(Notice::UnreadableJobs {
                    project: id.clone(),
                    count,
                });
            }
        }
        let gaps = projects
            .iter()
            .map(|id| (store.failed_regions(id), id.clone()));
        for (regions, projects) in gaps
            .filter(|(regions, _)| !regions.is_empty())
            .into_group_map()
            .into_iter()
            .in_order_of(Clone::clone)
        {
            notices.push(Notice::RegionsFailed {
                projects,
                regions: regions.into_iter().map(String::from).collect(),
            });
        }
        if self.update_needs_sign_in && notices.iter().all(|notice| notice.next() != Next::SignIn) {
            notices.insert(0, Notice::SignInExpired);
        }
        notices
    }
}
