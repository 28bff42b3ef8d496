//! Google's REST APIs: what is asked, and how the answers are read.

pub mod commands;
mod config;
mod problem;
mod request;
pub(crate) mod wire;

use std::time::Duration;

pub use config::{Config, ConfigMistake};
pub use problem::PROXY_STATUS;
pub use request::{Call, Method, PARAMETERS, Request, RequestId, Service, Update, paths};
use serde::{Deserialize, Serialize};
pub use wire::buckets_of_job;

/// How long a driver waits for a whole reply before it reports [`Reply::TimedOut`].
pub const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
pub const MAX_REPLY_BYTES: usize = 32 << 20;

/// How a request ended. A driver reports exactly one of these for each.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Reply {
    Http {
        status: u16,
        date: Option<String>,
        retry_after: Option<String>,
        /// On the read socket it follows the rest, so that it need not be escaped.
        #[serde(skip)]
        body: String,
    },
    /// Redirects are never followed: they come from a sign-in proxy.
    Redirected,
    Unreachable,
    TimedOut,
    TooLarge,
}

/// The socket on which `serve` takes reads. Each way, a message is one line of JSON and then any body.
pub mod socket {
    use super::{Reply, RequestId};

    pub const PATH: &str = "reads";

    pub fn write_request(id: RequestId, target: &str) -> String {
        serde_json::to_string(&(id, target)).unwrap_or_default()
    }

    pub fn read_request(message: &str) -> Option<(RequestId, String)> {
        serde_json::from_str(message).ok()
    }

    pub fn write_reply(id: RequestId, reply: &Reply) -> String {
        let body = if let Reply::Http { body, .. } = reply {
            body.as_str()
        } else {
            ""
        };
        [
            &serde_json::to_string(&(id, reply)).unwrap_or_default(),
            body,
        ]
        .join("\n")
    }

    pub fn read_reply(message: &str) -> Option<(RequestId, Reply)> {
        let (line, rest) = message.split_once('\n')?;
        let (id, mut reply) = serde_json::from_str(line).ok()?;
        if let Reply::Http { body, .. } = &mut reply {
            *body = rest.into();
        }
        Some((id, reply))
    }
}
