//! The parts of a failure that tell it from others, taken from the innermost exception and its context.

use itertools::Itertools;

use super::{
    chain::Exception,
    host,
    scan::{after, before, before_any, is_number, opening, words},
    secrets::without_secrets,
};

/// How much of one exception's text is looked at.
const MAX_TEXT: usize = 16_000;
/// A text of no more words than this, like "EOF" or "Deadline Exceeded", does not say what was being done.
const BARE_WORDS: usize = 3;

/// Each of Google's services as its client libraries and hosts spell it, and as people do.
const SERVICES: [(&str, &str); 8] = [
    ("bigquery", "BigQuery"),
    ("bigtable", "Bigtable"),
    ("spanner", "Spanner"),
    ("pubsub", "Pub/Sub"),
    ("datastore", "Datastore"),
    ("firestore", "Firestore"),
    ("secretmanager", "Secret Manager"),
    ("storage", "Storage"),
];

const GRPC_STATUSES: &str = "CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS \
    PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE \
    DATA_LOSS UNAUTHENTICATED";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form<'a> {
    Plain,
    Grpc {
        status: &'a str,
    },
    /// The reply of an API, with its HTTP status and its own word for the reason.
    Reply {
        status: Option<&'a str>,
        code: Option<&'a str>,
    },
}

#[derive(Debug, Clone)]
pub(super) struct Reason<'a> {
    pub class: Option<&'a str>,
    pub form: Form<'a>,
    /// On one line, and not yet shortened.
    pub text: String,
    pub host: Option<String>,
    pub service: Option<&'static str>,
    /// What an outer exception was doing, where the text alone says too little.
    pub context: Option<String>,
    pub frame: Option<&'a str>,
}

impl<'a> Reason<'a> {
    pub(super) fn new(chain: &[Exception<'a>], message: &str) -> Self {
        let outwards = || {
            chain
                .iter()
                .rev()
                .map(|exception| opening(exception.text, MAX_TEXT))
        };
        let innermost = with_reply(chain)
            .or(chain.last().copied())
            .unwrap_or(Exception::plain(""));
        let (form, text) = take_apart(opening(innermost.text, MAX_TEXT));
        let is_bare = words(&text).count() <= BARE_WORDS;
        // gRPC's debug string names whichever of the service's front ends answered, and a pointer names a manual's host.
        let host = host::find(
            outwards().map(|text| before_any(text, &["debug_error_string", "information visit"])),
        );
        let is_remote = form != Form::Plain
            || (is_bare && host.is_none() && is_about_network(&innermost, &text));
        let service = is_remote
            .then(|| service(chain, host.as_deref(), message))
            .flatten();
        let context = (is_bare && host.is_none() && service.is_none())
            .then(|| {
                outwards()
                    .skip(1)
                    .map(|outer| take_apart(outer).1)
                    .find(|outer| adds_to(outer, &text))
            })
            .flatten();
        Self {
            class: innermost.short_class(),
            form,
            text,
            host,
            service,
            context,
            frame: innermost.frame,
        }
    }
}

/// A transport's exception may know only the status, where the client above it has read the reply.
fn with_reply<'a>(chain: &[Exception<'a>]) -> Option<Exception<'a>> {
    let [.., client, transport] = chain else {
        return None;
    };
    let (below, above) = (
        opening(transport.text, MAX_TEXT),
        opening(client.text, MAX_TEXT),
    );
    let (
        Form::Reply {
            status: Some(status),
            ..
        },
        _,
    ) = take_apart(above)
    else {
        return None;
    };
    let knows_only_status =
        take_apart(below).0 == Form::Plain && words(below).any(|word| word == status);
    knows_only_status.then(|| Exception {
        text: before(above, &format!(": {below}")),
        ..*client
    })
}

fn adds_to(outer: &str, inner: &str) -> bool {
    let known: Vec<&str> = words(inner).collect();
    !outer.starts_with("Error received from SDK harness")
        && words(outer).any(|word| !known.contains(&word) && !is_number(word))
}

fn is_about_network(exception: &Exception, text: &str) -> bool {
    let all = format!("{} {text}", exception.class.unwrap_or_default()).to_ascii_lowercase();
    [
        "deadline",
        "timed out",
        "timeout",
        "connection",
        "unavailable",
    ]
    .iter()
    .any(|word| all.contains(word))
}

fn take_apart(text: &str) -> (Form<'_>, String) {
    let parts = grpc(text)
        .or_else(|| error_body(text))
        .or_else(|| client_error(text));
    let (form, line) = parts.unwrap_or_else(|| (Form::Plain, one_line(text)));
    (form, without_secrets(&line))
}

fn grpc(text: &str) -> Option<(Form<'_>, String)> {
    let (status, details) = match (
        after(text, "status = StatusCode."),
        after(text, "rpc error: code = "),
    ) {
        (Some(rest), _) => {
            let details = before(after(rest, "details = ")?, "debug_error_string")
                .trim_end_matches(['>', '\n', '\t', ' ']);
            (words(rest).next()?, details.trim_matches('"'))
        }
        (_, Some(rest)) => (words(rest).next()?, after(rest, "desc = ")?),
        _ => {
            let (status, details) = text.split_once(':').unwrap_or((text, ""));
            GRPC_STATUSES
                .split(' ')
                .any(|known| known == status)
                .then_some((status, details))?
        }
    };
    Some((Form::Grpc { status }, one_line(details)))
}

