//! The `pause_on_failure` service option: reading it from a job, and writing it for a launch.

use chrono::TimeDelta;
use strum::{AsRefStr, EnumIter, IntoEnumIterator};

use super::Job;
use crate::{mistake::Mistake, time::parse_typed_duration};

const NAME: &str = "pause_on_failure";
const DEFAULT: TimeDelta = TimeDelta::days(7);
const RANGE: std::ops::RangeInclusive<TimeDelta> = PauseOption::SHORTEST..=PauseOption::LONGEST;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PauseOption {
    Absent,
    /// How long the job may stay paused, unless that is unreadable.
    Enabled(Option<TimeDelta>),
}

impl PauseOption {
    pub const SHORTEST: TimeDelta = TimeDelta::hours(1);
    pub const LONGEST: TimeDelta = TimeDelta::days(7);

    /// Reads the option from all of a job's service options and experiments.
    pub fn find<'a>(options: impl Iterator<Item = &'a str>) -> Self {
        let mut found = Self::Absent;
        let mut stated = None;
        for option in options {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            if name.trim() != NAME {
                continue;
            }
            if !value.is_empty() {
                let duration = value
                    .trim()
                    .strip_prefix("pause_duration:")
                    .and_then(documented_duration);
                // Two durations that disagree leave the deadline unknown.
                let disagrees = stated.is_some_and(|earlier| earlier != duration);
                stated = Some(if disagrees { None } else { duration });
            }
            found = Self::Enabled(stated.unwrap_or(Some(DEFAULT)));
        }
        found
    }
}

/// Only digits and then `h` or `d`: what the service makes of any other form is not known.
fn documented_duration(text: &str) -> Option<TimeDelta> {
    text.strip_suffix(['h', 'd'])
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
    parse_typed_duration(text).filter(|duration| RANGE.contains(duration))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, AsRefStr, EnumIter)]
pub enum Sdk {
    Java,
    Python,
    Go,
}

impl Sdk {
    /// From a name such as "Apache Beam Python 3.12 SDK".
    pub fn from_display_name(name: &str) -> Option<Self> {
        Self::iter().find(|sdk| name.split(' ').any(|word| word == sdk.as_ref()))
    }
}

/// How a job is launched, which decides the flag that turns the option on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Launcher {
    Sdk(Sdk),
    /// gcloud's commands for templates have no flag for service options.
    Template,
}

impl Launcher {
    pub const ALL: [Self; 4] = [
        Self::Sdk(Sdk::Java),
        Self::Sdk(Sdk::Python),
        Self::Sdk(Sdk::Go),
        Self::Template,
    ];

    pub fn of(job: &Job) -> Option<Self> {
        let is_template = job
            .details()
            .value()
            .is_some_and(|details| details.is_template);
        if is_template {
            Some(Self::Template)
        } else {
            job.summary.sdk.map(Self::Sdk)
        }
    }

    /// The launch flag for a duration as a person types it ("2 Days"). No duration means the default.
    pub fn flag(self, duration: &str) -> Result<String, Mistake> {
        let flag = match self {
            Self::Sdk(Sdk::Java) => "--dataflowServiceOptions",
            Self::Sdk(Sdk::Python | Sdk::Go) => "--dataflow_service_options",
            Self::Template => "--additional-experiments",
        };
        if duration.trim().is_empty() {
            return Ok(format!("{flag}={NAME}"));
        }

        let duration = match parse_typed_duration(duration) {
            Some(typed) if !RANGE.contains(&typed) => {
                return Err(Mistake::PauseOutOfRange(duration.trim().into()));
            }
            Some(typed) if typed.num_seconds() % 3600 == 0 => typed,
            _ => return Err(Mistake::NotAPauseDuration),
        };
        let (amount, unit) = if duration.num_hours() % 24 == 0 {
            (duration.num_days(), 'd')
        } else {
            (duration.num_hours(), 'h')
        };
        Ok(format!("{flag}={NAME}=pause_duration:{amount}{unit}"))
    }
}
