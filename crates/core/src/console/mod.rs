//! The one object that a driver talks to: intents go in, and reports come out. No report changes anything.
//!
//! After each reply and each intent, and at [`Console::poll_timeout`], a driver does this, in order:
//!
//! 1. It calls [`Console::poll`].
//! 2. It stores [`Console::take_writes`], so that whoever comes next finds all that was sent.
//! 3. It sends the requests, and later gives each one's reply to [`Console::handle`].
//! 4. It delivers [`Console::alert`], if there is one, and then calls [`Console::mark_told`].

mod intents;
mod job_report;
mod notices;
mod reports;
mod situation;

use std::sync::Arc;

use chrono::TimeDelta;
use fastrand::Rng;
pub use intents::{Focus, Proposal, Refresh, Screen};
pub use job_report::{JobReport, Pending};
pub use notices::{Next, Notice};
pub use reports::ProjectReport;
pub use situation::{Caveat, NextLoss, Situation};

use crate::{
    alerts::{Alert, Ledger, Sight},
    api::{Reply, Request, RequestId},
    job::{Action, JobKey, ProjectId},
    known::Fault,
    list::{Listing, SortedJobs},
    pipelines::Pipelines,
    read::{Connections, Coverage, Pace, Reader, Store, WantedBy},
    record::Write,
    run::{Plan, Role, Runs},
    time::{Clock, Throttle, Time, Timer},
};

/// Sorting in this many changed jobs takes a few milliseconds.
const MAX_UNSORTED: usize = 500;
/// The screen's rows take a look at every job, so the more there are, the more replies share one.
const REVIEW_GAP_FOR_EACH_JOB: TimeDelta = TimeDelta::microseconds(20);
const LONGEST_REVIEW_GAP: TimeDelta = TimeDelta::milliseconds(80);
/// The next alert takes a look at every paused job, and can wait longer.
const ALERTS_GAP: TimeDelta = TimeDelta::seconds(1);

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub is_read_only: bool,
    pub coverage: Coverage,
    /// Whether the driver delivers alerts. Without it there are none.
    pub has_alerts: bool,
    pub conditions: Conditions,
    /// For jitter, and for the ids of runs.
    pub seed: u64,
}

/// What the driver can do at present.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Conditions {
    pub pace: Pace,
    pub connections: Connections,
    pub role: Role,
}

#[derive(Debug)]
pub struct Console {
    is_read_only: bool,
    clock: Clock,
    wake_at: Time,
    reader: Reader,
    runs: Runs,
    plan: Option<Plan>,
    ledger: Option<Ledger>,
    alert: Option<Alert>,
    focus: Focus,
    /// Those of the focus, with each project once however it was named.
    projects: Vec<ProjectId>,
    /// Kept from the first listing on.
    sorted: Option<SortedJobs>,
    listing: Arc<Listing>,
    pipelines: Pipelines,
    /// A reply or an intent has come since those two were worked out.
    is_screen_outdated: bool,
    runs_throttle: Throttle,
    review_throttle: Throttle,
    alerts_throttle: Throttle,
    /// The last update was turned away by a sign-in proxy, which reads may not have shown yet.
    update_needs_sign_in: bool,
    last_request: RequestId,
}

impl Console {
    pub fn new(options: Options, now: Time) -> Self {
        let Conditions {
            pace,
            connections,
            role,
        } = options.conditions;
        let mut rng = Rng::with_seed(options.seed);
        Self {
            is_read_only: options.is_read_only,
            clock: Clock::new(now),
            wake_at: now,
            reader: Reader::new(options.coverage, pace, connections, rng.fork()),
            runs: Runs::new(role, rng),
            plan: None,
            ledger: options.has_alerts.then(Ledger::new),
            alert: None,
            focus: Focus::default(),
            projects: Vec::new(),
            sorted: None,
            listing: Arc::default(),
            pipelines: Pipelines::default(),
            is_screen_outdated: false,
            runs_throttle: Throttle::default(),
            review_throttle: Throttle::default(),
            alerts_throttle: Throttle::default(),
            update_needs_sign_in: false,
            last_request: 0,
        }
    }

    /// The requests to send now. Updates come first.
    pub fn poll(&mut self, now: Time) -> Vec<Request> {
        self.clock.advance(now);
        let mut timer = Timer::new(self.clock);
        self.list_projects();
        let mut requests = self.poll_runs(&mut timer);
        self.poll_plan();
        if self.store().jobs().moved_count() > MAX_UNSORTED {
            self.sort_in();
        }
        if let Some(own_timer) = self.review_throttle.begin(&mut timer) {
            self.review_screen();
            self.runs.drop_oldest(self.reader.store(), &self.clock);
            let gap = REVIEW_GAP_FOR_EACH_JOB * self.store().jobs().count() as i32;
            self.review_throttle
                .finish(&own_timer, gap.min(LONGEST_REVIEW_GAP), &mut timer);
        }
        if let Some(mut own_timer) = self.alerts_throttle.begin(&mut timer) {
            self.review_alerts(&mut own_timer);
            self.alerts_throttle
                .finish(&own_timer, ALERTS_GAP, &mut timer);
        }
        let next_id = || next_id(&mut self.last_request);
        requests.extend(self.reader.poll(&mut timer, self.runs.in_flight(), next_id));
        self.wake_at = timer.wake_at();
        requests
    }

