//! All runs, of this console and of others in the same browser, and the one queue of updates.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use fastrand::Rng;

use super::{
    Entry, Outcome, Plan, Role, Run, RunId, Step, TabId, Unsaved, claim::Ownership, send::Room,
};
use crate::{
    api::{Call, Fault, Problem, Request, RequestId},
    job::{Action, Blocked, Job, JobKey, State},
    read::{Store, Wish, delay_after},
    record::Write,
    time::{Clock, Time},
};

const MAX_RUNS: usize = 50;
/// Keeps the stored runs to about a megabyte.
const MAX_ENTRIES: usize = 4000;
/// About ten minutes of nothing but 429s.
const MAX_QUOTA_REFUSALS: u32 = 30;
/// No pause lasts this long, so an older run has no bearing on a paused job.
pub(super) const LONGEST_PAUSE: TimeDelta = TimeDelta::days(8);

/// What a poll of the runs asks of its caller.
#[derive(Debug, Default)]
pub(crate) struct Effects {
    pub updates: Vec<Request>,
    pub wishes: Vec<Wish>,
    pub failed_pauses: Vec<JobKey>,
}

#[derive(Debug)]
pub struct Runs {
    /// Newest first.
    pub(super) runs: Vec<Run>,
    pub(super) tab: TabId,
    pub(super) writes: Vec<Write>,
    /// Set by a 429, which means that someone else is spending the same quota.
    pub(super) refused_until: Time,
    refusals: u32,
    /// Each update's run, the index of its entry, and when it was sent.
    in_flight: HashMap<RequestId, (RunId, usize, Time)>,
    rng: Rng,
}

impl Run {
    pub(super) fn revision(&self) -> u64 {
        self.entries
            .iter()
            .map(|entry| u64::from(entry.revision))
            .sum()
    }
}

impl Runs {
    pub(crate) fn new(mut rng: Rng) -> Self {
        Self {
            runs: Vec::new(),
            tab: rng.u32(..),
            writes: Vec::new(),
            refused_until: Time::default(),
            refusals: 0,
            in_flight: HashMap::new(),
            rng,
        }
    }

    /// Newest first.
    pub fn all(&self) -> &[Run] {
        &self.runs
    }

