//! Stays within the service's quota of updates.

use chrono::TimeDelta;

use crate::Time;

pub const UPDATES_PER_MINUTE: usize = 60;
const MINUTE: TimeDelta = TimeDelta::minutes(1);

/// An update counts from when it is sent until a minute after its reply, as the service may have
/// received it at any time between the two.
#[derive(Debug, Default)]
pub struct Quota {
    in_flight: usize,
    answered: Vec<Time>,
    /// Set by a 429, which means that someone else is spending the same quota.
    pub held_until: Time,
    pub refusals: u32,
}

impl Quota {
    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    fn counted(&self, now: Time) -> impl Iterator<Item = &Time> {
        self.answered.iter().filter(move |answered| now - **answered <= MINUTE)
    }

    pub fn has_room(&self, now: Time) -> bool {
        now >= self.held_until && self.in_flight + self.counted(now).count() < UPDATES_PER_MINUTE
    }

    pub fn start(&mut self) {
        self.in_flight += 1;
    }

    pub fn finish(&mut self, now: Time) {
        self.in_flight -= 1;
        self.note(now, now);
    }

    /// Counts an update, which another tab or the page before a reload may have sent.
    pub fn note(&mut self, answered: Time, now: Time) {
        self.answered.retain(|earlier| now - *earlier <= MINUTE);
        let answered = answered.min(now);
        self.answered.insert(self.answered.partition_point(|earlier| *earlier <= answered), answered);
    }

    /// How long until the last of `count` more updates can be sent.
    pub fn wait_for(&self, count: usize, now: Time) -> TimeDelta {
        let mut frees: Vec<TimeDelta> = self.counted(now).map(|answered| *answered + MINUTE - now).collect();
        frees.resize(frees.len() + self.in_flight, MINUTE);
        // Counting from the oldest update that still counts, the last new one has this place.
        let Some(place) = (frees.len() + count).checked_sub(UPDATES_PER_MINUTE + 1) else { return TimeDelta::zero() };
        let first_turn = frees.get(place % UPDATES_PER_MINUTE).copied().unwrap_or(MINUTE);
        first_turn + MINUTE * (place / UPDATES_PER_MINUTE) as i32
    }
}
