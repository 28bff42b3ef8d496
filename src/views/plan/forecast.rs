//! What confirming would bring about. It fills in as reads come back, and never holds up the dialog.

use dataflow_console_core::{
    Action,
    run::{Forecast, UPDATES_PER_MINUTE},
    text,
};
use leptos::prelude::*;

use crate::{model::Model, views::widgets::paragraph};

pub fn forecast(model: &Model) -> Vec<AnyView> {
    let Some(plan) = model.console.plan() else { return Vec::new() };
    let forecast = plan.forecast(&model.console);
    let count = plan.targets().len();
    let (mut facts, mut warnings) = (Vec::new(), Vec::new());
    match plan.action {
        Action::Pause => facts.extend([freed(&forecast, count), deadline(model, &forecast, count)]),
        Action::Cancel => facts.push(thrown_away(&forecast, count)),
        Action::Resume => warnings = relaunches(&forecast),
        Action::Drain => {}
    }
    if forecast.changed > 0 {
        warnings.push(format!(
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
    let facts = facts.into_iter().map(|fact| paragraph("forecast", fact));
    warnings.into_iter().map(|warning| paragraph("notice", warning)).chain(facts).collect()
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

fn relaunches(forecast: &Forecast) -> Vec<String> {
    let found = forecast.relaunched.iter().map(|(name, later)| {
        let [name, later_name] = [name, &later.name].map(|name| text::clip(name, 100));
        format!("{name} may have been relaunched: the later job {later_name} ({}) is {}. Resuming could write the output twice.", later.job.id(), later.phase.state.label().to_ascii_lowercase())
    });
    let unchecked = forecast
        .relaunches_unchecked
        .then(|| "Not all of the project's jobs have been read, so a relaunch of this work can't be ruled out.".into());
    found.chain(unchecked).collect()
}
