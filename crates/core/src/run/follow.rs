//! Following an update to its real end. A 200 is not the outcome: only the job's state is.

use chrono::TimeDelta;

use super::{Entry, Outcome, Run, Step};
use crate::{
    job::{Action, Job, State},
    read::{Part, Store, UNBROKEN_WATCH, Wish},
    time::{Clock, Time},
};

/// How long a job may show no sign of the update before that is reported.
const WAIT_FOR_SIGN: TimeDelta = TimeDelta::seconds(60);
/// The same, for a job that reports the requested state but is still in the old one.
const WAIT_WHILE_REQUESTED: TimeDelta = TimeDelta::minutes(30);
/// For this long an outcome that is still open is kept up to date.
const WATCH_OPEN_OUTCOME: TimeDelta = TimeDelta::days(1);
/// A stockout shows some minutes after a resume, and a stale read is soon put right.
const WATCH_AFTERWARDS: TimeDelta = TimeDelta::minutes(15);
/// How long to wait for a job that can't be read.
pub(super) const WAIT_FOR_READ: TimeDelta = TimeDelta::minutes(2);
/// Each job is read every second, but all of them together no more often than this.
const READS_PER_SECOND: i32 = 25;
/// However many there are, no job is left unread for so long that its pause could be another's.
const SLOWEST_PACE: TimeDelta = TimeDelta::seconds(60);

impl Entry {
    /// Whether what happens to the job still bears on the outcome.
    pub(super) fn is_watched(&self, run_is_sending: bool, now: Time) -> bool {
        let Some(age) = self.sent.map(|sent| now - sent).filter(|_| !self.is_final) else {
            return false;
        };
        match self.step {
            Step::Waiting | Step::Sending => false,
            Step::InDoubt | Step::Following => true,
            Step::Ended(Outcome::Resumed) => run_is_sending || age < WATCH_AFTERWARDS,
            Step::Ended(Outcome::PauseFailed | Outcome::PauseProbablyFailed) => {
                age < WATCH_AFTERWARDS
            }
            Step::Ended(outcome) => outcome.is_open() && age < WATCH_OPEN_OUTCOME,
        }
    }

    pub(super) fn follow(&mut self, action: Action, job: Option<&Job>, clock: &Clock) {
        let Some(sent) = self.sent else { return };
        // A read from before the update says nothing about it.
        let last_seen = self.unsaved.last_seen.unwrap_or(sent).max(sent);
        let Some(job) = job.filter(|job| job.confirmed_at > last_seen) else {
            let waiting_since = last_seen
                .max(clock.awake_since())
                .max(self.unsaved.adopted.unwrap_or(sent));
            if self.outcome().is_none() && clock.has_reached(waiting_since + WAIT_FOR_READ) {
                self.end_unanswered(Outcome::Unseen, "The job could not be read.");
            }
            return;
        };
        let is_unbroken = job.confirmed_at - last_seen <= UNBROKEN_WATCH;
        self.unsaved.last_seen = Some(job.confirmed_at);
        self.unsaved.has_gap |= !is_unbroken;

        let has_moved = !action.still_applies(&self.chosen_in(), job.phase());
        let was_seen_pausing = std::mem::replace(
            &mut self.unsaved.saw_pausing,
            *job.state() == State::Pausing,
        );
        let has_fallen_back =
            action == Action::Pause && was_seen_pausing && *job.state() == State::Running;
        match outcome(action, job.state()).filter(|_| has_moved || has_fallen_back) {
            Some(outcome) => self.conclude(outcome, job, is_unbroken),
            None if self.step == Step::Ended(Outcome::Resumed) => {}
            None if has_moved && !matches!(job.state(), State::Running | State::Paused) => {
                self.confirm()
            }
            None => self.await_sign(action, job, job.confirmed_at - sent),
        }
    }

    fn conclude(&mut self, outcome: Outcome, job: &Job, is_unbroken: bool) {
        let outcome = match (outcome, self.outcome()) {
            (
                Outcome::PauseFailed,
                Some(known @ (Outcome::PauseFailed | Outcome::PauseProbablyFailed)),
            ) => known,
            (Outcome::PauseFailed, _) if !is_unbroken => Outcome::PauseProbablyFailed,
            _ => outcome,
        };
        if outcome == Outcome::Paused && !self.unsaved.has_gap {
            self.paused_at = job.phase().since;
        }
        if outcome == Outcome::Resumed {
            self.unsaved
                .resuming
                .running_since
                .get_or_insert(job.confirmed_at);
        }
        self.end(outcome, "");
    }

