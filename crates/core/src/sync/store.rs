//! Every job that has been read.

use std::collections::HashMap;

use super::Stamp;
use crate::job::{Job, JobKey, Phase, Summary};

/// Past this many jobs, ended ones are left out. Live ones never are.
pub const MAX_JOBS: usize = 150_000;

/// A job's place in the store. It is never given to another job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JobId(u32);

impl JobId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Head,
    History,
    /// A read of the job itself, which is trusted over the list.
    Direct,
}

/// A job was seen in a new phase.
#[derive(Debug)]
pub struct Transition {
    pub job: JobId,
    /// The phase before, and when it was last confirmed.
    pub from: Option<(Phase, crate::Time)>,
    /// The new phase, and when it was seen. The job may have moved on by the time this is read.
    pub to: (Phase, crate::Time),
}

#[derive(Debug, Default)]
pub struct Jobs {
    slots: Vec<Option<Box<Job>>>,
    ids: HashMap<JobKey, JobId>,
    /// Sorted.
    live: Vec<JobId>,
    /// Jobs whose place in a sorted list may have changed.
    pub(crate) moved: Vec<JobId>,
    pub(crate) transitions: Vec<Transition>,
    /// Rises whenever a list of the jobs might come out differently.
    pub(crate) revision: u64,
    pub is_full: bool,
}

impl Jobs {
    pub fn get(&self, id: JobId) -> Option<&Job> {
        self.slots.get(id.index())?.as_deref()
    }

    pub fn id(&self, key: &JobKey) -> Option<JobId> {
        self.ids.get(key).copied()
    }

    pub fn find(&self, key: &JobKey) -> Option<&Job> {
        self.get(self.id(key)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = (JobId, &Job)> {
        (0..).map(JobId).zip(&self.slots).filter_map(|(id, slot)| Some((id, slot.as_deref()?)))
    }

    pub fn live(&self) -> impl Iterator<Item = &Job> + Clone {
        self.live_with_ids().map(|(_, job)| job)
    }

    pub fn live_with_ids(&self) -> impl Iterator<Item = (JobId, &Job)> + Clone {
        self.live.iter().filter_map(|id| Some((*id, self.get(*id)?)))
    }

    /// One more than the highest [`JobId::index`].
    pub(crate) fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn for_each_live(&mut self, mut visit: impl FnMut(&mut Job)) {
        for id in &self.live {
            self.slots[id.index()].as_deref_mut().map(&mut visit);
        }
    }

    /// For bookkeeping that no list shows.
    pub(crate) fn find_mut(&mut self, key: &JobKey) -> Option<&mut Job> {
        let id = self.id(key)?;
        self.slots[id.index()].as_deref_mut()
    }

    /// For a change that may move the job in a list.
    pub(crate) fn edit(&mut self, key: &JobKey) -> Option<&mut Job> {
        self.mark_moved(self.id(key)?);
        self.find_mut(key)
    }

    fn mark_moved(&mut self, id: JobId) {
        self.moved.push(id);
        self.revision += 1;
    }

    /// Takes in what a reply says about a job, unless a newer reply has said otherwise.
    pub(crate) fn absorb(&mut self, key: JobKey, summary: Summary, stamp: Stamp, source: Source) {
        let Some(id) = self.id(&key) else { return self.insert(key, summary, stamp, source) };
        let Some(job) = self.slots[id.index()].as_deref_mut() else { return };
        if source == Source::Head {
            job.listed_by = stamp.request;
        }
        if stamp.request < job.read_by {
            return;
        }
        let summary = summary.completed_by(&job.summary);
        if source != Source::Direct
            && summary.phase != *job.phase()
            && summary.phase.since.is_some()
            && summary.phase.since < job.phase().since
        {
            // The list may lag behind the job itself.
            job.findings_mut().in_doubt = job.state().is_live();
            return;
        }
        let was_confirmed = std::mem::replace(&mut job.confirmed_at, stamp.sent);
        job.read_by = stamp.request;
        if let Some(findings) = &mut job.findings {
            findings.in_doubt = false;
        }
        if summary == job.summary {
            return;
        }
        let before = std::mem::replace(&mut job.summary, summary).phase;
        if before != *job.phase() {
            if let Some(findings) = &mut job.findings {
                (findings.diagnosis, findings.requested, findings.usage) = (None, None, None);
            }
            let to = (job.phase().clone(), stamp.sent);
            self.set_live(id, to.0.state.is_live());
            self.transitions.push(Transition { job: id, from: Some((before, was_confirmed)), to });
        }
        self.mark_moved(id);
    }

    fn insert(&mut self, key: JobKey, summary: Summary, stamp: Stamp, source: Source) {
        let is_live = summary.phase.state.is_live();
        if self.ids.len() >= MAX_JOBS && !is_live && source != Source::Direct {
            self.is_full = true;
            return;
        }
        let id = JobId(self.slots.len() as u32);
        let listed_by = if source == Source::Head { stamp.request } else { 0 };
        if is_live {
            self.live.push(id);
            self.transitions.push(Transition { job: id, from: None, to: (summary.phase.clone(), stamp.sent) });
        }
        self.ids.insert(key.clone(), id);
        self.slots.push(Some(Box::new(Job {
            key,
            summary,
            confirmed_at: stamp.sent,
            read_by: stamp.request,
            listed_by,
            findings: None,
        })));
        self.mark_moved(id);
    }

    fn set_live(&mut self, id: JobId, is_live: bool) {
        match self.live.binary_search(&id) {
            Ok(place) if !is_live => drop(self.live.remove(place)),
            Err(place) if is_live => self.live.insert(place, id),
            _ => {}
        }
    }

    pub(crate) fn remove_where(&mut self, is_gone: &dyn Fn(&Job) -> bool) {
        let gone: Vec<JobId> = self.iter().filter(|(_, job)| is_gone(job)).map(|(id, _)| id).collect();
        for id in gone {
            if let Some(job) = self.slots[id.index()].take() {
                self.ids.remove(&job.key);
            }
            self.set_live(id, false);
            self.mark_moved(id);
        }
    }
}
