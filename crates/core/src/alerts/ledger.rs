//! What has been told, as records.

use chrono::{TimeDelta, serde::ts_microseconds_option};
use serde::{Deserialize, Serialize};

use super::{Alert, Mention};
use crate::{
    cause::CauseGroup,
    job::{Job, JobKey, ProjectId, State, StateGroup, Urgency},
    known::Fault,
    read::{Part, Place, Store, WantedRead},
    record::{self, Table, Write},
    run::{RunId, Runs},
    time::{Clock, Time},
};

/// The least time between two alerts on one subject, unless a deadline is under an hour away.
pub(super) const QUIET: TimeDelta = TimeDelta::minutes(15);
/// Longer than a batch job can live.
const KEEP: TimeDelta = TimeDelta::days(11);
/// The deadline is an estimate, so a cancel this long before it may still be its doing.
const DEADLINE_ERROR: TimeDelta = TimeDelta::minutes(1);

/// All that alerts are made from.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub store: &'a Store,
    pub runs: &'a Runs,
    pub projects: &'a [ProjectId],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Origin {
    /// With no group, its messages can't be read.
    Outage(Option<CauseGroup>),
    ByHand,
    Console,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Fate {
    Lost,
    Cancelled,
}

/// The latest pause of one job. It is kept until the job has ended, and that has been told.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pause {
    pub since: Option<Time>,
    pub noticed: Time,
    /// With since when that has been known.
    pub origin: Option<(Origin, Time)>,
    pub is_told: bool,
    pub urgency_told: Option<Urgency>,
    pub unknown_deadline_told: bool,
    pub soonest_deadline: Option<Time>,
    /// A later job does its work, as was known while it was paused or has been told since.
    pub is_relaunched: bool,
    /// When it was first seen to run again.
    pub resumed: Option<Time>,
    pub fate: Option<(Fate, Time)>,
}

impl Pause {
    pub(super) fn origin(&self) -> Option<Origin> {
        self.origin.map(|(origin, _)| origin)
    }
}

/// An outage that has been told of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Outage {
    pub group: Option<CauseGroup>,
    pub cause: Option<String>,
    pub told: Time,
    /// Whose jobs it has paused. Only a console that reads all of them can say that it is over.
    pub projects: Vec<ProjectId>,
}

/// Subjects that have one quiet time each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Subject {
    Start,
    ManyOutages,
    PausedByHand,
    DayLeft,
    Lost,
    Cancelled,
}

/// What up to 0.2.0 was kept in a job's own record.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToldBefore {
    #[serde(with = "ts_microseconds_option")]
    latest_pause: Option<Time>,
    /// 1 is that it paused itself, 2 that a day is left, and 4 an hour.
    alerted: u8,
}

#[derive(Debug)]
pub(crate) struct Ledger {
    pub(super) pauses: Table<JobKey, Pause>,
    pub(super) outages: Table<String, Outage>,
    pub(super) blind: Table<ProjectId, Vec<Place>>,
    /// How many of each run's unsent updates have been told of.
    pub(super) unsent: Table<RunId, usize>,
    pub(super) last_told: Table<Subject, Time>,
}

pub(super) fn outage_key(group: Option<CauseGroup>) -> String {
    group.map_or("unread".into(), String::from)
}

impl<'a> Sight<'a> {
    pub(super) fn shows(&self, job: &JobKey) -> bool {
        self.projects.contains(job.project())
    }

    pub(super) fn paused(&self) -> impl Iterator<Item = &'a Job> + Clone {
        self.store
            .jobs()
            .paused()
            .filter(|job| self.shows(&job.key))
    }

    /// `None` while its messages and deadline are being read.
    pub(super) fn origin(&self, job: &Job) -> Option<Origin> {
        Some(match self.store.may_have_paused_itself(job)? {
            true => Origin::Outage(job.cause().map(|cause| cause.group)),
            false if job.paused_here().is_some() => Origin::Console,
            false => Origin::ByHand,
        })
    }
}

impl Ledger {
    pub(crate) fn new() -> Self {
        Self {
            pauses: Table::new("told:job:"),
            outages: Table::new("told:outage:"),
            blind: Table::new("told:blind:"),
            unsent: Table::new("told:run:"),
            last_told: Table::new("told:last:"),
        }
    }

