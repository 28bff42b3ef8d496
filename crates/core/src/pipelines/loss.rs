//! The work that failed runs used.

use crate::{
    job::{Job, PauseOption, State},
    read::{Part, WantedRead},
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Loss {
    pub failures: usize,
    pub vcpu_hours: f64,
    /// The part of that in jobs that the option would have paused.
    pub pausable_vcpu_hours: f64,
    /// Failures for want of machines, which the option does not help.
    pub shortages: usize,
    /// Failed runs of which something is still being read, or could not be.
    pub awaited: usize,
    pub unreadable: usize,
}

impl Loss {
    pub(super) fn of(jobs: &[&Job], wanted: &mut Vec<WantedRead>) -> Self {
        let mut loss = Self::default();
        for job in jobs.iter().filter(|job| *job.state() == State::Failed) {
            let parts = [
                (Part::Usage, job.usage().map(drop)),
                (Part::Details, job.details().map(drop)),
                (Part::Cause, job.diagnosis().map(drop)),
            ];
            let lacking = parts.iter().filter(|(_, read)| !read.is_known());
            wanted.extend(
                lacking
                    .clone()
                    .map(|(part, _)| WantedRead::new(*part, &job.key)),
            );
            let is_awaited = lacking.clone().any(|(_, read)| read.is_unread());
            let vcpu_hours = job.usage().value().and_then(|usage| usage.vcpu_hours);
            let shows_options = job
                .details()
                .value()
                .is_some_and(|details| details.option.is_some());
            let is_told = lacking.count() == 0
                && vcpu_hours.is_some_and(|hours| shows_options || hours == 0.0);
            let vcpu_hours = vcpu_hours.unwrap_or(0.0);
            loss.add(&Self {
                failures: 1,
                vcpu_hours,
                pausable_vcpu_hours: if would_have_paused(job) {
                    vcpu_hours
                } else {
                    0.0
                },
                shortages: usize::from(job.cause().is_some_and(|cause| cause.shortage.is_some())),
                awaited: usize::from(is_awaited),
                unreadable: usize::from(!is_awaited && !is_told),
            });
        }
        loss
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.failures += other.failures;
        self.vcpu_hours += other.vcpu_hours;
        self.pausable_vcpu_hours += other.pausable_vcpu_hours;
        self.shortages += other.shortages;
        self.awaited += other.awaited;
        self.unreadable += other.unreadable;
    }

    /// Otherwise the hours are a lower bound.
    pub fn is_complete(&self) -> bool {
        self.awaited + self.unreadable == 0
    }
}

fn would_have_paused(job: &Job) -> bool {
    job.details().value().is_some_and(|details| {
        details.uses_shuffle == Some(true) && details.option == Some(PauseOption::Absent)
    }) && job
        .failure()
        .is_some_and(|failure| failure.is_of_work_item())
}
