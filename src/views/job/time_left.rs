//! How long have I got?

use dataflow_console_core::{
    Job, JobReport, State,
    job::{self, Bound},
    wording::{self, Describe},
};
use leptos::prelude::*;

use super::open_job::select;
use crate::{
    model::Model,
    views::widgets::{Paragraphs, urgency_class},
};

/// Whether a running job must finish sooner than any batch job must.
pub fn has_own_limit(job: &Job) -> bool {
    *job.state() == State::Running
        && job
            .finish_by()
            .is_some_and(|limit| limit.bound != Bound::TenDays)
}

#[derive(Clone, Default, PartialEq)]
struct Facts {
    figure: String,
    class: &'static str,
    explanation: String,
    exact: String,
}

impl Facts {
    fn new(model: &Model, job: JobReport) -> Self {
        let now = model.console.now();
        let deadline = match job.state() {
            State::Running => job.finish_by(),
            _ => job.deadline(now),
        };
        let Some(deadline) = deadline else {
            return Self::unknown(model, job);
        };
        let left = job::TimeLeft::until(deadline.at, now);
        let moment = model.moment(deadline.at);
        let lead = if *job.state() == State::Pausing {
            "If it were paused now: "
        } else {
            ""
        };
        Self {
            figure: left.describe(),
            class: urgency_class(left.urgency()),
            explanation: format!(
                "{lead}{} An estimate.",
                wording::bound_explanation(&deadline.bound, &moment.spoken, deadline.at <= now)
            ),
            exact: moment.exact,
        }
    }

    fn unknown(model: &Model, job: JobReport) -> Self {
        let now = model.console.now();
        let Some(left) = job.time_left(now).and_then(|left| left.into_value()) else {
            return Self {
                figure: "Not read".into(),
                class: "quiet",
                explanation: wording::unread(job.details(), "its options"),
                exact: String::new(),
            };
        };
        let mut facts = Self {
            figure: "Unknown".into(),
            class: left.urgency().map_or("quiet", |urgency| urgency_class(Some(urgency))),
            explanation: "Its pause duration can't be read. It is between an hour and seven days, counted from the pause.".into(),
            exact: String::new(),
        };
        if let job::TimeLeft::Unknown {
            at_most: Some(most),
        } = left
            && let Some(limit) = job.finish_by()
        {
            let moment = model.moment(limit.at);
            facts.figure = format!("At most {}", wording::estimate(most));
            facts.explanation.push(' ');
            facts.explanation +=
                &wording::bound_explanation(&limit.bound, &moment.spoken, limit.at <= now);
            facts.exact = moment.exact;
        }
        facts
    }
}

#[component]
pub fn TimeLeft() -> impl IntoView {
    let facts = select(Facts::new);
    // A paused job has them under "Before you resume".
    let caveats = select(|_, job| match job.state() {
        State::Paused => Vec::new(),
        _ => wording::file_caveats(&job),
    });

    view! {
        <section class="time-left">
            <h2>"Time left"</h2>
            {move || {
                let Facts { figure, class, explanation, exact } = facts.get();
                view! {
                    <p class=format!("figure {class}")>{figure}</p>
                    <p class="quiet">{explanation}</p>
                    <p class="minor">{exact}</p>
                }
            }}
            <Paragraphs class="minor" texts=caveats />
        </section>
    }
}
