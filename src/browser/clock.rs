//! The computer's clock and time zone.

use chrono::{DateTime, Datelike, SecondsFormat, TimeDelta};
use dataflow_console_core::Time;
use js_sys::Date;

pub fn now() -> Time {
    DateTime::from_timestamp_millis(Date::now() as i64).unwrap_or_default()
}

/// How far the chosen zone is ahead of UTC at that time, which daylight saving changes.
pub fn offset(time: Time, utc: bool) -> TimeDelta {
    let date = Date::new(&(time.timestamp_millis() as f64).into());
    TimeDelta::minutes(if utc { 0 } else { -date.get_timezone_offset() as i64 })
}

/// The value of a `datetime-local` input.
pub fn to_input(time: Time, utc: bool) -> String {
    (time + offset(time, utc))
        .to_rfc3339_opts(SecondsFormat::Secs, true)
        .chars()
        .take("2030-01-31T09:00".len())
        .collect()
}

pub fn from_input(value: &str, utc: bool) -> Option<Time> {
    let millis = Date::parse(&format!("{value}{}", if utc { "Z" } else { "" }));
    DateTime::from_timestamp_millis(millis as i64).filter(|time| (1971..=9999).contains(&time.year()))
}

pub fn next_monday_morning(now: Time, utc: bool) -> Option<Time> {
    let today = (now + offset(now, utc)).date_naive();
    let mondays = today.iter_days().filter(|day| day.weekday() == chrono::Weekday::Mon);
    mondays.take(2).filter_map(|monday| from_input(&format!("{monday}T09:00"), utc)).find(|morning| *morning > now)
}
