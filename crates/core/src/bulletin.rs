//! What a watcher tells a team: one message for an outage, not one for each job.
//!
//! The [`Herald`] keeps what has been told, and each bulletin is the difference between that and the present.
//! So one that was not accepted is simply made again, and nothing piles up.

use std::collections::{BTreeMap, HashMap};

use chrono::TimeDelta;
use itertools::Itertools;

use crate::{
    Console,
    cause::CauseGroup,
    job::{Job, JobKey, State, StateGroup, Urgency},
    read::Place,
    time::Time,
};

/// Jobs that pause within this time of each other share the first message.
const GATHER: TimeDelta = TimeDelta::seconds(5);
/// The least time between two messages on one subject.
const QUIET: TimeDelta = TimeDelta::minutes(15);
/// The first message waits this long for every project to answer.
const FIRST_LOOK: TimeDelta = TimeDelta::seconds(20);
/// A job that fails this soon after its resume is lost to the pause too.
const AFTER_RESUME: TimeDelta = TimeDelta::minutes(30);
const MAX_LOST: usize = 1000;

/// A job as it was when a bulletin was made.
#[derive(Debug, Clone, PartialEq)]
pub struct Mention {
    pub job: JobKey,
    pub name: String,
    pub state: State,
    pub time_left: Option<String>,
    urgency: Option<Urgency>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Bulletin {
    /// Once after each start. It has each job with its cause.
    PausedNow(Vec<(Mention, String)>),
    /// `group` is `None` for jobs whose messages can't be read. `new` of its jobs have not been told of.
    Outage {
        group: Option<CauseGroup>,
        cause: String,
        jobs: Vec<Mention>,
        new: usize,
    },
    DeadlineNear(Urgency, Vec<Mention>),
    Lost(Vec<Mention>),
    Over {
        group: Option<CauseGroup>,
        cause: String,
    },
    Blind(Vec<Place>),
    SeeingAgain,
}

/// One pause of one job.
#[derive(Debug)]
struct Pause {
    since: Option<Time>,
    /// The outage that it belongs to, and since when that has been known.
    outage: Option<(Option<CauseGroup>, Time)>,
    is_told: bool,
    urgency_told: Option<Urgency>,
    /// When it was first seen to have left the pause.
    left: Option<Time>,
}

impl Pause {
    fn group(&self) -> Option<Option<CauseGroup>> {
        self.outage.map(|(group, _)| group)
    }
}

#[derive(Debug, Default)]
pub struct Herald {
    started: Option<Time>,
    has_reported: bool,
    pauses: BTreeMap<JobKey, Pause>,
    /// Each outage that has been told of, with its cause and the time of the last message.
    outages: BTreeMap<Option<CauseGroup>, (String, Time)>,
    deadlines_told: BTreeMap<Urgency, Time>,
    lost: Vec<Mention>,
    lost_since: Time,
    lost_told: Option<Time>,
    blind_told: Option<(Vec<Place>, Time)>,
}

impl Herald {
    /// Call this after each poll of the console, also while a bulletin is on its way.
    pub fn observe(&mut self, console: &Console) {
        let now = console.clock().now();
        self.started.get_or_insert(now);
        for job in console.paused() {
            let new = || Pause {
                since: job.phase().since,
                outage: None,
                is_told: false,
                urgency_told: None,
                left: None,
            };
            let pause = self.pauses.entry(job.key.clone()).or_insert_with(new);
            if pause.since != job.phase().since {
                *pause = new();
            }
            // A deadline that was unknown when it was told of may have turned out to be far.
            pause.urgency_told = pause.urgency_told.min(console.urgency_in(job, QUIET));
            let Some(may_have_paused_itself) = console.may_have_paused_itself(job) else {
                continue;
            };
            let (before, group) = (
                pause.group(),
                may_have_paused_itself.then(|| job.cause().map(|cause| cause.group)),
            );
            if before != group {
                (pause.outage, pause.is_told) = (group.map(|group| (group, now)), false);
                // Its jobs are still paused, so an outage that was mistaken is not "over".
                if let Some(mistaken) =
                    before.filter(|_| self.pauses.values().all(|pause| pause.group() != before))
                {
                    self.outages.remove(&mistaken);
                }
            }
        }
        self.pauses.retain(|key, pause| {
            let Some(job) = console.store().find(key) else {
                return false;
            };
            let is_lost = *job.state() == State::Failed
                || (*job.state() == State::Cancelled && pause.left.is_none());
            if is_lost && self.lost.len() < MAX_LOST {
                self.lost_since = if self.lost.is_empty() {
                    now
                } else {
                    self.lost_since
                };
                self.lost.push(mention(console, job));
            }
            if !matches!(
                job.state(),
                State::Paused | State::Cancelling | State::CleaningUp
            ) {
                pause.left.get_or_insert(now);
            }
            job.state().is_live() && pause.left.is_none_or(|left| now - left < AFTER_RESUME)
        });
    }

