//! The job's actions as shell commands.

use dataflow_console_core::{Action, JobKey, api::commands};
use leptos::prelude::*;

use super::select;
use crate::views::widgets::Snippet;

#[component]
pub fn Commands(key: JobKey) -> impl IntoView {
    // Someone with a read-only console may well have the right to run these.
    let actions = select(|model, job| {
        Action::ALL
            .into_iter()
            .filter(|action| model.console.store().check(*action, job).is_ok())
            .collect::<Vec<_>>()
    });
    let key = StoredValue::new(key);
    let commands = move |action: Action| {
        let version = if action.is_final() {
            String::new()
        } else {
            format!(" {} or later", commands::GCLOUD_VERSION)
        };
        view! {
            <details>
                <summary>{format!("To {} it", action.slug())}</summary>
                <h3>"With gcloud" {version}</h3>
                <Snippet
                    what="the gcloud command"
                    text=commands::gcloud(action, &key.read_value())
                />
                <h3>"With curl"</h3>
                <Snippet what="the curl command" text=commands::curl(action, &key.read_value()) />
            </details>
        }
    };

    view! {
        <Show when=move || !actions.read().is_empty()>
            <section class="commands">
                <h2>"Commands"</h2>
                <For each=move || actions.get() key=|action| action.slug() children=commands />
            </section>
        </Show>
    }
}
