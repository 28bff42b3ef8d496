//! Spots work that an orchestrator may have relaunched while the first job was paused.

use std::collections::HashMap;

use crate::{Job, State};

/// For each paused job that has one, a later job of the same name, live or done.
pub fn later_twins<'a>(paused: &[&'a Job], all: impl Iterator<Item = &'a Job>) -> Vec<(&'a Job, &'a Job)> {
    let mut by_stem: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, job) in paused.iter().enumerate() {
        by_stem.entry(stem(job.name())).or_default().push(index);
    }
    let earliest = paused.iter().map(|job| job.summary.created).min().flatten();
    let mut twins = vec![None; paused.len()];
    for later in
        all.filter(|job| job.summary.created > earliest && (job.state().is_live() || *job.state() == State::Done))
    {
        for &index in by_stem.get(stem(later.name())).into_iter().flatten() {
            let first = paused[index];
            if later.key.project() == first.key.project() && later.summary.created > first.summary.created {
                twins[index] = Some((first, later));
            }
        }
    }
    twins.into_iter().flatten().collect()
}

/// A name without the random or timestamp suffixes that Airflow and Beam add.
fn stem(mut name: &str) -> &str {
    while let Some((start, _)) = name.rsplit_once('-').filter(|(_, suffix)| is_generated(suffix)) {
        name = start;
    }
    name
}

fn is_generated(suffix: &str) -> bool {
    let digits = suffix.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = suffix.bytes().all(|byte| byte.is_ascii_hexdigit());
    match suffix.len() {
        ..6 => false,
        8 => is_hex || digits > 1,
        _ => is_hex && digits > 0,
    }
}
