//! What someone who is not looking must hear of: one alert for an outage, not one for each job.
//!
//! The ledger keeps what has been told, and each alert is the difference between that and the present. So one
//! that was not delivered is simply made again, nothing piles up, and a restart misses nothing.

mod due;
mod ledger;

pub(crate) use ledger::{Ledger, Sight};

use crate::{
    cause::CauseGroup,
    job::{Action, Job, JobKey, State, TimeLeft, Urgency, Why},
    known::Known,
    read::{Place, Store},
    run::RunId,
    time::Time,
};

/// A job as it was when an alert was made.
#[derive(Debug, Clone, PartialEq)]
pub struct Mention {
    pub job: JobKey,
    pub name: String,
    pub state: State,
    pub time_left: Option<Known<TimeLeft>>,
    pub why: Option<Why>,
    /// The name of a later job that does its work, or may.
    pub relaunched_as: Option<String>,
    /// Which of its pauses this is about.
    since: Option<Time>,
}

/// The soonest deadline comes first in each.
#[derive(Debug, Clone, PartialEq)]
pub enum Alert {
    /// What was already paused when a ledger was begun.
    PausedNow(Vec<Mention>),
    /// `group` is `None` for jobs whose messages can't be read. `new` of its jobs have not been told of.
    Outage {
        group: Option<CauseGroup>,
        jobs: Vec<Mention>,
        new: usize,
    },
    /// Too many outages at once for each to have its own.
    ManyOutages {
        causes: usize,
        jobs: Vec<Mention>,
    },
    PausedByHand(Vec<Mention>),
    DeadlineNear(Urgency, Vec<Mention>),
    DeadlineUnknown(Vec<Mention>),
    /// Their pauses ran out, or they failed after a resume.
    Lost(Vec<Mention>),
    /// Nothing was lost by accident: they had time left, or a later job does their work.
    Cancelled(Vec<Mention>),
    /// They were resumed and are running, and a later job has turned up that does the same work.
    Relaunched(Vec<Mention>),
    Unsent {
        run: RunId,
        action: Action,
        jobs: Vec<Mention>,
    },
    Over {
        group: Option<CauseGroup>,
        cause: Option<String>,
    },
    /// A job could pause in these places, and nobody would know.
    Blind(Vec<Place>),
    /// `is_all` says that no place is unread any more.
    Seeing {
        places: Vec<Place>,
        is_all: bool,
    },
}

impl Mention {
    fn of(job: &Job, store: &Store, service_now: Time) -> Self {
        let relaunch = store.relaunch(job).into_value();
        Self {
            job: job.key.clone(),
            name: job.name().into(),
            state: job.state().clone(),
            time_left: job.time_left(service_now),
            why: job.why_stopped(),
            relaunched_as: relaunch.and_then(|found| Some(found.later_job()?.name.clone())),
            since: job.phase().since,
        }
    }

    pub fn urgency(&self) -> Option<Urgency> {
        self.time_left.as_ref()?.value()?.urgency()
    }

    fn has_unknown_deadline(&self) -> bool {
        matches!(
            self.time_left,
            Some(Known::Failed(_) | Known::AsOf(_, TimeLeft::Unknown { .. }))
        )
    }
}

impl Alert {
    pub fn jobs(&self) -> &[Mention] {
        match self {
            Self::PausedNow(jobs)
            | Self::Outage { jobs, .. }
            | Self::ManyOutages { jobs, .. }
            | Self::PausedByHand(jobs)
            | Self::DeadlineNear(_, jobs)
            | Self::DeadlineUnknown(jobs)
            | Self::Lost(jobs)
            | Self::Cancelled(jobs)
            | Self::Relaunched(jobs)
            | Self::Unsent { jobs, .. } => jobs,
            Self::Over { .. } | Self::Blind(_) | Self::Seeing { .. } => &[],
        }
    }

    /// Whether it is worth waking someone for.
    pub fn needs_a_person(&self) -> bool {
        match self {
            Self::PausedNow(jobs) => jobs.iter().any(|job| {
                let is_quiet = match &job.why {
                    Some(Why::Messages(Known::AsOf(_, diagnosis))) => diagnosis.failure().is_none(),
                    why => matches!(why, Some(Why::PausedHere(_))),
                };
                !is_quiet || job.urgency().is_some() || job.has_unknown_deadline()
            }),
            Self::PausedByHand(_)
            | Self::Cancelled(_)
            | Self::Over { .. }
            | Self::Seeing { .. } => false,
            _ => true,
        }
    }
}
