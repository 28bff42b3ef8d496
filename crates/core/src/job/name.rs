//! Job names without what a launcher generates for each run.

use std::hash::{Hash, Hasher};

use fnv::FnvHasher;

use super::{Job, JobKey};
use crate::text::fold;

/// The jobs of one project that may be launches of the same work. It is generous, as their options decide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Family(u64);

impl Family {
    pub(crate) fn of(key: &JobKey, name: &str) -> Self {
        let mut hasher = FnvHasher::default();
        key.project().hash(&mut hasher);
        let parts = family_parts(name);
        // A name that is generated throughout ties the job to no other, except by being the very same.
        match (parts.is_empty(), name.is_empty()) {
            (false, _) => parts.hash(&mut hasher),
            (true, false) => name.hash(&mut hasher),
            (true, true) => key.hash(&mut hasher),
        }
        Self(hasher.finish())
    }
}

impl Job {
    /// The name without its generated parts. `None` for a default name, which says nothing about the pipeline.
    pub fn pipeline_name(&self) -> Option<String> {
        match lasting_parts(&self.summary.name).as_slice() {
            [] | ["beamapp", ..] | ["go", "job", ..] => None,
            parts => Some(parts.join("-")),
        }
    }

    /// Whether it is a run of the pipeline with this name. It is strict, as commands act on what it finds: no
    /// part of the given name is taken for generated.
    pub(crate) fn is_run_of(&self, pipeline: &str) -> bool {
        let name = fold(&self.summary.name);
        let wanted = parts(pipeline);
        let is_followed_by_generated = || {
            let own = parts(&name);
            own.strip_prefix(wanted.as_slice())
                .is_some_and(|rest| without_generated(rest).is_empty())
        };
        lasting_parts(&name) == wanted || is_followed_by_generated()
    }
}

fn parts(name: &str) -> Vec<&str> {
    name.split(['-', '_'])
        .filter(|part| !part.is_empty())
        .collect()
}

/// Also without what a person or a launcher may have added to try again.
fn family_parts(name: &str) -> Vec<&str> {
    let mut lasting = lasting_parts(name);
    let is_numbered_try =
        |part: &str| is_retry(part) && part.ends_with(|c: char| c.is_ascii_digit());
    lasting.retain(|part| !is_numbered_try(part));
    while let [_, .., last] = lasting[..] {
        let is_count_or_id = is_digits(last) && !(2..4).contains(&last.len());
        if !(is_retry(last) || is_count_or_id || may_be_random(last)) {
            break;
        }
        lasting.pop();
    }
    lasting
}

fn is_retry(part: &str) -> bool {
    const WORDS: [&str; 11] = [
        "try", "retry", "attempt", "rerun", "run", "r", "redo", "again", "fix", "fixed", "manual",
    ];
    WORDS.contains(&part.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// Eight random letters, the usual number, can read like a word. Other parts must have what no word would.
fn may_be_random(part: &str) -> bool {
    if part.len() == 8 {
        return true;
    }
    let bytes = part.as_bytes();
    let changes = bytes
        .windows(2)
        .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    let consonants = part.split(|c: char| "aeiouy".contains(c) || c.is_ascii_digit());
    let rare_letters = part.matches(['j', 'q', 'x', 'z', 'v', 'w', 'k']);
    part.len() >= 5
        && (changes.count() >= 2
            || consonants.map(str::len).max() >= Some(5)
            || rare_letters.count() >= 3)
}

fn lasting_parts(name: &str) -> Vec<&str> {
    without_generated(&parts(name))
}

fn without_generated<'a>(parts: &[&'a str]) -> Vec<&'a str> {
    let mut lasting = Vec::new();
    let mut rest = parts;
    while let [part, others @ ..] = rest {
        rest = match generated_length(rest) {
            0 => {
                lasting.push(without_glued_date(part));
                others
            }
            length => &rest[length..],
        };
    }
    lasting
}

