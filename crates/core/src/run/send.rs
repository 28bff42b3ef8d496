//! One poll of the runs that this console holds: what has happened, and which updates go.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use itertools::Itertools;

use super::{
    Entry, Outcome, Reason, Run, Runs,
    advance::{Context, Event, advance},
    checks,
    entry::Step,
};
use crate::{
    api::{Call, Request, RequestId},
    job::{Action, Blocked, JobKey},
    known::{Fault, Problem},
    read::{Part, Store, WantedRead, delay_after},
    sorting::InOrder,
    time::{Clock, Time, Timer},
};

/// A run that nobody held for longer than this is not sent: what was confirmed may be the wrong thing by now.
const LATEST_RESUME: TimeDelta = TimeDelta::hours(1);
const LATEST_OTHER: TimeDelta = TimeDelta::minutes(2);
/// How far `due` may fall behind before it is stored again.
const DUE_PRECISION: TimeDelta = TimeDelta::seconds(20);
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
            .in_order_of(|place| !self.runs[*place].has_urgent_resume(store, timer.service_now()));
        for &place in &held {
            self.follow(place, store, timer, &mut effects.failed_pauses);
        }
        let mut room = Room {
            in_quota: self.room_in_quota(timer),
            on_the_wire: slots.saturating_sub(self.in_flight.len()),
            to_read_ahead: slots * 2,
        };
        for &place in &held {
            let turns = self.whose_turn(place, store, timer);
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

    /// Since when this console has held the run with no break.
    pub(super) fn holding_since(&self, run: &Run, timer: &Timer) -> Time {
        let taken_up = self.held.get(&run.id);
        taken_up.map_or(timer.now(), |since| timer.awake_since().max(*since))
    }

    /// Gives each of these entries of one run its event.
    pub(super) fn apply(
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
        let holding_since = self.holding_since(&self.runs[place], timer);
        let run = &mut self.runs[place];
        let mut context = Context {
            action: run.action,
            watch: run.watch(),
            may_send_again: run.stopped.is_none(),
            guards_the_rest: run.has_waiting(),
            service_shows_workers,
            holding_since,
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
            let is_pending = entry.is_waiting() || entry.is_held();
            let event = match (&entry.step, overtaken.get(&index), &run.stopped) {
                (Step::Sending { .. }, ..) if !in_flight.contains(&index) => Event::Orphaned,
                (_, Some(reason), _) => Event::End(Outcome::Skipped, reason.clone()),
                (_, _, Some(reason)) if is_pending => Event::End(Outcome::NotSent, reason.clone()),
                _ if is_pending => continue,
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
