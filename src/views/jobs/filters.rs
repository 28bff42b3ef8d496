//! The two menus beside the search.

use chrono::NaiveDateTime;
use dataflow_console_core::{
    job::Kind,
    list::{Column, Query, Sort},
    wording::Label,
};
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    app::{App, use_app},
    views::widgets::{Icon, Menu, Select},
};

/// As a `datetime-local` field has it.
const FIELD_FORMAT: &str = "%Y-%m-%dT%H:%M";
const ORDERS: [(Column, &str); 5] = [
    (Column::Deadline, "Time left"),
    (Column::Name, "Name"),
    (Column::State, "State"),
    (Column::Project, "Project and region"),
    (Column::Age, "Age"),
];

fn change_query(app: App, change: impl FnOnce(&mut Query)) {
    let address = app
        .read_untracked()
        .address
        .with(|address| change(&mut address.jobs));
    app.navigate(address);
}

#[component]
pub fn ExpiresMenu() -> impl IntoView {
    let app = use_app();
    let limit = app.select(|model| {
        model
            .address
            .jobs
            .expires_before
            .map(|limit| model.moment(limit).spoken)
    });
    let words = move || {
        limit
            .get()
            .map_or("Expires".into(), |limit| format!("Expires before {limit}"))
    };
    let label = move || {
        view! {
            <span class="narrow-only">
                <Icon name="clock" />
            </span>
            <span class="wide-only">{words} <Icon name="down" /></span>
        }
    };

    view! {
        <Menu
            name=Signal::derive(words)
            label
            is_active=Signal::derive(move || limit.read().is_some())
        >
            <ExpiryChoices />
        </Menu>
    }
}

#[component]
fn ExpiryChoices() -> impl IntoView {
    let app = use_app();
    let model = app.read_untracked();
    let zone = model.zone();
    let now = model.console.now();
    let chosen = model.address.jobs.expires_before;
    let choice = |(label, limit): (&'static str, Option<_>)| {
        let href = model
            .address
            .with(|address| address.jobs.expires_before = limit)
            .href();
        let time = limit.map(|limit| format!("before {}", model.moment(limit).spoken));
        view! {
            <a class="item" href=href>
                {label}
                " "
                <span class="minor">{time}</span>
            </a>
        }
    };
    let choices = zone
        .absences(now)
        .into_iter()
        .chain(chosen.map(|_| ("Any time", None)))
        .map(choice)
        .collect_view();

    // The field takes effect only when it is sent, as it is empty or absurd halfway through typing.
    let typed = RwSignal::new(
        zone.at(chosen.unwrap_or(now))
            .format(FIELD_FORMAT)
            .to_string(),
    );
    let mistake = RwSignal::new(None);
    let apply = move |event: SubmitEvent| {
        event.prevent_default();
        match NaiveDateTime::parse_from_str(&typed.get(), FIELD_FORMAT)
            .ok()
            .and_then(|wall| zone.instant(wall))
        {
            Some(limit) => change_query(app, |query| query.expires_before = Some(limit)),
            None => {
                event.stop_propagation();
                mistake.set(Some("The clocks skip that time."));
            }
        }
    };

    view! {
        {choices}
        <form class="item inline" on:submit=apply>
            <input
                type="datetime-local"
                aria-label="A chosen time"
                required
                min="2000-01-01T00:00"
                max="9999-01-01T00:00"
                bind:value=typed
            />
            <button>"Apply"</button>
        </form>
        <p class="item bad" role="alert">
            {mistake}
        </p>
    }
}

#[component]
pub fn FilterMenu() -> impl IntoView {
    let app = use_app();
    let count = app.select(|model| {
        let query = &model.address.jobs;
        [query.can_pause, query.by_cause, query.kind.is_some()]
            .into_iter()
            .filter(|is_set| *is_set)
            .count()
    });
    let words = move || {
        if count.get() == 0 {
            "Filter".into()
        } else {
            format!("Filter ({})", count.get())
        }
    };
    let label = move || {
        view! {
            <span class="narrow-only">
                <Icon name="filter" />
            </span>
            <span class="wide-only">{words} <Icon name="down" /></span>
        }
    };

    view! {
        <Menu name=Signal::derive(words) label is_active=Signal::derive(move || count.get() > 0)>
            <Filters />
        </Menu>
    }
}

#[component]
fn Filters() -> impl IntoView {
    let app = use_app();
    let query = app.select(|model| model.address.jobs.clone());
    let kinds = [None, Some(Kind::Batch), Some(Kind::Streaming)];

    view! {
        <label class="item">
            <input
                type="checkbox"
                prop:checked=move || query.read().by_cause
                on:change=move |_| change_query(app, |query| query.by_cause ^= true)
            />
            "Group by cause"
        </label>
        <label class="item">
            <input
                type="checkbox"
                prop:checked=move || query.read().can_pause
                on:change=move |_| change_query(app, |query| query.can_pause ^= true)
            />
            "Can be paused"
        </label>
        <div class="item fields">
            <Select
                label="Job type"
                options=kinds.map(|kind| kind.as_ref().map_or("Any", Kind::label).into()).to_vec()
                chosen=Signal::derive(move || {
                    kinds.iter().position(|kind| *kind == query.read().kind).unwrap_or_default()
                })
                on_choose=move |index: usize| change_query(app, |query| query.kind = kinds[index])
            />
            <Select
                label="Sort by"
                options=ORDERS.map(|(_, label)| label.into()).to_vec()
                chosen=Signal::derive(move || {
                    ORDERS
                        .iter()
                        .position(|(column, _)| *column == query.read().sort.column)
                        .unwrap_or_default()
                })
                on_choose=move |index: usize| {
                    change_query(
                        app,
                        |query| {
                            query.sort = Sort {
                                column: ORDERS[index].0,
                                descending: false,
                            };
                        },
                    )
                }
            />
        </div>
    }
}
