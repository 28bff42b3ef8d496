//! The core, and the state of the screen around it. Nothing here touches the browser.

mod address;
mod alerts;
mod list;
mod projects;
mod settings;
mod situation;
mod zone;

use std::collections::HashSet;

pub use address::{Address, Screen};
use dataflow_console_core::{
    Action, Console, Job, JobKey, ProjectId, Time,
    api::{Config, Reply, RequestId},
    console::{Options, Subject},
    list::{Item, Selection},
    pipelines::Pipelines,
    read::{Connections, Coverage, Pace},
    record::Write,
    run::{Run, RunId},
    text,
};
use list::List;
use settings::Settings;
pub use situation::{NextLoss, Situation};
pub use zone::{Moment, Zone};

pub struct Model {
    pub console: Console,
    pub config: Config,
    pub settings: Settings,
    /// With the user's own projects filled in.
    pub address: Address,
    /// The list of jobs as it was last seen.
    list_address: Address,
    pub list: List,
    pub pipelines: Pipelines,
    /// A reply or a new address has come since the list or the pipelines were worked out.
    is_outdated: bool,
    /// The runs whose progress shows on every screen, newest first.
    pub docked: Vec<RunId>,
    known_runs: HashSet<RunId>,
    plan_is_for_selection: bool,
    pub is_help_open: bool,
    pub storage_failed: bool,
    pub can_notify: bool,
    pub notifications_refused: bool,
}

impl Model {
    pub fn new(config: Config, now: Time, seed: u64) -> Self {
        let options = Options {
            is_read_only: config.read_only,
            coverage: Coverage::AllJobs,
            pace: Pace::Foreground,
            connections: Connections::HTTP1,
            seed,
        };
        Self {
            console: Console::new(options, now),
            config,
            settings: Settings::default(),
            address: Address::default(),
            list_address: Address::default(),
            list: List::default(),
            pipelines: Pipelines::default(),
            is_outdated: true,
            docked: Vec::new(),
            known_runs: HashSet::new(),
            plan_is_for_selection: false,
            is_help_open: false,
            storage_failed: false,
            can_notify: false,
            notifications_refused: false,
        }
    }

    pub fn restore(&mut self, key: &str, record: &str) {
        self.settings.restore(key, record);
        self.console.restore(key, record);
        self.dock_new_runs();
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        [self.settings.take_writes(), self.console.take_writes()].concat()
    }

    pub fn handle(&mut self, now: Time, id: RequestId, reply: Reply) {
        self.console.handle(now, id, reply);
        self.is_outdated = true;
    }

    pub fn go_to(&mut self, mut address: Address) {
        let own = if address.projects.is_empty() {
            self.own_projects().to_vec()
        } else {
            Vec::new()
        };
        let also = std::mem::take(&mut address.also);
        address.add_projects(own.into_iter().chain(also));
        if let (true, Screen::Job(key)) = (address.projects.is_empty(), &address.screen) {
            address.projects.push(key.project().clone());
        }
        if address.screen != self.address.screen {
            self.dismiss_plan();
        }
        self.console.set_projects(address.projects.clone());
        self.console.set_subject(match &address.screen {
            Screen::Jobs => Subject::Jobs,
            Screen::Job(key) => Subject::Job(key.clone()),
            Screen::Pipelines => Subject::Pipelines,
            Screen::Activity => Subject::Runs,
        });
        if address.screen == Screen::Jobs {
            self.list_address = address.with(|_| {});
        }
        self.list_address.projects.clone_from(&address.projects);
        (self.address, self.is_outdated) = (address, true);
    }

    pub fn list_address(&self) -> &Address {
        &self.list_address
    }

    /// Whether the address leads from another screen to the list as it was left.
    pub fn returns_to_jobs(&self, address: &Address) -> bool {
        self.address.screen != Screen::Jobs
            && address.screen == Screen::Jobs
            && address.jobs == self.list_address.jobs
    }

