//! The tab's title and icon, which carry the number of paused jobs.

use leptos::prelude::document;

/// The icons are files, as a strict content security policy forbids drawing one. The last says "9+".
const LAST_ICON: usize = 10;

/// `is_doubtful` keeps a tab that can't read its jobs from looking like one with none paused.
pub fn show(title: &str, paused: usize, is_doubtful: bool) {
    let title = match (paused, is_doubtful) {
        (0, false) => title.into(),
        (_, false) => format!("({paused} paused) {title}"),
        (0, true) => format!("(not current) {title}"),
        (_, true) => format!("({paused} paused, not current) {title}"),
    };
    if document().title() != title {
        document().set_title(&title);
    }
    let href = format!("./icon-{}.svg", paused.min(LAST_ICON));
    if let Some(icon) =
        document().get_element_by_id("icon").filter(|icon| icon.get_attribute("href").as_ref() != Some(&href))
    {
        drop(icon.set_attribute("href", &href));
    }
}
