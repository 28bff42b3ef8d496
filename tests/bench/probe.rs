//! Timing inside the page, so that WebDriver's own delays don't count.

use std::time::Duration;

use dataflow_simulator::Simulator;
use harness::{App, Browser, Setup, eventually_within};
use serde_json::json;

pub fn setup(script: &str) -> Setup {
    Setup {
        script: Some(format!("{}\n{script}", include_str!("probe.js"))),
        ..Setup::default()
    }
}

/// A browser that is let in to `serve` but has read no job yet.
pub async fn launch(service: Simulator) -> App {
    let app = App::launch(service, "", &[], setup("")).await;
    app.page().shows("Which project?").await;
    app
}

/// Milliseconds from the start of the navigation to the paint after which `condition` holds.
pub async fn load_until(browser: &Browser, url: &str, condition: &str) -> f64 {
    browser.goto("about:blank").await;
    let source = format!("window.reached = paintedWhen(() => {condition})");
    let script = browser
        .devtools(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({"source": source}),
        )
        .await;
    browser
        .devtools("Network.clearBrowserCache", json!({}))
        .await;
    browser.goto(url).await;
    let time = number(browser, "reached").await;
    browser
        .devtools("Page.removeScriptToEvaluateOnNewDocument", script)
        .await;
    time
}

/// Waits for a promise in the page.
pub async fn number(browser: &Browser, expression: &str) -> f64 {
    eventually_within(Duration::from_secs(120), async || {
        let value = browser
            .client
            .execute(&format!("return {expression}"), vec![])
            .await
            .map_err(|error| error.to_string())?;
        value.as_f64().ok_or(format!("{expression} is {value}"))
    })
    .await
}

/// The condition that the list has been read to its end.
pub fn lists(jobs: usize) -> String {
    format!(
        "text('.tabs a') == 'All {}'",
        dataflow_console_core::wording::number(jobs)
    )
}
