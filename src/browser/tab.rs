//! The tab's title and icon, which carry the number of paused jobs.

use leptos::prelude::document;

/// The icons are files, as a strict content security policy forbids drawing one. The last says "9+".
const LAST_ICON: usize = 10;

pub(crate) fn show(title: &str, paused: usize) {
    if document().title() != title {
        document().set_title(title);
    }
    let href = format!("./icon-{}.svg", paused.min(LAST_ICON));
    if let Some(icon) = document()
        .get_element_by_id("icon")
        .filter(|icon| icon.get_attribute("href").as_ref() != Some(&href))
    {
        drop(icon.set_attribute("href", &href));
    }
}
