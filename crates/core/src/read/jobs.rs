//! Every job that has been read.

use std::collections::{BTreeSet, HashMap};

use chrono::TimeDelta;
use slotmap::{Key, SlotMap};

use super::observations::Observations;
use crate::{
    api::RequestId,
    job::{Family, Job, JobKey, Phase, PhaseFacts, State, StateGroup, Summary},
    known::Known,
    time::Time,
};

/// A job's own reads are believed when they have given an older phase for this long.
const CONTRADICTION_ENDS: TimeDelta = TimeDelta::seconds(10);

/// Pausing, resuming and pausing again can't all fit between two reads that are this far apart.
const UNBROKEN_WATCH: TimeDelta = TimeDelta::seconds(90);

slotmap::new_key_type! {
    /// A job's place in the store. It is never given to another job.
    pub struct JobId;
}

/// Which request a reply answers, and when it was sent.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Stamp {
    pub request: RequestId,
    pub sent: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Refresh,
    History,
    /// A read of the job itself.
    Direct,
}

#[derive(Debug, Default)]
pub(crate) struct Jobs {
    slots: SlotMap<JobId, Job>,
    ids: HashMap<JobKey, JobId>,
    live: BTreeSet<JobId>,
    failed: BTreeSet<(Option<Time>, JobId)>,
    /// By family, and then by the time of creation.
    families: BTreeSet<(Family, Option<Time>, JobId)>,
    /// Jobs whose place in a sorted list may have changed.
    moved: Vec<JobId>,
}

impl Jobs {
    pub(crate) fn get(&self, id: JobId) -> Option<&Job> {
        self.slots.get(id)
    }

    pub(crate) fn id(&self, key: &JobKey) -> Option<JobId> {
        self.ids.get(key).copied()
    }

    pub(crate) fn find(&self, key: &JobKey) -> Option<&Job> {
        self.get(self.id(key)?)
    }

    pub(crate) fn count(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (JobId, &Job)> {
        self.slots.iter()
    }

    pub(crate) fn live(&self) -> impl Iterator<Item = &Job> + Clone {
        self.live.iter().map(|id| &self.slots[*id])
    }

    pub(crate) fn paused(&self) -> impl Iterator<Item = &Job> + Clone {
        self.live().filter(|job| *job.state() == State::Paused)
    }

    /// The latest failure first.
    pub(crate) fn failed(&self) -> impl Iterator<Item = &Job> {
        self.failed.iter().rev().map(|(_, id)| &self.slots[*id])
    }

    /// One family after another, each with its oldest job first.
    pub(crate) fn by_family(&self) -> impl Iterator<Item = &Job> {
        self.families.iter().map(|(.., id)| &self.slots[*id])
    }

    /// The jobs of the same family that were created after this one, oldest first.
    pub(crate) fn later_in_family<'a>(
        &'a self,
        job: &Job,
    ) -> impl Iterator<Item = &'a Job> + use<'a> {
        let family = job.family;
        let created = job.summary.created;
        let rest = self
            .families
            .range((family, created, JobId::null())..)
            .take_while(move |(other, ..)| *other == family);
        rest.filter(move |(_, other, _)| *other > created)
            .map(|(.., id)| &self.slots[*id])
    }

