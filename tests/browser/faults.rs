//! What the page shows when the service, the network or the sign-in fails.

use harness::{Browser, Host, Site, start_service};
use serde_json::json;

use crate::prelude::*;

#[tokio::test]
async fn rows_stay_marked_stale_through_a_503_and_recover_without_a_reload() {
    let app = App::with([Job::running("j1")]).await;
    app.row("job-j1").text().await;
    app.service().fail_always(
        "aggregated",
        Fault::Reply(Response::error(
            503,
            "The service is currently unavailable.",
        )),
    );
    app.refresh().await;
    app.page()
        .shows("Could not read demo. Dataflow is unavailable")
        .await
        .shows("Stale: last read")
        .await;
    app.row("job-j1")
        .shows("stale")
        .await
        .shows("Running")
        .await;
    app.service().rules.clear();
    app.page()
        .lacks("Could not read")
        .await
        .lacks("stale")
        .await;
}

#[tokio::test]
async fn a_project_or_region_that_does_not_answer_is_named_and_the_others_show() {
    let mut service = simulator([Job::running("j1")]);
    service.settings.failed_regions.push("asia-east1".into());
    service.fail_always(
        "projects/secret",
        Fault::Reply(Response::error(403, "No access")),
    );
    let app = App::open(service, "?project=demo&project=secret").await;
    app.page()
        .shows("Check the spelling of secret")
        .await
        .shows("asia-east1 did not answer")
        .await;
    app.expect_rows(&["job-j1"]).await;
    app.within("h1")
        .shows("Can't tell yet whether any job is paused")
        .await;
    app.expect("document.title", "(not current) Dataflow console")
        .await;
}

#[tokio::test]
async fn a_status_that_cannot_be_read_is_not_a_failed_job() {
    let app = App::with([Job::paused("j1")]).await;
    app.row("job-j1").shows("6d").await;
    app.service().fail_always(
        "/jobs/j1",
        Fault::Reply(Response::error(503, "Deadline exceeded")),
    );
    app.refresh().await;
    app.row("job-j1").click("job-j1").await;
    app.page()
        .shows("status could not be read, so this is its last known state")
        .await;
    app.within(".job-heading")
        .shows("Paused")
        .await
        .lacks("Failed")
        .await;
}

#[tokio::test]
async fn going_offline_and_coming_back() {
    let service = start_service(simulator([Job::running("j1")])).await;
    let browser = Browser::start(Setup::default()).await;
    let host = Host::start(Site::console(service.url())).await;
    browser.goto(&format!("{}?project=demo", host.url)).await;
    browser.row("job-j1").text().await;
    let network = |offline| json!({"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
    browser.devtools("Network.enable", json!({})).await;
    browser
        .devtools("Network.emulateNetworkConditions", network(true))
        .await;
    browser.refresh().await;
    browser.page().shows("Check the connection").await;
    service.lock().happen("j1", Event::Becomes(State::Done));
    browser
        .devtools("Network.emulateNetworkConditions", network(false))
        .await;
    browser.row("job-j1").shows("Done").await;
}

#[tokio::test]
async fn a_panic_puts_up_a_message_instead_of_a_frozen_page() {
    let app = App::with([Job::running("j1")]).await;
    app.row("job-j1").offers(&["Pause"]).await;
    // Leptos panics when the browser refuses to make an element.
    app.eval("document.createElement = () => { throw new Error('refused'); }")
        .await;
    app.press("?").await;
    app.page()
        .shows("The console has crashed")
        .await
        .lacks("job-j1")
        .await;
}
