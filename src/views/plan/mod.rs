//! The confirmation, for one job or many.

mod forecast;
mod targets;

use chrono::TimeDelta;
use dataflow_console_core::{Action, commands, run::Plan, text};
use leptos::prelude::*;

use super::{
    dialog::{close, modal},
    reactive::live,
    widgets::{button, copy_button, list, paragraph, select, span},
};
use crate::{app::App, model::Model};

const TRIALS: [(&str, i64); 5] =
    [("30 seconds", 30), ("2 minutes", 120), ("5 minutes", 300), ("10 minutes", 600), ("30 minutes", 1800)];
/// Workers take some minutes to start, and only then can they fail again.
const DEFAULT_TRIAL: usize = 3;

pub fn dialog(app: App) -> AnyView {
    let Some(plan) = app.peek().console.plan().cloned() else { return ().into_any() };
    let typed = RwSignal::new(String::new());
    let (wants_trial, trial) = (RwSignal::new(false), RwSignal::new(DEFAULT_TRIAL));

    // It looks through every job, so its two views share it.
    let forecast = Memo::new(move |_| {
        let console = &app.read().console;
        console.plan().map(|plan| plan.forecast(console)).unwrap_or_default()
    });

    let mut body =
        vec![live(app, move |model| forecast::warnings(app, model, &forecast.read())), targets::targets(&plan)];
    match plan.refusal() {
        Some(refusal) => body.push(paragraph("notice", refusal)),
        None => {
            body.push(list(
                "consequences",
                plan.action.consequences().iter().map(|line| span("", *line, None)).collect(),
            ));
            body.push(live(app, move |model| forecast::facts(model, &forecast.read())));
        }
    }
    body.push(targets::skipped(&plan));
    let question = match plan.refusal() {
        None if plan.needs_typed_count() => Some(count_field(&plan, typed)),
        None if plan.offers_trial() => Some(trial_field(&plan, wants_trial, trial)),
        _ => None,
    };
    let trial = move || wants_trial.get_untracked().then(|| TimeDelta::seconds(TRIALS[trial.get_untracked()].1));
    let body = view! { <div class="dialog-body" tabindex="0">{body}</div> };
    modal(
        app,
        title(&plan),
        Model::dismiss,
        vec![body.into_any(), question.into_any(), footer(app, plan, typed, trial)],
    )
}

fn title(plan: &Plan) -> String {
    match plan.targets() {
        [only] => format!("{} {}?", plan.action.verb(), text::clip(&only.name, 80)),
        targets => format!("{} {}?", plan.action.verb(), text::count(targets.len(), "job")),
    }
}

fn count_field(plan: &Plan, typed: RwSignal<String>) -> AnyView {
    view! {
        <label class="question">
            {format!("Type the number of jobs, {}, to confirm", plan.targets().len())}
            <input inputmode="numeric" size="6" autocomplete="off" on:input=move |event| typed.set(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

fn trial_field(plan: &Plan, wants_trial: RwSignal<bool>, trial: RwSignal<usize>) -> AnyView {
    let choose = Box::new(move |index| trial.set(index));
    let first = plan.targets().first().map(|target| text::clip(&target.name, 40)).unwrap_or_default();
    view! {
        <div class="question">
            <label>
                <input type="checkbox" on:change=move |event| wants_trial.set(event_target_checked(&event)) />
                {format!("Resume one first ({first}), and the rest only if it stays well for")}
            </label>
            {select("How long to watch the first job", &TRIALS.map(|(label, _)| label), DEFAULT_TRIAL, choose)}
        </div>
    }
    .into_any()
}

fn footer(app: App, plan: Plan, typed: RwSignal<String>, trial: impl Fn() -> Option<TimeDelta> + 'static) -> AnyView {
    let (action, label, can_confirm) = (plan.action, plan.button_label(), plan.refusal().is_none());
    let keep = match (action, plan.targets().len()) {
        (Action::Cancel, 1) => "Keep job",
        (Action::Cancel, 2..) => "Keep jobs",
        _ => "Close",
    };
    let script = commands::script(action, plan.targets().iter().map(|target| &target.job));
    let copy = (!plan.targets().is_empty()).then(|| copy_button("Copy as gcloud script", "", move || script.clone()));
    let confirm = move |event: leptos::ev::MouseEvent| {
        // The second click of a double click on a row's button must not confirm.
        if event.detail() < 2 {
            close(app, |model| model.confirm(&typed.read_untracked(), trial()));
        }
    };
    let class = if action == Action::Cancel { "danger" } else { "primary" };
    let is_disabled = move || !plan.accepts(&typed.read());
    let confirm =
        can_confirm.then(|| view! { <button class=class disabled=is_disabled on:click=confirm>{label}</button> });
    view! { <footer>{button("", keep, move || close(app, Model::dismiss))}{confirm}{copy}</footer> }.into_any()
}
