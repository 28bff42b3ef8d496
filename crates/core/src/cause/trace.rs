//! Finds the root cause in the text of an error message, for Java, Python and Go.

use super::signature;
use crate::text::clip;

const MAX_HEADLINE: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cause {
    /// The innermost exception and its message, on one line.
    pub headline: String,
    /// Equal for causes that differ only in ids, times and record values.
    pub signature: String,
    pub step: Option<String>,
    pub capacity: Option<Capacity>,
}

/// The two errors that fail a job instead of pausing it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Capacity {
    Stockout,
    Quota,
}

impl Capacity {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Stockout => {
                "This was a stockout: the zone had no machines to give. A stockout fails a job; it never pauses it."
            }
            Self::Quota => {
                "This was a quota error: the project may not start more machines. That fails a job; it never pauses it."
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    Error(Cause),
    /// The service's closing words. They are the consequence, though they may hint at a cause.
    Summary {
        fourth_failure: bool,
        step: Option<String>,
        hint: Option<Cause>,
    },
}

pub fn read(message: &str) -> Reading {
    let (text, from_worker) = strip_prefixes(message);
    let fourth_failure = text.contains("failed 4 times") || text.contains("attempted 4 times");
    if !from_worker && (fourth_failure || text.starts_with("Workflow failed")) {
        let hint = after(text, "Root cause:").or(after(text, "Causes:").filter(|_| !fourth_failure));
        let step = after(text, "Causes:").and_then(|rest| rest.split_once(" failed.")).map(|(step, _)| clip(step, 200));
        return Reading::Summary { fourth_failure, step, hint: hint.map(|hint| cause(hint, false)) };
    }
    Reading::Error(cause(text, from_worker))
}

fn cause(text: &str, from_worker: bool) -> Cause {
    // The exceptions of the chain, innermost first.
    let chain = python(text).or_else(|| go(text)).or_else(|| java(text));
    // A pipeline's own call to some API can run into a quota too, and that does pause the job.
    let capacity = match chain {
        None if !from_worker && text.contains("ZONE_RESOURCE_POOL_EXHAUSTED") => Some(Capacity::Stockout),
        None if !from_worker && text.contains("QUOTA_EXCEEDED") => Some(Capacity::Quota),
        _ => None,
    };
    let chain = chain.unwrap_or_else(|| vec![before(first_line(text), " For more information")]);
    let mut headline = clip(before(chain[0], " [while running").trim_end_matches([',', ' ']), MAX_HEADLINE);
    if headline.is_empty() {
        headline = "An error with no text".into();
    }
    // "Connection refused" alone would lump together the outages of different hosts.
    let host = chain.iter().find_map(|line| signature::host(&clip(line, 1000)));
    if let Some(host) = host.as_ref().filter(|host| !headline.contains(before(host, ":"))) {
        headline = format!("{headline} ({host})");
    }
    let python_step = after(text, "[while running '").map(|rest| before(before(rest, "']"), "-ptransform-"));
    let go_step = after(text, "DoFn[").and_then(|rest| after(first_line(rest), "Name:")).map(|rest| before(rest, "]"));
    Cause {
        signature: signature::of(&headline, host.as_deref()),
        headline,
        step: python_step.or(go_step).map(|step| clip(step, 200)),
        capacity,
    }
}

/// Also tells whether the message says that it came from a worker.
fn strip_prefixes(message: &str) -> (&str, bool) {
    let (mut text, mut from_worker) = (message.trim(), false);
    while let Some((prefix, rest)) = text.split_once(':') {
        let id = prefix.strip_prefix('(').and_then(|prefix| prefix.strip_suffix(')'));
        text = if prefix == "Error message from worker" {
            from_worker = true;
            rest
        } else if id.is_some_and(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            rest
        } else if prefix == "generic" {
            after(rest, ": ").unwrap_or(rest)
        } else {
            break;
        }
        .trim_start();
    }
    (text, from_worker)
}

/// Python prints the original exception first, then those raised while handling it.
fn python(text: &str) -> Option<Vec<&str>> {
    let tracebacks = text.split("Traceback (most recent call last):").skip(1);
    let exceptions = tracebacks.filter_map(|traceback| traceback.lines().find(|line| is_class_name(before(line, ":"))));
    let chain: Vec<&str> = exceptions.map(without_package).collect();
    (!chain.is_empty()).then_some(chain)
}

fn go(text: &str) -> Option<Vec<&str>> {
    let innermost = match text.rsplit_once("caused by:\n").or_else(|| text.rsplit_once("caused by:\r\n")) {
        Some((_, innermost)) => innermost.trim_start(),
        None if text.starts_with("panic:") => text,
        None => after(after(text, "process bundle failed for instruction")?, " : ")?,
    };
    let innermost =
        if innermost.starts_with("DoFn[") { after(innermost, "failed:").unwrap_or(innermost) } else { innermost };
    Some(vec![before(first_line(innermost), " goroutine ")])
}

/// Java prints the outermost exception first. A trace may have lost its line ends and each `at`.
fn java(text: &str) -> Option<Vec<&str>> {
    // An indented "Caused by" belongs to a suppressed exception.
    let causes = text.match_indices("Caused by: ").filter(|(at, _)| !text[..*at].ends_with('\t'));
    let sections = std::iter::once(text).chain(causes.map(|(at, marker)| &text[at + marker.len()..]));
    let mut chain: Vec<&str> = sections.filter_map(java_exception).collect();
    chain.reverse();
    (!chain.is_empty()).then_some(chain)
}

fn java_exception(section: &str) -> Option<&str> {
    let opening = &section[..section.floor_char_boundary(2000)];
    let mut line = before(first_line(opening), " Caused by: ");
    if let Some(frame) = line.find(".java:") {
        line = line[..frame]
            .rsplit_once(' ')
            .map_or(line, |(message, _)| message.trim_end().trim_end_matches(" at").trim_end());
    }
    // A wrapper's message is the exception that it wraps.
    let (mut innermost, mut rest) = (None, line);
    loop {
        let class = before(rest, ":");
        let is_thrown = ["Exception", "Error", "Throwable"].iter().any(|word| class.contains(word));
        if class.contains('.') && is_class_name(class) && (is_thrown || innermost.is_none()) {
            innermost = Some(rest);
        }
        match after(rest, ": ") {
            Some(message) => rest = message,
            None => return innermost.map(without_package),
        }
    }
}

fn is_class_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(&byte))
        && (text.contains('.') || text.contains(|c: char| c.is_ascii_uppercase()))
}

/// "ConnectException: refused" from "java.net.ConnectException: refused". `socket.timeout` stays whole.
fn without_package(line: &str) -> &str {
    match before(line, ":").rfind('.') {
        Some(dot) if line[dot + 1..].starts_with(|c: char| c.is_ascii_uppercase()) => &line[dot + 1..],
        _ => line,
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim()
}

fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}

fn after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    text.split_once(marker).map(|(_, rest)| rest.trim_start())
}
