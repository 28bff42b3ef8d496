//! Search fields.

use chrono::TimeDelta;
use dataflow_console_core::Time;
use leptos::{html, prelude::*};

use super::icon::Icon;
use crate::{app::use_app, browser::clock, model::Address, views::keys};

/// A key that comes later than this begins another search.
const BREAK: TimeDelta = TimeDelta::milliseconds(1500);

/// The `/` key goes to it.
#[component]
pub fn SearchField(
    name: &'static str,
    placeholder: &'static str,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_input: Callback<(String,)>,
) -> impl IntoView {
    let field = NodeRef::<html::Input>::new();
    keys::on_shortcut("/", move |_| {
        if let Some(field) = field.get_untracked() {
            drop(field.focus());
            field.select();
        }
    });

    view! {
        <div class="search">
            <Icon name="search" />
            <input
                node_ref=field
                type="search"
                aria-label=name
                placeholder=placeholder
                autocapitalize="off"
                spellcheck="false"
                prop:value=value
                on:input=move |event| on_input.run((event_target_value(&event),))
            />
            <kbd aria-hidden="true">"/"</kbd>
        </div>
    }
}

/// A search that lives in the address. Back returns to the previous search, not to the previous key.
#[component]
pub fn AddressSearch(
    name: &'static str,
    placeholder: &'static str,
    text_of: fn(&mut Address) -> &mut String,
) -> impl IntoView {
    let app = use_app();
    let value = app.select(move |model| text_of(&mut model.address.clone()).clone());
    let last_key = StoredValue::new(None::<(Time, Address)>);
    let on_input = move |text: String| {
        let now = clock::now();
        let before = app.read_untracked().address.clone();
        let is_one_key = text
            .chars()
            .count()
            .abs_diff(value.read_untracked().chars().count())
            == 1;
        let address = before.with(|address| *text_of(address) = text);
        let last = last_key.write_value().replace((now, address.clone()));
        if is_one_key && last.is_some_and(|(time, left_at)| now - time < BREAK && left_at == before)
        {
            app.redirect(address);
        } else {
            app.navigate(address);
        }
    };

    view! { <SearchField name placeholder value on_input /> }
}
