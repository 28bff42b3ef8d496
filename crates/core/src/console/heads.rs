//! Reading the head of each project's list and nothing else, which is all that the first screen needs.
//!
//! A driver may start with these calls and go over to [`Console::poll`] at any time. They reach little of
//! the core, so the page can load the rest of it later.

use super::{
    Console,
    traffic::{Offer, Purpose},
};
use crate::{
    ProjectId, Time,
    api::{Problem, Reply, Request, RequestId, wire},
    sync::{Pages, Read, Stamp},
};

impl Console {
    /// Like [`Self::poll`], with replies going to [`Self::handle_head`].
    pub fn poll_heads(&mut self, now: Time) -> Vec<Request> {
        self.clock.advance(now);
        let mut requests = Vec::new();
        for read in self.choose_reads(Self::offer_heads) {
            if let Some(url) = self.project(read.project()).map(|project| project.head_url()) {
                requests.push(self.begin_read(read, url));
            }
        }
        requests
    }

    pub fn handle_head(&mut self, now: Time, id: RequestId, reply: Reply) {
        if let Some((Purpose::Read(read), stamp, body)) = self.receive(now, id, reply) {
            let result = self.absorb_head(read.project(), body, stamp);
            self.pacing.record(read, result, self.clock.now(), &mut self.rng);
        }
    }

    pub(super) fn offer_heads(&self, offer: Offer) -> Option<()> {
        let outdated = self.outdated();
        let mut wanting = self.projects.iter().filter(|project| project.wants_head(outdated));
        wanting.try_for_each(|project| offer(Read::Head(project.id.clone())))
    }

    pub(super) fn absorb_head(
        &mut self,
        id: &ProjectId,
        body: Result<String, Problem>,
        stamp: Stamp,
    ) -> Result<Pages, Problem> {
        let Some(project) = self.projects.iter_mut().find(|project| project.id == *id) else { return Ok(Pages::Done) };
        body.and_then(|body| project.absorb_head(&wire::parse(&body)?, stamp, &mut self.jobs))
            .inspect_err(|_| project.head_failed())
    }
}
