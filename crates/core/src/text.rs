//! Small pieces of wording that the page and the `check` command share.

use chrono::{Datelike, TimeDelta, Timelike};

use crate::Time;

/// A length of time in its two largest units, rounded down: "2d 4h", "12m 5s".
pub fn span(length: TimeDelta) -> String {
    let seconds = length.num_seconds().max(0);
    let parts = [(seconds / 86_400, 'd'), (seconds / 3600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let first = parts.iter().position(|(amount, _)| *amount > 0).unwrap_or(3);
    let (amount, unit) = parts[first];
    match parts.get(first + 1) {
        Some((rest, smaller)) if *rest > 0 => format!("{amount}{unit} {rest}{smaller}"),
        _ => format!("{amount}{unit}"),
    }
}

/// Like [`span`], but without seconds past the first minute, so that it doesn't flicker.
pub fn rough_span(length: TimeDelta) -> String {
    match length.num_minutes() {
        ..1 => span(length),
        minutes => span(TimeDelta::minutes(minutes)),
    }
}

/// A time in the zone that is `offset` ahead of UTC: "Sat 2 Jan 2027, 10:15:03 UTC+1".
pub fn exact_time(time: Time, offset: TimeDelta) -> String {
    let (local, minutes) = (time + offset, offset.num_minutes());
    let (sign, hours) = (if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60);
    let zone = match (hours, minutes.abs() % 60) {
        (0, 0) => String::new(),
        (_, 0) => format!("{sign}{hours}"),
        (_, minutes) => format!("{sign}{hours}:{minutes:02}"),
    };
    let (weekday, year) = (local.weekday(), local.year());
    format!("{weekday} {} {year}, {}:{:02} UTC{zone}", day(local), minute(local), local.second())
}

/// "2 Jan 10:15".
pub fn short_time(time: Time, offset: TimeDelta) -> String {
    format!("{} {}", day(time + offset), minute(time + offset))
}

fn day(local: Time) -> String {
    let month = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    format!("{} {}", local.day(), month[local.month0() as usize])
}

fn minute(local: Time) -> String {
    format!("{:02}:{:02}", local.hour(), local.minute())
}

/// "5m ago" or "in 2d 4h".
pub fn relative(time: Time, now: Time) -> String {
    if time > now { format!("in {}", rough_span(time - now)) } else { format!("{} ago", rough_span(now - time)) }
}

/// "12,345".
pub fn number(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", number(thousands), value % 1000),
    }
}

/// "1 job", "2 jobs".
pub fn count(amount: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(amount), if amount == 1 { "" } else { "s" })
}

/// At most `limit` characters of `text`, and an ellipsis if there were more.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_show_two_units_and_never_round_up() {
        let cases = [(-5, "0s"), (59, "59s"), (725, "12m 5s"), (3600, "1h"), (86_399, "23h 59m"), (187_200, "2d 4h")];
        for (seconds, expected) in cases {
            assert_eq!(span(TimeDelta::seconds(seconds)), expected);
        }
    }

    #[test]
    fn exact_times_name_their_zone() {
        let time = crate::time::parse("2027-01-02T01:04:05Z").unwrap();
        assert_eq!(exact_time(time, TimeDelta::zero()), "Sat 2 Jan 2027, 01:04:05 UTC");
        assert_eq!(exact_time(time, TimeDelta::minutes(-210)), "Fri 1 Jan 2027, 21:34:05 UTC-3:30");
    }

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        assert_eq!(count(1, "job"), "1 job");
        assert_eq!(count(1_002_003, "job"), "1,002,003 jobs");
    }
}
