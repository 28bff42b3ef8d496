//! How long have I got?

use dataflow_console_core::{
    Job, State,
    job::{self, Bound},
    read::Part,
};
use leptos::prelude::*;

use super::{select, unread};
use crate::{model::Model, views::widgets::urgency_class};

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
    fn new(model: &Model, job: &Job) -> Self {
        let now = model.console.service_now();
        let deadline = match job.state() {
            State::Running => job.finish_by(),
            State::Pausing => job.deadline_if_paused_at(now),
            _ => job.deadline(),
        };
        let Some(deadline) = deadline else {
            let (figure, explanation) = match job.details() {
                Some(_) => (
                    "Unknown",
                    "Its pause duration can't be read. It is between an hour and seven days, counted from the pause."
                        .into(),
                ),
                None => ("Not read", unread(model, job, Part::Details, "options")),
            };
            return Self {
                figure: figure.into(),
                class: "quiet",
                explanation,
                exact: String::new(),
            };
        };
        let (left, moment) = (
            job::TimeLeft::until(deadline.at, now),
            model.moment(deadline.at),
        );
        let lead = if *job.state() == State::Pausing {
            "If it were paused now: "
        } else {
            ""
        };
        Self {
            figure: left.to_string(),
            class: urgency_class(left.urgency()),
            explanation: format!(
                "{lead}{} An estimate.",
                deadline.bound.explain(&moment.spoken, deadline.at <= now)
            ),
            exact: moment.exact,
        }
    }
}

#[component]
pub fn TimeLeft() -> impl IntoView {
    let facts = select(Facts::new);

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
        </section>
    }
}
