//! A browser's tabs and storage, a simulator, and the network between them.
//!
//! Time jumps from one reply or timeout to the next, so a rule that fails to ask for its wake-up fails its test.

mod user;

use std::collections::BTreeMap;

use chrono::TimeDelta;
pub use dataflow_console_core::wording::{self, Describe, Label};
use dataflow_console_core::{
    Console, ProjectId, Time,
    alerts::Alert,
    api::{Method, REPLY_TIMEOUT, Reply, RequestId},
    console::{Conditions, Focus, Options, Screen},
    list::Query,
    read::{Connections, Coverage, Pace},
    run::Role,
    time,
};
use dataflow_simulator::{self as sim, Call, Latency, Simulator};

/// How long a write to storage takes to reach another tab.
const STORAGE_DELAY: TimeDelta = TimeDelta::milliseconds(30);
pub const PAGE: Options = options(Coverage::AllJobs, Pace::Foreground, Connections::HTTP1);

pub const fn options(coverage: Coverage, pace: Pace, connections: Connections) -> Options {
    Options {
        is_read_only: false,
        coverage,
        has_alerts: true,
        conditions: Conditions {
            pace,
            connections,
            role: Role::Onlooker,
        },
        seed: 0,
    }
}

pub const fn seconds(count: i64) -> TimeDelta {
    TimeDelta::seconds(count)
}

pub const fn minutes(count: i64) -> TimeDelta {
    TimeDelta::minutes(count)
}

pub const fn hours(count: i64) -> TimeDelta {
    TimeDelta::hours(count)
}

pub fn start() -> Time {
    time::parse("2027-03-26T12:00:00Z").unwrap()
}

pub fn service(jobs: impl IntoIterator<Item = sim::Job>) -> Simulator {
    let mut service = Simulator::new(start());
    service.settings.latency = Latency::fixed(50);
    jobs.into_iter().for_each(|job| service.add(job));
    service
}

pub fn numbered(count: usize, make: fn(&str) -> sim::Job) -> Vec<sim::Job> {
    (0..count)
        .map(|number| make(&format!("j{number}")))
        .collect()
}

pub struct Tab {
    pub console: Console,
    on_the_wire: Vec<(Time, RequestId, Reply)>,
    /// Other tabs' writes, each with when it arrives.
    inbox: Vec<(Time, String, Option<String>)>,
    conditions: Conditions,
}

/// It derefs to the tab that the user is in.
pub struct World {
    pub service: Simulator,
    pub tabs: Vec<Tab>,
    pub options: Options,
    address: String,
    pub storage: BTreeMap<String, String>,
    /// Of all tabs.
    pub alerts: Vec<Alert>,
    pub delivers_alerts: bool,
    /// How far the user's clock is ahead of the service's.
    pub clock_error: TimeDelta,
    pub is_offline: bool,
    /// The console is woken no more often than this, as a hidden tab's timers are.
    pub timer_gap: TimeDelta,
}

impl std::ops::Deref for World {
    type Target = Tab;

    fn deref(&self) -> &Tab {
        &self.tabs[0]
    }
}

impl std::ops::DerefMut for World {
    fn deref_mut(&mut self) -> &mut Tab {
        &mut self.tabs[0]
    }
}

fn parameters(address: &str) -> impl Iterator<Item = (String, String)> {
    address
        .split(['?', '#'])
        .flat_map(|part| form_urlencoded::parse(part.as_bytes()).into_owned())
}

pub fn query(address: &str) -> Query {
    let mut query = Query::default();
    parameters(address).for_each(|(name, value)| query.set(&name, &value).unwrap());
    query
}

/// `?project=project-1,project-2,…`, for what the simulator generates.
pub fn generated_projects(count: usize) -> String {
    (1..=count).fold("?project=".into(), |address, number| {
        format!("{address}project-{number},")
    })
}

impl World {
    /// The list of project `demo`, once it has been read.
    pub fn with(jobs: impl IntoIterator<Item = sim::Job>) -> Self {
        Self::open(service(jobs), "?project=demo")
    }

