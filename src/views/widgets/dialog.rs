//! A modal dialog, open for as long as the component is there.

use leptos::{html, prelude::*};
use send_wrapper::SendWrapper;

use crate::{app::after_render, browser::focus::Held};

#[component]
pub fn Dialog(
    #[prop(into)] title: Signal<String>,
    /// Called on Escape.
    #[prop(into)]
    on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    dialog.on_load(|dialog| drop(dialog.show_modal()));
    // The browser would give the focus back only to the button that opened the dialog, which may be gone by then.
    let opener = SendWrapper::new(Held::now());
    on_cleanup(move || after_render(move || opener.take_back_focus()));

    view! {
        <dialog
            node_ref=dialog
            aria-labelledby="dialog-title"
            on:cancel=move |_: leptos::ev::Event| on_close.run(())
        >
            <h2 id="dialog-title">{title}</h2>
            {children()}
        </dialog>
    }
}
