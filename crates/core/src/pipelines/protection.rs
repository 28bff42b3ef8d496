//! What happens when a pipeline's next run meets trouble, going by its latest.

use chrono::TimeDelta;
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

use crate::{
    job::{Bound, BucketName, Deletion, Details, Job, PauseOption},
    read::{Part, Store, WantedRead},
};

/// From five in the afternoon to nine the next morning, and to nine on Monday.
const NIGHT: TimeDelta = TimeDelta::hours(16);
const WEEKEND: TimeDelta = TimeDelta::hours(64);
/// A run that is queued, or whose launch failed, shows no options. This many runs are tried.
const RUNS_TRIED: usize = 3;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    enum_map::Enum,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Cover {
    Unprotected,
    Protected,
    CannotPause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    /// Its latest runs show no options.
    Untold,
    Unprotected,
    /// For how long, unless that is unreadable.
    Pauses(Option<TimeDelta>),
    NoShuffle,
}

/// Why a pause may not save a protected pipeline's work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Weakness {
    TooShortForNight,
    TooShortForWeekend,
    FilesDeleted {
        bucket: BucketName,
        is_certain: bool,
        after: TimeDelta,
    },
    FilesMayGo(BucketName),
    WallTime(TimeDelta),
}

/// The latest run that shows its options, or has yet to. `jobs` has the oldest first.
pub(super) fn telling_run<'a>(jobs: &[&'a Job], wanted: &mut Vec<WantedRead>) -> &'a Job {
    let protection = |job: &Job| job.details().value().map(Protection::of);
    let mut tried = jobs.iter().rev().take(RUNS_TRIED);
    let job = tried
        .find(|job| protection(job) != Some(Protection::Untold))
        .unwrap_or(&jobs[jobs.len() - 1]);
    match protection(job) {
        None => wanted.push(WantedRead::new(Part::Details, &job.key)),
        Some(Protection::Pauses(_)) => wanted.extend(Store::deadline_reads(job)),
        Some(_) => {}
    }
    job
}

impl Protection {
    pub(super) fn of(details: &Details) -> Self {
        match details.option {
            _ if details.uses_shuffle == Some(false) => Self::NoShuffle,
            Some(PauseOption::Absent) => Self::Unprotected,
            Some(PauseOption::Enabled(duration)) => Self::Pauses(duration),
            None => Self::Untold,
        }
    }

    pub(super) fn cover(self) -> Option<Cover> {
        match self {
            Self::Unprotected => Some(Cover::Unprotected),
            Self::Pauses(_) => Some(Cover::Protected),
            Self::NoShuffle => Some(Cover::CannotPause),
            Self::Untold => None,
        }
    }

    /// Whether another launch flag would do better.
    pub fn wants_flag(self) -> bool {
        match self {
            Self::Unprotected | Self::Pauses(None) => true,
            Self::Pauses(Some(duration)) => duration < WEEKEND,
            Self::Untold | Self::NoShuffle => false,
        }
    }
}

impl Weakness {
    pub(super) fn of(job: &Job, usual: Option<TimeDelta>) -> Vec<Self> {
        let Some(Protection::Pauses(Some(duration))) = job.details().value().map(Protection::of)
        else {
            return Vec::new();
        };
        let too_short = match duration {
            _ if duration < NIGHT => Some(Self::TooShortForNight),
            _ if duration < WEEKEND => Some(Self::TooShortForWeekend),
            _ => None,
        };
        let limit = job
            .finish_by()
            .zip(job.started())
            .map(|(limit, started)| (limit.bound, limit.at - started));
        let cut_short =
            match limit.filter(|(_, after)| *after < duration + usual.unwrap_or_default()) {
                Some((Bound::Files { bucket, is_certain }, after)) => Some(Self::FilesDeleted {
                    bucket,
                    is_certain,
                    after,
                }),
                Some((Bound::WallTime(limit), _)) => Some(Self::WallTime(limit)),
                _ => {
                    let undated = job
                        .deletions()
                        .find(|(_, deletion)| !matches!(deletion, Deletion::At { .. }));
                    undated.map(|(bucket, _)| Self::FilesMayGo(bucket.clone()))
                }
            };
        too_short.into_iter().chain(cut_short).collect()
    }
}
