//! How far a job has got, and what a pause keeps of it.

use super::Inspection;
use crate::{State, text::clip};

#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    pub name: String,
    /// The pipeline's steps that run in this stage, if the service names them.
    pub steps: String,
    pub progress: StageProgress,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StageProgress {
    Done,
    Started,
    NotStarted,
}

impl StageProgress {
    pub fn describe(self, job: &State) -> &'static str {
        match (self, job) {
            (Self::Done, State::Paused | State::Pausing) => "Done, kept",
            (Self::Done, _) => "Done",
            (Self::Started, State::Paused | State::Pausing) => "Work in flight will be redone",
            (Self::Started, job) if job.is_live() => "Running",
            (Self::Started, _) => "Not finished",
            (Self::NotStarted, _) => "Not started",
        }
    }
}

impl Inspection {
    /// The stages that are real work, finished ones first. `None` until they have been read.
    pub fn stages(&self) -> Option<Vec<Stage>> {
        let mut numbered = Vec::new();
        for (name, state) in self.stage_states.as_ref()? {
            // Every other stage is scaffolding, which may stay pending for ever.
            let Some(number) = name.strip_prefix('F').and_then(|digits| digits.parse::<u32>().ok()) else { continue };
            let progress = match state {
                State::Done => StageProgress::Done,
                State::Pending | State::Queued | State::Unknown => StageProgress::NotStarted,
                _ => StageProgress::Started,
            };
            let steps = self.stage_steps.iter().flatten().find(|(stage, _)| stage == name);
            let steps = steps.map_or(String::new(), |(_, steps)| clip(&steps.join(" → "), 200));
            // The service's order changes from read to read.
            let rank = (progress as u8, number);
            let place = numbered.partition_point(|(earlier, _)| *earlier < rank);
            numbered.insert(place, (rank, Stage { name: name.clone(), steps, progress }));
        }
        Some(numbered.into_iter().map(|(_, stage)| stage).collect())
    }
}
