//! What there is to read, and how the floors above ask for it.

use chrono::TimeDelta;

use crate::{
    api::Service,
    job::{BucketName, JobKey, ProjectId},
    time::Time,
};

/// The parts of a job that are read apart, and so can fail apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Status,
    /// The status too, and the labels and options.
    Details,
    /// The status too.
    Stages,
    StageSteps,
    Cause,
    /// Its messages since it began to run.
    Startup,
    Messages,
    Usage,
}

/// At most one request for each is in flight.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Read {
    /// A project's list, down to the ended jobs that are already known.
    Refresh(ProjectId),
    /// The whole list.
    History(ProjectId),
    Job(Part, JobKey),
    Bucket(BucketName),
}

impl Read {
    pub(crate) fn service(&self) -> Service {
        match self {
            Self::Refresh(_) | Self::History(_) | Self::Job(..) => Service::Dataflow,
            Self::Bucket(_) => Service::Storage,
        }
    }

    pub(crate) fn project(&self) -> Option<&ProjectId> {
        match self {
            Self::Refresh(project) | Self::History(project) => Some(project),
            Self::Job(_, job) => Some(job.project()),
            Self::Bucket(_) => None,
        }
    }
}

/// Each has one list of wanted reads, which it replaces as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, enum_map::Enum)]
pub(crate) enum WantedBy {
    Runs,
    Plan,
    Screen,
    Alerts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Age {
    Any,
    /// It must have been asked for at this time or later.
    Since(Time),
    AtMost(TimeDelta),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct WantedRead {
    pub read: Read,
    pub age: Age,
}

impl WantedRead {
    pub(crate) fn new(part: Part, job: &JobKey) -> Self {
        Self {
            read: Read::Job(part, job.clone()),
            age: Age::Any,
        }
    }

    pub(crate) fn bucket(name: &BucketName) -> Self {
        Self {
            read: Read::Bucket(name.clone()),
            age: Age::AtMost(BUCKET_LIFETIME),
        }
    }

    pub(crate) fn since(self, time: Time) -> Self {
        Self {
            age: Age::Since(time),
            ..self
        }
    }

    pub(crate) fn every(self, interval: TimeDelta) -> Self {
        Self {
            age: Age::AtMost(interval),
            ..self
        }
    }
}

/// How long a bucket's rules, or its refusal to show them, are kept.
pub(super) const BUCKET_LIFETIME: TimeDelta = TimeDelta::hours(1);