/// Google's JSON errors and BigQuery's `ErrorProto`, however the client library printed them.
fn error_body(text: &str) -> Option<(Form<'_>, String)> {
    let body = after(text, "errorResult")
        .filter(|rest| field(rest, "message").is_some())
        .unwrap_or(text);
    let code = field(body, "reason");
    let status = [
        field(text, "code"),
        field(text, "status"),
        words(text).next(),
    ]
    .into_iter()
    .flatten()
    .find(|word| is_status(word));
    // A record that could not be parsed may have a field called "message" too.
    let message = field(body, "message")
        .filter(|message| !message.is_empty() && (code.is_some() || status.is_some()))?;
    Some((
        Form::Reply { status, code },
        one_line(
            &message
                .replace("\\n", "\n")
                .replace("\\\"", "\"")
                .replace("\\'", "'"),
        ),
    ))
}

/// `403 POST https://…: Exceeded rate limits`, as Google's Python clients put it.
fn client_error(text: &str) -> Option<(Form<'_>, String)> {
    let status = text.split(' ').next().filter(|status| is_status(status));
    let request = text[status.map_or(0, str::len)..].trim_start();
    let (_, address) = request
        .split_once(' ')
        .filter(|(method, _)| method.bytes().all(|byte| byte.is_ascii_uppercase()))?;
    // With no status, only the host tells it from any other program's report of a failed request.
    status.or(host::of_url(address).filter(|host| host.ends_with(".googleapis.com")))?;
    if !address.starts_with("http") {
        return None;
    }
    let message = after(address, ": ")?;
    Some((Form::Reply { status, code: None }, one_line(message)))
}

pub(super) fn is_status(word: &str) -> bool {
    word.len() == 3
        && word
            .parse::<u16>()
            .is_ok_and(|code| (300..600).contains(&code))
}

/// The value in `"name" : "value"`, `'name': 'value'`, `name: 'value'` or `{name=value, …}`.
fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.match_indices(name).find_map(|(at, _)| {
        let lead = text[..at].chars().next_back();
        let key_end = text[at + name.len()..]
            .trim_start_matches(['\\', '"', '\''])
            .trim_start();
        let value = key_end.strip_prefix([':', '='])?.trim_start();
        match ["\\\"", "\"", "'"]
            .into_iter()
            .find(|quote| value.starts_with(quote))
        {
            _ if lead.is_some_and(|c| c.is_alphanumeric() || c == '_') => None,
            Some(quote) => Some(up_to_closing(&value[quote.len()..], quote)),
            None if key_end.starts_with('=') || lead.is_some_and(|c| "\"'".contains(c)) => {
                Some(up_to_next_field(value))
            }
            None => None,
        }
    })
}

fn up_to_closing<'a>(value: &'a str, quote: &str) -> &'a str {
    value
        .match_indices(quote)
        .find(|(at, _)| !value[..*at].ends_with('\\'))
        .map_or(value, |(at, _)| &value[..at])
}

fn up_to_next_field(value: &str) -> &str {
    let value = opening(value, 1000)
        .split(['}', '\n'])
        .next()
        .unwrap_or_default();
    let starts_field = |at: usize| {
        value[at + 1..]
            .split_whitespace()
            .next()
            .is_none_or(|word| word.contains(['=', '"', '\'']))
    };
    value
        .match_indices(',')
        .find(|(at, _)| starts_field(*at))
        .map_or(value, |(at, _)| &value[..at])
        .trim()
}

/// The first line that has words, and those that it leads into.
fn one_line(text: &str) -> String {
    let lines = || {
        text.lines()
            .map(str::trim)
            .filter(|line| line.contains(char::is_alphanumeric))
    };
    if lines().next().is_some_and(counts_errors) {
        return lines().take(3).join(": ");
    }
    let mut joined = String::new();
    for line in lines() {
        joined = format!(
            "{joined} {}",
            line.trim_start_matches(['*', '•']).trim_start_matches("- ")
        );
        if !line.ends_with([':', '[', '(']) || joined.len() > 1000 {
            break;
        }
    }
    // Some libraries colour their messages for a terminal.
    let mut pieces = joined.split('\u{1b}');
    let start = pieces.next().unwrap_or_default();
    let plain: String = [start]
        .into_iter()
        .chain(pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest)))
        .collect();
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// "2 validation errors for Invoice" heads a list of places, each with its fault on the next line.
fn counts_errors(line: &str) -> bool {
    let mut words = words(line);
    words
        .next()
        .is_some_and(|count| is_number(count) && !is_status(count))
        && words.take(2).any(|word| word.starts_with("error"))
}

fn service(chain: &[Exception], host: Option<&str>, message: &str) -> Option<&'static str> {
    let named_in = |text: &str, lead: &str| {
        let text = text.to_ascii_lowercase();
        SERVICES
            .iter()
            .find(|(spelling, _)| text.contains(&format!("{lead}{spelling}")))
            .map(|(_, name)| *name)
    };
    if let Some(host) = host
        .filter(|host| host.contains("googleapis.com"))
        .and_then(|host| named_in(host, ""))
    {
        return Some(host);
    }
    let in_exception = |exception: &Exception| {
        named_in(exception.class.unwrap_or_default(), "").or_else(|| {
            named_in(opening(exception.text, 200), "").filter(|name| *name != "Storage")
        })
    };
    // Beam's own frames name every connector of a fused stage. A client library's name only the one being called.
    let in_frames = || {
        ["google/cloud/", "google.cloud.", "google.api.services."]
            .iter()
            .find_map(|lead| named_in(message, lead))
    };
    chain.iter().rev().find_map(in_exception).or_else(in_frames)
}
