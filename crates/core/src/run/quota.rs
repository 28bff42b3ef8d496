//! Stays within the service's quota of updates, which all tabs share.
//!
//! An update counts from when it is sent until a minute after its reply, as the service may have received it
//! at any time between the two. The runs' own records say what has been spent, and older runs go first.

use chrono::TimeDelta;
use itertools::Itertools;

use super::{Role, Run, Runs, Step};
use crate::time::{Clock, Time};

pub const UPDATES_PER_MINUTE: usize = 60;
const WINDOW: TimeDelta = TimeDelta::milliseconds(60_001);

impl Run {
    pub(super) fn in_flight(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.step == Step::Sending)
            .count()
    }

    pub(super) fn spend(&mut self, now: Time) {
        let spent = self.spent.get_or_insert_default();
        spent.retain(|answered| *answered + WINDOW > now);
        spent.push(now);
    }

    /// A record of an earlier release has only the times of sending.
    pub(super) fn infer_spending(&mut self) {
        self.spent.get_or_insert_with(|| {
            self.entries
                .iter()
                .filter_map(|entry| entry.sent?.checked_add_signed(TimeDelta::seconds(1)))
                .collect()
        });
    }
}

impl Runs {
    /// When each update that still counts stops counting.
    fn releases(&self, now: Time) -> impl Iterator<Item = Time> {
        let answered = self
            .all()
            .iter()
            .flat_map(|run| run.spent.iter().flatten())
            .filter(move |answered| (now - **answered).abs() < WINDOW);
        let in_flight = self.all().iter().map(Run::in_flight).sum();
        answered
            .map(|answered| *answered + WINDOW)
            .chain(std::iter::repeat_n(now + WINDOW, in_flight))
    }

    /// How many more updates this run may send now.
    pub(super) fn room_in_quota(&self, run: &Run, clock: &Clock) -> usize {
        let is_ahead = |other: &&Run| {
            other.unsaved.role == Role::Onlooker
                && (other.started, other.id) < (run.started, run.id)
        };
        let reserved: usize = self
            .all()
            .iter()
            .filter(is_ahead)
            .filter(|other| other.has_waiting())
            .map(|other| other.ready)
            .sum();
        let spent = self
            .releases(clock.now())
            .filter(|release| !clock.has_reached(*release))
            .count();
        if clock.has_reached(self.refused_until) {
            UPDATES_PER_MINUTE.saturating_sub(spent + reserved)
        } else {
            0
        }
    }

    /// How long the quota holds up the updates that are ready, and `more` besides.
    pub fn quota_wait(&self, more: usize, now: Time) -> TimeDelta {
        let count = more
            + self
                .all()
                .iter()
                .filter(|run| run.has_waiting())
                .map(|run| run.ready)
                .sum::<usize>();
        let releases: Vec<Time> = self.releases(now).sorted().collect();
        // Counting from the oldest update that still counts, the last new one takes the place of this one.
        let Some(place) = (releases.len() + count)
            .checked_sub(UPDATES_PER_MINUTE + 1)
            .filter(|_| count > 0)
        else {
            return TimeDelta::zero();
        };
        let first_wait = releases
            .get(place % UPDATES_PER_MINUTE)
            .map_or(TimeDelta::minutes(1), |release| *release - now);
        first_wait + TimeDelta::minutes((place / UPDATES_PER_MINUTE) as i64)
    }
}
