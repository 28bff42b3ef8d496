//! What `check` prints.

use std::io::Write;

use chrono::TimeDelta;
use dataflow_console_core::{
    Console, Job, State, Time,
    console::Part,
    list::{Address, Query},
    text,
};
use serde::Serialize;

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
    paused_at: Option<Time>,
    deadline: Option<Time>,
    seconds_left: Option<i64>,
    time_left: String,
    paused_itself: Option<bool>,
    cause: String,
}

impl PausedJob {
    fn new(console: &Console, job: &Job) -> Self {
        let deadline = job.deadline().map(|deadline| deadline.at);
        Self {
            project: job.key.project().to_string(),
            region: job.key.region().into(),
            id: job.key.id().into(),
            name: job.name().into(),
            paused_at: job.phase().since,
            deadline,
            seconds_left: deadline.map(|at| (at - console.service_now()).num_seconds()),
            time_left: job.time_left(console.service_now()).map(|left| left.to_string()).unwrap_or_default(),
            paused_itself: job.diagnosis().map(|diagnosis| diagnosis.cause().is_some()),
            cause: console.remark(job),
        }
    }
}

impl Report {
    pub fn new(console: &mut Console, address: &Address, expires_within: Option<TimeDelta>) -> Self {
        let query =
            Query { expires_before: expires_within.map(|limit| console.service_now() + limit), ..Query::default() };
        let listing = console.listing(&Address { query, ..address.clone() });
        let jobs = listing.jobs().filter_map(|id| console.jobs().get(id)).filter(|job| *job.state() == State::Paused);

        let mut problems: Vec<String> =
            console.notices(&address.projects).into_iter().map(|notice| notice.text).collect();
        for job in console.paused() {
            for (part, name) in [(Part::Details, "options"), (Part::Cause, "messages")] {
                problems.extend(
                    console
                        .problem(part, &job.key)
                        .map(|problem| format!("The {name} of {} could not be read. {}", job.key, problem.cause())),
                );
            }
        }
        Self { jobs: jobs.map(|job| PausedJob::new(console, job)).collect(), problems }
    }

    pub fn print(&self, as_json: bool) -> anyhow::Result<()> {
        let mut out = std::io::stdout().lock();
        if as_json {
            return Ok(writeln!(out, "{}", serde_json::to_string_pretty(self)?)?);
        }
        for job in &self.jobs {
            let heading =
                format!("{}  time left: {}  {}/{}/{}", job.name, job.time_left, job.project, job.region, job.id);
            writeln!(out, "{}\n    {}", plain(&heading), plain(&job.cause))?;
        }
        // Silence means all is well, which suits cron.
        if !self.jobs.is_empty() {
            writeln!(out, "{}. Time left is an estimate.", text::count(self.jobs.len(), "paused job"))?;
        }
        for problem in &self.problems {
            eprintln!("error: {}", plain(problem));
        }
        Ok(())
    }
}

/// The service's text must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
