//! The list of jobs.

mod filters;
mod projects;
mod row;
mod summary;
mod table;
mod toolbar;

use leptos::prelude::*;
pub use table::focus_cursor;

use super::{
    reactive::{live, when},
    widgets::{block, toggle},
};
use crate::{app::App, model::Model};

pub fn page(app: App) -> AnyView {
    let has_projects = |model: &Model| !model.address.projects.is_empty();
    // A narrow screen folds the controls away, so that jobs are on its first screen.
    let is_unfolded = RwSignal::new(!has_projects(&app.peek()));
    let unfold = live(app, move |model| {
        let query = &model.address.query;
        let hides_filter = query.kind.is_some() || query.can_pause || query.expires_before.is_some();
        let label = if hides_filter { "Projects and filters: a filter is on" } else { "Projects and filters" };
        let toggle = toggle(label, is_unfolded.get(), Box::new(move || is_unfolded.set(!is_unfolded.get_untracked())));
        has_projects(model).then(|| block("unfold", vec![toggle]))
    });
    view! {
        <h1 class="unseen">"Jobs"</h1>
        {block("controls", vec![unfold, projects::projects(app), when(app, has_projects, filters::filters)])}
        {when(app, has_projects, jobs)}
    }
    .into_any()
}

fn jobs(app: App) -> AnyView {
    vec![filters::states(app), summary::caveats(app), toolbar::toolbar(app), table::table(app), summary::ending(app)]
        .into_any()
}
