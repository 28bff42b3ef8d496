//! What can be done with the selected jobs.

use dataflow_console_core::{
    Action,
    job::{Blocked, links},
    list::Selection,
    run::MAX_TARGETS,
    text,
};
use leptos::prelude::*;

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
        let live: Vec<_> = model
            .selected_jobs()
            .filter(|job| job.state().is_live())
            .collect();
        let may_apply = |action: &Action| {
            live.iter().any(|job| {
                matches!(
                    model.console.check(*action, job),
                    Ok(()) | Err(Blocked::LimitsUnread)
                )
            })
        };
        Action::ALL
            .into_iter()
            .filter(may_apply)
            .filter(|_| !model.console.is_read_only())
            .collect::<Vec<_>>()
    });
    let link = Signal::derive(move || {
        let model = app.read();
        let jobs: Vec<_> = model.selected_jobs().map(|job| &job.key).collect();
        history::absolute(&links::job_set(jobs.into_iter()))
    });

    view! {
        <div class="toolbar" role="toolbar" aria-label="Selected jobs">
            <strong role="status">{move || text::number(count.get())} " selected"</strong>
            <For each=move || actions.get() key=|action| action.slug() let:action>
                <button on:click=move |_| {
                    app.update(|model| model.propose_for_selection(action))
                }>
                    {move || {
                        if action == Action::Cancel && count.get() > 1 {
                            "Cancel jobs"
                        } else {
                            action.button_label()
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
