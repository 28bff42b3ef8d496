//! How a run stands, and how each of its jobs ended.

use super::{
    Describe, Label, count, duration, explain_for_job, job::RELAUNCH_UNKNOWN, list, plan::about,
    problem::explain_refusal, tally,
};
use crate::{
    job::{Action, State},
    known::Problem,
    run::{Delay, Ending, EntryReport, Outcome, Reason, RunReport, Status, Trouble, TroubleKind},
};

pub fn run_title(run: RunReport) -> String {
    let verb = run.action.label();
    match run.entries().next() {
        Some(only) if run.entries().len() == 1 => format!("{verb} {}", only.name),
        _ => format!("{verb} {}", count(run.entries().len(), "job")),
    }
}

/// "38 resumed, 1 refused, 1 under way".
pub fn run_tally(run: RunReport) -> String {
    let statuses: Vec<Status> = run.entries().map(|entry| entry.status).collect();
    tally(statuses.iter().map(Label::label))
}

/// "3 resumes were not sent".
pub fn unsent(action: Action, amount: usize, has_refusal: bool) -> String {
    let fate = match amount {
        _ if has_refusal => "did not go through",
        1 => "was not sent",
        _ => "were not sent",
    };
    format!("{} {fate}", count(amount, &action.to_string()))
}

/// To follow a count.
impl Label for Status {
    fn label(&self) -> &str {
        let outcome = match self {
            Self::Waiting => return "waiting",
            Self::Sending | Self::InDoubt | Self::Accepted => return "under way",
            Self::Starting => return "starting",
            Self::Settled(ending) => ending.outcome,
        };
        match outcome {
            Outcome::Paused => "paused",
            Outcome::Resumed => "resumed",
            Outcome::Cancelled => "cancelled",
            Outcome::Drained => "drained",
            Outcome::FinishedFirst => "finished first",
            Outcome::PauseFailed => "failed to pause",
            Outcome::RunningAgain => "running again",
            Outcome::PausedAgain => "paused again",
            Outcome::NoWorkers => "with no workers",
            Outcome::Failed => "failed",
            Outcome::CancelledInstead => "cancelled instead",
            Outcome::EndedOtherwise => "ended otherwise",
            Outcome::NoEffect => "with no effect yet",
            Outcome::Unseen => "with outcome unknown",
            Outcome::NotKnownToBeSent => "not known to be sent",
            Outcome::Refused => "refused",
            Outcome::Skipped => "skipped",
            Outcome::HeldBack => "held back",
            Outcome::NotSent => "not sent",
        }
    }
}

fn outcome(outcome: Outcome, action: Action) -> String {
    let verb = action.label();
    match outcome {
        Outcome::Paused => "Paused.".into(),
        Outcome::Resumed => "Resumed.".into(),
        Outcome::Cancelled => "Cancelled.".into(),
        Outcome::Drained => "Drained.".into(),
        Outcome::FinishedFirst => format!("Finished before it could {action}."),
        Outcome::PauseFailed => "The pause failed and the job runs on. It can't be paused again.".into(),
        Outcome::RunningAgain => "It is running, and was never seen paused. Someone may have resumed it, or it could not pause.".into(),
        Outcome::PausedAgain => "Resumed, then paused again.".into(),
        Outcome::NoWorkers => "It is running, but has shown no workers.".into(),
        Outcome::Failed => "The job failed.".into(),
        Outcome::CancelledInstead => "The job was cancelled instead.".into(),
        Outcome::EndedOtherwise => "The job ended in another way.".into(),
        Outcome::NoEffect => format!("{verb} requested, but it has not taken effect yet."),
        Outcome::Unseen => format!("{verb} requested, but its outcome was not seen."),
        Outcome::NotKnownToBeSent => format!("The {action} is not known to be sent."),
        Outcome::Refused => format!("The {action} was not applied."),
        Outcome::Skipped => "Skipped.".into(),
        Outcome::HeldBack => "Held back.".into(),
        Outcome::NotSent => "Not sent.".into(),
    }
}

fn with_cause(lead: &str, problem: Option<&Problem>) -> String {
    problem.map_or(format!("{lead}."), |problem| {
        format!("{lead}. {}", problem.describe())
    })
}

