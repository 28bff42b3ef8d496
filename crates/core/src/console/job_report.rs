//! One job, with what only the console as a whole knows about it.

use std::{ops::Deref, sync::Arc};

use chrono::TimeDelta;
use strum::IntoEnumIterator;

use super::Console;
use crate::{
    job::{Action, Blocked, Job, State, Why, limits::Checklist},
    known::{Known, Problem},
    read::{Part, Relaunch},
    run::Status,
};

#[derive(Debug, Clone, Copy)]
pub struct JobReport<'a> {
    job: &'a Job,
    console: &'a Console,
}

/// What has been asked of a job and has not come about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pending {
    Waiting(Action),
    Sending(Action),
    Requested(Action),
    /// Not by a run that this console knows of.
    BySomeoneElse(Action),
}

impl<'a> Deref for JobReport<'a> {
    type Target = Job;

    fn deref(&self) -> &Job {
        self.job
    }
}

impl<'a> JobReport<'a> {
    pub(super) fn new(job: &'a Job, console: &'a Console) -> Self {
        Self { job, console }
    }

    /// Whether this console can do that to it now.
    pub fn check(self, action: Action) -> Result<(), Blocked> {
        self.console
            .runs
            .check(action, self.job, self.console.store())?;
        if self.console.is_read_only {
            Err(Blocked::ReadOnly)
        } else {
            Ok(())
        }
    }

    pub fn actions(self) -> Vec<Action> {
        Action::iter()
            .filter(|action| self.check(*action).is_ok())
            .collect()
    }

    /// What the job itself allows, whatever this console may do or is doing.
    pub fn possible_actions(self) -> Vec<Action> {
        Action::iter()
            .filter(|action| self.console.store().check(*action, self.job).is_ok())
            .collect()
    }

    pub fn limits(self) -> Checklist {
        self.console.store().limits(self.job)
    }

    pub fn relaunch(self) -> Known<Relaunch> {
        self.console.store().relaunch(self.job)
    }

    /// Whether a later job is known to do its work, or may.
    pub fn is_relaunched(self) -> bool {
        self.relaunch()
            .value()
            .is_some_and(|found| found.later_job().is_some())
    }

    /// Whether a plan to resume it would, by default, include it.
    pub fn would_resume(self) -> bool {
        let check =
            self.console
                .runs
                .check_for_plan(Action::Resume, self.job, self.console.store());
        !self.console.is_read_only && check.is_ok() && !self.is_relaunched()
    }

    /// Whether it paused itself, or may have. `None` while its messages and deadline are being read.
    pub fn may_have_paused_itself(self) -> Option<bool> {
        self.console.store().may_have_paused_itself(self.job)
    }

    pub fn why(self) -> Option<Why> {
        if *self.state() != State::Running {
            return self.why_stopped();
        }
        match self.console.store().check(Action::Pause, self.job).err()? {
            Blocked::Requested(_) => None,
            Blocked::LimitsUnread => {
                let problem = self.details().problem().or(self.status().problem());
                Some(Why::CannotPause(
                    problem.cloned().map_or(Known::Unread, Known::Failed),
                ))
            }
            reason => Some(Why::CannotPause(Known::AsOf(self.confirmed_at, reason))),
        }
    }

    pub fn pending(self) -> Option<Pending> {
        let shows_in_state = |action| match self.state() {
            State::Cancelling => true,
            State::Draining | State::Pausing => action != Action::Cancel,
            _ => false,
        };
        let Some((run, entry)) = self.console.runs.under_way(&self.key) else {
            return self
                .requested()
                .filter(|action| !shows_in_state(*action))
                .map(Pending::BySomeoneElse);
        };
        match entry.status() {
            Status::Waiting => Some(Pending::Waiting(run.action)),
            Status::Sending | Status::InDoubt => Some(Pending::Sending(run.action)),
            _ if shows_in_state(run.action) => None,
            _ => Some(Pending::Requested(run.action)),
        }
    }

    /// The age of a live job's state, if it may no longer be right.
    pub fn staleness(self) -> Option<TimeDelta> {
        self.console
            .store()
            .staleness(self.job, self.console.reader.pace, self.console.clock.now())
    }

    /// Why the last read of the job itself failed, if it did.
    pub fn read_problem(self) -> Option<&'a Arc<Problem>> {
        self.console.store().problem(Part::Status, &self.job.key)
    }

    /// The few other jobs of a like name that were created nearest to it.
    pub fn namesakes(self) -> impl Iterator<Item = &'a Job> {
        self.console.store().jobs().near_in_family(self.job)
    }
}
