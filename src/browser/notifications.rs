//! Desktop notifications.

use dataflow_console_core::console::Alert;
use js_sys::Reflect;
use leptos::prelude::window;
use wasm_bindgen::{JsCast, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

/// Safari on a phone has no such class.
fn exist() -> bool {
    Reflect::has(&window(), &"Notification".into()).unwrap_or(false)
}

pub fn are_allowed() -> bool {
    exist() && Notification::permission() == NotificationPermission::Granted
}

pub async fn ask() -> bool {
    if let Ok(answer) = Notification::request_permission() {
        drop(JsFuture::from(answer).await);
    }
    are_allowed()
}

pub fn show(alert: &Alert, on_click: impl FnOnce() + 'static) {
    let options = NotificationOptions::new();
    options.set_body(&alert.body);
    options.set_tag(&alert.tag);
    if let Ok(notification) = Notification::new_with_options(&alert.title, &options) {
        let open = Closure::once_into_js(move || {
            drop(window().focus());
            on_click();
        });
        notification.set_onclick(Some(open.unchecked_ref()));
    }
}
