//! Records in `localStorage`, which may be blocked or full.

use dataflow_console_core::record::Write;
use leptos::{ev, prelude::*};
use wasm_bindgen::JsValue;
use web_sys::Storage;

use super::history;

/// Two consoles under different paths of one host keep their records apart. `boot.js` knows this form too.
pub(crate) fn prefix() -> String {
    format!("dataflow-console:{}:", history::folder())
}

fn storage() -> Result<Storage, JsValue> {
    window().local_storage()?.ok_or(JsValue::NULL)
}

pub(crate) fn load() -> Vec<(String, String)> {
    let Ok(storage) = storage() else {
        return Vec::new();
    };
    let prefix = prefix();
    let record = |index| {
        let key = storage.key(index).ok()??;
        Some((
            key.strip_prefix(&prefix)?.to_owned(),
            storage.get_item(&key).ok()??,
        ))
    };
    (0..storage.length().unwrap_or(0))
        .filter_map(record)
        .collect()
}

pub(crate) fn write(write: &Write) -> Result<(), JsValue> {
    let key = prefix() + &write.key;
    match &write.value {
        Some(value) => storage()?.set_item(&key, value),
        None => storage()?.remove_item(&key),
    }
}

/// Reports what other tabs write, and with `None`, what they delete.
pub(crate) fn on_change(restore: impl Fn(&str, Option<&str>) + 'static) {
    window_event_listener(ev::storage, move |event| {
        if let Some(key) = event.key().unwrap_or_default().strip_prefix(&prefix()) {
            restore(key, event.new_value().as_deref());
        }
    });
}
