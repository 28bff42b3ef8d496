//! The menu of what is set once.

use leptos::{prelude::*, task::spawn_local};

use crate::{
    app::use_app,
    browser::notifications,
    views::widgets::{Icon, Menu},
};

#[component]
pub fn SettingsMenu(
    is_help_open: RwSignal<bool>,
    notifications_refused: RwSignal<bool>,
) -> impl IntoView {
    let app = use_app();
    // The permission may have been taken back since the user opted in.
    let notifies =
        app.select(|model| model.settings.wants_notifications() && notifications::are_allowed());
    let set_notifications = move |is_wanted: bool| {
        spawn_local(async move {
            let is_on = is_wanted && notifications::ask().await;
            notifications_refused.set(is_wanted && !is_on);
            app.update(|model| model.settings.set_notifications(is_on));
        });
    };
    let uses_utc = app.select(|model| model.settings.uses_utc());
    let user = move || app.read_untracked().config.user.clone();

    view! {
        <Menu name="Settings and help" is_plain=true label=|| view! { <Icon name="more" /> }>
            {user().map(|user| view! { <p class="item minor">"Signed in as " {user}</p> })}
            <Show when=move || app.can_notify.get()>
                <Switch label="Notify me of pauses" is_on=notifies on_toggle=set_notifications />
            </Show>
            <Switch
                label="UTC times"
                is_on=uses_utc
                on_toggle=move |is_on| app.update(|model| model.settings.set_utc(is_on))
            />
            <button class="item" on:click=move |_| is_help_open.set(true)>
                "Help"
            </button>
        </Menu>
    }
}

#[component]
fn Switch(
    label: &'static str,
    is_on: Memo<bool>,
    #[prop(into)] on_toggle: Callback<(bool,)>,
) -> impl IntoView {
    view! {
        <button
            class="item stays"
            role="switch"
            aria-checked=move || is_on.get().to_string()
            on:click=move |_| on_toggle.run((!is_on.get(),))
        >
            {label}
        </button>
    }
}
