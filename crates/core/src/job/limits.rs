//! The four limits on pausing a job.

use enum_map::EnumMap;
use serde::{Deserialize, Serialize};

use super::{Job, Kind, PauseOption, State, StateGroup};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Batch,
    Shuffle,
    Option,
    NoFailedPause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Met,
    Unmet(Obstacle),
    Unknown(Gap),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Obstacle {
    Streaming,
    NoShuffle,
    NoOption,
    PauseFailed,
    ServiceSaysNo,
}

/// Why a limit can't be judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Unread,
    Untold,
    NoFailureSeen,
    BatchOnly,
}

/// The kinds of reply to a read of one job. Dataflow may put `pausable` into one and not the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, enum_map::Enum, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum View {
    Plain,
    Full,
}

/// What the console has seen before that bears on the limits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Remembered {
    /// JSON omits `pausable` when it is false, so its absence means no only in a view that has been seen to have it.
    pub(crate) sends_pausable: EnumMap<View, bool>,
    pub(crate) saw_pause_fail: bool,
}

pub type Checklist = [(Limit, Verdict); 4];

/// What the latest reply that says anything about `pausable` says, since the job began to run.
fn service_verdict(job: &Job, remembered: Remembered) -> Option<bool> {
    if *job.state() != State::Running {
        return None;
    }
    let verdicts = job
        .phase_facts()?
        .pausable
        .iter()
        .filter_map(|(view, reply)| {
            let by_absence = remembered.sends_pausable[view].then_some(false);
            Some((reply.as_of()?, reply.value()?.or(by_absence)?))
        });
    verdicts.max().map(|(_, verdict)| verdict)
}

pub(crate) fn check(job: &Job, remembered: Remembered) -> Checklist {
    let service_verdict = service_verdict(job, remembered);
    let limits = [
        Limit::Batch,
        Limit::Shuffle,
        Limit::Option,
        Limit::NoFailedPause,
    ];
    if service_verdict == Some(true) || job.state().group() == StateGroup::Paused {
        return limits.map(|limit| (limit, Verdict::Met));
    }

    let judge = |fact: Option<bool>, obstacle| match fact {
        Some(true) => Verdict::Met,
        Some(false) => Verdict::Unmet(obstacle),
        None if job.details().is_known() => Verdict::Unknown(Gap::Untold),
        None => Verdict::Unknown(Gap::Unread),
    };
    let batch = judge(
        job.summary.kind.map(|kind| kind == Kind::Batch),
        Obstacle::Streaming,
    );
    if batch == Verdict::Unmet(Obstacle::Streaming) {
        return limits.map(|limit| {
            (
                limit,
                if limit == Limit::Batch {
                    batch
                } else {
                    Verdict::Unknown(Gap::BatchOnly)
                },
            )
        });
    }
    let shuffle = judge(
        job.details()
            .value()
            .and_then(|details| details.uses_shuffle),
        Obstacle::NoShuffle,
    );
    let option = job.details().value().and_then(|details| details.option);
    let option = judge(
        option.map(|option| option != PauseOption::Absent),
        Obstacle::NoOption,
    );
    let explained = [batch, shuffle, option]
        .iter()
        .any(|verdict| matches!(verdict, Verdict::Unmet(_)));
    let no_failed_pause = if remembered.saw_pause_fail {
        Verdict::Unmet(Obstacle::PauseFailed)
    } else if service_verdict == Some(false) && !explained {
        Verdict::Unmet(Obstacle::ServiceSaysNo)
    } else if !job.status().is_known() {
        Verdict::Unknown(Gap::Unread)
    } else {
        Verdict::Unknown(Gap::NoFailureSeen)
    };
    [
        (Limit::Batch, batch),
        (Limit::Shuffle, shuffle),
        (Limit::Option, option),
        (Limit::NoFailedPause, no_failed_pause),
    ]
}

pub fn needs_launch_flag(checklist: &Checklist) -> bool {
    checklist.contains(&(Limit::Option, Verdict::Unmet(Obstacle::NoOption)))
}
