//! Keys for moving around. None of them acts on a job.

use leptos::{ev, prelude::*};
use web_sys::{Element, KeyboardEvent};

/// Listens for as long as the calling component is there, except while the user types or has a dialog open.
pub fn on_shortcut(key: &'static str, handle: impl Fn(&KeyboardEvent) + 'static) {
    let listener = window_event_listener(ev::keydown, move |event| {
        let field =
            event_target::<Element>(&event).closest("dialog, select, input:not([type=checkbox])");
        let has_modifier = event.ctrl_key() || event.meta_key() || event.alt_key();
        if event.key().eq_ignore_ascii_case(key)
            && !has_modifier
            && field.is_ok_and(|field| field.is_none())
        {
            event.prevent_default();
            handle(&event);
        }
    });
    on_cleanup(move || listener.remove());
}
