//! The lines above the list, which tell the story: what is paused, why, and what is left to do.

use dataflow_console_core::{
    Action, JobKey,
    cause::CauseGroup,
    console::{NextLoss, Proposal},
    job::links,
    list::SharedCause,
    wording::{self, Describe},
};
use itertools::Itertools;
use leptos::prelude::*;

use crate::{
    app::use_app,
    browser::history,
    model::{Model, Screen},
    views::widgets::{CopyButton, urgency_class},
};

const MAX_CAUSES: usize = 3;

#[component]
pub fn Headline() -> impl IntoView {
    let situation = use_app().select(|model| model.console.situation());
    let caveats = move || {
        situation
            .read()
            .caveats
            .iter()
            .map(Describe::describe)
            .join(" ")
    };

    view! {
        <h1 class="headline">
            <strong>{move || wording::situation_lead(&situation.read())}</strong>
            " "
            {move || situation.read().next.map(|next| view! { <TimeToLoss next /> })}
            " "
            <small>{caveats}</small>
        </h1>
    }
}

#[component]
pub fn TimeToLoss(next: NextLoss) -> impl IntoView {
    let (words, time) = wording::next_loss(&next);

    view! {
        <span>
            {words} " " <strong class=urgency_class(next.left.urgency())>{time}</strong> "."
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
    model.console.shared_causes().into_iter().take(MAX_CAUSES)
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
        let reports = shared
            .paused
            .iter()
            .filter_map(|job| model.console.job(&job.key).into_value());
        let mut address = model.address.of_screen(Screen::Jobs);
        address.jobs.cause = Some(shared.cause.group);
        Self {
            headline: shared.cause.headline.clone(),
            extent: format!(
                "{}{}{place}.",
                wording::list(counts, 2),
                since.unwrap_or_default()
            ),
            left_out: match reports.filter(|job| job.is_relaunched()).count() {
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
        let jobs = jobs.read();
        let reports = jobs
            .iter()
            .filter_map(|key| model.console.job(key).into_value());
        reports.filter(|job| job.would_resume()).count()
    });
    let propose = move |_| {
        let jobs = jobs.get();
        app.update(|model| model.console.propose(Proposal::Found(Action::Resume, jobs)));
    };

    view! {
        <Show when=move || { count.get() > 0 }>
            <button class=class on:click=propose>
                "Resume "
                {move || wording::number(count.get())}
            </button>
        </Show>
    }
}