    /// Brings each pause up to date, and gives the reads that the rest take.
    pub(crate) fn observe(&mut self, sight: Sight, clock: &Clock) -> Vec<WantedRead> {
        let now = clock.now();
        for job in sight.paused() {
            self.observe_pause(job, sight, clock);
        }
        let mut wanted = Vec::new();
        let mut changes = Vec::new();
        for (key, pause) in self.pauses.iter().filter(|(key, _)| sight.shows(key)) {
            match sight.store.find(key) {
                Some(job) if *job.state() == State::Paused => {}
                Some(job) => {
                    if job.state().is_live() && !pause.is_relaunched {
                        wanted.push(WantedRead::new(Part::Details, key));
                        wanted.extend(sight.store.relaunch_reads(job));
                    }
                    changes.push((key.clone(), pause.after(job, now)));
                }
                None if sight
                    .store
                    .problem(Part::Status, key)
                    .is_some_and(|problem| problem.fault == Fault::NotFound) =>
                {
                    changes.push((key.clone(), None));
                }
                // It ended while nothing was running, and ended jobs may not be listed.
                None if sight.store.has_refreshed(key.project()) => {
                    wanted.push(WantedRead::new(Part::Status, key))
                }
                None => {}
            }
        }
        for (key, pause) in changes {
            match pause {
                Some(pause) => self.pauses.set(key, pause),
                None => self.pauses.remove(&key),
            }
        }
        self.pauses.retain(|_, pause| now - pause.noticed < KEEP);
        self.outages.retain(|_, outage| now - outage.told < KEEP);
        self.unsent.retain(|run, _| sight.runs.get(*run).is_some());
        wanted
    }

    fn observe_pause(&mut self, job: &Job, sight: Sight, clock: &Clock) {
        let now = clock.now();
        let known = self
            .pauses
            .get(&job.key)
            .filter(|pause| pause.since == job.phase().since);
        let mut pause = known.cloned().unwrap_or(Pause {
            since: job.phase().since,
            noticed: now,
            ..Pause::default()
        });
        if job.details().is_known() {
            pause.soonest_deadline = Some(job.soonest_deadline());
        }
        if let Some(found) = sight.store.relaunch(job).value() {
            pause.is_relaunched = found.later_job().is_some();
        }
        let before = pause.origin();
        let origin = sight.origin(job);
        // After a restart the messages may be unreadable for a while, which changes nothing about the pause.
        let is_news =
            origin != before && (before.is_none() || origin != Some(Origin::Outage(None)));
        if is_news && let Some(origin) = origin {
            pause.origin = Some((origin, now));
            // An earlier release stored that it had told of a pause, but not as what.
            pause.is_told = origin == Origin::Console || (before.is_none() && pause.is_told);
        }
        let is_moved = pause.origin() != before;
        self.pauses.set(job.key.clone(), pause);
        // Its jobs are still paused, so an outage that was mistaken is not "over".
        if let Some(Origin::Outage(mistaken)) = before
            && is_moved
            && self
                .pauses
                .iter()
                .all(|(_, pause)| pause.origin() != before)
        {
            self.outages.remove(&outage_key(mistaken));
        }
    }

    /// The alert has been delivered, and only now counts as told.
    pub(crate) fn mark_told(&mut self, alert: &Alert, sight: Sight, now: Time) {
        let subject = match alert {
            Alert::PausedNow(_) => Some(Subject::Start),
            Alert::ManyOutages { .. } => Some(Subject::ManyOutages),
            Alert::PausedByHand(_) => Some(Subject::PausedByHand),
            Alert::DeadlineNear(Urgency::UnderADay, _) => Some(Subject::DayLeft),
            Alert::Lost(_) => Some(Subject::Lost),
            Alert::Cancelled(_) => Some(Subject::Cancelled),
            _ => None,
        };
        if let Some(subject) = subject {
            self.last_told.set(subject, now);
        }
        match alert {
            Alert::Lost(jobs) | Alert::Cancelled(jobs) => {
                jobs.iter().for_each(|job| self.pauses.remove(&job.job))
            }
            Alert::Relaunched(jobs) => {
                for job in jobs {
                    if let Some(pause) = self.pauses.get(&job.job).cloned() {
                        self.pauses.set(
                            job.job.clone(),
                            Pause {
                                is_relaunched: true,
                                ..pause
                            },
                        );
                    }
                }
            }
            Alert::Unsent { run, .. } => self.unsent.set(*run, sight.runs.unsent_count(*run)),
            Alert::Over { group, .. } => self.outages.remove(&outage_key(*group)),
            Alert::Blind(places) => {
                for place in places {
                    let of_project = places.iter().filter(|other| other.project == place.project);
                    self.blind
                        .set(place.project.clone(), of_project.cloned().collect());
                }
            }
            Alert::Seeing { places, .. } => places
                .iter()
                .for_each(|place| self.blind.remove(&place.project)),
            _ => alert
                .jobs()
                .iter()
                .for_each(|job| self.told_of(job, alert, sight, now)),
        }
    }

