//! The one type for not knowing.

use std::sync::Arc;

use chrono::TimeDelta;

use crate::time::Time;

/// Something that has to be read from the service.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Known<T> {
    /// The answer is still to come.
    #[default]
    Unread,
    Failed(Arc<Problem>),
    /// As of when the request was sent, by the local clock.
    AsOf(Time, T),
}

impl<T> Known<T> {
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::AsOf(_, value) => Some(value),
            Self::Unread | Self::Failed(_) => None,
        }
    }

    pub fn into_value(self) -> Option<T> {
        match self {
            Self::AsOf(_, value) => Some(value),
            Self::Unread | Self::Failed(_) => None,
        }
    }

    pub fn as_of(&self) -> Option<Time> {
        match self {
            Self::AsOf(time, _) => Some(*time),
            Self::Unread | Self::Failed(_) => None,
        }
    }

    pub fn problem(&self) -> Option<&Arc<Problem>> {
        match self {
            Self::Failed(problem) => Some(problem),
            Self::Unread | Self::AsOf(..) => None,
        }
    }

    pub fn is_unread(&self) -> bool {
        matches!(self, Self::Unread)
    }

    pub fn is_known(&self) -> bool {
        matches!(self, Self::AsOf(..))
    }

    /// What follows from the value is known just as well as the value is.
    pub fn map<'a, U>(&'a self, derive: impl FnOnce(&'a T) -> U) -> Known<U> {
        match self {
            Self::Unread => Known::Unread,
            Self::Failed(problem) => Known::Failed(problem.clone()),
            Self::AsOf(time, value) => Known::AsOf(*time, derive(value)),
        }
    }

    /// A read that fails takes away nothing that an earlier one gave.
    pub(crate) fn fail(&mut self, problem: &Arc<Problem>) {
        if !self.is_known() {
            *self = Self::Failed(problem.clone());
        }
    }
}

/// Why a call failed.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub fault: Fault,
    /// The service's own words, if it had any.
    pub message: String,
    /// The project that the call was charged to, if the error names it.
    pub quota_project: Option<String>,
    #[serde(skip)]
    pub(crate) retry_after: Option<TimeDelta>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fault {
    SignInExpired,
    Proxy,
    NoProxy,
    Permission,
    ApiDisabled,
    QuotaProjectDenied,
    ScopeDeclined,
    NotFound,
    Quota,
    Rejected,
    Unavailable,
    Unreachable,
    TimedOut,
    Unreadable,
    TooLarge,
    EndlessPages,
    /// The answer would take more jobs than the console holds or compares.
    TooManyJobs,
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Self {
            fault,
            message: String::new(),
            quota_project: None,
            retry_after: None,
        }
    }
}

impl Problem {
    /// Whether an update may have been applied all the same.
    pub(crate) fn leaves_doubt(&self) -> bool {
        matches!(
            self.fault,
            Fault::Unavailable | Fault::Unreachable | Fault::TimedOut | Fault::TooLarge
        )
    }

    /// Whether asking again soon may get an answer.
    pub fn is_passing(&self) -> bool {
        matches!(
            self.fault,
            Fault::Unavailable
                | Fault::Unreachable
                | Fault::TimedOut
                | Fault::Unreadable
                | Fault::Quota
        )
    }

    /// Whether every other call would be refused alike.
    pub(crate) fn is_about_caller(&self) -> bool {
        matches!(
            self.fault,
            Fault::SignInExpired
                | Fault::Proxy
                | Fault::ScopeDeclined
                | Fault::QuotaProjectDenied
                | Fault::Quota
        )
    }
}
