//! Putting text on the clipboard.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};

use crate::browser::export;

#[component]
pub fn CopyButton(
    label: &'static str,
    /// Read only at the click.
    #[prop(into)]
    text: Signal<String>,
    /// If the label alone does not say what is copied.
    #[prop(optional, into)]
    name: Option<String>,
    #[prop(default = "plain")] class: &'static str,
) -> impl IntoView {
    let result = RwSignal::new(None::<&'static str>);
    let copy = move |_| {
        let text = text.get_untracked();
        spawn_local(async move {
            result.try_set(Some(if export::copy(&text).await {
                "Copied"
            } else {
                "Can't copy"
            }));
            set_timeout(move || _ = result.try_set(None), Duration::from_secs(2));
        });
    };

    view! {
        <button
            type="button"
            class=format!("copy {class}")
            aria-label=name.unwrap_or(label.into())
            on:click=copy
        >
            <span>{label}</span>
            <span role="status">{result}</span>
        </button>
    }
}

/// A command or a flag.
#[component]
pub fn Snippet(what: &'static str, text: String) -> impl IntoView {
    view! {
        <div class="snippet">
            <pre>{text.clone()}</pre>
            <CopyButton label="Copy" name=format!("Copy {what}") text />
        </div>
    }
}
