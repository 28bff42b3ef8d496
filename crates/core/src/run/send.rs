//! One poll of the runs that this console holds: what has happened, what is held back, and which updates go.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use itertools::Itertools;

use super::{
    Entry, Outcome, Reason, Run, Runs, Trouble, TroubleKind,
    advance::{Context, Event, advance},
    checks::{self, Clearance},
    entry::Step,
    gradual::{Contender, Needs, Ramp, Scope, last_safe_moment},
};
use crate::{
    api::{Call, Request, RequestId},
    job::{Action, Blocked, JobKey},
    known::{Fault, Problem},
    read::{Part, Store, WantedRead, delay_after},
    time::{Clock, Time, Timer},
};

/// A run that nobody held for longer than this is not sent: what was confirmed may be the wrong thing by now.
const LATEST_RESUME: TimeDelta = TimeDelta::hours(1);
const LATEST_OTHER: TimeDelta = TimeDelta::minutes(2);
/// How far `due` may fall behind before it is stored again.
const DUE_PRECISION: TimeDelta = TimeDelta::seconds(20);
/// An older list does not rule a relaunch out. A hidden tab reads one every 45 seconds.
const LIST_LIFETIME: TimeDelta = TimeDelta::seconds(60);
/// The rest are held back when the jobs that they wait for have not come up in this time.
const WAIT_FOR_START: TimeDelta = TimeDelta::minutes(30);
/// About ten minutes of nothing but 429s.
const MAX_QUOTA_REFUSALS: u32 = 30;
/// A poll looks at every entry, so in a large run replies share one.
const REST_FOR_EACH_ENTRY: TimeDelta = TimeDelta::microseconds(200);

/// What a poll of the runs asks of its caller.
#[derive(Debug, Default)]
pub(crate) struct Effects {
    pub updates: Vec<Request>,
    pub reads: Vec<WantedRead>,
    pub failed_pauses: Vec<JobKey>,
    /// One entry's step may free another's, so another poll is due.
    pub has_changed: bool,
    /// The least time until the next.
    pub rest: TimeDelta,
}

/// How many updates may be sent now.
struct Room {
    in_quota: usize,
    on_the_wire: usize,
    /// How many more jobs may be read ahead of their update.
    to_read_ahead: usize,
}

/// The unsent entries of a run that have passed their checks, by their indices.
#[derive(Default)]
struct Cleared {
    /// At their last safe moment.
    urgent: Vec<usize>,
    others: Vec<usize>,
}

impl Runs {
    pub(crate) fn poll(
        &mut self,
        store: &Store,
        timer: &mut Timer,
        slots: usize,
        mut next_id: impl FnMut() -> RequestId,
    ) -> Effects {
        self.take_up(timer.now());
        let mut effects = Effects::default();
        let oldest_first = (0..self.runs.len()).rev();
        let held: Vec<usize> = oldest_first
            .filter(|place| self.held.contains_key(&self.runs[*place].id))
            .collect();
        for &place in &held {
            self.follow(place, store, timer, &mut effects.failed_pauses);
        }
        let mut room = Room {
            in_quota: self.room_in_quota(timer),
            on_the_wire: slots.saturating_sub(self.in_flight.len()),
            to_read_ahead: slots * 2,
        };
        for &place in &held {
            let cleared = self.check_unsent(place, store, timer);
            let turns = self.whose_turn(place, cleared, store, timer);
            for index in self.release(place, &turns, &mut room, store, timer) {
                let id = next_id();
                let run = &self.runs[place];
                self.in_flight.insert(id, (run.id, index, timer.now()));
                effects.updates.push(Request {
                    id,
                    call: Call::update(&run.entries[index].job, run.action),
                });
            }
            self.move_due_on(place, timer.now());
        }
        let held: Vec<&Run> = held.into_iter().map(|place| &self.runs[place]).collect();
        effects.reads = super::reads::wanted(&held, store, timer.now());
        let entries: usize = held.iter().map(|run| run.entries.len()).sum();
        effects.rest = REST_FOR_EACH_ENTRY * (entries as i32 + 1);
        self.held.retain(|id, _| {
            self.runs
                .iter()
                .any(|run| run.id == *id && !run.has_ended())
        });
        effects.has_changed = !self.changed.is_empty();
        effects
    }

