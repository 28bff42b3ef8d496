//! Telling from a reply what went wrong with its call.

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{MAX_REPLY_BYTES, Reply, wire};
use crate::{
    job::ProjectId,
    known::{Fault, Problem},
    text::clip,
};

/// The `status` of an error that a proxy made itself, whose message says what to do.
pub const PROXY_STATUS: &str = "CONSOLE_PROXY";
const MAX_RETRY_AFTER: i64 = 600;
/// A longer reply with status 200 is not looked at for being an error in disguise.
const MAX_ERROR_BYTES: usize = 64 << 10;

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
            quota_project: error
                .as_ref()
                .and_then(Status::quota_project)
                .map(|id| id.to_string()),
            retry_after: seconds
                .map(|seconds| TimeDelta::seconds(seconds.clamp(0, MAX_RETRY_AFTER))),
        })
    }
}
