//! One run, with what can still be done about it.

use dataflow_console_core::{
    Console, JobKey,
    console::Proposal,
    job::links,
    run::{EntryReport, Instruction, RunId, RunReport, Tone},
    wording::{self, Describe},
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

#[derive(Clone, PartialEq)]
struct Line {
    key: JobKey,
    name: String,
    tone: Tone,
    text: String,
}

impl Line {
    fn new(entry: EntryReport) -> Self {
        Self {
            key: entry.key.clone(),
            name: entry.name.into(),
            tone: entry.status.tone(),
            text: entry.describe(),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
struct Facts {
    title: String,
    started: Option<Moment>,
    tally: Option<String>,
    delay: Option<String>,
    /// Those that went wrong come first.
    lines: Vec<Line>,
    job_count: usize,
    can_stop: bool,
    can_send_the_rest: bool,
    can_retry: bool,
    can_resume: bool,
}

impl Facts {
    fn new(model: &Model, run: RunReport, is_brief: bool, limit: usize) -> Self {
        let is_single = run.entries().len() == 1;
        let mut tones = vec![Tone::Bad, Tone::Neutral];
        if !is_brief || is_single {
            tones.extend([Tone::Busy, Tone::Good]);
        }
        let entries = tones.into_iter().flat_map(|tone| {
            run.entries()
                .filter(move |entry| entry.status.tone() == tone)
        });
        let lines = entries
            .map(Line::new)
            .dedup_by(|a, b| is_brief && a.text == b.text);
        Self {
            title: wording::run_title(run),
            started: (!is_brief).then(|| model.moment(run.confirmed)),
            tally: (!is_single).then(|| wording::run_tally(run)),
            delay: run.delay().map(|delay| delay.describe()),
            lines: lines.take(limit).collect(),
            job_count: run.entries().len(),
            can_stop: run.can_stop(),
            can_send_the_rest: run.can_send_the_rest(),
            can_retry: run.can_retry(),
            can_resume: !is_brief && run.can_resume_its_pauses(),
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
            .run(id)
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
            .run(id)
            .map(|run| history::absolute(&links::job_set(run.entries().map(|entry| entry.key))))
            .unwrap_or_default()
    });
    let line = |Line {
                    key,
                    name,
                    tone,
                    text,
                }| {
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
                        |console, id| console.instruct(id, Instruction::SendTheRest),
                    )}
                    {button(
                        "Stop",
                        |facts| facts.can_stop,
                        |console, id| console.instruct(id, Instruction::Stop),
                    )}
                    {button(
                        "Retry",
                        |facts| facts.can_retry,
                        |console, id| console.propose(Proposal::Retry(id)),
                    )}
                    {button(
                        "Resume these",
                        |facts| facts.can_resume,
                        |console, id| console.propose(Proposal::PausesOf(id)),
                    )}
                </div>
            </div>
            // It counts down, which must not be read out every second.
            <p class="quiet" aria-live="off">
                {move || facts.read().delay.clone()}
            </p>
            <ul>{move || facts.read().lines.iter().cloned().map(line).collect_view()}</ul>
            <Show when=move || { !is_brief && facts.read().job_count > limit.get() }>
                <button class="link" on:click=move |_| limit.set(usize::MAX)>
                    "Show all "
                    {move || wording::count(facts.read().job_count, "job")}
                </button>
            </Show>
        </article>
    }
}
