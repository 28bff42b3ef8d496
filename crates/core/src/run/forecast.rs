//! What confirming a plan would do now. It fills in while the confirmation is open.

use std::collections::HashSet;

use chrono::TimeDelta;
use itertools::Itertools;

use super::{
    Entry, MAX_TARGETS, Plan, Runs, Skipped,
    claim::Ownership,
    plan::skip,
    trial::{FACTS, Pool, cannot_wait_until, least_work},
};
use crate::{
    job::{Action, Blocked, Job, JobKey, Kind},
    read::{Part, Store},
    text,
    time::{Clock, Time},
};

/// When a job's update goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    /// It tries its region, and its kind of accelerator, for the others.
    First,
    /// Its pause runs out too soon for it to wait.
    AtOnce,
    AfterWatch,
    /// Nothing waits for anything.
    Now,
}

impl Timing {
    pub fn label(self) -> &'static str {
        match self {
            Self::First => "goes first",
            Self::AtOnce => "goes at once",
            Self::AfterWatch | Self::Now => "",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub job: &'a Job,
    pub timing: Timing,
    /// Why it is left out unless the user puts it back.
    pub doubt: Option<String>,
    pub is_relaunched: bool,
    /// It can't be told whether its pause is the one that was asked for.
    pub is_undecided: bool,
    pub is_included: bool,
}

/// A chosen job of which too little is known.
#[derive(Debug, Clone, PartialEq)]
pub struct Unread {
    pub job: JobKey,
    /// `None` while it is being read.
    pub problem: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Forecast<'a> {
    pub plan: &'a Plan,
    /// For a resume, the soonest deadline first.
    pub lines: Vec<Line<'a>>,
    pub skipped: Vec<Skipped>,
    pub unread: Vec<Unread>,
    pub quota_wait: TimeDelta,
    pub(super) troubled_regions: Vec<(&'a str, &'a str)>,
    pub(super) store: &'a Store,
    pub(super) service_now: Time,
}

impl Plan {
    pub(crate) fn forecast<'a>(
        &'a self,
        store: &'a Store,
        runs: &'a Runs,
        clock: &Clock,
    ) -> Forecast<'a> {
        let (mut lines, mut skipped, service_now) =
            (Vec::new(), self.skipped.clone(), clock.service_now());
        for target in &self.targets {
            let unchanged = store
                .find(&target.job)
                .filter(|job| self.action.still_applies(&target.phase, job.phase()));
            let job = unchanged
                .ok_or(Blocked::Changed)
                .and_then(|job| runs.check(self.action, job, store).map(|()| job));
            let judged = job.and_then(|job| match target.claim.map(|claim| claim.judge(job)) {
                Some(Ownership::Other(reason)) => Err(reason),
                Some(Ownership::Undecided(why)) => Ok((job, Some(why.to_owned()))),
                Some(Ownership::Ours) | None => Ok((job, None)),
            });
            match judged {
                Ok((job, undecided)) => {
                    let is_undecided = undecided.is_some();
                    let relaunch = (self.action == Action::Resume)
                        .then(|| store.relaunch(job))
                        .filter(|found| found.job().is_some());
                    let doubt = undecided
                        .into_iter()
                        .chain(relaunch.map(|found| found.describe()))
                        .reduce(|a, b| format!("{a}. {b}"));
                    let is_included = doubt.is_none() || self.put_back.contains(&job.key);
                    lines.push(Line {
                        job,
                        timing: Timing::Now,
                        doubt,
                        is_relaunched: relaunch.is_some(),
                        is_undecided,
                        is_included,
                    });
                }
                Err(reason) => skip(&mut skipped, &target.job, reason),
            }
        }
        if self.action == Action::Resume {
            lines.sort_by_key(|line| line.job.soonest_deadline(service_now));
        }
        let unread = self.unread.iter().map(|candidate| {
            let key = &candidate.job;
            let problem = store
                .problem(Part::Details, key)
                .or(store.problem(Part::Status, key));
            Unread {
                job: key.clone(),
                problem: problem.map(|problem| problem.explain_for_job(key.project())),
            }
        });
        let quota_wait = runs.quota_wait(
            lines.iter().filter(|line| line.is_included).count(),
            clock.now(),
        );
        let troubled_regions = runs.troubled_regions(clock.now()).collect();
        let mut forecast = Forecast {
            plan: self,
            lines,
            skipped,
            unread: unread.collect(),
            quota_wait,
            troubled_regions,
            store,
            service_now,
        };
        forecast.assign_timings();
        forecast
    }
}

