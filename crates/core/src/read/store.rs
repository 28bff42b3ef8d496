//! All that has been read, and what could not be.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;

use super::{
    Coverage, Jobs, OpenJob, Part, Read, WantedRead, backoff::Backoff, observations::Observations,
    paused_position::PausedPosition, project::Project,
};
use crate::{
    job::{
        Action, Blocked, BucketName, Condition, Family, Job, JobKey, ProjectId, Retention, State,
        limits::{self, Checklist},
    },
    known::{Known, Problem},
    time::Time,
};

#[derive(Debug, Default)]
pub(super) struct Bucket {
    pub deletions: Known<Vec<Condition>>,
    pub jobs: HashSet<JobKey>,
}

#[derive(Debug)]
pub(crate) struct Store {
    pub(super) coverage: Coverage,
    pub(super) jobs: Jobs,
    pub(super) projects: BTreeMap<ProjectId, Project>,
    /// The id of each project that was given by its number.
    pub(super) project_ids: HashMap<ProjectId, ProjectId>,
    pub(super) paused_position: PausedPosition,
    /// Jobs that ended at this time or before were dropped to keep within the cap.
    pub(super) cut: Option<Time>,
    pub(super) buckets: HashMap<BucketName, Bucket>,
    pub(super) open_job: Option<OpenJob>,
    pub(super) backoff: Backoff,
    pub(super) observations: Observations,
}

impl Store {
    pub(super) fn new(coverage: Coverage) -> Self {
        Self {
            coverage,
            jobs: Jobs::default(),
            projects: BTreeMap::new(),
            project_ids: HashMap::new(),
            paused_position: PausedPosition::default(),
            cut: None,
            buckets: HashMap::new(),
            open_job: None,
            backoff: Backoff::default(),
            observations: Observations::new(),
        }
    }

    pub(crate) fn jobs(&self) -> &Jobs {
        &self.jobs
    }

    pub(crate) fn find(&self, key: &JobKey) -> Option<&Job> {
        self.jobs.find(key)
    }

    pub(crate) fn open_job(&self) -> Option<&OpenJob> {
        self.open_job.as_ref()
    }

    /// Whether old jobs were dropped to keep within the cap.
    pub(crate) fn is_cut(&self) -> bool {
        self.cut.is_some()
    }

    /// Without repeats, and without a number whose project is also there by its id.
    pub(crate) fn distinct<'a>(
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
    pub(crate) fn check(&self, action: Action, job: &Job) -> Result<(), Blocked> {
        // Most jobs have ended, and need no look into the observations.
        if job.state().is_live() {
            action.check(job, self.observations.remembered(&job.key))
        } else {
            Err(Blocked::Ended)
        }
    }

    pub(crate) fn saw_pause_fail(&self, job: &JobKey) -> bool {
        self.observations.remembered(job).saw_pause_fail
    }

    /// The job, or why it is not there.
    pub(crate) fn known(&self, key: &JobKey) -> Known<&Job> {
        let problem = || {
            self.problem(Part::Details, key)
                .or(self.problem(Part::Status, key))
                .cloned()
        };
        match self.find(key) {
            Some(job) => Known::AsOf(job.confirmed_at, job),
            None => problem().map_or(Known::Unread, Known::Failed),
        }
    }

    pub(crate) fn limits(&self, job: &Job) -> Checklist {
        limits::check(job, self.observations.remembered(&job.key))
    }

    pub(crate) fn problem(&self, part: Part, job: &JobKey) -> Option<&Arc<Problem>> {
        self.problem_of(&Read::Job(part, job.clone()))
    }

    pub(crate) fn list_problem(&self, project: &ProjectId) -> Option<&Arc<Problem>> {
        self.problem_of(&Read::Refresh(project.clone()))
    }

    pub(crate) fn list_of(&self, project: &ProjectId) -> Known<()> {
        match (
            self.list_problem(project),
            self.projects.get(project).and_then(Project::refreshed_at),
        ) {
            (Some(problem), _) => Known::Failed(problem.clone()),
            (None, Some(time)) => Known::AsOf(time, ()),
            (None, None) => Known::Unread,
        }
    }

    pub(crate) fn history_problem(&self, project: &ProjectId) -> Option<&Arc<Problem>> {
        self.problem_of(&Read::History(project.clone()))
    }

    /// A 429 holds back every read of its service, so it stands for those that were never tried.
    pub(super) fn problem_of(&self, read: &Read) -> Option<&Arc<Problem>> {
        let failed = self
            .backoff
            .failed_read(read)
            .or(self.backoff.over_quota(read.service()));
        failed.map(|failed| &failed.problem)
    }

