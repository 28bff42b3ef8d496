//! The page's two wasm files: how large they are, and what happens when one does not come.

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
    app.page().shows("causes and actions are missing").await;
    app.row("job-j1").shows("Paused").await.offers(&[]).await;
    app.service().happen("j2", Event::Becomes(State::Done));
    app.refresh().await;
    app.row("job-j2").shows("Done").await;
    app.page().fill("Search jobs", "j1").await.click("UTC").await;
    app.expect_rows(&["job-j1"]).await;

    block(&app, &[]).await;
    app.row("job-j1").shows("pricing-db").await.offers(&["Resume", "Cancel job"]).await;
    app.page().lacks("are missing").await;
    app.reload().await;
    app.within("thead").shows("Created, UTC").await;
}

#[tokio::test]
async fn a_job_that_is_clicked_before_the_second_file_opens_when_that_comes() {
    let app = App::with([Job::paused("j1")]).await;
    block(&app, &["*/deferred-*"]).await;
    app.reload().await;
    app.row("job-j1").click("job-j1").await;
    app.page().shows("causes and actions are missing").await;
    block(&app, &[]).await;
    app.within("h1").shows("job-j1").await;
}
