//! A modal dialog. The browser traps the focus, closes it on Escape, and gives the focus back.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlDialogElement;

use crate::{
    app::App,
    browser::{focus, later},
    model::Model,
};

fn element() -> Option<HtmlDialogElement> {
    document().query_selector("dialog").ok().flatten().map(JsCast::unchecked_into)
}

pub fn modal(app: App, title: String, on_close: fn(&mut Model), body: Vec<AnyView>) -> AnyView {
    later::next(|| {
        if let Some(dialog) = element().filter(|dialog| dialog.show_modal().is_ok()) {
            // The safe button, which comes first in the footer.
            dialog.query_selector("footer button").ok().flatten().inspect(focus::without_scrolling);
        }
    });
    let on_cancel = move |_: leptos::ev::Event| close(app, on_close);
    view! {
        <dialog aria-labelledby="dialog-title" on:cancel=on_cancel>
            <h2 id="dialog-title">{title}</h2>
            {body}
        </dialog>
    }
    .into_any()
}

/// Closes the element first: one that is merely removed would not give the focus back.
pub fn close(app: App, then: impl FnOnce(&mut Model)) {
    element().inspect(|dialog| dialog.close());
    app.update(then);
}
