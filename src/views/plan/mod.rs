//! The one confirmation, for one job or for a thousand.

mod copies;
mod gradual;
mod targets;

use chrono::TimeDelta;
use dataflow_console_core::{Action, run::PlanReport, wording};
use leptos::prelude::*;

use self::{
    copies::CopyMenu,
    gradual::GradualChoice,
    targets::{Included, LeftOut, Targets},
};
use super::widgets::{Dialog, Paragraphs};
use crate::{app::use_app, model::Model};

/// All that the dialog shows. It fills in as the jobs are read.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    title: String,
    button: String,
    count: usize,
    targets: Targets,
    offers_gradual: bool,
    wants_gradual: bool,
    watch: TimeDelta,
    effects: String,
    warnings: Vec<String>,
    refusal: Option<String>,
    needs_typed_count: bool,
}

impl Facts {
    fn new(plan: &PlanReport, outlasts_tab: bool) -> Self {
        let mut effects = wording::effects(plan);
        if plan.takes_a_while() {
            effects.push(wording::if_tab_closes(plan.action, outlasts_tab).into());
        }
        Self {
            title: wording::plan_title(plan),
            button: wording::confirm_label(plan),
            count: plan.count(),
            targets: Targets::new(plan),
            offers_gradual: plan.offers_gradual(),
            wants_gradual: plan.wants_gradual,
            watch: plan.watch,
            effects: effects.join(" "),
            warnings: wording::warnings(plan),
            refusal: plan
                .refusal()
                .map(|refusal| wording::refusal(refusal, plan.action)),
            needs_typed_count: plan.needs_typed_count(),
        }
    }
}

#[component]
pub fn Confirmation() -> impl IntoView {
    let app = use_app();
    let action = app.read_untracked().console.plan()?.action;
    let facts = app.select(move |model| {
        let plan = model.console.plan();
        plan.map(|plan| Facts::new(&plan, app.runs_outlast_tab()))
            .unwrap_or_default()
    });
    let targets = Memo::new(move |_| facts.read().targets.clone());
    let typed = RwSignal::new(String::new());
    let is_accepted = app.select(move |model| {
        model
            .console
            .plan()
            .is_some_and(|plan| plan.accepts(&typed.read()))
    });
    let dismiss = move || app.update(Model::dismiss_plan);
    let confirm = move |_| app.update(|model| model.confirm_plan(&typed.read_untracked()));
    let safe_label = move || match (action, facts.read().count) {
        (Action::Cancel, 2..) => "Keep jobs",
        (Action::Cancel, _) => "Keep job",
        _ => "Close",
    };
    let refusal = move || {
        let refusal = facts.read().refusal.clone()?;
        Some(view! { <p class="strong">{refusal}</p> })
    };

    Some(view! {
        <Dialog title=Signal::derive(move || facts.read().title.clone()) on_close=dismiss>
            <div class="dialog-body" tabindex="0">
                <p class="quiet">{move || facts.read().effects.clone()}</p>
                <Show when=move || facts.read().offers_gradual>
                    <GradualChoice
                        is_on=Signal::derive(move || facts.read().wants_gradual)
                        watch=Signal::derive(move || facts.read().watch)
                    />
                </Show>
                <LeftOut targets />
                <Included targets />
                <p class="minor">{wording::consequences(action)}</p>
            </div>
            <div class="warnings" role="status">
                <Paragraphs class="" texts=Signal::derive(move || facts.read().warnings.clone()) />
                {refusal}
            </div>
            <Show when=move || facts.read().needs_typed_count>
                <label class="typed-count">
                    "Type the number of jobs, " {move || facts.read().count} ", to confirm"
                    <input inputmode="numeric" size="6" autocomplete="off" bind:value=typed />
                </label>
            </Show>
            <footer>
                <Show when=move || { facts.read().count > 0 }>
                    <CopyMenu action />
                </Show>
                <button autofocus on:click=move |_| dismiss()>
                    {safe_label}
                </button>
                <button
                    class=if action.is_final() { "danger" } else { "primary" }
                    disabled=move || !is_accepted.get()
                    on:click=confirm
                >
                    {move || facts.read().button.clone()}
                </button>
            </footer>
        </Dialog>
    })
}
