//! The plain facts of a job, and what it has used.

use dataflow_console_core::{
    JobReport, State,
    job::{Kind, PauseOption},
    text,
    wording::{self, Label},
};
use itertools::Itertools;
use leptos::prelude::*;

use super::open_job::select;
use crate::model::{Model, Screen};

type Fact = (&'static str, String);

#[component]
fn Facts(facts: Memo<Vec<Fact>>) -> impl IntoView {
    let fact = |(term, value): Fact| {
        view! {
            <dt>{term}</dt>
            <dd class:mono=matches!(term, "Id" | "Temp files")>{value}</dd>
        }
    };

    view! { <dl>{move || facts.get().into_iter().map(fact).collect_view()}</dl> }
}

#[component]
pub fn Details() -> impl IntoView {
    let pipeline = select(|model, job| {
        if job.summary.kind != Some(Kind::Batch) || job.namesakes().next().is_none() {
            return None;
        }
        let name = job.pipeline_name()?;
        let mut address = model.address.of_screen(Screen::Pipelines);
        address.pipelines.text = format!("pipeline:{name} project:{}", job.key.project());
        address.add_projects([job.key.project().clone()]);
        Some(address.href())
    });

    view! {
        <section>
            <h2>"Details"</h2>
            <Facts facts=select(details) />
            {move || pipeline.get().map(|href| view! { <a href=href>"Its pipeline"</a> })}
        </section>
    }
}

fn details(model: &Model, job: JobReport) -> Vec<Fact> {
    let details = job.details().value();
    let zone = model.zone();
    let labels = details.map_or(wording::unread(job.details(), "its labels"), |details| {
        details
            .labels
            .iter()
            .map(|(key, value)| text::clip(&format!("{key}={value}"), 130))
            .join("\n")
    });
    let option = match job.summary.kind {
        Some(Kind::Batch) => details.and_then(|details| details.option),
        _ => None,
    };
    let facts = [
        ("Project", Some(job.key.project().to_string())),
        ("Region", Some(job.key.region().into())),
        ("Id", Some(job.key.id().into())),
        (
            "Type",
            Some(
                job.summary
                    .kind
                    .as_ref()
                    .map_or("Unknown", Kind::label)
                    .into(),
            ),
        ),
        ("SDK", job.summary.sdk.map(|sdk| sdk.label().into())),
        ("Started", job.started().map(|time| zone.exact(time))),
        (
            if job.state().is_live() {
                "State since"
            } else {
                "Ended"
            },
            job.phase().since.map(|time| zone.exact(time)),
        ),
        (
            "On failure",
            option.map(|option| match option {
                PauseOption::Absent => "Fails".into(),
                PauseOption::Enabled(Some(duration)) => {
                    format!("Pauses for {}", wording::duration(duration))
                }
                PauseOption::Enabled(None) => "Pauses, for an unknown time".into(),
            }),
        ),
        (
            "Accelerator",
            details.map(|details| {
                details
                    .accelerators
                    .iter()
                    .map(|kind| kind.as_str())
                    .join(", ")
            }),
        ),
        ("Labels", Some(labels)),
        (
            "Temp files",
            details
                .and_then(|details| details.directories.first())
                .map(ToString::to_string),
        ),
    ];
    facts
        .into_iter()
        .filter_map(|(term, value)| Some((term, value.filter(|value| !value.is_empty())?)))
        .collect()
}

#[component]
pub fn Usage() -> impl IntoView {
    let title = select(|_, job| match job.state() {
        state if !state.is_live() => "What it used",
        _ if job.summary.kind == Some(Kind::Streaming) => "Used so far",
        _ => "Work that a cancel would lose",
    });
    let facts = select(usage);
    let absence = select(move |_, job| match job.usage().value() {
        None => Some(wording::unread(job.usage(), "its metrics")),
        Some(_) => facts
            .read()
            .is_empty()
            .then(|| "Dataflow reports no metrics for it.".into()),
    });

    view! {
        <section>
            <h2>{title}</h2>
            <Facts facts />
            <p class="quiet">{absence}</p>
        </section>
    }
}

fn usage(_: &Model, job: JobReport) -> Vec<Fact> {
    let usage = job.usage().value().copied().unwrap_or_default();
    let vcpus = if *job.state() == State::Running {
        usage.vcpus
    } else {
        None
    };
    let facts = [
        ("vCPU", usage.vcpu_hours, "hours"),
        ("Memory", usage.memory_gb_hours, "GB hours"),
        (
            "Shuffle",
            usage.shuffle_gb,
            if *job.state() == State::Paused {
                "GB, still billed"
            } else {
                "GB"
            },
        ),
        ("Holds now", vcpus, "vCPUs"),
    ];
    facts
        .into_iter()
        .filter_map(|(term, amount, unit)| {
            Some((term, format!("{} {unit}", wording::amount(amount?))))
        })
        .collect()
}
