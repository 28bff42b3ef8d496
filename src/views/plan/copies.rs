//! The plan to take away: as a command or a link.

use dataflow_console_core::{Action, job::links, run::PlanReport, wording};
use leptos::prelude::*;

use crate::{
    app::use_app,
    browser::history,
    views::widgets::{CopyButton, Icon, Menu},
};

#[component]
pub fn CopyMenu(action: Action) -> impl IntoView {
    let app = use_app();
    let text = move |write: fn(&PlanReport) -> String| {
        Signal::derive(move || {
            app.read()
                .console
                .plan()
                .as_ref()
                .map(write)
                .unwrap_or_default()
        })
    };

    view! {
        <div class="copies">
            <Menu
                name="Copy"
                label=|| {
                    view! {
                        "Copy"
                        <Icon name="down" />
                    }
                }
            >
                // The program has commands for pause and resume only.
                <Show when=move || !action.is_final()>
                    <CopyButton
                        label="Copy as command"
                        class="item stays"
                        text=text(wording::plan_command)
                    />
                </Show>
                <CopyButton label="Copy link" class="item stays" text=text(link) />
            </Menu>
        </div>
    }
}

fn link(plan: &PlanReport) -> String {
    history::absolute(&links::job_set(plan.jobs().map(|job| &job.key)))
}