    fn await_sign(&mut self, action: Action, job: &Job, waited: TimeDelta) {
        let is_requested = job.requested() == Some(action);
        let has_been_read = self
            .unsaved
            .read_after
            .is_some_and(|time| job.was_read_since(time));
        match self.step {
            Step::Ended(Outcome::PauseFailed) => {}
            _ if is_requested && waited < WAIT_WHILE_REQUESTED => self.confirm(),
            Step::InDoubt if has_been_read && self.unsaved.may_send_again => {
                self.wait_again(&self.detail.clone())
            }
            Step::InDoubt
                if has_been_read || (waited >= WAIT_FOR_SIGN && !self.unsaved.may_send_again) =>
            {
                self.end(Outcome::NotKnownToBeSent, &self.detail.clone());
            }
            Step::InDoubt if waited >= WAIT_FOR_READ => {
                self.end(Outcome::NotKnownToBeSent, &self.detail.clone())
            }
            Step::InDoubt | Step::Ended(Outcome::NotKnownToBeSent) => {}
            _ if waited >= WAIT_FOR_SIGN => self.end_unanswered(Outcome::NoEffect, ""),
            _ => {}
        }
    }

    fn end_unanswered(&mut self, outcome: Outcome, detail: &str) {
        self.end(
            if self.is_unconfirmed {
                Outcome::NotKnownToBeSent
            } else {
                outcome
            },
            detail,
        );
    }
}

/// What it means that a job has moved into this state. `None` if it is still on its way, or has not set out.
fn outcome(action: Action, state: &State) -> Option<Outcome> {
    Some(match (action, state) {
        (_, State::Failed) => Outcome::Failed,
        (Action::Resume, State::Running | State::Done) => Outcome::Resumed,
        (Action::Resume, State::Pausing | State::Paused) => Outcome::PausedAgain,
        (Action::Pause, State::Paused) => Outcome::Paused,
        (Action::Pause, State::Running) => Outcome::PauseFailed,
        (Action::Cancel, State::Cancelled) => Outcome::Cancelled,
        (Action::Drain, State::Drained) => Outcome::Drained,
        (_, State::Cancelled) => Outcome::CancelledInstead,
        (_, State::Done) => Outcome::FinishedFirst,
        (_, State::Drained | State::Updated) => Outcome::EndedOtherwise,
        _ => return None,
    })
}

impl Run {
    /// How many of its jobs are being read at a quick pace.
    pub(super) fn followed_count(&self) -> usize {
        let guards_the_rest = self.has_waiting();
        let is_followed = |step| {
            step == Step::Following || (guards_the_rest && step == Step::Ended(Outcome::Resumed))
        };
        self.entries
            .iter()
            .filter(|entry| is_followed(entry.step))
            .count()
    }

    /// The reads that following this run takes, while `followed` jobs are followed in all.
    pub(super) fn follow_wishes(
        &self,
        followed: usize,
        store: &Store,
        clock: &Clock,
        wishes: &mut Vec<Wish>,
    ) {
        let (now, is_sending, has_waiting) = (clock.now(), self.is_sending(), self.has_waiting());
        let pace =
            TimeDelta::seconds(1) * (followed as i32).max(READS_PER_SECOND) / READS_PER_SECOND;
        wishes.extend(
            self.unexplained(store)
                .map(|job| Wish::new(Part::Cause, job)),
        );
        for entry in &self.entries {
            let wish = |part| Wish::new(part, &entry.job);
            if !entry.is_watched(is_sending, now) {
                continue;
            }
            let is_recent = entry
                .sent
                .is_some_and(|sent| now - sent < TimeDelta::minutes(5));
            let interval = match entry.step {
                Step::Ended(Outcome::Resumed) if has_waiting => {
                    wishes.push(wish(Part::RecentErrors).every(pace * 5));
                    pace * 2
                }
                // The list will tell.
                Step::Ended(_) if store.has_refreshed(entry.job.project()) => continue,
                Step::Ended(_) => pace * 30,
                _ => pace * if is_recent { 1 } else { 5 },
            };
            wishes.push(wish(Part::Status).every(interval.min(SLOWEST_PACE)));
            wishes.extend(
                entry
                    .unsaved
                    .read_after
                    .map(|time| wish(Part::Status).since(time)),
            );
        }
    }
}
