//! From a click to the wire: checks, plans and the confirmation.

use chrono::TimeDelta;

use super::{Console, Purpose, schedule::REFRESH_USAGE};
use crate::{
    Action, Job,
    action::{Blocked, Circumstances},
    api::Request,
    job::limits::{self, Checklist},
    memory::Memory,
    run::{Entry, Plan, Run, RunId},
    sync::{JobId, Read},
};

impl Console {
    pub fn check(&self, action: Action, job: &Job) -> Result<(), Blocked> {
        // Most jobs have ended, and need no look into the runs or the notes.
        if !job.state().is_live() {
            return Err(Blocked::Ended);
        }
        action.check(
            job,
            Circumstances {
                read_only: self.read_only,
                under_way: self.activity.under_way(&job.key).map(|(action, _)| action),
                ..plain(&self.memory, job)
            },
        )
    }

    /// While only heads are read, nothing would send an update, and earlier runs may not be known.
    pub fn offers(&self, action: Action, job: &Job) -> bool {
        !self.reads_heads_only && self.check(action, job).is_ok()
    }

    /// Whether the job itself allows the action, whatever this console may do or is doing.
    pub fn check_limits(&self, action: Action, job: &Job) -> Result<(), Blocked> {
        action.check(job, plain(&self.memory, job))
    }

    pub fn limits(&self, job: &Job) -> Checklist {
        limits::check(job, self.memory.hindsight(&job.key))
    }

    /// The plan that is waiting for the user's confirmation.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    pub fn propose(&mut self, action: Action, ids: &[JobId]) {
        let jobs = ids.iter().filter_map(|id| self.jobs.get(*id));
        let mut candidates =
            jobs.map(|job| self.check(action, job).map(|()| job).map_err(|reason| (&job.key, job.name(), reason)));
        let plan = Plan::new(action, &mut candidates);
        self.open(Some(plan));
    }

    /// Metrics from an earlier look are dropped, so that the dialog does not show them as current.
    fn open(&mut self, plan: Option<Plan>) {
        let now = self.clock.now();
        for target in plan.iter().flat_map(Plan::targets) {
            if let Some(job) = self.jobs.find_mut(&target.job) {
                job.findings_mut().usage.take_if(|(_, read_at)| now - *read_at > REFRESH_USAGE);
            }
        }
        self.plan = plan;
    }

    pub fn propose_retry(&mut self, run: RunId) {
        let run = self.run(run).filter(|run| self.controls(run).retry);
        self.open(run.map(|run| self.plan_from(run.action, &mut run.failures(), &|_, _| Ok(()))));
    }

    /// "Resume these": the jobs that a run paused, if they are still in that same pause.
    pub fn propose_resume(&mut self, run: RunId) {
        let same_pause = |entry: &Entry, job: &Job| entry.check_same_pause(job, &self.clock);
        let run = self.run(run).filter(|run| self.controls(run).resume);
        self.open(run.map(|run| self.plan_from(Action::Resume, &mut run.entries.iter(), &same_pause)));
    }

    fn plan_from<'a>(
        &'a self,
        action: Action,
        entries: &mut dyn Iterator<Item = &'a Entry>,
        also: &dyn Fn(&Entry, &Job) -> Result<(), Blocked>,
    ) -> Plan {
        let mut candidates = entries.map(|entry| {
            let job = self.jobs.find(&entry.job).ok_or(Blocked::NotListed);
            let job = job.and_then(|job| self.check(action, job).and_then(|()| also(entry, job)).map(|()| job));
            job.map_err(|reason| (&entry.job, entry.name.as_str(), reason))
        });
        Plan::new(action, &mut candidates)
    }

    pub fn leave_out_relaunched(&mut self) {
        let Some(mut plan) = self.plan.take() else { return };
        for (target, _) in plan.forecast(self).relaunched {
            plan.leave_out(&target, Blocked::Relaunched);
        }
        self.plan = Some(plan);
    }

    pub fn dismiss(&mut self) {
        self.plan = None;
    }

    /// Uses the plan up, so a second click has nothing to confirm. With `trial`, one job is resumed
    /// first and watched for that long.
    pub fn confirm(&mut self, typed_count: &str, trial: Option<TimeDelta>) -> Option<RunId> {
        let plan = self.plan.take_if(|plan| plan.accepts(typed_count))?;
        let id = self.rng.u32(..);
        self.activity.start(id, &plan, trial, self.clock.now());
        Some(id)
    }

    pub fn stop(&mut self, run: RunId) {
        self.activity.stop(run);
    }

    /// The page is closing. Store the writes after this.
    pub fn leave(&mut self) {
        self.activity.leave();
    }

    /// Newest first.
    pub fn runs(&self) -> &[Run] {
        &self.activity.runs
    }

    pub fn run(&self, id: RunId) -> Option<&Run> {
        self.activity.get(id)
    }

    /// How long the quota holds up the updates that are waiting and `more` besides.
    pub fn quota_wait(&self, more: usize) -> TimeDelta {
        self.activity.quota_wait(more, self.clock.now())
    }

    pub(super) fn follow_runs(&mut self) {
        let now = self.clock.now();
        for job in self.activity.follow(&self.jobs, &self.clock) {
            self.memory.edit_note(&job, now, &|note| note.pause_failed = true);
            self.jobs.revision += 1;
        }
    }

    pub(super) fn send_updates(&mut self) -> Vec<Request> {
        let check = |action: Action, job: &Job| {
            action.check(job, Circumstances { read_only: self.read_only, ..plain(&self.memory, job) })
        };
        let messages_failed = |job: &Job| {
            self.pacing.setback(&Read::Diagnosis(job.key.clone())).is_some_and(|setback| setback.failures >= 3)
        };
        let turns = self.activity.take_turns(&self.jobs, &check, &messages_failed, self.clock.now());
        turns
            .into_iter()
            .map(|(run, entry, job, action)| Request::update(self.track(Purpose::Update { run, entry }), &job, action))
            .collect()
    }
}

/// The circumstances of a console that may act, and is doing nothing else.
fn plain(memory: &Memory, job: &Job) -> Circumstances {
    Circumstances { read_only: false, hindsight: memory.hindsight(&job.key), under_way: None }
}
