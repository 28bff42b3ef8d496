//! The one object that a driver talks to.
//!
//! A driver calls [`Console::poll`] after each reply and intent and a few times a second, stores
//! [`Console::take_writes`], then sends the requests and reports each [`Console::handle`]d reply.

mod acting;
mod alerts;
mod heads;
mod notices;
mod progress;
mod replies;
mod schedule;
mod settled;
mod status;
mod traffic;

use std::collections::HashMap;

pub use alerts::Alert;
use fastrand::Rng;
pub use notices::{Next, Notice};
pub use progress::{Controls, Progress};
pub use status::{Freshness, Part};
use traffic::{InFlight, Purpose};

use crate::{
    Job, JobKey, ProjectId, State, Time,
    api::RequestId,
    cause::Evidence,
    inspect::Inspection,
    job::Phase,
    list::{Address, Listing, Orders, Screen},
    memory::{Memory, Write},
    run::{Activity, Plan},
    sync::{Cursor, Jobs, Pacing, Project},
    time::Clock,
};

/// A reading of a job's messages that has not reached its last page.
#[derive(Debug)]
struct Inquiry {
    phase: Phase,
    cursor: Cursor,
    evidence: Evidence,
}

#[derive(Debug)]
pub struct Console {
    pub memory: Memory,
    pub read_only: bool,
    /// A hidden tab reads less often.
    pub is_hidden: bool,
    /// For a one-off check, which has no use for the details of running jobs.
    pub reads_paused_only: bool,
    clock: Clock,
    opened: Time,
    /// [`Self::poll`] has not been called yet.
    reads_heads_only: bool,
    rng: Rng,
    jobs: Jobs,
    orders: Orders,
    /// The projects that the user chose. `projects` adds those that runs need.
    shown: Vec<ProjectId>,
    shows_activity: bool,
    has_warned_of_blindness: bool,
    projects: Vec<Project>,
    inspection: Option<Inspection>,
    inquiries: HashMap<JobKey, Inquiry>,
    /// Jobs whose details are being read without the options, as the service refused those.
    refuses_full_view: Vec<JobKey>,
    plan: Option<Plan>,
    activity: Activity,
    pacing: Pacing,
    refresh_asked: Time,
    /// The last update was turned away by a sign-in proxy, which reads may not have shown yet.
    update_needs_sign_in: bool,
    in_flight: Vec<InFlight>,
    last_request: RequestId,
}

impl Console {
    /// The seed is for jitter and for the ids of runs.
    pub fn new(now: Time, seed: u64) -> Self {
        let mut clock = Clock::default();
        clock.advance(now);
        Self {
            memory: Memory::default(),
            read_only: false,
            is_hidden: false,
            reads_paused_only: false,
            clock,
            opened: now,
            reads_heads_only: true,
            rng: Rng::with_seed(seed),
            jobs: Jobs::default(),
            orders: Orders::default(),
            shown: Vec::new(),
            shows_activity: false,
            has_warned_of_blindness: false,
            projects: Vec::new(),
            inspection: None,
            inquiries: HashMap::new(),
            refuses_full_view: Vec::new(),
            plan: None,
            activity: Activity::default(),
            pacing: Pacing::default(),
            refresh_asked: Time::default(),
            update_needs_sign_in: false,
            in_flight: Vec::new(),
            last_request: 0,
        }
    }

    /// Says what is on screen, and so what must be read.
    pub fn show(&mut self, address: &Address) {
        self.shown.clone_from(&address.projects);
        self.shows_activity = address.screen == Screen::Activity;
        let mut inspected = None;
        if let Screen::Job(key) = &address.screen {
            self.shown.push(key.project().clone());
            inspected = Some(key).filter(|key| key.is_addressable());
        }
        if self.inspection.as_ref().map(|inspection| &inspection.key) != inspected {
            self.inspection = inspected.cloned().map(Inspection::new);
        }
        self.watch_projects();
    }

    fn watch_projects(&mut self) {
        let planned = self.plan.iter().flat_map(Plan::targets).map(|target| target.job.project());
        let acted_on = self.activity.watched(self.clock.now()).map(|(_, entry)| entry.job.project());
        let listed = self.activity.runs.iter().filter(|_| self.shows_activity).flat_map(|run| &run.entries);
        let mut wanted: Vec<&ProjectId> = Vec::new();
        for project in self.shown.iter().chain(planned).chain(acted_on).chain(listed.map(|entry| entry.job.project())) {
            if !wanted.contains(&project) {
                wanted.push(project);
            }
        }
        if self.projects.iter().any(|project| !wanted.contains(&&project.id)) {
            self.projects.retain(|project| wanted.contains(&&project.id));
            self.jobs.remove_where(&|job| !wanted.contains(&job.key.project()));
            self.jobs.is_full = false;
            self.in_flight.retain(
                |request| !matches!(&request.purpose, Purpose::Read(read) if !wanted.contains(&read.project())),
            );
        }
        for project in wanted {
            if !self.projects.iter().any(|known| known.id == *project) {
                self.projects.push(Project::new(project.clone()));
            }
        }
    }

    /// Reads everything on screen again now: the user asked, or the network or the tab is back.
    pub fn refresh(&mut self, now: Time) {
        self.clock.advance(now);
        self.refresh_asked = self.clock.now();
        self.pacing.hurry(self.clock.now());
    }

    /// Takes in a stored record, at the start or when another tab has written it.
    pub fn restore(&mut self, key: &str, record: &str) {
        match key.strip_prefix("run:").and_then(|id| id.parse().ok()) {
            Some(id) => self.activity.restore(id, record, self.clock.now()),
            None => self.memory.restore(key, record, self.clock.now()),
        }
        self.jobs.revision += 1;
    }

    /// Store these before sending the requests of the same poll, so that a reload finds all that was sent.
    pub fn take_writes(&mut self) -> Vec<Write> {
        let mut writes = self.memory.take_writes();
        self.activity.drain_writes(&mut writes);
        writes
    }

    pub fn jobs(&self) -> &Jobs {
        &self.jobs
    }

    /// In the projects that the user chose.
    pub fn paused(&self) -> impl Iterator<Item = &Job> {
        self.jobs.live().filter(|job| *job.state() == State::Paused && self.shown.contains(job.key.project()))
    }

    pub fn inspection(&self) -> Option<&Inspection> {
        self.inspection.as_ref()
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn service_now(&self) -> Time {
        self.clock.service_now()
    }

    pub(crate) fn watched_projects(&self) -> impl Iterator<Item = &ProjectId> {
        self.projects.iter().map(|project| &project.id)
    }

    /// Changes whenever [`Self::listing`] may give another result for the same address.
    pub fn revision(&self) -> u64 {
        self.jobs.revision
    }

    pub fn listing(&mut self, address: &Address) -> Listing {
        self.orders.catch_up(&mut self.jobs);
        Listing::new(self, &address.projects, &address.query, self.orders.get(address.query.sort.column))
    }
}
