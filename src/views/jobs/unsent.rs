//! What was confirmed and never sent. Its jobs are still running out of time.

use dataflow_console_core::{
    console::{NextLoss, Proposal},
    run::{EntryReport, Instruction, Outcome, RunId, RunReport},
    wording::{self, Describe},
};
use leptos::prelude::*;

use super::incident::TimeToLoss;
use crate::{app::use_app, model::Model};

#[component]
pub fn UnsentRuns() -> impl IntoView {
    let runs = use_app().select(|model| {
        let runs = model
            .console
            .runs()
            .filter(|run| run.unsent().next().is_some());
        runs.map(|run| run.id).collect::<Vec<_>>()
    });

    view! {
        <For each=move || runs.get() key=|id| *id let:id>
            <Banner id />
        </For>
    }
}

#[derive(Clone, Default, PartialEq)]
struct Facts {
    name: String,
    lead: String,
    next: Option<NextLoss>,
    reason: String,
    href: String,
    can_retry: bool,
}

impl Facts {
    fn new(model: &Model, run: RunReport) -> Self {
        let entries: Vec<EntryReport> = run.unsent().collect();
        let has_refusal = entries
            .iter()
            .any(|entry| entry.status.outcome() == Some(Outcome::Refused));
        let keys = entries.iter().map(|entry| entry.key.clone()).collect();
        Self {
            name: format!("Unsent {}s", run.action),
            lead: format!(
                "{}.",
                wording::unsent(run.action, entries.len(), has_refusal)
            ),
            next: NextLoss::among(
                entries.iter().filter_map(|entry| entry.job),
                model.console.now(),
            ),
            reason: entries.first().map(Describe::describe).unwrap_or_default(),
            href: model.address.of_jobs(keys).href(),
            can_retry: run.can_retry(),
        }
    }
}

#[component]
fn Banner(id: RunId) -> impl IntoView {
    let app = use_app();
    let facts = app.select(move |model| {
        model
            .console
            .run(id)
            .map(|run| Facts::new(model, run))
            .unwrap_or_default()
    });
    let dismiss = move |_| app.update(|model| model.console.instruct(id, Instruction::Dismiss));
    let retry = move |_| app.update(|model| model.console.propose(Proposal::Retry(id)));

    view! {
        <section class="callout unsent" aria-label=move || facts.read().name.clone()>
            <div>
                <p>
                    <strong>{move || facts.read().lead.clone()}</strong>
                    " "
                    {move || facts.read().next.map(|next| view! { <TimeToLoss next /> })}
                </p>
                <p class="minor">{move || facts.read().reason.clone()}</p>
            </div>
            <Show when=move || facts.read().can_retry>
                <button class="plain" on:click=dismiss>
                    "Dismiss"
                </button>
            </Show>
            <a class="button plain" href=move || facts.read().href.clone()>
                "Show these"
            </a>
            <Show when=move || facts.read().can_retry>
                <button on:click=retry>"Retry"</button>
            </Show>
        </section>
    }
}
