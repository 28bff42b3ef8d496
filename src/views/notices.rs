//! What is wrong or missing, above whatever screen is open.

use dataflow_console_core::{
    console::{Next, Notice},
    read::MAX_JOBS,
    text,
};
use leptos::prelude::*;

use crate::{app::use_app, model::Model};

#[component]
pub fn Notices() -> impl IntoView {
    let notices = use_app().select(|model| {
        let of_page = page_problems(model).map(|text| Notice {
            text,
            next: Next::Nothing,
        });
        model
            .console
            .notices(model.projects_in_view())
            .into_iter()
            .chain(of_page)
            .collect::<Vec<_>>()
    });
    let notice = |Notice { text, next }| {
        view! {
            <div class="notice">
                <p>{text} {(next == Next::Retry).then_some(" The console keeps trying.")}</p>
                // The proxy answers a reload with its sign-in, and then comes back to this address.
                {(next == Next::SignIn)
                    .then(|| {
                        view! {
                            <button on:click=|_| drop(location().reload())>"Sign in again"</button>
                        }
                    })}
            </div>
        }
    };

    view! {
        <div class="notices" role="alert">
            {move || notices.get().into_iter().map(notice).collect_view()}
        </div>
    }
}

fn page_problems(model: &Model) -> impl Iterator<Item = String> {
    let config = (model.config.mistakes.iter()).map(|mistake| {
        format!("{mistake} The console is read-only until that is mended and the page reloaded.")
    });
    let address = model
        .address
        .complaints
        .iter()
        .map(|complaint| format!("Part of the address was left out. {complaint}"));
    let cut = (model.console.store().is_cut()).then(|| {
        format!(
            "The console holds {}, so the oldest ended ones are left out.",
            text::count(MAX_JOBS, "job")
        )
    });
    let storage = model.storage_failed.then_some(
        "Browser storage is blocked or full. The console works, but forgets projects and activity on reload.",
    );
    let notifications = if model.notifications_refused {
        Some(
            "This browser does not allow notifications here. Allow them in its site settings, then switch Notify on.",
        )
    } else {
        (model.settings.wants_notifications() && !model.can_notify)
            .then_some("This browser can't deliver notifications. To be told of a pause, run dataflow-console watch.")
    };
    config
        .chain(address)
        .chain(cut)
        .chain(storage.into_iter().chain(notifications).map(String::from))
}
