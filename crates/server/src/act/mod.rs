//! `dataflow-console pause` and `resume`: the page's plan, safeguards and following, from a shell.

mod follow;
mod plan;
mod record;
mod report;
mod select;

use std::{
    io::{IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use dataflow_console_core::{
    Action, Console,
    run::{Choice, Refusal},
    wording,
};
use record::Record;
use report::Report;
use select::Selection;

use crate::{
    cli,
    driver::{Driver, Purpose, TIME_LIMIT},
    output,
    signals::{HangUp, stop_signal},
};

/// How long a pause waits for figures that only inform.
const WAIT_FOR_FIGURES: Duration = Duration::from_secs(3);

pub(crate) async fn pause(args: cli::Pause) -> Result<ExitCode> {
    let cli::Pause { act, record } = args;
    let selection = Selection::new(&act, None)?;
    let record = match record {
        Some(file) if !act.dry_run => Some(Record::open(file, &act.service).await?),
        _ => None,
    };
    let mut driver = Driver::connect(&act.service, Purpose::Pause).await?;
    let problems = selection
        .propose(Action::Pause, act.as_of, &mut driver)
        .await?;
    let is_read = |console: &Console| {
        console.is_idle() || console.plan().is_none_or(|plan| plan.unread.is_empty())
    };
    driver.run_until(TIME_LIMIT, is_read).await;
    driver.run_until(WAIT_FOR_FIGURES, Console::is_idle).await;
    carry_out(driver, problems, &act, record).await
}

pub(crate) async fn resume(args: cli::Resume) -> Result<ExitCode> {
    let selection = Selection::new(&args.act, args.from.as_deref())?;
    let mut driver = Driver::connect(&args.act.service, Purpose::Resume).await?;
    let mut problems = selection
        .propose(Action::Resume, args.act.as_of, &mut driver)
        .await?;
    driver.run_until(TIME_LIMIT, Console::is_idle).await;
    let console = &mut driver.console;
    console.choose(Choice::Gradually(!args.all_at_once));
    console.choose(Choice::Watch(args.one_first));
    if args.include_relaunched {
        plan::include_relaunched(console);
    } else {
        problems.extend(plan::leave_out_unchecked(console));
    }
    carry_out(driver, problems, &args.act, None).await
}

async fn carry_out(
    mut driver: Driver,
    mut problems: Vec<String>,
    args: &cli::Act,
    mut record: Option<Record>,
) -> Result<ExitCode> {
    let plan = driver.console.plan().context("There is no plan.")?;
    if plan.refusal() == Some(Refusal::TooLarge) {
        bail!(wording::refusal(Refusal::TooLarge, plan.action));
    }
    problems.extend(plan::leave_out_unread(&mut driver.console));
    let plan = driver.console.plan().context("There is no plan.")?;
    let mut report = Report::of_plan(&plan, &driver.console, args.dry_run, problems);
    let is_empty = report.jobs.is_empty() && report.problems.is_empty();
    for line in plan::describe(&plan, is_empty) {
        output::log(&line);
    }
    let will_send = plan.count() > 0 && !args.dry_run;
    if will_send && !args.yes && !ask(&wording::confirm_label(&plan))? {
        output::log("Nothing was sent.");
        return Ok(ExitCode::FAILURE);
    }
    if let Some(record) = &mut record {
        record.write(&report).context("Nothing was sent")?;
    }
    if will_send {
        let stop = stop_signal(HangUp::StopsOnTerminal)?;
        // The question may have waited, and the run must not count as late for that.
        driver.poll();
        let run = driver
            .console
            .confirm("")
            .context("The jobs changed while the question waited. Nothing was sent.")?;
        // So that a relaunch during the wait is seen.
        driver.keep_reading();
        let keep_record = |console: &Console| match &mut record {
            Some(record) => {
                report.note_run(console, run);
                record.write(&report)
            }
            None => Ok(()),
        };
        if let Err(error) = follow::follow(&mut driver, run, stop, keep_record).await {
            report
                .problems
                .push(format!("Nothing more was sent: {error:#}"));
        }
        report.note_run(&driver.console, run);
    }
    report.print(args.json)?;
    Ok(report.exit_code())
}

fn ask(question: &str) -> Result<bool> {
    if !std::io::stdin().is_terminal() {
        bail!(
            "Nothing was sent, as there is no terminal to ask on. Pass --yes to go ahead, or --dry-run for the plan alone."
        );
    }
    write!(std::io::stderr(), "{question}? [y/N] ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
