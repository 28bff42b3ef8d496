//! Why the job paused or failed.

use dataflow_console_core::{
    Job, State,
    cause::{Failure, Finding},
    console::Part,
    text,
};
use leptos::prelude::*;

use super::unread;
use crate::{
    model::Model,
    views::widgets::{block, copy_button, folded, paragraph, section},
};

/// More than this would slow the page. Copy still gives all of it.
const MAX_SHOWN: usize = 20_000;

pub fn cause(model: &Model, job: &Job) -> Option<AnyView> {
    let (title, is_paused) = match job.state() {
        State::Paused => ("Why it paused", true),
        State::Failed => ("Why it failed", false),
        _ => return None,
    };
    let Some(diagnosis) = job.diagnosis() else {
        return Some(section(title, vec![unread(model, job, Part::Cause, "messages", false)]));
    };
    let mut body: Vec<AnyView> = diagnosis.repeat.iter().map(|repeat| paragraph("notice", repeat.describe())).collect();
    match &diagnosis.finding {
        Finding::Caused(failure) => {
            body.extend(is_paused.then(|| paragraph("", "Paused by repeated failures:")));
            body.extend(describe(model, failure));
        }
        Finding::LastError(failure, before) => {
            let event = if is_paused { "the pause" } else { "it failed" };
            body.push(paragraph(
                "",
                format!(
                    "The messages show no cause. The last error came {} before {event}:",
                    text::rough_span(*before)
                ),
            ));
            body.extend(describe(model, failure));
        }
        Finding::NoError => {
            let guess = if is_paused { " It may have been paused by hand." } else { " Try the worker logs." };
            body.push(paragraph("", format!("{}.{guess}", diagnosis.headline())));
        }
    }
    Some(section(title, body))
}

fn describe(model: &Model, failure: &Failure) -> Vec<AnyView> {
    let step = failure.cause.step.as_ref().map(|step| format!(" Failing step: {step}.")).unwrap_or_default();
    let capacity = failure.cause.capacity.map(|capacity| paragraph("notice", capacity.explanation()));
    vec![
        paragraph("root-cause", failure.cause.headline.clone()),
        capacity.into_any(),
        paragraph(
            "quiet",
            format!("Seen {}, last at {}.{step}", text::count(failure.count, "time"), model.exact(failure.last)),
        ),
        folded("Whole trace".into(), trace(&failure.trace)),
    ]
}

pub fn trace(text: &std::sync::Arc<str>) -> AnyView {
    let whole = text.clone();
    let copy = copy_button("Copy", "the whole text", move || whole.to_string());
    block("trace", vec![copy, view! { <pre>{text::clip(text, MAX_SHOWN)}</pre> }.into_any()])
}
