//! Following an update to its real end. A 200 is not the outcome: only the job's state is.

use chrono::TimeDelta;

use super::{Entry, Outcome, Step};
use crate::{Action, Job, State, Time, action::Blocked, time::Clock};

/// How long a job may show no sign of the update before that is reported.
const WAIT_FOR_SIGN: TimeDelta = TimeDelta::seconds(60);
/// The same, for a job that reports the requested state but is still in the old one.
const WAIT_WHILE_REQUESTED: TimeDelta = TimeDelta::minutes(5);
/// The same, for a job that is pausing, draining or cancelling.
const WAIT_FOR_END: TimeDelta = TimeDelta::minutes(30);
/// For this long an outcome that may yet change is kept up to date.
const KEEP_WATCHING: TimeDelta = TimeDelta::hours(1);
/// A stockout shows some minutes after a resume.
const WATCH_RESUMED: TimeDelta = TimeDelta::minutes(15);
/// How long to wait for a job that can't be read.
pub(super) const WAIT_FOR_READ: TimeDelta = TimeDelta::minutes(2);
/// In a longer gap between two reads, a job could have paused and been resumed by someone else.
pub(crate) const UNBROKEN_WATCH: TimeDelta = TimeDelta::seconds(90);

impl Entry {
    /// Whether what happens to the job still bears on the outcome. `on_trial` extends the watch after a resume.
    pub(super) fn is_watched(&self, on_trial: bool, now: Time) -> bool {
        let Some(sent) = self.sent else { return false };
        match self.step {
            Step::InDoubt | Step::Following => true,
            Step::Ended(Outcome::NoEffect | Outcome::Unseen) => !self.is_final && now - sent < KEEP_WATCHING,
            Step::Ended(Outcome::Resumed) => on_trial || (!self.is_final && now - sent < WATCH_RESUMED),
            _ => false,
        }
    }

    pub(super) fn follow(&mut self, action: Action, job: Option<&Job>, clock: &Clock) {
        let (Some(sent), now) = (self.sent, clock.now()) else { return };
        // A read from before the update says nothing about it.
        let job = job.filter(|job| job.confirmed_at > sent);
        let last_seen = self.unsaved.observed.unwrap_or(sent).max(sent);
        let Some(job) = job.filter(|job| job.confirmed_at > last_seen || self.unsaved.observed.is_none()) else {
            let waiting_since = last_seen.max(clock.awake_since());
            if now - waiting_since > WAIT_FOR_READ && matches!(self.step, Step::Following | Step::InDoubt) {
                self.end(Outcome::Unseen, "The job could not be read.");
            }
            return;
        };
        self.unsaved.observed = Some(job.confirmed_at);
        let waited = job.confirmed_at - sent;

        if !self.is_unchanged(job) {
            let unbroken = job.confirmed_at - last_seen <= UNBROKEN_WATCH;
            if unbroken || self.could_have_caused(job, clock) || self.step == Step::Ended(Outcome::Resumed) {
                self.judge(action, job, unbroken, waited);
            } else {
                self.give_up();
            }
        } else if job.requested() == Some(&action.requested_state()) && waited < WAIT_WHILE_REQUESTED {
            self.go_to(Step::Following, "");
        } else if self.unsaved.saw_pausing {
            self.end(Outcome::PauseFailed, "");
        } else if self.step == Step::InDoubt {
            self.settle_doubt(job);
        } else if waited >= WAIT_FOR_SIGN {
            self.end(Outcome::NoEffect, "You can try again.");
        }
    }

    /// Whether the job is still in the pause that this entry of a pause run brought about.
    pub(crate) fn check_same_pause(&self, job: &Job, clock: &Clock) -> Result<(), Blocked> {
        let is_same = match self.step {
            Step::Ended(Outcome::Paused) => job.phase().since == self.paused_at,
            // The page was closed before the pause was seen, so it is known by its time.
            Step::Following | Step::Ended(Outcome::NoEffect | Outcome::Unseen) => self.could_have_caused(job, clock),
            _ => return Err(Blocked::NotPausedByRun),
        };
        if is_same { Ok(()) } else { Err(Blocked::PausedSince) }
    }

    /// Whether the job entered its present phase soon enough after the update to be the result of it.
    fn could_have_caused(&self, job: &Job, clock: &Clock) -> bool {
        job.phase().since.zip(self.sent).is_some_and(|(since, sent)| since - clock.to_service(sent) < WAIT_FOR_END)
    }

    /// What happened while nobody was looking stays unknown, whatever is seen later.
    fn give_up(&mut self) {
        self.is_final = true;
        self.end(Outcome::Unseen, "");
    }

    fn settle_doubt(&mut self, job: &Job) {
        if self.unsaved.awaits_read.is_some_and(|time| job.probed_since(time)) {
            let detail = self.detail.clone();
            if self.may_send_again() { self.wait_again(&detail) } else { self.end(Outcome::NoEffect, &detail) }
        }
    }

    /// The job has left the phase that it was in.
    fn judge(&mut self, action: Action, job: &Job, unbroken: bool, waited: TimeDelta) {
        let was_resumed = self.step == Step::Ended(Outcome::Resumed);
        let outcome = match (action, job.state()) {
            (_, State::Failed) => Outcome::Failed,
            (Action::Resume, State::Running | State::Done) => Outcome::Resumed,
            (Action::Resume, State::Pausing | State::Paused) => Outcome::PausedAgain,
            (Action::Cancel, State::Cancelled) => Outcome::Cancelled,
            (Action::Drain, State::Drained) => Outcome::Drained,
            (_, State::Cancelled) => Outcome::CancelledInstead,
            (_, State::Done) => Outcome::FinishedFirst,
            (_, State::Drained | State::Updated) => Outcome::EndedOtherwise,
            (Action::Pause, State::Paused) => Outcome::Paused,
            (Action::Pause, State::Running) if unbroken => Outcome::PauseFailed,
            (Action::Pause, State::Running) => return self.give_up(),
            _ if was_resumed => return,
            (_, state) => {
                self.unsaved.saw_pausing = action == Action::Pause && *state == State::Pausing;
                let is_on_its_way =
                    !matches!(state, State::Running | State::Paused | State::Pausing) || self.unsaved.saw_pausing;
                return match waited < if is_on_its_way { WAIT_FOR_END } else { WAIT_WHILE_REQUESTED } {
                    true => self.go_to(Step::Following, ""),
                    false => self.end(Outcome::NoEffect, ""),
                };
            }
        };
        match outcome {
            Outcome::Paused => self.paused_at = job.phase().since,
            Outcome::Resumed if !was_resumed => self.unsaved.resumed = Some(job.confirmed_at),
            _ => {}
        }
        self.end(outcome, "");
    }
}
