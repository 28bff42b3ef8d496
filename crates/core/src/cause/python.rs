//! Python's tracebacks, which print the earliest exception first.

use super::{
    chain::{Exception, is_identifier, is_throwable},
    java,
    scan::{after, before, before_any, first_line, opening},
};

const TRACEBACK: &str = "Traceback (most recent call last):";
const DIRECT_CAUSE: &str = "The above exception was the direct cause of";
const DURING_HANDLING: &str = "During handling of the above exception";
const FILE_FAILURES: &str = " with exceptions {";
/// A shorter text, such as a dictionary's key, can turn up in the next exception by chance.
const TELLING_LENGTH: usize = 24;

struct Raised<'a> {
    exception: Exception<'a>,
    caused_the_next: bool,
}

pub(super) fn parse(text: &str) -> Option<Vec<Exception<'_>>> {
    let mut raised = text
        .split(TRACEBACK)
        .skip(1)
        .filter_map(raised)
        .collect::<Vec<_>>()
        .into_iter()
        .rev();
    let mut causes = vec![raised.next()?.exception];
    for earlier in raised {
        // An exception that was handled is no cause, unless the handler only raised it again in other clothes.
        if !earlier.caused_the_next
            && !causes
                .last()
                .is_some_and(|later| repeats(later, &earlier.exception))
        {
            break;
        }
        causes.push(earlier.exception);
    }
    Some(causes.into_iter().flat_map(unwrap).collect())
}

fn raised(traceback: &str) -> Option<Raised<'_>> {
    let body = before_any(traceback, &[DIRECT_CAUSE, DURING_HANDLING]);
    let rest = &body[start_of_exception(body)?..];
    let class = rest.split(|c: char| c == ':' || c.is_whitespace()).next()?;
    let text = before_any(
        &rest[class.len()..],
        &["[while running '", "\n  File \"", "passed through:"],
    );
    Some(Raised {
        exception: Exception {
            class: Some(class),
            text: text.trim_start_matches(':').trim(),
            frame: None,
        },
        caused_the_next: traceback.contains(DIRECT_CAUSE),
    })
}

fn start_of_exception(body: &str) -> Option<usize> {
    let starts_exception = |line: &str| {
        let name = before_any(line, &[":", " [while running"]).trim_end();
        is_identifier(name)
            && (name.contains('.') || name.starts_with(|c: char| c.is_ascii_uppercase()))
    };
    // Frames are indented, and the exception is not. On one line, only its name tells.
    offset_of(body.split_inclusive('\n'), starts_exception).or_else(|| {
        let is_class =
            |word: &str| is_throwable(word) || word.contains(".exceptions.") || word == "Exception";
        offset_of(body.split_inclusive(char::is_whitespace), |word| {
            word.trim_end().strip_suffix(':').is_some_and(is_class)
        })
    })
}

fn offset_of<'a>(
    mut pieces: impl Iterator<Item = &'a str>,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<usize> {
    let mut offset = 0;
    pieces.find(|piece| {
        is_wanted(piece) || {
            offset += piece.len();
            false
        }
    })?;
    Some(offset)
}

fn repeats(later: &Exception, earlier: &Exception) -> bool {
    let words = opening(first_line(earlier.text), 200);
    let is_named = later.class == earlier.class
        || earlier
            .short_class()
            .is_some_and(|class| later.text.contains(class));
    let is_quoted = if words.is_empty() {
        later.text.is_empty() || later.class != earlier.class
    } else {
        later.text.contains(words)
    };
    is_quoted && (is_named || words.len() >= TELLING_LENGTH)
}

/// Beam wraps what it can't raise again in a `RuntimeError`, and a Java transform's trace likewise.
fn unwrap(exception: Exception<'_>) -> Vec<Exception<'_>> {
    if let Some(first) = failure_of_first_file(exception.text) {
        return vec![
            Exception {
                text: before(exception.text, FILE_FAILURES),
                ..exception
            },
            first,
        ];
    }
    let mut chain = java::parse(exception.text);
    match chain.first_mut().filter(|first| first.class.is_none()) {
        Some(first) => first.class = exception.class,
        None => chain.insert(
            0,
            Exception {
                text: "",
                ..exception
            },
        ),
    }
    chain
}

/// Beam's file systems list theirs by path: `Match operation failed with exceptions {'gs://a/b': Forbidden('…')}`.
fn failure_of_first_file(text: &str) -> Option<Exception<'_>> {
    let (class, arguments) = after(after(text, FILE_FAILURES)?, "': ")?.split_once('(')?;
    let text = before_any(arguments, &["), '", ")}"]).trim_matches(['\'', '"']);
    is_identifier(class).then_some(Exception {
        class: Some(class),
        text,
        frame: None,
    })
}
