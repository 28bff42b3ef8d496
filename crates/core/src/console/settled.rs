//! When a one-off check has read all that it can.

use super::Console;
use crate::{ProjectId, sync::Read};

impl Console {
    /// Whether every paused job has been read in full, or what is missing can't be had.
    pub fn is_settled(&self, attempts: u32) -> bool {
        let has_given_up = |read: Read| {
            self.pacing
                .setback(&read)
                .is_some_and(|setback| setback.failures >= attempts || !setback.problem.is_passing())
        };
        let is_unreachable = |id: &ProjectId| has_given_up(Read::Head(id.clone()));
        let lists = self.projects.iter().all(|project| {
            project.is_complete() || is_unreachable(&project.id) || has_given_up(Read::History(project.id.clone()))
        });
        lists
            && self.paused().filter(|job| job.key.is_addressable() && !is_unreachable(job.key.project())).all(|job| {
                (job.details().is_some() || has_given_up(Read::Details(job.key.clone())))
                    && (job.diagnosis().is_some() || has_given_up(Read::Diagnosis(job.key.clone())))
            })
    }
}
