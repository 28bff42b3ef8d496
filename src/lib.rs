//! The page. `model` holds the core and what is on screen, `app` drives it, `views` draws it, and
//! `browser` wraps the web APIs. The rules are all in the core.

mod app;
mod browser;
mod deferred;
mod model;
mod views;

use std::time::Duration;

use dataflow_console_core::config::Config;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::browser::{boot, later, network};

#[wasm_bindgen(start)]
pub fn start() {
    boot::report_panics();
    deferred::prefetch();
    wasm_bindgen_futures::spawn_local(async {
        let config = Config::from_reply(network::send("config.json", None).await);
        let app = app::App::start(config);
        // Replies that came while the wasm loaded are taken in first, so that the first paint has jobs.
        later::after(Duration::ZERO, move || {
            app.redraw();
            views::mount_shell(app);
            deferred::start(app);
        });
    });
}
