//! How the page loads: its two wasm files and its first replies, and what happens when one does not come.

use serde_json::json;

use crate::prelude::*;

async fn block(app: &App, patterns: &[&str]) {
    app.devtools("Network.enable", json!({})).await;
    app.devtools("Network.setBlockedURLs", json!({"urls": patterns})).await;
}

#[tokio::test]
async fn the_first_screen_takes_at_most_190_kb_and_the_whole_console_270() {
    let app = App::with([Job::running("j1")]).await;
    app.row("job-j1").offers(&["Pause", "Cancel job"]).await;
    for (which, limit) in [("!entry.name.includes('/deferred-')", 190_000), ("true", 270_000)] {
        let entries = format!("performance.getEntries().filter(entry => {which})");
        let bytes = app.eval(&format!("{entries}.reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0)")).await;
        assert!((100_000..=limit).contains(&bytes.as_u64().unwrap()), "{bytes} bytes where {which}");
    }
}

/// Stops the timer by which `boot.js` drops its replies, which a slow machine could reach.
fn keeping_early_replies() -> Setup {
    let script = "{ const set = setTimeout; window.setTimeout = (task, delay) => delay == 5000 || set(task, delay); }";
    Setup { script: Some(script.into()), ..Setup::default() }
}

#[tokio::test]
async fn the_page_uses_every_reply_that_was_asked_for_before_it_loaded() {
    let app = App::launch(simulator([Job::running("j1")]), "?project=demo", &[], keeping_early_replies()).await;
    app.expect_rows(&["job-j1"]).await;
    assert_eq!(app.eval("earlyReplies.size").await, 0);
}

#[tokio::test]
async fn a_first_reply_that_never_comes_is_given_up_and_asked_for_again() {
    let mut service = simulator([Job::running("j1")]);
    service.fail(1, "aggregated", Fault::Hang);
    let app = App::launch(service, "?project=demo", &[], keeping_early_replies()).await;
    app.page().shows("Reading jobs…").await;
    app.expect_rows(&["job-j1"]).await;
}

#[tokio::test]
async fn without_the_first_file_there_is_a_message() {
    let app = App::with([Job::running("j1")]).await;
    block(&app, &["*_bg.wasm"]).await;
    app.reload().await;
    app.page().shows("The console could not be loaded").await;
}

#[tokio::test]
async fn without_the_second_file_the_list_works_and_says_what_is_missing_until_it_comes() {
    let paused = Job::paused("j1").after_failing(&traces::java_refused("pricing-db", 1));
    let app = App::with([paused, Job::running("j2")]).await;
    block(&app, &["*/deferred-*"]).await;
    app.reload().await;
    app.page().shows("A part of the console could not be loaded").await;
    app.row("job-j1").shows("Paused").await.offers(&[]).await;
    app.service().happen("j2", Event::Becomes(State::Done));
    app.refresh().await;
    app.row("job-j2").shows("Done").await;
    app.page().fill("Search jobs", "j1").await.click("UTC").await;
    app.reload().await;
    app.within("thead").shows("Created, UTC").await;
    app.expect_rows(&["job-j1"]).await;

    block(&app, &[]).await;
    app.row("job-j1").shows("pricing-db").await.offers(&["Resume", "Cancel job"]).await;
    app.page().lacks("could not be loaded").await;
}

#[tokio::test]
async fn a_job_that_is_clicked_before_the_second_file_opens_when_that_comes() {
    let app = App::with([Job::paused("j1")]).await;
    block(&app, &["*/deferred-*"]).await;
    app.reload().await;
    app.row("job-j1").click("job-j1").await;
    app.page().shows("A part of the console could not be loaded").await;
    block(&app, &[]).await;
    app.within("h1").shows("job-j1").await;
}
