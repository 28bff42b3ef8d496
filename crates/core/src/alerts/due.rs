//! Which alert is due next. The most urgent goes first.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::{
    Alert, Ledger, Mention, Sight,
    ledger::{Fate, Origin, Outage, Pause, QUIET, Subject, outage_key},
};
use crate::{
    cause::CauseGroup,
    job::{Job, ProjectId, State, StateGroup, Urgency},
    read::Relaunch,
    sorting::InOrder,
    time::{Time, Timer},
};

/// Jobs that pause or are lost within this time of each other share the first alert.
const GATHER: TimeDelta = TimeDelta::seconds(5);
/// The first alert waits this long for every project to answer.
const FIRST_LOOK: TimeDelta = TimeDelta::seconds(20);
/// More outages than this at once are summed up.
const MAX_OUTAGES: usize = 5;
/// An outage is over only when its jobs have run for this long without pausing again.
const STAYS_WELL: TimeDelta = TimeDelta::minutes(10);
const BLIND_AFTER: TimeDelta = TimeDelta::minutes(5);
/// Projects are read in turn, so those that fail together were last read up to this far apart.
const BLIND_TOGETHER: TimeDelta = TimeDelta::minutes(1);

struct Due<'a> {
    ledger: &'a Ledger,
    sight: Sight<'a>,
    timer: &'a mut Timer,
    /// The soonest deadline first.
    paused: Vec<(&'a Job, &'a Pause)>,
}

impl Ledger {
    /// If nothing is due yet, the timer learns when it will be.
    pub(crate) fn next(&mut self, sight: Sight, timer: &mut Timer) -> Option<Alert> {
        if self.last_told.get(&Subject::Start).is_none() {
            if sight.projects.is_empty() || !has_had_first_look(sight, timer) {
                return None;
            }
            let paused = sight
                .paused()
                .in_order_of(|job| (job.soonest_deadline(), &job.key));
            let jobs: Vec<Mention> = paused
                .into_iter()
                .map(|job| Mention::of(job, sight.store, timer.service_now()))
                .collect();
            if !jobs.is_empty() {
                return Some(Alert::PausedNow(jobs));
            }
            self.last_told.set(Subject::Start, timer.now());
        }
        let paused = sight
            .paused()
            .filter_map(|job| Some((job, self.pauses.get(&job.key)?)));
        let paused = paused.in_order_of(|(job, _)| (job.soonest_deadline(), &job.key));
        let mut due = Due {
            ledger: self,
            sight,
            timer,
            paused,
        };
        due.deadline(Urgency::UnderAnHour)
            .or_else(|| due.relaunched())
            .or_else(|| due.outage())
            .or_else(|| due.unsent())
            .or_else(|| due.fate(Fate::Lost))
            .or_else(|| due.blindness())
            .or_else(|| due.unknown_deadline())
            .or_else(|| due.by_hand())
            .or_else(|| due.deadline(Urgency::UnderADay))
            .or_else(|| due.fate(Fate::Cancelled))
            .or_else(|| due.seeing())
            .or_else(|| due.over())
    }
}

fn has_had_first_look(sight: Sight, timer: &mut Timer) -> bool {
    timer.wait_until(timer.awake_since() + FIRST_LOOK) || has_read_all(sight)
}

fn has_read_all(sight: Sight) -> bool {
    let store = sight.store;
    sight
        .projects
        .iter()
        .all(|id| store.has_all_paused_of(id) || store.list_problem(id).is_some())
        && sight
            .paused()
            .all(|job| sight.origin(job).is_some() && !job.is_awaiting_deadline())
}

impl<'a> Due<'a> {
    fn mention(&self, jobs: impl IntoIterator<Item = &'a Job>) -> Vec<Mention> {
        jobs.into_iter()
            .map(|job| Mention::of(job, self.sight.store, self.timer.service_now()))
            .collect()
    }

