//! Running something a little later. Each task is boxed, so that the machinery is compiled once.

use std::time::Duration;

use leptos::prelude::set_timeout;

pub fn after(delay: Duration, task: impl FnOnce() + 'static) {
    set_timeout(Box::new(task) as Box<dyn FnOnce()>, delay);
}

/// Leptos redraws in microtasks, which all run before a timer does.
pub fn after_redraw(task: impl FnOnce() + 'static) {
    after(Duration::ZERO, task);
}

/// After the present call, and before the next paint.
pub fn next(task: impl FnOnce() + 'static) {
    let task: Box<dyn FnOnce()> = Box::new(task);
    wasm_bindgen_futures::spawn_local(async move { task() });
}

/// After the redraw that is already due, and unlike a timer, before the next key is handled.
pub fn right_after_redraw(task: impl FnOnce() + 'static) {
    next(move || next(task));
}
