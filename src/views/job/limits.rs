//! The checklist of the four limits: which one stands in the way, and what to do about it.

use dataflow_console_core::{
    Action, Job,
    job::{
        Sdk,
        limits::{Limit, Verdict, needs_launch_flag},
    },
};
use leptos::prelude::*;

use super::about_job;
use crate::{
    app::App,
    model::Model,
    views::{
        launch_form::launch_form,
        reactive::when,
        widgets::{list, paragraph, section, shape, span},
    },
};

pub fn limits(app: App) -> AnyView {
    vec![about_job(app, checklist), when(app, lacks_option, flag)].into_any()
}

fn checklist(model: &Model, job: &Job) -> Option<AnyView> {
    let answer = match model.console.check(Action::Pause, job) {
        Ok(()) => "This job can be paused.".into(),
        Err(_) if model.console.limits(job).iter().all(|(_, verdict)| *verdict == Verdict::Met) => {
            "This job passes all four.".into()
        }
        Err(reason) => format!("It can't be paused: {reason}."),
    };
    Some(section(
        "Limits on pausing",
        vec![paragraph("", answer), list("checklist", model.console.limits(job).map(item).into())],
    ))
}

fn item((limit, verdict): (Limit, Verdict)) -> AnyView {
    let (class, word, note) = match verdict {
        Verdict::Met => ("done", "Met", ""),
        Verdict::Unmet(obstacle) => ("failed", "Not met", obstacle.remedy()),
        Verdict::Unknown(gap) => ("other-live", "Unknown", gap.explanation()),
    };
    view! {
        <span class=format!("state {class}")>{shape(class)}{word}</span>
        <div>{span("", limit.label(), None)}{(!note.is_empty()).then(|| paragraph("quiet", note))}</div>
    }
    .into_any()
}

fn lacks_option(model: &Model) -> bool {
    model.job().is_some_and(|job| needs_launch_flag(&model.console.limits(job)))
}

fn flag(app: App) -> AnyView {
    let sdk = app.peek().job().and_then(|job| job.summary.sdk);
    section("Launch flag for the next run", vec![launch_form(sdk.unwrap_or(Sdk::Java))])
}
