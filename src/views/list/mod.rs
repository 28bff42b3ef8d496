//! The list of jobs.

mod filters;
mod projects;
mod row;
mod summary;
mod table;
mod toolbar;

use leptos::prelude::*;
pub use table::focus_cursor;

use super::reactive::when;
use crate::app::App;

pub fn page(app: App) -> AnyView {
    view! {
        <h1 class="unseen">"Jobs"</h1>
        {projects::projects(app)}
        {when(app, |model| !model.address.projects.is_empty(), jobs)}
    }
    .into_any()
}

fn jobs(app: App) -> AnyView {
    vec![filters::filters(app), summary::caveats(app), toolbar::toolbar(app), table::table(app), summary::ending(app)]
        .into_any()
}
