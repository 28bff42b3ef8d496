//! How far the job has got, and what a pause keeps.

use dataflow_console_core::{
    JobReport, State,
    job::{Kind, Stage, StageProgress, StateGroup, links},
    wording,
};
use leptos::prelude::*;

use super::open_job::select;
use crate::{model::Model, views::widgets::OutsideLink};

#[derive(Clone, PartialEq)]
struct Step {
    name: String,
    progress: &'static str,
    class: &'static str,
}

#[component]
pub fn Stages() -> impl IntoView {
    let summary = select(|_, job| match (job.stages().value(), job.stages_done()) {
        (None, _) => wording::unread(job.stages(), "its stages"),
        (_, None) => "Dataflow lists no stages for this job.".into(),
        (_, Some((_, all))) if job.summary.kind == Some(Kind::Streaming) => wording::number(all),
        (_, Some((done, all))) if job.state().group() == StateGroup::Paused => {
            format!("{done} of {all} done and kept")
        }
        (_, Some((done, all))) => format!("{done} of {all} done"),
    });
    let steps = select(steps);
    let graph = select(|_, job| links::graph(&job.key));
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

fn steps(model: &Model, job: JobReport) -> Vec<Step> {
    let Some(open) = model.console.open_job() else {
        return Vec::new();
    };
    let step = |stage: &Stage| Step {
        name: open.stage_name(*stage),
        progress: wording::stage_progress(stage.progress, job.state()),
        class: match (stage.progress, job.state()) {
            (StageProgress::Done, _) => "done",
            (StageProgress::NotStarted, _) => "",
            (_, State::Paused | State::Pausing) => "paused",
            (StageProgress::Failed, _) => "failed",
            (StageProgress::Running, State::Running | State::Draining) => "running",
            (StageProgress::Running | StageProgress::Stopped, _) => "ended-early",
        },
    };
    job.stages()
        .value()
        .into_iter()
        .flatten()
        .map(step)
        .collect()
}
