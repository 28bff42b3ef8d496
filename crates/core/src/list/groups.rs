//! Jobs gathered by cause.

use std::collections::HashMap;

use itertools::Itertools;

use crate::{
    cause::{Cause, CauseGroup},
    job::{Job, ProjectId, State},
    read::{JobId, RECENT_FAILURE, Store},
    sorting::InOrder,
    time::Time,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Heading {
    Cause(CauseGroup),
    NoCause,
    Unread,
    OlderFailures,
    Others,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub heading: Heading,
    /// Its first job's, for a heading that is a cause.
    pub cause: Option<Cause>,
    pub jobs: Vec<JobId>,
}

/// Each group stands where its first job would, except that the jobs with no cause to have come last.
pub(super) fn by_cause(
    store: &Store,
    ids: impl Iterator<Item = JobId>,
    messages_since: Option<Time>,
) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut places: HashMap<Heading, usize> = HashMap::new();
    let mut others = Vec::new();
    for (id, job) in ids.filter_map(|id| Some((id, store.jobs().get(id)?))) {
        let heading = match (job.state(), job.cause()) {
            (State::Failed, _) if job.phase().since < messages_since => Heading::OlderFailures,
            (State::Paused | State::Pausing | State::Failed, Some(cause)) => {
                Heading::Cause(cause.group)
            }
            (State::Paused | State::Pausing | State::Failed, None)
                if !job.diagnosis().is_known() =>
            {
                Heading::Unread
            }
            (State::Paused | State::Pausing | State::Failed, None) => Heading::NoCause,
            _ => {
                others.push(id);
                continue;
            }
        };
        let place = *places.entry(heading).or_insert_with(|| {
            groups.push(Group {
                heading,
                cause: job.cause().cloned(),
                jobs: Vec::new(),
            });
            groups.len() - 1
        });
        groups[place].jobs.push(id);
    }
    groups = groups
        .into_iter()
        .in_order_of(|group| group.heading == Heading::OlderFailures);
    if !others.is_empty() {
        groups.push(Group {
            heading: Heading::Others,
            cause: None,
            jobs: others,
        });
    }
    groups
}

/// A cause that has paused a job, with every job that it has hit.
#[derive(Debug, Clone)]
pub struct SharedCause<'a> {
    pub cause: &'a Cause,
    /// With those that are pausing. The soonest deadline comes first.
    pub paused: Vec<&'a Job>,
    /// In the last day.
    pub failed: Vec<&'a Job>,
}

impl SharedCause<'_> {
    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.paused.iter().chain(&self.failed).copied()
    }
}

/// The causes that two or more jobs share, the one with the most paused jobs first.
pub(crate) fn shared_causes<'a>(
    store: &'a Store,
    projects: &[ProjectId],
    service_now: Time,
) -> Vec<SharedCause<'a>> {
    let by_group = |jobs: &mut dyn Iterator<Item = &'a Job>| {
        jobs.filter_map(|job| Some((job.cause()?.group, job)))
            .filter(|(_, job)| projects.contains(job.key.project()))
            .into_group_map()
    };
    let mut failed = by_group(
        &mut store
            .jobs()
            .failed()
            .take_while(|job| job.phase().since >= Some(service_now - RECENT_FAILURE)),
    );
    let causes =
        by_group(&mut store.jobs().live())
            .into_iter()
            .filter_map(|(group, mut paused)| {
                paused = paused
                    .into_iter()
                    .in_order_of(|job| (job.soonest_deadline(), job.key.clone()));
                Some(SharedCause {
                    cause: paused.first()?.cause()?,
                    paused,
                    failed: failed.remove(&group).unwrap_or_default(),
                })
            });
    let shared = causes.filter(|shared| shared.paused.len() + shared.failed.len() > 1);
    shared.in_order_of(|shared| (std::cmp::Reverse(shared.paused.len()), shared.cause.group))
}
