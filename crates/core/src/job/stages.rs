//! How far a job has got, and what a pause keeps of it.

use super::{Job, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stage {
    pub progress: StageProgress,
    /// The service calls it `F` and this number.
    pub number: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StageProgress {
    Done,
    Failed,
    Stopped,
    Running,
    NotStarted,
}

impl Stage {
    /// `None` for scaffolding, which may stay pending for ever.
    pub(crate) fn new(name: &str, state: &State) -> Option<Self> {
        let progress = match state {
            State::Done => StageProgress::Done,
            State::Failed => StageProgress::Failed,
            State::Running | State::Draining => StageProgress::Running,
            State::Pending | State::Queued | State::Unknown => StageProgress::NotStarted,
            _ => StageProgress::Stopped,
        };
        Some(Self {
            progress,
            number: Self::number_in(name)?,
        })
    }

    pub(crate) fn number_in(name: &str) -> Option<u32> {
        name.strip_prefix('F')?.parse().ok()
    }
}

impl Job {
    /// How many stages are done, and how many there are.
    pub fn stages_done(&self) -> Option<(usize, usize)> {
        let stages = self.stages().value().filter(|stages| !stages.is_empty())?;
        Some((
            stages
                .iter()
                .filter(|stage| stage.progress == StageProgress::Done)
                .count(),
            stages.len(),
        ))
    }
}
