//! How the page loads: its files and its first replies, and what happens when one does not come.

use serde_json::json;

use crate::prelude::*;

async fn block(app: &App, patterns: &[&str]) {
    app.devtools("Network.enable", json!({})).await;
    app.devtools("Network.setBlockedURLs", json!({"urls": patterns}))
        .await;
}

#[tokio::test]
async fn the_whole_download_is_at_most_620_kb() {
    let app = App::with([Job::running("j1")]).await;
    app.row("job-j1").offers(&["Pause"]).await;
    let bytes =
        app.eval("performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0)").await;
    assert!(
        (100_000..=620_000).contains(&bytes.as_u64().unwrap()),
        "{bytes} bytes"
    );
}

/// Stops the timer by which `boot.js` drops its replies, which a slow machine could reach.
fn keeping_early_replies() -> Setup {
    with_script(
        "{ const set = setTimeout; window.setTimeout = (task, delay) => delay == 5000 || set(task, delay); }",
    )
}

#[tokio::test]
async fn the_first_jobs_are_asked_for_without_the_wasm_and_the_page_uses_that_reply() {
    let app = App::launch(
        simulator([Job::running("j1")]),
        "?project=demo",
        &[],
        keeping_early_replies(),
    )
    .await;
    app.expect_rows(&["job-j1"]).await;
    assert_eq!(app.eval("earlyReplies.size").await, 0);

    block(&app, &["*_bg.wasm"]).await;
    app.reload().await;
    app.page().shows("The console could not be loaded").await;
    let lists =
        "[...earlyReplies].filter(([address]) => address.includes('/demo/jobs:aggregated'))";
    app.expect(
        &format!("{lists}[0][1].then(([, body]) => JSON.parse(body).jobs[0].id)"),
        "j1",
    )
    .await;
}

#[tokio::test]
async fn serve_gets_past_six_connections_and_names_the_projects_that_have_not_answered() {
    let mut service = dataflow_simulator::scenario::generated(chrono::Utc::now(), 30, 10, 1);
    service.add(
        Job::paused("j1")
            .at("last", "us-east1")
            .after_failing(&traces::java_refused("pricing-db", 1)),
    );
    service.fail_always("/projects/project-", Fault::Hang);
    let projects: String = (1..=30)
        .map(|number| format!("project-{number},"))
        .collect();
    let app = App::open(service, &format!("?project={projects}last")).await;
    app.row("job-j1")
        .shows("pricing-db")
        .await
        .shows("6d 23h")
        .await
        .offers(&["Resume"])
        .await;
    app.within("header")
        .shows("Not read yet: project-1, project-2 and 28 more")
        .await;
    app.within("h1")
        .shows("At least 1 job is paused")
        .await
        .shows("1 of 31 projects have answered")
        .await;
}

#[tokio::test]
async fn reads_go_by_plain_requests_if_the_socket_cannot_be_opened_or_closes() {
    let refused =
        "WebSocket = class extends WebSocket { constructor(url) { super(url + '-nowhere'); } }";
    let cut = "WebSocket.prototype.send = function () { this.close(); }";
    for script in [refused, cut] {
        let app = App::launch(
            simulator([Job::paused("j1")]),
            "?project=demo",
            &[],
            with_script(script),
        )
        .await;
        app.row("job-j1").shows("6d 23h").await;
        app.act(app.row("job-j1"), "Resume").await;
        app.progress().shows("Resumed.").await;
    }
}

#[tokio::test]
async fn a_first_reply_that_never_comes_is_given_up_and_asked_for_again() {
    let mut service = simulator([Job::running("j1")]);
    service.fail(1, "aggregated", Fault::Hang);
    let app = App::launch(service, "?project=demo", &[], keeping_early_replies()).await;
    app.page().shows("Reading jobs…").await;
    app.expect_rows(&["job-j1"]).await;
}
