//! The rows as a spreadsheet.

use itertools::Itertools;

use super::Describe;
use crate::pipelines::{Pipeline, Pipelines};

const HEADER: [&str; 11] = [
    "Pipeline",
    "Project",
    "Region",
    "Runs",
    "Usual run (minutes)",
    "On failure",
    "Warnings",
    "Failed runs",
    "vCPU hours lost",
    "vCPU hours that could have paused",
    "Figures complete",
];

pub fn pipelines_csv(pipelines: &Pipelines) -> String {
    let records = [HEADER.map(String::from)]
        .into_iter()
        .chain(pipelines.rows.iter().map(record));
    csv(records).unwrap_or_default()
}

fn csv<const N: usize>(records: impl Iterator<Item = [String; N]>) -> Option<String> {
    // Without the byte order mark, Excel does not take the file for UTF-8.
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from("\u{feff}"));
    for record in records {
        writer.write_record(record).ok()?;
    }
    String::from_utf8(writer.into_inner().ok()?).ok()
}

fn record(row: &Pipeline) -> [String; 11] {
    let tenths = |hours: f64| (hours * 10.0).round() as u64;
    let is_complete = row.loss.is_complete() && row.has_all_runs;
    // A zero that rests on unread runs would pass for a figure.
    let hours = |hours: f64| match tenths(hours) {
        0 if !is_complete => String::new(),
        tenths => format!("{}.{}", tenths / 10, tenths % 10),
    };
    [
        as_text(&row.name),
        row.latest.project().to_string(),
        row.latest.region().into(),
        row.run_count.to_string(),
        row.usual
            .map(|usual| usual.num_minutes().to_string())
            .unwrap_or_default(),
        row.protection.describe(),
        row.weaknesses.iter().map(Describe::describe).join("; "),
        row.loss.failures.to_string(),
        hours(row.loss.vcpu_hours),
        hours(row.loss.pausable_vcpu_hours),
        if is_complete { "yes" } else { "no" }.into(),
    ]
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula {
        format!("'{text}")
    } else {
        text.into()
    }
}
