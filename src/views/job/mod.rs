//! The page of one job.

mod cause;
mod facts;
mod limits;
mod messages;
mod progress;
mod summary;

use dataflow_console_core::{Job, console::Part, list::Screen};
use leptos::prelude::*;

use super::{
    reactive::{live, when},
    widgets::{block, link, paragraph},
};
use crate::{app::App, model::Model};

pub fn page(app: App) -> AnyView {
    vec![
        live(app, |model| link("back", model.href(Screen::List), "← All jobs")),
        live(app, |model| model.job().is_none().then(|| not_read(model))),
        when(app, |model| model.job().is_some(), sections),
    ]
    .into_any()
}

fn sections(app: App) -> AnyView {
    let heading = about_job(app, move |model, job| Some(summary::heading(app, model, job)));
    let main = vec![
        about_job(app, summary::deadline),
        about_job(app, cause::cause),
        limits::limits(app),
        about_job(app, progress::stages),
        messages::messages(app),
    ];
    let side = [facts::facts, progress::timeline, facts::usage, facts::commands].map(|draw| about_job(app, draw));
    vec![heading, block("columns", vec![block("", main), block("side", side.into())])].into_any()
}

fn about_job(app: App, draw: impl Fn(&Model, &Job) -> Option<AnyView> + Send + 'static) -> AnyView {
    live(app, move |model| draw(model, model.job()?))
}

fn not_read(model: &Model) -> AnyView {
    let Screen::Job(key) = &model.address.screen else { return ().into_any() };
    let status = match model.console.problem(Part::Details, key) {
        Some(problem) => paragraph("notice", format!("This job could not be read. {}", problem.explain(key.project()))),
        None if key.is_addressable() => paragraph("quiet", "Reading the job…"),
        None => paragraph("notice", "This job's region is not known, so it can't be read."),
    };
    view! { <h1>{key.to_string()}</h1>{status} }.into_any()
}

/// Says that a part of the page could not be read, or has not been yet.
fn unread(model: &Model, job: &Job, part: Part, what: &str, is_read: bool) -> AnyView {
    let older = if is_read { " What is shown is from before." } else { "" };
    match model.console.problem(part, &job.key) {
        Some(problem) => Some(paragraph(
            "notice",
            format!("The {what} could not be read. {}{older}", problem.explain(job.key.project())),
        )),
        None => (!is_read).then(|| paragraph("quiet", format!("Reading the {what}…"))),
    }
    .into_any()
}
