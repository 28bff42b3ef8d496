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
    let is_help_open = RwSignal::new(false);
    let notifications_refused = RwSignal::new(false);
    let has_plan = app.select(|model| model.console.plan().is_some());
    keys::on_shortcut("?", move |_| is_help_open.set(true));

    view! {
        <div class="shell">
            <Header is_help_open notifications_refused />
            <main id="main" tabindex="-1">
                <Notices notifications_refused />
                {move || match screen.get() {
                    (Screen::Activity, _) => EitherOf5::A(view! { <Activity /> }),
                    (Screen::Job(key), _) => EitherOf5::B(view! { <JobPage key /> }),
                    (_, true) => EitherOf5::C(view! { <Welcome /> }),
                    (Screen::Jobs, _) => EitherOf5::D(view! { <JobList /> }),
                    (Screen::Pipelines, _) => EitherOf5::E(view! { <PipelineList /> }),
                }}
            </main>
            <Dock />
            <Show when=move || has_plan.get()>
                <Confirmation />
            </Show>
            <Show when=move || is_help_open.get()>
                <Help is_open=is_help_open />
            </Show>
        </div>
    }
}