    /// Whether this part is still to come. A failure or two that may pass do not end the wait.
    pub(crate) fn is_worth_awaiting(&self, part: Part, job: &JobKey) -> bool {
        let read = Read::Job(part, job.clone());
        let list = Read::Refresh(job.project().clone());
        job.is_addressable()
            && self.read_at(&read).is_none()
            && !self.backoff.is_hopeless(&read)
            && !self.backoff.is_hopeless(&list)
    }

    /// Whether the job paused itself, or may have. `None` while its messages and deadline are being read.
    pub(crate) fn may_have_paused_itself(&self, job: &Job) -> Option<bool> {
        let is_awaited = (!job.diagnosis().is_known()
            && self.is_worth_awaiting(Part::Cause, &job.key))
            || self.is_worth_awaiting(Part::Details, &job.key);
        (!is_awaited).then(|| {
            job.paused_itself()
                .into_value()
                .unwrap_or(job.paused_here().is_none())
        })
    }

    /// What the deadline of this job depends on.
    pub(crate) fn deadline_reads(job: &Job) -> impl Iterator<Item = WantedRead> {
        let directories = job
            .details()
            .value()
            .into_iter()
            .flat_map(|details| &details.directories);
        let details = job
            .details()
            .value()
            .is_none()
            .then(|| WantedRead::new(Part::Details, &job.key));
        details.into_iter().chain(
            directories
                .map(|directory| &directory.bucket)
                .dedup()
                .map(WantedRead::bucket),
        )
    }

    /// When the copy that is held was asked for. `None` if there is none that still holds.
    pub(super) fn read_at(&self, read: &Read) -> Option<Time> {
        let (part, key) = match read {
            Read::Refresh(_) | Read::History(_) => return None,
            Read::Bucket(name) => return self.buckets.get(name)?.deletions.as_of(),
            Read::Job(part, key) => (part, key),
        };
        let facts = self.find(key)?.facts()?;
        let open_job = || self.open_job().filter(|open| open.key == *key);
        match part {
            Part::Status if facts.of_phase.is_in_doubt => None,
            Part::Status => facts.of_phase.status.as_of(),
            Part::Details => facts.details.as_of(),
            Part::Stages => facts.of_phase.stages.as_of(),
            Part::StageSteps => open_job()?.stage_steps.as_ref().map(|_| Time::default()),
            Part::Cause => facts.of_phase.diagnosis.as_of(),
            Part::Startup => facts.of_phase.startup.as_of(),
            Part::Messages => open_job()
                .filter(|open| open.feed.cursor.token().is_none())?
                .feed
                .read
                .as_of(),
            Part::Usage => facts.of_phase.usage.as_of(),
        }
    }

    /// Works out again what the rules of the job's buckets do to its files.
    pub(super) fn judge_retention(&mut self, key: &JobKey) {
        let Some(job) = self.find(key) else { return };
        let created = job.summary.created.or(job.started());
        let directories = job
            .details()
            .value()
            .into_iter()
            .flat_map(|details| &details.directories);
        let judged = directories.map(|directory| {
            let rules = self
                .buckets
                .get(&directory.bucket)
                .map_or(&Known::Unread, |bucket| &bucket.deletions);
            let deletions = rules.map(|rules| {
                rules
                    .iter()
                    .flat_map(|rule| rule.apply(directory, created))
                    .collect()
            });
            Retention {
                bucket: directory.bucket.clone(),
                deletions,
            }
        });
        let retention = judged.collect();
        if let Some(job) = self.jobs.edit(key) {
            job.facts_mut().retention = retention;
        }
    }

    /// Marks what the read was to give as failed, unless an earlier one gave it.
    pub(super) fn record_failure(&mut self, read: &Read, problem: &Arc<Problem>) {
        let (part, key) = match read {
            Read::Refresh(_) | Read::History(_) => return,
            Read::Bucket(name) => {
                return self
                    .buckets
                    .entry(name.clone())
                    .or_default()
                    .deletions
                    .fail(problem);
            }
            Read::Job(part, key) => (part, key),
        };
        let Some(job) = self.jobs.find_mut(key) else {
            return;
        };
        let facts = job.facts_mut();
        match part {
            Part::Status => facts.of_phase.status.fail(problem),
            Part::Details => facts.details.fail(problem),
            Part::Stages => facts.of_phase.stages.fail(problem),
            Part::Cause => facts.of_phase.diagnosis.fail(problem),
            Part::Startup => facts.of_phase.startup.fail(problem),
            Part::Usage => facts.of_phase.usage.fail(problem),
            Part::Messages => {
                if let Some(open) = self.open_job.as_mut().filter(|open| open.key == *key) {
                    open.feed.read = Known::Failed(problem.clone());
                }
            }
            Part::StageSteps => {}
        }
    }

    /// When the oldest paused job of each family was created. Later jobs of those families are worth keeping.
    pub(super) fn paused_families(&self) -> HashMap<Family, Option<Time>> {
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
