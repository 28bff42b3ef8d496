//! The `pause_on_failure` service option: reading it from a job, and writing it for a launch.

use chrono::TimeDelta;

use crate::text::clip;

const NAME: &str = "pause_on_failure";
const MAX_HOURS: u32 = 7 * 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PauseOption {
    Absent,
    /// How long the job may stay paused, unless that is unreadable.
    Enabled(Option<TimeDelta>),
}

impl PauseOption {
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
                let hours = value.trim().strip_prefix("pause_duration:").and_then(|text| parse_hours(text).ok());
                // Two durations that disagree leave the deadline unknown.
                stated = Some(hours.filter(|_| stated.is_none_or(|earlier| earlier == hours)));
            }
            found = Self::Enabled(stated.unwrap_or(Some(MAX_HOURS)).map(|hours| TimeDelta::hours(hours.into())));
        }
        found
    }
}

fn parse_hours(text: &str) -> Result<u32, String> {
    let (digits, hours_per_unit) = match (text.strip_suffix('d'), text.strip_suffix('h')) {
        (Some(days), _) => (days, 24),
        (_, Some(hours)) => (hours, 1),
        _ => ("", 0),
    };
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("Give whole hours or whole days, such as 36h or 2d. The range is 1h to 7d.".into());
    }
    let hours = digits.parse().unwrap_or(u32::MAX).saturating_mul(hours_per_unit);
    if !(1..=MAX_HOURS).contains(&hours) {
        return Err(format!("{} is out of range. A job can stay paused from 1h to 7d (168h).", clip(text, 20)));
    }
    Ok(hours)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sdk {
    Java,
    Python,
    Go,
}

impl Sdk {
    pub const ALL: [Self; 3] = [Self::Java, Self::Python, Self::Go];

    /// From a name such as "Apache Beam Python 3.12 SDK".
    pub fn from_display_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|sdk| name.split(' ').any(|word| word == sdk.label()))
    }

    pub fn label(self) -> &'static str {
        ["Java", "Python", "Go"][self as usize]
    }

    /// The launch flag for a duration as a person types it ("2 Days"). No duration means the default.
    pub fn launch_flag(self, duration: &str) -> Result<String, String> {
        let flag = match self {
            Self::Java => "--dataflowServiceOptions",
            Self::Python | Self::Go => "--dataflow_service_options",
        };
        let typed = duration.trim().to_ascii_lowercase();
        if typed.is_empty() {
            return Ok(format!("{flag}={NAME}"));
        }
        let (amount, unit) = typed.split_at(typed.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let unit = match unit.trim() {
            "d" | "day" | "days" => "d",
            "h" | "hr" | "hrs" | "hour" | "hours" => "h",
            _ => "",
        };
        Ok(match parse_hours(&format!("{amount}{unit}"))? {
            hours if hours % 24 == 0 => format!("{flag}={NAME}=pause_duration:{}d", hours / 24),
            hours => format!("{flag}={NAME}=pause_duration:{hours}h"),
        })
    }
}
