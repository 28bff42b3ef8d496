//! What went wrong with a call, and what to do about it.

use chrono::TimeDelta;
use serde::Deserialize;

use super::{MAX_REPLY_BYTES, REPLY_TIMEOUT, Reply};
use crate::{ProjectId, text::clip};

const MAX_RETRY_AFTER: i64 = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    SignInExpired,
    /// The proxy itself refused, and its message says what to do.
    Proxy,
    NoProxy,
    Permission,
    ApiDisabled,
    NotFound,
    Quota,
    Rejected,
    Unavailable,
    Unreachable,
    TimedOut,
    Unreadable,
    TooLarge,
    EndlessPages,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub fault: Fault,
    /// The service's own words, if it had any.
    pub message: String,
    pub(crate) retry_after: Option<TimeDelta>,
}

#[derive(Deserialize)]
struct ErrorBody {
    error: Status,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Status {
    message: String,
    status: String,
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Self { fault, message: String::new(), retry_after: None }
    }
}

impl Reply {
    /// The body of a successful reply.
    pub fn into_body(self) -> Result<String, Problem> {
        let (status, retry_after, body) = match self {
            Self::Http { status, retry_after, body, .. } => (status, retry_after, body),
            Self::Redirected => return Err(Fault::SignInExpired.into()),
            Self::Unreachable => return Err(Fault::Unreachable.into()),
            Self::TimedOut => return Err(Fault::TimedOut.into()),
            Self::TooLarge => return Err(Fault::TooLarge.into()),
        };
        match status {
            _ if body.len() > MAX_REPLY_BYTES => return Err(Fault::TooLarge.into()),
            200..300 if body.trim_start().starts_with('<') => return Err(Fault::SignInExpired.into()),
            200..300 => return Ok(body),
            _ => {}
        }
        let error = serde_json::from_str::<ErrorBody>(&body).ok().map(|body| body.error);
        let fault = match (status, &error) {
            (_, Some(error)) if error.status == "CONSOLE_PROXY" => Fault::Proxy,
            (300..=399 | 401, _) | (403, None) => Fault::SignInExpired,
            // The reason is not always given, and then only the words tell.
            (403, _) if body.contains("SERVICE_DISABLED") || body.contains("it is disabled") => Fault::ApiDisabled,
            (403, _) => Fault::Permission,
            (404 | 405, None) => Fault::NoProxy,
            (404, _) => Fault::NotFound,
            (429, _) => Fault::Quota,
            (408 | 500.., _) => Fault::Unavailable,
            _ => Fault::Rejected,
        };
        let message = match error {
            Some(error) if !error.message.is_empty() => clip(&error.message, 600),
            _ => format!("HTTP {status}"),
        };
        let seconds = retry_after.and_then(|text| text.trim().parse::<i64>().ok());
        Err(Problem { fault, message, retry_after: seconds.map(|s| TimeDelta::seconds(s.clamp(0, MAX_RETRY_AFTER))) })
    }
}

impl Problem {
    /// Whether an update may have been applied all the same.
    pub(crate) fn leaves_doubt(&self) -> bool {
        matches!(self.fault, Fault::Unavailable | Fault::Unreachable | Fault::TimedOut | Fault::TooLarge)
    }

    /// Whether asking again soon may get an answer.
    pub fn is_passing(&self) -> bool {
        matches!(self.fault, Fault::Unavailable | Fault::Unreachable | Fault::Unreadable | Fault::Quota)
    }

    pub fn cause(&self) -> String {
        let cause = match self.fault {
            Fault::Proxy => return self.message.clone(),
            Fault::SignInExpired => return "Your sign-in has expired.".into(),
            Fault::ApiDisabled => "The Dataflow API is disabled",
            Fault::NoProxy => "Nothing at this address forwards calls to Dataflow",
            Fault::Permission => "Permission denied",
            Fault::NotFound => "Not found",
            Fault::Quota => "The Dataflow API quota is used up",
            Fault::Rejected => "Dataflow refused the request",
            Fault::Unavailable => "Dataflow is unavailable",
            Fault::Unreachable => "The network or the console's server can't be reached",
            Fault::TimedOut => &format!("No reply came in {} seconds", REPLY_TIMEOUT.as_secs()),
            Fault::Unreadable => "The reply was cut off or unreadable",
            Fault::TooLarge => &format!("The reply is over the limit of {} MB", MAX_REPLY_BYTES >> 20),
            Fault::EndlessPages => "Dataflow's pages never end, so this may be incomplete",
        };
        match self.message.trim_end_matches('.') {
            "" => format!("{cause}."),
            message => format!("{cause}: {message}."),
        }
    }

    /// The cause of a failed read, and what the user can do about it.
    pub fn explain(&self, project: &ProjectId) -> String {
        let advice = match self.fault {
            Fault::SignInExpired => "Sign in again to go on.",
            Fault::NoProxy => "Serve this page behind its proxy, or with dataflow-console serve.",
            Fault::Permission => &format!("Reading needs roles/dataflow.viewer on {project}."),
            Fault::ApiDisabled => {
                &format!("Enable it with: gcloud services enable dataflow.googleapis.com --project={project}")
            }
            Fault::NotFound => "Check the spelling and the region. Ended jobs are removed after 30 days.",
            Fault::Rejected => "Check the project id.",
            Fault::Unreachable => "Check the connection.",
            _ => return self.cause(),
        };
        format!("{} {advice}", self.cause())
    }

    /// The cause and the next step of a refused update.
    pub(crate) fn explain_refusal(&self, project: &ProjectId) -> String {
        match self.fault {
            Fault::Permission => {
                format!("{} Changing a job needs roles/dataflow.developer on {project}.", self.cause())
            }
            Fault::SignInExpired | Fault::ApiDisabled | Fault::NoProxy => self.explain(project),
            _ => self.cause(),
        }
    }
}
