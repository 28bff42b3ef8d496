//! What a job does with its workers: it finishes stages, or a work item fails until the job gives up.

use chrono::TimeDelta;

use crate::{Change, Event, Job, OnResume, Sdk, Simulator, State, traces};

/// Jobs call their dependency at different moments, this far apart at most.
const CALLS_WITHIN_SECONDS: usize = 180;

impl Simulator {
    pub(crate) fn begin_work(&mut self, index: usize) {
        self.plan_stage(index);
        self.plan_call(index);
    }

    fn plan_stage(&mut self, index: usize) {
        if let Some(takes) = self.jobs[index].stage_takes {
            self.appoint(index, takes, Event::FinishesStage);
        }
    }

    /// A stage whose work item is failing does not finish, and takes its time again.
    pub(crate) fn finish_stage(&mut self, index: usize) {
        let job = &mut self.jobs[index];
        if !job.is_failing {
            job.stages_done += 1;
            let is_last = job.stages_done >= job.stages;
            let text = format!("Finished operation F{}", job.stages_done);
            self.say(index, "BASIC", text);
            if is_last {
                return self.enter(index, State::Done);
            }
        }
        self.plan_stage(index);
    }

    pub(crate) fn take_down(&mut self, host: String) {
        self.hosts_down.insert(host);
        for index in 0..self.jobs.len() {
            self.plan_call(index);
        }
    }

    fn host_down_for(&self, job: &Job) -> Option<&String> {
        self.hosts_down.get(job.depends_on.as_ref()?)
    }

    fn plan_call(&mut self, index: usize) {
        let job = &self.jobs[index];
        if job.has_workers() && !job.is_failing && self.host_down_for(job).is_some() {
            let after = TimeDelta::seconds((1 + index * 37 % CALLS_WITHIN_SECONDS) as i64);
            self.jobs[index].is_failing = true;
            self.appoint(index, after, Event::CallsDependency);
        }
    }

    pub(crate) fn call_dependency(&mut self, index: usize) {
        let job = &self.jobs[index];
        let Some(host) = self.host_down_for(job) else {
            self.jobs[index].is_failing = false;
            self.jobs[index].failures = 0;
            return;
        };
        let error = match job.sdk {
            Sdk::Java => traces::java_refused(host, 4000 + index as u64),
            Sdk::Python => traces::python_refused(host),
            Sdk::Go => traces::go_status(host, 503),
        };
        self.fail_work_item(index, error, Event::CallsDependency);
    }

    /// What awaits a resumed job once its workers are up.
    pub(crate) fn meet_trouble(&mut self, index: usize) {
        let job = &self.jobs[index];
        let error = match &job.on_resume {
            _ if !job.was_resumed => return,
            _ if self.has_lost_its_files(job) => format!(
                "java.io.FileNotFoundException: gs://{}/staging/pipeline.jar",
                job.bucket()
            ),
            OnResume::Hits(error) => error.clone(),
            _ => return,
        };
        self.appoint(index, self.settings.transition, Event::KeepsFailing(error));
    }

    pub(crate) fn keep_failing(&mut self, index: usize, error: String) {
        self.fail_work_item(index, error.clone(), Event::KeepsFailing(error));
    }

    fn fail_work_item(&mut self, index: usize, error: String, retry: Event) {
        self.jobs[index].failures += 1;
        let failures = self.jobs[index].failures;
        let text = match failures {
            _ if self.settings.failures_are_alike => error,
            1 => traces::OUT_OF_MEMORY.into(),
            2 => traces::harness_crashed(0),
            3 => traces::LOST_CONTACT.into(),
            _ => error,
        };
        self.say(index, "ERROR", text);
        if failures < 4 {
            let gap = self
                .settings
                .failure_gap
                .unwrap_or(self.settings.transition / 4);
            return self.appoint(index, gap, retry);
        }
        let job = &mut self.jobs[index];
        job.pauses_itself = true;
        let next = if job.passes_limits() {
            State::Pausing
        } else {
            State::Failed
        };
        if next == State::Failed || self.settings.summarises_pauses {
            self.say(index, "ERROR", traces::FOURTH_FAILURE.into());
        }
        self.record(index, Change::GaveUp);
        self.enter(index, next);
    }
}
