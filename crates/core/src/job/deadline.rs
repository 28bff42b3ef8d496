//! The soonest of all that can end a paused job. No field says when that is: this is an estimate.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator};

use super::{BucketName, Deletion, Job, Kind, PauseOption, State, StateGroup};
use crate::{known::Known, time::Time};

const BATCH_LIFETIME: TimeDelta = TimeDelta::days(10);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deadline {
    pub at: Time,
    pub bound: Bound,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Bound {
    PauseDuration(TimeDelta),
    /// Google does not say whether paused time counts towards this limit or the wall time. Assuming so is safer.
    TenDays,
    WallTime(TimeDelta),
    Files {
        bucket: BucketName,
        is_certain: bool,
    },
}

impl Bound {
    /// Whether the job must finish by then, as resuming does not lift it.
    pub fn outlasts_resume(&self) -> bool {
        !matches!(self, Self::PauseDuration(_))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeLeft {
    Left(TimeDelta),
    Overdue,
    /// The pause duration is in a form that can't be read. Another limit may end the job before the longest pause would.
    Unknown {
        at_most: Option<TimeDelta>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumIter, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Urgency {
    UnderADay,
    UnderAnHour,
}

impl Urgency {
    pub fn threshold(self) -> TimeDelta {
        match self {
            Self::UnderADay => TimeDelta::days(1),
            Self::UnderAnHour => TimeDelta::hours(1),
        }
    }
}

impl TimeLeft {
    pub fn until(deadline: Time, now: Time) -> Self {
        if deadline > now {
            Self::Left(deadline - now)
        } else {
            Self::Overdue
        }
    }

    pub fn urgency(self) -> Option<Urgency> {
        let left = match self {
            Self::Left(left) => left,
            Self::Overdue => TimeDelta::zero(),
            Self::Unknown { at_most } => at_most?,
        };
        Urgency::iter().rfind(|urgency| left < urgency.threshold())
    }
}

impl Job {
    /// When its pause began. For a job that is still pausing, that is no sooner than now.
    fn paused_at(&self, service_now: Time) -> Option<Time> {
        match self.state() {
            State::Paused => self.phase().since,
            State::Pausing => Some(service_now),
            _ => None,
        }
    }

    /// `None` unless the job is paused or pausing, and its deadline is known. [`Self::time_left`] says why not.
    pub fn deadline(&self, service_now: Time) -> Option<Deadline> {
        self.deadline_if_paused_at(self.paused_at(service_now)?)
    }

    pub fn deadline_if_paused_at(&self, paused: Time) -> Option<Deadline> {
        self.details().value()?;
        match (self.end_of_pause_from(paused), self.finish_by()) {
            (Some(pause), Some(limit)) if limit.at < pause.at => Some(limit),
            (Some(pause), _) => Some(pause),
            // Whatever the duration is, it can't run out before this limit.
            (None, Some(limit)) if limit.at <= paused + PauseOption::SHORTEST => Some(limit),
            (None, _) => None,
        }
    }

    /// When the pause duration of a paused job runs out, which is the one bound that a resume lifts.
    pub fn end_of_pause(&self) -> Option<Time> {
        if *self.state() != State::Paused {
            return None;
        }
        Some(self.end_of_pause_from(self.phase().since?)?.at)
    }

    fn end_of_pause_from(&self, paused: Time) -> Option<Deadline> {
        let PauseOption::Enabled(Some(duration)) = self.details().value()?.option? else {
            return None;
        };
        Some(Deadline {
            at: paused + duration,
            bound: Bound::PauseDuration(duration),
        })
    }

    /// The soonest of the limits that hold whether a batch job is paused or not.
    pub fn finish_by(&self) -> Option<Deadline> {
        if self.summary.kind == Some(Kind::Streaming) {
            return None;
        }
        let started = self.started()?;
        let lifetime = Deadline {
            at: started + BATCH_LIFETIME,
            bound: Bound::TenDays,
        };
        let wall_time = self.details().value().and_then(|details| details.wall_time);
        let wall_time = wall_time.map(|limit| Deadline {
            at: started + limit,
            bound: Bound::WallTime(limit),
        });
        let limits = [Some(lifetime), wall_time, self.files_deleted()];
        limits
            .into_iter()
            .flatten()
            .min_by_key(|deadline| deadline.at)
    }

    /// When a bucket's rule first deletes files that the job itself made.
    pub fn files_deleted(&self) -> Option<Deadline> {
        let dated = self
            .deletions()
            .filter_map(|(bucket, deletion)| match deletion {
                Deletion::At { time, is_certain } => Some((time, is_certain, bucket)),
                Deletion::Undated | Deletion::OfOlderFiles => None,
            });
        let (at, is_certain, bucket) =
            dated.min_by_key(|(time, is_certain, _)| (*time, !is_certain))?;
        Some(Deadline {
            at,
            bound: Bound::Files {
                bucket: bucket.clone(),
                is_certain,
            },
        })
    }

    /// What the rules that could be read do to its files.
    pub fn deletions(&self) -> impl Iterator<Item = (&BucketName, Deletion)> {
        self.retention().iter().flat_map(|retention| {
            let deletions = retention.deletions.value().into_iter().flatten();
            deletions.map(|deletion| (&retention.bucket, *deletion))
        })
    }

    /// What every list of paused jobs is sorted by. An unknown deadline counts as the soonest that is possible.
    pub fn soonest_deadline(&self) -> Time {
        let paused = self.phase().since.or(self.started()).unwrap_or_default();
        self.deadline_if_paused_at(paused).map_or_else(
            || self.bounded(paused + PauseOption::SHORTEST),
            |deadline| deadline.at,
        )
    }

    /// The deadline, or if that is unknown, the latest that is possible.
    pub(crate) fn latest_deadline(&self, service_now: Time) -> Time {
        let paused = self.paused_at(service_now).unwrap_or(service_now);
        self.deadline_if_paused_at(paused).map_or_else(
            || self.bounded(paused + PauseOption::LONGEST),
            |deadline| deadline.at,
        )
    }

    fn bounded(&self, time: Time) -> Time {
        self.finish_by().map_or(time, |limit| limit.at.min(time))
    }

    /// Whether it may be lost before this time, if nobody does anything.
    pub fn may_expire_before(&self, limit: Time) -> bool {
        match self.state() {
            State::Paused | State::Pausing => {
                let deadline = self
                    .phase()
                    .since
                    .and_then(|since| self.deadline_if_paused_at(since));
                deadline.is_none_or(|deadline| deadline.at < limit)
            }
            State::Running => self.finish_by().is_some_and(|deadline| deadline.at < limit),
            _ => false,
        }
    }

    /// `None` unless the job is paused or pausing.
    pub fn time_left(&self, service_now: Time) -> Option<Known<TimeLeft>> {
        if self.state().group() != StateGroup::Paused {
            return None;
        }
        Some(self.details().map(|_| match self.deadline(service_now) {
            Some(deadline) => TimeLeft::until(deadline.at, service_now),
            None => {
                let latest = self.latest_deadline(service_now);
                let is_limited = self.finish_by().is_some_and(|limit| limit.at == latest);
                TimeLeft::Unknown {
                    at_most: is_limited.then_some(latest - service_now),
                }
            }
        }))
    }
}
