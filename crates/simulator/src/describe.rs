//! The words to describe a job in a test.

use chrono::TimeDelta;

use crate::{Job, OnPause, OnResume, OptionPlace, Sdk, State, Time};

impl Job {
    /// A batch job in project `demo` that has run for an hour and passes the four limits.
    pub fn running(id: &str) -> Self {
        Self {
            id: id.into(),
            name: format!("job-{id}"),
            project: "demo".into(),
            region: "europe-west1".into(),
            is_streaming: false,
            sdk: Sdk::Java,
            labels: Vec::new(),
            options: vec!["pause_on_failure".into()],
            option_place: OptionPlace::ServiceOptions,
            parameters: Vec::new(),
            temp_bucket: None,
            steps: Vec::new(),
            uses_shuffle: true,
            vcpus: 16,
            stages: 6,
            stages_done: 2,
            state: State::Running,
            created: Time::default(),
            state_time: Time::default(),
            requested: None,
            messages: Vec::new(),
            failures: 0,
            pause_has_failed: false,
            on_pause: OnPause::Pauses,
            on_resume: OnResume::Runs,
            ignores_updates: false,
            launch_failed: false,
            age: TimeDelta::hours(1),
            time_in_state: TimeDelta::minutes(59),
            past: Vec::new(),
            time_run: TimeDelta::zero(),
            time_paused: TimeDelta::zero(),
            pauses_itself: false,
            is_purged: false,
            epoch: 0,
            launch: None,
            resource_hints: Vec::new(),
            depends_on: None,
            stage_takes: None,
            pausing_takes: None,
            workers_take: None,
            history: Vec::new(),
            holds_machines: false,
            was_resumed: false,
            workers_since: None,
            last_requested: None,
            is_failing: false,
        }
    }

    /// Paused by hand ten minutes ago.
    pub fn paused(id: &str) -> Self {
        Self::running(id).in_state(State::Paused, TimeDelta::minutes(10))
    }

    pub fn streaming(id: &str) -> Self {
        Self {
            is_streaming: true,
            options: Vec::new(),
            stages_done: 0,
            ..Self::running(id)
        }
    }

    pub fn in_state(mut self, state: State, for_time: TimeDelta) -> Self {
        self.state = state;
        self.time_in_state = for_time;
        self.age = self.age.max(for_time + TimeDelta::minutes(50));
        if state == State::Done {
            self.stages_done = self.stages;
        }
        self
    }

    pub fn aged(self, age: TimeDelta) -> Self {
        let time_in_state = if self.state == State::Running {
            age
        } else {
            self.time_in_state.min(age)
        };
        Self {
            age,
            time_in_state,
            ..self
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    pub fn at(self, project: &str, region: &str) -> Self {
        Self {
            project: project.into(),
            region: region.into(),
            ..self
        }
    }

    pub fn labelled(mut self, key: &str, value: &str) -> Self {
        self.labels.push((key.into(), value.into()));
        self
    }

    pub fn with_options(self, options: &[&str]) -> Self {
        Self {
            options: options.iter().map(|option| option.to_string()).collect(),
            ..self
        }
    }

    pub fn with_parameter(mut self, name: &str, value: &str) -> Self {
        self.parameters.push((name.into(), value.into()));
        self
    }

    pub fn with_bucket(self, bucket: &str) -> Self {
        Self {
            temp_bucket: Some(bucket.into()),
            ..self
        }
    }

    /// Launched with `pause_on_failure=pause_duration:<duration>`.
    pub fn lasting(self, duration: &str) -> Self {
        self.with_options(&[&format!("pause_on_failure=pause_duration:{duration}")])
    }

    /// It asks for this GPU or TPU by a service option.
    pub fn with_accelerator(mut self, kind: &str) -> Self {
        let option = format!("worker_accelerator=type:{kind};count:1;install-nvidia-driver");
        self.options.push(option);
        self
    }

    /// It asks for this GPU or TPU by a resource hint.
    pub fn with_accelerator_hint(mut self, kind: &str) -> Self {
        let hint = format!("accelerator=type:{kind};count:1;install-nvidia-driver");
        self.resource_hints.push(hint);
        self
    }

    pub fn depending_on(mut self, host: &str) -> Self {
        self.depends_on = Some(host.into());
        self
    }

    /// It finishes a stage in this time, while it has workers and nothing fails.
    pub fn working(mut self, stage_takes: TimeDelta) -> Self {
        self.stage_takes = Some(stage_takes);
        self
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// A message from this long before the job entered its state.
    pub fn said(mut self, before: TimeDelta, importance: &'static str, text: &str) -> Self {
        self.past.push((before, importance, text.into()));
        self
    }

    /// Four failures of a work item led to the job's state.
    pub fn after_failing(self, error: &str) -> Self {
        self.failed_earlier(TimeDelta::zero(), error)
    }

    pub fn failed_earlier(self, before: TimeDelta, error: &str) -> Self {
        let minutes = |count| before + TimeDelta::minutes(count);
        let job = (3..7).fold(self, |job, minute| {
            job.said(minutes(minute), "ERROR", error)
        });
        job.said(minutes(2), "ERROR", crate::traces::FOURTH_FAILURE)
    }
}
