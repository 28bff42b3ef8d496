//! Keeps the focus and the selected text while the page changes under it.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement};

use super::later::after_redraw;

pub fn by_id(id: &str) {
    document().get_element_by_id(id).inspect(without_scrolling);
}

pub fn and_scroll_to(id: &str) {
    document().get_element_by_id(id).inspect(with_scrolling);
}

pub fn with_scrolling(element: &Element) {
    drop(element.unchecked_ref::<HtmlElement>().focus());
}

pub fn without_scrolling(element: &Element) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    drop(element.unchecked_ref::<HtmlElement>().focus_with_options(&options));
}

fn focused() -> Option<Element> {
    document().active_element().filter(|element| element.tag_name() != "BODY")
}

pub fn keep_across_redraw() {
    keep_focus();
    keep_selected_text();
}

/// Text in a row that is moved is no longer selected.
fn keep_selected_text() -> Option<()> {
    let selection = document().get_selection().ok()?.filter(|selection| !selection.is_collapsed())?;
    let (anchor, focus) = (selection.anchor_node()?, selection.focus_node()?);
    let (anchor_offset, focus_offset) = (selection.anchor_offset(), selection.focus_offset());
    after_redraw(move || {
        let was_moved = selection.anchor_node().is_some_and(|node| node.node_name() == "TBODY");
        if was_moved && anchor.is_connected() && focus.is_connected() {
            drop(selection.set_base_and_extent(&anchor, anchor_offset, &focus, focus_offset));
        }
    });
    Some(())
}

/// An element that is moved or removed loses the focus. It gets it back; failing that its row's link
/// does, or the main region.
fn keep_focus() {
    let Some(element) = focused() else { return };
    let row_link = element.closest("tr").ok().flatten().and_then(|row| row.query_selector("a").ok().flatten());
    after_redraw(move || {
        if focused().is_none() {
            let heirs = [Some(element), row_link, document().get_element_by_id("main")];
            heirs.into_iter().flatten().find(|heir| heir.is_connected()).inspect(without_scrolling);
        }
    });
}
