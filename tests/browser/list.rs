//! Projects, search, filters and sorting.

use chrono::Utc;
use dataflow_simulator::scenario;

use crate::prelude::*;

#[tokio::test]
async fn with_no_project_it_asks_for_one_and_remembers_those_added() {
    let app = App::open(simulator([Job::running("a"), Job::running("b").at("example.com:old", "us-east1")]), "").await;
    app.page()
        .shows("Which project?")
        .await
        .fill("Project id", "bad_id\n")
        .await
        .shows("“bad_id” is not a project id")
        .await;
    app.page().fill("Project id", " projects/DEMO , Example.com:old\n").await;
    app.expect_rows(&["job-a", "job-b"]).await;
    app.visit("").await;
    app.page().shows("job-b").await.click("Remove project demo").await;
    app.expect_rows(&["job-b"]).await;
    app.visit("").await;
    app.expect_rows(&["job-b"]).await;
}

#[tokio::test]
async fn search_filters_and_sort_live_in_the_address_and_back_and_forward_work() {
    let named = |name: &str, job: fn(&str) -> Job, hours| job(name).named(name).aged(TimeDelta::hours(hours));
    let app = App::with([
        named("orders", Job::running, 1),
        named("clicks", Job::streaming, 2),
        named("old-orders", Job::paused, 3),
    ])
    .await;
    app.expect_rows(&["old-orders", "orders", "clicks"]).await;
    app.within("thead").click("Job").await;
    app.expect_rows(&["clicks", "old-orders", "orders"]).await;
    app.page().fill("Search jobs", "ORDERS").await.click("Paused").await;
    app.expect_rows(&["old-orders"]).await;
    assert_eq!(app.url().await, format!("{}?project=demo&q=ORDERS&state=paused&sort=name", app.base));

    app.client.back().await.unwrap();
    app.expect_rows(&["old-orders", "orders"]).await;
    app.client.back().await.unwrap();
    app.expect("document.getElementById('search').value", "").await;
    app.client.forward().await.unwrap();
    app.reload().await;
    app.page().click("Can be paused").await;
    app.expect_rows(&["orders"]).await;
    app.page().choose("Job type", "Streaming").await.shows("No jobs match.").await.click("Clear the filters").await;
    app.expect_rows(&["clicks", "old-orders", "orders"]).await;
}

#[tokio::test]
async fn rows_show_before_the_last_page_and_few_are_in_the_document() {
    let mut service = scenario::generated(Utc::now(), 1, 5000, 1);
    service.fail_always("pageToken", Fault::Reply(Response::error(503, "")));
    let app = App::open(service, "?project=project-1").await;
    app.toolbar().shows("100 jobs so far").await;

    app.service().rules.clear();
    app.toolbar().shows("5,000 jobs").await.lacks("so far").await;
    app.eval("scrollTo(0, document.body.scrollHeight)").await;
    app.expect("document.querySelector('tbody tr:last-of-type').ariaRowIndex", "5001").await;
    assert!(app.eval("document.querySelectorAll('tr').length").await.as_u64().unwrap() <= 150);
}

#[tokio::test]
async fn it_refreshes_by_itself_and_shows_the_age_of_its_data() {
    let app = App::with([]).await;
    app.page().shows("No jobs in demo.").await.shows("Updated").await;
    app.service().add(Job::running("new"));
    app.expect_rows(&["job-new"]).await;
}

#[tokio::test]
async fn paused_jobs_show_time_left_and_cause_and_can_be_filtered_by_expiry() {
    let app = App::with([
        Job::paused("week"),
        Job::paused("hour").lasting("1h").after_failing(&traces::python_bad_record("n/a")),
    ])
    .await;
    app.row("job-hour").shows("ValueError: could not convert string to float: 'n/a'").await;
    app.expect(r"/^4\dm/.test(document.querySelector('.countdown.urgent')?.textContent)", true).await;
    app.expect_rows(&["job-hour", "job-week"]).await;
    let before = app.row("job-hour").text().await;
    app.row("job-hour").lacks(&before).await;

    let tomorrow = (Utc::now() + TimeDelta::days(1)).format("%FT%H:%M").to_string();
    app.eval(&format!("(field => (field.value = '{tomorrow}', field.dispatchEvent(new Event('change'))))(document.querySelector('.expiry input'))")).await;
    app.expect_rows(&["job-hour"]).await;
    assert!(app.url().await.ends_with(&format!("&expires={tomorrow}:00Z")));
}

#[tokio::test]
async fn a_label_search_says_what_it_could_not_check_and_a_pasted_address_finds_its_job() {
    let ended = Job::running("ended").in_state(State::Done, TimeDelta::hours(1));
    let app = App::with([
        Job::running("low").labelled("priority", "low"),
        ended,
        Job::running("far").at("other", "us-east1"),
    ])
    .await;
    app.page()
        .fill("Search jobs", "Label:priority=LOW")
        .await
        .shows("1 ended job left out: labels have not been read")
        .await;
    app.expect_rows(&["job-low"]).await;
    app.page()
        .fill("Search jobs", "https://console.cloud.google.com/dataflow/jobs/us-east1/far?project=other")
        .await
        .click("Open other/us-east1/far")
        .await;
    app.within("h1").shows("job-far").await;
}
