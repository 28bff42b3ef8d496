//! One run, with each job's real outcome.

use dataflow_console_core::{
    Console,
    list::Address,
    run::{Entry, Run, RunId},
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
    let is_open = RwSignal::new(size == 1 || (place == Place::Panel && size <= UNFOLDED_UP_TO));
    live(app, move |model| {
        let run = model.console.run(id)?;
        let (shows_jobs, is_single) = (is_open.get(), size == 1);
        let started = model.console.clock().to_service(run.started);
        let fold = (!is_single).then(|| {
            button("plain", if shows_jobs { "Hide jobs" } else { "Show jobs" }, move || is_open.set(!shows_jobs))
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
                <div aria-live="off">{model.console.holdup(run).map(|text| paragraph("caveat", text))}</div>
                <div aria-live=(!is_single).then_some("off")>
                    {shows_jobs.then(|| list("entries", run.entries.iter().map(|each| entry(model, run, each)).collect()))}
                </div>
            </div>
        })
    })
}

fn entry(model: &Model, run: &Run, entry: &Entry) -> AnyView {
    let progress = model.console.progress(run, entry);
    let class = ["running", "done", "", "failed"][progress.tone as usize];
    let place = format!("{}, {}", entry.job.project(), entry.job.region());
    vec![job_link(model, &entry.job, &entry.name), span("quiet", place, None), span(class, progress.text, None)]
        .into_any()
}

fn buttons(app: App, model: &Model, run: &Run, place: Place) -> Vec<Option<AnyView>> {
    let (id, controls) = (run.id, model.console.controls(run));
    // The panel keeps a single action to one quiet line.
    let is_full = place == Place::Activity || run.entries.len() > 1;
    let control = |is_offered: bool, class, label: &str, act: fn(&mut Console, RunId)| {
        is_offered.then(|| button(class, label, move || app.update(|model| act(&mut model.console, id))))
    };
    let link = move || {
        let jobs = app.peek().console.run(id).map(Run::jobs).unwrap_or_default();
        history::absolute(&Address::of_jobs(jobs).href())
    };
    vec![
        control(controls.stop, "", "Stop", Console::stop),
        control(controls.retry, "", "Retry", Console::propose_retry),
        control(controls.resume && is_full, "resume", "Resume these", Console::propose_resume),
        is_full.then(|| copy_button("Copy link", "to these jobs", link)),
    ]
}

fn dismiss(app: App, run: &Run, place: Place) -> Option<AnyView> {
    let id = run.id;
    let dismiss = move |_| app.update(|model| model.panel.retain(|other| *other != id));
    (place == Place::Panel && !run.is_sending())
        .then(|| named_button("plain", "×".into(), Some(format!("Dismiss: {}", run.title())), Box::new(dismiss)))
}
