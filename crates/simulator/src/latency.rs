//! How long replies take.

use std::ops::RangeInclusive;

use chrono::TimeDelta;
use fastrand::Rng;

/// In milliseconds. Each call takes a new time from its range.
#[derive(Debug, Clone)]
pub struct Latency {
    /// A list asks every region, so it takes far longer than the rest.
    pub lists: RangeInclusive<i64>,
    pub others: RangeInclusive<i64>,
}

impl Latency {
    /// A healthy service, as slow as a real estate should be planned for.
    pub const SLOW: Self = Self {
        lists: 2000..=8000,
        others: 100..=200,
    };

    pub const fn fixed(milliseconds: i64) -> Self {
        Self {
            lists: milliseconds..=milliseconds,
            others: milliseconds..=milliseconds,
        }
    }

    pub(crate) fn of(&self, target: &str, rng: &mut Rng) -> TimeDelta {
        let path = target.split('?').next().unwrap_or_default();
        let is_list = path.ends_with("/jobs") || path.ends_with("/jobs:aggregated");
        TimeDelta::milliseconds(rng.i64(if is_list { &self.lists } else { &self.others }.clone()))
    }
}