    fn paused_where(&self, is_wanted: impl Fn(&Job, &Pause) -> bool) -> Vec<&'a Job> {
        self.paused
            .iter()
            .filter(|(job, pause)| is_wanted(job, pause))
            .map(|(job, _)| *job)
            .collect()
    }

    fn is_quiet_over(&mut self, subject: Subject) -> bool {
        self.ledger
            .last_told
            .get(&subject)
            .is_none_or(|told| self.timer.wait_until(*told + QUIET))
    }

    fn outage(&mut self) -> Option<Alert> {
        // Just after a start, a job that is left out as unread would have to wait out the quiet time.
        if !has_had_first_look(self.sight, self.timer) {
            return None;
        }
        let mut untold: BTreeMap<Option<CauseGroup>, Time> = BTreeMap::new();
        for (_, pause) in self.paused.iter().filter(|(_, pause)| !pause.is_told) {
            if let Some((Origin::Outage(group), since)) = pause.origin {
                untold
                    .entry(group)
                    .and_modify(|first| *first = since.min(*first))
                    .or_insert(since);
            }
        }
        let told = |group: &Option<CauseGroup>| {
            self.ledger
                .outages
                .get(&outage_key(*group))
                .map(|outage| outage.told)
        };
        let due_times = untold.iter().map(|(group, since)| {
            (
                told(group).map_or(*since + GATHER, |told| told + QUIET),
                *group,
            )
        });
        let due_times = due_times.in_order_of(|due| *due);
        let (first_due, group) = *due_times.first()?;
        if !self.timer.wait_until(first_due) {
            return None;
        }
        let soon = self.timer.now() + GATHER;
        if due_times.iter().filter(|(due, _)| *due <= soon).count() > MAX_OUTAGES {
            let jobs = self.paused_where(|_, pause| {
                !pause.is_told && matches!(pause.origin(), Some(Origin::Outage(_)))
            });
            return Some(Alert::ManyOutages {
                causes: untold.len(),
                jobs: self.mention(jobs),
            });
        }
        let is_member = |pause: &Pause| pause.origin() == Some(Origin::Outage(group));
        Some(Alert::Outage {
            group,
            jobs: self.mention(self.paused_where(|_, pause| is_member(pause))),
            new: self
                .paused_where(|_, pause| is_member(pause) && !pause.is_told)
                .len(),
        })
    }

    fn by_hand(&mut self) -> Option<Alert> {
        let is_untold = |pause: &Pause| !pause.is_told && pause.origin() == Some(Origin::ByHand);
        let untold = self.paused.iter().filter(|(_, pause)| is_untold(pause));
        let first = untold
            .filter_map(|(_, pause)| pause.origin)
            .map(|(_, since)| since)
            .min()?;
        let is_due =
            self.timer.wait_until(first + GATHER) && self.is_quiet_over(Subject::PausedByHand);
        is_due.then(|| {
            Alert::PausedByHand(self.mention(self.paused_where(|_, pause| is_untold(pause))))
        })
    }

    /// The first word of an outage gives its jobs' time left, so a warning just before it would say the same twice.
    fn is_about_to_be_told(&self, pause: &Pause) -> bool {
        match pause.origin() {
            Some(Origin::Outage(group)) => {
                !pause.is_told && self.ledger.outages.get(&outage_key(group)).is_none()
            }
            origin => origin.is_none(),
        }
    }

    /// Jobs that will be as near within the quiet time are named too, so that it delays no warning.
    fn deadline(&mut self, urgency: Urgency) -> Option<Alert> {
        let now = self.timer.service_now();
        let unwarned = self.paused_where(|job, pause| {
            pause.urgency_told < Some(urgency)
                && !job.details().is_unread()
                && !self.is_about_to_be_told(pause)
        });
        let warn_at = |job: &Job| job.latest_deadline(now) - urgency.threshold();
        let first = unwarned.iter().map(|job| warn_at(job)).min()?;
        let is_due = self.timer.wait_until_service(first)
            && (urgency == Urgency::UnderAnHour || self.is_quiet_over(Subject::DayLeft));
        let jobs = unwarned
            .into_iter()
            .filter(|job| warn_at(job) <= now + QUIET);
        is_due.then(|| Alert::DeadlineNear(urgency, self.mention(jobs)))
    }

    fn unknown_deadline(&self) -> Option<Alert> {
        let untold = self.paused_where(|_, pause| {
            !pause.unknown_deadline_told && !self.is_about_to_be_told(pause)
        });
        let is_unknown = |job: &&Job| {
            job.deadline(self.timer.service_now()).is_none() && self.sight.origin(job).is_some()
        };
        let mut jobs = self.mention(untold.into_iter().filter(is_unknown));
        jobs.retain(Mention::has_unknown_deadline);
        (!jobs.is_empty()).then_some(Alert::DeadlineUnknown(jobs))
    }

    fn fate(&mut self, wanted: Fate) -> Option<Alert> {
        let ended = self
            .ledger
            .pauses
            .iter()
            .filter_map(|(key, pause)| match pause.fate {
                Some((fate, since)) if fate == wanted && self.sight.shows(key) => {
                    Some((self.sight.store.find(key)?, since))
                }
                _ => None,
            });
        let (jobs, times): (Vec<&Job>, Vec<Time>) = ended.unzip();
        let (subject, alert): (_, fn(_) -> _) = match wanted {
            Fate::Lost => (Subject::Lost, Alert::Lost),
            Fate::Cancelled => (Subject::Cancelled, Alert::Cancelled),
        };
        let is_due =
            self.timer.wait_until(times.into_iter().min()? + GATHER) && self.is_quiet_over(subject);
        is_due.then(|| alert(self.mention(jobs)))
    }

    fn relaunched(&self) -> Option<Alert> {
        let store = self.sight.store;
        let resumed = self.ledger.pauses.iter().filter(|(key, pause)| {
            pause.resumed.is_some() && !pause.is_relaunched && self.sight.shows(key)
        });
        let running = resumed
            .filter_map(|(key, _)| store.find(key))
            .filter(|job| *job.state() == State::Running);
        let jobs = self.mention(
            running
                .filter(|job| matches!(store.relaunch(job).value(), Some(Relaunch::Probable(_)))),
        );
        (!jobs.is_empty()).then_some(Alert::Relaunched(jobs))
    }

    fn unsent(&self) -> Option<Alert> {
        let Sight { runs, store, .. } = self.sight;
        let is_news =
            |id| runs.unsent_count(id) > self.ledger.unsent.get(&id).copied().unwrap_or(0);
        runs.all()
            .iter()
            .filter(|run| is_news(run.id))
            .find_map(|run| {
                let unsent = runs
                    .report(run, store, self.timer, true)
                    .unsent()
                    .filter_map(|entry| entry.job);
                let jobs = self.mention(unsent.in_order_of(|job| job.soonest_deadline()));
                (!jobs.is_empty()).then_some(Alert::Unsent {
                    run: run.id,
                    action: run.action,
                    jobs,
                })
            })
    }

    /// Time in which the console was not running does not count.
    fn blind_from(&self, project: &ProjectId) -> Option<Time> {
        Some(
            self.sight
                .store
                .unread_since(project)?
                .max(self.timer.awake_since())
                + BLIND_AFTER,
        )
    }

    fn blindness(&mut self) -> Option<Alert> {
        let store = self.sight.store;
        // A region adds nothing to a project that is unread as a whole.
        let is_news = |project: &&ProjectId| match self.ledger.blind.get(project) {
            Some(told) if told.iter().any(|place| place.region.is_none()) => false,
            Some(told) => store
                .unread_places(project)
                .iter()
                .any(|place| !told.contains(place)),
            None => true,
        };
        let untold = self.sight.projects.iter().filter(is_news);
        let untold: Vec<(&ProjectId, Time)> = untold
            .filter_map(|project| Some((project, self.blind_from(project)?)))
            .collect();
        let first = untold.iter().map(|(_, from)| *from).min()?;
        let together = self.timer.now() + BLIND_TOGETHER;
        let blind = untold.into_iter().filter(|(_, from)| *from <= together);
        self.timer.wait_until(first).then(|| {
            Alert::Blind(
                blind
                    .flat_map(|(project, _)| store.unread_places(project))
                    .collect(),
            )
        })
    }

    fn is_read(&self, project: &ProjectId) -> bool {
        let store = self.sight.store;
        let is_fresh = self
            .blind_from(project)
            .is_none_or(|from| from > self.timer.now() + BLIND_TOGETHER);
        is_fresh && store.has_all_paused_of(project) && store.list_problem(project).is_none()
    }

    fn seeing(&mut self) -> Option<Alert> {
        let told = self
            .ledger
            .blind
            .iter()
            .filter(|(project, _)| self.sight.projects.contains(project));
        let (read, unread): (Vec<_>, Vec<_>) = told.partition(|(project, _)| self.is_read(project));
        let last_read = read
            .iter()
            .filter_map(|(project, _)| self.sight.store.first_complete_read(project))
            .max()?;
        // Projects come back one by one, as their back-offs end.
        let is_due = unread.is_empty() || self.timer.wait_until(last_read + BLIND_TOGETHER);
        let places = read
            .into_iter()
            .flat_map(|(_, places)| places)
            .cloned()
            .collect();
        is_due.then_some(Alert::Seeing {
            places,
            is_all: unread.is_empty(),
        })
    }

    fn over(&mut self) -> Option<Alert> {
        let store = self.sight.store;
        let stopped = store
            .jobs()
            .live()
            .filter(|job| job.state().group() == StateGroup::Paused && self.sight.shows(&job.key));
        let mut going_on: Vec<Option<CauseGroup>> = Vec::new();
        for job in stopped {
            // Its errors may be this outage's, and have yet to be read.
            if let Origin::Outage(group) = self.sight.origin(job)? {
                going_on.push(group);
            }
        }
        let mut well_from: BTreeMap<Option<CauseGroup>, Time> = BTreeMap::new();
        for (key, pause) in self.ledger.pauses.iter() {
            let Some(Origin::Outage(group)) = pause.origin() else {
                continue;
            };
            match pause.resumed {
                Some(resumed)
                    if pause.fate.is_none()
                        && store
                            .find(key)
                            .is_some_and(|job| *job.state() != State::Pausing) =>
                {
                    let time = well_from.entry(group).or_insert(resumed + STAYS_WELL);
                    *time = (resumed + STAYS_WELL).max(*time);
                }
                _ => going_on.push(group),
            }
        }
        let can_tell = |outage: &&Outage| {
            !going_on.contains(&outage.group)
                && outage
                    .projects
                    .iter()
                    .all(|project| self.sight.projects.contains(project) && self.is_read(project))
        };
        let ended: Vec<&Outage> = self
            .ledger
            .outages
            .iter()
            .map(|(_, outage)| outage)
            .filter(can_tell)
            .collect();
        let outage = ended.into_iter().find(|outage| {
            well_from
                .get(&outage.group)
                .is_none_or(|time| self.timer.wait_until(*time))
        })?;
        Some(Alert::Over {
            group: outage.group,
            cause: outage.cause.clone(),
        })
    }
}
