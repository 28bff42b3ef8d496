//! A simulated job: all that is true of it, whether or not the API shows it.

use chrono::TimeDelta;

use crate::{Launch, State, Time};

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
    /// It stays RUNNING with only warnings, and fails after an hour.
    NeverGetsWorkers,
    /// A work item fails four times with this error.
    Hits(String),
}

/// Something that really happened to a job.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Entered(State),
    /// A work item failed for the fourth time.
    GaveUp,
    /// An update was accepted, and will have an effect. One that did not come by the API is a colleague's.
    Requested {
        state: State,
        by_api: bool,
    },
    /// It was refused machines. Nothing shows that yet.
    RanShort(Shortage),
    /// It logged a warning or an error about that.
    LoggedShortage,
    GotWorkers,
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
    /// Without one, the job shows only a few options, and nothing launches it again.
    pub launch: Option<Launch>,
    pub resource_hints: Vec<String>,
    /// Its work fails while this host is down.
    pub depends_on: Option<String>,
    /// With `None`, stages finish only when a test says so.
    pub stage_takes: Option<TimeDelta>,
    /// These two take the place of the settings of the same names.
    pub pausing_takes: Option<TimeDelta>,
    pub workers_take: Option<TimeDelta>,
    /// Since it was added, oldest first.
    pub history: Vec<(Time, Change)>,
    /// Machines are set aside for it, though they may still be starting.
    pub(crate) holds_machines: bool,
    pub(crate) was_resumed: bool,
    pub(crate) workers_since: Option<Time>,
    pub(crate) last_requested: Option<State>,
    /// A work item is being retried, because its dependency is down.
    pub(crate) is_failing: bool,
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
    pub(crate) fn settle_times(&mut self, now: Time) {
        self.created = now - self.age;
        self.state_time = now - self.time_in_state;
        self.holds_machines = matches!(self.state, State::Running | State::Pausing);
        self.workers_since = (self.state == State::Running).then_some(self.state_time);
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
    pub fn pause_duration(&self) -> Option<TimeDelta> {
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

    pub fn wall_time(&self) -> Option<TimeDelta> {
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
        let in_this_stay = now - self.workers_since.unwrap_or(now);
        i64::from(self.vcpus) * (self.time_run + in_this_stay).num_seconds()
    }

    pub fn has_workers(&self) -> bool {
        self.workers_since.is_some()
    }

    /// The kind of GPU or TPU, however it was asked for.
    pub fn accelerator(&self) -> Option<&str> {
        let mut requests = self.options.iter().chain(&self.resource_hints);
        let (_, rest) = requests.find_map(|text| text.split_once("accelerator=type:"))?;
        rest.split(';').next()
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
