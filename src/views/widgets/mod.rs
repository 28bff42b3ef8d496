//! Parts that several screens use.

mod copy;
mod dialog;
mod icon;
mod job;
mod menu;
mod search;
mod table;

pub use copy::{CopyButton, Snippet};
pub use dialog::Dialog;
pub use icon::Icon;
pub use job::{ActionButton, JobLink, LONG_NAME, StateBadge, urgency_class};
use leptos::prelude::*;
pub use menu::Menu;
pub use search::{AddressSearch, SearchField};
pub use table::{SortHeading, WindowedTable};

use crate::model::Moment;

#[component]
pub fn When(moment: Moment) -> impl IntoView {
    view! { <span title=moment.exact>{moment.spoken}</span> }
}

/// A link into Google's console.
#[component]
pub fn OutsideLink(
    href: String,
    label: &'static str,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    view! {
        <a class=class href=href target="_blank" rel="noreferrer">
            {label}
            <Icon name="outside" />
        </a>
    }
}

#[component]
pub fn Select(
    label: &'static str,
    options: Vec<String>,
    /// An index into the options.
    #[prop(into)]
    chosen: Signal<usize>,
    #[prop(into)] on_choose: Callback<(usize,)>,
) -> impl IntoView {
    let option = |(index, text)| {
        view! {
            <option value=index selected=move || chosen.get() == index>
                {text}
            </option>
        }
    };
    let choose =
        move |event| on_choose.run((event_target_value(&event).parse().unwrap_or_default(),));

    view! {
        <label>
            <span>{label}</span>
            <select aria-label=label on:change=choose>
                {options.into_iter().enumerate().map(option).collect_view()}
            </select>
        </label>
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tab {
    pub label: String,
    pub count: String,
    pub href: String,
    pub is_current: bool,
}

#[component]
pub fn Tabs(name: &'static str, tabs: Memo<Vec<Tab>>) -> impl IntoView {
    let tab = |Tab {
                   label,
                   count,
                   href,
                   is_current,
               }| {
        view! {
            <a href=href aria-current=is_current.then_some("true")>
                {label}
                " "
                <span>{count}</span>
            </a>
        }
    };

    view! {
        <nav class="tabs" aria-label=name>
            {move || tabs.get().into_iter().map(tab).collect_view()}
        </nav>
    }
}

#[component]
pub fn Paragraphs(class: &'static str, #[prop(into)] texts: Signal<Vec<String>>) -> impl IntoView {
    move || {
        texts
            .get()
            .into_iter()
            .map(|text| view! { <p class=class>{text}</p> })
            .collect_view()
    }
}
