//! What the user is told before confirming, in the page and in the shell alike.

use itertools::Itertools;

use super::{Forecast, Timing, UPDATES_PER_MINUTE, trial::MARGIN};
use crate::{
    cause::Repeat,
    job::{Action, Bound, Deadline, Job, Kind, Retention, Usage},
    read::Relaunch,
    text,
};

impl Forecast<'_> {
    /// What the action brings about for these jobs.
    pub fn effects(&self) -> Vec<String> {
        let mut effects = match self.plan.action {
            Action::Pause => self.pause_effects(),
            Action::Resume => self.order_of_resumes().into_iter().collect(),
            Action::Cancel => self.lost_work().into_iter().collect(),
            Action::Drain => Vec::new(),
        };
        if !self.quota_wait.is_zero() {
            let wait = text::estimate(self.quota_wait);
            effects.push(format!(
                "Dataflow allows {UPDATES_PER_MINUTE} updates a minute, so this takes about {wait}."
            ));
        }
        effects
    }

    /// Whether updates will still be waiting a while after the confirmation.
    pub fn takes_a_while(&self) -> bool {
        !self.quota_wait.is_zero()
            || self
                .lines
                .iter()
                .any(|line| line.timing == Timing::AfterWatch)
    }

    /// "at least ", if the metrics of some of the jobs are missing.
    fn total<'a>(jobs: impl Iterator<Item = &'a Job> + Clone) -> (Usage, &'static str) {
        let is_complete = jobs.clone().all(|job| job.usage().is_some());
        (
            jobs.filter_map(Job::usage)
                .fold(Usage::default(), |sum, usage| sum + *usage),
            if is_complete { "" } else { "at least " },
        )
    }

    fn pause_effects(&self) -> Vec<String> {
        let (usage, at_least) = Self::total(self.jobs());
        let vcpus = usage
            .vcpus
            .map(|vcpus| format!("{at_least}{}", text::count(vcpus as usize, "vCPU")));
        let accelerators = self
            .jobs()
            .filter_map(Job::details)
            .flat_map(|details| &details.accelerators)
            .unique();
        let freed = text::list(
            vcpus
                .into_iter()
                .chain(accelerators.map(|kind| kind.as_str().into())),
            6,
        );
        let soonest = self
            .jobs()
            .filter_map(|job| Some((job, job.deadline_if_paused_at(self.service_now)?)))
            .min_by_key(|(_, deadline)| deadline.at);
        let deadline = soonest.map(|(job, Deadline { at, bound })| {
            let left = text::estimate(at - self.service_now);
            match bound.note() {
                Some(note) => format!("{} has {left} left. {note}.", job.name()),
                None => format!(
                    "{} will be cancelled in {left} unless it is resumed.",
                    job.name()
                ),
            }
        });
        (!freed.is_empty())
            .then(|| format!("Frees {freed}."))
            .into_iter()
            .chain(deadline)
            .collect()
    }

    fn order_of_resumes(&self) -> Option<String> {
        let watch = self.watch()?;
        let count = |timing| {
            self.lines
                .iter()
                .filter(|line| line.timing == timing)
                .count()
        };
        let first = match count(Timing::First) {
            0 | 1 => "The job with the least work to lose goes first".into(),
            firsts => format!(
                "{firsts} jobs go first, the one with the least work to lose in each region and for each accelerator"
            ),
        };
        let rest = (count(Timing::AfterWatch) > 0).then(|| {
            format!(
                " The rest follow after {}, unless that goes wrong.",
                text::duration(watch)
            )
        });
        let limit = text::duration(watch + MARGIN);
        let at_once = match count(Timing::AtOnce) {
            0 => String::new(),
            1 => format!(" 1 job goes at once too, as its pause ends within {limit}."),
            count => format!(" {count} jobs go at once too, as their pauses end within {limit}."),
        };
        Some(format!("{first}.{}{at_once}", rest.unwrap_or_default()))
    }

    /// A streaming job has written out what it has done, so its hours are not lost.
    fn lost_work(&self) -> Option<String> {
        let (usage, at_least) = Self::total(
            self.jobs()
                .filter(|job| job.summary.kind != Some(Kind::Streaming)),
        );
        Some(format!(
            "Work that has not been written out is lost, of {at_least}{} vCPU hours so far.",
            text::amount(usage.vcpu_hours?)
        ))
    }

    /// The words, with the names of the jobs that they concern. `None` if there are none.
    fn about(&self, is_concerned: impl Fn(&Job) -> bool, words: &str) -> Option<String> {
        let names = text::list(
            self.jobs().filter(|job| is_concerned(job)).map(Job::name),
            3,
        );
        (!names.is_empty()).then(|| {
            if self.count() == 1 {
                format!("{words}.")
            } else {
                format!("{words}: {names}.")
            }
        })
    }

    fn pause_warnings(&self) -> Vec<Option<String>> {
        let is_from_airflow = |job: &Job| {
            job.details()
                .is_some_and(|details| details.is_from_airflow())
        };
        let may_lose_files = |job: &Job| matches!(job.retention(), Retention::Deleted(deletion) if deletion.at.is_none());
        vec![
            self.about(
                is_from_airflow,
                "Launched by Airflow, whose task fails when the job pauses, and whose retry launches the work again",
            ),
            self.about(
                |job| job.deadline_if_paused_at(self.service_now).is_none(),
                "The pause duration is unknown, and may be as short as an hour",
            ),
            self.about(may_lose_files, "A bucket rule may delete the temp files"),
        ]
    }

    fn resume_warnings(&self) -> Vec<Option<String>> {
        let is_repeat = |job: &Job| {
            job.diagnosis()
                .is_some_and(|diagnosis| diagnosis.repeat == Some(Repeat::SameCause))
        };
        let is_past = |job: &Job| {
            job.deadline().is_some_and(|deadline| {
                deadline.at <= self.service_now && matches!(deadline.bound, Bound::Files { .. })
            })
        };
        let has_limit = |job: &Job| {
            !is_past(job)
                && job
                    .deadline()
                    .is_some_and(|deadline| deadline.bound.note().is_some())
        };
        let causes = self
            .jobs()
            .filter(|job| job.diagnosis().is_some())
            .map(|job| job.cause().map(|cause| cause.group));
        let waits_blind = |job: &Job| {
            job.details().is_some()
                && job.end_of_pause().is_none()
                && self
                    .lines
                    .iter()
                    .any(|line| line.job.key == job.key && line.timing == Timing::AfterWatch)
        };
        let troubled = self
            .troubled_regions
            .iter()
            .filter(|(region, _)| self.jobs().any(|job| job.key.region() == *region));
        let troubles = troubled
            .map(|(region, what)| format!("Within the last hour in {region}, {what}"))
            .join(" ");
        vec![
            Some(troubles).filter(|troubles| !troubles.is_empty()),
            self.about(
                |job| self.store.relaunch(job).job().is_some(),
                "Relaunched, so the output may be written twice",
            ),
            self.about(|job| matches!(self.store.relaunch(job), Relaunch::Unchecked), &Relaunch::Unchecked.describe()),
            self.about(is_repeat, "Resumed before, and paused again with the same cause"),
            self.about(
                waits_blind,
                "The pause duration is unknown, and could run out while the first jobs are watched",
            ),
            self.about(is_past, "A bucket rule may already have deleted the temp files"),
            self.about(has_limit, "Resuming does not lift the deadline, and the job must finish by then"),
            (!causes.clone().all_equal())
                .then(|| "These jobs did not all pause for the same cause, so one is no test of the others.".into()),
            (self.offers_one_first() && self.watch().is_none())
                .then(|| "All go at once. If a region is out of machines, each of its jobs fails.".into()),
        ]
    }

    pub fn warnings(&self) -> Vec<String> {
        let for_action = match self.plan.action {
            Action::Pause => self.pause_warnings(),
            Action::Resume => self.resume_warnings(),
            Action::Cancel => vec![self.about(
                |job| job.summary.kind == Some(Kind::Streaming),
                "Streaming, so data in flight may be lost; Drain processes it first",
            )],
            Action::Drain => Vec::new(),
        };
        let incomplete = self.plan.may_be_incomplete.then(|| {
            "The selection may be incomplete, as some jobs, labels or messages were unread."
                .to_owned()
        });
        let unreadable = self
            .unread
            .iter()
            .filter_map(|unread| Some((unread.problem.as_ref()?, unread.job.project())))
            .sorted()
            .dedup_with_count();
        let unreadable = unreadable.map(|(count, (problem, project))| {
            format!(
                "Left out: {} in {project} that could not be read. {problem}",
                text::count(count, "job")
            )
        });
        unreadable
            .chain(incomplete)
            .chain(for_action.into_iter().flatten())
            .collect()
    }
}
