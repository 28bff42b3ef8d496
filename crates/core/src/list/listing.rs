//! The rows that a query gives. The same query on the same jobs gives the same rows, whatever else has been read.

use std::collections::HashSet;

use enum_map::EnumMap;
use slotmap::SecondaryMap;

use super::{Group, Heading, Query, groups};
use crate::{
    job::{Action, Blocked, Job, JobKey, Kind, ProjectId, State, StateGroup},
    read::{JobId, Part, Place, RECENT_FAILURE, Store, WantedRead},
    search::{Matcher, Needs, Search},
    sorting::InOrder,
    time::Time,
};

/// Each takes a read, so a search looks at the messages of this many failed jobs, and those of the last day.
pub const MESSAGES_OF_LATEST: usize = 200;
/// Likewise it looks at the labels of this many jobs of each kind of ending.
pub const LABELS_OF_LATEST: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Job(JobId),
    Group(Heading),
}

impl Item {
    pub fn job(self) -> Option<JobId> {
        match self {
            Self::Job(id) => Some(id),
            Self::Group(_) => None,
        }
    }
}

/// How many jobs may belong in the list and are not in it, or the other way round.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Gaps {
    /// Their labels, options or messages are being read.
    pub being_read: usize,
    pub unreadable: usize,
    /// They ended too long ago for their labels, or their messages, to be read.
    pub too_old_for_labels: usize,
    pub too_old_for_messages: usize,
    /// They pass "expires before" because their deadline is unknown.
    pub deadlines_unknown: usize,
    /// A shared link names them, and the service does not list them.
    pub linked_missing: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub items: Vec<Item>,
    pub groups: Vec<Group>,
    pub job_count: usize,
    /// With every filter applied but the one for state.
    pub counts: EnumMap<StateGroup, usize>,
    /// Which of those counts may be too low.
    pub is_count_open: EnumMap<StateGroup, bool>,
    pub gaps: Gaps,
    pub search: Search,
    /// Some live job may be missing, for want of its labels, options or messages.
    pub lacks_live_jobs: bool,
    /// Where live jobs could match, and not all have been listed.
    pub unlisted: Vec<Place>,
    /// Projects that were read in full and have no job at all, as a misspelt one may.
    pub empty_projects: Vec<ProjectId>,
    listed: SecondaryMap<JobId, ()>,
}

struct Builder<'a> {
    listing: Listing,
    store: &'a Store,
    query: &'a Query,
    /// The messages of jobs that failed at this time or later are looked at.
    messages_since: Option<Time>,
    wanted: Vec<WantedRead>,
}

impl Listing {
    /// `order` holds every job, sorted by the query's column. Also gives what the listing lacks.
    pub(crate) fn new(
        store: &Store,
        projects: &[ProjectId],
        query: &Query,
        order: &[JobId],
        service_now: Time,
    ) -> (Self, Vec<WantedRead>) {
        let jobs = store.jobs();
        let search = Search::parse(&query.text);
        let is_shown = |job: &&Job| projects.contains(job.key.project());
        let last_day = Some(service_now - RECENT_FAILURE);
        let oldest_of_latest = jobs
            .failed()
            .filter(is_shown)
            .nth(MESSAGES_OF_LATEST - 1)
            .and_then(|job| job.phase().since);
        let mut builder = Builder {
            listing: Self {
                listed: SecondaryMap::with_capacity(jobs.count()),
                ..Self::default()
            },
            store,
            query,
            messages_since: if query.cause.is_some() {
                last_day
            } else {
                last_day.min(oldest_of_latest)
            },
            wanted: Vec::new(),
        };
        builder.filter(projects, &search.matcher(query.command.is_none()));

        let Builder {
            mut listing,
            mut wanted,
            messages_since,
            ..
        } = builder;
        listing.items = Vec::with_capacity(listing.job_count);
        listing.items.extend(
            order
                .iter()
                .filter(|id| listing.listed.contains_key(**id))
                .map(|id| Item::Job(*id)),
        );
        if query.expires_before.is_some() && query.sort.column == super::Column::Deadline {
            listing.items = listing
                .items
                .into_iter()
                .in_order_of(|item| item.job().and_then(|id| jobs.get(id)).map(end_of));
        }
        if query.sort.descending {
            listing.items.reverse();
        }
        if query.by_cause {
            let explained = jobs
                .failed()
                .filter(is_shown)
                .take_while(|job| job.phase().since >= messages_since);
            wanted.extend(
                explained
                    .filter(|job| !job.diagnosis().is_known())
                    .map(|job| WantedRead::new(Part::Cause, &job.key)),
            );
            listing.groups = groups::by_cause(store, listing.jobs(), messages_since);
            let headed = listing.groups.iter().map(|group| {
                [Item::Group(group.heading)]
                    .into_iter()
                    .chain(group.jobs.iter().copied().map(Item::Job))
            });
            listing.items = headed.flatten().collect();
        }
        let unlisted = projects
            .iter()
            .flat_map(|project| unlisted(store, project, &search, query))
            .collect();
        (
            Self {
                search,
                unlisted,
                ..listing
            },
            wanted,
        )
    }

