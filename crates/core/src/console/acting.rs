//! From a click or a command to the wire: checks, plans and the confirmation.

use itertools::Itertools;

use super::Console;
use crate::{
    job::{Action, Blocked, Job, JobKey},
    run::{Candidate, Forecast, Order, PauseClaim, Plan, RunId},
};

impl Console {
    pub fn check(&self, action: Action, job: &Job) -> Result<(), Blocked> {
        self.runs.check(action, job, self.store())?;
        if self.is_read_only {
            Err(Blocked::ReadOnly)
        } else {
            Ok(())
        }
    }

    /// Whether a plan to resume the job would, by default, send its update.
    pub fn would_resume(&self, job: &Job) -> bool {
        self.check(Action::Resume, job).is_ok() && self.store().relaunch(job).job().is_none()
    }

    /// Replaces any plan that is waiting. A job that has not been read yet is read for it.
    pub fn propose(&mut self, action: Action, jobs: impl IntoIterator<Item = JobKey>) -> &mut Plan {
        self.open(
            action,
            jobs.into_iter()
                .unique()
                .map(|job| Candidate { job, claim: None })
                .collect(),
        )
    }

    /// Resumes exactly the pauses that were asked for. A job with no claim was not paused then.
    pub fn propose_resume(&mut self, claims: Vec<(JobKey, Option<PauseClaim>)>) -> &mut Plan {
        let (claimed, unclaimed): (Vec<_>, Vec<_>) = claims
            .into_iter()
            .unique_by(|(job, _)| job.clone())
            .partition(|(_, claim)| claim.is_some());
        let plan = self.open(
            Action::Resume,
            claimed
                .into_iter()
                .map(|(job, claim)| Candidate { job, claim })
                .collect(),
        );
        unclaimed
            .iter()
            .for_each(|(job, _)| plan.leave_out(job, Blocked::NotPausedByRun));
        plan
    }

    /// "Resume these".
    pub fn propose_resume_of(&mut self, run: RunId) {
        if let Some(run) = self.runs.get(run).filter(|run| run.action == Action::Pause) {
            self.propose_resume(
                run.entries
                    .iter()
                    .map(|entry| (entry.job.clone(), entry.claim(&self.clock)))
                    .collect(),
            );
        }
    }

    pub fn propose_retry(&mut self, run: RunId) {
        if let Some(run) = self.runs.get(run) {
            let jobs: Vec<JobKey> = run
                .retryable(&self.runs, self.store())
                .map(|entry| entry.job.clone())
                .collect();
            self.propose(run.action, jobs);
        }
    }

    fn open(&mut self, action: Action, candidates: Vec<Candidate>) -> &mut Plan {
        let plan = self
            .plan
            .insert(Plan::new(action, candidates, self.clock.now()));
        plan.admit(self.reader.store(), &self.runs, self.is_read_only);
        plan
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    /// For the choices that the confirmation offers.
    pub fn plan_mut(&mut self) -> Option<&mut Plan> {
        self.plan.as_mut()
    }

    pub fn forecast(&self) -> Option<Forecast<'_>> {
        Some(
            self.plan
                .as_ref()?
                .forecast(self.store(), &self.runs, &self.clock),
        )
    }

    pub fn dismiss(&mut self) {
        self.plan = None;
    }

    /// Uses the plan up, so a second click has nothing to confirm.
    pub fn confirm(&mut self, typed_count: &str) -> Option<RunId> {
        let forecast = self
            .forecast()
            .filter(|forecast| forecast.accepts(typed_count))?;
        let (entries, watch) = (forecast.entries(&self.clock), forecast.watch());
        Some(
            self.runs
                .start(&self.plan.take()?, entries, watch, self.clock.now()),
        )
    }

    /// It reaches the run in whichever tab is sending it.
    pub fn order(&mut self, run: RunId, order: Order) {
        self.runs.order(run, order, self.clock.now());
    }

    /// The page is closing. Store the writes after this, and poll no more.
    pub fn leave(&mut self) {
        self.runs.leave();
    }
}
