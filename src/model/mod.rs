//! The core, and the state of the screen around it.

mod list;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use chrono::TimeDelta;
use dataflow_console_core::{
    Action, Console, Job, Time,
    config::Config,
    list::{Address, Screen, Selection},
    memory::Switch,
    run::{Run, RunId},
    text,
};
pub use list::{List, Viewport};

use crate::browser::{clock, notifications};

/// Finished runs stay in the progress panel until this many newer ones have come.
const MAX_FINISHED_IN_PANEL: usize = 2;

/// A key for a view that is told apart by some text.
pub fn key_of(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

pub struct Model {
    pub console: Console,
    pub config: Config,
    /// With the remembered or default projects filled in.
    pub address: Address,
    pub list: List,
    /// The runs in the progress panel.
    pub panel: Vec<RunId>,
    plan_is_for_selection: bool,
    pub is_help_open: bool,
    pub storage_failed: bool,
    pub notifications_refused: bool,
}

impl Model {
    pub fn new(config: Config, now: Time, seed: u64, read_stored: fn(&str) -> Option<String>) -> Self {
        let mut console = Console::new(now, seed);
        console.read_only = config.read_only;
        console.memory.restore_settings(read_stored);
        Self {
            console,
            config,
            address: Address::default(),
            list: List::default(),
            panel: Vec::new(),
            plan_is_for_selection: false,
            is_help_open: false,
            storage_failed: false,
            notifications_refused: false,
        }
    }

    pub fn restore(&mut self, stored: Vec<(String, String)>, now: Time) {
        for (key, record) in stored {
            self.console.restore(&key, &record);
        }
        self.panel = self.console.runs().iter().filter(|run| run.was_interrupted(now)).map(|run| run.id).collect();
    }

    pub fn go_to(&mut self, mut address: Address) {
        if address.projects.is_empty() {
            address.projects = self.console.memory.projects().unwrap_or(&self.config.projects).to_vec();
        }
        if let (true, Screen::Job(key)) = (address.projects.is_empty(), &address.screen) {
            address.projects.push(key.project().clone());
        }
        if address.screen != self.address.screen {
            self.dismiss();
        }
        self.console.show(&address);
        self.address = address;
    }

    pub fn refresh_list(&mut self) {
        if self.address.screen == Screen::List {
            self.list.refresh(&mut self.console, &self.address);
        }
    }

    pub fn propose_for_selection(&mut self, action: Action) {
        self.console.propose(action, &self.list.selection.jobs(&self.list.listing));
        self.plan_is_for_selection = true;
    }

    pub fn dismiss(&mut self) {
        self.console.dismiss();
        self.plan_is_for_selection = false;
    }

    pub fn confirm(&mut self, typed_count: &str, trial: Option<TimeDelta>) {
        let Some(run) = self.console.confirm(typed_count, trial) else { return };
        if std::mem::take(&mut self.plan_is_for_selection) {
            self.list.selection = Selection::default();
        }
        let mut finished = 0;
        self.panel.retain(|id| {
            let is_finished = self.console.run(*id).is_none_or(Run::has_ended);
            finished += usize::from(is_finished);
            !is_finished || finished <= MAX_FINISHED_IN_PANEL
        });
        self.panel.insert(0, run);
    }

    /// The job whose page is open, once it has been read.
    pub fn job(&self) -> Option<&Job> {
        self.console.jobs().find(&self.console.inspection()?.key)
    }

    pub fn href(&self, screen: Screen) -> String {
        self.address.with_screen(screen).href()
    }

    pub fn title(&self) -> String {
        let screen = match (&self.address.screen, self.job()) {
            (_, Some(job)) => format!("{} · ", text::clip(job.name(), 60)),
            (Screen::Activity, _) => "Activity · ".into(),
            _ => String::new(),
        };
        format!("{}{screen}Dataflow console", self.console.title_prefix(&self.address.projects))
    }

    pub fn uses_utc(&self) -> bool {
        self.console.memory.is_on(Switch::Utc)
    }

    /// The permission may have been taken back since the user opted in.
    pub fn notifies(&self) -> bool {
        self.console.memory.is_on(Switch::Notifications) && notifications::are_allowed()
    }

    pub fn exact(&self, time: Time) -> String {
        text::exact_time(time, clock::offset(time, self.uses_utc()))
    }

    pub fn relative(&self, time: Time) -> String {
        text::relative(time, self.console.service_now())
    }
}
