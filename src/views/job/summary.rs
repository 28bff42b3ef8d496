//! The top of a job's page: its state, its actions, and how long it has.

use dataflow_console_core::{Job, console::Part, job::TimeLeft, text};
use leptos::prelude::*;

use super::unread;
use crate::{
    app::App,
    model::Model,
    views::widgets::{action_buttons, paragraph, section, span, state_badge},
};

pub fn heading(app: App, model: &Model, job: &Job) -> AnyView {
    let console = &model.console;
    let since = job.phase().since.map(|since| {
        span("quiet", format!("for {}", text::rough_span(console.service_now() - since)), Some(model.exact(since)))
    });
    let requested = console.pending(&job.key).map(|request| span("tag", request, None));
    let stale = console
        .staleness(job)
        .map(|age| span("tag stale", format!("stale: last known state, {} old", text::rough_span(age)), None));
    let status_problem = console.problem(Part::Stages, &job.key).or(console.problem(Part::Details, &job.key));
    let unread_status = status_problem.map(|problem| {
        let cause = problem.explain(job.key.project());
        paragraph("notice", format!("The job's status could not be read, so this is its last known state. {cause}"))
    });
    view! {
        <div class="job-heading">
            <div>
                <h1>{job.name().to_owned()}</h1>
                <p>{state_badge(job.state())}{since}{requested}{stale}</p>
            </div>
            <div class="actions">{action_buttons(app, model, job)}</div>
        </div>
        {unread_status}
    }
    .into_any()
}

pub fn deadline(model: &Model, job: &Job) -> Option<AnyView> {
    let left = job.time_left(model.console.service_now())?;
    let figure = paragraph(if left.is_urgent() { "figure urgent" } else { "figure" }, left.to_string());
    let explanation = match (job.deadline(), left) {
        (Some(deadline), TimeLeft::Overdue) => {
            format!(
                "Its time ran out at about {}. Dataflow cancels it within the hour after that, for good, \
                 so resume it now or lose its work.",
                model.exact(deadline.at)
            )
        }
        (Some(deadline), _) => format!(
            "Unless resumed, it is cancelled at about {}. This is an estimate, from {}.",
            model.exact(deadline.at),
            deadline.bound
        ),
        (None, TimeLeft::Unread) => {
            return Some(section("Time left", vec![unread(model, job, Part::Details, "options", false)]));
        }
        (None, _) => {
            "The job's pause duration can't be read. It is between an hour and seven days, counted from the pause."
                .into()
        }
    };
    Some(section("Time left", vec![figure, paragraph("", explanation)]))
}
