//! The one confirmation, for one job or for a thousand.

mod copies;
mod targets;

use chrono::TimeDelta;
use dataflow_console_core::{
    Action,
    run::{DEFAULT_WATCH, Forecast, Plan},
    text,
};
use leptos::prelude::*;

use self::{
    copies::Copies,
    targets::{Doubtful, Skips, Targets},
};
use super::widgets::{Dialog, Paragraphs, Select};
use crate::{
    app::{App, use_app},
    model::Model,
};

const WATCHES: [TimeDelta; 5] = [
    TimeDelta::seconds(30),
    TimeDelta::minutes(2),
    TimeDelta::minutes(5),
    DEFAULT_WATCH,
    TimeDelta::minutes(30),
];

/// All that the dialog shows. It fills in as the jobs are read.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    title: String,
    button: String,
    count: usize,
    targets: targets::Facts,
    offers_one_first: bool,
    effects: Vec<String>,
    warnings: Vec<String>,
    refusal: Option<String>,
    needs_typed_count: bool,
}

impl Facts {
    fn new(model: &Model, forecast: &Forecast) -> Self {
        let (action, count) = (forecast.plan.action, forecast.count());
        let keep_open = (forecast.takes_a_while()).then(|| {
            "Keep this tab open until all are sent. If it closes, the rest are not sent.".into()
        });
        Self {
            title: match (forecast.lines.as_slice(), count) {
                ([only], _) => format!("{} {}?", action.verb(), text::clip(only.job.name(), 80)),
                (_, 0) => format!("{} jobs?", action.verb()),
                _ => format!("{} {}?", action.verb(), text::count(count, "job")),
            },
            button: forecast.button_label(),
            count,
            targets: targets::Facts::new(model, forecast),
            offers_one_first: forecast.offers_one_first(),
            effects: forecast.effects(),
            warnings: forecast.warnings().into_iter().chain(keep_open).collect(),
            refusal: forecast.refusal(),
            needs_typed_count: forecast.needs_typed_count(),
        }
    }
}

fn change_plan(app: App, change: impl FnOnce(&mut Plan)) {
    app.update(|model| _ = model.console.plan_mut().map(change));
}

#[component]
pub fn Confirmation() -> impl IntoView {
    let app = use_app();
    let action = app.read_untracked().console.plan()?.action;
    let facts = app.select(|model| {
        model
            .console
            .forecast()
            .map(|forecast| Facts::new(model, &forecast))
            .unwrap_or_default()
    });
    let targets = Memo::new(move |_| facts.read().targets.clone());
    let typed = RwSignal::new(String::new());
    let is_accepted = app.select(move |model| {
        model
            .console
            .forecast()
            .is_some_and(|forecast| forecast.accepts(&typed.read()))
    });
    let dismiss = move || app.update(Model::dismiss_plan);
    let safe_label = move || match (action, facts.read().count) {
        (Action::Cancel, 2..) => "Keep jobs",
        (Action::Cancel, _) => "Keep job",
        _ => "Close",
    };

    Some(view! {
        <Dialog title=Signal::derive(move || facts.read().title.clone()) on_close=dismiss>
            <div class="dialog-body" tabindex="0">
                <Targets facts=targets />
                <Doubtful facts=targets />
                <Skips facts=targets />
                <Show when=move || facts.read().offers_one_first>
                    <OneFirst />
                </Show>
                <Paragraphs class="" texts=Signal::derive(move || facts.read().effects.clone()) />
                <p class="quiet">{action.consequences()}</p>
            </div>
            <div class="warnings" role="status">
                <Paragraphs class="" texts=Signal::derive(move || facts.read().warnings.clone()) />
                {move || {
                    facts
                        .read()
                        .refusal
                        .clone()
                        .map(|refusal| {
                            view! {
                                <p>
                                    <strong>{refusal}</strong>
                                </p>
                            }
                        })
                }}
            </div>
            <Show when=move || facts.read().needs_typed_count>
                <label class="typed-count">
                    "Type the number of jobs, " {move || facts.read().count} ", to confirm"
                    <input inputmode="numeric" size="6" autocomplete="off" bind:value=typed />
                </label>
            </Show>
            <footer>
                <Show when=move || { facts.read().count > 0 }>
                    <Copies action />
                </Show>
                <button autofocus on:click=move |_| dismiss()>
                    {safe_label}
                </button>
                <button
                    class=if action.is_final() { "danger" } else { "primary" }
                    disabled=move || !is_accepted.get()
                    on:click=move |_| {
                        app.update(|model| model.confirm_plan(&typed.read_untracked()))
                    }
                >
                    {move || facts.read().button.clone()}
                </button>
            </footer>
        </Dialog>
    })
}

/// The choices are kept in the plan, so they outlast this component.
#[component]
fn OneFirst() -> impl IntoView {
    let app = use_app();
    let is_on = app.select(|model| {
        model
            .console
            .plan()
            .is_some_and(|plan| plan.resumes_one_first)
    });
    let watch = app.select(|model| {
        model
            .console
            .plan()
            .and_then(|plan| WATCHES.iter().position(|watch| *watch == plan.watch))
            .unwrap_or_default()
    });

    view! {
        <div class="fields one-first">
            <label>
                <input
                    type="checkbox"
                    prop:checked=is_on
                    on:change=move |_| change_plan(app, |plan| plan.resumes_one_first ^= true)
                />
                "Resume one first"
            </label>
            <Show when=move || is_on.get()>
                <Select
                    label="and watch it for"
                    options=WATCHES.map(text::duration).to_vec()
                    chosen=watch
                    on_choose=move |index: usize| change_plan(
                        app,
                        |plan| plan.watch = WATCHES[index],
                    )
                />
            </Show>
        </div>
    }
}
