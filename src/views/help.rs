//! The help dialog.

use leptos::prelude::*;

use super::{launch_flag::LaunchFlag, widgets::Dialog};

const KEYS: &[(&str, &str)] = &[
    ("/", "Search; Enter then goes to the first result"),
    ("j", "Next job"),
    ("k", "Previous job"),
    ("x", "Select the job; with Shift, a range"),
    ("Enter", "Open the job"),
    ("?", "This help"),
];

const SEARCHES: &[(&str, &str)] = &[
    (
        "orders europe",
        "Words in the name, id, region, project, cause or accelerator",
    ),
    ("cause:pricing-db", "Words in the cause only"),
    ("label:priority=low", "A label, with or without its value"),
    (
        "region:europe project:shop",
        "A region or its first part; a whole project id",
    ),
    ("state:paused", "A state, or live or ended"),
];

#[component]
pub fn Help(is_open: RwSignal<bool>) -> impl IntoView {
    let close = move || is_open.set(false);

    view! {
        <Dialog title="Help" on_close=close>
            <div class="dialog-body" tabindex="0">
                <Glossary title="Keys" entries=KEYS />
                <Glossary title="Search" entries=SEARCHES />
                <p>"A pasted job id, or a job's address from Google's console, finds that job."</p>
                <h3>"Launch a job that can pause"</h3>
                <LaunchFlag launcher=None />
                <p class="quiet">
                    "Notifications need an open tab, though it may be hidden. This console is not a Google product."
                </p>
            </div>
            <footer>
                <button autofocus on:click=move |_| close()>
                    "Close"
                </button>
            </footer>
        </Dialog>
    }
}

#[component]
fn Glossary(
    title: &'static str,
    entries: &'static [(&'static str, &'static str)],
) -> impl IntoView {
    view! {
        <h3>{title}</h3>
        <dl>
            {entries
                .iter()
                .map(|(term, meaning)| {
                    view! {
                        <dt>
                            <code>{*term}</code>
                        </dt>
                        <dd>{*meaning}</dd>
                    }
                })
                .collect_view()}
        </dl>
    }
}