    pub fn contains(&self, id: JobId) -> bool {
        self.listed.contains_key(id)
    }

    pub fn group(&self, heading: Heading) -> Option<&Group> {
        self.groups.iter().find(|group| group.heading == heading)
    }

    pub fn jobs(&self) -> impl Iterator<Item = JobId> {
        self.items.iter().filter_map(|item| item.job())
    }

    pub fn position(&self, id: JobId) -> Option<usize> {
        self.items.iter().position(|item| *item == Item::Job(id))
    }
}

/// When a paused or a running job ends at the soonest, if nobody does anything.
fn end_of(job: &Job) -> Option<Time> {
    match job.state().group() {
        StateGroup::Paused => Some(job.soonest_deadline()),
        _ => job.finish_by().map(|limit| limit.at),
    }
}

fn unlisted(store: &Store, project: &ProjectId, search: &Search, query: &Query) -> Vec<Place> {
    let place = |region: Option<&str>| Place {
        project: project.clone(),
        region: region.map(String::from),
    };
    // Running jobs are at the top of a list, wherever paused ones are.
    let is_listed = match query.command {
        Some(Action::Pause) => store.has_refreshed(project) && store.unreadable_jobs(project) == 0,
        _ => store.has_paused_of_regions_that_answered(project),
    };
    let regions = if is_listed {
        store
            .failed_regions(project)
            .into_iter()
            .map(Some)
            .collect()
    } else {
        vec![None]
    };
    regions
        .into_iter()
        .filter(|region| search.could_match_in(project, *region))
        .map(place)
        .collect()
}

