//! A job's state, its limits, its cause and its relaunch.

use itertools::Itertools;

use super::{Describe, Label, count, list, rough_duration};
use crate::{
    cause::{Cause, Diagnosis, Finding, Importance, Repeat, Shortage},
    console::Pending,
    job::{
        Action, Blocked, Job, Kind, Launcher, Sdk, StageProgress, State, StateGroup, Why,
        limits::{Gap, Limit, Obstacle},
    },
    known::Known,
    read::{LaterJob, Relaunch},
    time::Time,
};

/// What to say in place of something that is not known, such as "its messages".
pub fn unread<T>(known: &Known<T>, what: &str) -> String {
    match known.problem() {
        Some(problem) => format!(
            "{}{} could not be read. {}",
            what[..1].to_uppercase(),
            &what[1..],
            problem.describe()
        ),
        None => format!("Reading {what}…"),
    }
}

impl Label for State {
    fn label(&self) -> &str {
        match self {
            Self::Unknown => "Unknown",
            Self::Stopped => "Not started",
            Self::Queued => "Queued",
            Self::Pending => "Pending",
            Self::Running => "Running",
            Self::Pausing => "Pausing",
            Self::Paused => "Paused",
            Self::Draining => "Draining",
            Self::Cancelling => "Cancelling",
            Self::CleaningUp => "Cleaning up",
            Self::Done => "Done",
            Self::Failed => "Failed",
            Self::Cancelled => "Cancelled",
            Self::Drained => "Drained",
            Self::Updated => "Updated",
            Self::Other(name) => name,
        }
    }
}

impl Label for StateGroup {
    fn label(&self) -> &str {
        match self {
            Self::Paused => "Paused",
            Self::Running => "Running",
            Self::OtherLive => "Other live",
            Self::Failed => "Failed",
            Self::Done => "Done",
            Self::EndedEarly => "Ended early",
        }
    }
}

impl Label for Kind {
    fn label(&self) -> &str {
        match self {
            Self::Batch => "Batch",
            Self::Streaming => "Streaming",
        }
    }
}

impl Label for Sdk {
    fn label(&self) -> &str {
        self.as_ref()
    }
}

impl Label for Launcher {
    fn label(&self) -> &str {
        match self {
            Self::Sdk(sdk) => sdk.label(),
            Self::Template => "Template, with gcloud",
        }
    }
}

impl Label for Action {
    fn label(&self) -> &str {
        match self {
            Self::Pause => "Pause",
            Self::Resume => "Resume",
            Self::Drain => "Drain",
            Self::Cancel => "Cancel",
        }
    }
}

/// A lone "Cancel" would read as "close this dialog".
pub fn button_label(action: Action) -> String {
    if action == Action::Cancel {
        "Cancel job".into()
    } else {
        action.label().into()
    }
}

/// What the user is told before confirming.
pub fn consequences(action: Action) -> &'static str {
    match action {
        Action::Pause => {
            "Finished work is kept. Work in flight is redone on resume. VMs are billed until the state is Paused, \
                 and after that only the archived Shuffle data. Keep the temp directory while paused."
        }
        Action::Resume => {
            "Finished work is kept, and failure counts reset. Code and machine type can't change. A stockout or \
                 quota error would now fail a job, not pause it."
        }
        Action::Drain => {
            "Reading stops, buffered data is processed, and open windows close early. A drained job can't be resumed."
        }
        Action::Cancel => "This is final: a cancelled job can't be resumed.",
    }
}

impl Label for Limit {
    fn label(&self) -> &str {
        match self {
            Self::Batch => "A batch job",
            Self::Shuffle => "Uses Dataflow Shuffle",
            Self::Option => "Launched with pause_on_failure",
            Self::NoFailedPause => "No earlier pause has failed",
        }
    }
}

impl Label for Obstacle {
    fn label(&self) -> &str {
        match self {
            Self::Streaming => "streaming",
            Self::NoShuffle => "no Dataflow Shuffle",
            Self::NoOption => "launched without pause_on_failure",
            Self::PauseFailed => "an earlier pause failed",
            Self::ServiceSaysNo => "Dataflow says it is not pausable",
        }
    }
}

