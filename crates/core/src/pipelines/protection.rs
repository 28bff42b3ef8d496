//! What happens when a pipeline's next run meets trouble, going by its latest.

use std::fmt;

use chrono::TimeDelta;

use crate::{
    job::{Bound, Job, PauseOption, Retention},
    read::{Part, Store, Wish},
    text,
};

/// From five in the afternoon to nine the next morning, and to nine on Monday.
const NIGHT: TimeDelta = TimeDelta::hours(16);
const WEEKEND: TimeDelta = TimeDelta::hours(64);
/// A run that is queued, or whose launch failed, shows no options. This many runs are tried.
const RUNS_TRIED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, enum_map::Enum)]
pub enum Cover {
    Unprotected,
    Protected,
    CannotPause,
}

impl Cover {
    pub const ALL: [Self; 3] = [Self::Unprotected, Self::Protected, Self::CannotPause];

    pub fn label(self) -> &'static str {
        match self {
            Self::Unprotected => "Not protected",
            Self::Protected => "Protected",
            Self::CannotPause => "Can't pause",
        }
    }

    pub fn slug(self) -> &'static str {
        match self {
            Self::Unprotected => "unprotected",
            Self::Protected => "protected",
            Self::CannotPause => "cannot-pause",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    Unread,
    Unknown,
    Unprotected,
    /// For how long, unless that is unreadable.
    Pauses(Option<TimeDelta>),
    NoShuffle,
}

impl Protection {
    /// Also gives the run that it goes by. `jobs` has the oldest first.
    pub(super) fn of<'a>(
        jobs: &[&'a Job],
        store: &Store,
        wishes: &mut Vec<Wish>,
    ) -> (Self, Option<&'a Job>) {
        for job in jobs.iter().rev().take(RUNS_TRIED) {
            let Some(details) = job.details() else {
                wishes.push(Wish::new(Part::Details, &job.key));
                return (
                    if store.is_awaiting(Part::Details, &job.key) {
                        Self::Unread
                    } else {
                        Self::Unknown
                    },
                    None,
                );
            };
            let protection = match details.option {
                _ if details.uses_shuffle == Some(false) => Self::NoShuffle,
                Some(PauseOption::Absent) => Self::Unprotected,
                Some(PauseOption::Enabled(duration)) => {
                    wishes.extend(Store::deadline_wishes(job));
                    Self::Pauses(duration)
                }
                None => continue,
            };
            return (protection, Some(job));
        }
        (Self::Unknown, None)
    }

    pub fn cover(self) -> Option<Cover> {
        match self {
            Self::Unprotected => Some(Cover::Unprotected),
            Self::Pauses(_) => Some(Cover::Protected),
            Self::NoShuffle => Some(Cover::CannotPause),
            Self::Unread | Self::Unknown => None,
        }
    }

    /// Whether another launch flag would do better.
    pub fn wants_flag(self) -> bool {
        matches!(self, Self::Unprotected | Self::Pauses(None))
            || matches!(self, Self::Pauses(Some(duration)) if duration < WEEKEND)
    }

    pub(super) fn warnings(self, job: &Job, usual: Option<TimeDelta>) -> Vec<String> {
        let Self::Pauses(Some(duration)) = self else {
            return Vec::new();
        };
        let too_short = match duration {
            _ if duration < NIGHT => Some("Too short for a night or a weekend"),
            _ if duration < WEEKEND => Some("Too short for a weekend"),
            _ => None,
        };
        let limit = job
            .finish_by()
            .zip(job.started())
            .map(|(limit, started)| (limit.bound, limit.at - started));
        let cut_short = match (
            limit.filter(|(_, after)| *after < duration + usual.unwrap_or_default()),
            job.retention(),
        ) {
            (Some((Bound::Files { bucket, is_certain }, after)), _) => Some(format!(
                "The bucket {bucket} {} its files after {}",
                if is_certain { "deletes" } else { "may delete" },
                text::estimate(after)
            )),
            (Some((Bound::WallTime(limit), _)), _) => Some(format!(
                "Its run time is limited to {}",
                text::duration(limit)
            )),
            (_, Retention::Deleted(deletion)) if deletion.at.is_none() => Some(format!(
                "The bucket {} may delete its files",
                deletion.bucket
            )),
            _ => None,
        };
        too_short
            .map(String::from)
            .into_iter()
            .chain(cut_short)
            .collect()
    }
}

impl fmt::Display for Protection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unread => f.write_str("Reading its options…"),
            Self::Unknown => f.write_str("Its options could not be read"),
            Self::Unprotected => f.write_str("Not protected"),
            Self::Pauses(Some(duration)) => write!(f, "Pauses for {}", text::duration(*duration)),
            Self::Pauses(None) => f.write_str("Pauses, for an unknown time"),
            Self::NoShuffle => f.write_str("Can't pause: no Dataflow Shuffle"),
        }
    }
}
