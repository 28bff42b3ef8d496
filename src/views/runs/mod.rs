//! What this browser has done to jobs, and how it ended.

mod card;

use card::RunCard;
use dataflow_console_core::run::RunId;
use leptos::prelude::*;

use super::widgets::Icon;
use crate::{app::use_app, model::Screen};

/// More would cover the list.
const MAX_DOCKED: usize = 3;

#[component]
pub fn Activity() -> impl IntoView {
    let runs = use_app().select(|model| model.console.runs().map(|run| run.id).collect::<Vec<_>>());

    view! {
        <h1 class="headline">
            <strong>"Activity."</strong>
            " What was done from this browser, newest first."
        </h1>
        <div class="runs">
            <For each=move || runs.get() key=|id| *id let:id>
                <RunCard id is_brief=false />
            </For>
        </div>
        <Show when=move || runs.read().is_empty()>
            <div class="empty">
                <p>"Nothing yet."</p>
                <p>
                    "When you pause, resume or cancel jobs, you can follow them here, and bring paused ones back."
                </p>
            </div>
        </Show>
    }
}

/// The progress of recent runs, at the foot of every screen but Activity.
#[component]
pub fn Dock() -> impl IntoView {
    let app = use_app();
    let runs = app.select(|model| {
        let docked = model
            .docked
            .iter()
            .filter(|id| model.console.run(**id).is_some());
        docked
            .take(if model.address.screen == Screen::Activity {
                0
            } else {
                MAX_DOCKED
            })
            .copied()
            .collect::<Vec<_>>()
    });
    let hide = move |id: RunId| app.update(|model| model.docked.retain(|other| *other != id));

    view! {
        <aside class="dock" aria-label="Progress" aria-live="polite">
            <For each=move || runs.get() key=|id| *id let:id>
                <div>
                    <RunCard id is_brief=true />
                    <button
                        class="plain icon"
                        aria-label="Hide this run"
                        on:click=move |_| hide(id)
                    >
                        <Icon name="close" />
                    </button>
                </div>
            </For>
        </aside>
    }
}
