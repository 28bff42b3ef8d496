//! What confirming would bring about. It fills in as reads come back, and never holds up the dialog.

use dataflow_console_core::{
    Action,
    run::{Forecast, UPDATES_PER_MINUTE},
    text,
};
use leptos::prelude::*;

use crate::{
    app::App,
    model::Model,
    views::{
        dialog::close,
        widgets::{button, paragraph},
    },
};

pub fn facts(model: &Model, forecast: &Forecast) -> Vec<AnyView> {
    let Some(plan) = model.console.plan() else { return Vec::new() };
    let count = plan.targets().len();
    let mut facts = Vec::new();
    match plan.action {
        Action::Pause => facts.extend([freed(forecast, count), deadline(model, forecast, count)]),
        Action::Cancel => facts.push(thrown_away(forecast, count)),
        Action::Resume if forecast.has_mixed_causes => {
            facts.push("These jobs did not all pause for the same cause.".into())
        }
        Action::Resume | Action::Drain => {}
    }
    if forecast.changed > 0 {
        facts.push(format!(
            "{} changed state since this opened, and will be skipped.",
            text::count(forecast.changed, "job")
        ));
    }
    if !forecast.quota_wait.is_zero() {
        facts.push(format!(
            "Dataflow allows {UPDATES_PER_MINUTE} updates a minute, so this takes about {}. Keep the page open.",
            text::span(forecast.quota_wait)
        ));
    }
    facts.into_iter().map(|fact| paragraph("forecast", fact)).collect()
}

fn not_counting(forecast: &Forecast) -> String {
    match forecast.usage_unread {
        0 => String::new(),
        unread => format!(", not counting {} with unread metrics", text::count(unread, "job")),
    }
}

fn freed(forecast: &Forecast, count: usize) -> String {
    let vcpus = match forecast.usage.vcpus {
        Some(vcpus) => text::count(vcpus as usize, "vCPU") + &not_counting(forecast),
        None if forecast.usage_unread == count => "vCPUs not read yet".into(),
        None => "an unknown number of vCPUs".into(),
    };
    match forecast.accelerators.join(", ").as_str() {
        "" => format!("Frees: {vcpus}."),
        kinds => format!("Frees: {vcpus}; accelerators: {kinds}."),
    }
}

fn deadline(model: &Model, forecast: &Forecast, count: usize) -> String {
    let Some(at) = forecast.earliest_deadline else {
        return "The pause duration can't be read, so the deadline is unknown. It may be as short as an hour.".into();
    };
    let unknown = (forecast.deadlines_unknown > 0)
        .then(|| format!(" The deadline of {} is unknown.", text::count(forecast.deadlines_unknown, "job")));
    let which = if count == 1 { "the job" } else { "the first job" };
    format!(
        "Unless resumed, {which} will be cancelled at about {} ({}).{}",
        model.exact(at),
        model.relative(at),
        unknown.unwrap_or_default()
    )
}

fn thrown_away(forecast: &Forecast, count: usize) -> String {
    if forecast.usage_unread == count {
        return "The work that this throws away has not been read yet.".into();
    }
    let totals = forecast.usage.totals().map(|(unit, amount)| format!("{amount} {unit}"));
    format!("This throws away the work of {}{}.", totals.join(", "), not_counting(forecast))
}

/// Reasons not to resume, which stand above everything else.
pub fn warnings(app: App, model: &Model, forecast: &Forecast) -> Vec<AnyView> {
    let Some(plan) = model.console.plan().filter(|plan| plan.action == Action::Resume) else { return Vec::new() };
    let relaunched = forecast.relaunched.iter().map(|(first, later)| {
        let [name, later_name] = [first, later].map(|target| text::clip(&target.name, 100));
        let (id, state) = (later.job.id(), later.phase.state.label().to_ascii_lowercase());
        let risk = "Resuming could write the output twice.";
        paragraph(
            "notice grave",
            format!("{name} may have been relaunched: the later job {later_name} ({id}) is {state}. {risk}"),
        )
    });
    let leave_out = (1..plan.targets().len()).contains(&forecast.relaunched.len()).then(|| {
        let label = format!("Leave out {}", text::count(forecast.relaunched.len(), "relaunched job"));
        button("", label, move || close(app, |model| model.console.leave_out_relaunched()))
    });
    let again = (!forecast.paused_again.is_empty()).then(|| {
        format!(
            "Resumed before, and paused again with the same cause: {}.",
            text::clip(&forecast.paused_again.join(", "), 300)
        )
    });
    let unchecked = "Not all of the project's jobs have been read, so a relaunch of this work can't be ruled out.";
    let notes = again.into_iter().chain(forecast.relaunches_unchecked.then(|| unchecked.into()));
    relaunched.chain(leave_out).chain(notes.map(|note| paragraph("notice", note))).collect()
}
