//! Why it paused or failed.

use dataflow_console_core::{
    Job, JobKey, JobReport, State,
    cause::{Failure, Finding},
    job::links,
    text,
    wording::{self, Describe, Label},
};
use leptos::prelude::*;

use super::open_job::select;
use crate::{
    model::{Model, Screen},
    views::widgets::{CopyButton, OutsideLink, Paragraphs},
};

const MAX_TRACE: usize = 100_000;

#[component]
pub fn WhyItStopped(key: JobKey) -> impl IntoView {
    let title = select(|_, job| match job.state() {
        State::Failed => "Why it failed",
        State::Pausing => "Why it is pausing",
        _ => "Why it paused",
    });
    let headline = select(|_, job| last_error(&job).map(|failure| failure.cause.headline.clone()));
    let trace = select(|_, job| last_error(&job).map(|failure| failure.trace.clone()));
    let full_trace = Signal::derive(move || trace.get().as_deref().unwrap_or_default().to_owned());
    let others = select(others_with_cause);
    let may_be_by_hand = select(|_, job| {
        *job.state() != State::Failed
            && job.diagnosis().is_known()
            && job.cause().is_none()
            && job.paused_here().is_none()
    });
    let audit_log = links::audit_log(&key);

    view! {
        <section class="cause">
            <h2>{title}</h2>
            <Paragraphs class="" texts=select(lead) />
            {move || headline.get().map(|headline| view! { <pre>{headline}</pre> })}
            <Paragraphs class="quiet" texts=select(circumstances) />
            <div class="links">
                {move || others.get().map(|(label, href)| view! { <a href=href>{label}</a> })}
                <Show when=move || may_be_by_hand.get()>
                    <OutsideLink label="The audit log knows who" href=audit_log.clone() />
                </Show> <OutsideLink label="Worker logs" href=links::worker_logs(&key) />
            </div>
            <Show when=move || trace.read().is_some()>
                <details>
                    <summary>"Stack trace"</summary>
                    <pre class="trace" tabindex="0">
                        {move || text::clip(&full_trace.get(), MAX_TRACE)}
                    </pre>
                    <CopyButton label="Copy the trace" text=full_trace />
                </details>
            </Show>
        </section>
    }
}

/// Whether it is the cause or not.
fn last_error(job: &Job) -> Option<&Failure> {
    match &job.diagnosis().value()?.finding {
        Finding::Caused(failure) | Finding::LastError(failure, _) => Some(failure),
        Finding::NoError => None,
    }
}

/// What is said when the messages show no cause.
fn lead(model: &Model, job: JobReport) -> Vec<String> {
    if job.cause().is_some() {
        return Vec::new();
    }
    let by_hand = match (job.paused_here(), job.diagnosis().value()) {
        (Some(time), _) => Some(format!(
            "Paused from this browser, at {}.",
            model.moment(time).spoken
        )),
        (None, Some(diagnosis)) if *job.state() != State::Failed && !diagnosis.is_provisional => {
            Some("Probably paused by hand.".into())
        }
        _ => None,
    };
    let messages = match job.diagnosis().value() {
        None => wording::unread(job.diagnosis(), "its messages"),
        Some(_) if last_error(&job).is_some() => {
            "Its last error may have nothing to do with this:".into()
        }
        Some(diagnosis) => format!("{}.", diagnosis.describe()),
    };
    by_hand.into_iter().chain([messages]).collect()
}

fn circumstances(model: &Model, job: JobReport) -> Vec<String> {
    let failure = last_error(&job);
    let seen = failure.map(|failure| {
        let step = failure
            .cause
            .step
            .as_ref()
            .map(|step| format!(" in {step}"))
            .unwrap_or_default();
        let time = model.moment(failure.last).spoken;
        match failure.count {
            1 => format!("Once{step}, at {time}."),
            count => format!("{}{step}, last at {time}.", wording::count(count, "time")),
        }
    });
    let shortage = match job.state() {
        State::Failed => failure.and_then(|failure| failure.cause.shortage),
        _ => None,
    };
    let shortage = shortage.map(|shortage| {
        format!(
            "This was {}, which fails a job and never pauses it.",
            shortage.label()
        )
    });
    let repeat = job
        .diagnosis()
        .value()
        .and_then(|diagnosis| diagnosis.repeat.as_ref())
        .map(|repeat| repeat.describe() + ".");
    [seen, shortage, repeat].into_iter().flatten().collect()
}

/// A link's label and address.
fn others_with_cause(model: &Model, job: JobReport) -> Option<(String, String)> {
    let group = job.cause()?.group;
    let causes = model.console.shared_causes();
    let shared = causes.iter().find(|shared| shared.cause.group == group)?;
    let others = shared.jobs().filter(|other| other.key != job.key).count();
    let address = model
        .address
        .of_screen(Screen::Jobs)
        .with(|address| address.jobs.cause = Some(group));
    Some((
        format!("{} with this cause", wording::count(others, "other job")),
        address.href(),
    ))
}
