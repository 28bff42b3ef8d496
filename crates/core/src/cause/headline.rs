//! A reason on one line. A row shows about a hundred characters, so the words that matter must be among them.

use super::{
    host,
    reason::{Form, Reason},
    scan::{before, words},
};
use crate::text::clip;

const ROW: usize = 100;
const MAX_LENGTH: usize = 300;
/// In a line that is too long, a longer id or path is cut to this.
const MAX_WORD: usize = 26;

/// The kind of error, and its status.
pub(super) fn label(reason: &Reason) -> String {
    match reason.form {
        Form::Plain => reason.class.unwrap_or_default().into(),
        Form::Grpc { status } => status.into(),
        Form::Reply { status, .. } => [reason.service.or(reason.class), status]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" "),
    }
}

pub(super) fn of(reason: &Reason) -> String {
    let label = label(reason);
    let text = shorten(&reason.text, ROW.saturating_sub(label.len() + 2));
    let line = match (label.as_str(), text.as_str()) {
        ("", "") => "An error with no text".into(),
        (only, "") | ("", only) => clip(only, MAX_LENGTH),
        _ => clip(&format!("{label}: {text}"), MAX_LENGTH),
    };
    let context = reason
        .context
        .as_ref()
        .map(|context| clip(shorten(context, ROW / 2).trim_end_matches('.'), ROW));
    let place = reason
        .service
        .map(String::from)
        .or(reason.host.clone())
        .or(context);
    match place.filter(|place| !line.contains(before(place, ":"))) {
        Some(place) => format!("{line} ({place})"),
        None => line,
    }
}

/// The sentences before the first that only points to more.
pub(super) fn without_pointers(text: &str) -> &str {
    let points_on = |sentence: &str| {
        sentence.contains("or more information")
            || sentence.contains("or more details")
            || words(sentence).any(host::is_documentation)
    };
    let mut sentences = text.split_inclusive(". ");
    let first = sentences.next().unwrap_or_default();
    let rest: usize = sentences
        .take_while(|sentence| !points_on(sentence))
        .map(str::len)
        .sum();
    text[..first.len() + rest].trim_end()
}

fn shorten(text: &str, room: usize) -> String {
    let is_too_long = |text: &str| before(text, ". ").chars().count() > room;
    let text = rewrite_words(
        &without_pointers(text).replace(", error message: ", ": "),
        without_address,
    );
    if !is_too_long(&text) {
        return text;
    }
    let text = rewrite_words(&text, |word| Some(abbreviate(word)));
    let mut rest = text.as_str();
    while let Some((_, reason)) = rest
        .split_once(": ")
        .filter(|(clause, _)| is_too_long(rest) && only_leads_in(clause))
    {
        rest = reason;
    }
    match text[..text.len() - rest.len()].trim_end_matches([':', ' ']) {
        "" => text,
        lead_in => format!("{} ({lead_in})", before(rest, ". ").trim_end_matches('.')),
    }
}

fn rewrite_words(text: &str, rewrite: impl Fn(&str) -> Option<String>) -> String {
    text.split(' ')
        .filter_map(rewrite)
        .collect::<Vec<_>>()
        .join(" ")
}

fn without_address(word: &str) -> Option<String> {
    let Some(url) = words(word).find(|part| part.starts_with("http") && part.contains("://"))
    else {
        return Some(word.into());
    };
    if host::is_documentation(url) {
        return None;
    }
    let host = host::of_url(url)?;
    Some(format!(
        "{host}{}",
        if word.ends_with(':') { ":" } else { "" }
    ))
}

/// Cuts the middle out of an id or a path. Names of classes and permissions stay whole.
fn abbreviate(word: &str) -> String {
    let length = word.chars().count();
    let is_generated = word.contains('/') || word.bytes().filter(u8::is_ascii_digit).count() > 5;
    if length <= MAX_WORD + 4 || !is_generated {
        return word.into();
    }
    word.chars()
        .take(MAX_WORD - 10)
        .chain(['…'])
        .chain(word.chars().skip(length - 9))
        .collect()
}

/// "Error while reading table 'x'" says that something went wrong, and leaves the reason to what follows.
fn only_leads_in(clause: &str) -> bool {
    let clause = clause.trim().to_ascii_lowercase();
    [
        "error",
        "an error",
        "failed",
        "unable",
        "could not",
        "exception",
    ]
    .iter()
    .any(|start| clause.starts_with(start))
        || [
            "failed",
            "error",
            "errors",
            "error(s)",
            "exception",
            "reason",
        ]
        .iter()
        .any(|end| clause.ends_with(end))
        || clause.contains("failed to ")
}
