//! A stand-in for the Dataflow service, for tests, benchmarks and the demo.
//!
//! It shares no code with the console, so that it is a second opinion. [`Simulator`] does no I/O and
//! reads no clock; [`Server`] puts one on a socket and in real time.

mod api;
mod call;
mod describe;
mod faults;
mod fields;
mod job;
mod latency;
mod launcher;
mod lifecycle;
mod machines;
mod options;
mod render;
pub mod scenario;
mod server;
mod settings;
mod state;
mod storage;
pub mod traces;
mod work;
mod world;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

pub use call::{Call, Response};
use chrono::{DateTime, Utc};
pub use faults::{Fault, Rule};
pub use fields::Mask;
pub use job::{Change, Job, Message, OnPause, OnResume, OptionPlace, Sdk, Shortage};
pub use latency::Latency;
pub use launcher::{Launch, Naming, Repair, Retries, Route};
pub use lifecycle::Event;
pub use machines::Pool;
pub use server::Server;
pub use settings::{OnShortage, PausedSort, SendsPausable, Settings, VcpuCount, WorkerSigns};
pub use state::State;
pub use storage::Bucket;
pub use world::Happening;

pub type Time = DateTime<Utc>;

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
    /// How many jobs can have machines at once. A pool that is not here has room for all.
    room: HashMap<Pool, usize>,
    hosts_down: HashSet<String>,
    latency_seed: u64,
    now: Time,
    jobs: Vec<Job>,
    by_id: HashMap<String, usize>,
    agenda: BTreeMap<(Time, u64), world::Appointment>,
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
        if self.jobs[index].has_workers() {
            self.begin_work(index);
        }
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
