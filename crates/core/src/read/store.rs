//! All that has been read, and what could not be.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::{
    Coverage, Jobs, OpenJob, Part, Read, Wish, backoff::Backoff, notes::Notes,
    paused_order::PausedOrder, project::Project,
};
use crate::{
    api::{Problem, Service},
    job::{
        Action, Blocked, BucketName, Condition, Dated, Job, JobKey, ProjectId, Retention, State,
        limits::{self, Checklist},
    },
    time::Time,
};

#[derive(Debug, Default)]
pub(super) struct Bucket {
    pub deletions: Option<Dated<Vec<Condition>>>,
    pub jobs: HashSet<JobKey>,
}

#[derive(Debug)]
pub struct Store {
    pub(super) coverage: Coverage,
    pub(super) jobs: Jobs,
    pub(super) projects: BTreeMap<ProjectId, Project>,
    /// The id of each project that was given by its number.
    pub(super) project_ids: HashMap<ProjectId, ProjectId>,
    pub(super) paused_order: PausedOrder,
    /// Jobs that ended at this time or before were dropped to keep within the cap.
    pub(super) cut: Option<Time>,
    pub(super) buckets: HashMap<BucketName, Bucket>,
    pub(super) open_job: Option<OpenJob>,
    pub(super) backoff: Backoff,
    pub(super) notes: Notes,
}

impl Store {
    pub(super) fn new(coverage: Coverage) -> Self {
        Self {
            coverage,
            jobs: Jobs::default(),
            projects: BTreeMap::new(),
            project_ids: HashMap::new(),
            paused_order: PausedOrder::default(),
            cut: None,
            buckets: HashMap::new(),
            open_job: None,
            backoff: Backoff::default(),
            notes: Notes::default(),
        }
    }

    pub fn jobs(&self) -> &Jobs {
        &self.jobs
    }

    pub fn find(&self, key: &JobKey) -> Option<&Job> {
        self.jobs.find(key)
    }

    pub fn open_job(&self) -> Option<&OpenJob> {
        self.open_job.as_ref()
    }

    /// Whether old jobs were dropped to keep within the cap.
    pub fn is_cut(&self) -> bool {
        self.cut.is_some()
    }

