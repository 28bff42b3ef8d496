//! What the user is told about a job in a few words, and about what could not be read.

use itertools::Itertools;

use super::Console;
use crate::{
    api::{Fault, Problem},
    job::{Action, Blocked, Job, ProjectId, Retention, State},
    read::Part,
    text,
};

/// Something that makes the list less than the whole truth.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Notice {
    pub text: String,
    pub next: Next,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Next {
    Nothing,
    /// A console that goes on running tries again by itself.
    Retry,
    SignIn,
}

impl Console {
    /// Why the job paused or failed, or why it can't be paused.
    pub fn remark(&self, job: &Job) -> Option<String> {
        let unread = |part, what: &str| match self.store().problem(part, &job.key) {
            Some(problem) => format!("Its {what} could not be read. {}", problem.cause()),
            None => format!("Reading its {what}…"),
        };
        let diagnosis = || {
            job.diagnosis().map_or_else(
                || unread(Part::Cause, "messages"),
                |diagnosis| diagnosis.headline(),
            )
        };
        Some(match job.state() {
            State::Paused | State::Pausing | State::Failed if job.cause().is_some() => diagnosis(),
            State::Paused if job.paused_here().is_some() => "Paused from this browser".into(),
            State::Paused | State::Failed => diagnosis(),
            State::Pausing => "Can be resumed once it is paused".into(),
            State::Running => match self.store().check(Action::Pause, job).err()? {
                Blocked::LimitsUnread => unread(Part::Details, "limits"),
                Blocked::Requested(_) => return None,
                reason => format!("Can't pause: {reason}"),
            },
            _ => return None,
        })
    }

    /// What is not known about the job's temp files, or what a rule may do to them at a time that is not known.
    pub fn retention_caveat(&self, job: &Job) -> Option<String> {
        match job.retention() {
            Retention::Unchecked(bucket) => {
                let why = self
                    .store()
                    .bucket_problem(bucket)
                    .map(|problem| match problem.fault {
                        Fault::Permission => {
                            ": reading them needs roles/storage.legacyBucketReader".into()
                        }
                        _ => format!(". {}", problem.cause().trim_end_matches('.')),
                    });
                Some(format!(
                    "The rules of the bucket {bucket} were not checked{}",
                    why.unwrap_or_default()
                ))
            }
            Retention::Deleted(deletion) if deletion.at.is_none() => Some(format!(
                "A rule of the bucket {} may delete its temp files",
                deletion.bucket
            )),
            _ => None,
        }
    }

    /// What has been asked of the job and has not come about, to stand beside its real state.
    pub fn pending(&self, job: &Job) -> Option<String> {
        let is_on_its_way = matches!(
            job.state(),
            State::Cancelling | State::Draining | State::Pausing
        );
        match (self.runs.under_way(&job.key), job.requested()) {
            (Some((action, crate::run::Step::Waiting)), _) => {
                Some(format!("waiting to {}", action.slug()))
            }
            (Some((action, crate::run::Step::Sending | crate::run::Step::InDoubt)), _) => {
                Some(format!("sending {}", action.slug()))
            }
            (Some((action, _)), _)
                if !is_on_its_way
                    || (action == Action::Cancel && *job.state() != State::Cancelling) =>
            {
                Some(format!("{} requested", action.slug()))
            }
            (None, Some(action))
                if !is_on_its_way
                    || (action == Action::Cancel && *job.state() != State::Cancelling) =>
            {
                Some(format!("someone asked to {}", action.slug()))
            }
            _ => None,
        }
    }

    pub fn notices(&self, projects: &[ProjectId]) -> Vec<Notice> {
        let (store, mut notices) = (self.store(), self.failed_lists(projects));
        let mut add = |next, text| notices.push(Notice { text, next });
        for id in projects {
            if let Some(problem) = store
                .history_problem(id)
                .filter(|_| !store.has_all_jobs_of(id) && store.list_problem(id).is_none())
            {
                let may_hide = if store.has_all_paused_of(id) {
                    ""
                } else {
                    ", and may include paused ones"
                };
                add(
                    Next::Retry,
                    format!(
                        "Older jobs of {id} could not be read{may_hide}. {}",
                        problem.explain(id)
                    ),
                );
            }
            if store.unreadable_jobs(id) > 0 {
                let jobs = text::count(store.unreadable_jobs(id), "job");
                add(
                    Next::Nothing,
                    format!(
                        "The list of {id} is incomplete: {jobs} came in a form that the console can't read. Look in Google's console."
                    ),
                );
            }
        }
        let gaps = projects
            .iter()
            .map(|id| (store.failed_regions(id), id))
            .filter(|(regions, _)| !regions.is_empty());
        for (regions, ids) in gaps.into_group_map().into_iter().sorted() {
            add(
                Next::Retry,
                format!(
                    "The list of {} is incomplete: {} did not answer.",
                    text::list(ids, ProjectId::MAX_COUNT),
                    regions.join(", ")
                ),
            );
        }
        if self.update_needs_sign_in && !notices.iter().any(|notice| notice.next == Next::SignIn) {
            notices.insert(
                0,
                Notice {
                    text: Problem::from(Fault::SignInExpired).cause(),
                    next: Next::SignIn,
                },
            );
        }
        notices
    }

    /// Projects that fail for one reason share a notice.
    fn failed_lists(&self, projects: &[ProjectId]) -> Vec<Notice> {
        let failures = projects.iter().filter_map(|id| {
            let problem = self.store().list_problem(id)?;
            let next = match problem.fault {
                Fault::SignInExpired | Fault::ScopeDeclined => Next::SignIn,
                // Its advice may end in a command to copy.
                Fault::Proxy | Fault::ApiDisabled => Next::Nothing,
                _ => Next::Retry,
            };
            Some(((problem.explain(id), next), id))
        });
        let groups = failures
            .into_group_map()
            .into_iter()
            .sorted_by_key(|(_, ids)| ids[0]);
        groups
            .map(|((explanation, next), ids)| Notice {
                text: format!(
                    "Could not read {}. {explanation}",
                    text::list(ids, ProjectId::MAX_COUNT)
                ),
                next,
            })
            .collect()
    }
}
