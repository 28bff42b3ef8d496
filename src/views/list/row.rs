//! One row: a job, or the heading of a group.

use chrono::TimeDelta;
use dataflow_console_core::{
    Job,
    job::TimeLeft,
    list::{Group, Item},
    sync::JobId,
    text,
};
use leptos::{ev::MouseEvent, prelude::*};

use crate::{
    app::App,
    browser::later,
    model::Model,
    views::{
        reactive::live,
        widgets::{action_buttons, job_link, span, state_badge},
    },
};

pub fn row(app: App, key: u64) -> AnyView {
    live(app, move |model| {
        let row = model.list.rows.iter().find(|row| row.key == key)?;
        let (class, cells) = match row.item {
            Item::Job(id) => {
                let job = model.console.jobs().get(id)?;
                (job_class(model, id, job), job_cells(app, model, id, job))
            }
            Item::Group(index) => ("group".into(), group_cells(app, model, &model.list.listing.groups[index as usize])),
        };
        let job = row.item.job();
        // Focus can come back in the middle of a redraw, so the model is changed after it.
        let take_cursor = move |_| later::next(move || app.update(|model| model.list.cursor = job));
        let (index, place) = ((row.position + 2).to_string(), row.position.to_string());
        Some(view! {
            <tr class=class aria-rowindex=index style=("--at", place) on:focusin=take_cursor>{cells}</tr>
        })
    })
}

pub fn checkbox(name: String, selected: usize, of: usize, on_click: Box<dyn Fn(MouseEvent)>) -> AnyView {
    let (is_checked, is_mixed) = (selected > 0 && selected == of, selected > 0 && selected < of);
    view! {
        <input type="checkbox" aria-label=name prop:checked=is_checked prop:indeterminate=is_mixed on:click=on_click />
    }
    .into_any()
}

fn cell(class: &'static str, content: Vec<AnyView>) -> AnyView {
    view! { <td class=class>{content}</td> }.into_any()
}

fn job_class(model: &Model, id: JobId, job: &Job) -> String {
    let classes = [
        ("selected", model.list.selection.contains(id)),
        ("cursor", model.list.cursor == Some(id)),
        ("ended", !job.state().is_live()),
    ];
    classes.iter().filter(|(_, applies)| *applies).map(|(class, _)| *class).collect::<Vec<_>>().join(" ")
}

fn job_cells(app: App, model: &Model, id: JobId, job: &Job) -> Vec<AnyView> {
    let toggle = move |event: MouseEvent| app.update(|model| model.list.toggle(id, event.shift_key()));
    let name = format!("Select {} {}", text::clip(job.name(), 100), job.key.id());
    let region = Some(job.key.region()).filter(|region| !region.is_empty()).unwrap_or("unknown region");
    let remark = model.console.remark(job);
    let is_cause = job.diagnosis().is_some_and(|diagnosis| diagnosis.cause().is_some());
    let again = job
        .diagnosis()
        .and_then(|diagnosis| diagnosis.repeat.as_ref())
        .map(|repeat| span("minor", repeat.describe(), None));
    vec![
        cell("pick", vec![checkbox(name, model.list.selection.contains(id).into(), 1, Box::new(toggle))]),
        cell("job", vec![job_link(model, &job.key, job.name()), span("minor id", job.key.id(), None)]),
        cell("status", vec![state_badge(job.state()), state_note(model, job)]),
        cell("place", vec![span("", job.key.project().as_str(), None), span("minor", region, None)]),
        cell("age", vec![age(model, job)]),
        cell("left", time_left(model, job).into_iter().collect()),
        cell(
            "why",
            [span(if is_cause { "cause" } else { "quiet" }, remark.clone(), Some(remark))]
                .into_iter()
                .chain(again)
                .collect(),
        ),
        cell("actions", vec![action_buttons(app, model, job).into_any()]),
    ]
}

/// The line under the state: that it may be out of date, what has been asked for, or else the job's type.
fn state_note(model: &Model, job: &Job) -> AnyView {
    let under_way = job.state().is_live().then(|| model.console.pending(&job.key)).flatten();
    match (model.console.staleness(job), under_way) {
        (Some(age), _) => span("minor stale", format!("stale, {} old", text::rough_span(age)), None),
        (None, Some(request)) => span("minor requested", request, None),
        (None, None) => span("minor", job.summary.kind.map_or("type unknown", |kind| kind.slug()), None),
    }
}

fn age(model: &Model, job: &Job) -> AnyView {
    let Some(created) = job.summary.created else { return span("quiet", "unknown", None) };
    let label = match model.uses_utc() {
        true => text::short_time(created, TimeDelta::zero()),
        false => text::rough_span(model.console.service_now() - created),
    };
    span("", label, Some(format!("Created {}", model.exact(created))))
}

fn time_left(model: &Model, job: &Job) -> Option<AnyView> {
    let left = job.time_left(model.console.service_now())?;
    let class = match left {
        _ if left.is_urgent() => "countdown urgent",
        TimeLeft::Unread => "quiet",
        _ => "countdown",
    };
    Some(span(
        class,
        left.to_string(),
        job.deadline().map(|deadline| format!("Cancelled at about {}", model.exact(deadline.at))),
    ))
}

fn group_cells(app: App, model: &Model, group: &Group) -> Vec<AnyView> {
    let selected = group.jobs.iter().filter(|id| model.list.selection.contains(**id)).count();
    let title = format!("{}: {}", text::count(group.jobs.len(), "job"), group.title);
    let (signature, select) = (group.signature.clone(), selected < group.jobs.len());
    let toggle = move |_| {
        app.update(|model| {
            let group = model.list.listing.groups.iter().filter(|group| group.signature == signature);
            model.list.selection.set(group.flat_map(|group| group.jobs.iter().copied()), select);
        });
    };
    vec![
        cell("pick", vec![checkbox(format!("Select {title}"), selected, group.jobs.len(), Box::new(toggle))]),
        view! { <td class="heading" colspan="7">{span("", title.clone(), Some(title))}</td> }.into_any(),
    ]
}