    /// Without repeats, and without a number whose project is also there by its id.
    pub fn distinct<'a>(
        &self,
        projects: impl Iterator<Item = &'a ProjectId> + Clone,
    ) -> Vec<ProjectId> {
        let is_repeat = |number: &&ProjectId| {
            self.project_ids
                .get(*number)
                .is_some_and(|id| projects.clone().contains(id))
        };
        projects
            .clone()
            .filter(|project| !is_repeat(project))
            .unique()
            .cloned()
            .collect()
    }

    /// Whether the job itself allows the action, whatever this console may do or is doing.
    pub fn check(&self, action: Action, job: &Job) -> Result<(), Blocked> {
        // Most jobs have ended, and need no look into the notes.
        if job.state().is_live() {
            action.check(job, self.notes.remembered(&job.key))
        } else {
            Err(Blocked::Ended)
        }
    }

    pub fn limits(&self, job: &Job) -> Checklist {
        limits::check(job, self.notes.remembered(&job.key))
    }

    /// The events already given for the job's latest pause, one bit each.
    pub(crate) fn alerted(&self, job: &JobKey) -> u8 {
        self.notes.get(job).map_or(0, |note| note.alerted)
    }

    pub fn problem(&self, part: Part, job: &JobKey) -> Option<&Problem> {
        self.problem_of(&Read::Job(part, job.clone()))
    }

    pub fn bucket_problem(&self, bucket: &BucketName) -> Option<&Problem> {
        self.problem_of(&Read::Bucket(bucket.clone()))
    }

    pub fn list_problem(&self, project: &ProjectId) -> Option<&Problem> {
        let over_quota = || {
            self.backoff
                .over_quota(Service::Dataflow)
                .map(|setback| &setback.problem)
        };
        self.problem_of(&Read::Refresh(project.clone()))
            .or_else(over_quota)
    }

    pub fn history_problem(&self, project: &ProjectId) -> Option<&Problem> {
        self.problem_of(&Read::History(project.clone()))
    }

    fn problem_of(&self, read: &Read) -> Option<&Problem> {
        self.backoff.setback(read).map(|setback| &setback.problem)
    }

    /// Whether this part is still to come: it has neither been read nor failed to be.
    pub fn is_awaiting(&self, part: Part, job: &JobKey) -> bool {
        let read = Read::Job(part, job.clone());
        job.is_addressable() && self.read_at(&read).is_none() && self.problem_of(&read).is_none()
    }

    /// Like [`Self::is_awaiting`], but a failure or two that may pass do not end the wait.
    pub(crate) fn is_worth_awaiting(&self, part: Part, job: &JobKey) -> bool {
        let (read, list) = (
            Read::Job(part, job.clone()),
            Read::Refresh(job.project().clone()),
        );
        job.is_addressable()
            && self.read_at(&read).is_none()
            && !self.backoff.is_hopeless(&read)
            && !self.backoff.is_hopeless(&list)
    }

    /// Whether the job's options, or the rules of a bucket that they name, are still to come.
    pub fn is_awaiting_deadline(&self, job: &Job) -> bool {
        self.is_awaiting(Part::Details, &job.key)
            || (job.details().is_some() && *job.retention() == Retention::Unread)
    }

    /// What the deadline of this job depends on.
    pub(crate) fn deadline_wishes(job: &Job) -> impl Iterator<Item = Wish> {
        let directories = job
            .details()
            .into_iter()
            .flat_map(|details| &details.directories);
        let details = job
            .details()
            .is_none()
            .then(|| Wish::new(Part::Details, &job.key));
        details.into_iter().chain(
            directories
                .map(|directory| &directory.bucket)
                .dedup()
                .map(Wish::bucket),
        )
    }

    /// When the copy that is held was asked for. `None` if there is none that still holds.
    pub(super) fn read_at(&self, read: &Read) -> Option<Time> {
        let (part, key) = match read {
            Read::Refresh(_) | Read::History(_) => return None,
            Read::Bucket(name) => return Some(self.buckets.get(name)?.deletions.as_ref()?.sent),
            Read::Job(part, key) => (part, key),
        };
        let facts = self.find(key)?.facts()?;
        let open_job = || self.open_job().filter(|open| open.key == *key);
        Some(match part {
            Part::Status => {
                facts
                    .of_phase
                    .status
                    .as_ref()
                    .filter(|_| !facts.of_phase.is_in_doubt)?
                    .sent
            }
            Part::Details => facts.details.as_ref()?.sent,
            Part::Stages => facts.of_phase.stages.as_ref()?.sent,
            Part::StageSteps => open_job()?.stage_steps.as_ref().map(|_| Time::default())?,
            Part::Cause => facts.of_phase.diagnosis.as_ref()?.sent,
            Part::RecentErrors => facts.of_phase.recent_errors.as_ref()?.sent,
            Part::Messages => {
                open_job()
                    .filter(|open| open.feed.cursor.token().is_none())?
                    .feed
                    .read_at?
            }
            Part::Usage => facts.of_phase.usage.as_ref()?.sent,
        })
    }

    /// Works out again what the rules of the job's buckets do to its files.
    pub(super) fn judge_retention(&mut self, key: &JobKey) {
        let Some((job, details)) = self.find(key).and_then(|job| Some((job, job.details()?)))
        else {
            return;
        };
        let (mut deletions, mut gap) = (Vec::new(), None);
        for directory in &details.directories {
            match self
                .buckets
                .get(&directory.bucket)
                .and_then(|bucket| bucket.deletions.as_ref())
            {
                Some(rules) => deletions.extend(rules.value.iter().filter_map(|rule| {
                    rule.apply(directory, job.summary.created.or(job.started()))
                })),
                None if self.bucket_problem(&directory.bucket).is_none() => {
                    gap = Some(Retention::Unread)
                }
                None => gap = gap.or(Some(Retention::Unchecked(directory.bucket.clone()))),
            }
        }
        let soonest = deletions
            .into_iter()
            .min_by_key(|deletion| (deletion.at.is_none(), deletion.at, !deletion.is_certain));
        let otherwise = if details.directories.is_empty() {
            Retention::NoDirectory
        } else {
            Retention::Kept
        };
        let retention = soonest.map(Retention::Deleted).or(gap).unwrap_or(otherwise);
        if let Some(job) = (*job.retention() != retention)
            .then(|| self.jobs.edit(key))
            .flatten()
        {
            job.facts_mut().retention = retention;
        }
    }

    /// When the oldest paused job of each family was created. Later jobs of those families are worth keeping.
    pub(super) fn paused_families(&self) -> HashMap<crate::job::Family, Option<Time>> {
        self.jobs
            .paused()
            .map(|job| (job.family, job.summary.created))
            .into_grouping_map()
            .min()
    }

    /// Drops the jobs that ended longest ago, in whichever project, and a few more to make room.
    pub(super) fn keep_within_cap(&mut self) {
        let cap = self.coverage.max_jobs();
        let Some(surplus) = self.jobs.count().checked_sub(cap + 1) else {
            return;
        };
        let paused = self.paused_families();
        let is_spare = |job: &Job| {
            let may_be_relaunch = *job.state() == State::Done
                && paused
                    .get(&job.family)
                    .is_some_and(|first| job.summary.created > *first);
            !job.state().is_live() && job.facts().is_none() && !may_be_relaunch
        };
        let mut ends: Vec<Option<Time>> = self
            .jobs
            .iter()
            .filter(|(_, job)| is_spare(job))
            .map(|(_, job)| job.phase().since)
            .collect();
        let Some(last) = ends.len().checked_sub(1) else {
            return;
        };
        let cut = *ends.select_nth_unstable(last.min(surplus + cap / 50)).1;
        self.jobs
            .remove_where(|job| is_spare(job) && job.phase().since <= cut);
        self.cut = self.cut.max(cut).or(Some(Time::default()));
    }
}
