//! How long a job has left, and what ends it.

use itertools::Itertools;

use super::{Describe, Label, count, duration, estimate, number, rough_duration, spoken_duration};
use crate::{
    console::{Caveat, NextLoss, Situation},
    job::{Bound, BucketName, Deletion, Job, TimeLeft, Urgency},
    known::{Fault, Known},
};

impl Describe for TimeLeft {
    fn describe(&self) -> String {
        match self {
            Self::Left(left) => estimate(*left),
            Self::Overdue => "overdue".into(),
            Self::Unknown { at_most: None } => "unknown".into(),
            Self::Unknown {
                at_most: Some(left),
            } => format!("unknown, at most {}", estimate(*left)),
        }
    }
}

impl Describe for Known<TimeLeft> {
    fn describe(&self) -> String {
        self.value().map_or("not read".into(), Describe::describe)
    }
}

impl Label for Urgency {
    fn label(&self) -> &str {
        match self {
            Self::UnderADay => "under a day",
            Self::UnderAnHour => "under an hour",
        }
    }
}

fn deletion(bucket: &BucketName, is_certain: bool) -> String {
    let verb = if is_certain { "deletes" } else { "may delete" };
    format!("a rule of the bucket {bucket} {verb} its temp files")
}

/// A few words for a row. The pause duration, which is the usual bound, needs none.
pub fn bound_note(bound: &Bound) -> Option<String> {
    let limit = match bound {
        Bound::PauseDuration(_) => return None,
        Bound::TenDays => "a batch job is limited to 10 days".into(),
        Bound::WallTime(limit) => format!("its run time is limited to {}", duration(*limit)),
        Bound::Files { bucket, is_certain } => deletion(bucket, *is_certain),
    };
    Some(format!("Must finish by then: {limit}"))
}

/// What happens at the deadline, which `when` gives in words.
pub fn bound_explanation(bound: &Bound, when: &str, is_past: bool) -> String {
    let limit = match bound {
        Bound::PauseDuration(length) if is_past => {
            return format!(
                "Its pause of {} ran out around {when}. Dataflow cancels it within the hour.",
                duration(*length)
            );
        }
        Bound::PauseDuration(length) => {
            return format!(
                "Cancelled around {when} unless resumed, when its pause of {} runs out.",
                duration(*length)
            );
        }
        Bound::TenDays => "it reaches a batch job's limit of 10 days, if paused time counts".into(),
        Bound::WallTime(limit) => format!(
            "it reaches its max_workflow_runtime_walltime_seconds of {}, if paused time counts",
            duration(*limit)
        ),
        Bound::Files { bucket, is_certain } => deletion(bucket, *is_certain),
    };
    if is_past {
        format!("It may be lost at any time: from around {when}, {limit}.")
    } else {
        format!("It must finish by around {when}, when {limit}. Resuming does not change that.")
    }
}

/// What a rule may do to the job's files at a time that is not known, and which buckets were not checked.
pub fn file_caveats(job: &Job) -> Vec<String> {
    let undated = job
        .deletions()
        .filter_map(|(bucket, deletion)| match deletion {
            Deletion::At { .. } => None,
            Deletion::Undated => Some(format!(
                "A rule of the bucket {bucket} may delete its temp files"
            )),
            Deletion::OfOlderFiles => Some(format!(
                "A rule of the bucket {bucket} may delete its staged jars at any time"
            )),
        });
    let unchecked = job.retention().iter().filter_map(|retention| {
        let problem = retention.deletions.problem()?;
        let why = match problem.fault {
            Fault::Permission => ": reading them needs roles/storage.legacyBucketReader".into(),
            _ => format!(". {}", problem.describe().trim_end_matches('.')),
        };
        Some(format!(
            "The rules of the bucket {} were not checked{why}",
            retention.bucket
        ))
    });
    undated.chain(unchecked).unique().collect()
}

/// "The next is cancelled in", and "40 minutes".
pub fn next_loss(loss: &NextLoss) -> (String, String) {
    let (next, one) = if loss.is_alone {
        ("The job", "The job")
    } else {
        ("The next", "One")
    };
    match loss.left {
        TimeLeft::Left(left) if loss.outlasts_resume => {
            (format!("{one} must finish within"), spoken_duration(left))
        }
        TimeLeft::Left(left) => (format!("{next} is cancelled in"), spoken_duration(left)),
        TimeLeft::Overdue | TimeLeft::Unknown { .. } => {
            (format!("{one} may be lost"), "at any moment".into())
        }
    }
}

fn are(amount: usize) -> &'static str {
    if amount == 1 { "is" } else { "are" }
}

pub fn situation_lead(situation: &Situation) -> String {
    let at_least = if situation.is_complete {
        ""
    } else {
        "At least "
    };
    let jobs = |amount| format!("{at_least}{} {}", count(amount, "job"), are(amount));
    match (situation.paused, situation.pausing) {
        (0, 0) if !situation.is_complete => "Can't tell yet whether any job is paused.".into(),
        (0, 0) if situation.is_stale => "Can't tell whether any job is paused now.".into(),
        (0, 0) => "No job is paused.".into(),
        (paused, 0) => format!("{} paused.", jobs(paused)),
        (0, pausing) => format!("{} pausing.", jobs(pausing)),
        (paused, pausing) => format!(
            "{} paused, and {} {} pausing.",
            jobs(paused),
            number(pausing),
            are(pausing)
        ),
    }
}

impl Describe for Caveat {
    fn describe(&self) -> String {
        match *self {
            Self::Unanswered { answered, projects } => {
                format!("{answered} of {projects} projects have answered.")
            }
            Self::Stale(age) => format!("The list is {} old.", rough_duration(age)),
            Self::DeadlinesUnread(amount) => format!(
                "{} {} not read yet.",
                count(amount, "deadline"),
                are(amount)
            ),
            Self::DeadlinesUnknown(amount) => {
                format!("{} {} unknown.", count(amount, "deadline"), are(amount))
            }
        }
    }
}
