//! Instants, and the clock that the console keeps.

use chrono::{DateTime, TimeDelta, Utc};

pub type Time = DateTime<Utc>;

/// Even a hidden tab's timers fire once a minute, so a longer silence means that nothing was running.
const SLEEP: TimeDelta = TimeDelta::minutes(3);
/// The console asks to be woken at least this often, or it could not tell rest from sleep.
const LONGEST_REST: TimeDelta = TimeDelta::seconds(30);

/// Reads an RFC 3339 timestamp. The service writes the epoch for "not set".
///
/// Only microseconds are kept, so that a time still equals itself after being stored.
pub fn parse(text: &str) -> Option<Time> {
    let micros = DateTime::parse_from_rfc3339(text).ok()?.timestamp_micros();
    if micros <= 0 {
        return None;
    }
    DateTime::from_timestamp_micros(micros)
}

/// Reads a whole number of one unit as a person types it: "90m", "24 H", "2 days".
pub fn parse_typed_duration(text: &str) -> Option<TimeDelta> {
    let text = text.trim().to_ascii_lowercase();
    let (amount, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit = match unit.trim() {
        "s" | "sec" | "secs" | "second" | "seconds" => TimeDelta::seconds(1),
        "m" | "min" | "mins" | "minute" | "minutes" => TimeDelta::minutes(1),
        "h" | "hr" | "hrs" | "hour" | "hours" => TimeDelta::hours(1),
        "d" | "day" | "days" => TimeDelta::days(1),
        _ => return None,
    };
    Some(unit * i32::from(amount.parse::<u16>().ok()?))
}

/// The driver's time, made to never run backwards, and its distance from the service's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    now: Time,
    set_back: TimeDelta,
    skew: TimeDelta,
    awake_since: Time,
}

impl Clock {
    pub(crate) fn new(now: Time) -> Self {
        Self {
            now,
            set_back: TimeDelta::zero(),
            skew: TimeDelta::zero(),
            awake_since: now,
        }
    }

    pub(crate) fn advance(&mut self, wall: Time) {
        self.set_back += (self.now - (wall + self.set_back)).max(TimeDelta::zero());
        let before = std::mem::replace(&mut self.now, wall + self.set_back);
        if self.now - before > SLEEP {
            self.awake_since = self.now;
        }
    }

    /// Since when the console has been running, with no sleep between.
    pub(crate) fn awake_since(&self) -> Time {
        self.awake_since
    }

    /// For scheduling, and for the age of what was read.
    pub(crate) fn now(&self) -> Time {
        self.now
    }

    /// For comparing with the service's timestamps.
    pub(crate) fn service_now(&self) -> Time {
        self.to_service(self.now)
    }

    pub(crate) fn to_service(self, local: Time) -> Time {
        local + self.skew
    }

    pub(crate) fn to_local(self, service: Time) -> Time {
        service - self.skew
    }

    /// Learns from the `Date` header of a reply to a request that was sent at `sent`.
    pub(crate) fn observe(&mut self, date_header: &str, sent: Time) {
        let Ok(date) = httpdate::parse_http_date(date_header) else {
            return;
        };
        let round_trip = self.now - sent;
        let skew = Time::from(date) - self.now;
        // The header has whole seconds and was written at some point of the round trip.
        if (skew - self.skew).abs() > round_trip + TimeDelta::seconds(2) {
            self.skew = skew;
        }
    }
}

/// The clock during one poll. Every rule that waits asks it, so it learns when the first of them is due.
#[derive(Debug)]
pub(crate) struct Timer {
    clock: Clock,
    wake_at: Time,
}

impl Timer {
    pub(crate) fn new(clock: Clock) -> Self {
        Self {
            clock,
            wake_at: clock.now + LONGEST_REST,
        }
    }

    /// Whether the time has come. If not, the next poll is no later.
    pub(crate) fn wait_until(&mut self, time: Time) -> bool {
        if time > self.clock.now {
            self.wake_at = self.wake_at.min(time);
        }
        time <= self.clock.now
    }

    pub(crate) fn wait_until_service(&mut self, service_time: Time) -> bool {
        self.wait_until(self.clock.to_local(service_time))
    }

    /// In the driver's own time.
    pub(crate) fn wake_at(&self) -> Time {
        self.wake_at - self.clock.set_back
    }
}

impl std::ops::Deref for Timer {
    type Target = Clock;

    fn deref(&self) -> &Clock {
        &self.clock
    }
}

/// For work that looks at every job. It is done when its own timer is due, and after news, which comes by the
/// hundred each second and so shares one round.
#[derive(Debug, Default)]
pub(crate) struct Throttle {
    has_news: bool,
    rests_until: Time,
    wake_at: Time,
}

impl Throttle {
    pub(crate) fn note_news(&mut self) {
        self.has_news = true;
    }

    /// The next poll does the work.
    pub(crate) fn hurry(&mut self) {
        self.wake_at = Time::default();
    }

    /// If the work is due, the timer to do it with, which then goes to [`Self::finish`].
    pub(crate) fn begin(&mut self, timer: &mut Timer) -> Option<Timer> {
        let due = if self.has_news {
            self.rests_until.min(self.wake_at)
        } else {
            self.wake_at
        };
        if !timer.wait_until(due) {
            return None;
        }
        self.has_news = false;
        Some(Timer::new(timer.clock))
    }

    pub(crate) fn finish(&mut self, own: &Timer, rest: TimeDelta, timer: &mut Timer) {
        self.rests_until = own.now() + rest;
        self.wake_at = if self.has_news {
            self.rests_until
        } else {
            own.wake_at.max(self.rests_until)
        };
        timer.wait_until(self.wake_at);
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
        let mut clock = Clock::new(start);
        clock.advance(start - TimeDelta::hours(1));
        clock.advance(start - TimeDelta::minutes(59));
        assert_eq!(clock.now(), start + TimeDelta::minutes(1));
        let mut timer = Timer::new(clock);
        assert!(!timer.wait_until(clock.now() + TimeDelta::seconds(5)));
        assert_eq!(
            timer.wake_at(),
            start - TimeDelta::minutes(59) + TimeDelta::seconds(5)
        );
    }
}
