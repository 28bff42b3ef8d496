//! What went wrong with a call, and what to do about it.

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{MAX_REPLY_BYTES, REPLY_TIMEOUT, Reply, wire};
use crate::{job::ProjectId, text::clip};

/// The `status` of an error that a proxy made itself, whose message says what to do.
pub const PROXY_STATUS: &str = "CONSOLE_PROXY";
const MAX_RETRY_AFTER: i64 = 600;
/// A longer reply with status 200 is not looked at for being an error in disguise.
const MAX_ERROR_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub fault: Fault,
    /// The service's own words, if it had any.
    pub message: String,
    /// The project that the call was charged to, if the error names it.
    quota_project: Option<ProjectId>,
    pub(crate) retry_after: Option<TimeDelta>,
}

#[derive(Deserialize)]
struct ErrorBody<'a> {
    #[serde(borrow)]
    error: &'a RawValue,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Status {
    code: Option<u16>,
    message: String,
    status: String,
    details: Vec<Detail>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Detail {
    reason: String,
    metadata: Metadata,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Metadata {
    consumer: Option<String>,
}

impl Status {
    fn parse(body: &str) -> Option<Self> {
        let error = wire::parse::<ErrorBody>(body).ok()?.error.get();
        let only_words = || Self {
            message: serde_json::from_str(error).unwrap_or_default(),
            ..Self::default()
        };
        (error != "null").then(|| wire::parse(error).unwrap_or_else(|_| only_words()))
    }

    /// The reason is not always given, and then only the words tell.
    fn forbidden(&self) -> Fault {
        let is = |reason: &str, words: &str| {
            self.details.iter().any(|detail| detail.reason == reason)
                || self.message.contains(words)
        };
        if is("SERVICE_DISABLED", "it is disabled") {
            Fault::ApiDisabled
        } else if is("USER_PROJECT_DENIED", "permission to use project") {
            Fault::QuotaProjectDenied
        } else if is(
            "ACCESS_TOKEN_SCOPE_INSUFFICIENT",
            "insufficient authentication scopes",
        ) {
            Fault::ScopeDeclined
        } else {
            Fault::Permission
        }
    }

    fn quota_project(&self) -> Option<ProjectId> {
        let in_words = || {
            ["used in project ", "use project "]
                .iter()
                .find_map(|lead| self.message.split_once(lead)?.1.split(' ').next())
        };
        let consumer = self
            .details
            .iter()
            .find_map(|detail| detail.metadata.consumer.as_deref());
        consumer
            .or_else(in_words)?
            .trim_end_matches('.')
            .parse()
            .ok()
    }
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

impl Reply {
    /// The body of a successful reply.
    pub fn into_body(self) -> Result<String, Problem> {
        let (status, retry_after, body) = match self {
            Self::Http {
                status,
                retry_after,
                body,
                ..
            } => (status, retry_after, body),
            Self::Redirected => return Err(Fault::SignInExpired.into()),
            Self::Unreachable => return Err(Fault::Unreachable.into()),
            Self::TimedOut => return Err(Fault::TimedOut.into()),
            Self::TooLarge => return Err(Fault::TooLarge.into()),
        };
        let error = (body.len() <= MAX_ERROR_BYTES && body.contains("\"error\""))
            .then(|| Status::parse(&body))
            .flatten();
        let status = match (status, &error) {
            _ if body.len() > MAX_REPLY_BYTES => return Err(Fault::TooLarge.into()),
            (200..300, None) if body.trim_start().starts_with('<') => {
                return Err(Fault::SignInExpired.into());
            }
            (200..300, None) => return Ok(body),
            (200..300, Some(error)) => error.code.filter(|code| *code >= 400).unwrap_or(500),
            _ => status,
        };
        let fault = match (status, &error) {
            (_, Some(error)) if error.status == PROXY_STATUS => Fault::Proxy,
            (300..=399 | 401, _) | (403, None) => Fault::SignInExpired,
            (403, Some(error)) => error.forbidden(),
            (404 | 405, None) => Fault::NoProxy,
            (404, _) => Fault::NotFound,
            (429, _) => Fault::Quota,
            (504, _) => Fault::TimedOut,
            (408 | 500.., _) => Fault::Unavailable,
            _ => Fault::Rejected,
        };
        let words = error
            .as_ref()
            .map(|error| error.message.as_str())
            .filter(|words| !words.is_empty());
        let seconds = retry_after.and_then(|text| text.trim().parse::<i64>().ok());
        Err(Problem {
            fault,
            message: words.map_or_else(|| format!("HTTP {status}"), |words| clip(words, 600)),
            quota_project: error.as_ref().and_then(Status::quota_project),
            retry_after: seconds
                .map(|seconds| TimeDelta::seconds(seconds.clamp(0, MAX_RETRY_AFTER))),
        })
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

    pub fn cause(&self) -> String {
        let quota_project = self
            .quota_project
            .as_ref()
            .map_or("of your credentials", ProjectId::as_str);
        let cause = match self.fault {
            Fault::Proxy => return self.message.clone(),
            Fault::SignInExpired => return "Your sign-in has expired.".into(),
            Fault::ApiDisabled => {
                return format!(
                    "The Dataflow API is disabled in the quota project {quota_project}."
                );
            }
            Fault::QuotaProjectDenied => {
                return format!("You may not use the quota project {quota_project}.");
            }
            Fault::ScopeDeclined => {
                return "Your sign-in did not grant access to Google Cloud.".into();
            }
            Fault::NoProxy => "Nothing at this address forwards the call to Google",
            Fault::Permission => "Permission denied",
            Fault::NotFound => "Not found",
            Fault::Quota => "The API quota is used up",
            Fault::Rejected => "Dataflow refused the request",
            Fault::Unavailable => "Dataflow is unavailable",
            Fault::Unreachable => "The network or the console's server can't be reached",
            Fault::TimedOut => &format!("No reply came in {} seconds", REPLY_TIMEOUT.as_secs()),
            Fault::Unreadable => "The reply was cut off or unreadable",
            Fault::TooLarge => &format!(
                "The reply is over the limit of {} MB",
                MAX_REPLY_BYTES >> 20
            ),
            Fault::EndlessPages => "Dataflow's pages never end, so this may be incomplete",
        };
        match self.message.trim_end_matches('.') {
            "" => format!("{cause}."),
            message => format!("{cause}: {message}."),
        }
    }

    /// The cause of a failed read, and what the user can do about it.
    pub fn explain(&self, project: &ProjectId) -> String {
        let quota_project = self
            .quota_project
            .as_ref()
            .map_or("QUOTA_PROJECT", ProjectId::as_str);
        let advice = match self.fault {
            Fault::SignInExpired => "Sign in again to go on.",
            Fault::NoProxy => "Serve this page behind its proxy, or with dataflow-console serve.",
            Fault::Permission => &format!(
                "Check the spelling of {project}, and that you have roles/dataflow.viewer on it."
            ),
            Fault::ApiDisabled => &format!(
                "Choose a project that has it with --quota-project, or enable it with: \
                 gcloud services enable dataflow.googleapis.com --project={quota_project}"
            ),
            Fault::QuotaProjectDenied => {
                "Choose another with --quota-project, or ask for roles/serviceusage.serviceUsageConsumer on it."
            }
            Fault::ScopeDeclined => {
                "Sign in again, and allow the cloud-platform scope when Google asks."
            }
            Fault::NotFound | Fault::Rejected => &format!("Check the spelling of {project}."),
            Fault::Unreachable => "Check the connection.",
            _ => return self.cause(),
        };
        format!("{} {advice}", self.cause())
    }

    /// Like [`Self::explain`], for a read of one job.
    pub fn explain_for_job(&self, project: &ProjectId) -> String {
        match self.fault {
            Fault::NotFound => {
                format!(
                    "{} Check the spelling and the region. Ended jobs are removed after 30 days.",
                    self.cause()
                )
            }
            _ => self.explain(project),
        }
    }

    /// The cause and the next step of a refused update.
    pub(crate) fn explain_refusal(&self, project: &ProjectId) -> String {
        match self.fault {
            Fault::Permission => {
                format!(
                    "{} Changing a job needs roles/dataflow.developer on {project}.",
                    self.cause()
                )
            }
            Fault::NotFound | Fault::Rejected => self.cause(),
            _ => self.explain(project),
        }
    }
}
