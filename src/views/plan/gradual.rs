//! Whether a resume is gradual, and how long its first jobs are watched.

use chrono::TimeDelta;
use dataflow_console_core::{
    run::{Choice, DEFAULT_WATCH},
    wording,
};
use leptos::prelude::*;

use crate::{app::use_app, views::widgets::Select};

const WATCHES: [TimeDelta; 5] = [
    TimeDelta::seconds(30),
    TimeDelta::minutes(2),
    TimeDelta::minutes(5),
    DEFAULT_WATCH,
    TimeDelta::minutes(30),
];

/// The choices are kept in the plan, so they outlast this component.
#[component]
pub fn GradualChoice(is_on: Signal<bool>, watch: Signal<TimeDelta>) -> impl IntoView {
    let app = use_app();
    let choose = move |choice| app.update(|model| model.console.choose(choice));
    let chosen = Signal::derive(move || {
        WATCHES
            .iter()
            .position(|other| *other == watch.get())
            .unwrap_or_default()
    });

    view! {
        <div class="fields gradual">
            <label>
                <input
                    type="checkbox"
                    prop:checked=is_on
                    on:change=move |event| choose(Choice::Gradually(event_target_checked(&event)))
                />
                "Resume gradually"
            </label>
            <Show when=move || is_on.get()>
                <Select
                    label="and watch the first for"
                    options=WATCHES.map(wording::duration).to_vec()
                    chosen
                    on_choose=move |index: usize| choose(Choice::Watch(WATCHES[index]))
                />
            </Show>
        </div>
    }
}
