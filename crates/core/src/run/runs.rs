//! All runs, and who sends them.

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::TimeDelta;
use fastrand::Rng;

use super::{
    Entry, Instruction, LONGEST_PAUSE, Outcome, Plan, Reason, Run, RunId, Status, claim::Ownership,
    entry::Step, version_1,
};
use crate::{
    api::RequestId,
    job::{Action, Blocked, Job, JobKey, State},
    read::Store,
    record::{self, Table, Write},
    time::{Clock, Time},
};

const RECORD_VERSION: u32 = 2;
/// Past either of these, the oldest runs that no longer matter are dropped.
const MAX_RUNS: usize = 50;
const MAX_ENTRIES: usize = 4000;
/// A sender moves its run's `due` on at least once a minute, even in a hidden tab.
const SENDER_IS_GONE: TimeDelta = TimeDelta::seconds(100);

/// Of all consoles that share their records, only one at a time may send.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Sender,
    Onlooker,
    /// Nothing can choose the one. So this console sends the runs that were confirmed in it, and only follows
    /// those that another has left behind.
    WithoutLock,
}

#[derive(Debug)]
pub(crate) struct Runs {
    /// Newest first.
    pub(super) runs: Vec<Run>,
    role: Role,
    /// The runs that this console moves on, each with since when.
    pub(super) held: HashMap<RunId, Time>,
    pub(super) changed: BTreeSet<RunId>,
    dropped: Vec<RunId>,
    pub(super) instructions: Table<RunId, Instruction>,
    /// Set by a 429, which means that someone else is spending the same quota.
    pub(super) refused_until: Time,
    pub(super) refusals: u32,
    /// Each update's run, the index of its entry, and when it was sent.
    pub(super) in_flight: HashMap<RequestId, (RunId, usize, Time)>,

    pub(super) rng: Rng,
}

impl Runs {
    pub(crate) fn new(role: Role, rng: Rng) -> Self {
        Self {
            runs: Vec::new(),
            role,
            held: HashMap::new(),
            changed: BTreeSet::new(),
            dropped: Vec::new(),
            instructions: Table::new("instruction:"),
            refused_until: Time::default(),
            refusals: 0,
            in_flight: HashMap::new(),

            rng,
        }
    }

    /// Newest first.
    pub(crate) fn all(&self) -> &[Run] {
        &self.runs
    }

