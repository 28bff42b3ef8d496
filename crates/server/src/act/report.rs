//! What became of each job. As JSON, this is the file that `resume --from` reads.

use std::{collections::HashMap, io::Write, path::Path, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use dataflow_console_core::{
    Action, Console, JobKey, ProjectId, State,
    job::Blocked,
    read::Store,
    run::{Forecast, MAX_TARGETS, Outcome, PauseClaim, RunId, Step, Tone},
    text,
};
use serde::{Deserialize, Serialize};

use crate::terminal::plain;

const VERSION: u32 = 1;
const PLANNED: &str = "planned";
/// Far more than the largest run writes.
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    version: u32,
    action: Action,
    #[serde(rename = "dryRun")]
    pub is_dry_run: bool,
    pub jobs: Vec<JobResult>,
    /// What could not be read.
    pub problems: Vec<String>,
    #[serde(skip)]
    seen: HashMap<JobKey, (String, State)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobResult {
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

impl Report {
    pub fn new(action: Action) -> Self {
        Self {
            version: VERSION,
            action,
            is_dry_run: false,
            jobs: Vec::new(),
            problems: Vec::new(),
            seen: HashMap::new(),
        }
    }

    /// The store lets go of jobs that the plan skips.
    pub fn remember<'a>(&mut self, jobs: impl IntoIterator<Item = &'a JobKey>, store: &Store) {
        let known = jobs.into_iter().filter_map(|key| store.find(key));
        self.seen.extend(known.map(|job| {
            (
                job.key.clone(),
                (job.name().to_owned(), job.state().clone()),
            )
        }));
    }

    pub fn name<'a>(&'a self, job: &'a JobKey) -> &'a str {
        self.seen.get(job).map_or(job.id(), |(name, _)| name)
    }

    fn unsent(&self, job: &JobKey, ok: bool, outcome: &str, detail: String) -> JobResult {
        let (project, region, id) = (job.project().clone(), job.region().into(), job.id().into());
        JobResult {
            project,
            region,
            id,
            name: self.name(job).into(),
            sent: Some(false),
            ok,
            outcome: outcome.into(),
            detail,
            pause: None,
        }
    }

    /// Whether the job is, or is on its way to, where the action would take it.
    fn needs_nothing(&self, job: &JobKey, requested: Option<Action>) -> bool {
        requested == Some(self.action)
            || self
                .seen
                .get(job)
                .is_some_and(|(_, state)| match self.action {
                    Action::Resume => matches!(state, State::Running | State::Done),
                    _ => matches!(state, State::Paused | State::Pausing) || !state.is_live(),
                })
    }

    pub fn note_plan(&mut self, forecast: &Forecast, store: &Store) {
        self.remember(
            forecast
                .skipped
                .iter()
                .flat_map(|group| &group.jobs)
                .chain(forecast.lines.iter().map(|line| &line.job.key)),
            store,
        );
        for line in &forecast.lines {
            let (outcome, detail) = if line.is_included {
                (PLANNED, "")
            } else {
                ("left out", line.doubt.as_deref().unwrap_or_default())
            };
            self.jobs
                .push(self.unsent(&line.job.key, line.is_included, outcome, detail.into()));
        }
        for (job, reason) in forecast
            .skipped
            .iter()
            .flat_map(|group| group.jobs.iter().map(|job| (job, &group.reason)))
        {
            // A later pause is not the file's to bring back.
            let is_not_ours = matches!(
                reason,
                Blocked::PausedSince | Blocked::PausedItself | Blocked::NotPausedByRun
            );
            let ok = is_not_ours
                || self.needs_nothing(job, store.find(job).and_then(|job| job.requested()));
            self.jobs
                .push(self.unsent(job, ok, "skipped", format!("Skipped: {reason}.")));
        }
        for unread in &forecast.unread {
            self.problems.push(format!(
                "{} could not be read. {}",
                unread.job,
                unread
                    .problem
                    .as_deref()
                    .unwrap_or("No answer came in time.")
            ));
        }
    }

    pub fn note_run(&mut self, console: &Console, id: RunId) {
        let (Some(run), store) = (console.runs().get(id), console.store()) else {
            return;
        };
        self.remember(run.jobs(), store);
        let results = run.entries.iter().map(|entry| {
            let progress = run.progress(entry, store);
            let needs_nothing = || {
                self.needs_nothing(
                    &entry.job,
                    store.find(&entry.job).and_then(|job| job.requested()),
                )
            };
            let ok = progress.tone == Tone::Good
                || (entry.outcome() == Some(Outcome::Skipped) && needs_nothing());
            let left = store
                .find(&entry.job)
                .filter(|_| !ok)
                .and_then(|job| job.time_left(console.service_now()));
            let detail = progress.text
                + &left
                    .map(|left| format!(" Time left: {left}."))
                    .unwrap_or_default();
            JobResult {
                sent: match entry.step {
                    Step::Sending | Step::InDoubt | Step::Ended(Outcome::NotKnownToBeSent) => None,
                    Step::Waiting
                    | Step::Ended(Outcome::NotSent | Outcome::HeldBack | Outcome::Skipped) => {
                        Some(false)
                    }
                    Step::Following | Step::Ended(_) => Some(true),
                },
                pause: entry
                    .claim(console.clock())
                    .filter(|_| self.action == Action::Pause),
                ..self.unsent(&entry.job, ok, entry.label(), detail)
            }
        });
        let mut results: Vec<JobResult> = results.collect();
        for planned in self.jobs.drain(..) {
            if !results.iter().any(|result| {
                (&result.project, &result.region, &result.id)
                    == (&planned.project, &planned.region, &planned.id)
            }) {
                results.push(JobResult {
                    ok: planned.ok && planned.outcome != PLANNED,
                    ..planned
                });
            }
        }
        self.jobs = results;
    }

    /// Ctrl-C also ends a pipe's reader, and the result must not be lost with it.
    pub fn print(&self, as_json: bool) -> Result<()> {
        let text = if as_json {
            serde_json::to_string_pretty(self)? + "\n"
        } else {
            self.as_text()
        };
        let printed = std::io::stdout().write_all(text.as_bytes());
        printed
            .inspect_err(|_| eprint!("{text}"))
            .context("The result could not be written, so it stands above")?;
        self.problems
            .iter()
            .for_each(|problem| eprintln!("error: {}", plain(problem)));
        Ok(())
    }

    fn as_text(&self) -> String {
        if self.is_dry_run || self.jobs.is_empty() {
            return String::new();
        }
        let lines = self.jobs.iter().map(|job| {
            format!(
                "{}  {}/{}/{}  {}",
                job.name, job.project, job.region, job.id, job.detail
            )
        });
        let tally = text::tally(self.jobs.iter().map(|job| job.outcome.as_str())) + ".";
        lines
            .chain([tally])
            .map(|line| plain(&line) + "\n")
            .collect()
    }

    /// A dry run fails only for what it could not read.
    pub fn exit_code(&self) -> ExitCode {
        let has_shortfall = !self.is_dry_run && self.jobs.iter().any(|job| !job.ok);
        ExitCode::from(if self.problems.is_empty() {
            u8::from(has_shortfall)
        } else {
            crate::TROUBLE
        })
    }

    pub fn read_pauses(file: &Path) -> Result<Vec<(JobKey, Option<PauseClaim>)>> {
        let mut text = String::new();
        std::io::Read::read_to_string(
            &mut std::io::Read::take(std::fs::File::open(file)?, MAX_FILE_BYTES),
            &mut text,
        )
        .context("it is not UTF-8 text")?;
        let text = text.trim_start_matches('\u{feff}');
        ensure!(
            !text.trim().is_empty(),
            "it is empty, so the pause that was to write it sent nothing or was killed"
        );
        let Versioned { version } =
            serde_json::from_str(text).context("it is not what pause --json writes")?;
        ensure!(
            version == VERSION,
            "it has format version {version}, and this release reads version {VERSION}"
        );
        let report: Self = serde_json::from_str(text).context("it is damaged")?;
        ensure!(
            report.action == Action::Pause,
            "it is the result of a {}, not of a pause",
            report.action.slug()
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
        ensure!(
            pauses > 0 || report.jobs.is_empty(),
            "that run paused none of its jobs. If it replaced an earlier run's file, they may still be paused: \
             resume them with --search"
        );
        let claim = |job: JobResult| match JobKey::new(&job.project, &job.region, &job.id) {
            Some(key) => Ok((key, job.pause)),
            None => bail!("“{}” in {} is no job", job.id, job.region),
        };
        report.jobs.into_iter().map(claim).collect()
    }
}
