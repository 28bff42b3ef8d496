//! The core, and the state of the screen around it. Nothing here touches the browser.

mod address;
mod list;
mod notifications;
mod projects;
mod settings;
mod zone;

use std::collections::HashSet;

pub(crate) use address::{Address, Screen};
use dataflow_console_core::{
    Action, Console, JobKey, JobReport, Time,
    api::Config,
    console::{self, Conditions, Focus, Options, Proposal},
    list::{Item, Selection},
    read::{Connections, Coverage, Pace},
    record::Write,
    run::{Role, RunId},
    text,
};
use list::List;
pub(crate) use notifications::Notification;
use settings::Settings;
pub(crate) use zone::{Moment, Zone};

pub(crate) struct Model {
    pub console: Console,
    pub config: Config,
    pub settings: Settings,
    /// With the user's own projects filled in.
    pub address: Address,
    /// The list of jobs as it was last seen.
    list_address: Address,
    pub list: List,

    /// The runs whose progress shows on every screen, newest first.
    pub docked: Vec<RunId>,
    known_runs: HashSet<RunId>,
    plan_is_for_selection: bool,
}

impl Model {
    pub(crate) fn new(config: Config, has_alerts: bool, now: Time, seed: u64) -> Self {
        let options = Options {
            is_read_only: config.read_only,
            coverage: Coverage::AllJobs,
            has_alerts,
            conditions: Conditions {
                pace: Pace::Foreground,
                connections: Connections::HTTP1,
                role: Role::Onlooker,
            },
            seed,
        };
        Self {
            console: Console::new(options, now),
            config,
            settings: Settings::default(),
            address: Address::default(),
            list_address: Address::default(),
            list: List::default(),

            docked: Vec::new(),
            known_runs: HashSet::new(),
            plan_is_for_selection: false,
        }
    }

    pub(crate) fn restore(&mut self, key: &str, record: Option<&str>) {
        if let Some(record) = record {
            self.settings.restore(key, record);
        }
        self.console.restore(key, record);
        self.dock_new_runs();
    }

    pub(crate) fn take_writes(&mut self) -> Vec<Write> {
        [self.settings.take_writes(), self.console.take_writes()].concat()
    }

    pub(crate) fn go_to(&mut self, mut address: Address) {
        let own = if address.projects.is_empty() {
            self.own_projects().to_vec()
        } else {
            Vec::new()
        };
        let also = std::mem::take(&mut address.also);
        address.add_projects(own.into_iter().chain(also));
        if address.projects.is_empty()
            && let Screen::Job(key) = &address.screen
        {
            address.projects.push(key.project().clone());
        }
        if address.screen != self.address.screen {
            self.dismiss_plan();
        }
        let screen = match &address.screen {
            Screen::Jobs => console::Screen::Jobs(address.jobs.clone()),
            Screen::Job(key) => console::Screen::Job(key.clone()),
            Screen::Pipelines => console::Screen::Pipelines(address.pipelines.clone()),
            Screen::Activity => console::Screen::Runs,
        };
        self.console.look_at(Focus {
            projects: address.projects.clone(),
            screen,
        });
        if address.screen == Screen::Jobs {
            self.list_address = address.with(|_| {});
        }
        self.list_address.projects.clone_from(&address.projects);
        self.address = address;
    }

    pub(crate) fn list_address(&self) -> &Address {
        &self.list_address
    }

    /// Whether the address leads from another screen to the list as it was left.
    pub(crate) fn returns_to_jobs(&self, address: &Address) -> bool {
        self.address.screen != Screen::Jobs
            && address.screen == Screen::Jobs
            && address.jobs == self.list_address.jobs
    }

    /// The rows change only at a redraw, so that a click means the row that was on screen.
    pub(crate) fn take_listing(&mut self) {
        self.list.replace(self.console.listing());
    }

    pub(crate) fn set_rows_in_view(&mut self, rows: &[Item]) {
        let mut ids = rows.iter().filter_map(|row| row.job());
        let keys = ids
            .clone()
            .filter_map(|id| Some(self.console.row(id)?.key.clone()))
            .collect();
        self.console.set_rows_in_view(keys);
        self.list.first_in_view = ids.next();
    }

    pub(crate) fn selected_jobs(&self) -> impl Iterator<Item = JobReport<'_>> {
        self.list
            .selection
            .jobs(&self.list.listing)
            .filter_map(|id| self.console.row(id))
    }

    pub(crate) fn selected_keys(&self) -> Vec<JobKey> {
        self.selected_jobs().map(|job| job.key.clone()).collect()
    }

    pub(crate) fn propose_for_selection(&mut self, action: Action) {
        self.plan_is_for_selection = true;
        self.console
            .propose(Proposal::Found(action, self.selected_keys()));
    }

    pub(crate) fn dismiss_plan(&mut self) {
        self.console.dismiss();
        self.plan_is_for_selection = false;
    }

    pub(crate) fn confirm_plan(&mut self, typed_count: &str) {
        let Some(id) = self.console.confirm(typed_count) else {
            return;
        };
        if std::mem::take(&mut self.plan_is_for_selection) {
            self.list.selection = Selection::default();
        }
        self.list.keep_place();
        self.docked
            .retain(|id| self.console.run(*id).is_some_and(|run| !run.is_settled()));
        self.known_runs.insert(id);
        self.docked.insert(0, id);
    }

    fn dock_new_runs(&mut self) {
        for run in self.console.runs().rev() {
            if self.known_runs.insert(run.id) && !run.is_settled() {
                self.docked.insert(0, run.id);
            }
        }
    }

    /// The job whose page is open, once it has been read.
    pub(crate) fn open_job(&self) -> Option<JobReport<'_>> {
        self.console.job(&self.console.open_job()?.key).into_value()
    }

    pub(crate) fn title(&self) -> String {
        let is_current = !self.console.freshness().is_stale && self.console.notices().is_empty();
        let warning = match (self.console.paused().len(), is_current) {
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

    pub(crate) fn zone(&self) -> Zone {
        if self.settings.uses_utc() {
            Zone::Utc
        } else {
            Zone::Local
        }
    }

    /// For a time by the service's clock.
    pub(crate) fn moment(&self, time: Time) -> Moment {
        self.zone().moment(time, self.console.now())
    }
}