    /// When to call [`Self::poll`] again, if nothing else happens first.
    pub fn poll_timeout(&self) -> Time {
        self.wake_at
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
        self.is_screen_outdated = true;
        self.runs_throttle.note_news();
        self.review_throttle.note_news();
        self.alerts_throttle.note_news();
        let body = reply.into_body();
        if update_sent.is_some() {
            self.update_needs_sign_in = body
                .as_ref()
                .is_err_and(|problem| problem.fault == Fault::SignInExpired);
            // The body of an update's reply is misleading, so the job is read instead.
            self.runs
                .handle(id, body.map(drop), self.reader.store(), &self.clock);
        } else {
            self.reader.handle(id, body, &self.clock);
        }
    }

    /// Takes in a stored record or its deletion, at the start or when another console has written it.
    pub fn restore(&mut self, key: &str, record: Option<&str>) {
        self.runs_throttle.hurry();
        self.review_throttle.hurry();
        self.alerts_throttle.hurry();
        self.runs.restore(key, record);
        self.reader.restore(key, record);
        if let Some(ledger) = &mut self.ledger {
            ledger.restore(key, record);
        }
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        let told = self
            .ledger
            .as_mut()
            .map(Ledger::take_writes)
            .unwrap_or_default();
        [self.reader.take_writes(), self.runs.take_writes(), told].concat()
    }

    fn store(&self) -> &Store {
        self.reader.store()
    }

    fn poll_runs(&mut self, timer: &mut Timer) -> Vec<Request> {
        let Some(mut own_timer) = self.runs_throttle.begin(timer) else {
            return Vec::new();
        };
        let Connections { total, updates } = self.reader.connections;
        let slots = updates.min(total.saturating_sub(self.reader.in_flight()));
        let next_id = || next_id(&mut self.last_request);
        let effects = self
            .runs
            .poll(self.reader.store(), &mut own_timer, slots, next_id);
        if effects.has_changed {
            self.runs_throttle.note_news();
            self.review_throttle.note_news();
            self.alerts_throttle.note_news();
        }
        self.runs_throttle.finish(&own_timer, effects.rest, timer);
        self.reader.want(WantedBy::Runs, effects.reads);
        for job in &effects.failed_pauses {
            self.reader.mark_pause_failed(job, self.clock.now());
        }
        for (job, requested) in self.runs.unmarked_pauses(self.reader.store(), &self.clock) {
            self.reader.mark_paused_here(&job, requested);
        }
        effects.updates
    }

    fn poll_plan(&mut self) {
        let store = self.reader.store();
        let wanted = self.plan.as_mut().map(|plan| {
            plan.admit(store, &self.runs, self.is_read_only);
            plan.wanted_reads(store, self.reader.pace != Pace::Once)
        });
        self.reader.want(WantedBy::Plan, wanted.unwrap_or_default());
    }

    /// Beside the chosen projects, those are listed whose jobs a resume or the screen is about.
    fn list_projects(&mut self) {
        let now = self.clock.now();
        let planned = self
            .plan
            .iter()
            .filter(|plan| plan.action == Action::Resume)
            .flat_map(Plan::jobs);
        let on_screen: Vec<&JobKey> = match &self.focus.screen {
            Screen::Job(key) => vec![key],
            Screen::Runs => self.runs.all().iter().flat_map(|run| run.jobs()).collect(),
            Screen::Jobs(query) => query.only.iter().flatten().collect(),
            Screen::None | Screen::Pipelines(_) => Vec::new(),
        };
        self.projects = self.reader.store().distinct(self.focus.projects.iter());
        let mut listed = self.projects.clone();
        for job in on_screen
            .into_iter()
            .chain(planned)
            .chain(self.runs.jobs_to_list(now))
        {
            if !listed.contains(job.project()) && listed.len() < 2 * crate::mistake::MAX_PROJECTS {
                listed.push(job.project().clone());
            }
        }
        let needed = || {
            let mut jobs = self.runs.jobs_in_hand();
            jobs.extend(self.plan.iter().flat_map(Plan::jobs));
            jobs
        };
        self.reader.list_projects(listed, needed, now);
    }

    fn sort_in(&mut self) {
        let moved = self.reader.take_moved();
        if let Some(sorted) = &mut self.sorted
            && !moved.is_empty()
        {
            sorted.catch_up(self.reader.store().jobs(), moved);
        }
    }

    /// Works out the screen's rows again, and asks for what they lack.
    fn review_screen(&mut self) {
        if !std::mem::take(&mut self.is_screen_outdated) {
            return;
        }
        if matches!(self.focus.screen, Screen::Jobs(_)) {
            self.sort_in();
        }
        let store = self.reader.store();
        let now = self.clock.service_now();
        let wanted = match &self.focus.screen {
            Screen::Jobs(query) => {
                let sorted = self
                    .sorted
                    .get_or_insert_with(|| SortedJobs::new(store.jobs()));
                let (listing, wanted) = Listing::new(
                    store,
                    &self.projects,
                    query,
                    sorted.get(query.sort.column),
                    now,
                );
                self.listing = Arc::new(listing);
                wanted
            }
            Screen::Pipelines(query) => {
                let (pipelines, wanted) = Pipelines::new(store, &self.projects, query, now);
                self.pipelines = pipelines;
                wanted
            }
            Screen::None | Screen::Job(_) | Screen::Runs => Vec::new(),
        };
        self.reader.want(WantedBy::Screen, wanted);
    }

    fn review_alerts(&mut self, timer: &mut Timer) {
        let Some(ledger) = &mut self.ledger else {
            return;
        };
        let sight = Sight {
            store: self.reader.store(),
            runs: &self.runs,
            projects: &self.projects,
        };
        let wanted = ledger.observe(sight, &self.clock);
        self.alert = ledger.next(sight, timer);
        self.reader.want(WantedBy::Alerts, wanted);
    }
}

fn next_id(last: &mut RequestId) -> RequestId {
    *last += 1;
    *last
}
