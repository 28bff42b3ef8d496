//! A job's name, state and buttons, wherever they stand.

use dataflow_console_core::{
    Action, Job, JobKey, State, Time,
    job::{Urgency, links},
    text,
};
use leptos::prelude::*;

use super::Icon;
use crate::app::use_app;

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
    let group = state.group().slug();

    view! {
        <span class=format!("state {group}")>
            <Icon name=group />
            {state.label().to_owned()}
        </span>
    }
}

/// "for 19m", "15m ago, after 3h".
pub fn state_age(job: &Job, now: Time) -> String {
    let Some(age) = job
        .phase()
        .since
        .map(|since| text::rough_duration(now - since))
    else {
        return String::new();
    };
    match job.run_time() {
        _ if job.state().is_live() => format!("for {age}"),
        Some(length) => format!("{age} ago, after {}", text::rough_duration(length)),
        None => format!("{age} ago"),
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
            aria-label=format!("{} {name}", action.button_label())
            on:click=move |_| app.update(|model| model.propose(action, vec![key.clone()]))
        >
            {action.button_label()}
        </button>
    }
}
