//! A simulated job, and the words to describe one in a test.

use chrono::TimeDelta;

use crate::Time;

/// In the order of the API's enum, whose numbers some clients send.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Unknown,
    Stopped,
    Running,
    Done,
    Failed,
    Cancelled,
    Updated,
    Draining,
    Drained,
    Pending,
    Cancelling,
    Queued,
    ResourceCleaningUp,
    Pausing,
    Paused,
}

impl State {
    pub const ALL: [Self; 15] = {
        use State::*;
        [
            Unknown,
            Stopped,
            Running,
            Done,
            Failed,
            Cancelled,
            Updated,
            Draining,
            Drained,
            Pending,
            Cancelling,
            Queued,
            ResourceCleaningUp,
            Pausing,
            Paused,
        ]
    };

    pub fn name(self) -> String {
        match self {
            Self::ResourceCleaningUp => "JOB_STATE_RESOURCE_CLEANING_UP".into(),
            one_word => format!("JOB_STATE_{one_word:?}").to_uppercase(),
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(
            self,
            Self::Done | Self::Failed | Self::Cancelled | Self::Updated | Self::Drained
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sdk {
    Java,
    Python,
    Go,
}

/// Where a job's service options show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OptionPlace {
    ServiceOptions,
    Experiments,
    CamelCaseArray,
    SnakeCaseArray,
    SnakeCaseString,
}

impl OptionPlace {
    pub const ALL: [Self; 5] = [
        Self::ServiceOptions,
        Self::Experiments,
        Self::CamelCaseArray,
        Self::SnakeCaseArray,
        Self::SnakeCaseString,
    ];
}

/// The ways in which the service says that a job got no machines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shortage {
    Stockout,
    Quota,
    InstanceQuota,
    InsufficientQuota,
    Unexplained,
}

impl Shortage {
    pub const ALL: [Self; 5] = [
        Self::Stockout,
        Self::Quota,
        Self::InstanceQuota,
        Self::InsufficientQuota,
        Self::Unexplained,
    ];
}

/// How a job gets out of PAUSING.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnPause {
    Pauses,
    Finishes,
    /// Back to RUNNING after a manual pause, FAILED after an automatic one.
    Fails,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OnResume {
    Runs,
    RunsShort(Shortage),
    /// A work item fails four times with this error.
    Hits(String),
}

#[derive(Debug, Clone)]
pub struct Message {
    pub time: Time,
    /// Without the `JOB_MESSAGE_` prefix.
    pub importance: &'static str,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Job {
    pub id: String,
    pub name: String,
    pub project: String,
    pub region: String,
    pub is_streaming: bool,
    pub sdk: Sdk,
    pub labels: Vec<(String, String)>,
    pub options: Vec<String>,
    pub option_place: OptionPlace,
    /// The pipeline's own options, such as the date that it works on.
    pub parameters: Vec<(String, String)>,
    /// `None` is the project's own bucket.
    pub temp_bucket: Option<String>,
    /// The names of the stages' steps, used in turn. With none, the simulator has its own.
    pub steps: Vec<String>,
    pub uses_shuffle: bool,
    pub vcpus: u32,
    pub stages: u32,
    pub stages_done: u32,
    pub state: State,
    pub created: Time,
    pub state_time: Time,
    pub requested: Option<State>,
    pub messages: Vec<Message>,
    /// Of the work item that is failing.
    pub failures: u32,
    pub pause_has_failed: bool,
    pub on_pause: OnPause,
    pub on_resume: OnResume,
    /// Answers 200 to an update and does nothing.
    pub ignores_updates: bool,
    /// The launch failed, so `JOB_VIEW_ALL` answers 400.
    pub launch_failed: bool,
    pub(crate) age: TimeDelta,
    pub(crate) time_in_state: TimeDelta,
    pub(crate) past: Vec<(TimeDelta, &'static str, String)>,
    pub(crate) time_run: TimeDelta,
    pub(crate) time_paused: TimeDelta,
    pub(crate) pauses_itself: bool,
    pub(crate) is_purged: bool,
    /// Rises with each change of state, which voids what was due in the state before.
    pub(crate) epoch: u32,
}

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
        (self.state, self.time_in_state) = (state, for_time);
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

    pub(crate) fn settle_times(&mut self, now: Time) {
        (self.created, self.state_time) = (now - self.age, now - self.time_in_state);
        self.time_run = if self.state == State::Running {
            TimeDelta::zero()
        } else {
            self.age - self.time_in_state
        };
        let past = self
            .past
            .drain(..)
            .map(|(before, importance, text)| Message {
                time: self.state_time - before,
                importance,
                text,
            });
        self.messages.extend(past);
        self.messages.sort_by_key(|message| message.time);
    }

    /// `None` without the option. A duration that is not understood counts as the default.
    pub(crate) fn pause_duration(&self) -> Option<TimeDelta> {
        let option = self
            .options
            .iter()
            .find(|option| option.split('=').next() == Some("pause_on_failure"))?;
        let value = option.rsplit(':').next().unwrap_or_default();
        let days = value
            .strip_suffix('d')
            .and_then(|days| days.parse::<u8>().ok())
            .map(|days| TimeDelta::days(days.into()));
        let hours = value
            .strip_suffix('h')
            .and_then(|hours| hours.parse::<u8>().ok())
            .map(|hours| TimeDelta::hours(hours.into()));
        Some(days.or(hours).unwrap_or(TimeDelta::days(7)))
    }

    pub(crate) fn wall_time(&self) -> Option<TimeDelta> {
        let seconds = self
            .options
            .iter()
            .find_map(|option| option.strip_prefix("max_workflow_runtime_walltime_seconds="));
        seconds?
            .parse::<u32>()
            .ok()
            .map(|seconds| TimeDelta::seconds(seconds.into()))
    }

    pub(crate) fn bucket(&self) -> String {
        self.temp_bucket
            .clone()
            .unwrap_or_else(|| format!("{}-dataflow", self.project.replace(':', "-")))
    }

    pub fn vcpu_seconds(&self, now: Time) -> i64 {
        let in_this_stay = if self.state == State::Running {
            now - self.state_time
        } else {
            TimeDelta::zero()
        };
        i64::from(self.vcpus) * (self.time_run + in_this_stay).num_seconds()
    }

    pub fn passes_limits(&self) -> bool {
        !self.is_streaming
            && self.uses_shuffle
            && self.pause_duration().is_some()
            && !self.pause_has_failed
    }

    /// `PROJECT/REGION/ID`.
    pub fn key(&self) -> String {
        format!("{}/{}/{}", self.project, self.region, self.id)
    }
}
