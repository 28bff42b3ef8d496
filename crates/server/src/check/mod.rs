//! `dataflow-console check`: reads once, and prints the paused jobs.

mod report;

use std::process::ExitCode;

use anyhow::Result;
use dataflow_console_core::read::{Coverage, Pace};
use report::Report;

use crate::{
    cli,
    driver::{Access, Driver, TIME_LIMIT},
};

pub async fn run(args: cli::Check) -> Result<ExitCode> {
    let projects = args.service.some_projects()?;
    let mut driver = Driver::connect(
        &args.service,
        Access::ReadOnly,
        Coverage::PausedJobsAndRelaunches,
        Pace::Once,
    )
    .await?;
    driver.console.set_projects(projects);
    let is_finished = driver
        .run_until(TIME_LIMIT, |console| console.is_idle())
        .await;
    let report = Report::new(&driver.console, &args, is_finished);
    report.print(args.json)?;
    Ok(ExitCode::from(if report.problems.is_empty() {
        u8::from(!report.jobs.is_empty())
    } else {
        crate::TROUBLE
    }))
}
