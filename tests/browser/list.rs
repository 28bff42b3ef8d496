//! Search, filters and sorting.

use chrono::Utc;
use dataflow_simulator::scenario;

use crate::prelude::*;

/// However slow the machine, no break comes between two keys.
const FROZEN_CLOCK: &str = "{ const now = Date.now(); Date.now = () => now; }";

#[tokio::test]
async fn search_filters_and_sort_live_in_the_address_and_back_and_forward_work() {
    let named = |name: &str, job: fn(&str) -> Job, hours| {
        job(name).named(name).aged(TimeDelta::hours(hours))
    };
    let app = App::with([
        named("orders", Job::running, 1),
        named("clicks", Job::streaming, 2),
        named("old-orders", Job::paused, 3),
    ])
    .await;
    app.expect_rows(&["old-orders", "orders", "clicks"]).await;
    app.within("thead").click("Job").await;
    app.expect_rows(&["clicks", "old-orders", "orders"]).await;
    app.page()
        .fill("Search jobs", "ORDERS")
        .await
        .click("Paused")
        .await;
    app.expect_rows(&["old-orders"]).await;
    assert_eq!(
        app.url().await,
        format!("{}?project=demo&q=ORDERS&state=paused&sort=name", app.base)
    );

    app.client.back().await.unwrap();
    app.expect_rows(&["old-orders", "orders"]).await;
    app.client.back().await.unwrap();
    app.expect("document.querySelector('[type=search]').value", "")
        .await;
    app.client.forward().await.unwrap();
    app.reload().await;
    app.page()
        .click("Filter")
        .await
        .click("Can be paused")
        .await;
    app.expect_rows(&["orders"]).await;
    app.page()
        .choose("Job type", "Streaming")
        .await
        .shows("No jobs match.")
        .await;
    app.page().shows("Looked at the names, regions, projects, accelerators, ids and causes of the jobs in demo").await;
    app.page().click("Clear the filters").await;
    app.expect_rows(&["clicks", "old-orders", "orders"]).await;
}

#[tokio::test]
async fn rows_show_before_the_last_page_and_few_are_in_the_document() {
    let mut service = scenario::generated(Utc::now(), 1, 5000, 1);
    service.fail_always("pageToken", Fault::Reply(Response::error(503, "")));
    let app = App::open(service, "?project=project-1").await;
    app.within(".tabs").shows("All 1,000+").await;

    app.service().rules.clear();
    app.expect_total(5000).await;
    app.eval("scrollTo(0, document.body.scrollHeight)").await;
    app.expect(
        "document.querySelector('tbody tr:last-of-type').ariaRowIndex",
        "5001",
    )
    .await;
    assert!(
        app.eval("document.querySelectorAll('tr').length")
            .await
            .as_u64()
            .unwrap()
            <= 150
    );
}

#[tokio::test]
async fn it_refreshes_by_itself_and_shows_the_age_of_its_data() {
    let app = App::with([]).await;
    app.page()
        .shows("No jobs in demo.")
        .await
        .shows("Updated")
        .await;
    app.service().add(Job::running("new"));
    app.expect_rows(&["job-new"]).await;
}

#[tokio::test]
async fn paused_jobs_show_time_left_and_cause_and_can_be_filtered_by_expiry() {
    let app = App::with([
        Job::paused("week"),
        Job::paused("hour")
            .lasting("1h")
            .after_failing(&traces::python_bad_record("n/a")),
    ])
    .await;
    app.row("job-hour")
        .shows("ValueError: could not convert string to float: 'n/a'")
        .await;
    app.expect(
        r"/^4\dm$/.test(document.querySelector('td.left .urgent')?.textContent)",
        true,
    )
    .await;
    app.expect_rows(&["job-hour", "job-week"]).await;

    app.page().click("Expires").await.click("Tomorrow").await;
    app.expect_rows(&["job-hour"]).await;
    let chosen = app.url().await;
    app.page()
        .click("Expires before 23:59 tomorrow")
        .await
        .control("A chosen time")
        .await
        .send_keys("0")
        .await
        .unwrap();
    assert_eq!(app.url().await, chosen, "typing changes nothing yet");

    let later = (Utc::now() + TimeDelta::days(8))
        .format("%FT%H:%M")
        .to_string();
    let field = "document.querySelector('[type=datetime-local]')";
    app.eval(&format!(
        "({field}.value = '{later}', {field}.dispatchEvent(new Event('input')))"
    ))
    .await;
    app.page().click("Apply").await;
    app.expect_rows(&["job-hour", "job-week"]).await;
    assert!(app.url().await.ends_with(&format!("&expires={later}:00Z")));
}

