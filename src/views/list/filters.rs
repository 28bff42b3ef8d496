//! The search box and the filters. All of them live in the address.

use dataflow_console_core::{
    job::{Kind, StateGroup},
    list::Query,
    text,
};
use leptos::prelude::*;

use crate::{
    app::App,
    browser::clock,
    model::Model,
    views::{
        reactive::{dynamic, live},
        widgets::{named_button, select, span, toggle},
    },
};

fn change(app: App, edit: &dyn Fn(&mut Query)) {
    let address = app.peek().address.with_query(edit);
    app.navigate(address);
}

pub fn filters(app: App) -> AnyView {
    view! {
        <div class="filters" role="search">
            {search_box(app)}
            {kind(app)}
            {switch(app, "Can be paused", |query| query.can_pause, |query| query.can_pause ^= true)}
            {switch(app, "Group by cause", |query| query.by_cause, |query| query.by_cause ^= true)}
            {expiry(app)}
        </div>
    }
    .into_any()
}

fn switch(app: App, label: &'static str, is_on: fn(&Query) -> bool, flip: fn(&mut Query)) -> AnyView {
    live(app, move |model| toggle(label, is_on(&model.address.query), Box::new(move || change(app, &flip))))
}

fn search_box(app: App) -> AnyView {
    let text = Memo::new(move |_| app.read().address.query.text.clone());
    let search = move |event| {
        let address = app.peek().address.with_query(|query| query.text = event_target_value(&event));
        // One search is one step for Back, however many keys it took.
        if text.read_untracked().is_empty() { app.navigate(address) } else { app.redirect(address) }
    };
    view! {
        <input
            id="search"
            type="search"
            aria-label="Search jobs"
            placeholder="Search names, ids, label:key=value, region:…"
            autocomplete="off"
            spellcheck="false"
            prop:value=move || text.get()
            on:input=search
        />
    }
    .into_any()
}

/// Not redrawn each second, which would disturb its open menu.
fn kind(app: App) -> AnyView {
    let chosen = Memo::new(move |_| app.read().address.query.kind.map_or(0, |kind| kind as usize + 1));
    let choose =
        move |index: usize| change(app, &|query| query.kind = index.checked_sub(1).map(|index| Kind::ALL[index]));
    dynamic(move || {
        select("Job type", &["Any type", Kind::Batch.label(), Kind::Streaming.label()], chosen.get(), Box::new(choose))
    })
}

fn expiry(app: App) -> AnyView {
    let value = Memo::new(move |_| {
        let model = app.read();
        model.address.query.expires_before.map(|time| clock::to_input(time, model.uses_utc())).unwrap_or_default()
    });
    let set = move |time| change(app, &|query| query.expires_before = time);
    let pick = move |event| {
        let (value, utc) = (event_target_value(&event), app.peek().uses_utc());
        // A year that is half typed is no time yet, and must not clear the field.
        match clock::from_input(&value, utc) {
            None if !value.is_empty() => {}
            time => set(time),
        }
    };
    let monday = move |_| {
        let (now, utc) = (app.peek().console.service_now(), app.peek().uses_utc());
        set(clock::next_monday_morning(now, utc));
    };
    view! {
        <div class="expiry">
            <label>"Expires before" <input type="datetime-local" prop:value=move || value.get() on:change=pick /></label>
            {named_button("", "Monday".into(), Some("Expires before Monday at 09:00".into()), Box::new(monday))}
        </div>
    }
    .into_any()
}

pub fn states(app: App) -> AnyView {
    view! { <nav class="states" aria-label="State">{live(app, state_links)}</nav> }.into_any()
}

fn state_links(model: &Model) -> Vec<AnyView> {
    let counts = model.list.listing.state_counts;
    let freshness = model.console.freshness(&model.address.projects);
    let shown = |count| match (freshness.age, freshness.is_whole) {
        (None, _) => String::new(),
        (_, is_whole) => text::number(count) + if is_whole { "" } else { "+" },
    };
    let tab = |group: Option<StateGroup>| {
        let (label, count) =
            group.map_or(("All", counts.iter().sum()), |group| (group.label(), counts[group as usize]));
        let href = model.address.with_query(|query| query.state = group).href();
        let is_current = (model.address.query.state == group).then_some("true");
        view! { <a href=href aria-current=is_current>{label}" "{span("count", shown(count), None)}</a> }.into_any()
    };
    std::iter::once(None).chain(StateGroup::ALL.map(Some)).map(tab).collect()
}
