//! Decides whether a run's next update may go now.

use chrono::TimeDelta;

use super::{Entry, Outcome, Run, Step, follow::WAIT_FOR_READ};
use crate::{Action, Job, State, Time, action::Blocked, sync::Jobs};

/// A job last read longer ago than this is read again before it is changed.
const FRESH: TimeDelta = TimeDelta::seconds(20);

pub(crate) type Check<'a> = &'a dyn Fn(Action, &Job) -> Result<(), Blocked>;

impl Run {
    /// The entry that "Resume one first" is watching, and when its trial ends once it runs.
    pub fn trial(&self) -> Option<(&Entry, Option<Time>)> {
        let length = self.trial?;
        let entry =
            self.entries.iter().find(|entry| entry.sent.is_some() && entry.step != Step::Ended(Outcome::Refused))?;
        Some((entry, entry.unsaved.resumed.map(|resumed| resumed + length)))
    }

    /// Whether the resumes not yet sent may go. Holds them back for good once one has gone wrong.
    pub(super) fn review_resumes(&mut self, jobs: &Jobs, messages_failed: &dyn Fn(&Job) -> bool, now: Time) -> bool {
        if self.action != Action::Resume || !self.has_waiting() {
            self.trial = None;
            return true;
        }
        if let Some((entry, end)) = self.trial() {
            let has_passed = |job: &Job| {
                !job.state().is_live() || end.is_some_and(|end| job.probed_since(end) && *job.state() == State::Running)
            };
            match entry.step {
                Step::Ended(Outcome::Resumed) if jobs.find(&entry.job).is_some_and(has_passed) => self.trial = None,
                Step::Ended(outcome) if outcome != Outcome::Resumed => {
                    let reason = format!("The first job, {}, did not stay running.", entry.name);
                    self.end_waiting(Outcome::HeldBack, &reason);
                    return false;
                }
                _ if end.is_some_and(|end| now - end > WAIT_FOR_READ) => {
                    let reason = format!("The first job, {}, was not seen running when its time was up.", entry.name);
                    self.end_waiting(Outcome::HeldBack, &reason);
                    return false;
                }
                _ => return false,
            }
        }
        let failed = self.entries.iter().filter(|entry| entry.step == Step::Ended(Outcome::Failed));
        for job in failed.filter_map(|entry| jobs.find(&entry.job)) {
            let why = match job.diagnosis().filter(|diagnosis| diagnosis.read_again_at.is_none()) {
                Some(diagnosis) if diagnosis.cause().is_none_or(|cause| cause.capacity.is_none()) => continue,
                Some(_) => "from a stockout or quota error, and so might this job",
                None if messages_failed(job) => "and its messages could not be read to rule out a stockout",
                None => return false,
            };
            self.end_waiting(Outcome::HeldBack, &format!("{} failed after its resume {why}.", job.name()));
            return false;
        }
        true
    }

    pub(super) fn note_fresh_reads(&mut self, jobs: &Jobs, now: Time) {
        for entry in self.entries.iter_mut().filter(|entry| entry.step == Step::Waiting) {
            entry.unsaved.awaits_read.take_if(|_| jobs.find(&entry.job).is_some_and(|job| is_fresh(job, now)));
        }
    }

    /// The index of the entry to send now. Skips, on the way, those whose job has changed.
    pub(super) fn next_turn(&mut self, jobs: &Jobs, check: Check, now: Time) -> Option<usize> {
        for (index, entry) in self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.step == Step::Waiting) {
            let Some(job) = jobs.find(&entry.job) else {
                entry.end(Outcome::Skipped, "Dataflow no longer lists it.");
                continue;
            };
            if !entry.is_unchanged(job) {
                entry.end(
                    Outcome::Skipped,
                    &format!("Its state changed after the plan was made, and was {} at its turn.", job.state().label()),
                );
            } else if let Err(blocked) = check(self.action, job) {
                entry.end(Outcome::Skipped, &format!("At its turn, {blocked}."));
            } else if self.action != Action::Cancel && job.requested() == Some(&State::Cancelled) {
                entry.end(Outcome::Skipped, "Someone has asked to cancel it.");
            } else if is_fresh(job, now) {
                return Some(index);
            } else if now - *entry.unsaved.awaits_read.get_or_insert(now) > WAIT_FOR_READ {
                entry.end(Outcome::NotSent, "Its present state could not be read.");
            } else if self.trial.is_some() {
                // The soonest deadline must not be overtaken for the place of the first job.
                return None;
            }
        }
        None
    }
}

fn is_fresh(job: &Job, now: Time) -> bool {
    now - job.confirmed_at <= FRESH && !job.is_in_doubt()
}
