//! What may be said of an error outside the console: its kind, its status and its host. Its words can hold a
//! password or a customer's record, so none of them is copied.

use itertools::Itertools;

use super::{
    Shortage, group, headline, host,
    reason::{Form, Reason},
};

/// If the error has one of these, in any case, the outline has it as it stands here.
const FAILURES_TO_REACH: [&str; 9] = [
    "Connection refused",
    "Connection reset",
    "Timed out",
    "Deadline exceeded",
    "No route to host",
    "Name or service not known",
    "No such host",
    "Too many connections",
    "Could not connect",
];
const OTHER_KINDS: [&str; 5] = [
    "Out of memory",
    "No space left on device",
    "Lost contact",
    "Permission denied",
    "Authentication failed",
];
/// Elsewhere, what looks like a host may be part of a record.
const REMOTE_CLASSES: [&str; 7] = [
    "connect",
    "socket",
    "host",
    "http",
    "sql",
    "timeout",
    "operational",
];

pub(super) fn of(reason: &Reason, shortage: Option<Shortage>) -> String {
    match shortage {
        Some(Shortage::Stockout) => return "No machines in the zone".into(),
        Some(Shortage::Quota) => return "No quota for workers".into(),
        Some(Shortage::Unexplained) => return "No workers started".into(),
        None => {}
    }
    let text = reason.text.to_ascii_lowercase();
    let is_in_text = |phrase: &&str| text.contains(&phrase.to_ascii_lowercase());
    let failure_to_reach = FAILURES_TO_REACH.into_iter().find(is_in_text);
    let status = match reason.form {
        Form::Plain => group::status_in(&reason.text).map(|status| format!("Status {status}")),
        Form::Grpc { .. } | Form::Reply { .. } => None,
    };
    let class = reason.class.unwrap_or_default().to_ascii_lowercase();
    let is_remote = reason.form != Form::Plain
        || failure_to_reach.is_some()
        || status.is_some()
        || REMOTE_CLASSES.iter().any(|word| class.contains(word));

    let phrase = failure_to_reach.or(OTHER_KINDS.into_iter().find(is_in_text));
    let parts = [
        Some(headline::label(reason)),
        phrase.map(String::from).or(status),
    ];
    let kind = match parts
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .join(": ")
    {
        kind if kind.is_empty() => "An error".into(),
        kind => kind,
    };
    let host = reason
        .host
        .as_deref()
        .filter(|host| is_remote && host::is_well_formed(host));
    match reason
        .service
        .or(host)
        .filter(|place| !kind.contains(place))
    {
        Some(place) => format!("{kind} ({place})"),
        None => kind,
    }
}
