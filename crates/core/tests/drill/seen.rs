//! What the product shows, says and is told, in the drill's own words. Jobs are named by their ids.

use chrono::TimeDelta;
use dataflow_simulator::{Response, State, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A tab in the person's browser.
    Page,
    /// The program that sends the alerts.
    Watcher,
}

/// What comes back for a request.
pub enum Answer {
    Response(Response),
    TimedOut,
    Unreachable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Pause,
    Resume,
    Cancel,
}

impl Verb {
    pub fn requested_state(self) -> State {
        match self {
            Self::Pause => State::Pausing,
            Self::Resume => State::Running,
            Self::Cancel => State::Cancelled,
        }
    }
}

/// What the page shows of one job.
#[derive(Debug, Clone)]
pub struct Row {
    /// As the API names it.
    pub state: String,
    pub since: Option<Time>,
    pub offers_pause: bool,
    pub offers_resume: bool,
    /// A run will act on it, or is following what it did.
    pub is_in_run: bool,
    /// The first screen says that its resume was not sent, and why.
    pub is_shown_as_unsent: bool,
    /// The latest run that has the job says that it was resumed.
    pub is_said_to_be_resumed: bool,
    /// For a job that is paused or pausing. `None` where the page gives no time.
    pub deadline: Option<Time>,
    pub relaunch: Relaunch,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Relaunch {
    /// Nothing is said, or only that it is not known.
    Open,
    NoneFound,
    SameWorkAs(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Alert {
    /// Each job with its cause. `may_be_own` is false where they are told as paused by hand.
    Paused {
        jobs: Vec<(String, String)>,
        may_be_own: bool,
    },
    /// `within` is `None` where the deadline is told as unknown.
    DeadlineNear {
        jobs: Vec<String>,
        within: Option<TimeDelta>,
    },
    Lost {
        jobs: Vec<String>,
    },
    /// The jobs that were told of as this outage.
    Over {
        jobs: Vec<String>,
    },
    Blind {
        projects: Vec<String>,
    },
    SeeingAgain {
        projects: Vec<String>,
    },
    ResumesUnsent,
}
