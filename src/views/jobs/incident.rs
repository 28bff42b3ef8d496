//! The lines above the list, which tell the story: what is paused, why, and what is left to do.

use dataflow_console_core::{
    Action, Job, JobKey, State,
    cause::CauseGroup,
    job::links,
    list::{SharedCause, shared_causes},
    run::{Order, describe_unsent},
    text,
};
use itertools::Itertools;
use leptos::prelude::*;

use crate::{
    app::use_app,
    browser::history,
    model::{Model, NextLoss, Screen, Situation},
    views::widgets::{CopyButton, urgency_class},
};

const MAX_CAUSES: usize = 3;

#[component]
pub fn Headline() -> impl IntoView {
    let situation = use_app().select(|model| Situation::of(&model.console));

    view! {
        <h1 class="headline">
            <strong>{move || situation.get().lead}</strong>
            " "
            {move || situation.get().next.map(|next| view! { <TimeToLoss next /> })}
            " "
            <small>{move || situation.get().caveat}</small>
        </h1>
    }
}

#[component]
fn TimeToLoss(next: NextLoss) -> impl IntoView {
    view! {
        <span>
            {next.words} " " <strong class=urgency_class(next.urgency)>{next.time}</strong> "."
        </span>
    }
}

#[component]
pub fn SharedCauses() -> impl IntoView {
    let groups = use_app().select(|model| {
        causes(model)
            .map(|shared| shared.cause.group)
            .collect::<Vec<_>>()
    });

    view! {
        <div class="causes">
            <For each=move || groups.get() key=|group| *group let:group>
                <CauseLine group />
            </For>
        </div>
    }
}

fn causes(model: &Model) -> impl Iterator<Item = SharedCause<'_>> {
    let console = &model.console;
    shared_causes(console.store(), console.projects(), console.service_now())
        .into_iter()
        .take(MAX_CAUSES)
}

#[derive(Clone, Default, PartialEq)]
struct CauseFacts {
    headline: String,
    extent: String,
    left_out: String,
    href: String,
    jobs: Vec<JobKey>,
    paused: Vec<JobKey>,
}

impl CauseFacts {
    fn new(model: &Model, shared: &SharedCause) -> Self {
        let counts = [
            (shared.paused.len(), "paused"),
            (shared.failed.len(), "failed"),
        ];
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"));
        let first = shared.jobs().filter_map(|job| job.phase().since).min();
        let since = first.map(|first| {
            format!(
                " since {}",
                model.moment(first).spoken.trim_end_matches(" today")
            )
        });
        let projects = shared.jobs().map(|job| job.key.project()).unique().count();
        let place = if projects > 1 {
            format!(", in {projects} projects")
        } else {
            String::new()
        };
        let is_relaunched = |job: &&&Job| model.console.store().relaunch(job).job().is_some();
        let mut address = model.address.of_screen(Screen::Jobs);
        address.jobs.cause = Some(shared.cause.group);
        Self {
            headline: shared.cause.headline.clone(),
            extent: format!(
                "{}{}{place}.",
                text::list(counts, 2),
                since.unwrap_or_default()
            ),
            left_out: match shared.paused.iter().filter(is_relaunched).count() {
                0 => String::new(),
                1 => " One may have been relaunched, and is left out.".into(),
                count => format!(" {count} may have been relaunched, and are left out."),
            },
            href: address.href(),
            jobs: shared.jobs().map(|job| job.key.clone()).collect(),
            paused: shared.paused.iter().map(|job| job.key.clone()).collect(),
        }
    }
}

#[component]
fn CauseLine(group: CauseGroup) -> impl IntoView {
    let facts = use_app().select(move |model| {
        let shared = causes(model).find(|shared| shared.cause.group == group);
        shared
            .map(|shared| CauseFacts::new(model, &shared))
            .unwrap_or_default()
    });
    let link = Signal::derive(move || history::absolute(&links::job_set(facts.read().jobs.iter())));

    view! {
        <div class="callout">
            <div>
                <code title=move || facts.get().headline>{move || facts.get().headline}</code>
                <p class="minor">
                    {move || facts.get().extent}
                    <span class="wide-only">{move || facts.get().left_out}</span>
                </p>
            </div>
            <CopyButton label="Copy link" class="plain wide-only" text=link />
            <a class="button plain show" href=move || facts.get().href>
                "Show these"
            </a>
            <ResumeAll jobs=Signal::derive(move || facts.get().paused) class="primary" />
        </div>
    }
}

/// "Resume 4", which counts only the jobs that would be sent. The confirmation accounts for the others.
#[component]
pub fn ResumeAll(jobs: Signal<Vec<JobKey>>, class: &'static str) -> impl IntoView {
    let app = use_app();
    let count = app.select(move |model| {
        let (console, jobs) = (&model.console, jobs.read());
        jobs.iter()
            .filter(|key| {
                console
                    .store()
                    .find(key)
                    .is_some_and(|job| console.would_resume(job))
            })
            .count()
    });
    let propose = move |_| {
        let jobs = jobs.get();
        app.update(|model| model.propose_found(Action::Resume, jobs));
    };

    view! {
        <Show when=move || { count.get() > 0 }>
            <button class=class on:click=propose>
                "Resume "
                {move || text::number(count.get())}
            </button>
        </Show>
    }
}

#[derive(Clone, Default, PartialEq)]
struct Unsent {
    lead: String,
    jobs: Vec<JobKey>,
    next: Option<NextLoss>,
    reason: String,
}

/// Resumes that were held back or never sent. Their jobs are still running out of time.
#[component]
pub fn UnsentResumes() -> impl IntoView {
    let app = use_app();
    let unsent = app.select(|model| {
        let (console, store) = (&model.console, model.console.store());
        let entries = console.runs().unsent_resumes(store, console.service_now());
        let jobs = entries
            .iter()
            .filter_map(|(_, entry)| store.find(&entry.job));
        Unsent {
            lead: describe_unsent(&entries),
            jobs: entries.iter().map(|(_, entry)| entry.job.clone()).collect(),
            next: NextLoss::among(jobs.filter(|job| *job.state() == State::Paused), console),
            reason: entries
                .first()
                .map(|(run, entry)| run.progress(entry, store).text)
                .unwrap_or_default(),
        }
    });
    let lead = move || format!("{}.", unsent.read().lead);
    let dismiss = move |_| {
        app.update(|model| {
            let console = &mut model.console;
            let entries = console
                .runs()
                .unsent_resumes(console.store(), console.service_now());
            let runs: Vec<_> = entries.iter().map(|(run, _)| run.id).dedup().collect();
            runs.into_iter()
                .for_each(|run| console.order(run, Order::Dismiss));
        });
    };
    let review = move |_| {
        let jobs = unsent.get().jobs;
        app.update(|model| model.propose(Action::Resume, jobs));
    };

    view! {
        <Show when=move || !unsent.read().jobs.is_empty()>
            <section class="callout unsent" aria-label="Unsent resumes">
                <div>
                    <p>
                        <strong>{lead}</strong>
                        " "
                        {move || unsent.get().next.map(|next| view! { <TimeToLoss next /> })}
                    </p>
                    <p class="minor">{move || unsent.get().reason}</p>
                </div>
                <button class="plain" on:click=dismiss>
                    "Dismiss"
                </button>
                <a
                    class="button plain"
                    href=move || format!("./?{}", links::job_set_ending(unsent.read().jobs.iter()))
                >
                    "Show these"
                </a>
                <Show when=move || !app.read().console.is_read_only()>
                    <button on:click=review>"Retry"</button>
                </Show>
            </section>
        </Show>
    }
}
