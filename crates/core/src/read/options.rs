//! How much is read, how often, and how many calls at once.

use chrono::TimeDelta;

/// Past this many jobs, the oldest ended ones are dropped. Live ones never are.
pub const MAX_JOBS: usize = 150_000;

/// How many calls the transport carries at once. More would only queue where nothing can overtake them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Connections {
    pub total: usize,
    pub updates: usize,
}

impl Connections {
    /// A browser opens six connections to a host that speaks HTTP/1.1.
    pub const HTTP1: Self = Self {
        total: 6,
        updates: 6,
    };
    /// HTTP/2, or a program that opens as many connections as it likes.
    pub const MANY: Self = Self {
        total: 128,
        updates: 60,
    };
    /// Reads go over a socket, and updates have the six to themselves. A few more keep each of them busy.
    pub const READ_SOCKET: Self = Self {
        total: 128,
        updates: 10,
    };

    /// Lists take seconds, so some connections are kept free of them.
    pub(super) fn for_lists(self) -> usize {
        (self.total - (self.total / 6).max(1)).max(1)
    }

    /// Each call to a project that hangs holds its connection until it times out.
    pub(super) fn for_hanging_projects(self) -> usize {
        if self.total > 16 {
            self.for_lists() / 2
        } else {
            (self.for_lists() / 2).clamp(1, 2)
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Every job that Dataflow keeps, and the details of the live ones.
    AllJobs,
    /// Live jobs, the details of paused ones, and the finished jobs that may have redone their work.
    PausedJobsAndRelaunches,
    /// The same, without any ended job.
    PausedJobs,
}

impl Coverage {
    pub(super) fn max_jobs(self) -> usize {
        match self {
            Self::AllJobs | Self::PausedJobs => MAX_JOBS,
            Self::PausedJobsAndRelaunches => 30_000,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Each thing is read once, and a read that keeps failing is given up.
    Once,
    Foreground,
    /// For a hidden tab.
    Background,
}

impl Pace {
    pub(super) fn refresh_interval(self) -> Option<TimeDelta> {
        match self {
            Self::Once => None,
            Self::Foreground => Some(TimeDelta::seconds(10)),
            Self::Background => Some(TimeDelta::seconds(45)),
        }
    }
}
