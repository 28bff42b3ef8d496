//! Decides which of a run's updates may go now.

use chrono::TimeDelta;

use super::{Entry, Outcome, Run, Step, follow::WAIT_FOR_READ, trial::last_safe_moment};
use crate::{
    job::{Action, Blocked, Job},
    read::{Part, Relaunch, Store, Wish},
    time::{Clock, Time},
};

/// The job is read just before each update. For what can't be undone, the reply may be no older than this.
const FRESH_FOR_FINAL: TimeDelta = TimeDelta::seconds(1);
const FRESH: TimeDelta = TimeDelta::seconds(3);
/// If the job itself can't be read, a pause or a resume goes by a list that is no older than this.
const FRESH_LIST: TimeDelta = TimeDelta::seconds(20);
/// Time for other tabs to hear of a change in storage.
const TIME_TO_HEAR: TimeDelta = TimeDelta::milliseconds(500);

/// How many updates may be sent now.
pub(super) struct Room {
    pub in_quota: usize,
    pub on_the_wire: usize,
    /// How many more jobs may be read ahead of their update.
    pub to_read_ahead: usize,
    pub is_shared: bool,
}

enum Readiness {
    End(Outcome, String),
    Wait,
    Ready,
}

impl Run {
    /// The entries that wait for nothing but their last read and the quota. Those that no longer apply are skipped.
    fn ready_entries(
        &mut self,
        store: &Store,
        clock: &Clock,
        wishes: &mut Vec<Wish>,
    ) -> Vec<usize> {
        let mut ready = Vec::new();
        for index in 0..self.entries.len() {
            let entry = &self.entries[index];
            if entry.step != Step::Waiting {
                continue;
            }
            wishes.push(Wish::new(Part::Details, &entry.job));
            match self.readiness(entry, store, clock, wishes) {
                Readiness::End(outcome, reason) => self.entries[index].end(outcome, &reason),
                Readiness::Wait => {}
                Readiness::Ready => ready.push(index),
            }
        }
        ready
    }

    fn readiness(
        &self,
        entry: &Entry,
        store: &Store,
        clock: &Clock,
        wishes: &mut Vec<Wish>,
    ) -> Readiness {
        let Some(job) = store.find(&entry.job) else {
            return Readiness::End(Outcome::Skipped, "Dataflow no longer lists it.".into());
        };
        if !self.action.still_applies(&entry.chosen_in(), job.phase()) {
            return Readiness::End(
                Outcome::Skipped,
                format!(
                    "Its state changed after it was chosen, to {}.",
                    job.state().label()
                ),
            );
        }
        if let Err(blocked) = store.check(self.action, job)
            && blocked != Blocked::LimitsUnread
        {
            return Readiness::End(Outcome::Skipped, format!("When its time came, {blocked}."));
        }
        if self.action != Action::Resume {
            return Readiness::Ready;
        }
        let has_time =
            || last_safe_moment(job).is_none_or(|moment| !clock.service_has_reached(moment));
        let resuming = &entry.unsaved.resuming;
        match Some(store.relaunch_as_of(clock.awake_since(), job))
            .filter(|_| !resuming.accepts_relaunch)
        {
            Some(found @ (Relaunch::Probable(_) | Relaunch::Possible(_))) => {
                Readiness::End(Outcome::Skipped, format!("{}.", found.describe()))
            }
            Some(found @ Relaunch::Unchecked) if resuming.owes_relaunch_check && has_time() => {
                Readiness::End(Outcome::NotSent, format!("{}.", found.describe()))
            }
            Some(Relaunch::Checking) if has_time() => {
                wishes.extend(store.relaunch_wishes(job));
                Readiness::Wait
            }
            _ if self.awaits_trial(entry, job, clock) => Readiness::Wait,
            _ => Readiness::Ready,
        }
    }

    /// The indices of the entries whose updates go now.
    pub(super) fn release(
        &mut self,
        room: &mut Room,
        store: &Store,
        clock: &Clock,
        wishes: &mut Vec<Wish>,
    ) -> Vec<usize> {
        let (ready, now) = (self.ready_entries(store, clock, wishes), clock.now());
        if room.is_shared && ready.len() > self.ready {
            self.unsaved.sends_from = now + TIME_TO_HEAR;
        }
        let may_send = clock.has_reached(self.unsaved.sends_from);
        let mut released = Vec::new();
        for &index in &ready {
            let entry = &mut self.entries[index];
            let Some(job) = store
                .find(&entry.job)
                .filter(|_| room.in_quota > 0 && room.to_read_ahead > 0)
            else {
                entry.unsaved.read_after = None;
                continue;
            };
            let problem = store.problem(Part::Status, &entry.job);
            let is_listed_lately = !self.action.is_final()
                && !job.is_in_doubt()
                && now - job.confirmed_at <= FRESH_LIST;
            let is_fresh =
                entry.is_fresh(self.action, job, now) || (problem.is_some() && is_listed_lately);
            if is_fresh && may_send && room.on_the_wire > 0 {
                entry.send(now);
                released.push(index);
                (room.in_quota, room.on_the_wire) = (room.in_quota - 1, room.on_the_wire - 1);
                continue;
            }
            // A job that can't be read keeps no other waiting.
            if problem.is_none() {
                (room.in_quota, room.to_read_ahead) = (room.in_quota - 1, room.to_read_ahead - 1);
            }
            if !is_fresh {
                entry
                    .unsaved
                    .read_after
                    .take_if(|time| job.was_read_since(*time));
                let read_after = *entry.unsaved.read_after.get_or_insert(now);
                wishes.push(Wish::new(Part::Status, &entry.job).since(read_after));
                if clock.has_reached(read_after + WAIT_FOR_READ) {
                    let cause = problem.map(|problem| problem.cause()).unwrap_or_default();
                    entry.end(
                        Outcome::NotSent,
                        format!("Its present state could not be read. {cause}").trim_end(),
                    );
                }
            }
        }
        let still_ready = ready.len() - released.len();
        self.unsaved.needs_saving |= std::mem::replace(&mut self.ready, still_ready) != still_ready;
        released
    }
}

impl Entry {
    fn is_fresh(&self, action: Action, job: &Job, now: Time) -> bool {
        let Some(status) = job.status().filter(|_| !job.is_in_doubt()) else {
            return false;
        };
        let is_for_this_update = self
            .unsaved
            .read_after
            .is_some_and(|time| status.sent >= time);
        match action.is_final() {
            true => is_for_this_update && now - status.value.answered <= FRESH_FOR_FINAL,
            false => {
                now - if is_for_this_update {
                    status.value.answered
                } else {
                    status.sent
                } <= FRESH
            }
        }
    }
}
