//! One job in the list.

use dataflow_console_core::{
    Job, JobKey, JobReport, State,
    job::{Bound, Deadline, TimeLeft, links},
    list::Heading,
    read::{JobId, Relaunch},
    text,
    wording::{self, Describe},
};
use itertools::Itertools;
use leptos::{ev::MouseEvent, html, prelude::*};

use super::tick::Tick;
use crate::{
    app::{after_render, use_app},
    model::Model,
    views::widgets::{
        ActionButton, CopyButton, Icon, LONG_NAME, Menu, OutsideLink, StateBadge, urgency_class,
    },
};

/// A longer name may be cut.
const UNCUT_NAME: usize = 64;

#[component]
pub fn JobRow(id: JobId) -> impl IntoView {
    let app = use_app();
    let key = app.read_untracked().console.row(id)?.key.clone();
    let name = select(id, |_, job| text::clip(job.name(), 200));
    let ticks = app.select(move |model| (usize::from(model.list.selection.contains(id)), 1));
    let tick_name = {
        let key = key.clone();
        Signal::derive(move || format!("Select {} {}", name.get(), key.id()))
    };
    let toggle =
        move |event: MouseEvent| app.update(|model| model.list.toggle(id, event.shift_key()));

    Some(view! {
        <td class="pick">
            <Tick name=tick_name ticks on_click=toggle />
        </td>
        <NameCell id key=key.clone() name />
        <StateCell id />
        <TimeLeftCell id />
        <WhyCell id />
        <ActionsCell id key name />
    })
}

/// A row may outlive its job by a moment.
fn select<T>(id: JobId, part: fn(&Model, JobReport) -> T) -> Memo<T>
where
    T: Default + PartialEq + Send + Sync + 'static,
{
    use_app().select(move |model| {
        model
            .console
            .row(id)
            .map(|job| part(model, job))
            .unwrap_or_default()
    })
}

#[component]
fn NameCell(id: JobId, key: JobKey, name: Memo<String>) -> impl IntoView {
    let app = use_app();
    let link = NodeRef::<html::A>::new();
    let wants_focus =
        app.select(move |model| model.list.wants_focus && model.list.cursor() == Some(id));
    Effect::new(move || {
        if wants_focus.get()
            && let Some(link) = link.get()
        {
            after_render(move || {
                drop(link.focus());
                app.update(|model| model.list.wants_focus = false);
            });
        }
    });
    let place = select(id, |_, job| {
        let region = Some(job.key.region())
            .filter(|region| !region.is_empty())
            .unwrap_or("unknown region");
        let id = if may_be_mistaken(job) {
            format!("{} · ", job.key.id())
        } else {
            String::new()
        };
        format!("{id}{} · {region}", job.key.project())
    });
    let relaunch = select(id, |_, job| {
        if *job.state() != State::Paused {
            return None;
        }
        match job.relaunch().into_value()? {
            found @ Relaunch::Probable(_) => Some(("Relaunched", found.describe())),
            found @ Relaunch::Possible(_) => Some(("May be relaunched", found.describe())),
            _ => None,
        }
    });

    let is_long = move || {
        let tag = relaunch
            .read()
            .as_ref()
            .map_or(0, |(label, _)| label.len() + 2);
        name.read().len() + tag > LONG_NAME
    };

    view! {
        <td class="job" class:long=is_long>
            <div>
                <a node_ref=link class="name" href=format!("./{}", links::job_page(&key))>
                    {name}
                </a>
                {move || {
                    relaunch
                        .get()
                        .map(|(label, why)| {
                            view! {
                                <span class="tag" title=why>
                                    {label}
                                </span>
                            }
                        })
                }}
            </div>
            <p class="minor" title=place>
                {place}
            </p>
        </td>
    }
}

/// Whether its row could look like another job's.
fn may_be_mistaken(job: JobReport) -> bool {
    let looks_alike = |other: &Job| {
        let apart = job
            .phase()
            .since
            .zip(other.phase().since)
            .map(|(own, its)| (own - its).num_hours());
        (other.name(), other.key.region(), other.state())
            == (job.name(), job.key.region(), job.state())
            && apart.is_none_or(|hours| hours == 0)
    };
    job.name().len() > UNCUT_NAME || job.namesakes().any(looks_alike)
}

#[component]
fn StateCell(id: JobId) -> impl IntoView {
    let state = select(id, |_, job| Some(job.state().clone()));
    let note = select(id, |model, job| match (job.staleness(), job.pending()) {
        (Some(age), _) => (
            "minor bad",
            format!("stale, {} old", wording::rough_duration(age)),
        ),
        (None, Some(request)) => ("minor busy", request.describe()),
        (None, None) => ("minor", wording::state_age(&job, model.console.now())),
    });
    let since = select(id, |model, job| {
        job.phase()
            .since
            .map(|since| format!("Since {}", model.zone().exact(since)))
    });

    view! {
        <td class="status" title=since>
            {move || state.get().map(|state| view! { <StateBadge state /> })}
            <p class=move || note.get().0>{move || note.get().1}</p>
        </td>
    }
}

