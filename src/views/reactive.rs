//! The three ways in which a view follows the model.
//!
//! Each is compiled once instead of once per use, which keeps the bundle small.

use leptos::{
    prelude::*,
    tachys::{self, reactive_graph::OwnedView},
};

use crate::{app::App, model::Model};

/// A view that is computed again whenever the model changes, and at least once a second. Leptos then
/// patches only the text and attributes that differ, so focus and selected text stay.
///
/// It must hold no signal or closure-view of its own, as those would be made anew each time.
pub fn live<V: IntoView + 'static>(app: App, draw: impl Fn(&Model) -> V + Send + 'static) -> AnyView {
    dynamic(move || draw(&app.read()))
}

/// Like [`live`], for a view that follows signals only.
pub fn dynamic<V: IntoView + 'static>(draw: impl Fn() -> V + Send + 'static) -> AnyView {
    fn erased(draw: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
        draw.into_any()
    }
    erased(Box::new(move || draw().into_any()))
}

/// One child for each key. A child is built once, and keeps its state for as long as its key is there.
pub fn keyed(
    app: App,
    keys: impl Fn(&Model) -> Vec<u64> + Send + Sync + 'static,
    child: impl Fn(App, u64) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    each(Memo::new(move |_| keys(&app.read())), move |key| child(app, key))
}

pub fn each(keys: Memo<Vec<u64>>, child: impl Fn(u64) -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(keys: Memo<Vec<u64>>, child: std::sync::Arc<dyn Fn(u64) -> AnyView + Send + Sync>) -> AnyView {
        // `<For>` would give each child an owner with a parent, which keeps a trace of every row ever drawn.
        let owned = move |_, key| {
            let owner = Owner::default();
            (drop::<usize>, OwnedView::new_with_owner(owner.with(|| child(key)), owner))
        };
        (move || tachys::view::keyed::keyed(keys.get(), |key| *key, owned.clone())).into_any()
    }
    erased(keys, std::sync::Arc::new(child))
}

/// A child that is built each time the condition becomes true.
pub fn when(app: App, condition: fn(&Model) -> bool, child: fn(App) -> AnyView) -> AnyView {
    keyed(app, move |model| condition(model).then_some(0).into_iter().collect(), move |app, _| child(app))
}
