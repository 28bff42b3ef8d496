//! A stand-in for the Dataflow service, for tests, benchmarks and the demo.
//!
//! It shares no code with the console, so that it is a second opinion. [`Simulator`] does no I/O and
//! reads no clock; [`Server`] puts one on a socket and in real time.

mod api;
mod faults;
mod fields;
mod job;
mod latency;
mod lifecycle;
mod render;
pub mod scenario;
mod server;
mod storage;
pub mod traces;

use std::collections::{BTreeMap, HashMap, VecDeque};

pub use api::{Call, Response};
use chrono::{DateTime, TimeDelta, Utc};
pub use faults::{Fault, Rule};
pub use fields::Mask;
pub use job::{Job, Message, OnPause, OnResume, OptionPlace, Sdk, Shortage, State};
pub use latency::Latency;
pub use lifecycle::Event;
pub use server::Server;
pub use storage::Bucket;

pub type Time = DateTime<Utc>;

/// Where paused jobs stand in a list, which Google does not document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PausedSort {
    WithLive,
    /// Among the ended jobs, by the time of the pause.
    WithEnded,
    /// After the ended jobs, as a job with no end time might.
    Last,
}

/// Which replies carry `pausable: true`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SendsPausable {
    Never,
    OnGet,
    OnGetAndList,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub paused_sort: PausedSort,
    pub sends_pausable: SendsPausable,
    pub paused_time_counts_towards_ten_days: bool,
    pub max_page_size: usize,
    /// How long a job takes to react to an update, and then to get through PAUSING, CANCELLING or DRAINING.
    pub reaction: TimeDelta,
    pub transition: TimeDelta,
    pub latency: Latency,
    /// How long after the time that it carries a message can be read.
    pub message_lag: TimeDelta,
    /// Whether a job that pauses itself logs "failed 4 times", as one that fails does.
    pub summarises_pauses: bool,
    pub updates_per_minute: usize,
    pub reads_per_minute: usize,
    /// Regions that lists name in `failedLocation`.
    pub failed_regions: Vec<String>,
    pub keeps_calls: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            paused_sort: PausedSort::WithLive,
            sends_pausable: SendsPausable::OnGet,
            paused_time_counts_towards_ten_days: true,
            max_page_size: 1000,
            reaction: TimeDelta::milliseconds(300),
            transition: TimeDelta::seconds(4),
            latency: Latency::fixed(0),
            message_lag: TimeDelta::zero(),
            summarises_pauses: true,
            updates_per_minute: 60,
            reads_per_minute: 15_000,
            failed_regions: Vec::new(),
            keeps_calls: true,
        }
    }
}

#[derive(Debug, Default)]
pub struct Simulator {
    pub settings: Settings,
    /// The first rule that matches a call decides its fault.
    pub rules: Vec<Rule>,
    /// Every call so far, with the status of its reply.
    pub calls: Vec<(Call, u16)>,
    pub buckets: HashMap<String, Bucket>,
    /// The id of each project that also answers to a number.
    pub project_numbers: HashMap<String, String>,
    latency_seed: u64,
    now: Time,
    jobs: Vec<Job>,
    by_id: HashMap<String, usize>,
    agenda: BTreeMap<(Time, u64), lifecycle::Appointment>,
    appointments_made: u64,
    /// Each project's jobs in list order, until a job changes.
    sorted: HashMap<String, (PausedSort, Vec<usize>)>,
    recent_updates: VecDeque<Time>,
    recent_reads: VecDeque<Time>,
}

impl Simulator {
    pub fn new(now: Time) -> Self {
        Self {
            now,
            ..Self::default()
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// Ids are unique across projects here, so that a test can name a job by its id alone.
    pub fn add(&mut self, mut job: Job) {
        job.settle_times(self.now);
        let index = self.jobs.len();
        assert!(
            self.by_id.insert(job.id.clone(), index).is_none(),
            "two jobs have the id {}",
            job.id
        );
        self.sorted.remove(&job.project);
        self.jobs.push(job);
        self.plan_ahead(index);
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(|job| !job.is_purged)
    }

    /// Panics on an unknown id, which is a mistake in a test.
    pub fn job(&self, id: &str) -> &Job {
        &self.jobs[self.by_id[id]]
    }

    pub fn job_mut(&mut self, id: &str) -> &mut Job {
        self.sorted.clear();
        &mut self.jobs[self.by_id[id]]
    }

    /// The updates received, each as its path and body.
    pub fn updates(&self) -> Vec<(String, String)> {
        self.calls
            .iter()
            .filter(|(call, _)| call.method == "PUT")
            .map(|(call, _)| (call.target.clone(), call.body.clone()))
            .collect()
    }
}
