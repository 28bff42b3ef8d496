//! The one object that a driver talks to. After each reply and each intent, and at [`Console::poll_timeout`],
//! a driver does this, in order:
//!
//! 1. It calls [`Console::poll`].
//! 2. It stores [`Console::take_writes`], so that a reload finds all that was sent.
//! 3. It sends the requests, and later gives each one's reply to [`Console::handle`].
//! 4. It takes events from [`Console::poll_event`] until there are none.

mod acting;
mod events;
mod notices;

use std::collections::VecDeque;

pub use events::Event;
use fastrand::Rng;
pub use notices::{Next, Notice};

use crate::{
    api::{Fault, Reply, Request, RequestId},
    job::{Action, Job, JobKey, ProjectId},
    list::{self, Listing, Orders},
    pipelines::{self, Pipelines},
    read::{Connections, Coverage, Freshness, Need, Pace, Place, Reader, Store},
    record::Write,
    run::{Plan, Runs},
    time::{Clock, Time},
};

/// Sorting in this many changed jobs takes a few milliseconds.
const MAX_UNSORTED: usize = 500;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub is_read_only: bool,
    pub coverage: Coverage,
    pub pace: Pace,
    pub connections: Connections,
    /// For jitter, and for the ids of runs.
    pub seed: u64,
}

/// What the user is looking at, beyond the paused jobs of their projects.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Subject {
    #[default]
    Jobs,
    Job(JobKey),
    Pipelines,
    Runs,
}

#[derive(Debug)]
pub struct Console {
    is_read_only: bool,
    clock: Clock,
    reader: Reader,
    runs: Runs,
    plan: Option<Plan>,
    chosen_projects: Vec<ProjectId>,
    /// The same, with each project once however it was named.
    projects: Vec<ProjectId>,
    subject: Subject,
    /// Kept from the first listing on.
    orders: Option<Orders>,
    events: VecDeque<Event>,
    /// The places of the last [`Event::Blind`], while they stay unread.
    known_blind: Vec<Place>,
    /// The last update was turned away by a sign-in proxy, which reads may not have shown yet.
    update_needs_sign_in: bool,
    last_request: RequestId,
}

impl Console {
    pub fn new(options: Options, now: Time) -> Self {
        let mut rng = Rng::with_seed(options.seed);
        Self {
            is_read_only: options.is_read_only,
            clock: Clock::new(now),
            reader: Reader::new(
                options.coverage,
                options.pace,
                options.connections,
                rng.fork(),
            ),
            runs: Runs::new(rng),
            plan: None,
            chosen_projects: Vec::new(),
            projects: Vec::new(),
            subject: Subject::default(),
            orders: None,
            events: VecDeque::new(),
            known_blind: Vec::new(),
            update_needs_sign_in: false,
            last_request: 0,
        }
    }

    /// The requests to send now. Updates come first.
    pub fn poll(&mut self, now: Time) -> Vec<Request> {
        self.clock.advance(now);
        self.clock.reset_alarm();
        self.list_projects();
        let mut next_id = || {
            self.last_request += 1;
            self.last_request
        };
        let Connections { total, updates } = self.reader.connections;
        let slots = updates.min(total.saturating_sub(self.reader.in_flight()));
        let effects = self
            .runs
            .poll(self.reader.store(), &self.clock, slots, &mut next_id);
        self.reader.wish(Need::Runs, effects.wishes);
        for job in &effects.failed_pauses {
            self.reader.mark_pause_failed(job, self.clock.now());
        }
        for (job, requested) in self.runs.unmarked_pauses(self.reader.store(), &self.clock) {
            self.reader.mark_paused_here(&job, requested);
        }
        self.plan
            .iter_mut()
            .for_each(|plan| plan.admit(self.reader.store(), &self.runs, self.is_read_only));
        self.reader.wish(
            Need::Plan,
            self.plan
                .as_ref()
                .map(|plan| plan.wishes(self.reader.store()))
                .unwrap_or_default(),
        );

        let mut requests = effects.updates;
        requests.extend(
            self.reader
                .poll(&self.clock, self.runs.in_flight(), next_id),
        );
        if self.store().jobs().moved_count() > MAX_UNSORTED {
            self.sort_in();
        }
        self.raise_events();
        requests
    }

