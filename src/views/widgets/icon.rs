//! Icons.

use leptos::prelude::*;

/// One of the symbols in `index.html`.
#[component]
pub fn Icon(name: &'static str) -> impl IntoView {
    view! {
        <svg aria-hidden="true">
            <use_ href=format!("#icon-{name}") />
        </svg>
    }
}
