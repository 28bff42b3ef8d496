//! How far the job has come: its stages, and its timeline.

use dataflow_console_core::{
    Job,
    console::Part,
    inspect::{self, Event, Stage, StageProgress},
    text,
};
use leptos::prelude::*;

use super::unread;
use crate::{
    model::Model,
    views::widgets::{list, paragraph, section, span},
};

/// A longer list would push the messages out of reach, and the bar still counts them all.
const MAX_STAGES_LISTED: usize = 200;

pub fn stages(model: &Model, job: &Job) -> Option<AnyView> {
    let body = match model.console.inspection()?.stages() {
        None => vec![unread(model, job, Part::Stages, "stages", false)],
        Some(stages) if stages.is_empty() => vec![paragraph("quiet", "Dataflow lists no stages for this job.")],
        Some(stages) => {
            let count = |progress| stages.iter().filter(|stage| stage.progress == progress).count();
            let (done, started) = (count(StageProgress::Done), count(StageProgress::Started));
            let label = format!("{} of {} done", text::number(done), text::count(stages.len(), "stage"));
            let percent = |count: usize| format!("{}%", count * 100 / stages.len());
            let bar = view! {
                <div
                    class="bar-chart"
                    role="progressbar"
                    aria-label="Stages done"
                    aria-valuenow=done.to_string()
                    aria-valuemax=stages.len().to_string()
                >
                    <div class="kept" style=("--share", percent(done))></div>
                    <div class="started" style=("--share", percent(started))></div>
                </div>
            };
            let more = stages.len().saturating_sub(MAX_STAGES_LISTED);
            let items = stages.iter().take(MAX_STAGES_LISTED).map(|stage| item(stage, job));
            let items =
                items.chain((more > 0).then(|| span("quiet", format!("and {} more", text::number(more)), None)));
            vec![paragraph("", label), bar.into_any(), list("stages", items.collect())]
        }
    };
    Some(section("Stages", body))
}

fn item(stage: &Stage, job: &Job) -> AnyView {
    let class = ["done", "running", "quiet"][stage.progress as usize];
    vec![
        span("id", stage.name.clone(), None),
        span("steps", stage.steps.clone(), None),
        span(class, stage.progress.describe(job.state()), None),
    ]
    .into_any()
}

pub fn timeline(model: &Model, job: &Job) -> Option<AnyView> {
    let events = inspect::timeline(job, &model.console.inspection()?.feed, model.console.service_now());
    let item = |(time, event): (_, Event)| {
        let (class, label) = match &event {
            Event::Started => ("event", "Started".into()),
            Event::Errors { count: 1, .. } => ("event failed", "1 error".into()),
            Event::Errors { count, length } => {
                ("event failed", format!("{} in {}", text::count(*count, "error"), text::rough_span(*length)))
            }
            Event::Became(state) => ("event", state.label().into()),
            Event::Now => ("event now", "Now".into()),
            Event::Deadline => ("event", "Deadline, estimated".into()),
        };
        let when = (event != Event::Now).then(|| span("quiet", model.relative(time), Some(model.exact(time))));
        vec![Some(span(class, label, None)), when].into_any()
    };
    Some(section("Timeline", vec![list("timeline", events.into_iter().map(item).collect())]))
}
