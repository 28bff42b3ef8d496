//! The page of one job. The card on top answers what matters in its present state.

mod before_resume;
mod cause;
mod check;
mod commands;
mod details;
mod limits;
mod messages;
mod open_job;
mod stages;
mod time_left;

use dataflow_console_core::{
    JobKey, State,
    job::links,
    text,
    wording::{self, Describe},
};
use leptos::prelude::*;

use self::{
    before_resume::BeforeYouResume,
    cause::WhyItStopped,
    commands::Commands,
    details::{Details, Usage},
    limits::Limits,
    messages::Messages,
    open_job::select,
    stages::Stages,
    time_left::TimeLeft,
};
use super::widgets::{ActionButton, CopyButton, Icon, Menu, OutsideLink, StateBadge};
use crate::{app::use_app, browser::history};

#[component]
pub fn JobPage(key: JobKey) -> impl IntoView {
    let app = use_app();
    let key = StoredValue::new(key);
    let state = select(|_, job| Some(job.state().clone()));
    let is = move |states: &'static [State]| {
        move || state.get().is_some_and(|state| states.contains(&state))
    };
    let has_limit = select(|_, job| time_left::has_own_limit(&job));

    view! {
        <a class="back" href=app.select(|model| model.list_address().href())>
            <Icon name="back" />
            "Jobs"
        </a>
        <Show
            when=move || state.read().is_some()
            fallback=move || view! { <Missing key=key.get_value() /> }
        >
            <Heading key=key.get_value() />
            <div class="card">
                <Show when=move || is(&[State::Paused, State::Pausing])() || has_limit.get()>
                    <TimeLeft />
                </Show>
                <Show when=is(&[State::Paused, State::Pausing, State::Failed])>
                    <WhyItStopped key=key.get_value() />
                </Show>
                <Show when=is(&[State::Paused])>
                    <BeforeYouResume />
                </Show>
                <Show when=is(&[State::Running])>
                    <Limits />
                </Show>
            </div>
            <div class="columns">
                <div>
                    <Stages />
                    <Messages />
                </div>
                <div>
                    <Details />
                    <Usage />
                    <Commands key=key.get_value() />
                </div>
            </div>
        </Show>
    }
}

#[component]
fn Missing(key: JobKey) -> impl IntoView {
    let id = key.id().to_owned();
    let why = use_app().select(move |model| match model.console.job(&key).problem() {
        _ if !key.is_addressable() => "This job's region is not known, so it can't be read.".into(),
        Some(problem) => format!(
            "This job could not be read. {}",
            wording::explain_for_job(problem, key.project())
        ),
        None => "Reading the job…".into(),
    });

    view! {
        <div class="job-heading">
            <h1>{id}</h1>
        </div>
        <p role="status">{why}</p>
    }
}

#[component]
fn Heading(key: JobKey) -> impl IntoView {
    let key = StoredValue::new(key);
    let name = select(|_, job| text::clip(job.name(), 200));
    let state = select(|_, job| Some(job.state().clone()));
    let age = select(|model, job| wording::state_age(&job, model.console.now()));
    let pending = select(|_, job| job.pending().map(|pending| pending.describe()));
    let doubt = select(|_, job| {
        let cause = job.read_problem()?.describe();
        Some(format!(
            "The job's status could not be read, so this is its last known state. {cause}"
        ))
    });
    let offered = select(|_, job| job.actions());

    view! {
        <div class="job-heading">
            <h1>{name}</h1>
            {move || state.get().map(|state| view! { <StateBadge state /> })}
            <span class="quiet">{age}</span>
            <span class="busy">{pending}</span>
            <div class="actions">
                <For each=move || offered.get() key=|action| *action let:action>
                    <ActionButton
                        action
                        key=key.get_value()
                        name=name.get_untracked()
                        class=if action.is_final() { "" } else { "primary" }
                    />
                </For>
                <Menu
                    name="More for this job"
                    is_plain=true
                    label=|| view! { <Icon name="more" /> }
                >
                    <CopyButton
                        label="Copy id"
                        class="item stays"
                        text=key.read_value().id().to_owned()
                    />
                    <CopyButton
                        label="Copy link"
                        class="item stays"
                        text=history::absolute(&links::job_page(&key.read_value()))
                    />
                    <OutsideLink
                        class="item"
                        label="Audit log"
                        href=links::audit_log(&key.read_value())
                    />
                </Menu>
            </div>
        </div>
        {move || doubt.get().map(|doubt| view! { <p class="notice">{doubt}</p> })}
    }
}
