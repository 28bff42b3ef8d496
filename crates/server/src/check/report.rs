//! What `check` prints.

use dataflow_console_core::{
    Console, JobReport, Known, ProjectId, Time,
    cause::CauseGroup,
    mistake::MAX_PROJECTS,
    read::Relaunch,
    wording::{self, Describe},
};
use itertools::Itertools;
use serde::Serialize;

use crate::{cli, driver::TIME_LIMIT, output};

#[derive(Serialize)]
pub(crate) struct Report {
    /// Soonest deadline first.
    pub jobs: Vec<PausedJob>,
    /// What could not be read.
    pub problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PausedJob {
    project: String,
    region: String,
    id: String,
    name: String,
    link: String,
    paused_at: Option<Time>,
    deadline: Option<Time>,
    seconds_left: Option<i64>,
    time_left: String,
    paused_itself: Option<bool>,
    cause: String,
    cause_group: Option<CauseGroup>,
    relaunched_as: Option<String>,
    notes: Vec<String>,
}

impl PausedJob {
    fn new(job: JobReport, now: Time, links: &cli::Links) -> Self {
        let deadline = job.deadline(now).map(|deadline| deadline.at);
        let relaunch = job.relaunch();
        let later_job = relaunch.value().and_then(Relaunch::later_job);
        Self {
            project: job.key.project().to_string(),
            region: job.key.region().into(),
            id: job.key.id().into(),
            name: job.name().into(),
            link: links.to_job(&job.key),
            paused_at: job.phase().since,
            deadline,
            seconds_left: deadline.map(|deadline| (deadline - now).num_seconds()),
            time_left: job
                .time_left(now)
                .map(|left| left.describe())
                .unwrap_or_default(),
            paused_itself: job.paused_itself().into_value(),
            cause: job.why().map(|why| why.describe()).unwrap_or_default(),
            cause_group: job.cause().map(|cause| cause.group),
            relaunched_as: later_job.map(|later| later.key.id().into()),
            notes: notes(job, now),
        }
    }
}

fn notes(job: JobReport, now: Time) -> Vec<String> {
    let mut notes = Vec::new();
    notes.extend(
        job.deadline(now)
            .and_then(|deadline| wording::bound_note(&deadline.bound)),
    );
    notes.extend(wording::file_caveats(&job));
    match job.relaunch() {
        Known::Unread | Known::AsOf(_, Relaunch::NotFound) => {}
        check => notes.push(wording::relaunch_check(&check)),
    }
    if let Some(diagnosis) = job.diagnosis().value() {
        notes.extend(diagnosis.repeat.as_ref().map(Describe::describe));
    }
    notes.extend(job.pending().as_ref().map(Describe::describe));
    notes
}

impl Report {
    pub(crate) fn new(console: &Console, args: &cli::Check, is_finished: bool) -> Self {
        let now = console.now();
        let mut jobs = console.paused();
        if let Some(limit) = args.expires_within {
            jobs.retain(|job| job.may_expire_before(now + limit));
        }
        if args.paused_itself {
            jobs.retain(|job| job.may_have_paused_itself() != Some(false));
        }
        Self {
            jobs: jobs
                .into_iter()
                .map(|job| PausedJob::new(job, now, &args.links))
                .collect(),
            problems: problems(console, is_finished),
        }
    }

    pub(crate) fn print(&self, as_json: bool) -> anyhow::Result<()> {
        if as_json {
            output::result(&(serde_json::to_string_pretty(self)? + "\n"))?;
        } else {
            output::lines(&self.lines())?;
            output::log_problems(&self.problems);
        }
        Ok(())
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let heading = |job: &PausedJob| job.cause_group.ok_or_else(|| job.cause.clone());
        let groups = self.jobs.iter().into_group_map_by(|job| heading(job));
        for first in self.jobs.iter().unique_by(|job| heading(job)) {
            lines.push(first.cause.clone());
            for job in &groups[&heading(first)] {
                lines.push(format!(
                    "  {}  time left: {}  {}/{}/{}",
                    job.name, job.time_left, job.project, job.region, job.id
                ));
                let details = job.notes.iter().chain([&job.link]);
                lines.extend(details.map(|line| format!("    {line}")));
            }
            lines.push(String::new());
        }
        // Silence means all is well, which suits cron.
        if !self.jobs.is_empty() {
            let jobs = wording::count(self.jobs.len(), "paused job");
            lines.push(format!("{jobs}. Time left is an estimate."));
        }
        lines
    }
}

fn problems(console: &Console, is_finished: bool) -> Vec<String> {
    let mut problems: Vec<String> = console.notices().iter().map(Describe::describe).collect();
    let paused = console.paused();
    for job in &paused {
        for (part, problem) in [
            ("options", job.details().problem()),
            ("messages", job.diagnosis().problem()),
        ] {
            if let Some(problem) = problem {
                problems.push(format!(
                    "The {part} of {} could not be read. {}",
                    job.key,
                    problem.describe()
                ));
            }
        }
    }
    if !is_finished {
        let is_unread = |job: &JobReport| {
            job.is_awaiting_deadline() || job.diagnosis().is_unread() || job.relaunch().is_unread()
        };
        let is_unfinished = |id: &&ProjectId| {
            !console.project(id).has_all_paused
                || paused
                    .iter()
                    .any(|job| job.key.project() == *id && is_unread(job))
        };
        let unfinished = wording::list(
            console.projects().iter().filter(is_unfinished),
            MAX_PROJECTS,
        );
        problems.push(format!(
            "Reading did not finish in {} seconds. Not finished: {unfinished}.",
            TIME_LIMIT.as_secs()
        ));
    }
    problems
}
