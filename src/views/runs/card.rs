//! One run, with what can still be done about it.

use dataflow_console_core::{
    Console, JobKey,
    job::links,
    run::{Entry, Order, Outcome, Progress, Run, RunId, Tone},
    text,
};
use itertools::Itertools;
use leptos::prelude::*;

use crate::{
    app::use_app,
    browser::history,
    model::{Model, Moment},
    views::widgets::{CopyButton, JobLink, When},
};

const LINES_AT_FIRST: usize = 8;
const LINES_IF_BRIEF: usize = 2;

#[derive(Clone, Default, PartialEq)]
struct Facts {
    title: String,
    started: Option<Moment>,
    tally: Option<String>,
    holdup: Option<String>,
    /// Those that went wrong come first.
    lines: Vec<(JobKey, String, Progress)>,
    job_count: usize,
    can_stop: bool,
    can_send_the_rest: bool,
    can_retry: bool,
    can_resume: bool,
}

impl Facts {
    fn new(model: &Model, run: &Run, is_brief: bool, limit: usize) -> Self {
        let console = &model.console;
        let (store, runs, is_single) = (console.store(), console.runs(), run.entries.len() == 1);
        let tone = |entry: &&Entry| entry.outcome().map_or(Tone::Busy, Outcome::tone);
        let entries = run
            .entries
            .iter()
            .filter(|entry| !is_brief || is_single || tone(entry) < Tone::Busy);
        let line = |entry: &Entry| {
            (
                entry.job.clone(),
                entry.name.clone(),
                run.progress(entry, store),
            )
        };
        let lines = entries.sorted_by_key(tone).map(line);
        Self {
            title: run.title(),
            started: (!is_brief).then(|| model.moment(console.clock().to_service(run.started))),
            tally: (!is_single).then(|| run.tally()),
            holdup: runs
                .holdup(run, store, console.clock())
                .map(|holdup| holdup.to_string()),
            lines: match is_brief {
                true => lines.dedup_by(|a, b| a.2 == b.2).take(limit).collect(),
                false => lines.take(limit).collect(),
            },
            job_count: run.entries.len(),
            can_stop: run.has_waiting(),
            can_send_the_rest: run.is_watching_first_jobs(),
            can_retry: !console.is_read_only() && run.retryable(runs, store).next().is_some(),
            can_resume: !console.is_read_only()
                && !is_brief
                && run.may_hold_pauses(store, console.clock()),
        }
    }
}

#[component]
pub fn RunCard(id: RunId, is_brief: bool) -> impl IntoView {
    let app = use_app();
    let limit = RwSignal::new(if is_brief {
        LINES_IF_BRIEF
    } else {
        LINES_AT_FIRST
    });
    let facts = app.select(move |model| {
        model
            .console
            .runs()
            .get(id)
            .map(|run| Facts::new(model, run, is_brief, limit.get()))
            .unwrap_or_default()
    });
    let button =
        move |label: &'static str, is_offered: fn(&Facts) -> bool, act: fn(&mut Console, RunId)| {
            view! {
                <Show when=move || is_offered(&facts.read())>
                    <button on:click=move |_| {
                        app.update(|model| act(&mut model.console, id))
                    }>{label}</button>
                </Show>
            }
        };
    let link = Signal::derive(move || {
        app.read()
            .console
            .runs()
            .get(id)
            .map(|run| history::absolute(&links::job_set(run.jobs())))
            .unwrap_or_default()
    });
    let line = |(key, name, Progress { tone, text }): (JobKey, String, Progress)| {
        let class = match tone {
            Tone::Bad => "bad",
            Tone::Neutral => "",
            Tone::Busy => "quiet",
            Tone::Good => "good",
        };
        view! {
            <li>
                <JobLink key name />
                <span class=class>{text}</span>
            </li>
        }
    };

    view! {
        <article class="run">
            <div class="section-heading">
                <h2>{move || facts.read().title.clone()}</h2>
                <span>{move || facts.read().tally.clone()}</span>
                <span class="quiet">
                    {move || facts.read().started.clone().map(|moment| view! { <When moment /> })}
                </span>
                <div class="actions">
                    {(!is_brief).then(|| view! { <CopyButton label="Copy link" text=link /> })}
                    {is_brief
                        .then(|| {
                            view! {
                                <a class="button plain" href="./?view=activity">
                                    "Details"
                                </a>
                            }
                        })}
                    {button(
                        "Send the rest now",
                        |facts| facts.can_send_the_rest,
                        |console, id| console.order(id, Order::SendTheRest),
                    )}
                    {button(
                        "Stop",
                        |facts| facts.can_stop,
                        |console, id| console.order(id, Order::Stop),
                    )} {button("Retry", |facts| facts.can_retry, Console::propose_retry)}
                    {button("Resume these", |facts| facts.can_resume, Console::propose_resume_of)}
                </div>
            </div>
            // It counts down, which must not be read out every second.
            <p class="quiet" aria-live="off">
                {move || facts.read().holdup.clone()}
            </p>
            <ul>{move || facts.read().lines.iter().cloned().map(line).collect_view()}</ul>
            <Show when=move || { !is_brief && facts.read().job_count > limit.get() }>
                <button class="link" on:click=move |_| limit.set(usize::MAX)>
                    "Show all "
                    {move || text::count(facts.read().job_count, "job")}
                </button>
            </Show>
        </article>
    }
}