/// A class, the figure, and a tooltip.
fn time_left(model: &Model, job: JobReport) -> Option<(&'static str, String, Option<String>)> {
    let now = model.console.now();
    let explain = |deadline: Deadline| {
        wording::bound_explanation(
            &deadline.bound,
            &model.zone().exact(deadline.at),
            deadline.at <= now,
        )
    };
    let Some(left) = job.time_left(now) else {
        let limit = limit_worth_showing(model, &job)?;
        let left = TimeLeft::until(limit.at, now);
        return Some((
            urgency_class(left.urgency()),
            left.describe(),
            Some(explain(limit)),
        ));
    };
    let urgency = left.value().and_then(|left| left.urgency());
    Some(match (job.deadline(now), left.value()) {
        (Some(deadline), _) => (
            urgency_class(urgency),
            left.describe(),
            Some(explain(deadline)),
        ),
        // The column is too narrow for both, so the row's note has the limit.
        (None, Some(TimeLeft::Unknown { at_most: Some(_) })) => (
            urgency_class(urgency),
            TimeLeft::Unknown { at_most: None }.describe(),
            job.finish_by().map(explain),
        ),
        (None, _) => ("quiet", left.describe(), None),
    })
}

/// A running job has no deadline worth a mention, unless it is near or was asked about.
fn limit_worth_showing(model: &Model, job: &Job) -> Option<Deadline> {
    if *job.state() != State::Running {
        return None;
    }
    let limit = job.finish_by()?;
    let is_near = TimeLeft::until(limit.at, model.console.now())
        .urgency()
        .is_some();
    let is_asked = model.address.jobs.expires_before.is_some();
    (is_asked || (is_near && limit.bound != Bound::TenDays)).then_some(limit)
}

#[component]
fn TimeLeftCell(id: JobId) -> impl IntoView {
    let left = select(id, time_left);

    view! {
        <td class="left">
            {move || {
                left.get()
                    .map(|(class, left, why)| {
                        view! {
                            <span class=class title=why>
                                {left}
                            </span>
                        }
                    })
            }}
        </td>
    }
}

#[derive(Clone, Default, PartialEq)]
struct Why {
    main: String,
    is_cause: bool,
    note: String,
}

impl Why {
    fn new(model: &Model, job: JobReport) -> Self {
        let remark = job.why().map(|why| why.describe()).unwrap_or_default();
        if *job.state() == State::Running {
            let holdings = wording::holdings(&job);
            let limit = limit_worth_showing(model, &job)
                .and_then(|limit| wording::bound_note(&limit.bound));
            let mut lines = [holdings, remark]
                .into_iter()
                .chain(limit)
                .filter(|line| !line.is_empty());
            return Self {
                main: lines.next().unwrap_or_default(),
                is_cause: false,
                note: lines.join(". "),
            };
        }
        let note = note(model, &job);
        let main = match (job.cause(), job.paused_here()) {
            // The group's heading has the cause.
            (Some(cause), _)
                if model
                    .list
                    .listing
                    .group(Heading::Cause(cause.group))
                    .is_some() =>
            {
                return Self {
                    main: cause
                        .step
                        .as_ref()
                        .map(|step| format!("In {step}"))
                        .unwrap_or_default(),
                    is_cause: false,
                    note,
                };
            }
            (None, Some(time)) if *job.state() == State::Paused => {
                format!("{remark}, at {}", model.moment(time).spoken)
            }
            _ => remark,
        };
        Self {
            main,
            is_cause: job.cause().is_some(),
            note,
        }
    }
}

/// What bears on the time that a paused job has left, and whether it has paused before.
fn note(model: &Model, job: &Job) -> String {
    let now = model.console.now();
    let mut notes = Vec::new();
    if let Some(left) = job.time_left(now) {
        notes.extend(
            job.deadline(now)
                .and_then(|deadline| wording::bound_note(&deadline.bound)),
        );
        if let Some(left @ TimeLeft::Unknown { at_most: Some(_) }) = left.value() {
            notes.push(format!("Time left is {}", left.describe()));
        }
    }
    notes.extend(
        job.diagnosis()
            .value()
            .and_then(|diagnosis| Some(diagnosis.repeat.as_ref()?.describe())),
    );
    if job.state().is_live() {
        notes.extend(wording::file_caveats(job));
    }
    notes.join(". ")
}

#[component]
fn WhyCell(id: JobId) -> impl IntoView {
    let why = select(id, Why::new);

    view! {
        <td class="why">
            {move || {
                let Why { main, is_cause, note } = why.get();
                view! {
                    <p class:quiet=!is_cause title=main.clone()>
                        {main.clone()}
                    </p>
                    <p class="minor" title=note.clone()>
                        {note.clone()}
                    </p>
                }
            }}
        </td>
    }
}

#[component]
fn ActionsCell(id: JobId, key: JobKey, name: Memo<String>) -> impl IntoView {
    let offered = select(id, |_, job| job.actions());
    let key = StoredValue::new(key);
    // Keyed by the action, so that a button under the user's hand never turns into another.
    let buttons = move |are_final: bool| {
        let actions = move || {
            offered
                .get()
                .into_iter()
                .filter(move |action| action.is_final() == are_final)
        };
        view! {
            <For each=actions key=|action| *action let:action>
                <ActionButton
                    action
                    key=key.get_value()
                    name=name.get_untracked()
                    class=if are_final { "item" } else { "" }
                />
            </For>
        }
    };

    view! {
        <td class="actions">
            {buttons(false)}
            <Menu
                name=Signal::derive(move || format!("More for {}", name.get()))
                is_plain=true
                label=|| view! { <Icon name="more" /> }
            >
                {buttons(true)}
                <CopyButton
                    label="Copy id"
                    class="item stays"
                    text=key.read_value().id().to_owned()
                />
                <OutsideLink
                    class="item"
                    label="Google's console"
                    href=links::graph(&key.read_value())
                />
            </Menu>
        </td>
    }
}
