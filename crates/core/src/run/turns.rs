//! Which of a run's unsent entries may go next, and which are held back.

use std::collections::HashSet;

use chrono::TimeDelta;
use itertools::Itertools;

use super::{
    Entry, Reason, Run, Runs, Trouble, TroubleKind,
    advance::Event,
    checks::{self, Clearance},
    entry::Step,
    gradual::{Contender, Needs, Ramp, Scope, last_safe_moment},
};
use crate::{
    job::Action,
    read::{Part, Store},
    sorting::InOrder,
    time::{Time, Timer},
};

/// An older list does not rule a relaunch out. A hidden tab reads one every 45 seconds.
const LIST_LIFETIME: TimeDelta = TimeDelta::seconds(60);
/// The rest are held back when the jobs that they wait for have not come up in this time.
const WAIT_FOR_START: TimeDelta = TimeDelta::minutes(30);

/// The unsent entries of a run that have passed their checks, by their indices.
#[derive(Default)]
struct Cleared {
    /// At their last safe moment.
    urgent: Vec<usize>,
    others: Vec<usize>,
}

impl Runs {
    /// The entries that wait for nothing but their last read and the quota, in the order in which they go.
    pub(super) fn whose_turn(
        &mut self,
        place: usize,
        store: &Store,
        timer: &mut Timer,
    ) -> Vec<usize> {
        let cleared = self.check_unsent(place, store, timer);
        self.choose(place, cleared, store, timer)
    }

    fn check_unsent(&mut self, place: usize, store: &Store, timer: &mut Timer) -> Cleared {
        self.note_needs(place, store);
        let run = &self.runs[place];
        let troubles = self.runs.iter().flat_map(|other| {
            other
                .troubles
                .iter()
                .filter(|trouble| run.heeds(trouble, other.id == run.id))
        });
        let troubles: Vec<&Trouble> = troubles.collect();
        let listed_since = timer.awake_since().max(timer.now() - LIST_LIFETIME);
        let unsent = run
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.is_waiting() || entry.is_held());
        let by_deadline = unsent.in_order_of(|(_, entry)| match store.find(&entry.job) {
            Some(job) if run.action == Action::Resume => Some(job.soonest_deadline()),
            _ => None,
        });
        let mut cleared = Cleared::default();
        let mut events = Vec::new();
        for (queue_place, (index, entry)) in by_deadline.into_iter().enumerate() {
            let moment = store
                .find(&entry.job)
                .and_then(|job| last_safe_moment(job, queue_place));
            let is_urgent = run.action == Action::Resume
                && moment.is_some_and(|moment| timer.wait_until_service(moment));
            let trouble = troubles.iter().find(|trouble| {
                entry
                    .needs
                    .as_ref()
                    .is_some_and(|needs| needs.is_in(&trouble.scope))
            });
            match (entry.clearance(run.action, store, listed_since), trouble) {
                (Clearance::Clear, _) if is_urgent => {
                    events.push((index, Event::LastSafeMoment));
                    cleared.urgent.push(index);
                }
                // There is little time left to wait for the answer, so a person must soon decide.
                (Clearance::Unclear(reason, limit), _) if is_urgent => {
                    let clearance = Clearance::Unclear(reason, limit.min(checks::WAIT_FOR_READ));
                    events.push((index, Event::Checked(clearance)))
                }
                (clearance @ Clearance::Skip(_), _) => {
                    events.push((index, Event::Checked(clearance)))
                }
                (_, Some(trouble)) if !is_urgent => {
                    events.push((index, Event::Hold(Reason::Trouble((*trouble).clone()))))
                }
                (clearance, _) => {
                    if matches!(clearance, Clearance::Clear) && entry.is_waiting() {
                        cleared.others.push(index);
                    }
                    events.push((index, Event::Checked(clearance)));
                }
            }
        }
        self.apply(place, events, store, timer);
        cleared
    }

    fn note_needs(&mut self, place: usize, store: &Store) {
        let run = &mut self.runs[place];
        if run.action != Action::Resume {
            return;
        }
        let is_alone = run.entries.len() == 1;
        for entry in run.entries.iter_mut().filter(|entry| entry.is_waiting()) {
            let job = store
                .find(&entry.job)
                .filter(|job| is_alone || Needs::can_be_told(job));
            let needs = job.map(Needs::of).or(entry.needs.clone());
            if entry.needs != needs {
                entry.needs = needs;
                self.changed.insert(run.id);
            }
        }
    }

    /// Every resume that is under way counts, whichever run sent it.
    pub(super) fn ramp(&self) -> Ramp<'_> {
        let mut ramp = Ramp::default();
        for run in self.runs.iter().filter(|run| run.action == Action::Resume) {
            let vouches = run.has_waiting();
            run.entries
                .iter()
                .for_each(|entry| ramp.add(entry, vouches));
        }
        ramp
    }

    fn choose(
        &mut self,
        place: usize,
        cleared: Cleared,
        store: &Store,
        timer: &mut Timer,
    ) -> Vec<usize> {
        let run = &self.runs[place];
        let Cleared {
            urgent: mut turns,
            others,
        } = cleared;
        if !run.is_gradual {
            let knows_enough =
                |index: &usize| run.action != Action::Resume || run.entries[*index].needs.is_some();
            turns.extend(others.into_iter().filter(knows_enough));
            return turns;
        }
        // The first job is the one with the least work of all, so all must have been read.
        let is_being_read = |entry: &Entry| {
            entry.needs.is_none()
                && !matches!(
                    entry.step,
                    Step::Waiting {
                        unclear_since: Some(_),
                        ..
                    }
                )
        };
        if others.is_empty() || run.waiting().any(is_being_read) {
            return turns;
        }
        let now = timer.now();
        let mut ramp = self.ramp();
        for needs in turns
            .iter()
            .filter_map(|index| run.entries[*index].needs.as_ref())
        {
            ramp.start(needs, now);
        }
        // One that was put in against a doubt is the least worth risking others for.
        let has_undoubted = run.waiting().any(|entry| !entry.accepts_relaunch);
        let next = others
            .into_iter()
            .filter(|index| !(has_undoubted && run.entries[*index].accepts_relaunch));
        let mut contenders = run.contenders(next, store);
        turns.extend(ramp.admit(&mut contenders, now));

        let patience = WAIT_FOR_START.max(run.watch() + checks::WAIT_FOR_READ);
        if now - self.holding_since(run, timer) > checks::WAIT_FOR_READ {
            let stuck = contenders
                .iter()
                .filter_map(|contender| ramp.stuck_since(contender.needs, now - patience));
            let troubles: Vec<Trouble> = stuck
                .unique()
                .filter_map(|scope| self.slow_start(scope, store, now))
                .collect();
            let unwatched = run.unwatched_first(store, now - checks::WAIT_FOR_READ, now);
            for trouble in troubles.into_iter().chain(unwatched) {
                self.runs[place].note_trouble(trouble);
                self.changed.insert(self.runs[place].id);
            }
        }
        turns
    }

    fn slow_start(&self, scope: Scope, store: &Store, now: Time) -> Option<Trouble> {
        let mut entries = self.runs.iter().flat_map(|run| &run.entries);
        let entry = entries.find(|entry| {
            entry.is_starting()
                && entry
                    .needs
                    .as_ref()
                    .is_some_and(|needs| needs.is_in(&scope))
        })?;
        let is_unreadable = [Part::Status, Part::Startup]
            .into_iter()
            .any(|part| store.problem(part, &entry.job).is_some());
        let kind = if is_unreadable {
            TroubleKind::Unreadable
        } else {
            TroubleKind::SlowToStart
        };
        Some(Trouble::new(entry, kind, scope, now))
    }
}

