//! Text stays text, and nonsense explains itself.

use crate::prelude::*;

const FITS: &str = "document.documentElement.scrollWidth <= innerWidth";

#[tokio::test]
async fn markup_right_to_left_text_emoji_and_a_megabyte_stay_text_and_keep_the_layout() {
    let odd = format!(
        "<img src=x onerror=alert(1)>\"'\u{202e}שלום🙂{}",
        "W".repeat(1_000_000)
    );
    let job = Job::paused("j1")
        .named(&odd)
        .labelled(&odd, &odd)
        .after_failing(&format!("a.BadException: {odd}"));
    let app = App::with([job]).await;
    app.row("BadException")
        .shows("<img src=x onerror=alert(1)>")
        .await;
    app.expect("document.querySelector('tbody tr').offsetHeight", 48)
        .await;
    app.expect(FITS, true).await;

    app.row("BadException").click("<img").await;
    app.section("Why it paused").click("Stack trace").await;
    app.expect(FITS, true).await;
    app.act(app.within("main"), "Resume").await;
    app.progress().shows("Resumed.").await;
    app.expect(FITS, true).await;
    app.expect("document.images.length", 0).await;
}

#[tokio::test]
async fn nonsense_in_the_address_explains_itself_and_steers_no_call() {
    let app = App::open(
        simulator([Job::running("j1")]),
        "?project=demo&project=a/../b&job=demo/r/..%2F..%2Fx&state=sleepy",
    )
    .await;
    app.page()
        .shows("“a/../b” is not a project id")
        .await
        .shows("does not name a job")
        .await
        .shows("state=sleepy is not understood")
        .await;
    app.expect_rows(&["job-j1"]).await;
    app.row("job-j1").offers(&["Pause"]).await;
    let is_expected = |target: &str| {
        target.contains("/projects/demo/jobs:")
            || target.contains("/jobs/j1")
            || target.starts_with("/storage/")
    };
    assert!(
        app.service()
            .calls
            .iter()
            .all(|(call, _)| is_expected(&call.target))
    );

    app.visit("?job=demo/us-east1/j1").await;
    app.page()
        .shows("This job could not be read. Not found")
        .await
        .shows("Check the spelling and the region")
        .await;
}

#[tokio::test]
async fn damaged_storage_does_not_stop_the_page() {
    let script = "for (const key of ['projects', 'utc', 'run:1', 'job:demo/europe-west1/j1']) localStorage.setItem('dataflow-console:/:' + key, '{\"version\":1,\"data\":[{')";
    let app = App::launch(
        simulator([Job::running("j1")]),
        "",
        &[],
        Setup {
            script: Some(script.into()),
            ..Setup::default()
        },
    )
    .await;
    app.page().fill("Project id", "demo\n").await;
    app.row("job-j1").offers(&["Pause"]).await;
}

#[tokio::test]
async fn the_console_works_with_storage_blocked_or_full() {
    let blocked = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('Denied', 'SecurityError'); } })";
    let full = "Storage.prototype.setItem = () => { throw new DOMException('Full', 'QuotaExceededError'); }";
    for script in [blocked, full] {
        let app = App::launch(
            simulator([Job::running("j1")]),
            "?project=demo",
            &[],
            Setup {
                script: Some(script.into()),
                ..Setup::default()
            },
        )
        .await;
        app.act(app.row("job-j1"), "Pause").await;
        app.progress().shows("Paused.").await;
        app.page().shows("Browser storage is blocked or full").await;
    }
}
