//! What is drawn. Views hold no rules: they ask the core.

mod dialog;
mod header;
mod help;
mod job;
mod keyboard;
mod launch_form;
mod list;
mod notices;
mod plan;
mod reactive;
mod runs;
mod widgets;

use dataflow_console_core::list::Screen;
use leptos::prelude::*;
use reactive::{keyed, when};
use wasm_bindgen::JsCast;

use crate::{app::App, model::Model};

/// The frame and the list.
pub fn mount_shell(app: App) {
    keyboard::listen(app);
    let shell = |app| {
        view! {
            <div class="shell">
                {header::header(app)}
                <main id="main" tabindex="-1">
                    {notices::notices(app)}
                    {when(app, |model| model.address.screen == Screen::List, list::page)}
                </main>
            </div>
        }
        .into_any()
    };
    append_to("body", app, shell);
}

/// The other screens, and all that lies on top of a screen.
pub fn mount_deferred(app: App) {
    append_to("main", app, |app| {
        let activity = when(app, |model| model.address.screen == Screen::Activity, runs::activity);
        vec![activity, keyed(app, open_job, |app, _| job::page(app))].into_any()
    });
    append_to(".shell", app, |app| {
        let help = when(app, |model| model.is_help_open, help::dialog);
        vec![runs::panel(app), keyed(app, open_plan, |app, _| plan::dialog(app)), help].into_any()
    });
}

fn append_to(selector: &str, app: App, view: fn(App) -> AnyView) {
    if let Ok(Some(parent)) = document().query_selector(selector) {
        mount_to(parent.unchecked_into(), move || view(app)).forget();
    }
}

/// Keyed by size, so that the dialog opens anew when jobs are left out of it.
fn open_plan(model: &Model) -> Vec<u64> {
    model.console.plan().map(|plan| plan.targets().len() as u64).into_iter().collect()
}

/// Keyed by job, so that nothing typed or unfolded on one job's page carries over to the next.
fn open_job(model: &Model) -> Vec<u64> {
    match &model.address.screen {
        Screen::Job(key) => vec![crate::model::key_of(&key.to_string())],
        _ => Vec::new(),
    }
}