    /// Gives each of these entries of one run its event.
    fn apply(
        &mut self,
        place: usize,
        events: Vec<(usize, Event)>,
        store: &Store,
        timer: &mut Timer,
    ) {
        if events.is_empty() {
            return;
        }
        let service_shows_workers = self
            .runs
            .iter()
            .flat_map(|run| &run.entries)
            .any(Entry::has_shown_workers);
        let run = &mut self.runs[place];
        let mut context = Context {
            action: run.action,
            watch: run.watch(),
            may_send_again: run.stopped.is_none(),
            guards_the_rest: run.has_waiting(),
            service_shows_workers,
            holding_since: self
                .held
                .get(&run.id)
                .map_or(timer.now(), |since| timer.awake_since().max(*since)),
            store,
            timer,
        };
        for (index, event) in events {
            if advance(&mut run.entries[index], event, &mut context) {
                self.changed.insert(run.id);
            }
        }
    }

    /// Moves on the entries whose updates have left, and ends those that may no longer be sent.
    fn follow(
        &mut self,
        place: usize,
        store: &Store,
        timer: &mut Timer,
        failed_pauses: &mut Vec<JobKey>,
    ) {
        let now = timer.now();
        let run = &mut self.runs[place];
        let latest = if run.action == Action::Resume {
            LATEST_RESUME
        } else {
            LATEST_OTHER
        };
        if !run.is_settled() && now - run.due > latest {
            run.stop(Reason::Late);
        }
        let in_flight: HashSet<usize> = self
            .in_flight
            .values()
            .filter(|(id, ..)| *id == run.id)
            .map(|(_, index, _)| *index)
            .collect();
        let overtaken = self.overtaken(place);
        let run = &mut self.runs[place];
        let mut events = Vec::new();
        for (index, entry) in run
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| !entry.has_ended())
        {
            let is_unsent = entry.is_waiting() || entry.is_held();
            let event = match (&entry.step, overtaken.get(&index), &run.stopped) {
                (Step::Sending { .. }, ..) if !in_flight.contains(&index) => Event::Orphaned,
                (_, Some(reason), _) => Event::End(Outcome::Skipped, reason.clone()),
                (_, _, Some(reason)) if is_unsent => Event::End(Outcome::NotSent, reason.clone()),
                _ if is_unsent => continue,
                _ => Event::Poll,
            };
            events.push((index, event));
        }
        for _ in events
            .iter()
            .filter(|(_, event)| matches!(event, Event::Orphaned))
        {
            run.spend(now);
        }
        // An entry may end on what it learns now, and its trouble must be noted first.
        let mut has_new_trouble = run.note_troubles(store, now);
        self.apply(place, events, store, timer);
        let run = &mut self.runs[place];
        has_new_trouble |= run.note_troubles(store, now);
        if has_new_trouble {
            self.changed.insert(run.id);
        }
        let has_failed =
            |entry: &&Entry| !entry.has_ended() && entry.outcome() == Some(Outcome::PauseFailed);
        failed_pauses.extend(
            run.entries
                .iter()
                .filter(has_failed)
                .map(|entry| entry.job.clone()),
        );
    }

    /// Two runs never act on one job at once: a later cancel wins, and otherwise the earlier run.
    fn overtaken(&self, place: usize) -> HashMap<usize, Reason> {
        let run = &self.runs[place];
        let mut later: HashMap<&JobKey, Action> = HashMap::new();
        let mut earlier: HashMap<&JobKey, Action> = HashMap::new();
        for (other_place, other) in self.runs.iter().enumerate() {
            for entry in &other.entries {
                if other_place < place && entry.outcome() != Some(Outcome::Skipped) {
                    later.insert(&entry.job, other.action);
                } else if other_place > place
                    && (entry.is_waiting() || entry.is_on_its_way())
                    && !super::runs::may_overtake(run.action, other.action, entry)
                {
                    earlier.insert(&entry.job, other.action);
                }
            }
        }
        let reason = |entry: &Entry| match (later.get(&entry.job), earlier.get(&entry.job)) {
            (Some(action), _)
                if entry.is_waiting() && super::runs::may_overtake(*action, run.action, entry) =>
            {
                Some(Reason::Overtaken(*action))
            }
            (_, Some(action)) if entry.is_waiting() => {
                Some(Reason::Blocked(Blocked::UnderWay(*action)))
            }
            (Some(action), _) if !entry.is_waiting() && !entry.is_on_its_way() => {
                Some(Reason::Overtaken(*action))
            }
            _ => None,
        };
        run.entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((index, reason(entry)?)))
            .collect()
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
        let by_deadline = unsent.sorted_by_cached_key(|(_, entry)| match store.find(&entry.job) {
            Some(job) if run.action == Action::Resume => Some(job.soonest_deadline()),
            _ => None,
        });
        let mut cleared = Cleared::default();
        let mut events = Vec::new();
        for (queue_place, (index, entry)) in by_deadline.enumerate() {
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
                // There is no time left to wait for the answer, so a person must decide.
                (Clearance::Unclear(reason @ Reason::RelaunchUnknown(Some(_)), _), _)
                    if is_urgent =>
                {
                    events.push((index, Event::Hold(reason)))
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

    /// The entries that wait for nothing but their last read and the quota, in the order in which they go.
    fn whose_turn(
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
        let mut contenders = run.contenders(others, store);
        turns.extend(ramp.admit(&mut contenders, now));

        let patience = WAIT_FOR_START.max(run.watch() + checks::WAIT_FOR_READ);
        let holding_since = self
            .held
            .get(&run.id)
            .map_or(now, |since| timer.awake_since().max(*since));
        if now - holding_since > checks::WAIT_FOR_READ {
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
            let is_starting = entry.outcome().is_none_or(Outcome::is_open)
                || matches!(entry.step, Step::Running(start) if start.is_in_doubt());
            is_starting
                && entry.sent().is_some()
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

    /// The indices of the entries whose updates go now.
    fn release(
        &mut self,
        place: usize,
        turns: &[usize],
        room: &mut Room,
        store: &Store,
        timer: &mut Timer,
    ) -> Vec<usize> {
        let run = &self.runs[place];
        let mut events = Vec::new();
        let mut released = Vec::new();
        let mut served = HashSet::new();
        for &index in turns {
            let entry = &run.entries[index];
            let Some(job) = store.find(&entry.job) else {
                continue;
            };
            if room.in_quota == 0 || room.to_read_ahead == 0 {
                break;
            }
            served.insert(index);
            let can_be_read = store.problem(Part::Status, &entry.job).is_none();
            let turn = if let Step::Reading { since, .. } = entry.step {
                Some(since)
            } else {
                None
            };
            let is_fresh = checks::is_fresh(run.action, job, turn, can_be_read, timer.now());
            if is_fresh && room.on_the_wire > 0 {
                events.push((index, Event::Sent));
                released.push(index);
                room.in_quota -= 1;
                room.on_the_wire -= 1;
                continue;
            }
            if !is_fresh {
                events.push((index, Event::TurnCame));
            }
            // A job that can't be read keeps no other waiting.
            if can_be_read {
                room.in_quota -= 1;
                room.to_read_ahead -= 1;
            }
        }
        let reading = run
            .entries
            .iter()
            .positions(|entry| matches!(entry.step, Step::Reading { .. }));
        events.extend(
            reading
                .filter(|index| !served.contains(index))
                .map(|index| (index, Event::TurnPassed)),
        );
        self.apply(place, events, store, timer);
        released
    }

    /// Waiting for the quota, or for the watch of a first job, is not lateness.
    fn move_due_on(&mut self, place: usize, now: Time) {
        let run = &self.runs[place];
        let due = (now + self.quota_wait(1, now)).max(run.end_of_first_watch().unwrap_or(now));
        if !run.is_settled() && due - run.due > DUE_PRECISION {
            self.changed.insert(run.id);
            self.runs[place].due = due;
        }
    }

    pub(crate) fn handle(
        &mut self,
        id: RequestId,
        result: Result<(), Problem>,
        store: &Store,
        clock: &Clock,
    ) {
        let Some((run, index, _)) = self.in_flight.remove(&id) else {
            return;
        };
        let now = clock.now();
        match &result {
            Err(problem) if problem.fault == Fault::Quota && now >= self.refused_until => {
                self.refusals += 1;
                self.refused_until = now + delay_after(self.refusals, problem, &mut self.rng);
            }
            Err(problem) if problem.fault == Fault::Quota => {}
            _ => self.refusals = 0,
        }
        let Some(place) = self
            .runs
            .iter()
            .position(|other| other.id == run && self.held.contains_key(&run))
        else {
            return;
        };
        self.runs[place].spend(now);
        if let Err(problem) = &result
            && problem.is_about_caller()
            && (problem.fault != Fault::Quota || self.refusals >= MAX_QUOTA_REFUSALS)
        {
            self.runs[place].stop(Reason::UpdateFailed(problem.clone()));
        }
        self.apply(
            place,
            vec![(index, Event::Replied(result))],
            store,
            &mut Timer::new(*clock),
        );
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
                goes_last: entry.accepts_relaunch,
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

    fn end_of_first_watch(&self) -> Option<Time> {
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
