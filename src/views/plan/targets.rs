//! The jobs of a plan: those that are left out, and those that it acts on.

use dataflow_console_core::{
    Action, JobKey,
    run::{Choice, Line, MAX_TARGETS, PlanReport, Skipped},
    text::clip,
    wording::{self, Describe, Label},
};
use itertools::Itertools;
use leptos::prelude::*;

use crate::{app::use_app, views::widgets::urgency_class};

const MAX_NAMES: usize = 8;
const LINES_AT_FIRST: usize = 8;

#[derive(Clone, Default, PartialEq)]
pub struct Targets {
    left_out_heading: String,
    /// One that is ticked stays here, so that it does not move from under the pointer.
    advised_against: Vec<Target>,
    skips: Vec<Skip>,
    heading: String,
    advised: Vec<Target>,
    being_read: Option<String>,
}

#[derive(Clone, PartialEq)]
struct Target {
    key: JobKey,
    name: String,
    place: String,
    figure: String,
    figure_class: &'static str,
    timing: String,
    doubts: String,
    is_overruled: bool,
}

#[derive(Clone, PartialEq)]
struct Skip {
    reason: String,
    names: String,
}

impl Targets {
    pub fn new(plan: &PlanReport) -> Self {
        let names = plan.lines.iter().counts_by(|line| line.job.name());
        let targets = |is_advised: bool| {
            let lines = plan.lines.iter().take(MAX_TARGETS);
            lines
                .filter(|line| line.is_advised == is_advised)
                .map(|line| Target::new(plan, line, names[line.job.name()] > 1))
                .collect()
        };
        Self {
            left_out_heading: wording::left_out_heading(plan),
            advised_against: targets(false),
            skips: plan.skipped.iter().map(Skip::new).collect(),
            heading: wording::jobs_heading(plan),
            advised: targets(true),
            being_read: wording::being_read(plan),
        }
    }
}

impl Target {
    fn new(plan: &PlanReport, line: &Line, has_namesake: bool) -> Self {
        let job = line.job;
        let mut place = format!("{} · {}", job.key.project(), job.key.region());
        if has_namesake || job.name().len() > 200 {
            place = format!("{place} · {}", job.key.id());
        }
        let urgency = match plan.action {
            Action::Resume => job
                .time_left(plan.service_now)
                .and_then(|left| left.value()?.urgency()),
            _ => None,
        };
        Self {
            key: job.key.clone(),
            name: clip(job.name(), 200),
            place,
            figure: wording::figure(plan, job),
            figure_class: urgency_class(urgency),
            timing: line.timing.label().into(),
            doubts: wording::doubts(line),
            is_overruled: line.is_overruled,
        }
    }
}

impl Skip {
    fn new(skipped: &Skipped) -> Self {
        Self {
            reason: skipped.describe(),
            names: wording::list(
                skipped.jobs.iter().map(|(_, name)| clip(name, 80)),
                MAX_NAMES,
            ),
        }
    }
}

#[component]
pub fn LeftOut(targets: Memo<Targets>) -> impl IntoView {
    let has_any = move || {
        let targets = targets.read();
        !targets.advised_against.is_empty() || !targets.skips.is_empty()
    };
    let line = move |key: JobKey| {
        let target = follow(key, targets, |targets| &targets.advised_against);
        view! {
            <li>
                <label>
                    <Overrule target name=|name| format!("Include {name} anyway") />
                    <Name target />
                </label>
                <Figure target />
                <p class="minor indented">{text(target, |target| &target.doubts)}</p>
            </li>
        }
    };
    let skip = |Skip { reason, names }| {
        view! {
            <li>
                <span>{reason}</span>
                <p class="minor">{names}</p>
            </li>
        }
    };

    view! {
        <Show when=has_any>
            <section class="targets">
                <h3>{move || targets.read().left_out_heading.clone()}</h3>
                <ul aria-label="Left out">
                    <For
                        each=move || keys(&targets.read().advised_against, MAX_TARGETS)
                        key=Clone::clone
                        children=line
                    />
                    {move || targets.read().skips.iter().cloned().map(skip).collect_view()}
                </ul>
            </section>
        </Show>
    }
}

