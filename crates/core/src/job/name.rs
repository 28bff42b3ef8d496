//! Job names without what a launcher generates for each run.

use std::hash::{Hash, Hasher};

use fnv::FnvHasher;

use super::{Job, JobKey};

/// The jobs of one project whose names differ only in what is generated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Family(u64);

impl Family {
    pub(crate) fn of(key: &JobKey, name: &str) -> Self {
        let mut hasher = FnvHasher::default();
        key.project().hash(&mut hasher);
        let parts = lasting_parts(name);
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
}

fn lasting_parts(name: &str) -> Vec<&str> {
    let parts: Vec<&str> = name
        .split(['-', '_'])
        .filter(|part| !part.is_empty())
        .collect();
    let mut lasting = Vec::new();
    let mut rest = parts.as_slice();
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
        [stamp, ..] if is_time(stamp) && stamp.len() >= 6 => 1 + follows(1),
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

/// Airflow's eight hex digits, a commit's seven, or a UUID without its hyphens.
fn is_random(part: &str) -> bool {
    let has_digit = part.bytes().any(|byte| byte.is_ascii_digit());
    is_hex(part) && (part.len() == 8 || (part.len() >= 6 && has_digit))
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
            ("orders-shard-12", "orders-shard-12"),
            ("orders-v2-top-1000", "orders-v2-top-1000"),
            ("facade-decade-s3export", "facade-decade-s3export"),
        ];
        for (name, lasting) in cases {
            assert_eq!(super::lasting_parts(name).join("-"), lasting, "{name}");
        }
    }
}
