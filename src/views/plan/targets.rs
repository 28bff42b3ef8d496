//! The jobs of a plan: those that it acts on, those left out unless ticked, and those that it skips.

use dataflow_console_core::{
    JobKey,
    run::{Forecast, Line, MAX_TARGETS},
    text,
};
use itertools::Itertools;
use leptos::prelude::*;

use super::change_plan;
use crate::{app::use_app, model::Model, views::widgets::Paragraphs};

const MAX_NAMES: usize = 8;

#[derive(Clone, Default, PartialEq)]
pub struct Facts {
    lines: Vec<Target>,
    /// How many jobs for what reason, and their names.
    skips: Vec<(String, String)>,
    being_read: Vec<String>,
}

#[derive(Clone, PartialEq)]
struct Target {
    key: JobKey,
    name: String,
    place: String,
    figure: String,
    timing: &'static str,
    doubt: Option<String>,
    is_included: bool,
}

impl Facts {
    pub fn new(model: &Model, forecast: &Forecast) -> Self {
        let names = forecast.lines.iter().counts_by(|line| line.job.name());
        let target = |line: &Line| {
            let (key, name) = (&line.job.key, line.job.name());
            let id = if names[name] > 1 || name.len() > 200 {
                format!(" · {}", key.id())
            } else {
                String::new()
            };
            Target {
                key: key.clone(),
                name: text::clip(name, 200),
                place: format!("{} · {}{id}", key.project(), key.region()),
                figure: forecast.figure(line.job),
                timing: line.timing.label(),
                doubt: line.doubt.clone(),
                is_included: line.is_included,
            }
        };
        let name = |key: &JobKey| {
            text::clip(
                model
                    .console
                    .store()
                    .find(key)
                    .map_or(key.id(), |job| job.name()),
                80,
            )
        };
        let skips = forecast.skipped.iter().map(|skipped| {
            let more = skipped
                .jobs
                .len()
                .checked_sub(MAX_NAMES + 1)
                .map(|more| format!("{} more", text::number(more + 1)));
            let names = text::list(
                skipped.jobs.iter().take(MAX_NAMES).map(name).chain(more),
                MAX_NAMES + 1,
            );
            (skipped.to_string(), names)
        });
        let being_read = Some(
            forecast
                .unread
                .iter()
                .filter(|unread| unread.problem.is_none())
                .count(),
        );
        let being_read = being_read.filter(|count| *count > 0).map(|count| {
            format!(
                "Reading {}… Any that is not read when you confirm is left out.",
                text::count(count, "more job")
            )
        });
        Self {
            lines: forecast
                .lines
                .iter()
                .take(MAX_TARGETS)
                .map(target)
                .collect(),
            skips: skips.collect(),
            being_read: being_read.into_iter().collect(),
        }
    }
}

#[component]
pub fn Targets(facts: Memo<Facts>) -> impl IntoView {
    let line = |target: &Target| {
        view! {
            <li>
                <span>
                    <strong>{target.name.clone()}</strong>
                    " "
                    <span class="minor">{target.place.clone()}</span>
                </span>
                <span class="tag">{target.timing}</span>
                <span>{target.figure.clone()}</span>
            </li>
        }
    };

    view! {
        <ul class="targets" tabindex="0" aria-label="Jobs">
            {move || {
                facts
                    .read()
                    .lines
                    .iter()
                    .filter(|target| target.doubt.is_none())
                    .map(line)
                    .collect_view()
            }}
        </ul>
        <Paragraphs class="quiet" texts=Signal::derive(move || facts.read().being_read.clone()) />
    }
}

#[component]
pub fn Doubtful(facts: Memo<Facts>) -> impl IntoView {
    let app = use_app();
    let keys = Memo::new(move |_| {
        facts
            .read()
            .lines
            .iter()
            .filter(|target| target.doubt.is_some())
            .map(|target| target.key.clone())
            .collect::<Vec<_>>()
    });
    let choice = move |key: JobKey| {
        let target = Memo::new(move |_| {
            facts
                .read()
                .lines
                .iter()
                .find(|target| target.key == key)
                .cloned()
        });
        let text = move |part: fn(Target) -> String| move || target.get().map(part);
        let toggle = move |event| {
            if let Some(Target { key, .. }) = target.get() {
                change_plan(app, |plan| {
                    plan.set_included(&key, event_target_checked(&event))
                });
            }
        };
        view! {
            <li>
                <label>
                    <input
                        type="checkbox"
                        prop:checked=move || target.get().is_some_and(|target| target.is_included)
                        on:change=toggle
                    />
                    <span>{text(|target| format!("Include {} anyway", target.name))}</span>
                </label>
                <span>{text(|target| target.figure)}</span>
                <p class="minor">
                    {text(|target| {
                        format!("{}. {}.", target.place, target.doubt.unwrap_or_default())
                    })}
                </p>
            </li>
        }
    };

    view! {
        <Show when=move || !keys.read().is_empty()>
            <h3>"Left out unless you tick it"</h3>
            <ul class="targets doubtful">
                <For each=move || keys.get() key=Clone::clone children=choice />
            </ul>
        </Show>
    }
}

#[component]
pub fn Skips(facts: Memo<Facts>) -> impl IntoView {
    let skip = |(reason, names): &(String, String)| view! { <p>{reason.clone()} <br /> <span class="minor">{names.clone()}</span></p> };

    move || facts.read().skips.iter().map(skip).collect_view()
}