impl Run {
    pub(super) fn contenders<'a>(
        &'a self,
        indices: impl IntoIterator<Item = usize>,
        store: &'a Store,
    ) -> Vec<Contender<'a>> {
        let contender = |index: usize| {
            let entry = &self.entries[index];
            Some(Contender {
                index,
                job: store.find(&entry.job)?,
                needs: entry.needs.as_ref()?,
            })
        };
        indices.into_iter().filter_map(contender).collect()
    }

    /// The running jobs that the rest of their pool wait for, each with when its watch ends.
    pub(super) fn first_jobs(&self) -> Vec<(&Entry, Time)> {
        let pool_of = |entry: &'_ Entry| entry.needs.as_ref().map(|needs| needs.pool.clone());
        let running = self.entries.iter().filter_map(|entry| match entry.step {
            Step::Running(start) => Some((entry, start)),
            _ => None,
        });
        if !self.is_gradual {
            return Vec::new();
        }
        let passed: HashSet<_> = running
            .clone()
            .filter(|(_, start)| start.has_passed_watch)
            .map(|(entry, _)| pool_of(entry))
            .collect();
        let awaited: HashSet<_> = self
            .waiting()
            .map(pool_of)
            .filter(|pool| !passed.contains(pool))
            .collect();
        let firsts = running.filter(|(entry, _)| awaited.contains(&pool_of(entry)));
        firsts
            .map(|(entry, start)| (entry, start.since + self.watch()))
            .collect()
    }

    pub(super) fn has_urgent_resume(&self, store: &Store, service_now: Time) -> bool {
        let unsent = self
            .entries
            .iter()
            .filter(|entry| entry.is_waiting() || entry.is_held());
        let mut moments = unsent.filter_map(|entry| last_safe_moment(store.find(&entry.job)?, 0));
        self.action == Action::Resume && moments.any(|moment| moment <= service_now)
    }

    pub(super) fn end_of_first_watch(&self) -> Option<Time> {
        self.first_jobs().into_iter().map(|(_, end)| end).min()
    }

    /// A first job whose watch ended before `time`, and whose messages have not been read since.
    fn unwatched_first(&self, store: &Store, time: Time, now: Time) -> Option<Trouble> {
        let (entry, _) = self.first_jobs().into_iter().find(|(entry, end)| {
            *end < time
                && [Part::Status, Part::Startup]
                    .into_iter()
                    .any(|part| store.problem(part, &entry.job).is_some())
        })?;
        let scope = Scope::Pool(entry.needs.as_ref()?.pool.clone());
        Some(Trouble::new(entry, TroubleKind::Unreadable, scope, now))
    }
}
