//! `dataflow-console pause` and `resume`: the page's plan, safeguards and following, from a shell.

mod follow;
mod plan;
mod report;
mod select;

use std::{
    io::{IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, bail};
use dataflow_console_core::{
    Action, Console,
    read::{Coverage, Pace},
};
use report::Report;
use select::Selection;

use crate::{
    cli,
    driver::{Access, Driver, TIME_LIMIT},
    terminal,
};

/// How long a pause waits for figures that only inform.
const WAIT_FOR_FIGURES: Duration = Duration::from_secs(3);

pub async fn pause(args: cli::Act) -> Result<ExitCode> {
    let selection = Selection::new(&args, None)?;
    let mut driver = Driver::connect(
        &args.service,
        Access::MayAct,
        Coverage::PausedJobs,
        Pace::Once,
    )
    .await?;
    let report = selection.propose(Action::Pause, &mut driver).await?;
    let is_read = |console: &mut Console| {
        console.is_idle()
            || console
                .forecast()
                .is_none_or(|forecast| forecast.unread.is_empty())
    };
    driver.run_until(TIME_LIMIT, is_read).await;
    driver
        .run_until(WAIT_FOR_FIGURES, |console| console.is_idle())
        .await;
    carry_out(driver, report, &args).await
}

pub async fn resume(args: cli::Resume) -> Result<ExitCode> {
    let selection = Selection::new(&args.act, args.from.as_deref())?;
    let mut driver = Driver::connect(
        &args.act.service,
        Access::MayAct,
        Coverage::PausedJobsAndRelaunches,
        Pace::Once,
    )
    .await?;
    let report = selection.propose(Action::Resume, &mut driver).await?;
    driver
        .run_until(TIME_LIMIT, |console| console.is_idle())
        .await;

    let lines = driver
        .console
        .forecast()
        .into_iter()
        .flat_map(|forecast| forecast.lines);
    let put_back: Vec<_> = lines
        .filter(|line| args.include_relaunched && line.is_relaunched && !line.is_undecided)
        .map(|line| line.job.key.clone())
        .collect();
    if let Some(plan) = driver.console.plan_mut() {
        (plan.resumes_one_first, plan.watch) = (!args.all_at_once, args.one_first);
        put_back.iter().for_each(|job| plan.set_included(job, true));
    }
    carry_out(driver, report, &args.act).await
}

async fn carry_out(mut driver: Driver, mut report: Report, args: &cli::Act) -> Result<ExitCode> {
    let Some(forecast) = driver.console.forecast() else {
        bail!("There is no plan.")
    };
    if let Some(refusal) = forecast.refusal().filter(|_| forecast.plan.is_too_large()) {
        bail!(refusal);
    }
    report.note_plan(&forecast, driver.console.store());
    eprint!("{}", plan::describe(&forecast, &report));
    report.is_dry_run = args.dry_run;
    if forecast.count() > 0 && !args.dry_run {
        if !args.yes && !ask(&forecast.button_label())? {
            eprintln!("Nothing was sent.");
            return Ok(ExitCode::FAILURE);
        }
        let stop = terminal::stop_signal(terminal::HangUp::StopsOnTerminal)?;
        // The core takes a long silence for sleep, and the question may have waited.
        driver.poll();
        let Some(run) = driver.console.confirm("") else {
            bail!("The jobs changed while the question waited. Nothing was sent.")
        };
        // So that a relaunch during the wait is seen.
        driver.console.set_pace(Pace::Foreground);
        follow::follow(&mut driver, run, stop).await;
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
    eprint!("{question}? [y/N] ");
    std::io::stderr().flush()?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
