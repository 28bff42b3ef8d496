//! The side column: what the job is, what it has used, and commands to copy.

use dataflow_console_core::{Action, Job, commands, console::Part, inspect, job::StateGroup, links};
use leptos::prelude::*;

use super::unread;
use crate::{
    model::Model,
    views::widgets::{folded, link, list, moment, paragraph, section, snippet, span},
};

fn definitions(entries: Vec<(&'static str, AnyView)>) -> AnyView {
    let entries = entries.into_iter().map(|(term, value)| view! { <dt>{term}</dt><dd>{value}</dd> });
    view! { <dl>{entries.collect_view()}</dl> }.into_any()
}

pub fn facts(model: &Model, job: &Job) -> Option<AnyView> {
    let text = |value: &str| span("", value, None);
    let labels = match job.details() {
        None => span("quiet", "not read yet", None),
        Some(details) if details.labels.is_empty() => span("quiet", "none", None),
        Some(details) => list(
            "labels",
            details.labels.iter().map(|(key, value)| span("tag", format!("{key}={value}"), None)).collect(),
        ),
    };
    let mut entries = vec![
        ("Id", span("id", job.key.id(), None)),
        ("Project", text(job.key.project().as_str())),
        ("Region", text(job.key.region())),
        ("Type", text(job.summary.kind.map_or("unknown", |kind| kind.label()))),
        ("SDK", text(job.summary.sdk.map_or("unknown", |sdk| sdk.label()))),
        ("Created", text(&moment(model, job.summary.created))),
        ("In state since", text(&moment(model, job.phase().since))),
        ("Labels", labels),
    ];
    let accelerators = job.details().map(|details| details.accelerators.join(", ")).filter(|kinds| !kinds.is_empty());
    entries.extend(accelerators.map(|kinds| ("Accelerators", text(&kinds))));
    let mut body = vec![
        definitions(entries),
        list(
            "links",
            vec![
                link("", links::job(&job.key), "Graph in Google's console ↗"),
                link("", links::worker_logs(&job.key), "Worker logs ↗"),
            ],
        ),
    ];
    let may_pause = job.state().group() == StateGroup::Paused || model.console.check_limits(Action::Pause, job).is_ok();
    if let Some(directory) = job.details().and_then(|details| details.temp_directory.clone()).filter(|_| may_pause) {
        body.extend([
            paragraph("", "Keep this temp directory while the job is paused:"),
            snippet("the temp directory", directory),
        ]);
    }
    Some(section("Details", body))
}

pub fn usage(model: &Model, job: &Job) -> Option<AnyView> {
    let totals = job
        .usage()
        .map(|usage| definitions(usage.totals().map(|(unit, amount)| (unit, span("", amount, None))).into()));
    let stake = (job.state().is_live() && totals.is_some())
        .then(|| paragraph("quiet", "This is the work that a cancel would throw away."));
    let body = vec![
        unread(model, job, Part::Usage, "metrics", totals.is_some()),
        totals.into_any(),
        stake.into_any(),
        paragraph("", inspect::billing(job.state())),
    ];
    Some(section("Used so far", body))
}

/// Also on a read-only console, whose users may act by other means.
pub fn commands(model: &Model, job: &Job) -> Option<AnyView> {
    let actions: Vec<Action> =
        Action::ALL.into_iter().filter(|action| model.console.check_limits(*action, job).is_ok()).collect();
    let with = |tool: &str, command: fn(Action, &_) -> String| {
        let snippets = actions
            .iter()
            .map(|action| snippet(&format!("the {tool} command to {}", action.slug()), command(*action, &job.key)));
        folded(format!("With {tool}"), snippets.collect::<Vec<_>>().into_any())
    };
    (!actions.is_empty())
        .then(|| section("Commands", vec![with("gcloud", commands::gcloud), with("curl", commands::curl)]))
}
