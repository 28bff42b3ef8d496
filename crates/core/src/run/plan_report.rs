//! What confirming a plan would do now. It fills in while the confirmation is open.

use std::sync::Arc;

use chrono::TimeDelta;

use super::{
    Chosen, Entry, MAX_TARGETS, Outcome, Plan, Reason, Runs, Skipped, Undecided,
    claim::Ownership,
    entry::Step,
    gradual::{Contender, Needs, last_safe_moment},
    plan::{Target, skip},
};
use crate::{
    job::{Action, Blocked, Job, JobKey, State},
    known::{Known, Problem},
    read::{Part, Relaunch, Store},
    sorting::InOrder,
    text::clip,
    time::{Clock, Time},
};

/// When a job's update goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    /// It tries its region, its kind of accelerator and its project for the others.
    First,
    /// It is at its last safe moment.
    AtOnce,
    InTurn,
    /// Nothing waits for anything.
    Now,
}

/// What speaks against resuming a job.
#[derive(Debug, Clone, PartialEq)]
pub enum Doubt {
    /// It can't be told whether its pause is the one that was asked for.
    Pause(Undecided),
    Relaunched(Relaunch),
    /// The run waits for the answer, and holds the job back if none comes.
    RelaunchUnknown(Arc<Problem>),
}

#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub job: &'a Job,
    pub timing: Timing,
    pub doubts: Vec<Doubt>,
    pub is_included: bool,
    /// It is included unless the person says otherwise.
    pub is_advised: bool,
    /// The person has included it in spite of its doubts.
    pub is_overruled: bool,
    /// For a paused job that is to be resumed or cancelled.
    pub relaunch: Known<Relaunch>,
}

/// A chosen job of which too little is known. It gets an entry all the same, and its checks are made later.
#[derive(Debug, Clone, PartialEq)]
pub struct UnreadJob {
    pub job: JobKey,
    /// `None` while it is being read.
    pub problem: Option<Arc<Problem>>,
}

/// Why a plan can't be confirmed as it stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    TooLarge,
    StillReading,
    AllLeftOut,
    Nothing,
}

#[derive(Debug, Clone)]
pub struct PlanReport<'a> {
    pub action: Action,
    /// For a resume, the soonest deadline first.
    pub lines: Vec<Line<'a>>,
    pub skipped: Vec<Skipped>,
    pub unread: Vec<UnreadJob>,
    /// What the person has chosen, whether or not there are jobs enough for it to matter.
    pub wants_gradual: bool,
    pub watch: TimeDelta,
    /// Roughly how long a gradual resume takes until the last job has workers.
    pub ramp_time: Option<TimeDelta>,
    pub quota_wait: TimeDelta,
    pub service_now: Time,
    pub(super) plan: &'a Plan,
    pub(super) runs: &'a Runs,
    pub(super) now: Time,
}

impl Plan {
    pub(crate) fn report<'a>(
        &'a self,
        store: &'a Store,
        runs: &'a Runs,
        clock: &Clock,
    ) -> PlanReport<'a> {
        let mut lines = Vec::new();
        let mut skipped = self.skipped.clone();
        for target in &self.targets {
            match self.line(target, store, runs) {
                Ok(line) => lines.push(line),
                Err(reason) => skip(&mut skipped, &target.job, store, reason),
            }
        }
        if self.action == Action::Resume {
            lines = lines
                .into_iter()
                .in_order_of(|line| line.job.soonest_deadline());
        }
        let unread = self.unread.iter().map(|candidate| {
            let problem = store
                .problem(Part::Details, &candidate.job)
                .or(store.problem(Part::Status, &candidate.job));
            UnreadJob {
                job: candidate.job.clone(),
                problem: problem.cloned(),
            }
        });
        let mut report = PlanReport {
            action: self.action,
            lines,
            skipped,
            unread: unread.collect(),
            wants_gradual: self.is_gradual,
            watch: self.watch,
            ramp_time: None,
            quota_wait: TimeDelta::zero(),
            service_now: clock.service_now(),
            plan: self,
            runs,
            now: clock.now(),
        };
        let queued: usize = runs
            .all()
            .iter()
            .filter(|run| !run.is_gradual)
            .map(|run| run.waiting().count())
            .sum();
        report.quota_wait = runs.quota_wait(queued + report.count(), clock.now());
        report.assign_timings();
        report
    }

    fn line<'a>(
        &self,
        target: &Target,
        store: &'a Store,
        runs: &Runs,
    ) -> Result<Line<'a>, Blocked> {
        let job = store.find(&target.job).ok_or(Blocked::NotListed)?;
        if !self.action.still_applies(&target.phase, job.phase()) {
            return Err(Blocked::Changed);
        }
        runs.check_for_plan(self.action, job, store)?;
        let mut doubts = Vec::new();
        match target
            .chosen
            .as_ref()
            .map(|chosen| chosen.judge(self.action, job))
        {
            Some(Ownership::Other(reason)) => return Err(reason),
            Some(Ownership::Undecided(why)) => doubts.push(Doubt::Pause(why)),
            Some(Ownership::Ours) | None => {}
        }
        let relaunch = if *job.state() == State::Paused {
            store.relaunch(job)
        } else {
            Known::Unread
        };
        match &relaunch {
            _ if self.action != Action::Resume => {}
            Known::AsOf(_, found) if found.later_job().is_some() => {
                doubts.push(Doubt::Relaunched(found.clone()))
            }
            Known::Failed(problem) => doubts.push(Doubt::RelaunchUnknown(problem.clone())),
            _ => {}
        }
        let is_advised = doubts
            .iter()
            .all(|doubt| matches!(doubt, Doubt::RelaunchUnknown(_)));
        let overruled = self.overruled.get(&job.key).copied();
        Ok(Line {
            job,
            timing: Timing::Now,
            is_included: overruled.unwrap_or(is_advised),
            is_advised,
            is_overruled: overruled == Some(true) && !doubts.is_empty(),
            doubts,
            relaunch,
        })
    }
}