impl Builder<'_> {
    /// Goes through the jobs as they lie in memory, which is several times faster than in sorted order.
    fn filter(&mut self, projects: &[ProjectId], matcher: &Matcher) {
        let jobs = self.store.jobs();
        let query = self.query;
        let linked: Option<HashSet<&JobKey>> =
            query.only.as_ref().map(|keys| keys.iter().collect());
        self.listing.gaps.linked_missing = linked
            .iter()
            .flatten()
            .filter(|key| jobs.id(key).is_none())
            .count();
        let mut wanting_labels: EnumMap<StateGroup, Vec<(JobId, &Job, Needs)>> = EnumMap::default();
        // A project's jobs mostly lie together.
        let mut last_project = None;
        let mut is_shown = false;
        let mut unseen: HashSet<&ProjectId> = projects.iter().collect();
        for (id, job) in jobs.iter() {
            let project = job.key.project();
            if last_project.replace(project) != Some(project) {
                is_shown = projects.contains(project);
                unseen.remove(project);
            }
            let passes = is_shown
                && linked
                    .as_ref()
                    .is_none_or(|linked| linked.contains(&job.key))
                && (query.command.is_none() || job.state().is_live())
                && query.kind.is_none_or(|kind| job.summary.kind == Some(kind))
                && (!query.can_pause || *job.state() == State::Running)
                && (query.cause.is_none()
                    || matches!(job.state(), State::Paused | State::Pausing | State::Failed));
            let needs = if passes { matcher.needs(job) } else { None };
            let Some(needs) = needs else { continue };
            if !self.may_expire(job) {
                continue;
            }
            let needs = Needs {
                cause: needs.cause || query.cause.is_some(),
                ..needs
            };
            match job.state() {
                State::Failed if needs.cause && job.phase().since < self.messages_since => {
                    self.listing.gaps.too_old_for_messages +=
                        usize::from(self.is_wanted(job) && query.cause.is_none());
                }
                state if needs.details && !state.is_live() => {
                    wanting_labels[state.group()].push((id, job, needs))
                }
                _ => self.judge(id, job, needs, matcher),
            }
        }
        let is_empty = |id: &&ProjectId| {
            unseen.contains(id) && self.store.has_all_jobs_of(id) && !self.store.is_cut()
        };
        self.listing.empty_projects = projects.iter().filter(is_empty).cloned().collect();
        for (group, mut ended) in wanting_labels {
            if ended.len() > LABELS_OF_LATEST {
                ended.select_nth_unstable_by_key(LABELS_OF_LATEST, |(_, job, _)| {
                    (std::cmp::Reverse(job.summary.created), &job.key)
                });
                self.listing.gaps.too_old_for_labels +=
                    if query.state.is_none_or(|wanted| wanted == group) {
                        ended.len() - LABELS_OF_LATEST
                    } else {
                        0
                    };
                self.listing.is_count_open[group] = true;
                ended.truncate(LABELS_OF_LATEST);
            }
            ended = ended
                .into_iter()
                .in_order_of(|(_, job, _)| std::cmp::Reverse(job.summary.created));
            ended
                .into_iter()
                .for_each(|(id, job, needs)| self.judge(id, job, needs, matcher));
        }
    }

    fn is_wanted(&self, job: &Job) -> bool {
        self.query
            .state
            .is_none_or(|wanted| wanted == job.state().group())
    }

    fn may_expire(&mut self, job: &Job) -> bool {
        let Some(limit) = self.query.expires_before else {
            return true;
        };
        let may_expire = job.may_expire_before(limit);
        if *job.state() == State::Running && job.summary.kind != Some(Kind::Streaming) {
            self.wanted.extend(Store::deadline_reads(job));
            if !may_expire && job.is_awaiting_deadline() {
                self.leave_open(job, true);
            }
        }
        may_expire
    }

    fn judge(&mut self, id: JobId, job: &Job, needs: Needs, matcher: &Matcher) {
        let is_match = needs == Needs::default()
            || (matcher.matches(job)
                && self
                    .query
                    .cause
                    .is_none_or(|group| job.cause().is_some_and(|cause| cause.group == group)));
        if !is_match {
            let parts = [
                (Part::Details, needs.details, job.details().map(drop)),
                (Part::Cause, needs.cause, job.diagnosis().map(drop)),
            ];
            let lacking: Vec<_> = parts
                .iter()
                .filter(|(_, is_needed, read)| *is_needed && !read.is_known())
                .collect();
            if !lacking.is_empty() {
                self.leave_open(job, lacking.iter().all(|(.., read)| read.is_unread()));
                if self.is_wanted(job) {
                    self.wanted.extend(
                        lacking
                            .iter()
                            .map(|(part, ..)| WantedRead::new(*part, &job.key)),
                    );
                }
            }
            return;
        }
        match self
            .query
            .can_pause
            .then(|| self.store.check(Action::Pause, job))
        {
            Some(Err(Blocked::LimitsUnread)) => {
                self.leave_open(job, job.details().problem().is_none())
            }
            Some(Err(Blocked::LimitsUnknown)) => self.leave_open(job, false),
            Some(Err(_)) => {}
            Some(Ok(())) | None => self.include(id, job),
        }
    }

    fn leave_open(&mut self, job: &Job, is_being_read: bool) {
        self.listing.is_count_open[job.state().group()] = true;
        if self.is_wanted(job) {
            let gaps = &mut self.listing.gaps;
            *if is_being_read {
                &mut gaps.being_read
            } else {
                &mut gaps.unreadable
            } += 1;
            self.listing.lacks_live_jobs |= job.state().is_live();
        }
    }

    fn include(&mut self, id: JobId, job: &Job) {
        self.listing.counts[job.state().group()] += 1;
        if self.is_wanted(job) {
            self.listing.listed.insert(id, ());
            self.listing.job_count += 1;
            let is_unknown =
                || *job.state() == State::Paused && job.deadline(job.confirmed_at).is_none();
            self.listing.gaps.deadlines_unknown +=
                usize::from(self.query.expires_before.is_some() && is_unknown());
        }
    }
}