    pub fn open(service: Simulator, address: &str) -> Self {
        let mut world = Self::unopened(service, address);
        world.pass(seconds(3));
        world
    }

    pub fn unopened(service: Simulator, address: &str) -> Self {
        Self::driven(service, address, PAGE)
    }

    pub fn driven(service: Simulator, address: &str, options: Options) -> Self {
        let mut world = Self {
            service,
            tabs: Vec::new(),
            options,
            address: address.into(),
            storage: BTreeMap::new(),
            alerts: Vec::new(),
            delivers_alerts: true,
            clock_error: seconds(0),
            is_offline: false,
            timer_gap: seconds(0),
        };
        world.open_tab();
        world
    }

    /// The new tab is the one that the user is in.
    pub fn open_tab(&mut self) {
        self.options.seed += 1;
        let mut console = Console::new(self.options, self.local_now());
        self.storage
            .iter()
            .for_each(|(key, record)| console.restore(key, Some(record)));
        self.tabs.insert(
            0,
            Tab {
                console,
                on_the_wire: Vec::new(),
                inbox: Vec::new(),
                conditions: self.options.conditions,
            },
        );
        self.go_to(&self.address.clone());
    }

    pub fn switch_tab(&mut self) {
        self.tabs.rotate_left(1);
    }

    pub fn close_tab(&mut self) {
        self.tabs.remove(0);
    }

    pub fn reload(&mut self) {
        self.close_tab();
        self.open_tab();
    }

    pub fn go_to(&mut self, address: &str) {
        self.address = address.into();
        let mut focus = Focus {
            projects: Vec::new(),
            screen: Screen::Jobs(query(address)),
        };
        for (name, value) in parameters(address) {
            match (name.as_str(), value.as_str()) {
                ("project", _) => focus
                    .projects
                    .extend(ProjectId::parse_list(&value).unwrap()),
                ("job", _) => focus.screen = Screen::Job(value.parse().unwrap()),
                ("view", "activity") => focus.screen = Screen::Runs,
                ("view", "none") => focus.screen = Screen::None,
                ("view", _) => focus.screen = Screen::Pipelines(Default::default()),
                _ => {}
            }
        }
        self.console.look_at(focus);
    }

    /// With the same projects, and its rows worked out anew.
    pub fn look_at(&mut self, screen: Screen) {
        let projects = parameters(&self.address).filter(|(name, _)| name == "project");
        let projects: Vec<ProjectId> = projects
            .flat_map(|(_, value)| ProjectId::parse_list(&value).unwrap())
            .collect();
        for screen in [Screen::None, screen] {
            self.console.look_at(Focus {
                projects: projects.clone(),
                screen,
            });
        }
    }

    pub fn set_pace(&mut self, pace: Pace) {
        let tab = &mut self.tabs[0];
        tab.conditions.pace = pace;
        tab.console.set_conditions(tab.conditions);
    }

    /// As a Web Lock goes to one of the tabs that ask for it, which then reads the storage again.
    fn pass_lock(&mut self, index: usize) {
        let is_taken = self
            .tabs
            .iter()
            .any(|tab| tab.conditions.role == Role::Sender);
        let tab = &mut self.tabs[index];
        match (tab.conditions.role, tab.console.needs_sender()) {
            (Role::Sender, false) => tab.conditions.role = Role::Onlooker,
            (Role::Onlooker, true) if !is_taken => {
                tab.inbox.clear();
                self.storage
                    .iter()
                    .for_each(|(key, record)| tab.console.restore(key, Some(record)));
                tab.conditions.role = Role::Sender;
            }
            _ => {}
        }
        tab.console.set_conditions(tab.conditions);
    }

    pub fn local_now(&self) -> Time {
        self.service.now() + self.clock_error
    }

