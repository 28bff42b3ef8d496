//! The help dialog.

use dataflow_console_core::job::Sdk;
use leptos::prelude::*;

use super::{
    dialog::{close, modal},
    keyboard::KEYS,
    launch_form::launch_form,
    widgets::button,
};
use crate::{app::App, model::Model};

const SEARCHES: [(&str, &str); 4] = [
    ("orders europe", "Words in the name, id, region or project"),
    ("label:priority=low", "A label, with or without its value"),
    ("region:europe project:shop", "A region or its first part; a whole project id"),
    ("state:paused", "A state, or live or ended"),
];

pub fn dialog(app: App) -> AnyView {
    let dismiss = |model: &mut Model| model.is_help_open = false;
    let body = view! {
        <div class="dialog-body help">
            <h3>"Keys"</h3>
            {glossary(&KEYS)}
            <h3>"Search"</h3>
            {glossary(&SEARCHES)}
            <p>"A pasted job id, or a job's address from Google's console, finds that job."</p>
            <h3>"Launch a job that can pause"</h3>
            {launch_form(Sdk::Java)}
            <p class="quiet">"Notifications need an open tab, though it may be hidden. This console is not a Google product."</p>
        </div>
        <footer>{button("", "Close", move || close(app, dismiss))}</footer>
    };
    modal(app, "Help".into(), dismiss, vec![body.into_any()])
}

fn glossary(entries: &[(&'static str, &'static str)]) -> AnyView {
    let entries = entries.iter().map(|(term, meaning)| view! { <dt><code>{*term}</code></dt><dd>{*meaning}</dd> });
    view! { <dl>{entries.collect_view()}</dl> }.into_any()
}
