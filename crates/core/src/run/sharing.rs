//! Runs in browser storage, where a later page or another tab finds them.
//!
//! One tab holds a run's lease, and only that tab reads its jobs and writes its record. The others show the
//! record, leave orders for the holder, and take over if the lease runs out.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Role, Run, RunId, Runs, Step, TabId};
use crate::{
    read::Store,
    record::{self, Write},
    time::{Clock, Time},
};

/// How long a tab is believed to be there without a word. A hidden tab speaks once a minute.
const LEASE: TimeDelta = TimeDelta::seconds(100);
const RENEW_EVERY: TimeDelta = TimeDelta::seconds(25);

/// What a user can tell a run from any tab.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    Stop,
    /// Ends the wait for first jobs.
    SendTheRest,
    /// Stops pointing out its unsent resumes.
    Dismiss,
}

impl Run {
    pub(super) fn is_held_here(&self) -> bool {
        self.unsaved.role != Role::Onlooker
    }

    fn is_held_elsewhere(&self, now: Time) -> bool {
        !self.is_held_here()
            && self
                .lease
                .is_some_and(|end| end > now && end - now <= LEASE * 2)
    }

    pub(super) fn may_be_changed_here(&self, now: Time) -> bool {
        !self.is_held_elsewhere(now)
    }

    pub(super) fn keep_lease(&mut self, tab: TabId, store: &Store, clock: &Clock) {
        let now = clock.now();
        let needs_holder = self
            .entries
            .iter()
            .any(|entry| entry.outcome().is_none() || entry.is_watched(false, now))
            || (self.is_held_here() && !self.is_explained(store));
        if self.is_held_elsewhere(now) || !(needs_holder || self.is_held_here()) {
            return;
        }
        if !self.is_held_here() {
            for _ in 0..self.in_flight() {
                self.spend(now);
            }
            self.entries.iter_mut().for_each(|entry| entry.adopt(now));
            (self.unsaved.role, self.is_adopted, self.lease, self.ready) =
                (Role::Follower, true, None, 0);
        }
        if !needs_holder {
            self.let_go();
        } else if self
            .lease
            .is_none_or(|end| clock.has_reached(end - LEASE + RENEW_EVERY))
        {
            (self.holder, self.lease, self.unsaved.needs_saving) =
                (Some(tab), Some(now + LEASE), true);
        }
    }

    fn let_go(&mut self) {
        (
            self.holder,
            self.lease,
            self.unsaved.role,
            self.unsaved.needs_saving,
        ) = (None, None, Role::Onlooker, true);
    }

    fn carry_out(&mut self, order: Order) {
        match order {
            Order::Stop => {
                self.announced += self
                    .entries
                    .iter()
                    .filter(|entry| entry.step == Step::Waiting)
                    .count();
                self.stop("You stopped the run.");
            }
            Order::SendTheRest => self.watch_seconds = None,
            Order::Dismiss => self.is_dismissed = true,
        }
        self.unsaved.needs_saving = true;
    }
}

impl Runs {
    pub(crate) fn order(&mut self, id: RunId, order: Order, now: Time) {
        match self.runs.iter_mut().find(|run| run.id == id) {
            Some(run) if run.may_be_changed_here(now) => run.carry_out(order),
            Some(_) => self
                .writes
                .push(Write::store(format!("order:{id}"), &order)),
            None => {}
        }
    }

    /// The page is closing, so another may take its runs over at once.
    pub(crate) fn leave(&mut self) {
        self.runs
            .iter_mut()
            .filter(|run| run.is_held_here())
            .for_each(Run::let_go);
    }

    /// Takes in a record that an earlier page or another tab stored.
    pub(crate) fn restore(&mut self, key: &str, record: &str) {
        let Some((kind, id)) = key
            .split_once(':')
            .and_then(|(kind, id)| Some((kind, id.parse::<RunId>().ok()?)))
        else {
            return;
        };
        let known = self.runs.iter_mut().find(|run| run.id == id);
        match (kind, known) {
            ("order", Some(run)) if run.is_held_here() => {
                record::open(record)
                    .into_iter()
                    .for_each(|order| run.carry_out(order));
                self.writes.push(Write::delete(key));
            }
            ("run", known) => {
                let Some(mut stored) = record::open::<Run>(record).map(|run| Run { id, ..run })
                else {
                    return;
                };
                stored.infer_spending();
                let Some(run) = known else {
                    return self.insert(stored);
                };
                // A sender that has been taken over was given up for lost. Of two followers, the lower id stays.
                let yields = match run.unsaved.role {
                    Role::Onlooker => true,
                    Role::Sender => stored.is_adopted,
                    Role::Follower => stored.holder.is_some_and(|holder| holder < self.tab),
                };
                if yields {
                    *run = stored
                } else {
                    run.unsaved.needs_saving |= stored.holder != Some(self.tab)
                }
            }
            _ => {}
        }
    }

    pub(crate) fn take_writes(&mut self) -> Vec<Write> {
        let mut writes = std::mem::take(&mut self.writes);
        for run in self.runs.iter_mut().filter(|run| run.unsaved.needs_saving) {
            run.unsaved.needs_saving = false;
            writes.push(Write::store(format!("run:{}", run.id), run));
        }
        writes
    }
}
