//! Keeps the focus and the selected text while the page changes under them.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement, Node};

pub(crate) fn on_main() {
    main().inspect(without_scrolling);
}

fn main() -> Option<Element> {
    document().get_element_by_id("main")
}

fn without_scrolling(element: &Element) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    drop(
        element
            .unchecked_ref::<HtmlElement>()
            .focus_with_options(&options),
    );
}

fn focused() -> Option<Element> {
    document()
        .active_element()
        .filter(|element| element.tag_name() != "BODY")
}

/// What the user has hold of. The browser lets go of an element that is moved or removed.
pub(crate) struct Held {
    /// The focused element, and those that take over if it is gone: its row's link, then the main region.
    heirs: Vec<Element>,
    selected: Option<[(Node, u32); 2]>,
}

impl Held {
    pub(crate) fn now() -> Self {
        let heirs = focused().map(|element| {
            let link = element
                .closest("tr")
                .ok()
                .flatten()
                .and_then(|row| row.query_selector("a").ok().flatten());
            [Some(element), link, main()]
                .into_iter()
                .flatten()
                .collect()
        });
        let selection = document()
            .get_selection()
            .ok()
            .flatten()
            .filter(|selection| !selection.is_collapsed());
        let selected = selection.and_then(|selection| {
            let anchor = (selection.anchor_node()?, selection.anchor_offset());
            Some([anchor, (selection.focus_node()?, selection.focus_offset())])
        });
        Self {
            heirs: heirs.unwrap_or_default(),
            selected,
        }
    }

    /// Wherever the focus has gone since.
    pub(crate) fn take_back_focus(&self) {
        self.heirs
            .iter()
            .find(|heir| heir.is_connected())
            .inspect(|heir| without_scrolling(heir));
    }

    pub(crate) fn restore(self) {
        if focused().is_none() {
            self.take_back_focus();
        }
        if let Some([(anchor, from), (focus, to)]) = self.selected
            && anchor.is_connected()
            && focus.is_connected()
            && let Ok(Some(selection)) = document().get_selection()
            && selection.anchor_node().as_ref() != Some(&anchor)
        {
            drop(selection.set_base_and_extent(&anchor, from, &focus, to));
        }
    }
}