    pub(crate) fn get(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// When the update was sent, if it is one of these runs'.
    pub(crate) fn sent_at(&self, id: RequestId) -> Option<Time> {
        self.in_flight.get(&id).map(|(.., sent)| *sent)
    }

    /// Tells whether that is a change.
    pub(crate) fn set_role(&mut self, role: Role) -> bool {
        let is_new = std::mem::replace(&mut self.role, role) != role;
        if is_new {
            self.held.clear();
        }
        is_new
    }

    pub(crate) fn needs_sender(&self) -> bool {
        let is_instructed = self
            .instructions
            .iter()
            .any(|(id, _)| self.get(*id).is_some());
        is_instructed || self.runs.iter().any(|run| !run.has_ended())
    }

    /// Takes up the runs that are this console's to move on, and what they have been told.
    pub(super) fn take_up(&mut self, now: Time) {
        for run in &mut self.runs {
            let instruction = self.instructions.get(&run.id).copied();
            let is_left_behind = run.is_settled() || now - run.due > SENDER_IS_GONE;
            match self.role {
                _ if self.held.contains_key(&run.id) => {}
                _ if run.has_ended() && instruction.is_none() => continue,
                Role::Sender => {}
                Role::WithoutLock if is_left_behind => run.stop(Reason::Interrupted),
                Role::WithoutLock | Role::Onlooker => continue,
            }
            self.held.entry(run.id).or_insert(now);
            if let Some(instruction) = instruction {
                run.follow_instruction(instruction);
                self.instructions.remove(&run.id);
                self.changed.insert(run.id);
            }
        }
    }

    pub(crate) fn start(
        &mut self,
        plan: &Plan,
        entries: Vec<Entry>,
        is_gradual: bool,
        now: Time,
    ) -> RunId {
        let id = self.rng.u32(..);
        self.insert(Run {
            id,
            action: plan.action,
            planned: plan.made,
            confirmed: now,
            is_gradual,
            watch_seconds: plan.watch.num_seconds().try_into().unwrap_or(u32::MAX),
            entries,
            troubles: Vec::new(),
            spent: Vec::new(),
            due: now,
            stopped: None,
            is_dismissed: false,
        });
        self.changed.insert(id);
        if self.role != Role::Onlooker {
            self.held.insert(id, now);
        }
        id
    }

    fn insert(&mut self, run: Run) {
        let place = self
            .runs
            .partition_point(|newer| newer.confirmed > run.confirmed);
        self.runs.insert(place, run);
    }

    pub(crate) fn instruct(&mut self, id: RunId, instruction: Instruction) {
        self.instructions.set(id, instruction);
    }

    pub(crate) fn drop_oldest(&mut self, store: &Store, clock: &Clock) {
        let mut entries = 0;
        for (place, run) in self.runs.iter().enumerate() {
            entries += run.entries.len();
            let is_surplus = place >= MAX_RUNS || entries > MAX_ENTRIES;
            let report = self.report(run, store, clock, false);
            if is_surplus
                && run.has_ended()
                && report.unsent().next().is_none()
                && !report.may_hold_pauses()
            {
                self.dropped.push(run.id);
            }
        }
        self.runs.retain(|run| !self.dropped.contains(&run.id));
    }

    /// The newest action on the job that has not come about yet.
    pub(crate) fn under_way(&self, job: &JobKey) -> Option<(&Run, &Entry)> {
        self.runs.iter().find_map(|run| {
            let is_under_way =
                |entry: &&Entry| (entry.is_waiting() || entry.is_on_its_way()) && entry.job == *job;
            Some((run, run.entries.iter().find(is_under_way)?))
        })
    }

    /// Whether the job allows the action, and no run is in its way.
    pub(crate) fn check(&self, action: Action, job: &Job, store: &Store) -> Result<(), Blocked> {
        let by_job = store.check(action, job);
        // Our own request, once it shows on the job, is not someone else's.
        if matches!(by_job, Ok(()) | Err(Blocked::Requested(_)))
            && let Some((run, entry)) = self.under_way(&job.key)
            && !may_overtake(action, run.action, entry)
        {
            return Err(Blocked::UnderWay(run.action));
        }
        by_job
    }

    /// How many of the run's updates never reached their jobs, without those that a person stopped.
    pub(crate) fn unsent_count(&self, id: RunId) -> usize {
        let statuses = self
            .get(id)
            .into_iter()
            .flat_map(|run| &run.entries)
            .map(Entry::status);
        let is_unsent = |status: &Status| matches!(status, Status::Settled(ending) if ending.outcome.is_unsent() && ending.reason != Some(Reason::Stopped));
        statuses.filter(is_unsent).count()
    }

    /// The jobs that must stay in the store for the runs' sake.
    pub(crate) fn jobs_in_hand(&self) -> HashSet<&JobKey> {
        let entries = self.runs.iter().flat_map(|run| &run.entries);
        entries
            .filter(|entry| !entry.has_ended())
            .map(|entry| &entry.job)
            .collect()
    }

    /// The jobs whose whole project must be listed: to look for relaunches, or to tell what is still unsent.
    pub(crate) fn jobs_to_list(&self, now: Time) -> impl Iterator<Item = &JobKey> {
        let recent = self
            .runs
            .iter()
            .filter(move |run| !run.is_dismissed && now - run.confirmed < LONGEST_PAUSE);
        recent.flat_map(|run| {
            let is_wanted = |entry: &&Entry| {
                (run.action == Action::Resume && entry.is_waiting())
                    || entry.outcome().is_some_and(Outcome::is_unsent)
            };
            run.entries.iter().filter(is_wanted).map(|entry| &entry.job)
        })
    }

    /// Jobs that are in a pause that a run asked for, and are not yet marked so. Each comes with the time of asking.
    pub(crate) fn unmarked_pauses(&self, store: &Store, clock: &Clock) -> Vec<(JobKey, Time)> {
        let recent = self.runs.iter().filter(|run| {
            run.action == Action::Pause && clock.now() - run.confirmed < LONGEST_PAUSE
        });
        let unmarked = recent.flat_map(|run| &run.entries).filter_map(|entry| {
            let job = store
                .find(&entry.job)
                .filter(|job| job.paused_here().is_none())?;
            let claim = entry.claim(clock)?;
            let is_ours = match job.state() {
                State::Pausing => matches!(entry.step, Step::Accepted { .. }),
                State::Paused => claim.judge(job) == Ownership::Ours,
                _ => false,
            };
            is_ours.then(|| (entry.job.clone(), claim.requested_at))
        });
        unmarked.collect()
    }

    /// Takes in a record that an earlier page or another tab stored, or its deletion.
    pub(crate) fn restore(&mut self, key: &str, record: Option<&str>) {
        self.instructions.restore(key, record);

        let Some(Ok(id)) = key.strip_prefix("run:").map(str::parse) else {
            return;
        };
        let stored = match record.map(|record| {
            record::open_version(RECORD_VERSION, record).or_else(|| version_1::open(id, record))
        }) {
            Some(Some(stored)) => Some(stored),
            Some(None) => return,
            None => None,
        };
        // What is held here is newer than any record, unless another tab has given this one up for gone.
        let is_given_up = stored
            .as_ref()
            .is_some_and(|run: &Run| run.stopped == Some(Reason::Interrupted));
        if self.held.contains_key(&id) && !is_given_up {
            return;
        }
        self.runs.retain(|run| run.id != id);
        if let Some(stored) = stored {
            self.insert(Run { id, ..stored });
        }
    }

    pub(crate) fn take_writes(&mut self) -> Vec<Write> {
        let changed = std::mem::take(&mut self.changed);
        let changed = self.runs.iter().filter(|run| changed.contains(&run.id));
        let mut writes: Vec<Write> = changed
            .map(|run| Write::store_version(RECORD_VERSION, format!("run:{}", run.id), run))
            .collect();
        writes.extend(
            self.dropped
                .drain(..)
                .map(|id| Write::delete(format!("run:{id}"))),
        );
        writes.extend(self.instructions.take_writes());
        writes
    }
}

/// A cancel also takes the place of one of our own updates that has not left.
pub(super) fn may_overtake(action: Action, earlier: Action, entry: &Entry) -> bool {
    action.may_overtake(earlier)
        || (action == Action::Cancel && earlier != Action::Cancel && entry.is_waiting())
}
