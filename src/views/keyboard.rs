//! Keys for moving around. None of them acts on a job.

use dataflow_console_core::list::Screen;
use leptos::{ev, prelude::*};
use web_sys::Element;

use super::list;
use crate::{
    app::App,
    browser::{focus, later},
};

pub const KEYS: [(&str, &str); 6] = [
    ("/", "Search; Enter then goes to the first result"),
    ("j", "Next job"),
    ("k", "Previous job"),
    ("x", "Select the job; with Shift, a range"),
    ("Enter", "Open the job"),
    ("?", "This help"),
];

pub fn listen(app: App) {
    window_event_listener(ev::keydown, move |event| {
        let (target, on_list) = (event_target::<Element>(&event), app.peek().address.screen == Screen::List);
        if on_list && target.id() == "search" && matches!(event.key().as_str(), "Enter" | "ArrowDown") {
            event.prevent_default();
            app.update(|model| model.list.cursor = model.list.listing.jobs().next());
            return later::right_after_redraw(list::focus_cursor);
        }
        let is_typing = target.closest("dialog, select, input:not([type=checkbox])").is_ok_and(|field| field.is_some());
        if is_typing || event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match event.key().as_str() {
            "?" => app.update(|model| model.is_help_open = model.console.plan().is_none()),
            "/" => focus::and_scroll_to("search"),
            key @ ("j" | "k") if on_list => {
                app.update(|model| model.list.move_cursor(key == "j"));
                later::right_after_redraw(list::focus_cursor);
            }
            "x" | "X" if on_list => app.update(|model| {
                if let Some(id) = model.list.cursor {
                    model.list.toggle(id, event.shift_key());
                }
            }),
            _ => return,
        }
        event.prevent_default();
    });
}
