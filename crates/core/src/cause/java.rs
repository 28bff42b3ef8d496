//! Java's traces, which print the outermost exception first. One may have lost its line ends and each `at`.

use super::{
    chain::{Exception, is_identifier, is_throwable},
    scan::{before, before_any, is_number, opening},
};

const CAUSED_BY: &str = "Caused by: ";
const SUPPRESSED: &str = "Suppressed: ";

/// Text that names no class comes out as one exception without one.
pub(super) fn parse(text: &str) -> Vec<Exception<'_>> {
    let mut chain = Vec::new();
    for section in sections(text) {
        let (message, frame) = split_at_frames(before(section, SUPPRESSED));
        unwrap(message, frame, &mut chain);
    }
    chain
}

/// The text after each "Caused by" that does not belong to a suppressed exception.
fn sections(text: &str) -> Vec<&str> {
    let mut starts = vec![0];
    let mut suppressed_at_depth = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let depth = line.len() - line.trim_start().len();
        if depth > 0 && line.trim_start().starts_with(SUPPRESSED) {
            suppressed_at_depth.get_or_insert(depth);
        }
        suppressed_at_depth.take_if(|suppressed| depth < *suppressed && line.contains(CAUSED_BY));
        if suppressed_at_depth.is_none() {
            starts.extend(line.match_indices(CAUSED_BY).map(|(at, _)| offset + at));
        }
        offset += line.len();
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts
        .iter()
        .zip(ends)
        .map(|(start, end)| text[*start..end].trim_start_matches(CAUSED_BY))
        .collect()
}

/// The text before the first stack frame, and that frame's method.
pub(super) fn split_at_frames(text: &str) -> (&str, Option<&str>) {
    let first_frame = text.match_indices('(').find_map(|(at, _)| {
        let (place, _) = opening(&text[at + 1..], 200).split_once(')')?;
        let (file, line) = place.split_once(':').unwrap_or((place, "0"));
        let is_source = [".java", ".scala", ".kt", ".groovy", ".clj"]
            .iter()
            .any(|ending| file.ends_with(ending));
        let is_frame =
            (is_source && is_number(line)) || ["Unknown Source", "Native Method"].contains(&place);
        is_frame.then_some(at)
    });
    let (message, method) = match first_frame.map(|at| text[..at].rsplit_once(char::is_whitespace))
    {
        Some(Some((message, method))) => (message, Some(method)),
        _ => (text, None),
    };
    let message = before_any(message, &["\n\tat ", "\n\t... ", "passed through:"]).trim();
    (
        message
            .strip_suffix("at")
            .filter(|rest| rest.ends_with(char::is_whitespace))
            .unwrap_or(message)
            .trim_end(),
        method,
    )
}

/// A wrapper's message holds the exception that it wraps: `a.Outer: lookup failed: b.Inner: refused`.
fn unwrap<'a>(message: &'a str, frame: Option<&'a str>, chain: &mut Vec<Exception<'a>>) {
    let (mut class, mut start, mut offset) = (None, 0, 0);
    let first_line = message.split_inclusive('\n').next().unwrap_or_default();
    for part in first_line.split_inclusive(": ") {
        let name = part.trim_end().trim_end_matches(':');
        let is_qualified = name.contains('.') && is_identifier(name);
        let has_class_case = name
            .rsplit('.')
            .next()
            .is_some_and(|last| last.starts_with(char::is_uppercase));
        let follows_class = offset == start;
        if (is_throwable(name) && (is_qualified || follows_class))
            || (offset == 0 && is_qualified && has_class_case)
        {
            if offset > 0 {
                chain.push(Exception {
                    class,
                    text: message[start..offset].trim_end_matches([':', ' ']),
                    frame: None,
                });
            }
            (class, start) = (Some(name), offset + part.len());
        }
        offset += part.len();
    }
    chain.push(Exception {
        class,
        text: message[start..].trim(),
        frame,
    });
}