    fn store(&mut self, tab: usize) {
        let arrival = self.service.now() + STORAGE_DELAY;
        for write in self.tabs[tab].console.take_writes() {
            for (_, other) in self
                .tabs
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| *index != tab)
            {
                other
                    .inbox
                    .push((arrival, write.key.clone(), write.value.clone()));
            }
            match write.value {
                Some(value) => self.storage.insert(write.key, value),
                None => self.storage.remove(&write.key),
            };
        }
    }

    pub fn pump(&mut self) {
        let now = self.local_now();
        for tab in 0..self.tabs.len() {
            self.store(tab);
            self.pass_lock(tab);
            let console = &mut self.tabs[tab].console;
            let mut requests = console.poll(now);
            while self.delivers_alerts
                && let Some(alert) = console.alert().cloned()
            {
                assert_ne!(
                    self.alerts
                        .iter()
                        .rev()
                        .take(5)
                        .filter(|told| **told == alert)
                        .count(),
                    5,
                    "{alert:?} comes again and again"
                );
                console.mark_told(&alert);
                self.alerts.push(alert);
                requests.extend(console.poll(now));
            }
            self.store(tab);
            let tab = &mut self.tabs[tab];
            for request in requests {
                let target = format!("/{}", request.call.target);
                let call = match &request.call.method {
                    Method::Get => Call::new("GET", &target, ""),
                    Method::Put(body) => Call::new("PUT", &target, body),
                };
                let (delay, reply) = if self.is_offline {
                    (seconds(1) / 4, Reply::Unreachable)
                } else {
                    reply_to(self.service.handle(call))
                };
                tab.on_the_wire
                    .push((self.service.now() + delay, request.id, reply));
            }
            assert!(
                tab.on_the_wire.len() <= tab.conditions.connections.total,
                "more calls than connections"
            );
            assert!(
                tab.console.poll_timeout() > now,
                "the console asks to be woken in the past"
            );
        }
    }

    /// Moves on to the next reply or timeout, but no further than `limit`.
    pub fn step(&mut self, limit: Time) {
        self.pump();
        let earliest_timer = self.service.now() + self.timer_gap;
        let wakes = self.tabs.iter().flat_map(|tab| {
            let timeout = (tab.console.poll_timeout() - self.clock_error).max(earliest_timer);
            tab.on_the_wire
                .iter()
                .map(|(due, ..)| *due)
                .chain(tab.inbox.iter().map(|(due, ..)| *due))
                .chain([timeout])
        });
        let next = wakes.min().unwrap_or(limit).min(limit);
        self.service.advance_to(next);
        let now = self.service.now();
        for tab in &mut self.tabs {
            for (_, key, record) in tab.inbox.extract_if(.., |(due, ..)| *due <= now) {
                tab.console.restore(&key, record.as_deref());
            }
            for (_, id, reply) in tab.on_the_wire.extract_if(.., |(due, ..)| *due <= now) {
                tab.console.handle(now + self.clock_error, id, reply);
            }
        }
    }

    pub fn pass(&mut self, time: TimeDelta) {
        let end = self.service.now() + time;
        while self.service.now() < end {
            self.step(end);
        }
        self.pump();
    }

    /// How long it took for the condition to hold.
    #[track_caller]
    pub fn until(&mut self, limit: TimeDelta, condition: impl Fn(&mut Self) -> bool) -> TimeDelta {
        let begin = self.service.now();
        loop {
            self.pump();
            if condition(self) {
                return self.service.now() - begin;
            }
            assert!(
                self.service.now() < begin + limit,
                "the condition did not hold within {limit}"
            );
            self.step(begin + limit);
        }
    }

    /// The laptop's lid is closed: the service goes on, and the console does not.
    pub fn sleep(&mut self, time: TimeDelta) {
        self.service.advance(time);
    }
}

fn reply_to(response: sim::Response) -> (TimeDelta, Reply) {
    let timeout = TimeDelta::from_std(REPLY_TIMEOUT).unwrap();
    let header = |name| response.header(name).map(String::from);
    match response.delay.filter(|delay| *delay < timeout) {
        None => (timeout, Reply::TimedOut),
        Some(delay) if response.status == 302 => (delay, Reply::Redirected),
        Some(delay) => (
            delay,
            Reply::Http {
                status: response.status,
                date: header("date"),
                retry_after: header("retry-after"),
                body: response.body,
            },
        ),
    }
}
