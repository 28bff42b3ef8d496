//! What is wrong or missing, above whatever screen is open.

use dataflow_console_core::{
    console::Next,
    read::MAX_JOBS,
    wording::{self, Describe},
};
use leptos::prelude::*;

use crate::{
    app::{App, use_app},
    model::Model,
};

#[component]
pub fn Notices(notifications_refused: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    let notices = app.select(move |model| {
        let of_core = model
            .console
            .notices()
            .into_iter()
            .map(|notice| (notice.describe(), notice.next()));
        let of_browser =
            browser_problems(app, model, notifications_refused.get()).map(String::from);
        let of_page = page_problems(model)
            .chain(of_browser)
            .map(|text| (text, Next::Nothing));
        of_core.chain(of_page).collect::<Vec<_>>()
    });
    let notice = |(text, next): (String, Next)| {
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
        format!(
            "{} The console is read-only until that is mended and the page reloaded.",
            mistake.describe()
        )
    });
    let address = model
        .address
        .complaints
        .iter()
        .map(|complaint| format!("Part of the address was left out. {complaint}"));
    let cut = model.console.freshness().is_cut.then(|| {
        format!(
            "The console holds {}, so the oldest ended ones are left out.",
            wording::count(MAX_JOBS, "job")
        )
    });
    config.chain(address).chain(cut)
}

fn browser_problems(
    app: App,
    model: &Model,
    notifications_refused: bool,
) -> impl Iterator<Item = &'static str> {
    let has_unsaved = !app.unsaved.read().is_empty();
    let storage = has_unsaved.then_some(
        "Browser storage is blocked or full. The console works, but forgets projects and activity on reload.",
    );
    let notifications = if notifications_refused {
        Some(
            "This browser does not allow notifications here. Allow them in its site settings, then switch Notify on.",
        )
    } else {
        (model.settings.wants_notifications() && !app.can_notify.get())
            .then_some("This browser can't deliver notifications. To be told of a pause, run dataflow-console watch.")
    };
    storage.into_iter().chain(notifications)
}
