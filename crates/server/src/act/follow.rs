//! Follows a run to its end: live on a terminal, and in plain lines in a log.

use std::{collections::HashMap, io::IsTerminal, time::Duration};

use dataflow_console_core::{
    Console,
    run::{Holdup, Order, Outcome, RunId, Step},
};
use indicatif::ProgressBar;

use crate::{driver::Driver, terminal::plain};

/// After Ctrl-C, how long the replies to updates that have left are waited for.
const GRACE: Duration = Duration::from_secs(3);

enum Display {
    Terminal(ProgressBar),
    /// What was last said of each entry, and of the run.
    Log(HashMap<usize, String>, String),
}

impl Display {
    fn show(&mut self, console: &Console, id: RunId) {
        let Some(run) = console.runs().get(id) else {
            return;
        };
        let holdup = console.runs().holdup(run, console.store(), console.clock());
        let words = holdup.as_ref().map(Holdup::to_string).unwrap_or_default();
        match self {
            Self::Terminal(spinner) => {
                spinner.set_message(plain(&format!("{}. {words}", run.tally())))
            }
            Self::Log(said, last_reason) => {
                for (index, entry) in run
                    .entries
                    .iter()
                    .enumerate()
                    .filter(|(_, entry)| !matches!(entry.step, Step::Waiting | Step::Sending))
                {
                    let text = run.progress(entry, console.store()).text;
                    if said
                        .insert(index, text.clone())
                        .is_none_or(|before| before != text)
                    {
                        log(&format!("{}: {text}", entry.name));
                    }
                }
                // A countdown would be a new line each second.
                if let Some(holdup) = holdup.filter(|holdup| holdup.reason != *last_reason) {
                    *last_reason = holdup.reason;
                    log(&words);
                }
            }
        }
    }
}

/// The terminal may have gone, which must not keep the result from being printed.
fn log(line: &str) {
    use std::io::Write;
    drop(writeln!(std::io::stderr(), "{}", plain(line)));
}

pub async fn follow(driver: &mut Driver, id: RunId, stop: impl Future<Output = ()>) {
    let mut display = match std::io::stderr().is_terminal() {
        true => Display::Terminal(
            ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear),
        ),
        false => Display::Log(HashMap::new(), String::new()),
    };
    if let Display::Terminal(spinner) = &display {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    let has_ended = |console: &mut Console| {
        display.show(console, id);
        console
            .runs()
            .get(id)
            .is_none_or(|run| run.has_ended() && run.is_explained(console.store()))
    };
    tokio::select! {
        _ = driver.run_until(Duration::MAX, has_ended) => {}
        () = stop => stop_sending(driver, id).await,
    }
    drop(display);
    let mut entries = driver
        .console
        .runs()
        .get(id)
        .into_iter()
        .flat_map(|run| &run.entries);
    if entries.any(|entry| entry.outcome() == Some(Outcome::Resumed)) {
        log(
            "note: A job can still run short of machines, or pause again. The watch command would tell you.",
        );
    }
}

async fn stop_sending(driver: &mut Driver, id: RunId) {
    driver.console.order(id, Order::Stop);
    let has_replies = |console: &mut Console| {
        console
            .runs()
            .get(id)
            .is_none_or(|run| run.entries.iter().all(|entry| entry.step != Step::Sending))
    };
    driver.run_until(GRACE, has_replies).await;
    log("Stopped. Nothing more is sent; what was sent goes on.");
}
