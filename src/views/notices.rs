//! What is wrong or missing, above whatever screen is open.

use dataflow_console_core::console::{Next, Notice};
use leptos::prelude::*;

use super::{
    reactive::live,
    widgets::{block, button, span},
};
use crate::{app::App, model::Model};

pub fn notices(app: App) -> AnyView {
    let notices = live(app, move |model| {
        let of_page = page_problems(model).into_iter().map(|text| Notice { text, next: Next::Nothing });
        model
            .console
            .notices(model.address.projects_in_view())
            .into_iter()
            .chain(of_page)
            .map(notice)
            .collect::<Vec<_>>()
    });
    view! { <div class="notices" role="alert">{notices}</div> }.into_any()
}

fn notice(notice: Notice) -> AnyView {
    // The proxy answers a reload with its sign-in, and then comes back to this address.
    let sign_in =
        (notice.next == Next::SignIn).then(|| button("primary", "Sign in again", || drop(location().reload())));
    let retry = if notice.next == Next::Retry { " The console keeps trying." } else { "" };
    block("notice", vec![span("", notice.text + retry, None), sign_in.into_any()])
}

fn page_problems(model: &Model) -> Vec<String> {
    let config = model.config.mistakes.iter().map(|mistake| {
        format!("config.json: {mistake} The console is read-only until that is mended and the page reloaded.")
    });
    let address =
        model.address.complaints.iter().map(|complaint| format!("Part of the address was left out. {complaint}"));
    let storage = model.storage_failed.then_some(
        "Browser storage is blocked or full. The console works, but forgets projects and activity on reload.",
    );
    let notifications = model.notifications_refused.then_some(
        "This browser does not allow notifications here. Allow them in its site settings, then press Notify again.",
    );
    config.chain(address).chain(storage.into_iter().chain(notifications).map(String::from)).collect()
}
