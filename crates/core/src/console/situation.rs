//! How many jobs are paused and when the next is lost, as far as that is known.

use chrono::TimeDelta;

use super::Console;
use crate::{
    job::{Job, State, TimeLeft},
    time::Time,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Situation {
    pub paused: usize,
    pub pausing: usize,
    /// No paused job can be missing.
    pub is_complete: bool,
    pub is_stale: bool,
    pub next: Option<NextLoss>,
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NextLoss {
    pub left: TimeLeft,
    /// The job must finish by then, as a resume does not lift that limit.
    pub outlasts_resume: bool,
    /// There is no other job.
    pub is_alone: bool,
}

/// What is not known yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caveat {
    Unanswered { answered: usize, projects: usize },
    Stale(TimeDelta),
    DeadlinesUnread(usize),
    DeadlinesUnknown(usize),
}

impl NextLoss {
    /// By the soonest of the deadlines that are known.
    pub fn among<'a>(
        jobs: impl Iterator<Item = &'a Job> + Clone,
        service_now: Time,
    ) -> Option<Self> {
        let deadlines = jobs.clone().filter_map(|job| job.deadline(service_now));
        let deadline = deadlines.min_by_key(|deadline| deadline.at)?;
        Some(Self {
            left: TimeLeft::until(deadline.at, service_now),
            outlasts_resume: deadline.bound.outlasts_resume(),
            is_alone: jobs.count() == 1,
        })
    }
}

impl Console {
    pub fn situation(&self) -> Situation {
        let store = self.store();
        let freshness = store.freshness(&self.projects, self.reader.pace, self.clock.now());
        let jobs = self.paused_or_pausing();
        let count =
            |is_counted: &dyn Fn(&Job) -> bool| jobs.clone().filter(|job| is_counted(job)).count();
        let answered = self
            .projects
            .iter()
            .filter(|project| store.has_refreshed(project))
            .count();
        let unread = count(&|job| !job.details().is_known());
        let unknown = count(&|job| job.details().is_known() && job.deadline(self.now()).is_none());
        let projects = self.projects.len();
        let caveats = [
            (answered < projects && projects > 1)
                .then_some(Caveat::Unanswered { answered, projects }),
            if freshness.is_stale {
                freshness.age.map(Caveat::Stale)
            } else {
                None
            },
            (unread > 0).then_some(Caveat::DeadlinesUnread(unread)),
            (unknown > 0).then_some(Caveat::DeadlinesUnknown(unknown)),
        ];
        Situation {
            paused: count(&|job| *job.state() == State::Paused),
            pausing: count(&|job| *job.state() == State::Pausing),
            is_complete: freshness.has_all_paused,
            is_stale: freshness.is_stale,
            next: NextLoss::among(jobs.clone(), self.now()),
            caveats: caveats.into_iter().flatten().collect(),
        }
    }
}
