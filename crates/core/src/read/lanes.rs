//! The reads that are due, in lanes of falling priority, and the share of the read quota that each may use.

use crate::sorting::InOrder;
use std::collections::VecDeque;

use chrono::TimeDelta;
use enum_map::EnumMap;

use super::Read;
use crate::time::{Time, Timer};

/// Dataflow's quota for each user, of which other tabs need some too.
const READS_PER_MINUTE: usize = 15_000;
const MINUTE: TimeDelta = TimeDelta::minutes(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, enum_map::Enum)]
pub(super) enum Lane {
    /// What comes before and after an update.
    Runs,
    /// The open job and the open plan.
    Open,
    /// A paused job's deadline and cause.
    Paused,
    RowsInView,
    Lists,
    Routine,
    /// What takes a read for each of many ended jobs.
    Bulk,
}

impl Lane {
    /// After waiting this long, a lane sends one read ahead of all others, so that none waits for ever.
    fn patience(self) -> TimeDelta {
        TimeDelta::seconds(if self == Self::Bulk { 30 } else { 3 })
    }
}

#[derive(Debug, Default)]
struct Queue {
    reads: VecDeque<Read>,
    waiting_since: Option<Time>,
}

/// The times of the reads of the last minute.
#[derive(Debug, Default)]
struct Budget(VecDeque<Time>);

impl Budget {
    fn has_room(&mut self, limit: usize, timer: &mut Timer) -> bool {
        self.0
            .drain(..self.0.partition_point(|sent| *sent + MINUTE <= timer.now()));
        self.0.len() < limit || timer.wait_until(self.0[0] + MINUTE)
    }
}

#[derive(Debug, Default)]
pub(super) struct Lanes {
    queues: EnumMap<Lane, Queue>,
    all: Budget,
    bulk: Budget,
}

impl Lanes {
    pub(super) fn fill(&mut self, lane: Lane, reads: Vec<Read>, now: Time) {
        let queue = &mut self.queues[lane];
        queue.waiting_since = if reads.is_empty() {
            None
        } else {
            queue.waiting_since.or(Some(now))
        };
        queue.reads = reads.into();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queues.values().all(|queue| queue.reads.is_empty())
    }

    /// A read has been sent.
    pub(super) fn spend(&mut self, lane: Lane, now: Time) {
        self.all.0.push_back(now);
        if lane == Lane::Bulk {
            self.bulk.0.push_back(now);
        }
    }

    /// The most urgent read that `may_send` accepts.
    pub(super) fn next(
        &mut self,
        timer: &mut Timer,
        may_send: impl Fn(Lane, &Read) -> bool,
    ) -> Option<(Lane, Read)> {
        let now = timer.now();
        let order: Vec<(Option<Time>, Lane)> = (self.queues.iter())
            .map(|(lane, queue)| {
                (
                    queue
                        .waiting_since
                        .filter(|since| now - *since >= lane.patience()),
                    lane,
                )
            })
            .collect();
        let order = order
            .into_iter()
            .in_order_of(|(starved_since, lane)| (starved_since.is_none(), *starved_since, *lane));
        for (_, lane) in order {
            let queue = &mut self.queues[lane];
            let has_budget = lane == Lane::Runs
                || queue.reads.is_empty()
                || (self.all.has_room(READS_PER_MINUTE * 4 / 5, timer)
                    && (lane != Lane::Bulk || self.bulk.has_room(READS_PER_MINUTE / 4, timer)));
            let Some(place) = queue
                .reads
                .iter()
                .position(|read| has_budget && may_send(lane, read))
            else {
                continue;
            };
            let read = queue.reads.remove(place)?;
            queue.waiting_since = (!queue.reads.is_empty()).then_some(now);
            return Some((lane, read));
        }
        None
    }
}
