//! Spots work that an orchestrator may have launched again while the first job was paused.
//!
//! The name finds the candidates, and the launch options decide.

use super::{Part, Read, Store, Wish};
use crate::{
    job::{Job, Kind, OptionsHash, State},
    time::Time,
};

/// A retry comes soon, and each candidate costs a read.
const MAX_CANDIDATES: usize = 200;

#[derive(Debug, Clone, Copy)]
pub enum Relaunch<'a> {
    /// A later job has the same options.
    Probable(&'a Job),
    /// A later job has the same name, and there are no options to compare.
    Possible(&'a Job),
    Checking,
    /// Not every later job could be looked at.
    Unchecked,
    /// The next job of that name has other options, as the next scheduled run would.
    OtherWork(&'a Job),
    NotFound,
}

impl<'a> Relaunch<'a> {
    /// The later job, if this one is to be treated as relaunched.
    pub fn job(self) -> Option<&'a Job> {
        match self {
            Self::Probable(later) | Self::Possible(later) => Some(later),
            Self::Checking | Self::Unchecked | Self::OtherWork(_) | Self::NotFound => None,
        }
    }

    pub fn describe(self) -> String {
        let name = |later: &Job| {
            format!(
                "{} ({})",
                later.name(),
                later.state().label().to_lowercase()
            )
        };
        match self {
            Self::Probable(later) => format!(
                "Probably relaunched as {}, which has the same options",
                name(later)
            ),
            Self::Possible(later) => {
                format!(
                    "May have been relaunched as {}; their options can't be compared",
                    name(later)
                )
            }
            Self::Checking => "Looking for a relaunch…".into(),
            Self::Unchecked => {
                "A relaunch can't be ruled out, as not all later jobs could be read".into()
            }
            Self::OtherWork(later) => format!(
                "No relaunch found. A later run, {}, has other options",
                name(later)
            ),
            Self::NotFound => "No relaunch found".into(),
        }
    }
}

fn options(job: &Job) -> Option<OptionsHash> {
    job.details()?.options_hash
}

impl Store {
    fn candidates<'a>(&'a self, job: &Job) -> impl Iterator<Item = &'a Job> {
        let did_the_work = |later: &&Job| later.state().is_live() || *later.state() == State::Done;
        self.jobs
            .later_in_family(job)
            .filter(did_the_work)
            .filter(|later| later.summary.kind != Some(Kind::Streaming))
    }

    pub fn relaunch(&self, job: &Job) -> Relaunch<'_> {
        self.relaunch_as_of(Time::default(), job)
    }

    /// A list that is older than `time` does not rule a relaunch out.
    pub(crate) fn relaunch_as_of(&self, time: Time, job: &Job) -> Relaunch<'_> {
        let is_awaited =
            |job: &Job| job.details().is_none() && self.is_awaiting(Part::Details, &job.key);
        let (mut possible, mut other, mut is_checking) = (None, None, false);
        let mut candidates = self.candidates(job);
        for later in candidates.by_ref().take(MAX_CANDIDATES) {
            match options(job).zip(options(later)) {
                Some((own, its)) if own == its => return Relaunch::Probable(later),
                Some(_) => other = other.or(Some(later)),
                None if is_awaited(job) || (options(job).is_some() && is_awaited(later)) => {
                    is_checking = true
                }
                None => possible = possible.or(Some(later)),
            }
        }
        let id = job.key.project();
        let project = self.projects.get(id);
        let has_read_back = project.is_some_and(|project| {
            project.refreshed_at() >= Some(time) && project.reaches_back_to(job.summary.created)
        });
        let has_gaps = candidates.next().is_some()
            || self.cut.is_some_and(|cut| job.summary.created <= Some(cut))
            || project.is_some_and(|project| {
                !project.failed_regions().is_empty() || project.unreadable() > 0
            });
        let has_failed = || {
            [Read::Refresh, Read::History]
                .iter()
                .any(|list| self.backoff.is_hopeless(&list(id.clone())))
        };
        match possible {
            Some(later) => Relaunch::Possible(later),
            None if is_checking || (!has_read_back && !has_failed()) => Relaunch::Checking,
            None if !has_read_back || has_gaps => Relaunch::Unchecked,
            None => other.map_or(Relaunch::NotFound, Relaunch::OtherWork),
        }
    }

    /// The options of the later jobs, up to the first that has the same.
    pub(crate) fn relaunch_wishes(&self, job: &Job) -> impl Iterator<Item = Wish> {
        let own = options(job);
        let has_nothing_to_compare = job.details().is_some() && own.is_none();
        let candidates = self.candidates(job).take(if has_nothing_to_compare {
            0
        } else {
            MAX_CANDIDATES
        });
        let undecided = candidates.take_while(move |later| own.is_none() || options(later) != own);
        undecided
            .filter(|later| later.details().is_none())
            .map(|later| Wish::new(Part::Details, &later.key))
    }
}
