//! All that the first screen does not need: the other reads, actions, runs, notifications and screens.
//!
//! With the `split` feature, whatever only [`take_over`] can reach goes into a second wasm file.

use std::time::Duration;

use dataflow_console_core::{Console, list::Screen, run::Run};
use leptos::prelude::*;

use crate::{
    app::App,
    browser::{boot, clock, later, notifications, storage},
    views,
};

const RETRY: Duration = Duration::from_secs(3);
const MISSING: &str = "A part of the console could not be loaded, so older jobs, causes, actions, notifications and \
    the other screens are missing. It keeps trying. If this stays, reload the page.";

/// The download overlaps with the drawing of the first screen.
pub fn prefetch() {
    #[cfg(feature = "split")]
    wasm_bindgen_futures::spawn_local(async { drop(download().await) });
}

/// Until this succeeds the list still refreshes, but shows no causes and offers no actions.
pub fn start(app: App) {
    boot::step_aside();
    wasm_bindgen_futures::spawn_local(async move {
        let loaded = take_over(app);
        #[cfg(feature = "split")]
        let loaded = loaded.await;
        match loaded {
            Ok(()) => boot::say(""),
            Err(_) => {
                boot::say(MISSING);
                // It would open by surprise, perhaps minutes later.
                app.update(|model| model.is_help_open = false);
                later::after(RETRY, move || start(app));
            }
        }
    });
}

#[cfg_attr(feature = "split", wasm_split_helpers::wasm_split(deferred, fallible, preload(download)))]
fn take_over(app: App) -> Result<(), Box<dyn std::error::Error>> {
    app.replace_pump(pump);
    app.update(|model| model.restore(storage::load(), clock::now()));
    listen(app);
    views::mount_deferred(app);
    Ok(())
}

fn listen(app: App) {
    storage::on_change(move |key, record| app.update(|model| model.console.restore(key, record)));
    window_event_listener_untyped("pagehide", move |_| app.update(|model| model.console.leave()));
    window_event_listener_untyped("beforeunload", move |event| {
        if app.peek().console.runs().iter().any(Run::is_sending) {
            event.prevent_default();
        }
    });
}

fn pump(app: App) {
    let (requests, alerts) =
        app.update_quietly(|model| (model.console.poll(clock::now()), model.console.take_alerts()));
    app.store(Console::take_writes);
    app.send(requests, Console::handle);
    for alert in alerts {
        let screen = alert.job.clone().map_or(Screen::List, Screen::Job);
        notifications::show(&alert, move || {
            let address = app.peek().address.with_screen(screen);
            app.navigate(address);
        });
    }
}
