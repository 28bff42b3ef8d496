//! The page of one job. The card on top answers what matters in its present state.

mod before_resume;
mod cause;
mod commands;
mod details;
mod limits;
mod messages;
mod stages;
mod time_left;

use dataflow_console_core::{Action, Job, JobKey, State, job::links, read::Part, text};
use leptos::prelude::*;

use self::{
    before_resume::BeforeYouResume,
    cause::WhyItStopped,
    commands::Commands,
    details::{Details, Usage},
    limits::Limits,
    messages::Messages,
    stages::Stages,
    time_left::TimeLeft,
};
use super::widgets::{ActionButton, CopyButton, Icon, Menu, OutsideLink, StateBadge, state_age};
use crate::{app::use_app, browser::history, model::Model};

/// The part of the open job that a view shows.
fn select<T>(part: impl Fn(&Model, &Job) -> T + Send + Sync + 'static) -> Memo<T>
where
    T: Default + PartialEq + Send + Sync + 'static,
{
    use_app().select(move |model| {
        model
            .open_job()
            .map(|job| part(model, job))
            .unwrap_or_default()
    })
}

/// What to say in place of a part that has not been read.
fn unread(model: &Model, job: &Job, part: Part, what: &str) -> String {
    match model.console.store().problem(part, &job.key) {
        Some(problem) => format!("The {what} could not be read. {}", problem.cause()),
        None => format!("Reading the {what}…"),
    }
}

#[component]
pub fn JobPage(key: JobKey) -> impl IntoView {
    let (app, key) = (use_app(), StoredValue::new(key));
    let state = select(|_, job| Some(job.state().clone()));
    let is = move |states: &'static [State]| {
        move || state.get().is_some_and(|state| states.contains(&state))
    };
    let has_limit = select(|_, job| time_left::has_own_limit(job));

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
    let why = use_app().select(move |model| {
        let store = model.console.store();
        match store
            .problem(Part::Details, &key)
            .or(store.problem(Part::Status, &key))
        {
            _ if !key.is_addressable() => {
                "This job's region is not known, so it can't be read.".into()
            }
            Some(problem) => format!(
                "This job could not be read. {}",
                problem.explain_for_job(key.project())
            ),
            None => "Reading the job…".into(),
        }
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
    let age = select(|model, job| state_age(job, model.console.service_now()));
    let pending = select(|model, job| model.console.pending(job));
    let doubt = select(|model, job| {
        let cause = model
            .console
            .store()
            .problem(Part::Status, &job.key)?
            .cause();
        Some(format!(
            "The job's status could not be read, so this is its last known state. {cause}"
        ))
    });
    let offered = select(|model, job| {
        Action::ALL
            .into_iter()
            .filter(|action| model.console.check(*action, job).is_ok())
            .collect::<Vec<_>>()
    });

    view! {
        <div class="job-heading">
            <h1>{name}</h1>
            {move || state.get().map(|state| view! { <StateBadge state /> })}
            <span class="quiet">{age}</span>
            <span class="busy">{pending}</span>
            <div class="actions">
                <For each=move || offered.get() key=|action| action.slug() let:action>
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mark {
    Fine,
    Warning,
    Unknown,
}

/// One line of a checklist.
#[component]
fn Check(mark: Mark, children: Children) -> impl IntoView {
    let (icon, word) = match mark {
        Mark::Fine => ("done", "Fine: "),
        Mark::Warning => ("warning", "Warning: "),
        Mark::Unknown => ("unknown", "Unknown: "),
    };

    view! {
        <li class=format!("check {icon}")>
            <Icon name=icon />
            <div>
                <span class="unseen">{word}</span>
                {children()}
            </div>
        </li>
    }
}