    fn told_of(&mut self, job: &Mention, alert: &Alert, sight: Sight, now: Time) {
        let Some(mut pause) = self
            .pauses
            .get(&job.job)
            .filter(|pause| pause.since == job.since)
            .cloned()
        else {
            return;
        };
        let tells_of_pause = match (alert, pause.origin()) {
            (Alert::Outage { group, .. }, origin) => origin == Some(Origin::Outage(*group)),
            (Alert::PausedByHand(_), origin) => origin == Some(Origin::ByHand),
            (Alert::PausedNow(_) | Alert::ManyOutages { .. }, origin) => origin.is_some(),
            _ => false,
        };
        // What wakes nobody does not use up a warning.
        if alert.needs_a_person() {
            let warned = if let Alert::DeadlineNear(urgency, _) = alert {
                Some(*urgency)
            } else {
                None
            };
            pause.urgency_told = pause.urgency_told.max(job.urgency()).max(warned);
            pause.unknown_deadline_told |= job.has_unknown_deadline();
        }
        pause.is_told |= tells_of_pause;
        if let (true, Some(Origin::Outage(group))) = (tells_of_pause, pause.origin()) {
            let mut projects = self
                .outages
                .get(&outage_key(group))
                .map(|outage| outage.projects.clone())
                .unwrap_or_default();
            if !projects.contains(job.job.project()) {
                projects.push(job.job.project().clone());
            }
            let cause = sight
                .store
                .find(&job.job)
                .and_then(Job::cause)
                .map(|cause| cause.outline.clone());
            self.outages.set(
                outage_key(group),
                Outage {
                    group,
                    cause,
                    told: now,
                    projects,
                },
            );
        }
        self.pauses.set(job.job.clone(), pause);
    }

    pub(crate) fn restore(&mut self, key: &str, record: Option<&str>) {
        self.pauses.restore(key, record);
        self.outages.restore(key, record);
        self.blind.restore(key, record);
        self.unsent.restore(key, record);
        self.last_told.restore(key, record);
        if let (Some(Ok(job)), Some(told)) = (
            key.strip_prefix("job:").map(str::parse),
            record.and_then(record::open),
        ) {
            self.take_over(job, &told);
        }
    }

    fn take_over(&mut self, job: JobKey, told: &ToldBefore) {
        let Some(since) = told.latest_pause else {
            return;
        };
        if told.alerted == 0 {
            return;
        }
        let urgencies = [(4, Urgency::UnderAnHour), (2, Urgency::UnderADay)];
        let urgency_told = urgencies
            .into_iter()
            .find(|(bit, _)| told.alerted & bit > 0)
            .map(|(_, urgency)| urgency);
        let pause = Pause {
            since: Some(since),
            noticed: since,
            is_told: told.alerted & 1 > 0,
            urgency_told,
            ..Pause::default()
        };
        self.pauses.seed(job, pause);
        self.last_told.seed(Subject::Start, since);
    }

    pub(crate) fn take_writes(&mut self) -> Vec<Write> {
        let tables = [
            self.pauses.take_writes(),
            self.outages.take_writes(),
            self.blind.take_writes(),
            self.unsent.take_writes(),
            self.last_told.take_writes(),
        ];
        tables.concat()
    }
}

impl Pause {
    /// For a job that is not paused now. `None` if there is nothing more to tell of it.
    fn after(&self, job: &Job, now: Time) -> Option<Self> {
        let has_run_out = || {
            job.phase().since
                >= self
                    .soonest_deadline
                    .map(|deadline| deadline - DEADLINE_ERROR)
        };
        let has_met_limit = || {
            job.finish_by()
                .is_some_and(|limit| job.phase().since >= Some(limit.at - DEADLINE_ERROR))
        };
        let fate = match job.state() {
            State::Failed => Fate::Lost,
            State::Cancelled if self.is_relaunched => Fate::Cancelled,
            State::Cancelled if self.resumed.is_none() && has_run_out() => Fate::Lost,
            State::Cancelled if has_met_limit() => Fate::Lost,
            State::Cancelled if self.resumed.is_none() => Fate::Cancelled,
            state if !state.is_live() => return None,
            state if *state == State::Running || state.group() == StateGroup::Paused => {
                return Some(Self {
                    resumed: self.resumed.or(Some(now)),
                    ..self.clone()
                });
            }
            _ => return Some(self.clone()),
        };
        Some(Self {
            fate: self.fate.or(Some((fate, now))),
            ..self.clone()
        })
    }
}
