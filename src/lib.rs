//! The page. `model` holds the core and what is on screen, `app` drives it, `views` draws it, and
//! `browser` wraps the web APIs. The rules are all in the core.

mod app;
mod browser;
mod model;
#[expect(unreachable_pub, reason = "`#[component]` makes its props `pub`")]
mod views;

use dataflow_console_core::api::{Call, Config};
use leptos::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{
    app::App,
    browser::{boot, network::Network},
    views::Shell,
};

#[wasm_bindgen(start)]
pub fn start() {
    boot::report_panics();
    wasm_bindgen_futures::spawn_local(async {
        let config =
            Config::from_reply(browser::fetch::send(&Call::get("config.json".into())).await);
        let network = Network::connect(config.read_socket).await;
        boot::finish();
        mount_to_body(move || {
            provide_context(App::start(config, network));
            view! { <Shell /> }
        });
    });
}
