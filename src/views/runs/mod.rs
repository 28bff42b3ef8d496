//! Runs: the progress panel on every screen, and the activity list.

mod run;

use leptos::prelude::*;

use super::{
    reactive::{keyed, live},
    widgets::paragraph,
};
use crate::{app::App, model::Model};

pub fn panel(app: App) -> AnyView {
    let runs = |model: &Model| model.panel.iter().map(|id| u64::from(*id)).collect();
    view! {
        <section class="panel" aria-label="Progress" aria-live="polite">
            {keyed(app, runs, |app, id| run::run(app, id as u32, run::Place::Panel))}
        </section>
    }
    .into_any()
}

pub fn activity(app: App) -> AnyView {
    let runs = |model: &Model| model.console.runs().iter().map(|run| u64::from(run.id)).collect();
    let introduction = |model: &Model| match model.console.runs() {
        [] => {
            paragraph("empty", "Nothing yet. Each pause, resume, drain and cancel made in this browser is kept here.")
        }
        _ => paragraph("quiet", "What was done from this browser, newest first."),
    };
    view! {
        <div class="activity">
            <h1>"Activity"</h1>
            {live(app, introduction)}
            {keyed(app, runs, |app, id| run::run(app, id as u32, run::Place::Activity))}
        </div>
    }
    .into_any()
}
