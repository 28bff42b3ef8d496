//! The lines above the list.

use crate::prelude::*;

fn refused(id: &str, host: &str) -> Job {
    Job::paused(id).after_failing(&traces::java_refused(host, 1))
}

#[tokio::test]
async fn the_first_line_says_that_none_is_paused_or_how_many_and_when_the_next_is_cancelled() {
    let app = App::with([Job::running("j1")]).await;
    app.within("h1").shows("No job is paused.").await;
    app.service().add(Job::paused("week"));
    app.service().add(Job::paused("day").lasting("1d"));
    app.refresh().await;
    app.within("h1")
        .shows("2 jobs are paused. The next is cancelled in 23 hours.")
        .await;
}

#[tokio::test]
async fn the_database_is_back_so_the_forty_jobs_that_it_paused_are_resumed() {
    let victims = (0..40).map(|number| {
        refused(&format!("{number:02}"), "pricing-db").at(["demo", "other"][number % 2], "us-east1")
    });
    let failed = Job::running("failed").in_state(State::Failed, TimeDelta::minutes(9));
    let others = [
        failed.after_failing(&traces::java_refused("pricing-db", 1)),
        refused("bystander", "orders-db").lasting("1h"),
    ];
    let app = App::open(
        simulator(victims.chain(others)),
        "?project=demo&project=other",
    )
    .await;
    let line = app.within(".causes");
    line.shows("40 paused and 1 failed since")
        .await
        .shows("in 2 projects")
        .await
        .lacks("orders-db")
        .await;
    line.click("Show these").await;
    app.expect_total(41).await;

    line.click("Resume 40").await;
    app.dialog()
        .shows("goes first")
        .await
        .shows("6d 23h left")
        .await
        .shows("within an hour")
        .await;
    app.dialog()
        .lacks("bystander")
        .await
        .click("Resume 40 jobs")
        .await;
    app.progress()
        .shows("1 resumed")
        .await
        .shows("39 waiting")
        .await
        .shows("Watching")
        .await;
    assert_eq!(app.updates().len(), 1);
    app.progress()
        .click("Send the rest now")
        .await
        .shows("40 resumed")
        .await;
    assert_eq!(
        sorted(app.updates()),
        (0..40)
            .map(|number| format!("{number:02} RUNNING"))
            .collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn at_most_three_causes_get_a_line_and_a_groups_heading_has_the_same_action() {
    let jobs = ["a-db", "b-db", "c-db", "d-db"]
        .map(|host| [1, 2].map(|number| refused(&format!("{host}{number}"), host)));
    let app = App::open(simulator(jobs.concat()), "?project=demo&group=cause").await;
    app.page()
        .shows("8 jobs are paused")
        .await
        .lacks("not read yet")
        .await;
    app.expect("document.querySelectorAll('.causes .callout').length", 3)
        .await;
    app.row("job-d-db1")
        .shows("In EnrichWithPrices")
        .await
        .lacks("Connection refused")
        .await;
    app.row("2 jobs: ConnectException: Connection refused (d-db")
        .click("Resume 2")
        .await;
    app.dialog()
        .shows("job-d-db1")
        .await
        .shows("job-d-db2")
        .await;
}

#[tokio::test]
async fn a_jobs_page_leads_to_the_other_jobs_of_its_cause() {
    let app = App::open(
        simulator([
            refused("j1", "a-db"),
            refused("j2", "a-db"),
            refused("j3", "b-db"),
        ]),
        JOB_PAGE,
    )
    .await;
    app.section("Why it paused")
        .click("1 other job with this cause")
        .await;
    app.expect_rows(&["job-j1", "job-j2"]).await;
}
