//! Desktop notifications.

use js_sys::Reflect;
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

/// Safari on a phone has no such class. Android grants the permission, and then refuses each notification.
pub(crate) fn can_be_delivered() -> bool {
    window().is_secure_context()
        && Reflect::get(&window(), &"Notification".into()).is_ok_and(|class| class.is_function())
        && !window()
            .navigator()
            .user_agent()
            .unwrap_or_default()
            .contains("Android")
}

pub(crate) fn are_allowed() -> bool {
    can_be_delivered() && Notification::permission() == NotificationPermission::Granted
}

pub(crate) async fn ask() -> bool {
    if let Ok(answer) = Notification::request_permission() {
        drop(JsFuture::from(answer).await);
    }
    are_allowed()
}

/// It replaces any earlier one with the same tag.
pub(crate) fn show(
    title: &str,
    body: &str,
    tag: &str,
    on_click: impl FnOnce() + 'static,
) -> Result<(), JsValue> {
    let options = NotificationOptions::new();
    options.set_body(body);
    options.set_tag(tag);
    let open = Closure::once_into_js(move || {
        drop(window().focus());
        on_click();
    });
    Notification::new_with_options(title, &options)?.set_onclick(Some(open.unchecked_ref()));
    Ok(())
}