    /// Works out the rows of the screen again if they may have changed, and tells whether it did.
    pub fn refresh_screen(&mut self) -> bool {
        let is_outdated = std::mem::take(&mut self.is_outdated);
        match self.address.screen {
            Screen::Jobs if is_outdated => {
                self.list.replace(self.console.listing(&self.address.jobs))
            }
            Screen::Pipelines if is_outdated => {
                self.pipelines = self.console.pipelines(&self.address.pipelines)
            }
            _ => return false,
        }
        true
    }

    pub fn set_rows_in_view(&mut self, rows: &[Item]) {
        let (jobs, mut ids) = (
            self.console.store().jobs(),
            rows.iter().filter_map(|row| row.job()),
        );
        let keys = ids
            .clone()
            .filter_map(|id| Some(jobs.get(id)?.key.clone()))
            .collect();
        self.console.set_rows_in_view(keys);
        self.list.first_in_view = ids.next();
    }

    pub fn selected_jobs(&self) -> impl Iterator<Item = &Job> {
        self.list
            .selection
            .jobs(&self.list.listing)
            .filter_map(|id| self.console.store().jobs().get(id))
    }

    pub fn propose(&mut self, action: Action, jobs: Vec<JobKey>) {
        self.console.propose(action, jobs);
    }

    /// For jobs that were gathered by a search or a cause, which finds only what has been read.
    pub fn propose_found(&mut self, action: Action, jobs: Vec<JobKey>) {
        let is_unexplained = |job: &Job| job.diagnosis().is_none();
        let may_lack_some = self.list.listing.lacks_live_jobs
            || !self
                .console
                .freshness(self.console.projects())
                .has_all_paused
            || (action == Action::Resume
                && self.console.paused().any(is_unexplained)
                && !self.plan_is_for_selection);
        self.console.propose(action, jobs).may_be_incomplete = may_lack_some;
    }

    pub fn propose_for_selection(&mut self, action: Action) {
        self.plan_is_for_selection = true;
        self.propose_found(
            action,
            self.selected_jobs().map(|job| job.key.clone()).collect(),
        );
    }

    pub fn dismiss_plan(&mut self) {
        self.console.dismiss();
        self.plan_is_for_selection = false;
    }

    pub fn confirm_plan(&mut self, typed_count: &str) {
        if self.console.confirm(typed_count).is_none() {
            return;
        }
        if std::mem::take(&mut self.plan_is_for_selection) {
            self.list.selection = Selection::default();
        }
        self.list.keep_place();
        self.docked
            .retain(|id| !self.console.runs().get(*id).is_none_or(Run::has_ended));
        self.dock_new_runs();
    }

    fn dock_new_runs(&mut self) {
        for run in self.console.runs().all().iter().rev() {
            if self.known_runs.insert(run.id) && !run.has_ended() {
                self.docked.insert(0, run.id);
            }
        }
    }

    /// The job whose page is open, once it has been read.
    pub fn open_job(&self) -> Option<&Job> {
        let store = self.console.store();
        store.find(&store.open_job()?.key)
    }

    /// The projects whose state bears on the screen.
    pub fn projects_in_view(&self) -> &[ProjectId] {
        match &self.address.screen {
            Screen::Job(key) => std::slice::from_ref(key.project()),
            _ => self.console.projects(),
        }
    }

    pub fn title(&self) -> String {
        let projects = self.console.projects();
        let is_current =
            !self.console.freshness(projects).is_stale && self.console.notices(projects).is_empty();
        let warning = match (self.console.paused().count(), is_current) {
            (0, true) => String::new(),
            (0, false) => "(not current) ".into(),
            (paused, true) => format!("({paused} paused) "),
            (paused, false) => format!("({paused} paused, not current) "),
        };
        let screen = match (&self.address.screen, self.open_job()) {
            (_, Some(job)) => format!("{} · ", text::clip(job.name(), 60)),
            (Screen::Pipelines, _) => "Pipelines · ".into(),
            (Screen::Activity, _) => "Activity · ".into(),
            _ => String::new(),
        };
        format!("{warning}{screen}Dataflow console")
    }

    pub fn zone(&self) -> Zone {
        if self.settings.uses_utc() {
            Zone::Utc
        } else {
            Zone::Local
        }
    }

    /// For a time by the service's clock.
    pub fn moment(&self, time: Time) -> Moment {
        self.zone().moment(time, self.console.service_now())
    }
}