#[component]
pub fn Included(targets: Memo<Targets>) -> impl IntoView {
    let limit = RwSignal::new(LINES_AT_FIRST);
    let shown = Memo::new(move |_| keys(&targets.read().advised, limit.get()));
    let hidden = move || {
        targets
            .read()
            .advised
            .len()
            .saturating_sub(shown.read().len())
    };
    let line = move |key: JobKey| {
        let target = follow(key, targets, |targets| &targets.advised);
        let has_doubts = move || {
            target
                .read()
                .as_ref()
                .is_some_and(|target| !target.doubts.is_empty())
        };
        view! {
            <li>
                <Name target />
                <Figure target />
                <Show when=has_doubts>
                    <p class="minor">{text(target, |target| &target.doubts)}</p>
                    <label class="minor">
                        <Overrule
                            target
                            name=|name| format!("Send it without that check: {name}")
                        />
                        "Send it without that check"
                    </label>
                </Show>
            </li>
        }
    };

    view! {
        <Show when=move || !targets.read().advised.is_empty()>
            <section class="targets">
                <h3>{move || targets.read().heading.clone()}</h3>
                <ul aria-label="Jobs">
                    <For each=move || shown.get() key=Clone::clone children=line />
                </ul>
                <Show when=move || { hidden() > 0 }>
                    <button class="link" on:click=move |_| limit.set(MAX_TARGETS)>
                        "and "
                        {move || wording::number(hidden())}
                        " more"
                    </button>
                </Show>
            </section>
        </Show>
        <p class="quiet">{move || targets.read().being_read.clone()}</p>
    }
}

/// The first few, and any later one that goes ahead or has a choice to make.
fn keys(targets: &[Target], limit: usize) -> Vec<JobKey> {
    let shown = targets.iter().enumerate().filter(|(place, target)| {
        *place < limit || !target.timing.is_empty() || !target.doubts.is_empty()
    });
    shown.map(|(_, target)| target.key.clone()).collect()
}

/// A line keeps its elements while its job's figures change.
fn follow(
    key: JobKey,
    targets: Memo<Targets>,
    list: fn(&Targets) -> &Vec<Target>,
) -> Memo<Option<Target>> {
    Memo::new(move |_| {
        list(&targets.read())
            .iter()
            .find(|target| target.key == key)
            .cloned()
    })
}

fn text(target: Memo<Option<Target>>, part: fn(&Target) -> &String) -> impl Fn() -> String {
    move || {
        target
            .read()
            .as_ref()
            .map(part)
            .cloned()
            .unwrap_or_default()
    }
}

#[component]
fn Name(target: Memo<Option<Target>>) -> impl IntoView {
    view! {
        <span>
            <strong>{text(target, |target| &target.name)}</strong>
            " "
            <span class="tag">{text(target, |target| &target.timing)}</span>
            " "
            <span class="minor">{text(target, |target| &target.place)}</span>
        </span>
    }
}

#[component]
fn Figure(target: Memo<Option<Target>>) -> impl IntoView {
    let class = move || target.read().as_ref().map(|target| target.figure_class);

    view! { <span class=class>{text(target, |target| &target.figure)}</span> }
}

/// Sends the job in spite of its doubts.
#[component]
fn Overrule(target: Memo<Option<Target>>, name: fn(&str) -> String) -> impl IntoView {
    let app = use_app();
    let toggle = move |event| {
        let Some(Target { key, .. }) = target.get() else {
            return;
        };
        let choice = if event_target_checked(&event) {
            Choice::Include(key)
        } else {
            Choice::AsAdvised(key)
        };
        app.update(|model| model.console.choose(choice));
    };

    view! {
        <input
            type="checkbox"
            aria-label=move || target.read().as_ref().map(|target| name(&target.name))
            prop:checked=move || target.read().as_ref().is_some_and(|target| target.is_overruled)
            on:change=toggle
        />
    }
}
