//! Which reads have failed, and how long each must wait.

use std::{collections::HashMap, sync::Arc};

use chrono::TimeDelta;
use enum_map::EnumMap;
use fastrand::Rng;

use super::{Read, cursor::Pages};
use crate::{
    api::Service,
    known::{Fault, Problem},
    time::{Time, Timer},
};

const MAX_DELAY_SECONDS: i64 = 30;
/// A failure that nobody has retried for this long belongs to a read that is no longer wanted.
const FORGET_AFTER: TimeDelta = TimeDelta::hours(1);

/// How long to wait after this many failures in a row: doubling, with jitter.
pub(crate) fn delay_after(failures: u32, problem: &Problem, rng: &mut Rng) -> TimeDelta {
    let ceiling = 1000 * (1_i64 << failures.min(8)).min(MAX_DELAY_SECONDS);
    TimeDelta::milliseconds(rng.i64(ceiling / 2..=ceiling))
        .max(problem.retry_after.unwrap_or_default())
}

#[derive(Debug)]
pub(super) struct FailedRead {
    pub problem: Arc<Problem>,
    pub failures: u32,
    pub retry_at: Time,
}

impl FailedRead {
    fn is_hopeless(&self) -> bool {
        !self.problem.is_passing()
            || self.failures
                >= if self.problem.fault == Fault::TimedOut {
                    2
                } else {
                    3
                }
    }
}

#[derive(Debug, Default)]
pub(super) struct Backoff {
    failed_reads: HashMap<Read, FailedRead>,
    /// A quota is shared, so a 429 holds back every read of its service.
    over_quota: EnumMap<Service, Option<FailedRead>>,
}

impl Backoff {
    pub(super) fn failed_read(&self, read: &Read) -> Option<&FailedRead> {
        self.failed_reads.get(read)
    }

    pub(super) fn over_quota(&self, service: Service) -> Option<&FailedRead> {
        self.over_quota[service].as_ref()
    }

    /// The read has failed too often to be waited for. A command that reads once gives it up.
    pub(super) fn is_hopeless(&self, read: &Read) -> bool {
        self.failed_read(read)
            .into_iter()
            .chain(self.over_quota(read.service()))
            .any(FailedRead::is_hopeless)
    }

    /// After a 429 there is a wait, and then one read tries alone.
    pub(super) fn admits(&self, service: Service, in_flight: usize, timer: &mut Timer) -> bool {
        self.over_quota(service)
            .is_none_or(|failed_read| timer.wait_until(failed_read.retry_at) && in_flight == 0)
    }

    pub(super) fn record(
        &mut self,
        read: Read,
        result: Result<Pages, Arc<Problem>>,
        now: Time,
        rng: &mut Rng,
    ) {
        let over_quota = &mut self.over_quota[read.service()];
        // Replies to reads that were already in flight when the wait began neither end nor lengthen it.
        let is_waiting = over_quota
            .as_ref()
            .is_some_and(|failed_read| now < failed_read.retry_at);
        let mut after = |earlier: Option<&FailedRead>, problem: &Arc<Problem>| {
            let failures = earlier.map_or(1, |failed_read| failed_read.failures + 1);
            FailedRead {
                problem: problem.clone(),
                failures,
                retry_at: now + delay_after(failures, problem, rng),
            }
        };
        if !is_waiting {
            let refusal = result
                .as_ref()
                .err()
                .filter(|problem| problem.fault == Fault::Quota);
            *over_quota = refusal.map(|problem| after(over_quota.as_ref(), problem));
        }
        match result {
            Ok(Pages::More) if self.has_begun_again(&read) => {}
            Ok(_) => drop(self.failed_reads.remove(&read)),
            Err(problem) => {
                let failed_read = after(self.failed_reads.get(&read), &problem);
                self.failed_reads.insert(read, failed_read);
            }
        }
    }

    /// After a failure that led back to the first page, only reaching the last one shows that it is over.
    fn has_begun_again(&self, read: &Read) -> bool {
        let fault = self
            .failed_read(read)
            .map(|failed_read| failed_read.problem.fault);
        matches!(read, Read::Refresh(_))
            || matches!(fault, Some(Fault::EndlessPages | Fault::Rejected))
    }

    pub(super) fn forget_old(&mut self, now: Time) {
        self.failed_reads
            .retain(|_, failed_read| now - failed_read.retry_at < FORGET_AFTER);
    }

    /// Lets failed reads go again at once. Unless `even_if_told_to_wait`, a `Retry-After` still holds.
    pub(super) fn hurry(&mut self, now: Time, even_if_told_to_wait: bool) {
        let failed_reads = self
            .failed_reads
            .values_mut()
            .chain(self.over_quota.values_mut().flatten());
        for failed_read in failed_reads
            .filter(|failed_read| even_if_told_to_wait || failed_read.problem.retry_after.is_none())
        {
            failed_read.retry_at = now;
        }
    }
}
