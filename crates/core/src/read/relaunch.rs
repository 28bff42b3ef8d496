//! Spots work that an orchestrator may have launched again while the first job was paused.
//!
//! The name finds the candidates, and the launch options decide. It stays a guess: a job that works out its own
//! date has the same options every night.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Part, Read, Store, WantedRead};
use crate::{
    job::{Comparison, Job, JobKey, Kind, LaunchOptions, State},
    known::{Fault, Known, Problem},
    text::clip,
    time::Time,
};

/// A retry comes soon, and each candidate costs a read.
const MAX_CANDIDATES: usize = 200;
const MAX_OPTIONS_NAMED: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaterJob {
    pub key: JobKey,
    pub name: String,
    pub state: State,
    /// The names of the options in which it differs from the paused job.
    pub differing: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Relaunch {
    /// A later job has the same options, apart from how it runs.
    Probable(LaterJob),
    /// A later job has the same name, and there are no options to compare.
    Possible(LaterJob),
    /// The next job of that name works on something else, as the next scheduled run would.
    OtherWork(LaterJob),
    NotFound,
}

impl Relaunch {
    /// The later job, if this one is to be treated as relaunched.
    pub fn later_job(&self) -> Option<&LaterJob> {
        match self {
            Self::Probable(later) | Self::Possible(later) => Some(later),
            Self::OtherWork(_) | Self::NotFound => None,
        }
    }
}

impl LaterJob {
    fn new(job: &Job, mut differing: Vec<String>) -> Self {
        differing.truncate(MAX_OPTIONS_NAMED);
        Self {
            key: job.key.clone(),
            name: clip(job.name(), 100),
            state: job.state().clone(),
            differing,
        }
    }
}

fn options(job: &Job) -> Option<&LaunchOptions> {
    job.details().value()?.launch_options.as_ref()
}

fn compare(job: &Job, later: &Job) -> Option<Comparison> {
    Some(options(job)?.compare(options(later)?))
}

impl Store {
    fn candidates<'a>(&'a self, job: &Job) -> impl Iterator<Item = &'a Job> + use<'a> {
        let does_the_work = |later: &&Job| {
            let is_stopping = *later.state() == State::Cancelling;
            (later.state().is_live() && !is_stopping) || *later.state() == State::Done
        };
        self.jobs
            .later_in_family(job)
            .filter(does_the_work)
            .filter(|later| later.summary.kind != Some(Kind::Streaming))
    }

    pub(crate) fn relaunch(&self, job: &Job) -> Known<Relaunch> {
        self.relaunch_as_of(Time::default(), job)
    }

    /// A list that is older than `time` does not rule a relaunch out.
    pub(crate) fn relaunch_as_of(&self, time: Time, job: &Job) -> Known<Relaunch> {
        let mut possible = None;
        let mut other_work = None;
        let mut unknown = None;
        let mut candidates = self.candidates(job);
        for later in candidates.by_ref().take(MAX_CANDIDATES) {
            match compare(job, later) {
                Some(Comparison::SameWork(differing)) => {
                    return Known::AsOf(
                        later.confirmed_at,
                        Relaunch::Probable(LaterJob::new(later, differing)),
                    );
                }
                Some(Comparison::OtherWork(differing)) => {
                    other_work.get_or_insert_with(|| LaterJob::new(later, differing));
                }
                None => match self
                    .awaited_options(job)
                    .or_else(|| options(job).and(self.awaited_options(later)))
                {
                    Some(awaited) => unknown = Some(awaited),
                    None => possible = possible.or(Some(later)),
                },
            }
        }
        if let Some(later) = possible {
            return Known::AsOf(
                later.confirmed_at,
                Relaunch::Possible(LaterJob::new(later, Vec::new())),
            );
        }
        if candidates.next().is_some() {
            return Known::Failed(Arc::new(Fault::TooManyJobs.into()));
        }
        let verdict = other_work.map_or(Relaunch::NotFound, Relaunch::OtherWork);
        unknown.unwrap_or_else(|| self.later_jobs_listed(time, job).map(|()| verdict))
    }

    /// `None` if the job has shown all the options that it ever will.
    fn awaited_options(&self, job: &Job) -> Option<Known<Relaunch>> {
        match job.details() {
            Known::AsOf(..) if options(job).is_none() && job.state().is_launching() => {
                Some(Known::Unread)
            }
            Known::AsOf(..) => None,
            Known::Failed(problem) if !self.is_worth_awaiting(Part::Details, &job.key) => {
                Some(Known::Failed(problem.clone()))
            }
            Known::Unread | Known::Failed(_) => Some(Known::Unread),
        }
    }

    /// Whether every job that was created since this one has been listed. A relaunch is looked for in every
    /// region, but only the job's own must answer.
    fn later_jobs_listed(&self, time: Time, job: &Job) -> Known<()> {
        let id = job.key.project();
        let Some(project) = self.projects.get(id) else {
            return Known::Unread;
        };
        let failed = |fault: Fault| Known::Failed(Arc::new(Problem::from(fault)));
        let Some(listed) = project
            .refreshed_at()
            .filter(|at| *at >= time && project.reaches_back_to(job.summary.created))
        else {
            let lists = [Read::Refresh(id.clone()), Read::History(id.clone())];
            let hopeless = lists.iter().find(|list| self.backoff.is_hopeless(list));
            return hopeless
                .and_then(|list| self.problem_of(list))
                .cloned()
                .map_or(Known::Unread, Known::Failed);
        };
        if self.cut.is_some_and(|cut| job.summary.created <= Some(cut)) {
            failed(Fault::TooManyJobs)
        } else if project.may_have_missed(job.key.region()) {
            failed(Fault::Unavailable)
        } else if project.unreadable() > 0 {
            failed(Fault::Unreadable)
        } else {
            Known::AsOf(listed, ())
        }
    }

    /// The options of the later jobs, up to the first that does the same work.
    pub(crate) fn relaunch_reads(&self, job: &Job) -> Vec<WantedRead> {
        if job.details().is_known() && options(job).is_none() {
            return Vec::new();
        }
        let candidates = self.candidates(job).take(MAX_CANDIDATES);
        let undecided = candidates
            .take_while(|later| !matches!(compare(job, later), Some(Comparison::SameWork(_))));
        let unread = undecided.filter(|later| !later.details().is_known());
        unread
            .map(|later| WantedRead::new(Part::Details, &later.key))
            .collect()
    }
}
