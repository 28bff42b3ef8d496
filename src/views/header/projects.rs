//! Adding and removing projects.

use dataflow_console_core::{ProjectId, wording};
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    app::use_app,
    model::Model,
    views::widgets::{Icon, Menu},
};

#[component]
pub fn ProjectPicker() -> impl IntoView {
    let count = use_app().select(|model| model.console.projects().len());
    let label = move || {
        view! {
            {count}
            <span class="wide-only">
                {move || if count.get() == 1 { " project" } else { " projects" }}
            </span>
            <Icon name="down" />
        }
    };

    view! {
        <Menu
            name=Signal::derive(move || {
                format!("Projects: {}", wording::count(count.get(), "project"))
            })
            label
        >
            <Projects />
        </Menu>
    }
}

#[component]
fn Projects() -> impl IntoView {
    let app = use_app();
    let typed = RwSignal::new(String::new());
    let projects = app.select(|model| model.address.projects.clone());
    // What is typed to be added also narrows the list, so that one of a hundred is found.
    let matching = move || {
        let wanted = typed.read().trim().to_lowercase();
        projects
            .get()
            .into_iter()
            .filter(move |project| project.as_str().contains(&wanted))
            .collect::<Vec<_>>()
    };

    view! {
        <div class="picker">
            <AddProject typed />
            <ul>
                <For each=matching key=Clone::clone let:project>
                    <ProjectItem project />
                </For>
            </ul>
        </div>
    }
}

#[component]
fn ProjectItem(project: ProjectId) -> impl IntoView {
    let app = use_app();
    let id = project.to_string();
    let project = StoredValue::new(project);
    let status = app.select(move |model| status(model, &project.read_value()));
    let remove = move |_| {
        let address = app.update_unseen(|model| model.remove_project(&project.get_value()));
        app.navigate(address);
    };

    view! {
        <li>
            <span>{id.clone()}</span>
            <span class="minor">{status}</span>
            <button class="plain icon" aria-label=format!("Remove project {id}") on:click=remove>
                <Icon name="close" />
            </button>
        </li>
    }
}

fn status(model: &Model, project: &ProjectId) -> String {
    let paused = model.console.paused();
    let list = model.console.project(project).list;
    match paused
        .iter()
        .filter(|job| job.key.project() == project)
        .count()
    {
        _ if !model.console.projects().contains(project) => "listed under its other name".into(),
        _ if list.problem().is_some() => "can't be read".into(),
        _ if list.is_unread() => "not read yet".into(),
        0 if model.list.listing.empty_projects.contains(project) => "no jobs".into(),
        0 => String::new(),
        paused => format!("{paused} paused"),
    }
}

#[component]
fn AddProject(typed: RwSignal<String>) -> impl IntoView {
    let app = use_app();
    let mistake = RwSignal::new(None::<String>);
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let added = app.update_unseen(|model| model.add_projects(&typed.read_untracked()));
        mistake.set(added.as_ref().err().map(ToString::to_string));
        if let Ok(address) = added {
            typed.set(String::new());
            app.navigate(address);
        }
    };

    view! {
        <form class="inline" on:submit=add>
            <input
                aria-label="Project id"
                placeholder="Project id"
                autocapitalize="off"
                spellcheck="false"
                required
                bind:value=typed
            />
            <button>"Add project"</button>
        </form>
        <p class="bad" role="alert">
            {mistake}
        </p>
    }
}

/// In place of the list, while there is no project.
#[component]
pub fn Welcome() -> impl IntoView {
    let app = use_app();
    let defaults = app.read_untracked().config.projects.clone();
    let restore = (!defaults.is_empty()).then(|| {
        let restore = move |_| {
            app.update(|model| model.settings.set_projects(defaults.clone()));
            let address = app.read_untracked().address.clone();
            app.navigate(address);
        };
        view! {
            <button class="link" on:click=restore>
                "Show the default projects"
            </button>
        }
    });

    view! {
        <div class="welcome">
            <h1>"Which project?"</h1>
            <p class="quiet">
                "Add the id of a Google Cloud project to see its jobs in every region. "
                "You can paste several, with commas between them. This browser remembers them."
            </p>
            <AddProject typed=RwSignal::default() />
            {restore}
        </div>
    }
}
