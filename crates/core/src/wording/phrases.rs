//! Numbers, lists and times in words.

use chrono::{DateTime, FixedOffset, TimeDelta};
use itertools::Itertools;

/// A length of time in its two largest units, rounded down: "2d 4h", "12m 5s".
pub fn duration(length: TimeDelta) -> String {
    let seconds = length.num_seconds().max(0);
    let parts = [
        (seconds / 86_400, 'd'),
        (seconds / 3600 % 24, 'h'),
        (seconds / 60 % 60, 'm'),
        (seconds % 60, 's'),
    ];
    let first = parts
        .iter()
        .position(|(amount, _)| *amount > 0)
        .unwrap_or(3);
    let (amount, unit) = parts[first];
    match parts.get(first + 1) {
        Some((rest, smaller)) if *rest > 0 => format!("{amount}{unit} {rest}{smaller}"),
        _ => format!("{amount}{unit}"),
    }
}

/// Like [`duration`], but without seconds past the first minute.
pub fn rough_duration(length: TimeDelta) -> String {
    match length.num_minutes() {
        ..1 => duration(length),
        minutes => duration(TimeDelta::minutes(minutes)),
    }
}

/// For an estimate, which has no seconds.
pub fn estimate(length: TimeDelta) -> String {
    if length < TimeDelta::minutes(1) {
        "under 1m".into()
    } else {
        rough_duration(length)
    }
}

/// In one unit and in full, rounded down: "40 minutes", "5 hours", "3 days".
pub fn spoken_duration(length: TimeDelta) -> String {
    match length.num_minutes() {
        ..1 => "under a minute".into(),
        minutes @ ..120 => count(minutes as usize, "minute"),
        120..2880 => count(length.num_hours() as usize, "hour"),
        _ => count(length.num_days() as usize, "day"),
    }
}

/// "Sat 2 Jan 2027, 10:15:03 UTC+01:00".
pub fn exact_time(time: DateTime<FixedOffset>) -> String {
    let zone = if time.offset().local_minus_utc() == 0 {
        String::new()
    } else {
        time.offset().to_string()
    };
    format!("{} UTC{zone}", time.format("%a %-d %b %Y, %H:%M:%S"))
}

/// As a colleague would say it: "11:50 today", "09:00 on Monday", "09:00 on 14 Jan".
pub fn spoken_time(time: DateTime<FixedOffset>, now: DateTime<FixedOffset>) -> String {
    let form = match (time.date_naive() - now.date_naive()).num_days() {
        -1 => "%H:%M yesterday",
        0 => "%H:%M today",
        1 => "%H:%M tomorrow",
        2..7 => "%H:%M on %A",
        _ => "%H:%M on %-d %b",
    };
    time.format(form).to_string()
}

/// "12,345".
pub fn number(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", number(thousands), value % 1000),
    }
}

/// "1,076", or "2.5" for an amount so small that its fraction matters.
pub fn amount(value: f64) -> String {
    match (value * 10.0).round() as usize {
        tenths @ ..100 if tenths % 10 > 0 => format!("{}.{}", tenths / 10, tenths % 10),
        _ => number(value.round() as usize),
    }
}

/// "1 job", "2 jobs".
pub fn count(amount: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(amount),
        if amount == 1 { "" } else { "s" }
    )
}

/// "a", "a and b", "a, b, c and 4 more".
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut names: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if names.len() > most {
        let more = format!("{} more", number(names.len() - most));
        names.splice(most.., [more]);
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("{} and {last}", others.iter().join(", "))
        }
        _ => names.concat(),
    }
}

/// "38 resumed, 1 refused", in the order in which each label first comes.
pub fn tally<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> String {
    let counts = labels.clone().counts();
    labels
        .unique()
        .map(|label| format!("{} {label}", number(counts[label])))
        .join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_show_two_units_and_never_round_up() {
        let cases = [
            (-5, "0s"),
            (59, "59s"),
            (725, "12m 5s"),
            (3600, "1h"),
            (86_399, "23h 59m"),
            (187_200, "2d 4h"),
        ];
        for (seconds, expected) in cases {
            assert_eq!(duration(TimeDelta::seconds(seconds)), expected);
        }
        let spoken =
            [0, 1, 119, 2879, 2880].map(|minutes| spoken_duration(TimeDelta::minutes(minutes)));
        assert_eq!(
            spoken,
            [
                "under a minute",
                "1 minute",
                "119 minutes",
                "47 hours",
                "2 days"
            ]
        );
    }

    #[test]
    fn exact_times_name_their_zone_and_spoken_ones_their_day() {
        let time = |text| DateTime::parse_from_rfc3339(text).unwrap();
        assert_eq!(
            exact_time(time("2027-01-02T01:04:05Z")),
            "Sat 2 Jan 2027, 01:04:05 UTC"
        );
        assert_eq!(
            exact_time(time("2027-01-01T21:34:05-03:30")),
            "Fri 1 Jan 2027, 21:34:05 UTC-03:30"
        );
        let spoken = [
            "2027-01-02T23:59:59Z",
            "2027-01-03T00:00:00Z",
            "2027-01-04T09:00:00Z",
            "2027-01-09T09:00:00Z",
        ]
        .map(|text| spoken_time(time(text), time("2027-01-02T12:00:00Z")));
        assert_eq!(
            spoken,
            [
                "23:59 today",
                "00:00 tomorrow",
                "09:00 on Monday",
                "09:00 on 9 Jan"
            ]
        );
    }

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        assert_eq!(count(1, "job"), "1 job");
        assert_eq!(count(1_002_003, "job"), "1,002,003 jobs");
        assert_eq!(
            [0.0, 2.54, 16.0, 1075.6].map(amount),
            ["0", "2.5", "16", "1,076"]
        );
        assert_eq!(
            [1, 2, 5].map(|length| list(1..=length, 3)),
            ["1", "1 and 2", "1, 2, 3 and 2 more"]
        );
    }
}
