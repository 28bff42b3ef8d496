//! Instants, and the two clocks that the console keeps.

use chrono::{DateTime, TimeDelta, Utc};

pub type Time = DateTime<Utc>;

/// Even a hidden tab's timers fire once a minute, so a longer silence means that nothing was running.
const SLEEP: TimeDelta = TimeDelta::minutes(3);

/// Reads an RFC 3339 timestamp. The service writes the epoch for "not set".
///
/// Only microseconds are kept, so that a time still equals itself after being stored.
pub fn parse(text: &str) -> Option<Time> {
    let micros = DateTime::parse_from_rfc3339(text).ok()?.timestamp_micros();
    DateTime::from_timestamp_micros(micros).filter(|_| micros > 0)
}

/// Reads whole minutes, hours or days as a person types them: "90m", "24 H", "2 days".
pub fn parse_typed_duration(text: &str) -> Option<TimeDelta> {
    let text = text.trim().to_ascii_lowercase();
    let (amount, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let minutes = match unit.trim() {
        "m" | "min" | "mins" | "minute" | "minutes" => 1,
        "h" | "hr" | "hrs" | "hour" | "hours" => 60,
        "d" | "day" | "days" => 24 * 60,
        _ => return None,
    };
    Some(TimeDelta::minutes(minutes * i64::from(amount.parse::<u16>().ok()?)))
}

/// The computer's clock, made to never run backwards, and its distance from the service's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    now: Time,
    set_back: TimeDelta,
    skew: TimeDelta,
    awake_since: Time,
}

impl Clock {
    pub fn advance(&mut self, wall: Time) {
        let jump_back = (self.now - (wall + self.set_back)).max(TimeDelta::zero());
        self.set_back += jump_back;
        let before = std::mem::replace(&mut self.now, wall + self.set_back);
        if self.now - before > SLEEP {
            self.wake();
        }
    }

    pub fn wake(&mut self) {
        self.awake_since = self.now;
    }

    /// Since when the whole console has been running, with no sleep between.
    pub fn awake_since(&self) -> Time {
        self.awake_since
    }

    /// For scheduling, and for the age of what was read.
    pub fn now(&self) -> Time {
        self.now
    }

    /// For comparing with the service's timestamps.
    pub fn service_now(&self) -> Time {
        self.to_service(self.now)
    }

    pub fn to_service(&self, local: Time) -> Time {
        local + self.skew
    }

    /// Learns from the `Date` header of a reply to a request that was sent at `sent`.
    pub fn observe(&mut self, date_header: &str, sent: Time) {
        let Ok(date) = httpdate::parse_http_date(date_header) else { return };
        let round_trip = self.now - sent;
        let skew = Time::from(date) - self.now;
        // The header has whole seconds and was written at some point of the round trip.
        if (skew - self.skew).abs() > round_trip + TimeDelta::seconds(2) {
            self.skew = skew;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_have_any_number_of_fraction_digits_and_the_epoch_is_unset() {
        for fraction in ["", ".123", ".123456", ".123456789"] {
            let time = parse(&format!("2027-01-02T03:04:05{fraction}Z")).unwrap();
            assert_eq!(time.timestamp(), 1_798_859_045);
        }
        assert_eq!(parse("1970-01-01T00:00:00Z"), None);
        assert_eq!(parse("yesterday"), None);
    }

    #[test]
    fn setting_the_computers_clock_back_stalls_nothing() {
        let start = parse("2027-01-02T12:00:00Z").unwrap();
        let mut clock = Clock::default();
        clock.advance(start);
        clock.advance(start - TimeDelta::hours(1));
        clock.advance(start - TimeDelta::minutes(59));
        assert_eq!(clock.now(), start + TimeDelta::minutes(1));
    }
}
