//! Recurring pipelines: which are unprotected, and what their failures cost.

mod chart;
mod row;

use std::sync::Arc;

use dataflow_console_core::{
    pipelines::{Column, Cover},
    wording::{self, Label},
};
use leptos::prelude::*;
use row::PipelineRow;
use strum::IntoEnumIterator;

use super::widgets::{AddressSearch, Paragraphs, SortHeading, Tab, Tabs, WindowedTable};
use crate::{app::use_app, browser::export, model::Model};

#[component]
pub fn PipelineList() -> impl IntoView {
    let app = use_app();
    let headline = app.select(headline);
    let keys = app.select(|model| {
        Arc::new(
            model
                .console
                .pipelines()
                .rows
                .iter()
                .map(|row| row.id)
                .collect::<Vec<_>>(),
        )
    });
    let sort = move |column: Column| {
        app.select(move |model| {
            let query = &model.address.pipelines;
            let is_chosen = query.column == column;
            let toggled = model.address.with(|address| {
                address.pipelines.column = column;
                address.pipelines.is_reversed = is_chosen && !query.is_reversed;
            });
            (
                toggled.href(),
                is_chosen.then_some(query.is_reversed == (column == Column::Name)),
            )
        })
    };
    let download = move |_| {
        let csv = wording::pipelines_csv(app.read_untracked().console.pipelines());
        drop(export::download(
            "pipelines.csv",
            "text/csv;charset=utf-8",
            &csv,
        ));
    };

    view! {
        <h1 class="headline">
            <strong>{move || headline.get().0}</strong>
            " "
            <span>{move || headline.get().1}</span>
        </h1>
        <div class="caveats">
            <Paragraphs class="" texts=app.select(caveats) />
        </div>
        <div class="controls">
            <Tabs name="Protection" tabs=app.select(tabs) />
            <AddressSearch
                name="Search pipelines"
                placeholder="Search pipelines"
                text_of=|address| &mut address.pipelines.text
            />
            <button aria-label="Download CSV" on:click=download>
                <span class="wide-only">"Download "</span>
                "CSV"
            </button>
        </div>
        <WindowedTable
            name="Pipelines"
            class="pipelines"
            keys
            cells=|id| view! { <PipelineRow id /> }
        >
            <SortHeading label="Pipeline" class="job" sort=sort(Column::Name) />
            <th class="chart" scope="col">
                "Last 30 runs"
            </th>
            <SortHeading label="Usual run" class="usual" sort=sort(Column::Duration) />
            <th class="cover" scope="col">
                "On failure"
            </th>
            <SortHeading label="Failed" class="failures" sort=sort(Column::Failures) />
            <SortHeading label="vCPU hours lost" class="lost" sort=sort(Column::Lost) />
            <th class="actions" scope="col">
                <span class="unseen">"Actions"</span>
            </th>
        </WindowedTable>
        <Show when=move || keys.read().is_empty()>
            <div class="empty">
                <Paragraphs class="" texts=app.select(why_empty) />
            </div>
        </Show>
    }
}

fn has_all_jobs(model: &Model) -> bool {
    model.console.freshness().has_all_jobs
}

fn headline(model: &Model) -> (String, String) {
    let total = &model.console.pipelines().total;
    let is_complete = total.is_complete() && has_all_jobs(model);
    let at_least = if is_complete { "" } else { "at least " };
    let lead = match (total.failures, is_complete) {
        (0, true) => return ("No batch job failed in 30 days.".into(), String::new()),
        (0, false) => {
            return (
                "Can't tell yet what failures have cost.".into(),
                String::new(),
            );
        }
        _ => format!(
            "Failed jobs used {at_least}{} vCPU hours in 30 days.",
            wording::amount(total.vcpu_hours)
        ),
    };
    let rest = match (total.pausable_vcpu_hours > 0.0, is_complete) {
        (false, true) => "The pause option would have kept none of that.".into(),
        (false, false) => String::new(),
        (true, _) => {
            let hours = wording::amount(total.pausable_vcpu_hours);
            format!(
                "{}{hours} were in jobs that could have paused instead.",
                if is_complete { "" } else { "At least " }
            )
        }
    };
    (lead, rest)
}

fn caveats(model: &Model) -> Vec<String> {
    let total = &model.console.pipelines().total;
    let outside = &model.console.pipelines().outside;
    let freshness = model.console.freshness();
    let progress = if freshness.is_reading_history || !freshness.unread.is_empty() {
        Some("Reading the lists…".into())
    } else if total.awaited > 0 {
        Some(format!(
            "Read {} of {}…",
            wording::number(total.failures - total.awaited),
            wording::count(total.failures, "failed run")
        ))
    } else {
        let awaited = model.console.pipelines().options_awaited;
        (awaited > 0).then(|| {
            format!(
                "Reading the options of {}…",
                wording::count(awaited, "pipeline")
            )
        })
    };
    let remarks = [
        model
            .console
            .pipelines()
            .search_mistake
            .as_ref()
            .map(ToString::to_string),
        progress,
        (total.pausable_vcpu_hours > 0.0).then(|| {
            "That work could have been kept if the fault was outside the pipeline.".into()
        }),
        (outside.vcpu_hours > 0.0).then(|| {
            let hours = wording::amount(outside.vcpu_hours);
            format!(
                "The total includes {hours} hours of jobs that ran once or under a default name."
            )
        }),
        (total.unreadable > 0).then(|| {
            format!(
                "{} could not be read in full.",
                wording::count(total.unreadable, "failed run")
            )
        }),
    ];
    vec![remarks.into_iter().flatten().collect::<Vec<_>>().join(" ")]
}

fn tabs(model: &Model) -> Vec<Tab> {
    let pipelines = model.console.pipelines();
    let has_all_jobs = has_all_jobs(model);
    let tab = |cover: Option<Cover>| {
        let count = wording::number(cover.map_or(pipelines.count, |cover| pipelines.counts[cover]));
        let is_open = !has_all_jobs || (cover.is_some() && pipelines.options_awaited > 0);
        Tab {
            label: cover.as_ref().map_or("All", Cover::label).into(),
            count: if is_open { count + "+" } else { count },
            href: model
                .address
                .with(|address| address.pipelines.cover = cover)
                .href(),
            is_current: cover == model.address.pipelines.cover,
        }
    };
    [None]
        .into_iter()
        .chain(Cover::iter().map(Some))
        .map(tab)
        .collect()
}

fn why_empty(model: &Model) -> Vec<String> {
    let query = &model.address.pipelines;
    let so_far = if has_all_jobs(model) { "" } else { " so far" };
    let (verdict, advice) = match query.cover.is_some() || !query.text.trim().is_empty() {
        true => (
            "No pipelines match",
            "The search looks at names, projects and regions.",
        ),
        false => (
            "No recurring pipelines",
            "A pipeline is two or more batch jobs of one project with the same name, apart from dates and ids.",
        ),
    };
    vec![format!("{verdict}{so_far}."), advice.into()]
}
