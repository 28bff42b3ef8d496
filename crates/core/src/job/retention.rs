//! Whether a bucket's lifecycle rules delete the files that a paused job needs.

use std::{fmt, str::FromStr, sync::Arc};

use chrono::{NaiveDate, NaiveTime, TimeDelta};

use crate::{known::Known, text::clip, time::Time};

/// A value of this type is safe to put into a path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BucketName(Arc<str>);

impl FromStr for BucketName {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let is_valid = (1..=222).contains(&text.len())
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'));
        is_valid.then(|| Self(text.into())).ok_or(())
    }
}

impl fmt::Display for BucketName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Directory {
    pub bucket: BucketName,
    /// Empty, or ending in a slash.
    prefix: String,
    /// Java reuses jars that are already staged, and a classic template's date from its build.
    pub(crate) may_hold_older_files: bool,
}

impl Directory {
    /// From `gs://BUCKET/path`, `storage.googleapis.com/BUCKET/path` or `BUCKET.storage.googleapis.com/path`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches("https://");
        let text = text
            .strip_prefix("gs://")
            .or(text.strip_prefix("storage.googleapis.com/"))
            .unwrap_or(text);
        let (bucket, path) = text.split_once('/').unwrap_or((text, ""));
        let path = clip(path.trim_end_matches('/'), 1024);
        Some(Self {
            bucket: bucket
                .trim_end_matches(".storage.googleapis.com")
                .parse()
                .ok()?,
            prefix: if path.is_empty() { path } else { path + "/" },
            may_hold_older_files: false,
        })
    }
}

impl fmt::Display for Directory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "gs://{}/{}",
            self.bucket,
            self.prefix.trim_end_matches('/')
        )
    }
}

/// When a rule deletes an object. All of it must hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Condition {
    pub age_in_days: Option<u16>,
    pub created_before: Option<NaiveDate>,
    /// With none, any name matches.
    pub prefixes: Vec<String>,
    /// It also depends on what the console can't see, such as an object's suffix, size or storage class.
    pub has_unknowns: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deletion {
    /// Of the job's own first files.
    At { time: Time, is_certain: bool },
    /// The rule names no time that can be worked out.
    Undated,
    /// Of staged files that are older than the job, by nobody knows how much.
    OfOlderFiles,
}

/// What the rules of its bucket do to one of a job's directories.
#[derive(Debug, Clone, PartialEq)]
pub struct Retention {
    pub bucket: BucketName,
    pub deletions: Known<Vec<Deletion>>,
}

impl Condition {
    /// What the rule does to the files of a job that was created at this time, as its first files were.
    pub(crate) fn apply(&self, directory: &Directory, created: Option<Time>) -> Vec<Deletion> {
        let covers = |prefix: &String| directory.prefix.starts_with(prefix);
        let covers_all = self.prefixes.is_empty() || self.prefixes.iter().any(covers);
        let lies_inside = |prefix: &String| prefix.starts_with(&directory.prefix);
        if !covers_all && !self.prefixes.iter().any(lies_inside) {
            return Vec::new();
        }
        let mut deletions = Vec::new();
        if directory.may_hold_older_files {
            deletions.push(Deletion::OfOlderFiles);
        }
        let is_too_new = self
            .created_before
            .zip(created)
            .is_some_and(|(date, created)| created.date_naive() >= date);
        if !is_too_new {
            let is_certain = covers_all && !self.has_unknowns;
            deletions.push(match created.and_then(|created| self.time_for(created)) {
                Some(time) => Deletion::At { time, is_certain },
                None => Deletion::Undated,
            });
        }
        deletions
    }

    fn time_for(&self, created: Time) -> Option<Time> {
        match self.age_in_days {
            Some(0) => Some(
                created
                    .date_naive()
                    .succ_opt()?
                    .and_time(NaiveTime::MIN)
                    .and_utc(),
            ),
            Some(days) => Some(created + TimeDelta::days(days.into())),
            None if self.has_unknowns => None,
            None => Some(created),
        }
    }
}
