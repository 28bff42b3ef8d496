//! Is it safe to resume?

use dataflow_console_core::{
    Job, JobKey,
    job::Retention,
    read::{Part, Relaunch},
};
use leptos::prelude::*;

use super::{Check, Mark, select, unread};
use crate::{model::Model, views::widgets::JobLink};

#[derive(Clone, PartialEq)]
struct Point {
    mark: Mark,
    text: String,
    later_job: Option<JobKey>,
}

#[component]
pub fn BeforeYouResume() -> impl IntoView {
    let points = select(|model, job| {
        [
            Some(relaunch(model, job)),
            Some(temp_files(model, job)),
            airflow(job),
        ]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
    });
    let point = |Point {
                     mark,
                     text,
                     later_job,
                 }| {
        view! {
            <Check mark>
                {text} " "
                {later_job.map(|key| view! { <JobLink key name="Open that job".into() /> })}
            </Check>
        }
    };

    view! {
        <section>
            <h2>"Before you resume"</h2>
            <ul>{move || points.get().into_iter().map(point).collect_view()}</ul>
        </section>
    }
}

fn relaunch(model: &Model, job: &Job) -> Point {
    let found = model.console.store().relaunch(job);
    let mark = match found {
        Relaunch::Probable(_) | Relaunch::Possible(_) => Mark::Warning,
        Relaunch::Checking | Relaunch::Unchecked => Mark::Unknown,
        Relaunch::OtherWork(_) | Relaunch::NotFound => Mark::Fine,
    };
    let risk = if mark == Mark::Warning {
        ". A resume may write the output twice."
    } else {
        ""
    };
    Point {
        mark,
        text: found.describe() + risk,
        later_job: found.job().map(|later| later.key.clone()),
    }
}

fn temp_files(model: &Model, job: &Job) -> Point {
    let caveat = || model.console.retention_caveat(job).unwrap_or_default();
    let (mark, text) = match job.retention() {
        Retention::Unread if job.details().is_none() => {
            (Mark::Unknown, unread(model, job, Part::Details, "options"))
        }
        Retention::Unread => (Mark::Unknown, "Reading its bucket's rules…".into()),
        Retention::NoDirectory => (
            Mark::Unknown,
            "It does not say where its temp files are".into(),
        ),
        Retention::Unchecked(_) => (Mark::Unknown, caveat()),
        Retention::Kept => (
            Mark::Fine,
            "No rule of its bucket deletes its temp files".into(),
        ),
        Retention::Deleted(deletion) => match deletion.at {
            Some(at) => {
                let verb = if deletion.is_certain {
                    "deletes"
                } else {
                    "may delete"
                };
                let is_late = job.deadline().is_some_and(|deadline| deadline.at < at);
                let text = format!(
                    "A rule of the bucket {} {verb} its temp files from {}",
                    deletion.bucket,
                    model.moment(at).spoken
                );
                (if is_late { Mark::Fine } else { Mark::Warning }, text)
            }
            None => (Mark::Warning, caveat()),
        },
    };
    Point {
        mark,
        text,
        later_job: None,
    }
}

fn airflow(job: &Job) -> Option<Point> {
    let text = "Launched by Airflow, whose task may have failed and may retry".into();
    job.details()?.is_from_airflow().then_some(Point {
        mark: Mark::Warning,
        text,
        later_job: None,
    })
}
