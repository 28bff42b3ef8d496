//! `dataflow-console check`: reads once, and prints the paused jobs.

mod report;

use std::process::ExitCode;

use anyhow::Result;
use dataflow_console_core::console::{Focus, Screen};
use report::Report;

use crate::{
    cli,
    driver::{Driver, Purpose, TIME_LIMIT},
    exit,
};

pub(crate) async fn run(args: cli::Check) -> Result<ExitCode> {
    let projects = args.service.some_projects()?;
    let mut driver = Driver::connect(&args.service, Purpose::Check).await?;
    driver.console.look_at(Focus {
        projects,
        screen: Screen::None,
    });
    let is_finished = driver
        .run_until(TIME_LIMIT, |console| console.is_idle())
        .await;
    let report = Report::new(&driver.console, &args, is_finished);
    report.print(args.json)?;
    Ok(exit::code(&report.problems, !report.jobs.is_empty()))
}