    /// What to tell next. If nothing is due yet, the console's next timeout is no later than when it is.
    pub fn next(&mut self, console: &Console) -> Option<Bulletin> {
        if !self.has_reported {
            let store = console.store();
            let is_read = console
                .projects()
                .iter()
                .all(|id| store.has_all_paused_of(id) || store.list_problem(id).is_some())
                && console.paused().all(|job| {
                    console.may_have_paused_itself(job).is_some()
                        && !store.is_awaiting_deadline(job)
                });
            if !is_read && !console.clock().has_reached(self.started? + FIRST_LOOK) {
                return None;
            }
            let jobs: Vec<_> = by_deadline(console, console.paused())
                .map(|job| {
                    (
                        mention(console, job),
                        console.remark(job).unwrap_or_default(),
                    )
                })
                .collect();
            if !jobs.is_empty() {
                return Some(Bulletin::PausedNow(jobs));
            }
            self.has_reported = true;
        }
        self.outage(console)
            .or_else(|| self.deadline(console))
            .or_else(|| self.loss(console))
            .or_else(|| self.blindness(console))
            .or_else(|| self.end(console))
    }

    fn paused<'a>(&'a self, console: &'a Console) -> impl Iterator<Item = (&'a Job, &'a Pause)> {
        console
            .paused()
            .filter_map(|job| Some((job, self.pauses.get(&job.key)?)))
    }

    fn outage(&self, console: &Console) -> Option<Bulletin> {
        let untold = self
            .paused(console)
            .filter(|(_, pause)| !pause.is_told)
            .filter_map(|(_, pause)| pause.outage);
        let waiting: HashMap<Option<CauseGroup>, Time> = untold.into_grouping_map().min();
        let is_due = |(group, since): &(Option<CauseGroup>, Time)| {
            console.clock().has_reached(
                self.outages
                    .get(group)
                    .map_or(*since + GATHER, |(_, told)| *told + QUIET),
            )
        };
        let (group, _) = waiting
            .into_iter()
            .filter(is_due)
            .min_by_key(|(group, since)| (*since, *group))?;
        let members: Vec<_> = self
            .paused(console)
            .filter(|(_, pause)| pause.group() == Some(group))
            .collect();
        Some(Bulletin::Outage {
            group,
            cause: console.remark(members.first()?.0)?,
            new: members.iter().filter(|(_, pause)| !pause.is_told).count(),
            jobs: by_deadline(console, members.iter().map(|(job, _)| *job))
                .map(|job| mention(console, job))
                .collect(),
        })
    }

    /// Jobs that will be as near within the quiet time are named too, so that it delays no warning.
    fn deadline(&self, console: &Console) -> Option<Bulletin> {
        let is_ready = |(job, pause): &(&Job, &Pause)| {
            console.may_have_paused_itself(job).is_some()
                && (pause.outage.is_none() || pause.is_told)
        };
        let untold = |urgency, time| {
            let ready = self.paused(console).filter(is_ready);
            ready
                .filter(move |(job, pause)| {
                    pause.urgency_told < Some(urgency)
                        && console.urgency_in(job, time) == Some(urgency)
                })
                .map(|(job, _)| job)
        };
        let may_tell = |urgency: &Urgency| {
            self.deadlines_told
                .get(urgency)
                .is_none_or(|told| console.clock().has_reached(*told + QUIET))
        };
        let urgency = Urgency::ALL
            .into_iter()
            .rev()
            .filter(|urgency| untold(*urgency, TimeDelta::zero()).next().is_some())
            .find(may_tell)?;
        let jobs = untold(urgency, TimeDelta::zero())
            .chain(untold(urgency, QUIET))
            .unique_by(|job| &job.key);
        Some(Bulletin::DeadlineNear(
            urgency,
            by_deadline(console, jobs)
                .map(|job| mention(console, job))
                .collect(),
        ))
    }

