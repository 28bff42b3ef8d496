//! A console, a simulator, the network between them and a browser's storage.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use dataflow_console_core::{
    Action, Console, Job, JobKey, ProjectId, Time,
    api::{REPLY_TIMEOUT, Reply, RequestId},
    list::{Address, Listing},
    run::{Outcome, RunId},
    time,
};
use dataflow_simulator::{self as sim, Call, Simulator};

const TICK: TimeDelta = TimeDelta::milliseconds(250);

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
    service.settings.latency = TimeDelta::milliseconds(50);
    jobs.into_iter().for_each(|job| service.add(job));
    service
}

pub fn numbered(count: usize, make: fn(&str) -> sim::Job) -> Vec<sim::Job> {
    (0..count).map(|number| make(&format!("j{number}"))).collect()
}

pub struct World {
    pub service: Simulator,
    pub console: Console,
    pub address: Address,
    pub storage: BTreeMap<String, String>,
    /// How far the user's clock is ahead of the service's.
    pub clock_error: TimeDelta,
    pub is_offline: bool,
    /// Like a page whose second wasm file has not come.
    pub reads_heads_only: bool,
    on_the_wire: Vec<(Time, RequestId, Reply)>,
    loads: u64,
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
        let (console, address) = (Console::new(service.now(), 0), Address::parse(address));
        let storage = BTreeMap::new();
        let mut world = Self {
            service,
            console,
            address,
            storage,
            clock_error: seconds(0),
            is_offline: false,
            reads_heads_only: false,
            on_the_wire: Vec::new(),
            loads: 0,
        };
        world.reload();
        world
    }

    pub fn reload(&mut self) {
        self.console.leave();
        self.store();
        self.loads += 1;
        self.console = Console::new(self.local_now(), self.loads);
        self.on_the_wire.clear();
        for (key, record) in &self.storage {
            self.console.restore(key, record);
        }
        self.console.show(&self.address);
    }

    pub fn go_to(&mut self, address: &str) {
        self.address = Address::parse(address);
        self.console.show(&self.address);
    }

    pub fn local_now(&self) -> Time {
        self.service.now() + self.clock_error
    }

    fn store(&mut self) {
        for write in self.console.take_writes() {
            match write.value {
                Some(value) => self.storage.insert(write.key, value),
                None => self.storage.remove(&write.key),
            };
        }
    }

    pub fn pump(&mut self) {
        let (poll, now) = (if self.reads_heads_only { Console::poll_heads } else { Console::poll }, self.local_now());
        let requests = poll(&mut self.console, now);
        self.store();
        for request in requests {
            let method = if request.body.is_some() { "PUT" } else { "GET" };
            let call = Call::new(method, &format!("/{}", request.url), &request.body.unwrap_or_default());
            let (delay, reply) =
                if self.is_offline { (TICK, Reply::Unreachable) } else { reply_to(self.service.handle(call)) };
            self.on_the_wire.push((self.service.now() + delay, request.id, reply));
        }
    }

    /// Moves on to the next reply or tick, but no further than `limit`.
    pub fn step(&mut self, tick: TimeDelta, limit: Time) {
        self.pump();
        let next_reply = self.on_the_wire.iter().map(|(due, ..)| *due).min();
        self.service.advance_to(next_reply.unwrap_or(limit).min(self.service.now() + tick).min(limit));
        let now = self.service.now();
        for (_, id, reply) in self.on_the_wire.extract_if(.., |(due, ..)| *due <= now).collect::<Vec<_>>() {
            let handle = if self.reads_heads_only { Console::handle_head } else { Console::handle };
            handle(&mut self.console, now + self.clock_error, id, reply);
        }
    }

    pub fn pass(&mut self, time: TimeDelta) {
        self.pass_with_tick(time, TICK);
    }

    pub fn pass_with_tick(&mut self, time: TimeDelta, tick: TimeDelta) {
        let end = self.service.now() + time;
        while self.service.now() < end {
            self.step(tick, end);
        }
        self.pump();
    }

    /// How long it took for the condition to hold.
    #[track_caller]
    pub fn until(&mut self, limit: TimeDelta, condition: impl Fn(&Self) -> bool) -> TimeDelta {
        let begin = self.service.now();
        while !condition(self) {
            assert!(self.service.now() < begin + limit, "the condition did not hold within {limit}");
            self.step(TICK, begin + limit);
        }
        self.service.now() - begin
    }

    /// The laptop's lid is closed: the service goes on, and the console does not.
    pub fn sleep(&mut self, time: TimeDelta) {
        self.service.advance(time);
    }

    pub fn key(&self, id: &str) -> JobKey {
        self.service.job(id).key().parse().unwrap()
    }

    pub fn find(&self, id: &str) -> Option<&Job> {
        self.console.jobs().iter().map(|(_, job)| job).find(|job| job.key.id() == id)
    }

    #[track_caller]
    pub fn job(&self, id: &str) -> &Job {
        self.find(id).unwrap_or_else(|| panic!("{id} is not listed"))
    }

    pub fn state(&self, id: &str) -> &str {
        self.job(id).state().label()
    }

    pub fn actions(&self, id: &str) -> Vec<Action> {
        Action::ALL.into_iter().filter(|action| self.console.check(*action, self.job(id)).is_ok()).collect()
    }

    pub fn remark(&self, id: &str) -> String {
        self.console.remark(self.job(id))
    }

    pub fn notices(&self) -> String {
        self.console.notices(self.address.projects_in_view()).into_iter().map(|notice| notice.text + "\n").collect()
    }

    pub fn listing(&mut self) -> Listing {
        self.console.listing(&self.address)
    }

    /// The ids of the rows for these parameters, in order.
    pub fn rows(&mut self, parameters: &str) -> Vec<String> {
        let address = Address { projects: self.address.projects.clone(), ..Address::parse(parameters) };
        let listing = self.console.listing(&address);
        listing.jobs().map(|id| self.console.jobs().get(id).unwrap().key.id().into()).collect()
    }

    pub fn propose(&mut self, action: Action, ids: &[&str]) {
        let ids: Vec<_> = ids.iter().map(|id| self.console.jobs().id(&self.job(id).key).unwrap()).collect();
        self.console.propose(action, &ids);
    }

    pub fn propose_all(&mut self, action: Action) {
        let ids: Vec<_> = self.listing().jobs().collect();
        self.console.propose(action, &ids);
    }

    pub fn planned(&self) -> Vec<String> {
        self.console.plan().unwrap().targets().iter().map(|target| target.job.id().into()).collect()
    }

    pub fn confirm(&mut self) -> RunId {
        let count = self.planned().len().to_string();
        self.console.confirm(&count, None).expect("the plan can be confirmed")
    }

    pub fn act(&mut self, action: Action, id: &str) -> RunId {
        self.propose(action, &[id]);
        self.confirm()
    }

    pub fn act_on_all(&mut self, action: Action) -> RunId {
        self.propose_all(action);
        self.confirm()
    }

    #[track_caller]
    pub fn finish(&mut self, run: RunId) -> String {
        self.until(hours(1), |world| world.console.run(run).unwrap().has_ended());
        self.pump();
        self.tally(run)
    }

    pub fn tally(&self, run: RunId) -> String {
        self.console.run(run).unwrap().tally()
    }

    pub fn outcome(&self, run: RunId, id: &str) -> Option<Outcome> {
        let run = self.console.run(run).unwrap();
        run.outcome(run.entries.iter().find(|entry| entry.job.id() == id).unwrap())
    }

    pub fn progress(&self, run: RunId, id: &str) -> String {
        let run = self.console.run(run).unwrap();
        self.console.progress(run, run.entries.iter().find(|entry| entry.job.id() == id).unwrap()).text
    }

    /// The ids of the jobs that got an update, in order.
    pub fn updated(&self) -> Vec<String> {
        self.service.updates().into_iter().map(|(path, _)| path.rsplit('/').next().unwrap().into()).collect()
    }

    pub fn calls(&self, pattern: &str) -> usize {
        self.service
            .calls
            .iter()
            .filter(|(call, _)| format!("{} {}", call.method, call.target).contains(pattern))
            .count()
    }

    /// Every job that the service lists is in the console in the same phase, and no other live one is.
    #[track_caller]
    pub fn assert_in_step(&self, context: &str) {
        let is_shown = |project: &str| self.address.projects.contains(&project.parse::<ProjectId>().unwrap());
        for truth in self.service.jobs().filter(|job| is_shown(&job.project)) {
            let seen = self
                .console
                .jobs()
                .find(&truth.key().parse().unwrap())
                .map(|job| (job.state().api_name().to_owned(), job.phase().since));
            assert_eq!(seen, Some((truth.state.name(), Some(truth.state_time))), "{} ({context})", truth.id);
        }
        let live = self.service.jobs().filter(|job| is_shown(&job.project) && !job.state.has_ended()).count();
        assert_eq!(self.console.jobs().live().count(), live, "{context}");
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
