//! How far the job has got, and what a pause keeps.

use dataflow_console_core::{
    Job, State,
    job::{Kind, StageProgress, StateGroup, links},
    read::Part,
    text,
};
use leptos::prelude::*;

use super::{select, unread};
use crate::{model::Model, views::widgets::OutsideLink};

#[derive(Clone, PartialEq)]
struct Step {
    name: String,
    progress: &'static str,
    class: &'static str,
}

#[component]
pub fn Stages() -> impl IntoView {
    let summary = select(|model, job| match (job.stages(), job.stages_done()) {
        (None, _) => unread(model, job, Part::Stages, "stages"),
        (_, None) => "Dataflow lists no stages for this job.".into(),
        (_, Some((_, all))) if job.summary.kind == Some(Kind::Streaming) => text::number(all),
        (_, Some((done, all))) if job.state().group() == StateGroup::Paused => {
            format!("{done} of {all} done and kept")
        }
        (_, Some((done, all))) => format!("{done} of {all} done"),
    });
    let (steps, graph) = (select(steps), select(|_, job| links::graph(&job.key)));
    let step = |Step {
                    name,
                    progress,
                    class,
                }| {
        view! {
            <li class=class>
                <p title=name.clone()>{name.clone()}</p>
                <p class="minor">{progress}</p>
            </li>
        }
    };

    view! {
        <section>
            <div class="section-heading">
                <h2>"Stages" <span class="quiet">" · " {summary}</span></h2>
                <OutsideLink label="Graph" href=graph.get_untracked() />
            </div>
            <ol class="stages">{move || steps.get().into_iter().map(step).collect_view()}</ol>
        </section>
    }
}

fn steps(model: &Model, job: &Job) -> Vec<Step> {
    let Some(open) = model.console.store().open_job() else {
        return Vec::new();
    };
    let step = |stage: &dataflow_console_core::job::Stage| Step {
        name: open.stage_name(*stage),
        progress: stage.progress.describe(job.state()),
        class: match (stage.progress, job.state()) {
            (StageProgress::Done, _) => "done",
            (StageProgress::NotStarted, _) => "",
            (_, State::Paused | State::Pausing) => "paused",
            (StageProgress::Failed, _) => "failed",
            (StageProgress::Running, State::Running | State::Draining) => "running",
            (StageProgress::Running | StageProgress::Stopped, _) => "ended-early",
        },
    };
    job.stages().unwrap_or_default().iter().map(step).collect()
}
