//! Is it safe to resume?

use dataflow_console_core::{
    JobKey, JobReport,
    job::{Bound, Deadline},
    wording,
};
use leptos::prelude::*;

use super::{
    check::{Check, Mark},
    open_job::select,
};
use crate::{model::Model, views::widgets::JobLink};

#[derive(Clone, PartialEq)]
struct Point {
    mark: Mark,
    text: String,
    later_job: Option<JobKey>,
}

impl Point {
    fn new(mark: Mark, text: impl Into<String>) -> Self {
        Self {
            mark,
            text: text.into(),
            later_job: None,
        }
    }
}

#[component]
pub fn BeforeYouResume() -> impl IntoView {
    let points = select(|model, job| {
        let mut points = vec![relaunch(job)];
        points.extend(files(model, job));
        points.extend(airflow(job));
        points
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

fn relaunch(job: JobReport) -> Point {
    let check = job.relaunch();
    let text = wording::relaunch_check(&check);
    match check.value().map(|found| found.later_job()) {
        None => Point::new(Mark::Unknown, text),
        Some(None) => Point::new(Mark::Fine, text),
        Some(Some(later)) => Point {
            mark: Mark::Warning,
            text: text + ". A resume may write the output twice.",
            later_job: Some(later.key.clone()),
        },
    }
}

/// There is a tick only if every bucket has been checked.
fn files(model: &Model, job: JobReport) -> Vec<Point> {
    if !job.details().is_known() {
        return vec![Point::new(
            Mark::Unknown,
            wording::unread(job.details(), "its options"),
        )];
    }
    if job.retention().is_empty() {
        return vec![Point::new(
            Mark::Unknown,
            "It does not say where its temp files are",
        )];
    }
    let mut points: Vec<Point> = wording::file_caveats(&job)
        .into_iter()
        .map(|caveat| Point::new(Mark::Warning, caveat))
        .collect();
    if job.is_awaiting_deadline() {
        points.push(Point::new(Mark::Unknown, "Reading its buckets' rules…"));
    }
    let is_all_known = points.is_empty();
    if let Some(Deadline {
        at,
        bound: Bound::Files { bucket, is_certain },
    }) = job.files_deleted()
    {
        let verb = if is_certain { "deletes" } else { "may delete" };
        let text = format!(
            "A rule of the bucket {bucket} {verb} its temp files from {}",
            model.moment(at).spoken
        );
        let ends_sooner = job
            .deadline(model.console.now())
            .is_some_and(|deadline| deadline.at < at);
        if !ends_sooner {
            points.insert(0, Point::new(Mark::Warning, text));
        } else if is_all_known {
            points.push(Point::new(Mark::Fine, text));
        }
    } else if is_all_known {
        points.push(Point::new(
            Mark::Fine,
            "No rule of its bucket deletes its temp files",
        ));
    }
    points
}

fn airflow(job: JobReport) -> Option<Point> {
    let text = "Launched by Airflow, whose task may have failed and may retry";
    job.details()
        .value()?
        .is_from_airflow()
        .then(|| Point::new(Mark::Warning, text))
}
