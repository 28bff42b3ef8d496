//! The address bar. Routes are query strings, so the host needs no rewrite rule.

use leptos::{ev, prelude::*};
use wasm_bindgen::JsValue;
use web_sys::{Element, ScrollRestoration};

/// The query and the fragment.
pub(crate) fn current() -> String {
    location().search().unwrap_or_default() + &location().hash().unwrap_or_default()
}

// Browsers refuse these two when they come too fast. The page then runs ahead of its address for a moment.
pub(crate) fn push(href: &str) {
    drop(
        window()
            .history()
            .and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(href))),
    );
}

pub(crate) fn replace(href: &str) {
    drop(
        window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(href))),
    );
}

/// An address of this page in full, for someone else to open.
pub(crate) fn absolute(href: &str) -> String {
    format!(
        "{}{}{}",
        location().origin().unwrap_or_default(),
        folder(),
        href.trim_start_matches("./")
    )
}

/// The path that the console is served under.
pub(crate) fn folder() -> String {
    location()
        .pathname()
        .unwrap_or_default()
        .trim_end_matches(|c| c != '/')
        .into()
}

/// The caller does the scrolling, as the browser would do it before the screen is there.
pub(crate) fn on_back_or_forward(arrive: impl Fn() + 'static) {
    drop(
        window()
            .history()
            .and_then(|history| history.set_scroll_restoration(ScrollRestoration::Manual)),
    );
    window_event_listener(ev::popstate, move |_| arrive());
}

/// Takes over plain clicks on links within the console.
pub(crate) fn on_link_click(follow: impl Fn(&str) + 'static) {
    window_event_listener(ev::click, move |event| {
        let link = event_target::<Element>(&event)
            .closest(r#"a[href^="./"]"#)
            .ok()
            .flatten();
        let opens_elsewhere =
            event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
        if !opens_elsewhere && let Some(href) = link.and_then(|link| link.get_attribute("href")) {
            event.prevent_default();
            follow(href.trim_start_matches("./"));
        }
    });
}
