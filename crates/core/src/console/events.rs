//! What someone who is not looking must hear of. Each is given once, also across reloads and tabs.

use chrono::TimeDelta;

use super::Console;
use crate::{
    job::{Job, JobKey, Urgency},
    read::{Part, Place},
    run::RunId,
};

const BLIND_AFTER: TimeDelta = TimeDelta::minutes(5);

// The bits of a stored note.
const PAUSED_ITSELF: u8 = 1;
const DAY_LEFT: u8 = 2;
const HOUR_LEFT: u8 = 4;
/// A warning about a deadline that could not be read does not use up those about the true one.
const DEADLINE_UNREAD: u8 = 8;

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// Or it may have, as its messages can't be read.
    PausedItself(JobKey),
    DeadlineNear(JobKey, Urgency),
    /// A job could have paused in these places, and nobody would know.
    Blind(Vec<Place>),
    ResumesUnsent(RunId),
}

impl Console {
    /// Whether the job paused itself, or may have. `None` while its messages and deadline are being read.
    pub fn may_have_paused_itself(&self, job: &Job) -> Option<bool> {
        let store = self.store();
        let is_awaited = (job.diagnosis().is_none()
            && store.is_worth_awaiting(Part::Cause, &job.key))
            || store.is_worth_awaiting(Part::Details, &job.key);
        (!is_awaited).then(|| job.paused_itself().unwrap_or(job.paused_here().is_none()))
    }

    /// How near a paused job's deadline will be after this time. An unknown one counts as the soonest possible.
    pub fn urgency_in(&self, job: &Job, time: TimeDelta) -> Option<Urgency> {
        let deadline = job.soonest_deadline(self.service_now());
        Urgency::ALL.into_iter().rfind(|urgency| {
            self.clock
                .service_has_reached(deadline - urgency.threshold() - time)
        })
    }

    /// The projects and regions that have been unread for five minutes, of those for which the console was running.
    pub fn blind_places(&self) -> Vec<Place> {
        let store = self.store();
        let is_blind = |project: &&_| {
            store.unread_since(project).is_some_and(|since| {
                self.clock
                    .has_reached(since.max(self.clock.awake_since()) + BLIND_AFTER)
            })
        };
        self.projects
            .iter()
            .filter(is_blind)
            .flat_map(|project| store.unread_places(project))
            .collect()
    }

    pub(super) fn raise_events(&mut self) {
        let news: Vec<(JobKey, u8, Event)> =
            self.paused().filter_map(|job| self.news_of(job)).collect();
        for (job, bits, event) in news {
            self.reader.mark_alerted(&job, bits, self.clock.now());
            self.events.push_back(event);
        }
        let unsent = self
            .runs
            .announce_unsent(self.reader.store(), self.clock.now());
        self.events
            .extend(unsent.into_iter().map(Event::ResumesUnsent));

        let blind = self.blind_places();
        // A project is one piece of news, whether the whole of it is unread or a region.
        if blind.iter().any(|place| {
            self.known_blind
                .iter()
                .all(|known| known.project != place.project)
        }) {
            self.events.push_back(Event::Blind(blind.clone()));
        }
        self.known_blind = blind;
    }

    /// Waiting for the cause makes one event of a short pause, not two.
    fn news_of(&self, job: &Job) -> Option<(JobKey, u8, Event)> {
        let paused_itself = if self.may_have_paused_itself(job)? {
            PAUSED_ITSELF
        } else {
            0
        };
        let urgency = self.urgency_in(job, TimeDelta::zero());
        let due = paused_itself
            | match urgency {
                Some(_) if job.details().is_none() => DEADLINE_UNREAD,
                Some(Urgency::UnderAnHour) => DAY_LEFT | HOUR_LEFT,
                Some(Urgency::UnderADay) => DAY_LEFT,
                None => 0,
            };
        let event = match due & !self.store().alerted(&job.key) {
            0 => return None,
            new if new & PAUSED_ITSELF != 0 => Event::PausedItself(job.key.clone()),
            _ => Event::DeadlineNear(job.key.clone(), urgency?),
        };
        Some((job.key.clone(), due, event))
    }
}
