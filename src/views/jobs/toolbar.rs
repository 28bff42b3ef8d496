//! What can be done with the selected jobs.

use dataflow_console_core::{
    Action,
    job::{Blocked, links},
    list::Selection,
    run::MAX_TARGETS,
    wording,
};
use leptos::prelude::*;
use strum::IntoEnumIterator;

use crate::{
    app::use_app,
    browser::history,
    views::widgets::{CopyButton, Icon},
};

#[component]
pub fn Toolbar() -> impl IntoView {
    let app = use_app();
    let count = app.select(|model| model.list.selection.count());
    let actions = app.select(|model| {
        if model.config.read_only {
            return Vec::new();
        }
        let live: Vec<_> = model
            .selected_jobs()
            .filter(|job| job.state().is_live())
            .collect();
        let may_apply = |action: &Action| {
            live.iter()
                .any(|job| matches!(job.check(*action), Ok(()) | Err(Blocked::LimitsUnread)))
        };
        Action::iter().filter(may_apply).collect::<Vec<_>>()
    });
    let link = Signal::derive(move || {
        history::absolute(&links::job_set(app.read().selected_keys().iter()))
    });

    view! {
        <div class="toolbar" role="toolbar" aria-label="Selected jobs">
            <strong role="status">{move || wording::number(count.get())} " selected"</strong>
            <For each=move || actions.get() key=|action| *action let:action>
                <button on:click=move |_| {
                    app.update(|model| model.propose_for_selection(action))
                }>
                    {move || {
                        if action == Action::Cancel && count.get() > 1 {
                            "Cancel jobs".into()
                        } else {
                            wording::button_label(action)
                        }
                    }}
                </button>
            </For>
            <Show when=move || { count.get() <= MAX_TARGETS }>
                <CopyButton label="Copy link" text=link />
            </Show>
            <button
                class="plain icon"
                aria-label="Clear the selection"
                on:click=move |_| app.update(|model| model.list.selection = Selection::default())
            >
                <Icon name="close" />
            </button>
        </div>
    }
}
