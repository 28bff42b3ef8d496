//! Turns a duration into the flag that launches a job with `pause_on_failure`.

use dataflow_console_core::{job::Launcher, wording::Label};
use leptos::{either::Either, prelude::*};

use super::widgets::{Select, Snippet};

#[component]
pub fn LaunchFlag(launcher: Option<Launcher>) -> impl IntoView {
    let first = Launcher::ALL
        .iter()
        .position(|other| Some(*other) == launcher)
        .unwrap_or_default();
    let chosen = RwSignal::new(first);
    let duration = RwSignal::new(String::new());
    let launchers = Launcher::ALL
        .map(|launcher| launcher.label().into())
        .to_vec();

    view! {
        <div class="fields">
            <Select
                label="Launched with"
                options=launchers
                chosen
                on_choose=move |index| chosen.set(index)
            />
            <label>
                "May stay paused for" <input placeholder="7d" size="8" bind:value=duration />
            </label>
        </div>
        <div role="status">
            {move || match Launcher::ALL[chosen.get()].flag(&duration.read()) {
                Ok(text) => Either::Left(view! { <Snippet what="the launch flag" text /> }),
                Err(mistake) => Either::Right(view! { <p class="bad">{mistake.to_string()}</p> }),
            }}
        </div>
    }
}
