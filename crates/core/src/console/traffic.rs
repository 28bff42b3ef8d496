//! The requests that are under way: how many may be, and what each reply answers.

use super::Console;
use crate::{
    Time,
    api::{Problem, Reply, Request, RequestId, Url},
    run::RunId,
    sync::{Read, Stamp},
};

/// A browser opens six connections to a server that speaks HTTP/1.1. More would only queue ahead of updates.
pub(super) const CONCURRENT_READS: usize = 6;

/// Is given each read that is wanted, and answers `None` when it has no room for more.
pub(super) type Offer<'a> = &'a mut dyn FnMut(Read) -> Option<()>;

#[derive(Debug)]
pub(super) enum Purpose {
    Read(Read),
    Update { run: RunId, entry: usize },
}

#[derive(Debug)]
pub(super) struct InFlight {
    stamp: Stamp,
    pub purpose: Purpose,
}

impl Console {
    /// The first of the offered reads that are due, as many as there is room for.
    pub(super) fn choose_reads(&self, offer_reads: fn(&Self, Offer) -> Option<()>) -> Vec<Read> {
        let now = self.clock.now();
        let is_under_way = |read: &Read| {
            self.in_flight.iter().any(|request| matches!(&request.purpose, Purpose::Read(other) if other == read))
        };
        let under_way = self.in_flight.iter().filter(|request| matches!(request.purpose, Purpose::Read(_))).count();
        let room = self.pacing.concurrency(CONCURRENT_READS, now).saturating_sub(under_way);
        let mut chosen: Vec<Read> = Vec::new();
        if room > 0 {
            offer_reads(self, &mut |read| {
                if !is_under_way(&read) && self.pacing.is_due(&read, now) && !chosen.contains(&read) {
                    chosen.push(read);
                }
                (chosen.len() < room).then_some(())
            });
        }
        chosen
    }

    pub(super) fn begin_read(&mut self, read: Read, Url(url): Url) -> Request {
        Request { id: self.track(Purpose::Read(read)), url, body: None }
    }

    pub(super) fn track(&mut self, purpose: Purpose) -> RequestId {
        self.last_request += 1;
        self.in_flight.push(InFlight { stamp: Stamp { request: self.last_request, sent: self.clock.now() }, purpose });
        self.last_request
    }

    /// `None` for a reply that is no longer wanted.
    pub(super) fn receive(
        &mut self,
        now: Time,
        id: RequestId,
        reply: Reply,
    ) -> Option<(Purpose, Stamp, Result<String, Problem>)> {
        self.clock.advance(now);
        let index = self.in_flight.iter().position(|request| request.stamp.request == id)?;
        let InFlight { stamp, purpose } = self.in_flight.swap_remove(index);
        if let Reply::Http { date: Some(date), status: 200, .. } = &reply {
            self.clock.observe(date, stamp.sent);
        }
        Some((purpose, stamp, reply.into_body()))
    }
}
