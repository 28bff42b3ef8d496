//! The file of `pause --record`. Whenever the command dies, it names every pause that may have been sent.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use dataflow_console_core::{
    Action, Console, JobKey, State, job::Blocked, known::Fault, run::PauseClaim, wording,
};

use super::{
    report::{Report, parse_pauses},
    select::Selection,
};
use crate::{
    cli,
    driver::{Driver, Purpose, TIME_LIMIT},
    text_file,
};

pub(crate) struct Record {
    path: PathBuf,
    /// What the file was last known to hold.
    text: String,
}

impl Record {
    /// Takes over an earlier record only if all its pauses are seen to be over.
    pub(crate) async fn open(path: PathBuf, service: &cli::Service) -> Result<Self> {
        let refusal = format!("Nothing was sent, as {} can't be replaced", path.display());
        // A symbolic link stays, and its file is replaced.
        let path = path.canonicalize().unwrap_or(path);
        let text = read(&path).context(refusal.clone())?;
        if !text.trim().is_empty() {
            let pauses = parse_pauses(&text).context(refusal.clone())?;
            let held = may_still_be_paused(pauses, service).await?;
            ensure!(
                held.is_empty(),
                "{refusal}: it is the way back for {}, which may still be paused. Use resume --from first, or name another file.",
                wording::list(&held, 3)
            );
        }
        Ok(Self { path, text })
    }

    pub(crate) fn write(&mut self, report: &Report) -> Result<()> {
        let text = report.to_json()?;
        if text != self.text {
            self.replace(&text)
                .with_context(|| format!("{} could not be written", self.path.display()))?;
            self.text = text;
        }
        Ok(())
    }

    /// By a rename, so that a reader finds the old text or the new, and never a part.
    fn replace(&self, text: &str) -> Result<()> {
        let found = read(&self.path)?;
        ensure!(
            found.is_empty() || found == self.text,
            "something else has written to it meanwhile"
        );
        let draft = self
            .path
            .with_added_extension(format!("{}.tmp", std::process::id()));
        let written = write_durably(&draft, text).and_then(|()| fs::rename(&draft, &self.path));
        if written.is_err() {
            drop(fs::remove_file(&draft));
        }
        Ok(written?)
    }
}

fn write_durably(path: &Path, text: &str) -> std::io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}

/// Empty if there is no such file.
fn read(path: &Path) -> Result<String> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        metadata => {
            ensure!(metadata?.is_file(), "it is not a regular file");
            Ok(text_file::read(path)?)
        }
    }
}

/// Those that `resume --from` would have to deal with, now or once they have paused.
async fn may_still_be_paused(
    mut pauses: Vec<(JobKey, Option<PauseClaim>)>,
    service: &cli::Service,
) -> Result<Vec<JobKey>> {
    pauses.retain(|(_, claim)| claim.is_some());
    let mut driver = Driver::connect(service, Purpose::Resume).await?;
    Selection::Pauses(pauses, Vec::new())
        .propose(Action::Resume, None, &mut driver)
        .await?;
    driver.run_until(TIME_LIMIT, Console::is_idle).await;

    let console = &driver.console;
    let plan = console.plan().context("There is no plan.")?;
    let mut jobs: Vec<JobKey> = plan.lines.iter().map(|line| line.job.key.clone()).collect();
    for unread in plan.unread {
        // Dataflow forgets a job 30 days after it has ended.
        if unread
            .problem
            .is_none_or(|problem| problem.fault != Fault::NotFound)
        {
            jobs.push(unread.job);
        }
    }
    for group in plan.skipped {
        for (key, _) in group.jobs {
            let requested = console.job(&key).value().and_then(|job| job.requested());
            if group.reason == Blocked::State(State::Pausing) || requested == Some(Action::Pause) {
                jobs.push(key);
            }
        }
    }
    Ok(jobs)
}
