//! Tells one cause from another: by what failed, and not by counts, ids, paths or record values.

use std::{fmt, hash::Hasher, str::FromStr};

use fnv::FnvHasher;
use serde::{Deserialize, Serialize};

use super::{
    headline::without_pointers,
    host,
    reason::{Form, Reason, is_status},
    scan::{is_number, words},
};

/// A text may have been cut off anywhere further on.
const MAX_WORDS: usize = 30;
const ANY: &str = "*";
/// A size or a time is printed in whichever unit suits it.
const UNITS: [&str; 13] = [
    "bytes", "KiB", "MiB", "GiB", "TiB", "KB", "MB", "GB", "TB", "ms", "seconds", "minutes",
    "hours",
];

/// Equal for equal causes, in every process and on every platform.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CauseGroup(u64);

impl CauseGroup {
    pub(super) fn of(reason: &Reason) -> Self {
        if is_harness_crash(&reason.text) {
            return Self::from_parts(["the SDK harness crashed"]);
        }
        let kind = match reason.form {
            Form::Plain if reason.text.is_empty() => [reason.class, reason.frame],
            Form::Plain => [reason.class, None],
            Form::Grpc { status } => [Some(status), None],
            Form::Reply { status, code } => [status, code],
        };
        let text = without_values(without_pointers(&reason.text));
        let context = without_values(reason.context.as_deref().unwrap_or_default());
        let place = [reason.service, reason.host.as_deref()];
        Self::from_parts(
            kind.into_iter()
                .chain(place)
                .flatten()
                .chain(telling_words(&text))
                .chain(telling_words(&context)),
        )
    }

    pub(super) fn from_parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hasher = FnvHasher::default();
        for part in parts {
            hasher.write(part.as_bytes());
            hasher.write_u8(0);
        }
        Self(hasher.finish())
    }
}

/// One crash is reported in several wordings, each with the number of its harness.
fn is_harness_crash(text: &str) -> bool {
    (text.starts_with("SDK") && text.contains("disconnect"))
        || text.starts_with("Data channel closed")
}

/// Replaces what stands in braces, and what stands in quotes unless it is a name.
fn without_values(text: &str) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some(open) = rest.find(['\'', '"', '{']) {
        let (lead, opener, inside) = (
            &rest[..open],
            char::from(rest.as_bytes()[open]),
            &rest[open + 1..],
        );
        result.push_str(lead);
        if opener == '\''
            && lead.ends_with(|c: char| c.is_ascii_alphabetic())
            && !lead.ends_with(" b")
        {
            rest = inside;
            continue;
        }
        let close = if opener == '{' {
            inside.rfind('}')
        } else {
            inside.find(opener)
        };
        let (value, after) = close.map_or((inside, ""), |close| {
            (&inside[..close], &inside[close + 1..])
        });
        result.extend([
            " ",
            if opener != '{' && is_quoted_name(lead, value) {
                value
            } else {
                ANY
            },
            " ",
        ]);
        rest = after;
    }
    result + rest
}

/// `No module named 'pandas'` quotes a name; `could not convert string to float: 'abc'` quotes a record.
fn is_quoted_name(lead: &str, value: &str) -> bool {
    let lead = lead.trim_end();
    let introduces_record = lead.ends_with([':', '='])
        || words(lead).last().is_some_and(|word| {
            [
                "string", "value", "row", "key", "element", "record", "data", "text", "token",
                "input", "entry", "b",
            ]
            .contains(&word.to_ascii_lowercase().as_str())
        });
    !introduces_record
        && value
            .chars()
            .all(|c| c.is_alphanumeric() || "._-:$".contains(c))
}

fn telling_words(text: &str) -> Vec<&str> {
    let all: Vec<&str> = words(text).take(20 * MAX_WORDS).collect();
    let mut kept: Vec<&str> = (0..all.len())
        .map(|index| {
            if is_code(&all, index) {
                all[index]
            } else {
                essence(all[index])
            }
        })
        .collect();
    kept.dedup();
    kept.truncate(MAX_WORDS);
    kept
}

/// The first HTTP status that the text gives as such.
pub(super) fn status_in(text: &str) -> Option<&str> {
    let all: Vec<&str> = words(text).take(MAX_WORDS).collect();
    let index = (0..all.len()).find(|index| is_status(all[*index]) && is_code(&all, *index))?;
    Some(all[index])
}

/// An HTTP status or an error number, unlike a count or a position, says what went wrong.
fn is_code(words: &[&str], index: usize) -> bool {
    const PHRASES: &str =
        "Bad Unauthorized Forbidden Not Too Internal Service Gateway Server Client";
    let word = words[index];
    let lead = index
        .checked_sub(1)
        .map(|lead| words[lead].to_ascii_lowercase());
    let is_introduced = lead.is_none_or(|lead| {
        [
            "http", "status", "code", "error", "errno", "returned", "response", "sqlstate",
        ]
        .iter()
        .any(|end| lead.ends_with(end))
    });
    let has_phrase = words
        .get(index + 1)
        .is_some_and(|next| PHRASES.split(' ').any(|phrase| phrase == *next));
    let is_vendor_code = word
        .split_once('-')
        .is_some_and(|(vendor, number)| vendor == "ORA" && is_number(number));
    is_vendor_code
        || (is_number(word)
            && word.len() <= 5
            && ((is_introduced && (index > 0 || is_status(word))) || has_phrase))
}

/// What is left of a word without its incidentals.
fn essence(word: &str) -> &str {
    if let Some(path) = word.strip_prefix("gs://") {
        return path.split('/').next().unwrap_or(ANY);
    }
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let last_part = word.rsplit(['/', '.']).next().unwrap_or_default();
    let is_class = word.starts_with(char::is_lowercase)
        && last_part.starts_with(char::is_uppercase)
        && !word.contains(':');
    let is_domain = word.contains('.')
        && last_part.bytes().all(|byte| byte.is_ascii_lowercase())
        && !word.contains(['_', ':']);
    // A word with a digit or two, like `db-2` or `utf8`, is a name.
    let is_value = digits > 2
        || (digits > 0 && !word.starts_with(|c: char| c.is_ascii_alphabetic()))
        || (word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit()));
    match word {
        _ if word.contains('@') || host::is_file(word) || UNITS.contains(&word) => ANY,
        _ if word.contains('/') => {
            if is_class && digits <= 2 {
                word
            } else {
                ANY
            }
        }
        _ if is_value && !is_domain => ANY,
        // A count decides between "1 row" and "2 rows".
        _ => word.strip_suffix('s').unwrap_or(word),
    }
}

impl fmt::Display for CauseGroup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for CauseGroup {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

impl TryFrom<String> for CauseGroup {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<CauseGroup> for String {
    fn from(group: CauseGroup) -> Self {
        group.to_string()
    }
}
