//! What `check` prints.

use std::io::Write;

use dataflow_console_core::{
    Console, Job, ProjectId, Time,
    cause::CauseGroup,
    read::{Part, Relaunch},
    text,
};
use itertools::Itertools;
use serde::Serialize;

use crate::{cli, driver::TIME_LIMIT, terminal::plain};

#[derive(Serialize)]
pub struct Report {
    /// Soonest deadline first.
    pub jobs: Vec<PausedJob>,
    /// What could not be read.
    pub problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PausedJob {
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
    fn new(console: &Console, job: &Job, links: &cli::Links) -> Self {
        let (deadline, relaunch) = (job.deadline(), console.store().relaunch(job));
        let notes = [
            deadline.as_ref().and_then(|deadline| deadline.bound.note()),
            console.retention_caveat(job),
            (relaunch.job().is_some() || matches!(relaunch, Relaunch::Unchecked))
                .then(|| relaunch.describe()),
            job.diagnosis()
                .and_then(|diagnosis| Some(diagnosis.repeat.as_ref()?.describe())),
            console.pending(job),
        ];
        Self {
            project: job.key.project().to_string(),
            region: job.key.region().into(),
            id: job.key.id().into(),
            name: job.name().into(),
            link: links.to_job(&job.key),
            paused_at: job.phase().since,
            deadline: deadline.as_ref().map(|deadline| deadline.at),
            seconds_left: deadline
                .map(|deadline| (deadline.at - console.service_now()).num_seconds()),
            time_left: job
                .time_left(console.service_now())
                .map(|left| left.to_string())
                .unwrap_or_default(),
            paused_itself: job.paused_itself(),
            cause: console.remark(job).unwrap_or_default(),
            cause_group: job.cause().map(|cause| cause.group),
            relaunched_as: relaunch.job().map(|later| later.key.id().into()),
            notes: notes.into_iter().flatten().collect(),
        }
    }
}

impl Report {
    pub fn new(console: &Console, args: &cli::Check, is_finished: bool) -> Self {
        let is_wanted = |job: &&Job| {
            args.expires_within
                .is_none_or(|limit| job.may_expire_before(console.service_now() + limit))
                && (!args.paused_itself || console.may_have_paused_itself(job) != Some(false))
        };
        let by_deadline = |job: &&Job| {
            (
                job.deadline().map_or(Time::MAX_UTC, |deadline| deadline.at),
                job.key.clone(),
            )
        };
        let jobs = console
            .paused()
            .filter(is_wanted)
            .sorted_by_cached_key(by_deadline);
        Self {
            jobs: jobs
                .map(|job| PausedJob::new(console, job, &args.links))
                .collect(),
            problems: problems(console, is_finished),
        }
    }

    pub fn print(&self, as_json: bool) -> anyhow::Result<()> {
        let mut out = std::io::stdout().lock();
        if as_json {
            return Ok(writeln!(out, "{}", serde_json::to_string_pretty(self)?)?);
        }
        let heading = |job: &PausedJob| job.cause_group.ok_or_else(|| job.cause.clone());
        let groups = self.jobs.iter().into_group_map_by(|job| heading(job));
        for first in self.jobs.iter().unique_by(|job| heading(job)) {
            writeln!(out, "{}", plain(&first.cause))?;
            for job in &groups[&heading(first)] {
                writeln!(
                    out,
                    "  {}  time left: {}  {}/{}/{}",
                    plain(&job.name),
                    job.time_left,
                    job.project,
                    job.region,
                    job.id
                )?;
                job.notes
                    .iter()
                    .chain([&job.link])
                    .try_for_each(|line| writeln!(out, "    {}", plain(line)))?;
            }
            writeln!(out)?;
        }
        // Silence means all is well, which suits cron.
        if !self.jobs.is_empty() {
            writeln!(
                out,
                "{}. Time left is an estimate.",
                text::count(self.jobs.len(), "paused job")
            )?;
        }
        for problem in &self.problems {
            eprintln!("error: {}", plain(problem));
        }
        Ok(())
    }
}

fn problems(console: &Console, is_finished: bool) -> Vec<String> {
    let store = console.store();
    let mut problems: Vec<String> = console
        .notices(console.projects())
        .into_iter()
        .map(|notice| notice.text)
        .collect();
    for job in console.paused() {
        for (part, name) in [(Part::Details, "options"), (Part::Cause, "messages")] {
            let problem = store.problem(part, &job.key);
            problems.extend(problem.map(|problem| {
                format!(
                    "The {name} of {} could not be read. {}",
                    job.key,
                    problem.cause()
                )
            }));
        }
    }
    if !is_finished {
        let is_unread = |job: &Job| {
            store.is_awaiting_deadline(job)
                || store.is_awaiting(Part::Cause, &job.key)
                || matches!(store.relaunch(job), Relaunch::Checking)
        };
        let is_unfinished = |id: &&ProjectId| {
            !store.has_all_paused_of(id)
                || console
                    .paused()
                    .any(|job| job.key.project() == *id && is_unread(job))
        };
        let unfinished = text::list(
            console.projects().iter().filter(is_unfinished),
            ProjectId::MAX_COUNT,
        );
        problems.push(format!(
            "Reading did not finish in {} seconds. Not finished: {unfinished}.",
            TIME_LIMIT.as_secs()
        ));
    }
    problems
}
