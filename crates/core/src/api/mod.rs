//! The Dataflow REST API, v1b3: what is asked, and how the answers are read.

mod problem;
mod request;
pub(crate) mod wire;

use std::time::Duration;

pub use problem::{Fault, Problem};
pub(crate) use request::Url;
pub use request::{PARAMETERS, Request, RequestId};

/// How long a driver waits for a whole reply before it reports [`Reply::TimedOut`].
pub const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
pub const MAX_REPLY_BYTES: usize = 32 << 20;

/// How a request ended. A driver reports exactly one of these for each.
#[derive(Debug, Clone)]
pub enum Reply {
    Http {
        status: u16,
        date: Option<String>,
        retry_after: Option<String>,
        body: String,
    },
    /// Redirects are never followed: they come from a sign-in proxy.
    Redirected,
    Unreachable,
    TimedOut,
    TooLarge,
}
