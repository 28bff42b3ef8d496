//! Adding and removing projects.

use dataflow_console_core::{ProjectId, list::Screen};
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    app::App,
    views::{
        reactive::{dynamic, live},
        widgets::{block, button, named_button, paragraph, span},
    },
};

pub fn projects(app: App) -> AnyView {
    let (typed, mistake) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let add = move |event: SubmitEvent| {
        event.prevent_default();
        let known = app.peek().address.projects.iter().map(|project| format!("{project},")).collect::<String>();
        match ProjectId::parse_list(&(known + &typed.get_untracked())) {
            Ok(projects) => {
                typed.set(String::new());
                mistake.set(String::new());
                choose(app, projects);
            }
            Err(cause) => mistake.set(cause),
        }
    };
    view! {
        {live(app, move |model| model.address.projects.is_empty().then(|| welcome(app, &model.config.projects)))}
        <div class="projects">
            {live(app, move |model| model.address.projects.iter().map(|project| chip(app, project.clone())).collect::<Vec<_>>())}
            <form on:submit=add>
                <input
                    aria-label="Project id"
                    placeholder="Project id"
                    autocapitalize="off"
                    spellcheck="false"
                    prop:value=move || typed.get()
                    on:input=move |event| typed.set(event_target_value(&event))
                />
                <button>"Add project"</button>
            </form>
            <div role="alert">{dynamic(move || (!mistake.read().is_empty()).then(|| paragraph("mistake", mistake.get())))}</div>
        </div>
    }
    .into_any()
}

fn welcome(app: App, defaults: &[ProjectId]) -> AnyView {
    let restore = move || {
        let defaults = app.peek().config.projects.clone();
        choose(app, defaults);
    };
    let advice = "Add the id of a Google Cloud project to see its jobs in every region. This browser remembers it.";
    let restore = (!defaults.is_empty()).then(|| button("copy", "Show the default projects", restore));
    block("welcome", vec![view! { <h2>"Which project?"</h2> }.into_any(), paragraph("", advice), restore.into_any()])
}

fn chip(app: App, project: ProjectId) -> AnyView {
    let (id, name) = (project.to_string(), format!("Remove project {project}"));
    let remove = move |_| {
        let rest = app.peek().address.projects.iter().filter(|other| **other != project).cloned().collect();
        choose(app, rest);
    };
    block("chip", vec![span("", id, None), named_button("plain", "×".into(), Some(name), Box::new(remove))])
}

fn choose(app: App, projects: Vec<ProjectId>) {
    let mut address = app.peek().address.with_screen(Screen::List);
    address.projects = projects.clone();
    app.update(|model| model.console.memory.set_projects(projects));
    app.navigate(address);
}