    pub fn get(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    pub(crate) fn start(
        &mut self,
        plan: &Plan,
        entries: Vec<Entry>,
        watch: Option<TimeDelta>,
        now: Time,
    ) -> RunId {
        let id = self.rng.u32(..);
        self.insert(Run {
            id,
            action: plan.action,
            started: now,
            entries,
            lease: None,
            holder: None,
            is_adopted: false,
            watch_seconds: watch.and_then(|watch| watch.num_seconds().try_into().ok()),
            holds: Vec::new(),
            spent: Some(Vec::new()),
            ready: 0,
            announced: 0,
            is_dismissed: false,
            unsaved: Unsaved {
                role: Role::Sender,
                needs_saving: true,
                planned: plan.made,
                ..Unsaved::default()
            },
        });
        id
    }

    pub(super) fn insert(&mut self, run: Run) {
        self.runs.insert(
            self.runs
                .partition_point(|newer| newer.started > run.started),
            run,
        );
        let (mut runs, mut entries) = (0, 0);
        let dropped = self.runs.extract_if(.., |run| {
            (runs, entries) = (runs + 1, entries + run.entries.len());
            (runs > MAX_RUNS || entries > MAX_ENTRIES) && run.has_ended()
        });
        self.writes.extend(dropped.flat_map(|run| {
            ["run", "order"].map(|kind| Write::delete(format!("{kind}:{}", run.id)))
        }));
    }

    /// The newest action on the job that has not ended.
    pub fn under_way(&self, job: &JobKey) -> Option<(Action, Step)> {
        self.runs.iter().find_map(|run| {
            let entry = run
                .entries
                .iter()
                .find(|entry| entry.outcome().is_none() && entry.job == *job)?;
            Some((run.action, entry.step))
        })
    }

    /// Whether the job allows the action, and no run is in its way.
    pub fn check(&self, action: Action, job: &Job, store: &Store) -> Result<(), Blocked> {
        let by_job = store.check(action, job);
        // Our own request, once it shows on the job, is not someone else's.
        if matches!(by_job, Ok(()) | Err(Blocked::Requested(_)))
            && let Some((earlier, _)) = self.under_way(&job.key)
            && !action.may_overtake(earlier)
        {
            return Err(Blocked::UnderWay(earlier.slug()));
        }
        by_job
    }

    /// Moves every run that this console holds on by what is now known.
    pub(crate) fn poll(
        &mut self,
        store: &Store,
        clock: &Clock,
        slots: usize,
        mut next_id: impl FnMut() -> RequestId,
    ) -> Effects {
        let mut effects = Effects::default();
        self.runs
            .iter_mut()
            .for_each(|run| run.keep_lease(self.tab, store, clock));
        let held: Vec<(usize, u64)> = (self.runs.iter().enumerate().rev())
            .filter(|(_, run)| run.is_held_here())
            .map(|(index, run)| (index, run.revision()))
            .collect();
        for &(index, _) in &held {
            self.yield_to_other_runs(index);
            self.runs[index].follow(store, clock, &mut effects.failed_pauses);
        }

        let holds: Vec<_> = match self
            .runs
            .iter()
            .any(|run| run.is_held_here() && run.has_waiting())
        {
            true => self
                .runs
                .iter()
                .flat_map(|run| run.holds.iter().map(|hold| (run.id, hold.clone())))
                .collect(),
            false => Vec::new(),
        };
        let is_shared = self
            .runs
            .iter()
            .any(|run| !run.is_held_here() && run.has_waiting());
        let mut room = Room {
            in_quota: 0,
            on_the_wire: slots.saturating_sub(self.in_flight.len()),
            to_read_ahead: slots * 2,
            is_shared,
        };
        for &(index, _) in held
            .iter()
            .filter(|(index, _)| self.runs[*index].has_waiting())
            .collect::<Vec<_>>()
        {
            room.in_quota = self.room_in_quota(&self.runs[index], clock);
            let run = &mut self.runs[index];
            if run.action == Action::Resume {
                run.note_facts(store, &mut effects.wishes);
                run.obey(&holds);
                run.advance_trials(store, clock, &mut effects.wishes);
            }
            for entry in run.release(&mut room, store, clock, &mut effects.wishes) {
                let id = next_id();
                self.in_flight.insert(id, (run.id, entry, clock.now()));
                effects.updates.push(Request {
                    id,
                    call: Call::update(&run.entries[entry].job, run.action),
                });
            }
        }

        let followed = held
            .iter()
            .map(|(index, _)| self.runs[*index].followed_count())
            .sum();
        for (index, revision) in held {
            let run = &mut self.runs[index];
            run.follow_wishes(followed, store, clock, &mut effects.wishes);
            if run.revision() != revision {
                run.unsaved.needs_saving = true;
                // One entry's end may free another.
                clock.has_reached(clock.now() + TimeDelta::milliseconds(50));
            }
        }
        effects
    }

    /// Two runs never act on one job at once: a later cancel wins, and otherwise the earlier run.
    fn yield_to_other_runs(&mut self, index: usize) {
        let (newer, rest) = self.runs.split_at_mut(index);
        let Some((run, older)) = rest.split_first_mut() else {
            return;
        };
        let later: HashMap<&JobKey, Action> = newer
            .iter()
            .flat_map(|other| other.jobs().map(|job| (job, other.action)))
            .collect();
        let sent_later: HashSet<&JobKey> = newer
            .iter()
            .flat_map(|other| &other.entries)
            .filter_map(|entry| entry.sent.map(|_| &entry.job))
            .collect();
        let unended = older.iter().flat_map(|other| {
            other
                .entries
                .iter()
                .filter(|entry| entry.outcome().is_none())
                .map(|entry| (&entry.job, other.action))
        });
        let earlier: HashMap<&JobKey, Action> = unended.collect();
        for entry in &mut run.entries {
            let overtaker = later
                .get(&entry.job)
                .filter(|action| action.may_overtake(run.action));
            entry.unsaved.may_send_again &= overtaker.is_none();
            match (entry.step, overtaker, earlier.get(&entry.job)) {
                (Step::Waiting, Some(action), _) => entry.end(
                    Outcome::Skipped,
                    &format!("You confirmed a {} for it later.", action.slug()),
                ),
                (Step::Waiting, _, Some(action)) if !run.action.may_overtake(*action) => {
                    entry.end(
                        Outcome::Skipped,
                        &format!("Another tab has a {} under way for it.", action.slug()),
                    );
                }
                (Step::Ended(_), ..) if sent_later.contains(&entry.job) => entry.make_final(),
                _ => {}
            }
        }
    }

    /// When the update was sent, if it is one of these runs'.
    pub(crate) fn sent_at(&self, id: RequestId) -> Option<Time> {
        self.in_flight.get(&id).map(|(.., sent)| *sent)
    }

    pub(crate) fn handle(&mut self, id: RequestId, result: Result<(), Problem>, now: Time) {
        let Some((run, index, _)) = self.in_flight.remove(&id) else {
            return;
        };
        match &result {
            Err(problem) if problem.fault == Fault::Quota && now >= self.refused_until => {
                self.refusals += 1;
                self.refused_until = now + delay_after(self.refusals, problem, &mut self.rng);
            }
            Err(problem) if problem.fault == Fault::Quota => {}
            _ => self.refusals = 0,
        }
        let Some(run) = self
            .runs
            .iter_mut()
            .find(|other| other.id == run && other.unsaved.role == Role::Sender)
        else {
            return;
        };
        run.unsaved.needs_saving = true;
        run.spend(now);
        let entry = &mut run.entries[index];
        match result {
            Ok(()) => entry.confirm(),
            // A 429 is no attempt: the service did not look at the update.
            Err(problem)
                if problem.fault == Fault::Quota
                    && self.refusals < MAX_QUOTA_REFUSALS
                    && entry.unsaved.may_send_again =>
            {
                entry.unsaved.attempts -= 1;
                entry.wait_again(&problem.cause());
            }
            Err(problem) if problem.leaves_doubt() => entry.lose_reply(&problem, now),
            Err(problem) => {
                entry.end(
                    Outcome::Refused,
                    &problem.explain_refusal(entry.job.project()),
                );
                if problem.is_about_caller() {
                    run.stop(&problem.cause());
                }
            }
        }
    }

    /// Jobs that are in a pause that a run asked for, and are not yet marked so. Each comes with the time of asking.
    pub(crate) fn unmarked_pauses(&self, store: &Store, clock: &Clock) -> Vec<(JobKey, Time)> {
        let recent = self
            .runs
            .iter()
            .filter(|run| run.action == Action::Pause && clock.now() - run.started < LONGEST_PAUSE);
        let unmarked = recent.flat_map(|run| &run.entries).filter_map(|entry| {
            let (claim, job) = (
                entry.claim(clock)?,
                store
                    .find(&entry.job)
                    .filter(|job| job.paused_here().is_none())?,
            );
            let is_ours = match job.state() {
                State::Pausing => entry.step == Step::Following,
                State::Paused => claim.judge(job) == Ownership::Ours,
                _ => false,
            };
            is_ours.then(|| (entry.job.clone(), claim.requested_at))
        });
        unmarked.collect()
    }
}

impl Run {
    fn follow(&mut self, store: &Store, clock: &Clock, failed_pauses: &mut Vec<JobKey>) {
        // What was confirmed before the lid closed may be the wrong thing to do hours later.
        if self.started < clock.awake_since() {
            self.stop("The computer slept, so the run stopped.");
        }
        let is_sending = self.is_sending();
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.is_watched(is_sending, clock.now()))
        {
            let before = entry.outcome();
            entry.follow(self.action, store.find(&entry.job), clock);
            if entry.outcome() == Some(Outcome::PauseFailed) && before != entry.outcome() {
                failed_pauses.push(entry.job.clone());
            }
        }
        if self.action == Action::Resume {
            self.note_troubles(store, clock.now());
        }
    }
}