    /// The few other jobs of the same family that were created nearest to this one.
    pub(crate) fn near_in_family<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = &'a Job> {
        let place = (job.family, job.summary.created, JobId::null());
        let near = self
            .families
            .range(..place)
            .rev()
            .take(4)
            .chain(self.families.range(place..).take(5));
        near.map(|(.., id)| &self.slots[*id])
            .filter(|other| other.family == job.family && other.key != job.key)
    }

    pub(crate) fn moved_count(&self) -> usize {
        self.moved.len()
    }

    /// May name a job twice, and jobs that are gone.
    pub(super) fn take_moved(&mut self) -> Vec<JobId> {
        std::mem::take(&mut self.moved)
    }

    pub(super) fn for_each_live(&mut self, mut visit: impl FnMut(&mut Job)) {
        self.live.iter().for_each(|id| visit(&mut self.slots[*id]));
    }

    /// For bookkeeping that no list shows.
    pub(super) fn find_mut(&mut self, key: &JobKey) -> Option<&mut Job> {
        self.slots.get_mut(*self.ids.get(key)?)
    }

    /// For a change to the job's facts that a list may show.
    pub(super) fn edit(&mut self, key: &JobKey) -> Option<&mut Job> {
        let id = self.id(key)?;

        // Only a paused job's place depends on its facts.
        if self.slots[id].state().group() == StateGroup::Paused {
            self.moved.push(id);
        }
        self.slots.get_mut(id)
    }

    /// Takes in what a reply says about a job. `false` if a newer reply has said otherwise.
    pub(super) fn absorb(
        &mut self,
        key: JobKey,
        summary: Summary,
        stamp: Stamp,
        source: Source,
        observations: &mut Observations,
    ) -> bool {
        let id = self.id(&key).unwrap_or_else(|| {
            observations.saw_phase(&key, None, &summary.phase, stamp.sent);
            let id = self.slots.insert(Job::new(
                key.clone(),
                summary.clone(),
                stamp.sent,
                stamp.request,
            ));
            self.ids.insert(key, id);
            self.index(id);
            id
        });
        let job = &mut self.slots[id];
        if source == Source::Refresh {
            job.listed_by = stamp.request;
        }
        let summary = summary.completed_by(&job.summary);
        if stamp.request < job.read_by {
            return summary.phase == *job.phase();
        }
        // A reply may come from a replica that lags.
        if summary.phase.since.is_some() && summary.phase.since < job.phase().since {
            let is_live = job.state().is_live();
            let facts = &mut job.facts_mut().of_phase;
            facts.is_in_doubt = is_live;
            if source != Source::Direct
                || stamp.sent - *facts.contradicted_since.get_or_insert(stamp.sent)
                    < CONTRADICTION_ENDS
            {
                return false;
            }
        } else if job.facts().is_some() {
            let facts = &mut job.facts_mut().of_phase;
            facts.is_in_doubt = false;
            facts.contradicted_since = None;
        }
        let last_seen = std::mem::replace(&mut job.confirmed_at, stamp.sent);
        job.read_by = stamp.request;
        if stamp.sent - last_seen > UNBROKEN_WATCH {
            job.watched_since = stamp.sent;
        }
        if summary != job.summary {
            if summary.phase != *job.phase() {
                observations.saw_phase(
                    &job.key,
                    Some((job.phase(), last_seen)),
                    &summary.phase,
                    stamp.sent,
                );
                leave_phase(job, &summary.phase.state, stamp.sent - last_seen);
            }
            self.unindex(id);
            self.slots[id].replace_summary(summary);
            self.index(id);
        }
        true
    }

    fn index(&mut self, id: JobId) {
        let job = &self.slots[id];
        self.families.insert((job.family, job.summary.created, id));
        if job.state().is_live() {
            self.live.insert(id);
        }
        if *job.state() == State::Failed {
            self.failed.insert((job.phase().since, id));
        }
        self.moved.push(id);
    }

    fn unindex(&mut self, id: JobId) {
        let job = &self.slots[id];
        self.families.remove(&(job.family, job.summary.created, id));
        self.live.remove(&id);
        self.failed.remove(&(job.phase().since, id));
    }

    pub(super) fn remove_where(&mut self, is_gone: impl Fn(&Job) -> bool) {
        let gone: Vec<JobId> = self
            .iter()
            .filter(|(_, job)| is_gone(job))
            .map(|(id, _)| id)
            .collect();
        for id in gone {
            self.unindex(id);
            self.slots.remove(id).map(|job| self.ids.remove(&job.key));
            self.moved.push(id);
        }
    }
}

fn leave_phase(job: &mut Job, next: &State, unseen_for: TimeDelta) {
    if job.facts().is_none() {
        return;
    }
    let Phase { state, since } = job.phase().clone();
    let facts = job.facts_mut();
    let before = std::mem::take(&mut facts.of_phase);
    let ends_pausing = state == State::Pausing && matches!(next, State::Paused | State::Failed);
    let has_cause = before
        .diagnosis
        .value()
        .is_some_and(|diagnosis| diagnosis.failure().is_some());
    let earlier_request = match before.status.into_value() {
        Some(status) => status
            .requested
            .map(|state| (state, status.requested_since)),
        None => before.earlier_request,
    };
    facts.of_phase = PhaseFacts {
        cause_while_pausing: if ends_pausing && has_cause {
            before.diagnosis
        } else {
            Known::Unread
        },
        earlier_request,
        pausing_since: if ends_pausing { since } else { None },
        entered_within: Some(unseen_for),
        ..PhaseFacts::default()
    };
    // A job that has not started may not have its environment yet. After that, its options never change.
    if state.is_launching() {
        facts.details = Known::Unread;
    }
}
