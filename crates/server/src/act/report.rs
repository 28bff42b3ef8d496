//! What became of each job. As JSON, this is the file that `resume --from` reads.

use std::{collections::HashMap, process::ExitCode};

use anyhow::{Context, Result, ensure};
use dataflow_console_core::{
    Action, Console, Job, JobKey, ProjectId, State,
    job::Blocked,
    run::{EntryReport, MAX_TARGETS, Outcome, PauseClaim, PlanReport, Reason, RunId, Status, Tone},
    wording::{self, Describe, Label},
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{exit, output};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    version: u32,
    action: Action,
    #[serde(rename = "dryRun")]
    is_dry_run: bool,
    pub jobs: Vec<JobResult>,
    /// What could not be read.
    pub problems: Vec<String>,
    /// Where in `jobs` each of those is that the plan includes.
    #[serde(skip)]
    planned: HashMap<JobKey, usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct JobResult {
    project: ProjectId,
    region: String,
    id: String,
    name: String,
    /// `None` if that is not known.
    sent: Option<bool>,
    /// It ended as asked, or nothing needed doing.
    ok: bool,
    outcome: String,
    detail: String,
    /// What tells this pause from a later one. It must be there, even as null, or the file is damaged.
    #[serde(deserialize_with = "Option::deserialize")]
    pause: Option<PauseClaim>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl JobResult {
    fn unsent(job: &JobKey, name: &str, ok: bool, outcome: &str, detail: String) -> Self {
        Self {
            project: job.project().clone(),
            region: job.region().into(),
            id: job.id().into(),
            name: name.into(),
            sent: Some(false),
            ok,
            outcome: outcome.into(),
            detail,
            pause: None,
        }
    }

    fn of_entry(entry: &EntryReport, console: &Console) -> Self {
        let ok = is_ok(entry);
        let mut detail = entry.describe();
        if !ok && let Some(left) = entry.job.and_then(|job| job.time_left(console.now())) {
            detail += &format!(" Time left: {}.", left.describe());
        }
        let name = entry.job.map_or(entry.name, Job::name);
        Self {
            sent: was_sent(&entry.status),
            pause: entry.pause,
            ..Self::unsent(entry.key, name, ok, entry.status.label(), detail)
        }
    }
}

fn was_sent(status: &Status) -> Option<bool> {
    match status {
        Status::Waiting => Some(false),
        Status::Sending | Status::InDoubt => None,
        Status::Accepted | Status::Starting => Some(true),
        Status::Settled(ending) => match ending.outcome {
            Outcome::NotSent | Outcome::HeldBack | Outcome::Skipped => Some(false),
            Outcome::NotKnownToBeSent => None,
            _ => Some(true),
        },
    }
}

fn is_ok(entry: &EntryReport) -> bool {
    let Status::Settled(ending) = &entry.status else {
        return false;
    };
    match &ending.reason {
        Some(Reason::Blocked(reason)) => may_be_skipped(entry.action, entry.job, reason),
        // A colleague may have been quicker.
        _ if ending.outcome == Outcome::Skipped || ending.outcome.is_unsent() => entry
            .job
            .is_some_and(|job| needs_nothing(entry.action, job)),
        _ => ending.outcome.tone() == Tone::Good,
    }
}

fn may_be_skipped(action: Action, job: Option<&Job>, reason: &Blocked) -> bool {
    match (reason, job) {
        // A later pause is not the file's to bring back.
        (Blocked::PausedSince | Blocked::PausedItself | Blocked::NotPausedByRun, _) => true,
        (Blocked::Requested(requested), _) => *requested == action,
        (_, Some(job)) => needs_nothing(action, job),
        // The console lets go of a job that a plan skips, once its project is not listed.
        (Blocked::Ended | Blocked::State(State::Paused | State::Pausing), None) => {
            action == Action::Pause
        }
        (_, None) => false,
    }
}

/// Whether the job is where the action would take it.
fn needs_nothing(action: Action, job: &Job) -> bool {
    match (action, job.state()) {
        (Action::Resume, State::Running) => job.requested().is_none(),
        (Action::Resume, state) => *state == State::Done,
        (_, state) => matches!(state, State::Paused | State::Pausing) || !state.is_live(),
    }
}

impl Report {
    pub(crate) fn of_plan(
        plan: &PlanReport,
        console: &Console,
        is_dry_run: bool,
        problems: Vec<String>,
    ) -> Self {
        let mut jobs = Vec::new();
        let mut planned = HashMap::new();
        for line in &plan.lines {
            let job = line.job;
            if line.is_included {
                planned.insert(job.key.clone(), jobs.len());
                jobs.push(JobResult::unsent(
                    &job.key,
                    job.name(),
                    is_dry_run,
                    "planned",
                    String::new(),
                ));
            } else {
                let doubts = line.doubts.iter().map(Describe::describe).join(". ");
                jobs.push(JobResult::unsent(
                    &job.key,
                    job.name(),
                    false,
                    "left out",
                    doubts,
                ));
            }
        }
        for group in &plan.skipped {
            for (key, name) in &group.jobs {
                let job = console.job(key).into_value();
                let ok = may_be_skipped(plan.action, job.as_deref(), &group.reason);
                let detail = format!("Skipped: {}.", group.reason.describe());
                jobs.push(JobResult::unsent(key, name, ok, "skipped", detail));
            }
        }
        Self {
            version: VERSION,
            action: plan.action,
            is_dry_run,
            jobs,
            problems,
            planned,
        }
    }

    pub(crate) fn note_run(&mut self, console: &Console, id: RunId) {
        for entry in console.run(id).into_iter().flat_map(|run| run.entries()) {
            if let Some(&index) = self.planned.get(entry.key) {
                self.jobs[index] = JobResult::of_entry(&entry, console);
            }
        }
    }

    pub(crate) fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// Ctrl-C also ends a pipe's reader, and the result must not be lost with it.
    pub(crate) fn print(&self, as_json: bool) -> Result<()> {
        let printed = if as_json {
            let json = self.to_json()?;
            output::result(&json).inspect_err(|_| json.lines().for_each(output::log))
        } else {
            let lines = self.lines();
            output::lines(&lines).inspect_err(|_| lines.iter().for_each(|line| output::log(line)))
        };
        output::log_problems(&self.problems);
        printed.context("The result could not be written, so it stands above")
    }

    fn lines(&self) -> Vec<String> {
        if self.is_dry_run || self.jobs.is_empty() {
            return Vec::new();
        }
        let lines = self.jobs.iter().map(|job| {
            format!(
                "{}  {}/{}/{}  {}",
                job.name, job.project, job.region, job.id, job.detail
            )
        });
        let tally = wording::tally(self.jobs.iter().map(|job| job.outcome.as_str())) + ".";
        lines.chain([tally]).collect()
    }

    /// A dry run fails only for what it could not read.
    pub(crate) fn exit_code(&self) -> ExitCode {
        let has_shortfall = !self.is_dry_run && self.jobs.iter().any(|job| !job.ok);
        exit::code(&self.problems, has_shortfall)
    }
}

/// The jobs in the result of a pause. One with no claim was not paused by that run.
pub(crate) fn parse_pauses(text: &str) -> Result<Vec<(JobKey, Option<PauseClaim>)>> {
    ensure!(
        !text.trim().is_empty(),
        "it is empty, so the pause that was to write it sent nothing or was killed"
    );
    let Versioned { version } = serde_json::from_str(text)
        .context("it is not what pause --record or pause --json writes")?;
    ensure!(
        version == VERSION,
        "it has format version {version}, and this release reads version {VERSION}"
    );
    let report: Report = serde_json::from_str(text).context("it is damaged")?;
    ensure!(
        report.action == Action::Pause,
        "it is the result of a {}, not of a pause",
        report.action
    );
    ensure!(
        !report.is_dry_run,
        "it is from a dry run, which paused nothing"
    );
    let pauses = report.jobs.iter().filter(|job| job.pause.is_some()).count();
    ensure!(
        pauses <= MAX_TARGETS,
        "it holds more pauses than one run can make"
    );
    let claim = |job: JobResult| {
        let key = JobKey::new(&job.project, &job.region, &job.id)
            .with_context(|| format!("“{}” in {} is no job", job.id, job.region))?;
        Ok((key, job.pause))
    };
    report.jobs.into_iter().map(claim).collect()
}
