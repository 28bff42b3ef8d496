//! A checkbox for one job or for many.

use leptos::{ev::MouseEvent, prelude::*};

#[component]
pub fn Tick(
    #[prop(into)] name: Signal<String>,
    /// How many are selected, and of how many.
    ticks: Memo<(usize, usize)>,
    #[prop(into)] on_click: Callback<(MouseEvent,)>,
) -> impl IntoView {
    view! {
        <input
            type="checkbox"
            aria-label=name
            disabled=move || ticks.get().1 == 0
            prop:checked=move || matches!(ticks.get(), (selected @ 1.., all) if selected == all)
            prop:indeterminate=move || {
                matches!(ticks.get(), (selected @ 1.., all) if selected < all)
            }
            on:click=move |event| on_click.run((event,))
        />
    }
}