    /// When to call [`Self::poll`] again, if nothing else happens first.
    pub fn poll_timeout(&self) -> Time {
        self.clock.alarm()
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn handle(&mut self, now: Time, id: RequestId, reply: Reply) {
        self.clock.advance(now);
        let update_sent = self.runs.sent_at(id);
        let Some(sent) = update_sent.or(self.reader.sent_at(id)) else {
            return;
        };
        if let Reply::Http {
            date: Some(date),
            status: 200,
            ..
        } = &reply
        {
            self.clock.observe(date, sent);
        }
        let body = reply.into_body();
        if update_sent.is_some() {
            self.update_needs_sign_in = body
                .as_ref()
                .is_err_and(|problem| problem.fault == Fault::SignInExpired);
            // The body of an update's reply is misleading, so the job is read instead.
            self.runs.handle(id, body.map(drop), self.clock.now());
        } else {
            self.reader.handle(id, body, &self.clock);
        }
    }

    /// Takes in a stored record, at the start or when another tab has written it.
    pub fn restore(&mut self, key: &str, record: &str) {
        self.runs.restore(key, record);
        self.reader.restore(key, record);
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        [self.reader.take_writes(), self.runs.take_writes()].concat()
    }

    pub fn set_projects(&mut self, projects: Vec<ProjectId>) {
        self.chosen_projects = projects;
        self.list_projects();
    }

    pub fn set_subject(&mut self, subject: Subject) {
        if self.subject != subject {
            self.reader.open(if let Subject::Job(key) = &subject {
                Some(key)
            } else {
                None
            });
            self.reader.wish(Need::Search, Vec::new());
            self.reader.wish(Need::Pipelines, Vec::new());
            self.reader.set_rows_in_view(Vec::new());
            self.subject = subject;
            self.list_projects();
        }
    }

    /// What a row shows of these jobs is read ahead of the others.
    pub fn set_rows_in_view(&mut self, jobs: Vec<JobKey>) {
        self.reader.set_rows_in_view(jobs);
    }

    pub fn set_pace(&mut self, pace: Pace) {
        self.reader.pace = pace;
    }

    pub fn set_connections(&mut self, connections: Connections) {
        self.reader.connections = connections;
    }

    /// The user asked for it, so everything on screen is read again whatever the back-off.
    pub fn refresh(&mut self, now: Time) {
        self.clock.advance(now);
        self.reader.refresh(self.clock.now(), true);
    }

    /// The network or the tab is back. Like [`Self::refresh`], but a wait that the service asked for holds.
    pub fn catch_up(&mut self, now: Time) {
        self.clock.advance(now);
        self.reader.refresh(self.clock.now(), false);
    }

    /// Beside the chosen projects, those are listed whose jobs a resume or the subject is about.
    fn list_projects(&mut self) {
        let (store, now) = (self.reader.store(), self.clock.now());
        let open = if let Subject::Job(key) = &self.subject {
            Some(key)
        } else {
            None
        };
        let planned = self
            .plan
            .iter()
            .filter(|plan| plan.action == Action::Resume)
            .flat_map(Plan::jobs);
        let is_listed = |run: &&crate::run::Run| {
            self.subject == Subject::Runs || (run.action == Action::Resume && run.has_waiting())
        };
        let in_runs = self
            .runs
            .all()
            .iter()
            .filter(is_listed)
            .flat_map(|run| run.jobs());
        let unsent = self.runs.unsent_resumes(store, now);
        let jobs = open
            .into_iter()
            .chain(planned)
            .chain(in_runs)
            .chain(unsent.iter().map(|(_, entry)| &entry.job));
        let mut listed = store.distinct(self.chosen_projects.iter());
        self.projects.clone_from(&listed);
        for project in jobs.map(JobKey::project) {
            if !listed.contains(project) {
                listed.push(project.clone());
            }
        }
        let is_needed = |job: &JobKey| {
            self.runs.under_way(job).is_some()
                || self
                    .plan
                    .iter()
                    .flat_map(Plan::jobs)
                    .any(|planned| planned == job)
        };
        self.reader.list_projects(listed, is_needed, now);
    }

    fn sort_in(&mut self) {
        let moved = self.reader.take_moved();
        if let Some(orders) = self.orders.as_mut().filter(|_| !moved.is_empty()) {
            orders.catch_up(self.reader.store().jobs(), moved);
        }
    }

    /// What the listing lacks is read from now on, until another is asked for or the subject changes.
    pub fn listing(&mut self, query: &list::Query) -> Listing {
        self.sort_in();
        let store = self.reader.store();
        let order = self
            .orders
            .get_or_insert_with(|| Orders::new(store.jobs()))
            .get(query.sort.column);
        let (listing, wishes) = Listing::new(
            store,
            &self.projects,
            query,
            order,
            self.clock.service_now(),
        );
        self.reader.wish(Need::Search, wishes);
        listing
    }

    /// What the figures lack is read from now on, until the subject changes.
    pub fn pipelines(&mut self, query: &pipelines::Query) -> Pipelines {
        let (pipelines, wishes) = Pipelines::new(
            self.reader.store(),
            &self.projects,
            query,
            self.clock.service_now(),
        );
        self.reader.wish(Need::Pipelines, wishes);
        pipelines
    }

    pub fn store(&self) -> &Store {
        self.reader.store()
    }

    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn service_now(&self) -> Time {
        self.clock.service_now()
    }

    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    pub fn projects(&self) -> &[ProjectId] {
        &self.projects
    }

    /// In the chosen projects.
    pub fn paused(&self) -> impl Iterator<Item = &Job> + Clone {
        self.store()
            .jobs()
            .paused()
            .filter(|job| self.projects.contains(job.key.project()))
    }

    pub fn freshness(&self, projects: &[ProjectId]) -> Freshness {
        self.store()
            .freshness(projects, self.reader.pace, self.clock.now())
    }

    /// The age of a live job's state, if it may no longer be right.
    pub fn staleness(&self, job: &Job) -> Option<chrono::TimeDelta> {
        self.store()
            .staleness(job, self.reader.pace, self.clock.now())
    }

    /// As of the last poll, everything that is wanted has been read or, at [`Pace::Once`], given up.
    pub fn is_idle(&self) -> bool {
        self.reader.is_idle()
    }
}
