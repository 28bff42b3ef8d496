//! The bar on top of every screen.

mod projects;
mod settings;

use dataflow_console_core::{console::Refresh, wording};
use leptos::prelude::*;
pub use projects::Welcome;

use self::{projects::ProjectPicker, settings::SettingsMenu};
use super::widgets::Icon;
use crate::{app::use_app, browser::clock, model::Screen};

#[component]
pub fn Header(
    is_help_open: RwSignal<bool>,
    notifications_refused: RwSignal<bool>,
) -> impl IntoView {
    let app = use_app();
    let config = app.read_untracked().config.clone();

    view! {
        <header>
            {config.banner.map(|banner| view! { <p class="banner">{banner}</p> })} <div class="bar">
                <a class="home" href="./">
                    <Icon name="logo" />
                    "Dataflow console"
                </a>
                <nav aria-label="Screens">
                    <ScreenLink screen=Screen::Jobs label="Jobs" />
                    <ScreenLink screen=Screen::Pipelines label="Pipelines" />
                    <ScreenLink screen=Screen::Activity label="Activity" />
                </nav>
                <Freshness />
                {config.read_only.then(|| view! { <span class="tag">"Read-only"</span> })}
                {config.user.map(|user| view! { <span class="user wide-only">{user}</span> })}
                <ProjectPicker />
                <SettingsMenu is_help_open notifications_refused />
            </div>
        </header>
    }
}

#[component]
fn ScreenLink(screen: Screen, label: &'static str) -> impl IntoView {
    let link = use_app().select(move |model| {
        let shown = if let Screen::Job(_) = model.address.screen {
            &Screen::Jobs
        } else {
            &model.address.screen
        };
        (
            model.address.of_screen(screen.clone()).href(),
            *shown == screen,
        )
    });

    view! {
        <a href=move || link.get().0 aria-current=move || link.get().1.then_some("page")>
            {label}
        </a>
    }
}

/// The age of the oldest data on screen, and the projects that are not in it yet.
#[component]
fn Freshness() -> impl IntoView {
    let app = use_app();
    let freshness = app.select(|model| model.console.freshness());
    let is_stale = move || freshness.read().is_stale;
    let age = Memo::new(move |_| freshness.read().age.map(wording::rough_duration));
    let words = move || match age.get() {
        Some(age) if is_stale() => format!("Stale: last read {age} ago"),
        Some(age) => format!("Updated {age} ago"),
        None => "Not read yet".into(),
    };
    let unread = Memo::new(move |_| wording::list(&freshness.read().unread, 2));

    view! {
        <div class="freshness">
            <Show when=move || !unread.read().is_empty()>
                <span class="unread wide-only">"Not read yet: " {unread}</span>
            </Show>
            <Show when=move || !app.read().address.projects.is_empty()>
                <button
                    class="plain"
                    class:stale=is_stale
                    class:waiting=move || age.read().is_none() || !unread.read().is_empty()
                    title="Refresh now"
                    aria-label=move || format!("Refresh now. {}", words())
                    on:click=move |_| {
                        app.update(|model| model.console.refresh(clock::now(), Refresh::Asked))
                    }
                >
                    <span class="wide-only">{words}</span>
                    <span class="narrow-only">{age}</span>
                </button>
            </Show>
        </div>
    }
}
