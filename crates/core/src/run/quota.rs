//! Stays within the service's quota of updates.
//!
//! An update counts from when it is sent until a minute after its reply, as the service may have received it
//! at any time between the two. The runs' own records say what has been spent.

use crate::sorting::InOrder;
use chrono::TimeDelta;

use super::{Run, Runs, entry::Step};
use crate::time::{Time, Timer};

pub const UPDATES_PER_MINUTE: usize = 60;
const WINDOW: TimeDelta = TimeDelta::milliseconds(60_001);

impl Run {
    pub(super) fn spend(&mut self, now: Time) {
        self.spent.retain(|answered| *answered + WINDOW > now);
        self.spent.push(now);
    }
}

impl Runs {
    /// When each update that still counts stops counting.
    fn releases(&self, now: Time) -> impl Iterator<Item = Time> {
        let answered = self.all().iter().flat_map(|run| &run.spent);
        let answered = answered.filter(move |answered| (now - **answered).abs() < WINDOW);
        let entries = self.all().iter().flat_map(|run| &run.entries);
        let in_flight = entries
            .filter(|entry| matches!(entry.step, Step::Sending { .. }))
            .count();
        answered
            .map(|answered| *answered + WINDOW)
            .chain(std::iter::repeat_n(now + WINDOW, in_flight))
    }

    /// How many more updates may be sent now.
    pub(super) fn room_in_quota(&self, timer: &mut Timer) -> usize {
        if !timer.wait_until(self.refused_until) {
            return 0;
        }
        let spent = self
            .releases(timer.now())
            .filter(|release| !timer.wait_until(*release))
            .count();
        UPDATES_PER_MINUTE.saturating_sub(spent)
    }

    /// How long the quota holds up this many more updates.
    pub(super) fn quota_wait(&self, count: usize, now: Time) -> TimeDelta {
        let releases = self.releases(now).in_order_of(|time| *time);
        if count == 0 || releases.len() + count <= UPDATES_PER_MINUTE {
            return TimeDelta::zero();
        }
        // Counting from the oldest update that still counts, the last new one takes the place of this one.
        let place = releases.len() + count - UPDATES_PER_MINUTE - 1;
        let first_wait = releases
            .get(place % UPDATES_PER_MINUTE)
            .map_or(TimeDelta::minutes(1), |release| *release - now);
        first_wait + TimeDelta::minutes((place / UPDATES_PER_MINUTE) as i64)
    }
}
