//! What an incident cost.

use std::collections::BTreeMap;

use dataflow_simulator::{Change, Simulator, State};

use crate::judge::truth;

#[derive(Debug, Clone, Copy, Default)]
pub struct Score {
    pub paused_jobs: usize,
    pub paused_vcpu_seconds: i64,
    pub lost_vcpu_seconds: i64,
    /// The part of that which was resumed and got no machines.
    pub starved_vcpu_seconds: i64,
    pub written_twice: usize,
}

impl Score {
    pub fn add(&mut self, other: Self) {
        self.paused_jobs += other.paused_jobs;
        self.paused_vcpu_seconds += other.paused_vcpu_seconds;
        self.lost_vcpu_seconds += other.lost_vcpu_seconds;
        self.starved_vcpu_seconds += other.starved_vcpu_seconds;
        self.written_twice += other.written_twice;
    }
}

/// The vCPU seconds that each job had used at its latest pause.
#[derive(Default)]
pub struct Ledger(BTreeMap<String, i64>);

impl Ledger {
    pub fn note_pauses(&mut self, service: &Simulator) {
        for job in truth::pipelines(service).filter(|job| job.state == State::Paused) {
            self.0
                .insert(job.id.clone(), job.vcpu_seconds(service.now()));
        }
    }

    /// Once every job has ended. A paused job is lost if neither it nor another finished its work.
    /// One that somebody chose to cancel counts for nothing.
    pub fn score(&self, service: &Simulator) -> Score {
        let mut score = Score::default();
        for (id, vcpu_seconds) in &self.0 {
            let job = service.job(id);
            let is_cancel = |change: &Change| {
                matches!(
                    change,
                    Change::Requested {
                        state: State::Cancelled,
                        ..
                    }
                )
            };
            if job.history.iter().any(|(_, change)| is_cancel(change)) {
                continue;
            }
            score.paused_jobs += 1;
            score.paused_vcpu_seconds += vcpu_seconds;
            let mut finished = truth::pipelines(service).filter(|other| other.state == State::Done);
            if !finished.any(|other| other.does_the_work_of(job)) {
                score.lost_vcpu_seconds += vcpu_seconds;
                if truth::is_starved(job) {
                    score.starved_vcpu_seconds += vcpu_seconds;
                }
            }
        }
        score.written_twice = truth::pipelines(service)
            .filter(|job| job.state == State::Done)
            .filter(|job| truth::relaunches(job, service).any(|later| later.state == State::Done))
            .count();
        score
    }
}