    fn loss(&self, console: &Console) -> Option<Bulletin> {
        let due = (self.lost_since + GATHER)
            .max(self.lost_told.map_or(self.lost_since, |told| told + QUIET));
        (!self.lost.is_empty() && console.clock().has_reached(due))
            .then(|| Bulletin::Lost(self.lost.clone()))
    }

    fn blindness(&self, console: &Console) -> Option<Bulletin> {
        let places = console.blind_places();
        match &self.blind_told {
            None => (!places.is_empty()).then_some(Bulletin::Blind(places)),
            Some((told, _)) if places.is_empty() => told
                .iter()
                .all(|place| {
                    console.store().has_all_paused_of(&place.project)
                        && console.store().list_problem(&place.project).is_none()
                })
                .then_some(Bulletin::SeeingAgain),
            Some((told, at)) => (places.iter().any(|place| !told.contains(place))
                && console.clock().has_reached(*at + QUIET))
            .then_some(Bulletin::Blind(places)),
        }
    }

    fn end(&self, console: &Console) -> Option<Bulletin> {
        let goes_on = |group: &Option<CauseGroup>| {
            let mut held = console
                .store()
                .jobs()
                .live()
                .filter(|job| job.state().group() == StateGroup::Paused);
            held.any(|job| {
                let is_member = self.pauses.get(&job.key).is_some_and(|pause| pause.is_told);
                console.may_have_paused_itself(job).is_none()
                    || if group.is_some() {
                        job.cause().map(|cause| cause.group) == *group
                    } else {
                        is_member
                    }
            })
        };
        let (group, (cause, _)) = self
            .outages
            .iter()
            .find(|(group, _)| self.lost.is_empty() && !goes_on(group))?;
        Some(Bulletin::Over {
            group: *group,
            cause: cause.clone(),
        })
    }

    /// The bulletin has been accepted, and only now counts as told.
    pub fn accepted(&mut self, bulletin: &Bulletin, console: &Console) {
        let now = console.clock().now();
        match bulletin {
            Bulletin::PausedNow(jobs) => {
                self.has_reported = true;
                jobs.iter()
                    .for_each(|(job, cause)| self.told_of(job, cause, now));
            }
            Bulletin::Outage { cause, jobs, .. } => {
                jobs.iter().for_each(|job| self.told_of(job, cause, now))
            }
            Bulletin::DeadlineNear(urgency, jobs) => {
                self.deadlines_told.insert(*urgency, now);
                for job in jobs {
                    self.pauses
                        .entry(job.job.clone())
                        .and_modify(|pause| pause.urgency_told = Some(*urgency));
                }
            }
            Bulletin::Lost(jobs) => {
                self.lost.drain(..jobs.len());
                self.lost_told = Some(now);
            }
            Bulletin::Over { group, .. } => drop(self.outages.remove(group)),
            Bulletin::Blind(places) => self.blind_told = Some((places.clone(), now)),
            Bulletin::SeeingAgain => self.blind_told = None,
        }
    }

    fn told_of(&mut self, job: &Mention, cause: &str, now: Time) {
        let Some(pause) = self.pauses.get_mut(&job.job) else {
            return;
        };
        pause.urgency_told = pause.urgency_told.max(job.urgency);
        if let Some((group, _)) = pause.outage {
            pause.is_told = true;
            self.outages.insert(group, (cause.into(), now));
        }
    }
}

fn by_deadline<'a>(
    console: &Console,
    jobs: impl Iterator<Item = &'a Job>,
) -> impl Iterator<Item = &'a Job> {
    jobs.sorted_by_cached_key(|job| (job.soonest_deadline(console.service_now()), job.key.clone()))
}

fn mention(console: &Console, job: &Job) -> Mention {
    Mention {
        job: job.key.clone(),
        name: job.name().into(),
        state: job.state().clone(),
        time_left: job
            .time_left(console.service_now())
            .map(|left| left.to_string()),
        urgency: job
            .details()
            .and_then(|_| console.urgency_in(job, TimeDelta::zero())),
    }
}
