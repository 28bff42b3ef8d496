//! All runs, of this page and of others in the same browser, and the one queue of updates.

use chrono::TimeDelta;
use fastrand::Rng;

use super::{Entry, Outcome, Plan, Run, RunId, Step, quota::Quota, turn::Check};
use crate::{
    Action, Job, JobKey, Time,
    api::{Fault, Problem},
    sync::{Jobs, backoff},
    time::Clock,
};

const MAX_RUNS: usize = 50;
/// Keeps the stored runs to about a megabyte.
const MAX_ENTRIES: usize = 4000;
const CONCURRENT_UPDATES: usize = 10;
/// About ten minutes of nothing but 429s.
const MAX_QUOTA_REFUSALS: u32 = 30;

#[derive(Debug, Default)]
pub(crate) struct Activity {
    /// Newest first.
    pub runs: Vec<Run>,
    pub(super) quota: Quota,
    pub(super) deleted: Vec<RunId>,
}

impl Activity {
    pub fn get(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    fn get_mut(&mut self, id: RunId) -> Option<&mut Run> {
        self.runs.iter_mut().find(|run| run.id == id)
    }

    pub fn start(&mut self, id: RunId, plan: &Plan, trial: Option<TimeDelta>, now: Time) {
        let entries = plan.targets().iter().map(Entry::new).collect();
        let trial = trial.filter(|_| plan.offers_trial());
        self.change(&mut |run| {
            let is_planned = |entry: &&mut Entry| plan.targets().iter().any(|target| target.job == entry.job);
            run.entries.iter_mut().filter(is_planned).for_each(|entry| entry.yield_to(plan.action));
        });
        self.insert(Run {
            id,
            action: plan.action,
            started: now,
            entries,
            lease: None,
            is_own: true,
            trial,
            needs_saving: true,
        });
    }

    pub(super) fn insert(&mut self, run: Run) {
        self.runs.insert(self.runs.partition_point(|newer| newer.started > run.started), run);
        let (mut runs, mut entries) = (0, 0);
        self.runs.retain(|run| {
            (runs, entries) = (runs + 1, entries + run.entries.len());
            let keep = (runs <= MAX_RUNS && entries <= MAX_ENTRIES) || (run.is_own && !run.has_ended());
            if !keep {
                self.deleted.push(run.id);
            }
            keep
        });
    }

    pub fn stop(&mut self, id: RunId) {
        self.change(&mut |run| {
            if run.id == id {
                run.stop("You stopped the run.");
            }
        });
    }

    /// Visits the runs oldest first, and notes which of them the visit changed.
    fn change(&mut self, visit: &mut dyn FnMut(&mut Run)) {
        let revision = |run: &Run| run.entries.iter().map(|entry| u64::from(entry.revision)).sum::<u64>();
        for run in self.runs.iter_mut().rev() {
            let before = revision(run);
            visit(run);
            run.needs_saving |= revision(run) != before;
        }
    }

    /// The newest action on the job that has not ended.
    pub fn under_way(&self, job: &JobKey) -> Option<(Action, Step)> {
        self.runs.iter().find_map(|run| {
            let entry = run.entries.iter().find(|entry| run.outcome(entry).is_none() && entry.job == *job)?;
            Some((run.action, entry.step))
        })
    }

    pub fn waiting_count(&self) -> usize {
        self.runs
            .iter()
            .filter(|run| run.is_own || run.lease.is_some())
            .flat_map(|run| &run.entries)
            .filter(|entry| entry.step == Step::Waiting)
            .count()
    }

    pub fn quota_wait(&self, more: usize, now: Time) -> TimeDelta {
        self.quota.wait_for(self.waiting_count() + more, now)
    }

    /// Whether updates are going out as fast as they can, which reads must not slow down.
    pub fn is_saturated(&self) -> bool {
        self.quota.in_flight() >= CONCURRENT_UPDATES
    }

    /// Moves every entry on by what is now known of its job. Gives the jobs whose pause has just failed.
    pub fn follow(&mut self, jobs: &Jobs, clock: &Clock) -> Vec<JobKey> {
        let mut failed_pauses = Vec::new();
        self.change(&mut |run| {
            // What was confirmed before the lid closed may be the wrong thing to do hours later.
            if run.started < clock.awake_since() {
                run.stop("The computer slept, so the run stopped.");
            }
            run.keep_lease(clock.now());
            run.note_fresh_reads(jobs, clock.now());
            for entry in run.entries.iter_mut().filter(|entry| entry.is_watched(run.trial.is_some(), clock.now())) {
                entry.follow(run.action, jobs.find(&entry.job), clock);
                if entry.step == Step::Ended(Outcome::PauseFailed) {
                    failed_pauses.push(entry.job.clone());
                }
            }
        });
        failed_pauses
    }

    /// The updates to send now, each as its run, entry, job and action.
    pub fn take_turns(
        &mut self,
        jobs: &Jobs,
        check: Check,
        messages_failed: &dyn Fn(&Job) -> bool,
        now: Time,
    ) -> Vec<(RunId, usize, JobKey, Action)> {
        let mut turns = Vec::new();
        let mut quota = std::mem::take(&mut self.quota);
        self.change(&mut |run| {
            while run.is_own
                && run.review_resumes(jobs, messages_failed, now)
                && quota.in_flight() < CONCURRENT_UPDATES
                && quota.has_room(now)
            {
                let Some(index) = run.next_turn(jobs, check, now) else { break };
                quota.start();
                run.entries[index].send(now);
                turns.push((run.id, index, run.entries[index].job.clone(), run.action));
            }
        });
        self.quota = quota;
        turns
    }

    pub fn answer(&mut self, id: RunId, index: usize, result: Result<(), Problem>, now: Time, rng: &mut Rng) {
        let quota = &mut self.quota;
        quota.finish(now);
        match &result {
            Err(problem) if problem.fault == Fault::Quota && now >= quota.held_until => {
                quota.refusals += 1;
                quota.held_until = now + backoff(quota.refusals, problem, rng);
            }
            Err(problem) if problem.fault == Fault::Quota => {}
            _ => quota.refusals = 0,
        }
        let may_wait = quota.refusals < MAX_QUOTA_REFUSALS;
        let Some(run) = self.get_mut(id) else { return };
        run.needs_saving = true;
        let entry = &mut run.entries[index];
        match result {
            Ok(()) => entry.go_to(Step::Following, ""),
            Err(problem) if problem.fault == Fault::Quota && may_wait && entry.may_wait_for_quota() => {
                entry.wait_for_quota(&problem)
            }
            Err(problem) if problem.leaves_doubt() => entry.lose_reply(&problem, now),
            Err(problem) => {
                entry.end(Outcome::Refused, &problem.explain_refusal(entry.job.project()));
                // These are not about the one job, so the rest would be refused alike.
                if matches!(problem.fault, Fault::SignInExpired | Fault::Proxy | Fault::Quota) {
                    run.end_waiting(Outcome::NotSent, &problem.cause());
                }
            }
        }
    }

    /// The jobs that runs need to read, each with the time since which a read must have been made.
    pub fn wanted_reads(&self, now: Time) -> Vec<(&JobKey, Time)> {
        let mut wanted = Vec::new();
        let watched = self.watched(now).filter(|(_, entry)| entry.step == Step::Following).count();
        // Each job every second, but no more than 25 reads a second in all.
        let pace = TimeDelta::milliseconds(40 * watched.max(25) as i64);
        for run in &self.runs {
            let is_sending = run.is_sending();
            for entry in &run.entries {
                let is_recent = entry.sent.is_some_and(|sent| now - sent < TimeDelta::minutes(5));
                let since = match (entry.step, entry.unsaved.awaits_read) {
                    (Step::Waiting, Some(_)) => now - TimeDelta::seconds(5),
                    (Step::InDoubt, Some(time)) if now >= time => time,
                    (Step::Following, _) => {
                        (now - if is_recent { pace } else { pace * 5 }).max(entry.sent.unwrap_or(now))
                    }
                    (Step::Ended(Outcome::Resumed), _) if is_sending => {
                        now - TimeDelta::seconds(if run.trial.is_some() { 2 } else { 5 })
                    }
                    _ => continue,
                };
                wanted.push((&entry.job, since));
            }
        }
        wanted
    }

    /// The entries whose jobs must stay known, whichever projects are on screen.
    pub fn watched(&self, now: Time) -> impl Iterator<Item = (&Run, &Entry)> {
        self.runs.iter().flat_map(move |run| {
            let is_sending = run.is_sending();
            run.entries
                .iter()
                .filter(move |entry| is_sending || entry.is_watched(false, now))
                .map(move |entry| (run, entry))
        })
    }
}
