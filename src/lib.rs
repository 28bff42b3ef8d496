//! The page. `model` holds the core and what is on screen, `app` drives it, `views` draws it, and
//! `browser` wraps the web APIs. The rules are all in the core.

mod app;
mod browser;
mod model;
mod views;

use dataflow_console_core::config::Config;
use leptos::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::browser::{crash, network};

#[wasm_bindgen(start)]
pub fn start() {
    crash::report_panics();
    wasm_bindgen_futures::spawn_local(async {
        let config = Config::from_reply(network::send("config.json", None).await);
        mount_to_body(|| views::shell(app::App::start(config)));
        crash::clear_boot_message();
    });
}
