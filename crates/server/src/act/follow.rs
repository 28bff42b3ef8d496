//! Follows a run to its end: live on a terminal, and in plain lines in a log.

use std::{collections::HashMap, io::IsTerminal, time::Duration};

use anyhow::Result;
use dataflow_console_core::{
    Console,
    run::{Instruction, Outcome, RunId, RunReport, Status},
    text::plain,
    wording::{self, Describe},
};
use indicatif::{ProgressBar, ProgressFinish};

use crate::{driver::Driver, output::log};

/// After Ctrl-C, how long the replies to updates that have left are waited for.
const GRACE: Duration = Duration::from_secs(3);

enum Display {
    Terminal(ProgressBar),
    /// What was last said of each entry, and of the run's delay.
    Log {
        entries: HashMap<usize, String>,
        delay: String,
    },
}

impl Display {
    fn new() -> Self {
        if !std::io::stderr().is_terminal() {
            return Self::Log {
                entries: HashMap::new(),
                delay: String::new(),
            };
        }
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(120));
        Self::Terminal(spinner)
    }

    fn show(&mut self, run: RunReport) {
        match self {
            Self::Terminal(spinner) => {
                let delay = run
                    .delay()
                    .map(|delay| delay.describe())
                    .unwrap_or_default();
                spinner.set_message(plain(&format!("{}. {delay}", wording::run_tally(run))));
            }
            Self::Log { entries, delay } => {
                for (index, entry) in run.entries().enumerate() {
                    // The plan has named the jobs that were skipped from the start.
                    let is_known = entry.status.outcome() == Some(Outcome::Skipped)
                        && !entries.contains_key(&index);
                    let is_news =
                        !is_known && !matches!(entry.status, Status::Waiting | Status::Sending);
                    let text = entry.describe();
                    if is_news && entries.get(&index) != Some(&text) {
                        log(&format!("{}: {text}", entry.name));
                    }
                    entries.insert(index, text);
                }
                // A countdown would be a new line each second.
                if let Some(now) = run.delay()
                    && wording::delay_reason(&now) != *delay
                {
                    *delay = wording::delay_reason(&now);
                    log(&now.describe());
                }
            }
        }
    }
}

/// `store` is called with each change, before the updates that it brings are sent. Its error ends the run.
pub(crate) async fn follow(
    driver: &mut Driver,
    id: RunId,
    stop: impl Future<Output = ()>,
    mut store: impl FnMut(&Console) -> Result<()>,
) -> Result<()> {
    let mut display = Display::new();
    let is_settled = move |run: RunReport| {
        display.show(run);
        run.is_settled()
    };
    let ended = tokio::select! {
        ended = drive(driver, id, &mut store, is_settled) => Some(ended),
        () = stop => None,
    };
    match ended {
        Some(Ok(())) => {}
        Some(Err(error)) => {
            // The store has failed, and the printed result is what is left.
            stop_sending(driver, id, |_| Ok(())).await?;
            return Err(error);
        }
        None => stop_sending(driver, id, store).await?,
    }
    let mut entries = driver
        .console
        .run(id)
        .into_iter()
        .flat_map(RunReport::entries);
    if entries.any(|entry| entry.status.outcome() == Some(Outcome::Resumed)) {
        log(
            "note: A job can still run short of machines, or pause again. The watch command would tell you.",
        );
    }
    Ok(())
}

async fn drive(
    driver: &mut Driver,
    id: RunId,
    mut store: impl FnMut(&Console) -> Result<()>,
    mut is_over: impl FnMut(RunReport) -> bool,
) -> Result<()> {
    loop {
        driver.poll_storing(&mut store)?;
        if driver.console.run(id).is_none_or(&mut is_over) {
            return Ok(());
        }
        driver.wait().await;
    }
}

async fn stop_sending(
    driver: &mut Driver,
    id: RunId,
    store: impl FnMut(&Console) -> Result<()>,
) -> Result<()> {
    driver.console.instruct(id, Instruction::Stop);
    let has_replies = |run: RunReport| {
        run.entries()
            .all(|entry| !matches!(entry.status, Status::Waiting | Status::Sending))
    };
    let stored = tokio::time::timeout(GRACE, drive(driver, id, store, has_replies)).await;
    log("Stopped. Nothing more is sent; what was sent goes on.");
    stored.unwrap_or(Ok(()))
}
