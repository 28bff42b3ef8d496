//! One job in the list.

use dataflow_console_core::{
    Action, Job, JobKey, State,
    job::{Bound, TimeLeft, links},
    list::Heading,
    read::{JobId, Relaunch},
    text,
};
use leptos::{ev::MouseEvent, html, prelude::*};

use super::table::Tick;
use crate::{
    app::{after_render, use_app},
    model::Model,
    views::widgets::{
        ActionButton, CopyButton, Icon, Menu, OutsideLink, StateBadge, state_age, urgency_class,
    },
};

/// A longer name is set smaller, on two lines if need be.
const LONG_NAME: usize = 36;
/// A longer name may be cut all the same.
const UNCUT_NAME: usize = 64;

#[component]
pub fn JobRow(id: JobId) -> impl IntoView {
    let app = use_app();
    let key = app
        .read_untracked()
        .console
        .store()
        .jobs()
        .get(id)?
        .key
        .clone();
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
fn select<T>(id: JobId, part: fn(&Model, &Job) -> T) -> Memo<T>
where
    T: Default + PartialEq + Send + Sync + 'static,
{
    use_app().select(move |model| {
        model
            .console
            .store()
            .jobs()
            .get(id)
            .map(|job| part(model, job))
            .unwrap_or_default()
    })
}

#[component]
fn NameCell(id: JobId, key: JobKey, name: Memo<String>) -> impl IntoView {
    let (app, link) = (use_app(), NodeRef::<html::A>::new());
    let wants_focus =
        app.select(move |model| model.list.wants_focus && model.list.cursor() == Some(id));
    Effect::new(move || {
        if let Some(link) = link.get().filter(|_| wants_focus.get()) {
            after_render(move || {
                drop(link.focus());
                app.update(|model| model.list.wants_focus = false);
            });
        }
    });
    let place = select(id, |model, job| {
        let region = Some(job.key.region())
            .filter(|region| !region.is_empty())
            .unwrap_or("unknown region");
        let id = if may_be_mistaken(model, job) {
            format!("{} · ", job.key.id())
        } else {
            String::new()
        };
        format!("{id}{} · {region}", job.key.project())
    });
    let relaunch = select(id, |model, job| {
        match (*job.state() == State::Paused).then(|| model.console.store().relaunch(job))? {
            found @ Relaunch::Probable(_) => Some(("Relaunched", found.describe())),
            found @ Relaunch::Possible(_) => Some(("May be relaunched", found.describe())),
            _ => None,
        }
    });

    view! {
        <td class="job" class:long=move || { name.read().len() > LONG_NAME }>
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
fn may_be_mistaken(model: &Model, job: &Job) -> bool {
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
    job.name().len() > UNCUT_NAME
        || model
            .console
            .store()
            .jobs()
            .near_in_family(job)
            .any(looks_alike)
}

#[component]
fn StateCell(id: JobId) -> impl IntoView {
    let state = select(id, |_, job| Some(job.state().clone()));
    let note = select(id, |model, job| {
        match (model.console.staleness(job), model.console.pending(job)) {
            (Some(age), _) => (
                "minor bad",
                format!("stale, {} old", text::rough_duration(age)),
            ),
            (None, Some(request)) => ("minor busy", request),
            (None, None) => ("minor", state_age(job, model.console.service_now())),
        }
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

#[component]
fn TimeLeftCell(id: JobId) -> impl IntoView {
    let left = select(id, |model, job| {
        let now = model.console.service_now();
        // A running job has no deadline worth a mention, unless it is near or was asked about.
        let limit = || {
            let limit = job
                .finish_by()
                .filter(|_| matches!(job.state(), State::Running | State::Pausing))?;
            let left = TimeLeft::until(limit.at, now);
            let is_asked = model.address.jobs.expires_before.is_some();
            (is_asked || (left.urgency().is_some() && limit.bound != Bound::TenDays))
                .then_some(limit)
        };
        let deadline = job.deadline().or_else(limit);
        let left = job.time_left(now).or(deadline
            .as_ref()
            .map(|deadline| TimeLeft::until(deadline.at, now)))?;
        let class = if deadline.is_some() {
            urgency_class(left.urgency())
        } else {
            "quiet"
        };
        let why = deadline.map(|deadline| {
            deadline
                .bound
                .explain(&model.zone().exact(deadline.at), deadline.at <= now)
        });
        Some((class, left.to_string(), why))
    });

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
    fn new(model: &Model, job: &Job) -> Self {
        let (holdings, remark) = (
            job.holdings(),
            model.console.remark(job).unwrap_or_default(),
        );
        if *job.state() == State::Running {
            let (main, note) = if holdings.is_empty() {
                (remark, holdings)
            } else {
                (holdings, remark)
            };
            return Self {
                main,
                is_cause: false,
                note,
            };
        }
        let bound = job.deadline().and_then(|deadline| deadline.bound.note());
        let repeat = job
            .diagnosis()
            .and_then(|diagnosis| Some(diagnosis.repeat.as_ref()?.describe()));
        let note = bound.or(repeat).unwrap_or_default();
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
    let offered = select(id, |model, job| {
        Action::ALL
            .into_iter()
            .filter(|action| model.console.check(*action, job).is_ok())
            .collect::<Vec<_>>()
    });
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
            <For each=actions key=|action| action.slug() let:action>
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
