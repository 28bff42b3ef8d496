//! The list of jobs, and that of pipelines.

use itertools::Itertools;

use super::{Describe, Label, count, duration, estimate, list, number, unread};
use crate::{
    job::ProjectId,
    known::Known,
    list::{Group, Heading, LABELS_OF_LATEST, Listing, MESSAGES_OF_LATEST},
    pipelines::{Cover, PastRun, Protection, Weakness},
};

impl Label for Group {
    fn label(&self) -> &str {
        match self.heading {
            Heading::Cause(_) => self.cause.as_ref().map_or("", |cause| &cause.headline),
            Heading::NoCause => "No cause in their messages",
            Heading::Unread => "Messages not read yet",
            Heading::OlderFailures => "Older failures, whose messages are not read",
            Heading::Others => "Neither paused nor failed",
        }
    }
}

/// What may be missing from the rows.
pub fn gaps(listing: &Listing, projects: &[ProjectId]) -> Vec<String> {
    let gaps = listing.gaps;
    let about = |amount: usize, noun: &str, rest: &str| {
        (amount > 0).then(|| format!("{} {rest}", count(amount, noun)))
    };
    let labels = number(LABELS_OF_LATEST);
    let has_others =
        !listing.empty_projects.is_empty() && listing.empty_projects.len() < projects.len();
    let remarks = [
        listing.search.mistake.as_ref().map(ToString::to_string),
        about(
            gaps.being_read,
            "more job",
            "may match, and will be read in a moment…",
        ),
        about(
            gaps.unreadable,
            "more job",
            "may match, but could not be read.",
        ),
        about(
            gaps.too_old_for_labels,
            "older job",
            &format!("not looked at: labels are read for the {labels} latest of each ended state."),
        ),
        about(
            gaps.too_old_for_messages,
            "older failure",
            &format!(
                "not searched by cause: messages are read for the {MESSAGES_OF_LATEST} latest."
            ),
        ),
        about(
            gaps.deadlines_unknown,
            "job",
            "included because the deadline is unknown.",
        ),
        about(gaps.linked_missing, "job", "of this link not found so far."),
        has_others.then(|| format!("No jobs in {}.", list(&listing.empty_projects, 5))),
    ];
    remarks.into_iter().flatten().collect()
}

/// Where a search that found nothing has looked, and where it could not.
pub fn looked_at(listing: &Listing, projects: &[ProjectId]) -> String {
    let search = &listing.search;
    let parts: [(bool, &[&str]); 4] = [
        (
            search.has_words(),
            &["names", "regions", "projects", "accelerators"],
        ),
        (search.has_words() || !search.pasted.is_empty(), &["ids"]),
        (search.has_words() || search.has_causes(), &["causes"]),
        (search.has_labels(), &["labels"]),
    ];
    let parts = list(
        parts
            .into_iter()
            .filter(|(is_searched, _)| *is_searched)
            .flat_map(|(_, parts)| parts),
        9,
    );
    let parts = if parts.is_empty() {
        parts
    } else {
        format!("the {parts} of ")
    };
    let is_unlisted = |project: &ProjectId| {
        listing
            .unlisted
            .iter()
            .any(|place| place.project == *project && place.region.is_none())
    };
    let listed = list(projects.iter().filter(|project| !is_unlisted(project)), 3);
    let unlisted = list(listing.unlisted.iter().map(Describe::describe), 3);
    let sentences = [
        (!listed.is_empty()).then(|| format!("Looked at {parts}the jobs in {listed}.")),
        (!unlisted.is_empty()).then(|| format!("Not read in full: {unlisted}.")),
    ];
    sentences.into_iter().flatten().join(" ")
}

impl Label for Cover {
    fn label(&self) -> &str {
        match self {
            Self::Unprotected => "Not protected",
            Self::Protected => "Protected",
            Self::CannotPause => "Can't pause",
        }
    }
}

impl Describe for Known<Protection> {
    fn describe(&self) -> String {
        match self {
            Known::Unread => unread(self, "its options"),
            Known::Failed(_) | Known::AsOf(_, Protection::Untold) => {
                "Its options could not be read".into()
            }
            Known::AsOf(_, Protection::Unprotected) => "Not protected".into(),
            Known::AsOf(_, Protection::Pauses(Some(length))) => {
                format!("Pauses for {}", duration(*length))
            }
            Known::AsOf(_, Protection::Pauses(None)) => "Pauses, for an unknown time".into(),
            Known::AsOf(_, Protection::NoShuffle) => "Can't pause: no Dataflow Shuffle".into(),
        }
    }
}

impl Describe for Weakness {
    fn describe(&self) -> String {
        match self {
            Self::TooShortForNight => "Too short for a night or a weekend".into(),
            Self::TooShortForWeekend => "Too short for a weekend".into(),
            Self::FilesDeleted {
                bucket,
                is_certain,
                after,
            } => {
                let verb = if *is_certain { "deletes" } else { "may delete" };
                format!(
                    "The bucket {bucket} {verb} its files after {}",
                    estimate(*after)
                )
            }
            Self::FilesMayGo(bucket) => format!("The bucket {bucket} may delete its files"),
            Self::WallTime(limit) => format!("Its run time is limited to {}", duration(*limit)),
        }
    }
}

/// A pipeline's chart in words.
pub fn runs_in_words(runs: &[PastRun]) -> String {
    let labels: Vec<String> = runs
        .iter()
        .map(|run| run.state.label().to_lowercase())
        .collect();
    let outcomes = super::tally(labels.iter().map(String::as_str));
    format!(
        "Last {}: {outcomes}. The latest: {}.",
        count(runs.len(), "run"),
        labels.last().map_or("", String::as_str)
    )
}
