//! A Web Lock, which one tab at a time can hold. The browser takes it back from a tab that closes or crashes.

use js_sys::{Function, Promise, Reflect};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;

/// Held until it is dropped.
pub(crate) struct Lock {
    release: Function,
}

impl Drop for Lock {
    fn drop(&mut self) {
        drop(self.release.call0(&JsValue::NULL));
    }
}

/// A page that came by plain HTTP from another machine has none.
pub(crate) fn is_supported() -> bool {
    manager().is_some()
}

// web-sys has this API only behind a flag for unstable ones.
fn manager() -> Option<JsValue> {
    let locks = Reflect::get(&window().navigator(), &"locks".into()).ok()?;
    locks.is_object().then_some(locks)
}

/// Waits for its turn. `None` if the browser refuses, as it does where site data is blocked.
pub(crate) async fn acquire(name: &str) -> Option<Lock> {
    let manager = manager()?;
    let request: Function = Reflect::get(&manager, &"request".into())
        .ok()?
        .dyn_into()
        .ok()?;
    let granted = Promise::new(&mut |grant, refuse| {
        // The lock is held until the promise that this returns is resolved.
        let hold = Closure::once_into_js(move || {
            Promise::new(&mut |release, _| drop(grant.call1(&JsValue::NULL, &release)))
        });
        // The request ends without a grant only if it is refused.
        let outcome = request.call2(&manager, &name.into(), &hold);
        wasm_bindgen_futures::spawn_local(async move {
            if let Ok(outcome) = outcome {
                drop(JsFuture::from(Promise::resolve(&outcome)).await);
            }
            drop(refuse.call0(&JsValue::NULL));
        });
    });
    let release = JsFuture::from(granted).await.ok()?.unchecked_into();
    Some(Lock { release })
}
