//! What confirming a plan would bring about.

use chrono::TimeDelta;

use super::{Plan, Target};
use crate::{
    Action, Console, Job, Time,
    cause::Repeat,
    inspect::{Usage, later_twins},
};

/// It fills in while the dialog is open.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Forecast {
    pub usage: Usage,
    /// Targets whose metrics have not been read, or could not be.
    pub usage_unread: usize,
    pub accelerators: Vec<String>,
    pub earliest_deadline: Option<Time>,
    pub deadlines_unknown: usize,
    /// Paused targets, each with a later job that may have redone its work.
    pub relaunched: Vec<(Target, Target)>,
    /// A project's jobs are not all read, so a relaunch can't be ruled out.
    pub relaunches_unchecked: bool,
    /// Targets by name that were resumed before, and paused again with the same cause.
    pub paused_again: Vec<String>,
    /// The targets did not all pause for one cause, so one of them is no test of the others.
    pub has_mixed_causes: bool,
    /// Targets that have left the phase they were in, and will be skipped.
    pub changed: usize,
    pub quota_wait: TimeDelta,
}

impl Plan {
    pub fn forecast(&self, console: &Console) -> Forecast {
        let jobs: Vec<&Job> = self
            .targets()
            .iter()
            .filter_map(|target| console.jobs().find(&target.job).filter(|job| *job.phase() == target.phase))
            .collect();
        let mut forecast = Forecast {
            changed: self.targets().len() - jobs.len(),
            quota_wait: console.quota_wait(jobs.len()),
            ..Forecast::default()
        };
        for job in &jobs {
            match job.usage() {
                Some(usage) => forecast.usage = forecast.usage.plus(*usage),
                None => forecast.usage_unread += 1,
            }
            for kind in job.details().iter().flat_map(|details| &details.accelerators) {
                if !forecast.accelerators.contains(kind) {
                    forecast.accelerators.push(kind.clone());
                }
            }
            match job.deadline_if_paused_at(console.service_now()) {
                Some(deadline) => {
                    forecast.earliest_deadline =
                        Some(forecast.earliest_deadline.map_or(deadline.at, |at| at.min(deadline.at)))
                }
                None => forecast.deadlines_unknown += 1,
            }
        }
        if self.action == Action::Resume {
            let twins = later_twins(&jobs, console.jobs().iter().map(|(_, job)| job));
            forecast.relaunched =
                twins.into_iter().map(|(first, later)| (Target::of(first), Target::of(later))).collect();
            let is_repeat =
                |job: &&&Job| job.diagnosis().is_some_and(|diagnosis| diagnosis.repeat == Some(Repeat::SameCause));
            forecast.paused_again = jobs.iter().filter(is_repeat).map(|job| job.name().into()).collect();
            let mut causes = jobs.iter().filter_map(|job| Some(job.diagnosis()?.cause().map(|cause| &cause.signature)));
            forecast.has_mixed_causes = causes.next().is_some_and(|first| causes.any(|other| other != first));
            forecast.relaunches_unchecked = jobs.iter().any(|job| !console.has_read_all_of(job.key.project()));
        }
        forecast
    }
}
