//! The count of rows, and the actions for the selected ones.

use dataflow_console_core::{Action, text};
use leptos::prelude::*;

use crate::{
    app::App,
    model::Model,
    views::{
        reactive::live,
        widgets::{button, span},
    },
};

pub fn toolbar(app: App) -> AnyView {
    let content = live(app, move |model| match model.list.selection.count() {
        0 => span("quiet", count(model), None),
        selected => vec![
            span("selected-count", format!("{} selected", text::number(selected)), None),
            actions(app, model).into_any(),
        ]
        .into_any(),
    });
    view! { <div class="toolbar" role="toolbar" aria-label="Selected jobs">{content}</div> }.into_any()
}

fn count(model: &Model) -> String {
    let freshness = model.console.freshness(&model.address.projects);
    let jobs = text::count(model.list.listing.job_count, "job");
    match freshness.age {
        None => String::new(),
        Some(_) if freshness.is_loading || freshness.is_partial => format!("{jobs} so far"),
        Some(_) => jobs,
    }
}

/// An action is offered if any selected job allows it. The plan then says which do not, and why.
fn actions(app: App, model: &Model) -> Vec<Option<AnyView>> {
    let (console, selection) = (&model.console, &model.list.selection);
    let selected: Vec<_> = console.jobs().live_with_ids().filter(|(id, _)| selection.contains(*id)).collect();
    let offer = |action: Action| {
        let propose = move || {
            app.update(|model| model.propose_for_selection(action));
        };
        let label = if action == Action::Cancel { "Cancel jobs" } else { action.verb() };
        selected.iter().any(|(_, job)| console.offers(action, job)).then(|| button(action.slug(), label, propose))
    };
    let clear =
        button("plain", "Clear selection", move || app.update(|model| model.list.selection = Default::default()));
    Action::ALL.map(offer).into_iter().chain([Some(clear)]).collect()
}