pub fn limit_remedy(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Streaming => {
            "Only batch jobs can pause. Drain stops a streaming job after it finishes what it has read."
        }
        Obstacle::NoShuffle => {
            "This job shuffles on its VMs. Launch the next run without the experiment shuffle_mode=appliance."
        }
        Obstacle::NoOption => {
            "The option can't be added to a running job. Launch the next run with its flag."
        }
        Obstacle::PauseFailed => {
            "A job whose pause has failed can't be paused again. Let it finish, or cancel it."
        }
        Obstacle::ServiceSaysNo => {
            "Dataflow does not report this job as pausable, most likely because an earlier pause failed. \
                 Let it finish, or cancel it."
        }
    }
}

pub fn gap_explanation(gap: Gap) -> &'static str {
    match gap {
        Gap::Unread => "The job's details have not been read yet.",
        Gap::BatchOnly => "This applies to batch jobs only.",
        Gap::Untold => "Dataflow does not say.",
        Gap::NoFailureSeen => {
            "Dataflow does not say, and this browser has seen no pause of it fail."
        }
    }
}

impl Describe for Blocked {
    fn describe(&self) -> String {
        match self {
            Self::State(state) => return format!("its state is {}", state.label()),
            Self::UnderWay(action) => return format!("a {action} is under way"),
            Self::Requested(action) => return format!("someone has already asked to {action} it"),
            Self::ReadOnly => "this console is read-only",
            Self::NoRegion => "Dataflow did not name its region",
            Self::Ended => "it has ended",
            Self::Limit(obstacle) => obstacle.label(),
            Self::LimitsUnread => "its limits have not been read yet",
            Self::LimitsUnknown => "Dataflow does not show its type or options",
            Self::NotStreaming => "not a streaming job",
            Self::Changed => "its state has changed since it was chosen",
            Self::NotListed => "Dataflow no longer lists it",
            Self::PausedSince => "it has been resumed and paused again since",
            Self::PausedItself => "it has paused itself on errors since",
            Self::NotPausedByRun => "that run did not pause it",
        }
        .into()
    }
}

impl Describe for Why {
    fn describe(&self) -> String {
        match self {
            Self::Messages(Known::AsOf(_, diagnosis)) => diagnosis.describe(),
            Self::Messages(messages) => unread(messages, "its messages"),
            Self::PausedHere(_) => "Paused from this browser".into(),
            Self::Pausing => "Can be resumed once it is paused".into(),
            Self::CannotPause(Known::AsOf(_, reason)) => {
                format!("Can't pause: {}", reason.describe())
            }
            Self::CannotPause(limits) => unread(limits, "its limits"),
        }
    }
}

impl Describe for Pending {
    fn describe(&self) -> String {
        match self {
            Self::Waiting(action) => format!("waiting to {action}"),
            Self::Sending(action) => format!("sending {action}"),
            Self::Requested(action) => format!("{action} requested"),
            Self::BySomeoneElse(action) => format!("someone asked to {action}"),
        }
    }
}

impl Describe for Diagnosis {
    fn describe(&self) -> String {
        finding(self, |cause| cause.headline.clone())
    }
}

pub(super) fn finding(diagnosis: &Diagnosis, name: impl Fn(&Cause) -> String) -> String {
    match &diagnosis.finding {
        Finding::Caused(failure) => name(&failure.cause),
        Finding::LastError(failure, before) => format!(
            "Last error {} earlier: {}",
            rough_duration(*before),
            name(&failure.cause)
        ),
        Finding::NoError if diagnosis.unreadable > 0 => format!(
            "No error seen, but {} could not be read",
            count(diagnosis.unreadable, "message")
        ),
        Finding::NoError if diagnosis.is_provisional => "No error in its messages so far".into(),
        Finding::NoError => "No error in its messages".into(),
    }
}

