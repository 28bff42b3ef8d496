//! The job's actions as shell commands.

use dataflow_console_core::{Action, JobKey, api::commands};
use leptos::prelude::*;

use super::open_job::select;
use crate::views::widgets::Snippet;

#[component]
pub fn Commands(key: JobKey) -> impl IntoView {
    // Someone with a read-only console may well have the right to run these.
    let actions = select(|_, job| job.possible_actions());
    let key = StoredValue::new(key);
    let commands = move |action: Action| {
        let version = if action.is_final() {
            String::new()
        } else {
            format!(" {} or later", commands::GCLOUD_VERSION)
        };
        view! {
            <details>
                <summary>{format!("To {action} it")}</summary>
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
                <For each=move || actions.get() key=|action| *action children=commands />
            </section>
        </Show>
    }
}
