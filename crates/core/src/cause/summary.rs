//! The service's closing words: "Workflow failed. Causes: …". They are the consequence, but may name the cause.

use itertools::Itertools;

use super::{
    Cause,
    scan::{after, before, before_any},
    step, strip_prefixes,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Summary {
    /// A work item failed for the fourth time.
    pub is_fourth_failure: bool,
    pub step: Option<String>,
    pub root_cause: Option<Cause>,
}

impl Summary {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let lead = before(text, "Root cause:");
        let is_fourth_failure = lead.contains("work item has failed 4 times")
            || lead.contains("work item was attempted 4 times");
        if !is_fourth_failure && !text.starts_with("Workflow failed") {
            return None;
        }
        let causes = after(text, "Causes:").unwrap_or_default();
        let stage = strip_prefixes(causes)
            .0
            .split_once(" failed.")
            .map(|(stage, _)| stage)
            .filter(|stage| is_stage(stage));
        let root_cause = match is_fourth_failure {
            true => most_frequent_root_cause(text).or_else(|| lost_contact(text)),
            false => last_listed(causes),
        };
        Some(Self {
            is_fourth_failure,
            step: stage.and_then(step::in_stage),
            root_cause,
        })
    }
}

fn is_stage(text: &str) -> bool {
    text.strip_prefix('S')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn most_frequent_root_cause(text: &str) -> Option<Cause> {
    let texts = text.split("Root cause:").skip(1).map(|rest| {
        before_any(rest, &["Worker ID:", ".,\n", "., "])
            .trim()
            .trim_end_matches([',', '.'])
    });
    let causes: Vec<Cause> = texts
        .filter(|text| !text.is_empty() && !text.starts_with("Work item failed"))
        .take(16)
        .map(|text| Cause::read(strip_prefixes(text).0, true))
        .collect();
    let counts = causes.iter().counts_by(|cause| cause.group);
    causes.into_iter().max_by_key(|cause| counts[&cause.group])
}

/// An older form of the summary says this in place of a root cause.
fn lost_contact(text: &str) -> Option<Cause> {
    text.contains("lost contact with the service")
        .then(|| Cause::read("The worker lost contact with the service", true))
}

/// Each of the listed causes explains the one before.
fn last_listed(causes: &str) -> Option<Cause> {
    let listed = causes.split("., ").map(|cause| strip_prefixes(cause).0);
    let telling = listed
        .filter(|cause| !cause.is_empty() && !cause.trim_end_matches('.').ends_with(" failed"))
        .last();
    let mut cause = Cause::read(
        telling.or(Some(causes).filter(|causes| !causes.is_empty() && !is_stage(causes)))?,
        false,
    );
    cause.shortage = super::Shortage::find(causes);
    Some(cause)
}
