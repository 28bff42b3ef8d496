//! The plan to take away: as a command, a script or a link.

use dataflow_console_core::{
    Action,
    api::commands,
    job::links,
    run::{DEFAULT_WATCH, Forecast},
    text,
};
use itertools::Itertools;
use leptos::prelude::*;

use crate::{app::use_app, browser::history, views::widgets::CopyButton};

#[component]
pub fn Copies(action: Action) -> impl IntoView {
    let app = use_app();
    let text = move |write: fn(&Forecast) -> String| {
        Signal::derive(move || {
            app.read()
                .console
                .forecast()
                .as_ref()
                .map(write)
                .unwrap_or_default()
        })
    };

    view! {
        <div class="copies">
            {(!action.is_final())
                .then(|| view! { <CopyButton label="Copy as command" text=text(command) /> })}
            <CopyButton label="Copy as script" text=text(script) />
            <CopyButton label="Copy link" text=text(link) />
        </div>
    }
}

/// For this console's own program, which has the same safeguards.
fn command(forecast: &Forecast) -> String {
    let watch = match forecast.watch() {
        None => forecast.offers_one_first().then(|| "--all-at-once".into()),
        Some(watch) => {
            (watch != DEFAULT_WATCH).then(|| format!("--one-first {}", text::duration(watch)))
        }
    };
    let has_relaunched = forecast
        .lines
        .iter()
        .any(|line| line.is_included && line.is_relaunched);
    let flags = watch
        .into_iter()
        .chain(has_relaunched.then(|| "--include-relaunched".into()));
    let jobs = forecast
        .jobs()
        .map(|job| commands::quote(&job.key.to_string()).into_owned());
    format!(
        "dataflow-console {} {}",
        forecast.plan.action.slug(),
        flags.chain(jobs).join(" ")
    )
}

fn script(forecast: &Forecast) -> String {
    commands::script(
        forecast.plan.action,
        forecast.jobs().map(|job| (&job.key, job.name())),
    )
}

fn link(forecast: &Forecast) -> String {
    history::absolute(&links::job_set(forecast.jobs().map(|job| &job.key)))
}
