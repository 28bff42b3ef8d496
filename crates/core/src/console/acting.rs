//! From a click to the wire: checks, plans, confirmation and progress.

use chrono::TimeDelta;

use super::{Console, Purpose};
use crate::{
    Action, Job, JobKey, State,
    action::{Blocked, Circumstances},
    api::Request,
    job::limits::{self, Checklist},
    run::{Entry, Outcome, Plan, Run, RunId, Step, Tone},
    sync::{JobId, Read},
    text,
};

/// How an entry of a run stands, in words.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub tone: Tone,
    pub text: String,
}

impl Console {
    pub fn check(&self, action: Action, job: &Job) -> Result<(), Blocked> {
        // Most jobs have ended, and need no look into the runs or the notes.
        if !job.state().is_live() {
            return Err(Blocked::Ended);
        }
        let (hindsight, under_way) = (self.memory.hindsight(&job.key), self.activity.under_way(&job.key));
        action.check(job, Circumstances { read_only: self.read_only, hindsight, under_way })
    }

    /// Whether the job itself allows the action, whatever this console may do or is doing.
    pub fn passes_limits(&self, action: Action, job: &Job) -> bool {
        action
            .check(job, Circumstances { read_only: false, hindsight: self.memory.hindsight(&job.key), under_way: None })
            .is_ok()
    }

    pub fn limits(&self, job: &Job) -> Checklist {
        limits::check(job, self.memory.hindsight(&job.key))
    }

    pub fn under_way(&self, job: &JobKey) -> Option<Action> {
        self.activity.under_way(job)
    }

    /// The plan that is waiting for the user's confirmation.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    pub fn propose(&mut self, action: Action, ids: &[JobId]) {
        let jobs = ids.iter().filter_map(|id| self.jobs.get(*id));
        let mut candidates =
            jobs.map(|job| self.check(action, job).map(|()| job).map_err(|reason| (&job.key, job.name(), reason)));
        self.plan = Some(Plan::new(action, &mut candidates));
    }

    /// Whether a plan made from the run would miss none of its jobs for not having read them yet.
    pub fn can_plan_from(&self, run: &Run) -> bool {
        !self.read_only
            && run
                .entries
                .iter()
                .all(|entry| self.jobs.id(&entry.job).is_some() || self.has_heard_from(entry.job.project()))
    }

    pub fn propose_retry(&mut self, run: RunId) {
        self.plan = self.run(run).map(|run| self.plan_from(run.action, &mut run.failures(), &|_, _| Ok(())));
    }

    /// "Resume these": the jobs that a run paused, if they are still in that same pause.
    pub fn propose_resume(&mut self, run: RunId) {
        let same_pause = |entry: &Entry, job: &Job| entry.check_same_pause(job, &self.clock);
        let run = self.run(run).filter(|run| run.action == Action::Pause);
        self.plan = run.map(|run| self.plan_from(Action::Resume, &mut run.entries.iter(), &same_pause));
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

    pub fn progress(&self, run: &Run, entry: &Entry) -> Progress {
        let job = self.jobs.find(&entry.job);
        let verb = run.action.verb();
        let outcome = run.outcome(entry);
        let summary = match (outcome, entry.step, job) {
            (Some(outcome), ..) => outcome.describe(run.action),
            (_, Step::Waiting, _) => "Waiting for its turn.".into(),
            (_, Step::InDoubt, _) => "The reply was lost, so the job is being read.".into(),
            (_, Step::Following, Some(job)) => format!("{verb} requested. State: {}.", job.state().label()),
            _ => format!("{verb} requested."),
        };
        let is_explained = |job: &&Job| {
            matches!(
                (outcome, job.state()),
                (Some(Outcome::Failed), State::Failed) | (Some(Outcome::PausedAgain), State::Paused)
            )
        };
        let detail = match job.filter(is_explained).and_then(Job::diagnosis) {
            Some(diagnosis) => diagnosis.headline(),
            None => entry.detail.clone(),
        };
        Progress {
            tone: outcome.map_or(Tone::Busy, Outcome::tone),
            text: format!("{summary} {detail}").trim_end().into(),
        }
    }

    /// Why a run's remaining updates are not going out.
    pub fn holdup(&self, run: &Run) -> Option<String> {
        if !run.is_sending() {
            return None;
        }
        if let Some((entry, end)) = run.trial() {
            let left = end.map(|end| format!(" for another {}", text::span(end - self.clock.now())));
            return Some(format!("Watching {}{} before resuming the rest.", entry.name, left.unwrap_or_default()));
        }
        let wait = self.quota_wait(0);
        (!wait.is_zero()).then(|| format!("Keeping to the update quota: about {} to go.", text::span(wait)))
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
            action.check(
                job,
                Circumstances {
                    read_only: self.read_only,
                    hindsight: self.memory.hindsight(&job.key),
                    under_way: None,
                },
            )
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
