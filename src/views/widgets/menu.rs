//! A button with a popover, whose content is there only while it is open.

use std::sync::atomic::{AtomicUsize, Ordering};

use leptos::{html, prelude::*};
use web_sys::{Element, Event, MouseEvent};

/// A click on a link or an `.item` closes it, unless that is marked `.stays`. So does sending a `.item` form.
#[component]
pub fn Menu(
    #[prop(into)] name: Signal<String>,
    #[prop(into)] label: ViewFn,
    #[prop(optional)] is_plain: bool,
    /// Something in it is set.
    #[prop(optional, into)]
    is_active: Signal<bool>,
    children: ChildrenFn,
) -> impl IntoView {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let id = format!("menu-{}", COUNT.fetch_add(1, Ordering::Relaxed));
    let popover = NodeRef::<html::Div>::new();
    let is_open = RwSignal::new(false);
    let close_if = move |event: &Event, selector| {
        if event_target::<Element>(event)
            .closest(selector)
            .is_ok_and(|found| found.is_some())
        {
            popover
                .try_get_untracked()
                .flatten()
                .inspect(|popover| drop(popover.hide_popover()));
        }
    };

    view! {
        <button
            class:plain=is_plain
            class:icon=is_plain
            class:active=is_active
            aria-label=name
            popovertarget=id.clone()
        >
            {label.run()}
        </button>
        <div
            node_ref=popover
            id=id
            popover="auto"
            on:beforetoggle=move |_: Event| _ = is_open.try_update(|is_open| *is_open = !*is_open)
            on:click=move |event: MouseEvent| close_if(&event, "a, button.item:not(.stays)")
            on:submit=move |event| close_if(&event, "form.item")
        >
            {move || is_open.get().then(|| children())}
        </div>
    }
}