impl Line<'_> {
    pub fn accepts_relaunch(&self) -> bool {
        self.is_overruled
            && self
                .doubts
                .iter()
                .any(|doubt| !matches!(doubt, Doubt::Pause(_)))
    }

    fn step(&self) -> Step {
        let reason = match self.doubts.first() {
            _ if self.is_included => return Step::NEW,
            Some(Doubt::Pause(why)) => Reason::PauseUndecided(*why),
            Some(Doubt::Relaunched(found)) => Reason::Relaunched(found.clone()),
            Some(Doubt::RelaunchUnknown(problem)) => {
                Reason::RelaunchUnknown(Some((**problem).clone()))
            }
            None => Reason::Stopped,
        };
        Step::unsent(Outcome::Skipped, reason)
    }
}

impl<'a> PlanReport<'a> {
    fn assign_timings(&mut self) {
        if !self.is_gradual() {
            return;
        }
        let needs: Vec<Needs> = self.lines.iter().map(|line| Needs::of(line.job)).collect();
        let mut ramp = self.runs.ramp();
        let mut contenders = Vec::new();
        let included = self
            .lines
            .iter_mut()
            .enumerate()
            .filter(|(_, line)| line.is_included);
        for (place, (index, line)) in included.enumerate() {
            if last_safe_moment(line.job, place).is_some_and(|moment| moment <= self.service_now) {
                line.timing = Timing::AtOnce;
                ramp.start(&needs[index], self.now);
            } else {
                line.timing = Timing::InTurn;
                contenders.push(Contender {
                    index,
                    job: line.job,
                    needs: &needs[index],
                });
            }
        }
        let is_read = contenders
            .iter()
            .all(|contender| Needs::can_be_told(contender.job));
        for index in ramp.admit(&mut contenders, self.now) {
            if is_read {
                self.lines[index].timing = Timing::First;
            }
        }
        if !contenders.is_empty() {
            self.ramp_time = Some(ramp.estimate(contenders, self.watch).max(self.quota_wait));
        }
    }

    /// The jobs that are known and would get an update.
    pub fn jobs(&self) -> impl Iterator<Item = &'a Job> + Clone {
        self.lines
            .iter()
            .filter(|line| line.is_included)
            .map(|line| line.job)
    }

    /// How many jobs may get an update, with those that are still being read.
    pub fn count(&self) -> usize {
        self.jobs().count()
            + self
                .unread
                .iter()
                .filter(|unread| unread.problem.is_none())
                .count()
    }

    pub fn offers_gradual(&self) -> bool {
        self.action == Action::Resume && self.jobs().count() + self.unread.len() > 1
    }

    pub fn is_gradual(&self) -> bool {
        self.offers_gradual() && self.wants_gradual
    }

    /// Whether updates will still be waiting a while after the confirmation.
    pub fn takes_a_while(&self) -> bool {
        !self.quota_wait.is_zero() || self.ramp_time.is_some()
    }

    pub fn refusal(&self) -> Option<Refusal> {
        if self.plan.is_too_large() {
            Some(Refusal::TooLarge)
        } else if self.jobs().next().is_some() {
            None
        } else if self.count() > 0 {
            Some(Refusal::StillReading)
        } else if self.lines.is_empty() {
            Some(Refusal::Nothing)
        } else {
            Some(Refusal::AllLeftOut)
        }
    }

    pub fn needs_typed_count(&self) -> bool {
        self.action == Action::Cancel && self.count() > 1
    }

    pub fn accepts(&self, typed_count: &str) -> bool {
        self.refusal().is_none()
            && (!self.needs_typed_count()
                || typed_count.trim().replace(',', "").parse() == Ok(self.count()))
    }

    /// One for each job that was chosen, as far as a run has room for those that it skips.
    pub(crate) fn entries(&self, store: &Store) -> Vec<Entry> {
        let entry = |job: &JobKey, chosen, step| Entry {
            job: job.clone(),
            name: clip(store.find(job).map_or(job.id(), Job::name), 100),
            chosen,
            accepts_relaunch: false,
            needs: None,
            step,
        };
        let (included, left_out): (Vec<&Line>, Vec<&Line>) =
            self.lines.iter().partition(|line| line.is_included);
        let of_line = |line: &Line| Entry {
            accepts_relaunch: line.accepts_relaunch(),
            ..entry(
                &line.job.key,
                Chosen::In(line.job.phase().clone()),
                line.step(),
            )
        };
        let as_of_now = Chosen::AsOf(self.service_now);
        let unread = self.plan.unread.iter().map(|candidate| {
            entry(
                &candidate.job,
                candidate.chosen.clone().unwrap_or(as_of_now.clone()),
                Step::NEW,
            )
        });
        let skipped = self.skipped.iter().flat_map(|group| {
            let step = || Step::unsent(Outcome::Skipped, Reason::Blocked(group.reason.clone()));
            group.jobs.iter().map(move |(job, _)| (job, step()))
        });
        let mut entries: Vec<Entry> = included.into_iter().map(of_line).chain(unread).collect();
        entries.extend(left_out.into_iter().map(of_line));
        let room = MAX_TARGETS.saturating_sub(entries.len());
        entries.extend(
            skipped
                .take(room)
                .map(|(job, step)| entry(job, as_of_now.clone(), step)),
        );
        entries
    }
}
