//! A job's name, state and buttons, wherever they stand.

use dataflow_console_core::{
    Action, JobKey, State,
    console::Proposal,
    job::{Urgency, links},
    wording::{self, Label},
};
use leptos::prelude::*;

use super::icon::Icon;
use crate::app::use_app;

/// In a table, a longer name is set smaller, on two lines if need be.
pub const LONG_NAME: usize = 36;

#[component]
pub fn JobLink(key: JobKey, name: String) -> impl IntoView {
    view! {
        <a class="name" href=format!("./{}", links::job_page(&key))>
            {name}
        </a>
    }
}

/// A word and a shape as well as a colour.
#[component]
pub fn StateBadge(state: State) -> impl IntoView {
    let group = state.group().into_str();

    view! {
        <span class=format!("state {group}")>
            <Icon name=group />
            {state.label().to_owned()}
        </span>
    }
}

pub fn urgency_class(urgency: Option<Urgency>) -> &'static str {
    match urgency {
        Some(Urgency::UnderAnHour) => "urgent",
        Some(Urgency::UnderADay) => "soon",
        None => "",
    }
}

/// Opens the confirmation for one job.
#[component]
pub fn ActionButton(
    action: Action,
    key: JobKey,
    name: String,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let app = use_app();

    view! {
        <button
            class=class
            aria-label=format!("{} {name}", wording::button_label(action))
            on:click=move |_| {
                app.update(|model| model.console.propose(Proposal::Jobs(action, vec![key.clone()])))
            }
        >
            {wording::button_label(action)}
        </button>
    }
}
