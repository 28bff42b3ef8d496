//! The rows that a query gives.

use std::collections::HashMap;

use super::{Query, Search};
use crate::{Action, Console, Job, ProjectId, State, action::Blocked, cause::Finding, job::StateGroup, sync::JobId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Job(JobId),
    /// A heading, by its index in [`Listing::groups`].
    Group(u32),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// Stays the same while jobs come and go.
    pub signature: String,
    pub title: String,
    pub jobs: Vec<JobId>,
}

#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub items: Vec<Item>,
    pub groups: Vec<Group>,
    pub job_count: usize,
    /// By [`StateGroup`], with every filter applied but the one for state.
    pub state_counts: [usize; StateGroup::ALL.len()],
    /// Jobs left out only because their labels have not been read: live ones, then ended ones.
    pub labels_unread: [usize; 2],
    /// Running jobs left out of "can be paused" only because their limits are not known.
    pub limits_unknown: usize,
    /// Paused jobs that pass "expires before" because their deadline is unknown.
    pub deadlines_unknown: usize,
    /// Jobs of a shared link that the service does not list.
    pub linked_missing: usize,
    pub search: Search,
    is_listed: Vec<bool>,
}

impl Listing {
    /// `order` holds every job, sorted by the query's column.
    pub(crate) fn new(console: &Console, projects: &[ProjectId], query: &Query, order: &[JobId]) -> Self {
        let mut listing =
            Self { search: Search::parse(&query.text), is_listed: super::flags(console.jobs()), ..Self::default() };
        listing.filter(console, projects, query);
        listing.items = super::roomy(listing.job_count);
        for &id in order {
            if listing.is_listed[id.index()] {
                listing.items.push(Item::Job(id));
            }
        }
        if query.sort.descending {
            listing.items.reverse();
        }
        if query.by_cause {
            listing.group(console);
        }
        listing
    }

    pub fn contains(&self, id: JobId) -> bool {
        self.is_listed.get(id.index()) == Some(&true)
    }

    pub fn jobs(&self) -> impl Iterator<Item = JobId> {
        self.items.iter().filter_map(|item| item.job())
    }

    pub fn position(&self, id: JobId) -> Option<usize> {
        self.items.iter().position(|item| *item == Item::Job(id))
    }

    /// Goes through the jobs as they lie in memory, which is several times faster than in sorted order.
    fn filter(&mut self, console: &Console, projects: &[ProjectId], query: &Query) {
        let jobs = console.jobs();
        let is_linked = query.only.as_ref().map(|keys| {
            let mut is_linked = super::flags(jobs);
            for key in keys {
                match jobs.id(key) {
                    Some(id) => is_linked[id.index()] = true,
                    None => self.linked_missing += 1,
                }
            }
            is_linked
        });
        let unlisted: Vec<&ProjectId> =
            console.watched_projects().filter(|project| !projects.contains(project)).collect();

        for (id, job) in jobs.iter() {
            let passes = !unlisted.contains(&job.key.project())
                && is_linked.as_ref().is_none_or(|is_linked| is_linked[id.index()])
                && query.kind.is_none_or(|kind| job.summary.kind == Some(kind))
                && (!query.can_pause || *job.state() == State::Running)
                && query.expires_before.is_none_or(|limit| {
                    *job.state() == State::Paused && job.deadline().is_none_or(|deadline| deadline.at < limit)
                });
            if !passes {
                continue;
            }
            let group = job.state().group();
            let is_wanted = query.state.is_none_or(|wanted| wanted == group);
            let matches = self.search.matches(job);
            if let Some(Err(reason)) = query.can_pause.then(|| console.check_limits(Action::Pause, job)) {
                let is_unknown = matches!(reason, Blocked::LimitsUnread | Blocked::LimitsUnknown);
                self.limits_unknown += usize::from(is_unknown && is_wanted && matches != Some(false));
                continue;
            }
            match matches {
                Some(true) => self.state_counts[group as usize] += 1,
                Some(false) => continue,
                None => {
                    self.labels_unread[usize::from(!job.state().is_live())] += usize::from(is_wanted);
                    continue;
                }
            }
            if is_wanted {
                self.is_listed[id.index()] = true;
                self.job_count += 1;
                self.deadlines_unknown += usize::from(query.expires_before.is_some() && job.deadline().is_none());
            }
        }
    }

    /// Each group stands where its first job would. Jobs that are not paused come last.
    fn group(&mut self, console: &Console) {
        let mut is_paused = super::flags(console.jobs());
        for id in console.paused().filter_map(|job| console.jobs().id(&job.key)) {
            is_paused[id.index()] = true;
        }
        let mut groups: Vec<Group> = Vec::new();
        let mut index_of: HashMap<&str, usize> = HashMap::new();
        let mut others = Vec::new();
        for id in self.jobs() {
            let Some(job) = is_paused[id.index()].then(|| console.jobs().get(id)).flatten() else {
                others.push(id);
                continue;
            };
            let (signature, title) = heading(job);
            let index = *index_of.entry(signature).or_insert(groups.len());
            if index == groups.len() {
                groups.push(Group { signature: signature.into(), title: title.into(), jobs: Vec::new() });
            }
            groups[index].jobs.push(id);
        }
        if !others.is_empty() {
            groups.push(Group { signature: String::new(), title: "not paused".into(), jobs: others });
        }
        self.items.clear();
        for (index, group) in (0..).zip(&groups) {
            self.items.push(Item::Group(index));
            self.items.extend(group.jobs.iter().copied().map(Item::Job));
        }
        self.groups = groups;
    }
}

impl Item {
    pub fn job(self) -> Option<JobId> {
        match self {
            Self::Job(id) => Some(id),
            Self::Group(_) => None,
        }
    }
}

fn heading(job: &Job) -> (&str, &str) {
    let title = match job.diagnosis().map(|diagnosis| &diagnosis.finding) {
        Some(Finding::Caused(failure)) => return (&failure.cause.signature, &failure.cause.headline),
        Some(Finding::LastError(..)) => "paused, with errors earlier but no repeated failures",
        Some(Finding::NoError) => "paused with no error",
        None => "paused, messages not read yet",
    };
    (title, title)
}