#[tokio::test]
async fn back_returns_to_the_previous_search() {
    let app = App::launch(
        simulator([Job::running("a"), Job::running("b")]),
        "?project=demo",
        &[],
        with_script(FROZEN_CLOCK),
    )
    .await;
    app.page()
        .fill("Search jobs", "job-a")
        .await
        .fill("Search jobs", "job-b")
        .await;
    app.expect_rows(&["job-b"]).await;
    app.client.back().await.unwrap();
    app.expect_rows(&["job-a"]).await;
    app.client.back().await.unwrap();
    app.expect_rows(&["job-a", "job-b"]).await;
}

#[tokio::test]
async fn search_finds_labels_of_ended_jobs_causes_accelerators_and_pasted_addresses() {
    let failed = |id| Job::running(id).in_state(State::Failed, TimeDelta::days(3));
    let app = App::with([
        failed("old").labelled("team", "x"),
        failed("refused").after_failing(&traces::java_refused("pricing-db", 1)),
        Job::running("big").with_options(&[
            "pause_on_failure",
            "worker_accelerator=type:nvidia-l4;count:1",
        ]),
        Job::running("far").at("other", "us-east1"),
    ])
    .await;
    app.row("job-refused")
        .shows("Connection refused (pricing-db:5432)")
        .await;
    app.row("job-big")
        .shows("16 vCPUs · nvidia-l4 · stage 3 of 6")
        .await;
    for (search, found) in [
        ("Label:team=X,", "job-old"),
        ("GPUs", "job-big"),
        ("cause:Pricing-DB", "job-refused"),
    ] {
        app.page().fill("Search jobs", search).await;
        app.expect_rows(&[found]).await;
    }
    app.page()
        .click("Running")
        .await
        .click("Show 1 job in other states")
        .await;
    app.expect_rows(&["job-refused"]).await;
    app.page()
        .fill(
            "Search jobs",
            "<https://console.cloud.google.com/dataflow/jobs/us-east1/far?project=other>.",
        )
        .await
        .click("Open other/us-east1/far")
        .await;
    app.within("h1").shows("job-far").await;
}

#[tokio::test]
async fn rows_that_would_look_alike_show_their_ids_and_a_long_name_is_not_cut() {
    let twin = |id| {
        Job::running(id)
            .named("orders")
            .in_state(State::Done, TimeDelta::hours(1))
    };
    let long = |id, ending| {
        Job::running(id).named(&format!(
            "{}-{ending}",
            "customer-lifetime-value".repeat(3).split_at(57).0
        ))
    };
    let app = App::with([
        twin("first"),
        twin("second"),
        long("l1", "eu"),
        long("l2", "us"),
        Job::running("j1").named("lone"),
    ])
    .await;
    app.row("first").shows("orders").await;
    app.row("second").shows("orders").await;
    app.row("lone").lacks("j1").await;
    for width in [1360, 900, 390] {
        app.resize(width, 900).await;
        let is_whole = "link => link.scrollHeight <= link.clientHeight && link.scrollWidth <= link.clientWidth";
        app.expect(
            &format!("[...document.querySelectorAll('tbody .name')].every({is_whole})"),
            true,
        )
        .await;
    }
}