impl Describe for Repeat {
    fn describe(&self) -> String {
        match self {
            Self::SameCause => "Paused again after a resume, with the same cause".into(),
            Self::OtherCause(earlier) => {
                format!("Paused again after a resume. The earlier cause was {earlier}")
            }
            Self::NoEarlierCause => "Paused again after a resume".into(),
        }
    }
}

impl Label for Shortage {
    fn label(&self) -> &str {
        match self {
            Self::Stockout => "a stockout",
            Self::Quota => "a quota error",
            Self::Unexplained => "a failure to start workers",
        }
    }
}

impl Label for Importance {
    fn label(&self) -> &str {
        match self {
            Self::Debug => "Debug",
            Self::Detailed => "Detail",
            Self::Basic => "Info",
            Self::Warning => "Warning",
            Self::Error => "Error",
        }
    }
}

pub fn stage_progress(progress: StageProgress, job: &State) -> &'static str {
    match (progress, job) {
        (StageProgress::Done, State::Paused | State::Pausing) => "Kept",
        (StageProgress::Done, _) => "Done",
        (StageProgress::NotStarted, _) => "Not started",
        (_, State::Paused | State::Pausing) => "Work in flight is redone",
        (StageProgress::Failed, _) => "Failed",
        (StageProgress::Running, State::Running | State::Draining) => "Running",
        (StageProgress::Running | StageProgress::Stopped, _) => "Stopped",
    }
}

impl Describe for Relaunch {
    fn describe(&self) -> String {
        let name =
            |later: &LaterJob| format!("{} ({})", later.name, later.state.label().to_lowercase());
        let differ = |later: &LaterJob| {
            let verb = if later.differing.len() == 1 {
                "differs"
            } else {
                "differ"
            };
            format!("{} {verb}", list(&later.differing, 3))
        };
        match self {
            Self::Probable(later) if later.differing.is_empty() => format!(
                "Probably relaunched as {}, which has the same options",
                name(later)
            ),
            Self::Probable(later) => format!(
                "Probably relaunched as {}, on the same work; only {}",
                name(later),
                differ(later)
            ),
            Self::Possible(later) => format!(
                "May have been relaunched as {}; their options can't be compared",
                name(later)
            ),
            Self::OtherWork(later) => format!(
                "No relaunch found. A later run, {}, does other work: {}",
                name(later),
                differ(later)
            ),
            Self::NotFound => "No relaunch found".into(),
        }
    }
}

pub(super) const RELAUNCH_UNKNOWN: &str =
    "A relaunch can't be ruled out, as not all later jobs could be read";

pub fn relaunch_check(check: &Known<Relaunch>) -> String {
    match check {
        Known::Unread => "Looking for a relaunch…".into(),
        Known::Failed(_) => RELAUNCH_UNKNOWN.into(),
        Known::AsOf(_, found) => found.describe(),
    }
}

/// "96 vCPUs · nvidia-l4 · stage 3 of 6", as far as that has been read.
pub fn holdings(job: &Job) -> String {
    let vcpus = job
        .usage()
        .value()
        .and_then(|usage| usage.vcpus)
        .map(|vcpus| count(vcpus as usize, "vCPU"));
    let accelerators = job
        .details()
        .value()
        .into_iter()
        .flat_map(|details| &details.accelerators);
    let stage = match (job.summary.kind, job.stages_done()) {
        (Some(Kind::Batch), Some((done, all))) => {
            Some(format!("stage {} of {all}", all.min(done + 1)))
        }
        _ => None,
    };
    vcpus
        .into_iter()
        .chain(accelerators.map(|kind| kind.as_str().into()))
        .chain(stage)
        .join(" · ")
}

/// "for 19m", "15m ago, after 3h".
pub fn state_age(job: &Job, now: Time) -> String {
    let Some(age) = job.phase().since.map(|since| rough_duration(now - since)) else {
        return String::new();
    };
    match job.run_time() {
        _ if job.state().is_live() => format!("for {age}"),
        Some(length) => format!("{age} ago, after {}", rough_duration(length)),
        None => format!("{age} ago"),
    }
}
