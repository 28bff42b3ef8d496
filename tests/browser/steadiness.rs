//! A refresh moves nothing under the user's hand.

use crate::prelude::*;

async fn add_jobs_on_top(app: &App, count: usize, total: &str) {
    (0..count).for_each(|number| app.service().add(Job::paused(&format!("top{number}"))));
    app.eval("dispatchEvent(new Event('online'))").await;
    app.within(".tabs").shows(total).await;
}

#[tokio::test]
async fn a_refresh_that_brings_no_news_touches_no_row() {
    let app = App::with([Job::streaming("j1").aged(TimeDelta::days(3))]).await;
    app.row("job-j1")
        .shows("vCPUs")
        .await
        .lacks("Reading")
        .await;
    let everything = "{subtree: true, attributes: true, childList: true, characterData: true}";
    let watch = "new MutationObserver(changes => touched += changes.length)";
    app.eval(&format!(
        "(window.touched = 0, {watch}.observe(document.querySelector('table'), {everything}))"
    ))
    .await;
    app.service()
        .settings
        .failed_regions
        .push("asia-east1".into());
    app.refresh().await;
    app.page().shows("asia-east1 did not answer").await;
    assert_eq!(app.eval("touched").await, 0);
}

#[tokio::test]
async fn rows_that_have_been_scrolled_past_leave_next_to_no_memory_behind() {
    let script = "const start = WebAssembly.instantiateStreaming;
        WebAssembly.instantiateStreaming = (...files) =>
            start(...files).then(wasm => (window.memory ??= wasm.instance.exports.memory, wasm));";
    let setup = Setup {
        script: Some(script.into()),
        ..Setup::default()
    };
    let jobs = numbered(200, |id| {
        Job::running(id).in_state(State::Done, TimeDelta::minutes(1))
    });
    let app = App::launch(simulator(jobs), "?project=demo", &[], setup).await;
    app.expect_total(200).await;
    let draw_2000_rows = "(async () => {
        for (let turn = 1; turn <= 64; turn++) {
            scrollTo(0, turn % 2 * 5000);
            const isTop = () => document.querySelector('tbody tr').ariaRowIndex == 2;
            while (isTop() == turn % 2) await new Promise(requestAnimationFrame);
        }
        return memory.buffer.byteLength;
    })()";
    let mut sizes = Vec::new();
    for _ in 0..8 {
        sizes.push(app.eval(draw_2000_rows).await.as_u64().unwrap());
    }
    // Until its list is gone, `<For>` keeps a trace of about 100 bytes for each row. The first rounds fill the heap's gaps.
    assert!(sizes[7] - sizes[3] < 8000 * 200, "{sizes:?}");
}

#[tokio::test]
async fn focus_and_selected_text_stay() {
    let app = App::with(numbered(3, Job::running)).await;
    app.row("job-01").offers(&["Pause"]).await;
    app.eval("document.querySelector('[aria-label=\"Pause job-01\"]').focus()")
        .await;
    app.eval(
        "getSelection().selectAllChildren(document.querySelector('tbody tr:last-of-type .name'))",
    )
    .await;
    add_jobs_on_top(&app, 2, "All 5").await;
    app.row("job-top1").shows("No error").await;
    app.expect_focus("Pause job-01").await;
    app.expect("getSelection().toString()", "job-02").await;
}

#[tokio::test]
async fn rows_that_are_added_and_reordered_at_once_stand_in_the_document_as_on_screen() {
    let app = App::with([Job::running("a"), Job::running("b"), Job::running("c")]).await;
    app.expect_rows(&["job-a", "job-b", "job-c"]).await;
    app.service().happen("a", Event::Becomes(State::Done));
    app.service().happen("b", Event::Becomes(State::Done));
    app.service().job_mut("a").created -= TimeDelta::hours(1);
    add_jobs_on_top(&app, 2, "All 5").await;
    app.expect_rows(&["job-top0", "job-top1", "job-c", "job-b", "job-a"])
        .await;
}

#[tokio::test]
async fn a_focused_button_never_turns_into_another() {
    let app = App::with(numbered(3, Job::running)).await;
    app.row("job-02").offers(&["Pause"]).await;
    app.eval("document.querySelector('[aria-label=\"Pause job-02\"]').focus()")
        .await;
    app.service().happen("02", Event::Becomes(State::Paused));
    add_jobs_on_top(&app, 0, "Paused 1").await;
    app.expect_focus("job-02").await;
}

#[tokio::test]
async fn rows_in_view_stay_put_when_jobs_arrive_above_and_after_a_visit_to_a_job() {
    let app = App::with(numbered(99, Job::streaming)).await;
    app.expect_total(99).await;
    app.eval("scrollTo(0, 2400)").await;
    app.row("job-55").text().await;
    let top = "[...document.querySelectorAll('tbody a')].find(link => link.textContent == 'job-55')?.getBoundingClientRect().top";
    let before = app.eval(top).await;
    add_jobs_on_top(&app, 20, "All 119").await;
    app.expect(top, before.clone()).await;

    app.row("job-55").click("job-55").await;
    app.within("h1").shows("job-55").await;
    app.client.back().await.unwrap();
    app.expect_focus("job-55").await;
    app.expect(top, before).await;
}

#[tokio::test]
async fn an_open_dialog_keeps_what_was_typed_and_an_unfolded_trace_stays_unfolded() {
    let app = App::with([
        Job::paused("j1").after_failing(&traces::java_refused("db", 1)),
        Job::running("j2"),
    ])
    .await;
    app.expect_total(2).await;
    app.page().click("Select all").await;
    app.toolbar().click("Cancel jobs").await;
    app.dialog().fill("Type the number", "2").await;
    add_jobs_on_top(&app, 1, "All 3").await;
    assert_eq!(app.eval("document.activeElement.value").await, "2");

    app.visit(JOB_PAGE).await;
    app.section("Why it paused").click("Stack trace").await;
    app.section("Stages").shows("2 of 6").await;
    app.service().job_mut("j1").stages_done = 3;
    app.refresh().await;
    app.section("Stages").shows("3 of 6").await;
    app.section("Why it paused").shows("PriceClient.java").await;
}

#[tokio::test]
async fn an_open_menu_stays_open_and_sorting_returns_to_the_top() {
    let app = App::with(numbered(99, Job::streaming)).await;
    app.row("job-01")
        .click("More for")
        .await
        .offers(&["Drain", "Cancel job"])
        .await;
    add_jobs_on_top(&app, 2, "All 101").await;
    app.row("job-01").offers(&["Drain", "Cancel job"]).await;

    app.eval("scrollTo(0, 2400)").await;
    app.row("job-55").text().await;
    app.within("thead").click("Job").await;
    app.expect("scrollY", 0).await;
}