/// How many of these parts, from the first on, a launcher generated.
fn generated_length(parts: &[&str]) -> usize {
    let is_uuid = parts.len() >= 5
        && parts
            .iter()
            .zip([8, 4, 4, 4, 12])
            .all(|(part, length)| part.len() == length && is_hex(part));
    let follows = |from: usize| {
        parts[from..]
            .iter()
            .take_while(|part| is_time(part))
            .count()
    };
    match parts {
        _ if is_uuid => 5,
        // Data Pipelines.
        ["mp", epoch, ..] if is_digits(epoch) && epoch.len() >= 10 => 2,
        // Beam Python, then Beam Java.
        [stamp, micros, random, ..]
            if is_sdk_stamp(stamp) && is_digits(micros) && random.len() == 8 =>
        {
            3
        }
        [stamp, random, ..] if is_sdk_stamp(stamp) && is_hex(random) => 2,
        [year, month, day, ..]
            if is_year(year) && month.len() == 2 && is_digits(month) && is_time(day) =>
        {
            3 + follows(3)
        }
        [day, month, year, ..]
            if is_year(year)
                && [day, month]
                    .iter()
                    .all(|part| part.len() == 2 && is_digits(part)) =>
        {
            3 + follows(3)
        }
        [stamp, ..] if is_time(stamp) && stamp.len() >= 8 => 1 + follows(1),
        [random, ..] if is_random(random) => 1,
        _ => 0,
    }
}

fn is_digits(part: &str) -> bool {
    part.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_hex(part: &str) -> bool {
    part.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_year(part: &str) -> bool {
    part.len() == 4 && part.starts_with("20") && is_digits(part)
}

/// `MMDDHHMMSS`.
fn is_sdk_stamp(part: &str) -> bool {
    part.len() == 10 && is_digits(part)
}

/// A date, a time or a piece of one: `20270102`, `0930`, `02t09`, `20270102t093000z`.
fn is_time(part: &str) -> bool {
    let is_mark = |byte: u8| b"tzTZ".contains(&byte);
    part.bytes().filter(u8::is_ascii_digit).count() >= 2
        && part
            .bytes()
            .all(|byte| byte.is_ascii_digit() || is_mark(byte))
}

/// Airflow's eight hex digits, a commit's seven, or a UUID without its hyphens. A shorter number may be a tenant's.
fn is_random(part: &str) -> bool {
    let has_digit = part.bytes().any(|byte| byte.is_ascii_digit());
    is_hex(part) && (part.len() == 8 || (part.len() >= 6 && has_digit && !is_digits(part)))
}

/// "orders" from "orders20270102".
fn without_glued_date(part: &str) -> &str {
    let word = part.trim_end_matches(|c: char| c.is_ascii_digit());
    if part.len() - word.len() >= 8 {
        word
    } else {
        part
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_family_also_takes_in_retries_and_random_endings() {
        let alike = [
            "orders-try2",
            "orders-retry",
            "orders-attempt-3",
            "orders-5c1e77ab-rerun",
            "orders-20270102093000-abcdefgh",
            "orders-k3x9q7ab",
            "orders-kqzxwvut",
            "orders-270102",
        ];
        for name in alike {
            assert_eq!(super::family_parts(name), ["orders"], "{name}");
        }
        for name in [
            "orders-rollup",
            "orders-archive",
            "orders-shard-12",
            "retry",
        ] {
            assert_eq!(super::family_parts(name).join("-"), name);
        }
    }

    #[test]
    fn only_what_is_generated_is_taken_out_of_a_name() {
        let cases = [
            ("orders-5c1e77ab", "orders"),
            ("orders-abcdefab", "orders"),
            ("orders-3f2b8c1e-9a4d-4e6f-b1c2-0a1b2c3d4e5f", "orders"),
            ("orders-2027-01-02", "orders"),
            ("orders-2027-01-02-09-30-00-5c1e77ab", "orders"),
            ("orders-2027-01-02t09-30-00z", "orders"),
            ("orders-20270102-0930", "orders"),
            ("orders-20270102t093000-eu", "orders-eu"),
            ("orders20270102", "orders"),
            ("orders-mp--1798880000", "orders"),
            ("wordcount-ana-0102093055-a3f1", "wordcount-ana"),
            ("beamapp-root-0102093055-123456-kqzxwvut", "beamapp-root"),
            ("beamapp-root-0102093055-123456", "beamapp-root"),
            ("orders-02-01-2027", "orders"),
            ("export-tenant-100234", "export-tenant-100234"),
            ("orders-shard-12", "orders-shard-12"),
            ("orders-v2-top-1000", "orders-v2-top-1000"),
            ("facade-decade-s3export", "facade-decade-s3export"),
        ];
        for (name, lasting) in cases {
            assert_eq!(super::lasting_parts(name).join("-"), lasting, "{name}");
        }
    }
}
