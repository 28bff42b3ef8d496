//! The time zone in which times are shown and typed.

use chrono::{DateTime, Datelike, FixedOffset, Local, NaiveDateTime, NaiveTime, Weekday};
use dataflow_console_core::{Time, wording};

const MORNING: NaiveTime = NaiveTime::from_hms_opt(9, 0, 0).unwrap();
const END_OF_DAY: NaiveTime = NaiveTime::from_hms_opt(23, 59, 0).unwrap();

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Zone {
    Local,
    Utc,
}

/// A time as it is said, with the exact one for a tooltip.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Moment {
    pub spoken: String,
    pub exact: String,
}

impl Zone {
    pub(crate) fn at(self, time: Time) -> DateTime<FixedOffset> {
        match self {
            Self::Local => time.with_timezone(&Local).fixed_offset(),
            Self::Utc => time.fixed_offset(),
        }
    }

    /// `None` for a time that the clocks skip.
    pub(crate) fn instant(self, wall: NaiveDateTime) -> Option<Time> {
        match self {
            Self::Local => wall
                .and_local_timezone(Local)
                .earliest()
                .map(|time| time.to_utc()),
            Self::Utc => Some(wall.and_utc()),
        }
    }

    pub(crate) fn exact(self, time: Time) -> String {
        wording::exact_time(self.at(time))
    }

    pub(crate) fn moment(self, time: Time, now: Time) -> Moment {
        let spoken = wording::spoken_time(self.at(time), self.at(now));
        Moment {
            spoken: if self == Self::Utc {
                spoken.replacen(' ', " UTC ", 1)
            } else {
                spoken
            },
            exact: self.exact(time),
        }
    }

    /// The ends of the stretches for which nobody may be looking.
    pub(crate) fn absences(self, now: Time) -> [(&'static str, Option<Time>); 3] {
        let days = || self.at(now).date_naive().iter_days().take(9);
        let morning_of = |weekday: Option<Weekday>| {
            let days = days().filter(|day| weekday.is_none_or(|weekday| day.weekday() == weekday));
            days.filter_map(|day| self.instant(day.and_time(MORNING)))
                .find(|morning| *morning > now)
        };
        [
            ("Tonight", morning_of(None)),
            (
                "Tomorrow",
                days()
                    .nth(1)
                    .and_then(|day| self.instant(day.and_time(END_OF_DAY))),
            ),
            ("Monday", morning_of(Some(Weekday::Mon))),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tonight_ends_at_the_next_morning_and_monday_is_never_in_the_past() {
        let spoken = |now: &str| {
            let now = now.parse().unwrap();
            Zone::Utc
                .absences(now)
                .map(|(_, end)| Zone::Utc.moment(end.unwrap(), now).spoken)
        };
        assert_eq!(
            spoken("2027-01-01T17:00:00Z"),
            [
                "09:00 UTC tomorrow",
                "23:59 UTC tomorrow",
                "09:00 UTC on Monday"
            ]
        );
        assert_eq!(
            spoken("2027-01-04T02:00:00Z"),
            ["09:00 UTC today", "23:59 UTC tomorrow", "09:00 UTC today"]
        );
        assert_eq!(spoken("2027-01-04T09:00:00Z")[2], "09:00 UTC on 11 Jan");
    }
}
