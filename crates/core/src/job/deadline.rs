//! When the service will cancel a paused job. No field says so: this is an estimate.

use std::fmt;

use chrono::TimeDelta;

use super::{Job, PauseOption, State};
use crate::{Time, text};

const BATCH_LIFETIME: TimeDelta = TimeDelta::days(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Deadline {
    pub at: Time,
    pub bound: Bound,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    PauseDuration(TimeDelta),
    /// Paused time may count towards a batch job's ten days, so the sooner of the two is shown.
    TenDayLimit,
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::PauseDuration(duration) => {
                write!(f, "the time of the pause plus its duration of {}", text::span(*duration))
            }
            Self::TenDayLimit => {
                f.write_str("a batch job's limit of 10 days from its start, which may include paused time")
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeLeft {
    Unread,
    Unknown,
    Left(TimeDelta),
    Overdue,
}

impl TimeLeft {
    pub fn is_urgent(self) -> bool {
        match self {
            Self::Left(left) => left < TimeDelta::hours(1),
            other => other == Self::Overdue,
        }
    }
}

impl fmt::Display for TimeLeft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unread => f.write_str("not read"),
            Self::Unknown => f.write_str("unknown"),
            Self::Left(left) => f.write_str(&text::span(*left)),
            Self::Overdue => f.write_str("overdue"),
        }
    }
}

impl Job {
    pub fn deadline(&self) -> Option<Deadline> {
        self.deadline_if_paused_at(self.phase().since.filter(|_| *self.state() == State::Paused)?)
    }

    pub fn deadline_if_paused_at(&self, paused: Time) -> Option<Deadline> {
        let PauseOption::Enabled(Some(duration)) = self.details()?.option? else { return None };
        Some(match self.summary.started.or(self.summary.created).map(|start| start + BATCH_LIFETIME) {
            Some(at) if at < paused + duration => Deadline { at, bound: Bound::TenDayLimit },
            _ => Deadline { at: paused + duration, bound: Bound::PauseDuration(duration) },
        })
    }

    /// `None` unless the job is paused.
    pub fn time_left(&self, service_now: Time) -> Option<TimeLeft> {
        (*self.state() == State::Paused).then(|| match self.deadline() {
            Some(deadline) if deadline.at > service_now => TimeLeft::Left(deadline.at - service_now),
            Some(_) => TimeLeft::Overdue,
            None if self.details().is_some() => TimeLeft::Unknown,
            None => TimeLeft::Unread,
        })
    }
}
