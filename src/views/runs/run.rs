//! One run, with each job's real outcome.

use dataflow_console_core::{
    list::Address,
    run::{Entry, Run, RunId},
    text,
};
use leptos::prelude::*;

use crate::{
    app::App,
    browser::history,
    model::Model,
    views::{
        reactive::live,
        widgets::{button, copy_button, job_link, list, named_button, paragraph, span},
    },
};

/// The panel opens a run of up to this many jobs by itself.
const UNFOLDED_UP_TO: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Panel,
    Activity,
}

pub fn run(app: App, id: RunId, place: Place) -> AnyView {
    let size = app.peek().console.run(id).map_or(0, |run| run.entries.len());
    let is_open = RwSignal::new(usize::from(size == 1 || (place == Place::Panel && size <= UNFOLDED_UP_TO)));
    live(app, move |model| {
        let run = model.console.run(id)?;
        let (shows_jobs, is_single) = (is_open.get() == 1, size == 1);
        let started = model.console.clock().to_service(run.started);
        let fold = (!is_single).then(|| {
            button("plain", if shows_jobs { "Hide jobs" } else { "Show jobs" }, move || {
                is_open.update(|open| *open ^= 1)
            })
        });
        // A screen reader hears the tally of a large run, not each of its jobs, and no ticking clock.
        Some(view! {
            <div class="run">
                <div class="run-heading">
                    <h2>{run.title()}</h2>
                    {(!is_single).then(|| span("", run.tally(), None))}
                    <span aria-live="off">{span("quiet", model.relative(started), Some(model.exact(started)))}</span>
                    <div class="actions" aria-live="off">{buttons(app, model, run, place)}{fold}{dismiss(app, run, place)}</div>
                </div>
                <div aria-live="off">{holdup(model, run).map(|text| paragraph("caveat", text))}</div>
                <div aria-live=(!is_single).then_some("off")>
                    {shows_jobs.then(|| list("entries", run.entries.iter().map(|each| entry(model, run, each)).collect()))}
                </div>
            </div>
        })
    })
}

fn holdup(model: &Model, run: &Run) -> Option<String> {
    let unsent = run.left_unsent();
    let left = (unsent > 0).then(|| {
        format!(
            "{} not sent by the page that began this run. This page sends nothing unless you retry.",
            text::count(unsent, "update")
        )
    });
    model.console.holdup(run).or(left)
}

fn entry(model: &Model, run: &Run, entry: &Entry) -> AnyView {
    let progress = model.console.progress(run, entry);
    let class = ["running", "done", "", "failed"][progress.tone as usize];
    let place = format!("{}, {}", entry.job.project(), entry.job.region());
    vec![job_link(model, &entry.job, &entry.name), span("quiet", place, None), span(class, progress.text, None)]
        .into_any()
}

fn buttons(app: App, model: &Model, run: &Run, place: Place) -> Vec<Option<AnyView>> {
    let (id, console) = (run.id, &model.console);
    let is_sending = run.is_sending();
    let may_plan = !is_sending && console.can_plan_from(run);
    let link = move || {
        app.peek()
            .console
            .run(id)
            .map(|run| history::absolute(&Address::of_jobs(run.jobs()).href()))
            .unwrap_or_default()
    };
    vec![
        (is_sending && run.entries.len() > 1 || console.holdup(run).is_some())
            .then(|| button("", "Stop", move || app.update(|model| model.console.stop(id)))),
        (may_plan && run.failures().next().is_some())
            .then(|| button("", "Retry", move || app.update(|model| model.console.propose_retry(id)))),
        (may_plan && run.may_have_paused_jobs() && (place == Place::Activity || run.entries.len() > 1))
            .then(|| button("resume", "Resume these", move || app.update(|model| model.console.propose_resume(id)))),
        (place == Place::Activity || run.entries.len() > 1).then(|| copy_button("Copy link", "to these jobs", link)),
    ]
}

fn dismiss(app: App, run: &Run, place: Place) -> Option<AnyView> {
    let id = run.id;
    let dismiss = move |_| app.update(|model| model.panel.retain(|other| *other != id));
    (place == Place::Panel && !run.is_sending())
        .then(|| named_button("plain", "×".into(), Some(format!("Dismiss: {}", run.title())), Box::new(dismiss)))
}