impl Describe for Reason {
    fn describe(&self) -> String {
        match self {
            Self::Blocked(blocked) => {
                let why = blocked.describe();
                format!("{}{}.", why[..1].to_uppercase(), &why[1..])
            }
            Self::ChangedTo(state) => format!(
                "Its state changed after it was chosen, to {}.",
                state.label()
            ),
            Self::Relaunched(found) => format!("{}.", found.describe()),
            Self::RelaunchUnknown(problem) => with_cause(RELAUNCH_UNKNOWN, problem.as_ref()),
            Self::PauseUndecided(why) => format!("{}.", why.label()),
            Self::Overtaken(action) => format!("A {action} was confirmed for it later."),
            Self::Stopped => "The run was stopped.".into(),
            Self::Late => {
                "No tab was open when its time came, and it is now too late to send unasked.".into()
            }
            Self::Interrupted => "The page that began this run was closed.".into(),
            Self::NoReply => "The page was closed before the reply came.".into(),
            Self::Unreadable(problem) => {
                with_cause("Its present state could not be read", problem.as_ref())
            }
            Self::UpdateFailed(problem) => problem.describe(),
            Self::Trouble(trouble) => trouble.describe(),
            Self::Shortage(shortage) => format!("Dataflow reports {}.", shortage.label()),
            Self::WorkersUnseen => {
                "Its workers were not seen, and nothing went wrong while it was watched.".into()
            }
            Self::Recorded(sentence) => sentence.clone(),
        }
    }
}

impl Describe for Trouble {
    fn describe(&self) -> String {
        let what = match self.kind {
            TroubleKind::Failed => {
                "failed after its resume, and machines or quota may have run out"
            }
            TroubleKind::NoMachines => "got no machines after its resume",
            TroubleKind::NoQuota => "got no machines after its resume, for want of quota",
            TroubleKind::PausedAgain => "paused again after its resume",
            TroubleKind::SameError => "is meeting the same error again",
            TroubleKind::SlowToStart => "is slow to start",
            TroubleKind::Unreadable => "could not be read after its resume",
        };
        format!("{} {what}.", self.name)
    }
}

impl Describe for EntryReport<'_> {
    fn describe(&self) -> String {
        let verb = self.action.label();
        match (&self.status, self.job.map(|job| job.state())) {
            (Status::Settled(ending), _) => {
                let lead = outcome(ending.outcome, self.action);
                detail(self, ending).map_or(lead.clone(), |detail| format!("{lead} {detail}"))
            }
            (Status::Waiting, _) => "Waiting.".into(),
            (Status::Sending, _) => "Sending…".into(),
            (Status::InDoubt, _) => "Not known to be sent, so the job is being read.".into(),
            (Status::Starting, _) => "Running, and waiting for its workers…".into(),
            (
                Status::Accepted,
                Some(state @ (State::Pausing | State::Draining | State::Cancelling)),
            ) => format!("{}…", state.label()),
            (Status::Accepted, Some(state)) => {
                format!("{verb} requested. State: {}.", state.label())
            }
            (Status::Accepted, None) => format!("{verb} requested."),
        }
    }
}

fn detail(entry: &EntryReport, ending: &Ending) -> Option<String> {
    match (
        ending.outcome,
        &ending.reason,
        entry.job.map(|job| job.state()),
    ) {
        (Outcome::Failed, _, Some(State::Failed))
        | (Outcome::PausedAgain, _, Some(State::Paused | State::Pausing)) => {
            entry.job?.diagnosis().value().map(Describe::describe)
        }
        (Outcome::Refused, Some(Reason::UpdateFailed(problem)), _) => {
            Some(explain_refusal(problem, entry.key.project()))
        }
        (_, reason, _) => reason.as_ref().map(Describe::describe),
    }
}

/// Without the countdown, which would be news each minute.
pub fn delay_reason(delay: &Delay) -> String {
    match delay {
        Delay::Unreadable(project, problem) => format!(
            "Waiting, as its jobs can't be read. {}",
            explain_for_job(problem, project)
        ),
        Delay::SlowToStart(names) => format!("Slow to start: {}. The rest wait.", list(names, 3)),
        Delay::WatchingFirst(names, _) => {
            format!("Watching {} before resuming the rest.", list(names, 3))
        }
        Delay::Gradual(_) => "Resuming a few at a time.".into(),
        Delay::QuotaRefused => {
            "Dataflow says that the update quota is used up. Others may share it.".into()
        }
        Delay::Quota(_) => "Keeping to the update quota.".into(),
        Delay::RelaunchCheck => "Looking for relaunches first.".into(),
        Delay::ResumeRequested => {
            "Waiting to see whether someone else's resume takes effect.".into()
        }
    }
}

impl Describe for Delay {
    fn describe(&self) -> String {
        match self {
            Self::WatchingFirst(_, left) | Self::Gradual(left) => {
                format!("{} About {} to go.", delay_reason(self), about(*left))
            }
            Self::Quota(left) => format!("{} About {} to go.", delay_reason(self), duration(*left)),
            _ => delay_reason(self),
        }
    }
}
