//! A component for each screen, dialog and widget. Each selects what it shows from the one model.

mod header;
mod help;
mod job;
mod jobs;
mod keys;
mod launch_flag;
mod notices;
mod pipelines;
mod plan;
mod runs;
mod widgets;

use leptos::{either::EitherOf5, prelude::*};

use self::{
    header::{Header, Welcome},
    help::Help,
    job::JobPage,
    jobs::JobList,
    notices::Notices,
    pipelines::PipelineList,
    plan::Confirmation,
    runs::{Activity, Dock},
};
use crate::{app::use_app, model::Screen};

#[component]
pub fn Shell() -> impl IntoView {
    let app = use_app();
    let screen = app.select(|model| {
        (
            model.address.screen.clone(),
            model.address.projects.is_empty(),
        )
    });
    keys::on_shortcut("?", move |_| app.update(|model| model.is_help_open = true));

    view! {
        <div class="shell">
            <Header />
            <main id="main" tabindex="-1">
                <Notices />
                {move || match screen.get() {
                    (Screen::Activity, _) => EitherOf5::A(view! { <Activity /> }),
                    (Screen::Job(key), _) => EitherOf5::B(view! { <JobPage key /> }),
                    (_, true) => EitherOf5::C(view! { <Welcome /> }),
                    (Screen::Jobs, _) => EitherOf5::D(view! { <JobList /> }),
                    (Screen::Pipelines, _) => EitherOf5::E(view! { <PipelineList /> }),
                }}
            </main>
            <Dock />
            <Show when=move || app.read().console.plan().is_some()>
                <Confirmation />
            </Show>
            <Show when=move || app.read().is_help_open>
                <Help />
            </Show>
        </div>
    }
}
