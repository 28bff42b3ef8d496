//! The rows as a spreadsheet.

use super::{Pipeline, Pipelines};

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

impl Pipelines {
    pub fn to_csv(&self) -> String {
        // Without the byte order mark, Excel does not take the file for UTF-8.
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .from_writer(Vec::from("\u{feff}"));
        let mut records = [HEADER.map(String::from)]
            .into_iter()
            .chain(self.rows.iter().map(record));
        let bytes = records
            .try_for_each(|record| writer.write_record(record))
            .ok()
            .and_then(|()| writer.into_inner().ok());
        bytes
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .unwrap_or_default()
    }
}

fn record(row: &Pipeline) -> [String; 11] {
    let tenths = |hours: f64| (hours * 10.0).round() as u64;
    let hours = |hours: f64| format!("{}.{}", tenths(hours) / 10, tenths(hours) % 10);
    [
        as_text(&row.name),
        row.latest.project().to_string(),
        row.latest.region().into(),
        row.run_count.to_string(),
        row.usual
            .map(|usual| usual.num_minutes().to_string())
            .unwrap_or_default(),
        row.protection.to_string(),
        row.warnings.join("; "),
        row.loss.failures.to_string(),
        hours(row.loss.vcpu_hours),
        hours(row.loss.pausable_vcpu_hours),
        if row.loss.is_complete() { "yes" } else { "no" }.into(),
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
