//! The bar on top of every screen.

use dataflow_console_core::{list::Screen, memory::Switch, text};
use leptos::prelude::*;

use super::{
    reactive::live,
    widgets::{button, link, named_button, paragraph, span, toggle},
};
use crate::{app::App, browser::clock, model::Model};

pub fn header(app: App) -> AnyView {
    live(app, move |model| {
        let uses_utc = model.uses_utc();
        let switch_zone = move || app.update(|model| model.console.memory.set(Switch::Utc, !uses_utc));
        view! {
            <header>
                {model.config.banner.clone().map(|banner| paragraph("banner", banner))}
                <div class="bar">
                    {link("home", model.href(Screen::List), "Dataflow console")}
                    {model.console.read_only.then(|| span("tag", "Read-only", None))}
                    {freshness(app, model)}
                    <nav aria-label="Console">
                        {link("", model.href(Screen::Activity), "Activity")}
                        {toggle("UTC", uses_utc, Box::new(switch_zone))}
                        {toggle("Notify", model.notifies(), Box::new(move || app.toggle_notifications()))}
                        {button("plain", "Help", move || app.update(|model| model.is_help_open = true))}
                    </nav>
                </div>
            </header>
        }
    })
}

fn freshness(app: App, model: &Model) -> Option<AnyView> {
    let freshness = model.console.freshness(model.address.projects_in_view());
    let age = text::rough_span(freshness.age?);
    let (class, label) = match freshness.is_stale {
        true => ("freshness stale", format!("Stale: last read {age} ago")),
        false => ("freshness", format!("Updated {age} ago")),
    };
    let name = format!("Refresh now. {label}");
    Some(named_button(
        class,
        label,
        Some(name),
        Box::new(move |_| app.update(|model| model.console.refresh(clock::now()))),
    ))
}
