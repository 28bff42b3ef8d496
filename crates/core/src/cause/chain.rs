//! A message as its chain of exceptions, whichever SDK wrote it.

use super::{
    java, python,
    scan::{after, before, before_any},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Exception<'a> {
    /// With its package. Go's errors and the service's own have none.
    pub class: Option<&'a str>,
    /// The whole message, on however many lines, without stack frames.
    pub text: &'a str,
    /// Where it was thrown, if the trace says.
    pub frame: Option<&'a str>,
}

impl<'a> Exception<'a> {
    pub(super) fn plain(text: &'a str) -> Self {
        Self {
            class: None,
            text: text.trim(),
            frame: None,
        }
    }

    /// "ConnectException" for "java.net.ConnectException". `socket.timeout` stays whole.
    pub(super) fn short_class(&self) -> Option<&'a str> {
        let class = self.class?;
        class
            .rsplit('.')
            .next()
            .filter(|name| !name.starts_with(|c: char| c.is_ascii_lowercase()))
            .or(Some(class))
    }
}

/// The outermost exception comes first, and each was caused by the next. It is never empty.
pub(super) fn parse(text: &str) -> Vec<Exception<'_>> {
    python::parse(text)
        .or_else(|| go(text))
        .unwrap_or_else(|| java::parse(text))
}

fn go(text: &str) -> Option<Vec<Exception<'_>>> {
    let error = match after(text, "process bundle failed for instruction") {
        Some(rest) => after(rest, " : ").unwrap_or(rest),
        None if text.starts_with("panic:") || text.contains("\tcaused by:") => text,
        None => return None,
    };
    let links = error
        .split("caused by:")
        .map(str::trim)
        .filter(|link| !link.starts_with("while executing"));
    let without_frames = links.map(|link| {
        let link = link
            .strip_prefix("DoFn[")
            .and_then(|rest| after(rest, "failed:"))
            .unwrap_or(link);
        let link = before_any(
            link,
            &[
                " goroutine ",
                "\ngoroutine ",
                "Full error:",
                "passed through:",
            ],
        );
        Exception::plain(java::split_at_frames(before(link, "\n\n")).0)
    });
    Some(without_frames.collect::<Vec<_>>()).filter(|chain| !chain.is_empty())
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !text.ends_with('.')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(&byte))
}

/// A name that can only be an exception's, wherever it stands.
pub(super) fn is_throwable(text: &str) -> bool {
    let name = text.rsplit('.').next().unwrap_or_default();
    is_identifier(text)
        && name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && ["Exception", "Error", "Throwable"]
            .iter()
            .any(|word| name.contains(word) && text != *word)
}