impl<'a> Forecast<'a> {
    fn assign_timings(&mut self) {
        let Some(watch) = self.watch() else { return };
        let pools = self.jobs().into_group_map_by(|job| Pool::of(job));
        let is_read = |job: &&Job| {
            FACTS
                .iter()
                .all(|part| !self.store.is_awaiting(*part, &job.key))
        };
        let firsts: HashSet<&JobKey> = pools
            .into_values()
            .filter(|jobs| jobs.iter().all(is_read))
            .filter_map(least_work)
            .map(|job| &job.key)
            .collect();
        for line in self.lines.iter_mut().filter(|line| line.is_included) {
            line.timing = match line.job {
                job if firsts.contains(&job.key) => Timing::First,
                job if cannot_wait_until(self.service_now + watch, job) => Timing::AtOnce,
                _ => Timing::AfterWatch,
            };
        }
    }

    /// The jobs that would get an update.
    pub fn jobs(&self) -> impl Iterator<Item = &'a Job> + Clone {
        self.lines
            .iter()
            .filter(|line| line.is_included)
            .map(|line| line.job)
    }

    pub fn count(&self) -> usize {
        self.jobs().count()
    }

    pub fn offers_one_first(&self) -> bool {
        self.plan.action == Action::Resume && self.count() > 1
    }

    pub fn watch(&self) -> Option<TimeDelta> {
        (self.offers_one_first() && self.plan.resumes_one_first).then_some(self.plan.watch)
    }

    /// "Pause 12 jobs". It begins like the button that opened the plan.
    pub fn button_label(&self) -> String {
        match (self.plan.action, self.count()) {
            (action, 0 | 1) => format!("{} job", action.verb()),
            (Action::Cancel, count) => format!("Cancel jobs ({})", text::number(count)),
            (action, count) => format!("{} {}", action.verb(), text::count(count, "job")),
        }
    }

    /// Why the plan can't be confirmed as it stands.
    pub fn refusal(&self) -> Option<String> {
        let verb = self.plan.action.slug();
        match self.count() {
            _ if self.plan.is_too_large() => Some(format!(
                "One run takes at most {}. Narrow the selection.",
                text::count(MAX_TARGETS, "job")
            )),
            0 if self.unread.iter().any(|unread| unread.problem.is_none()) => {
                Some("Reading the jobs…".into())
            }
            0 if !self.lines.is_empty() => Some(format!(
                "There is nothing to {verb} unless you include a job that is left out."
            )),
            0 => Some(format!("There is nothing to {verb} here.")),
            _ => None,
        }
    }

    pub fn needs_typed_count(&self) -> bool {
        self.plan.action == Action::Cancel && self.count() > 1
    }

    pub fn accepts(&self, typed_count: &str) -> bool {
        self.refusal().is_none()
            && (!self.needs_typed_count()
                || typed_count.trim().replace(',', "").parse() == Ok(self.count()))
    }

    /// What matters about one job for this action, in a few words.
    pub fn figure(&self, job: &Job) -> String {
        let hours = job
            .usage()
            .and_then(|usage| usage.vcpu_hours)
            .filter(|_| job.summary.kind != Some(Kind::Streaming));
        match (self.plan.action, job.time_left(self.service_now)) {
            (Action::Pause, _) => job.holdings(),
            (Action::Resume, Some(left @ crate::job::TimeLeft::Left(_))) => format!("{left} left"),
            (Action::Resume, Some(crate::job::TimeLeft::Overdue)) => "overdue".into(),
            (Action::Resume, _) => "time left unknown".into(),
            (Action::Cancel | Action::Drain, _) => {
                let work = hours.map(|hours| format!(" · {} vCPU hours", text::amount(hours)));
                format!("{}{}", job.state().label(), work.unwrap_or_default())
            }
        }
    }

    pub(crate) fn entries(&self, clock: &Clock) -> Vec<Entry> {
        self.jobs()
            .map(|job| Entry::new(job, self.store.relaunch_as_of(clock.awake_since(), job)))
            .collect()
    }
}
