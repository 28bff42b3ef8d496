//! The soonest of all that can end a paused job. No field says when that is: this is an estimate.

use std::fmt;

use chrono::TimeDelta;

use super::{BucketName, Job, Kind, PauseOption, Retention, State};
use crate::{text, time::Time};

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
    /// A few words for a row. The pause duration, which is the usual bound, needs none.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::PauseDuration(_) => None,
            Self::TenDays => Some("Must finish by then: a batch job is limited to 10 days".into()),
            Self::WallTime(limit) => Some(format!(
                "Must finish by then: its run time is limited to {}",
                text::duration(*limit)
            )),
            Self::Files { bucket, is_certain } => {
                let verb = if *is_certain { "deletes" } else { "may delete" };
                Some(format!(
                    "Must finish by then: a rule of the bucket {bucket} {verb} its temp files"
                ))
            }
        }
    }

    /// What happens at the deadline, which `when` gives in words.
    pub fn explain(&self, when: &str, is_past: bool) -> String {
        let limit = match self {
            Self::PauseDuration(duration) => {
                let duration = text::duration(*duration);
                return match is_past {
                    true => {
                        format!(
                            "Its pause of {duration} ran out around {when}. Dataflow cancels it within the hour."
                        )
                    }
                    false => format!(
                        "Cancelled around {when} unless resumed, when its pause of {duration} runs out."
                    ),
                };
            }
            Self::TenDays => {
                "it reaches a batch job's limit of 10 days, if paused time counts".into()
            }
            Self::WallTime(limit) => {
                format!(
                    "it reaches its max_workflow_runtime_walltime_seconds of {}, if paused time counts",
                    text::duration(*limit)
                )
            }
            Self::Files { bucket, is_certain } => {
                format!(
                    "a rule of the bucket {bucket} {} its temp files",
                    if *is_certain { "deletes" } else { "may delete" }
                )
            }
        };
        match is_past {
            true => format!("It may be lost at any time: from around {when}, {limit}."),
            false => format!(
                "It must finish by around {when}, when {limit}. Resuming does not change that."
            ),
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    UnderADay,
    UnderAnHour,
}

impl Urgency {
    pub const ALL: [Self; 2] = [Self::UnderADay, Self::UnderAnHour];

    pub fn threshold(self) -> TimeDelta {
        match self {
            Self::UnderADay => TimeDelta::days(1),
            Self::UnderAnHour => TimeDelta::hours(1),
        }
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::UnderADay => "under a day",
            Self::UnderAnHour => "under an hour",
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
        match self {
            Self::Left(left) => Urgency::ALL
                .into_iter()
                .rfind(|urgency| left < urgency.threshold()),
            Self::Overdue => Some(Urgency::UnderAnHour),
            Self::Unread | Self::Unknown => None,
        }
    }
}

impl fmt::Display for TimeLeft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unread => f.write_str("not read"),
            Self::Unknown => f.write_str("unknown"),
            Self::Left(left) => f.write_str(&text::estimate(*left)),
            Self::Overdue => f.write_str("overdue"),
        }
    }
}

impl Job {
    /// `None` unless the job is paused, and its deadline is known.
    pub fn deadline(&self) -> Option<Deadline> {
        self.deadline_if_paused_at(
            self.phase()
                .since
                .filter(|_| *self.state() == State::Paused)?,
        )
    }

    pub fn deadline_if_paused_at(&self, paused: Time) -> Option<Deadline> {
        self.details()?;
        match (self.end_of_pause_from(paused), self.finish_by()) {
            (Some(pause), limit) => {
                Some(limit.filter(|limit| limit.at < pause.at).unwrap_or(pause))
            }
            // Whatever the duration is, it can't run out before this limit.
            (None, limit) => limit.filter(|limit| limit.at <= paused + PauseOption::SHORTEST),
        }
    }

    /// When the pause duration runs out, which is the one bound that a resume lifts.
    pub fn end_of_pause(&self) -> Option<Time> {
        Some(
            self.end_of_pause_from(
                self.phase()
                    .since
                    .filter(|_| *self.state() == State::Paused)?,
            )?
            .at,
        )
    }

    fn end_of_pause_from(&self, paused: Time) -> Option<Deadline> {
        let PauseOption::Enabled(Some(duration)) = self.details()?.option? else {
            return None;
        };
        Some(Deadline {
            at: paused + duration,
            bound: Bound::PauseDuration(duration),
        })
    }

    /// The soonest of the limits that hold whether a batch job is paused or not.
    pub fn finish_by(&self) -> Option<Deadline> {
        let started = self
            .started()
            .filter(|_| self.summary.kind != Some(Kind::Streaming))?;
        let wall_time = self.details().and_then(|details| details.wall_time);
        let files = match self.retention() {
            Retention::Deleted(deletion) => deletion.at.map(|at| Deadline {
                at,
                bound: Bound::Files {
                    bucket: deletion.bucket.clone(),
                    is_certain: deletion.is_certain,
                },
            }),
            _ => None,
        };
        let limits = [
            Some(Deadline {
                at: started + BATCH_LIFETIME,
                bound: Bound::TenDays,
            }),
            wall_time.map(|limit| Deadline {
                at: started + limit,
                bound: Bound::WallTime(limit),
            }),
            files,
        ];
        limits
            .into_iter()
            .flatten()
            .min_by_key(|deadline| deadline.at)
    }

    /// For a job that is paused or pausing. An unknown deadline counts as the soonest that is possible.
    pub fn soonest_deadline(&self, now: Time) -> Time {
        let paused = self.phase().since.unwrap_or(now);
        let soonest = paused + PauseOption::SHORTEST;
        let possible = || {
            self.finish_by()
                .map_or(soonest, |limit| limit.at.min(soonest))
        };
        self.deadline_if_paused_at(paused)
            .map_or_else(possible, |deadline| deadline.at)
    }

    /// Whether it may be lost before this time, if nobody does anything.
    pub fn may_expire_before(&self, limit: Time) -> bool {
        match self.state() {
            State::Paused | State::Pausing => self
                .phase()
                .since
                .and_then(|since| self.deadline_if_paused_at(since))
                .is_none_or(|deadline| deadline.at < limit),
            State::Running => self.finish_by().is_some_and(|deadline| deadline.at < limit),
            _ => false,
        }
    }

    /// `None` unless the job is paused.
    pub fn time_left(&self, service_now: Time) -> Option<TimeLeft> {
        (*self.state() == State::Paused).then(|| match self.deadline() {
            Some(deadline) => TimeLeft::until(deadline.at, service_now),
            None if self.details().is_some() => TimeLeft::Unknown,
            None => TimeLeft::Unread,
        })
    }
}
