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

use crate::{app::App, model::Model};

pub fn shell(app: App) -> AnyView {
    keyboard::listen(app);
    view! {
        <div class="shell">
            {header::header(app)}
            <main id="main" tabindex="-1">
                {notices::notices(app)}
                {when(app, |model| model.address.screen == Screen::List, list::page)}
                {when(app, |model| model.address.screen == Screen::Activity, runs::activity)}
                {keyed(app, open_job, |app, _| job::page(app))}
            </main>
            {runs::panel(app)}
            {keyed(app, open_plan, |app, _| plan::dialog(app))}
            {when(app, |model| model.is_help_open, help::dialog)}
        </div>
    }
    .into_any()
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
