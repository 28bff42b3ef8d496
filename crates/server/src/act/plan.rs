//! The plan as text, in the page's own words.

use dataflow_console_core::{run::Forecast, text};
use itertools::Itertools;

use super::report::Report;
use crate::terminal::plain;

pub fn describe(forecast: &Forecast, report: &Report) -> String {
    let mut lines = Vec::new();
    let (included, left_out): (Vec<_>, Vec<_>) =
        forecast.lines.iter().partition(|line| line.is_included);
    if included.is_empty() {
        lines.push(format!(
            "There is nothing to {}{}.",
            forecast.plan.action.slug(),
            if report.jobs.is_empty() && report.problems.is_empty() {
                ": no job matches"
            } else {
                ""
            }
        ));
    } else {
        lines.push(format!("{}:", forecast.button_label()));
    }
    let width = included
        .iter()
        .map(|line| line.job.name().chars().count().min(60))
        .max()
        .unwrap_or(0);
    for line in &included {
        let figures = [forecast.figure(line.job), line.timing.label().into()]
            .into_iter()
            .filter(|text| !text.is_empty())
            .join(", ");
        lines.push(format!(
            "  {:width$}  {}  {figures}",
            line.job.name(),
            line.job.key
        ));
    }
    if !left_out.is_empty() {
        lines.push(format!("Left out: {}.", text::count(left_out.len(), "job")));
    }
    for line in left_out {
        let way_back = if line.is_undecided {
            "Name it to resume it"
        } else {
            "Its output could be written twice, so cancel it unless you need it; --include-relaunched puts it back"
        };
        lines.push(format!(
            "  {}  {}  {}. {way_back}.",
            line.job.name(),
            line.job.key,
            line.doubt.as_deref().unwrap_or_default()
        ));
    }
    for group in &forecast.skipped {
        lines.push(format!("{group}."));
        lines.extend(
            group
                .jobs
                .iter()
                .map(|job| format!("  {}  {job}", report.name(job))),
        );
    }
    if !included.is_empty() {
        lines.extend(
            forecast
                .effects()
                .into_iter()
                .chain([forecast.plan.action.consequences().into()]),
        );
    }
    lines.extend(
        forecast
            .warnings()
            .into_iter()
            .map(|warning| format!("warning: {warning}")),
    );
    lines
        .iter()
        .map(|line| plain(line.trim_end()) + "\n")
        .collect()
}
