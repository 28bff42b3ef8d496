//! Where the product runs: a browser with its tabs, or the watcher's machine. Each has storage and a network.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use dataflow_simulator::{Call, Simulator, Time};
use fastrand::Rng;

use crate::{
    judge::{Judge, Receipt},
    product::{Program, Ticket, reply_timeout},
    seen::{Alert, Answer, Role},
};

/// How long a write to storage takes to reach another tab.
const STORAGE_DELAY: TimeDelta = TimeDelta::milliseconds(30);
const TIME_TO_FAIL_OFFLINE: TimeDelta = TimeDelta::milliseconds(250);

enum Delivery {
    Answer(Ticket, Answer, Option<Receipt>),
    /// Another tab's write: its key and its record.
    Record(String, Option<String>),
}

struct Process {
    program: Program,
    on_the_way: Vec<(Time, Delivery)>,
    needs_poll: bool,
}

pub struct Host {
    role: Role,
    projects: Vec<String>,
    /// The person is in the first.
    processes: Vec<Process>,
    storage: BTreeMap<String, String>,
    rng: Rng,
    pub is_offline: bool,
    pub is_asleep: bool,
}

impl Host {
    pub fn new(role: Role, projects: &[String], rng: Rng) -> Self {
        Self {
            role,
            projects: projects.to_vec(),
            processes: Vec::new(),
            storage: BTreeMap::new(),
            rng,
            is_offline: false,
            is_asleep: false,
        }
    }

    pub fn start(&mut self, now: Time) {
        let program = Program::start(
            self.role,
            &self.projects,
            &self.storage,
            self.rng.u64(..),
            now,
        );
        self.processes.insert(
            0,
            Process {
                program,
                on_the_way: Vec::new(),
                needs_poll: true,
            },
        );
    }

    /// A page stores nothing on its way out, so closing it is the same.
    pub fn crash(&mut self) {
        if !self.processes.is_empty() {
            self.processes.remove(0);
        }
    }

    pub fn switch_tab(&mut self) {
        self.processes.reverse();
    }

    /// The laptop's lid is closed, which breaks its connections.
    pub fn fall_asleep(&mut self) {
        self.is_asleep = true;
        for (_, delivery) in self
            .processes
            .iter_mut()
            .flat_map(|process| &mut process.on_the_way)
        {
            if let Delivery::Answer(ticket, ..) = delivery {
                *delivery = Delivery::Answer(*ticket, Answer::Unreachable, None);
            }
        }
    }

    pub fn is_running(&self) -> bool {
        !self.is_asleep && !self.processes.is_empty()
    }

    pub fn front(&self) -> &Program {
        &self.processes[0].program
    }

    pub fn front_mut(&mut self) -> &mut Program {
        self.processes[0].needs_poll = true;
        &mut self.processes[0].program
    }

    pub fn next_wake(&self) -> Option<Time> {
        let awake = self.processes.iter().filter(|_| !self.is_asleep);
        awake
            .flat_map(|process| {
                let deliveries = process.on_the_way.iter().map(|(due, _)| *due);
                deliveries.chain([process.program.wakes_at()])
            })
            .min()
    }

    /// Delivers what has arrived, and sends what the programs then ask for.
    pub fn run(&mut self, service: &mut Simulator, judge: &mut Judge) -> Vec<Alert> {
        let now = service.now();
        let mut alerts = Vec::new();
        if self.is_asleep {
            return alerts;
        }
        for index in 0..self.processes.len() {
            self.deliver(index, now, judge);
            self.pass_lock(index);
            let process = &mut self.processes[index];
            if !process.needs_poll && process.program.wakes_at() > now {
                continue;
            }
            process.needs_poll = false;
            let mut requests = process.program.poll(now);
            while let Some(told) = process.program.take_alert() {
                alerts.extend(told);
                requests.extend(process.program.poll(now));
            }
            assert!(
                process.program.wakes_at() > now,
                "the product asks to be woken in the past"
            );
            self.store(index, now);
            for (ticket, call) in requests {
                let (delay, delivery) = self.send(ticket, call, service, judge);
                self.processes[index]
                    .on_the_way
                    .push((now + delay, delivery));
            }
        }
        alerts
    }

    /// As a Web Lock goes to one of the tabs that ask for it, which then reads the storage again.
    fn pass_lock(&mut self, index: usize) {
        let is_taken = self
            .processes
            .iter()
            .any(|process| process.program.is_sender());
        let process = &mut self.processes[index];
        if !process.program.needs_sender() {
            process.program.set_sender(false);
        } else if !is_taken {
            process
                .on_the_way
                .retain(|(_, delivery)| !matches!(delivery, Delivery::Record(..)));
            for (key, record) in &self.storage {
                process.program.take_record(key, Some(record));
            }
            process.program.set_sender(true);
            process.needs_poll = true;
        }
    }

    fn deliver(&mut self, index: usize, now: Time, judge: &mut Judge) {
        let process = &mut self.processes[index];
        for (_, delivery) in process.on_the_way.extract_if(.., |(due, _)| *due <= now) {
            process.needs_poll = true;
            match delivery {
                Delivery::Record(key, record) => {
                    process.program.take_record(&key, record.as_deref())
                }
                Delivery::Answer(ticket, answer, receipt) => {
                    process.program.receive(now, ticket, answer);
                    if let Some(receipt) = receipt {
                        judge.note_receipt(self.role, receipt, now);
                    }
                }
            }
        }
    }

    fn send(
        &self,
        ticket: Ticket,
        call: Call,
        service: &mut Simulator,
        judge: &mut Judge,
    ) -> (TimeDelta, Delivery) {
        if self.is_offline {
            return (
                TIME_TO_FAIL_OFFLINE,
                Delivery::Answer(ticket, Answer::Unreachable, None),
            );
        }
        let (response, receipt) = judge.pass_on(self.role, call, service);
        match response.delay.filter(|delay| *delay < reply_timeout()) {
            Some(delay) => (
                delay,
                Delivery::Answer(ticket, Answer::Response(response), receipt),
            ),
            None => (
                reply_timeout(),
                Delivery::Answer(ticket, Answer::TimedOut, None),
            ),
        }
    }

    fn store(&mut self, writer: usize, now: Time) {
        for (key, record) in self.processes[writer].program.take_writes() {
            for (index, other) in self.processes.iter_mut().enumerate() {
                if index != writer {
                    let delivery = Delivery::Record(key.clone(), record.clone());
                    other.on_the_way.push((now + STORAGE_DELAY, delivery));
                }
            }
            match record {
                Some(record) => self.storage.insert(key, record),
                None => self.storage.remove(&key),
            };
        }
    }
}
