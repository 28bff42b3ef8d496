//! What the suites share: child processes, a browser, and the console running on a simulator.

mod app;
mod browser;
mod clients;
mod host;
mod process;
mod scope;
mod service;
mod team;

use std::{path::PathBuf, time::Duration};

pub use app::App;
pub use browser::{Browser, Setup};
pub use clients::{gcloud, gcloud_settings, python};
pub use fantoccini::key::Key;
pub use host::{Host, Site};
pub use process::{Process, free_port, output_of, run};
pub use scope::Scope;
pub use service::{Service, simulator, start_service};
pub use team::{Stack, edited};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(45);

pub fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn program() -> PathBuf {
    std::env::var_os("TEST_PROGRAM").map_or(
        root().join("target/release/dataflow-console"),
        PathBuf::from,
    )
}

/// Asks until the answer is `Ok`, and fails with the last `Err` if that takes too long.
pub async fn eventually<T>(ask: impl AsyncFn() -> Result<T, String>) -> T {
    eventually_within(PATIENCE, ask).await
}

pub async fn eventually_within<T>(
    patience: Duration,
    ask: impl AsyncFn() -> Result<T, String>,
) -> T {
    let deadline = tokio::time::Instant::now() + patience;
    loop {
        match ask().await {
            Ok(answer) => return answer,
            Err(complaint) => assert!(tokio::time::Instant::now() < deadline, "{complaint}"),
        }
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
}

pub async fn until(what: &str, holds: impl Fn() -> bool) {
    eventually(async || {
        holds()
            .then_some(())
            .ok_or(format!("waited in vain until {what}"))
    })
    .await;
}

/// Takes replies as they come, from servers on this machine.
pub fn http() -> reqwest::Client {
    let client = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none());
    client
        .tls_danger_accept_invalid_certs(true)
        .build()
        .unwrap()
}
