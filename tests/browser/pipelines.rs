//! The list of pipelines.

use chrono::Utc;
use dataflow_simulator::scenario;
use serde_json::json;

use crate::prelude::*;

async fn demo() -> App {
    let address = format!(
        "?view=pipelines&project={}",
        scenario::DEMO_PROJECTS.join(",")
    );
    let app = App::open(scenario::demo(Utc::now()), &address).await;
    app.within("h1")
        .shows("could have paused instead")
        .await
        .lacks("least")
        .await;
    app
}

#[tokio::test]
async fn a_row_says_what_failures_cost_and_gives_the_flag_that_would_help() {
    let app = demo().await;
    app.expect(
        "document.querySelector('tbody a').textContent",
        "tax-estimates",
    )
    .await;
    let chart = app
        .eval("document.querySelector('tbody [role=img]').ariaLabel")
        .await;
    assert_eq!(
        chart,
        "Last 30 runs: 25 done, 5 failed. The latest: failed."
    );
    app.row("orders-enrich")
        .shows("Pauses for 1h")
        .await
        .shows("Too short for a night")
        .await;
    app.row("address-geocode")
        .shows("The bucket shop-temp deletes its files after 1d")
        .await;
    app.row("legacy-sessionize")
        .shows("no Dataflow Shuffle")
        .await
        .lacks("Launch flag")
        .await;
    let row = app.row("churn-labels");
    row.shows("Not protected")
        .await
        .click("Launch flag")
        .await
        .shows("--dataflow_service_options=pause_on_failure")
        .await;
}

#[tokio::test]
async fn search_filter_and_order_are_in_the_address_and_rows_and_jobs_lead_to_each_other() {
    let app = demo().await;
    app.page()
        .fill("Search pipelines", "BILLING")
        .await
        .click("Not protected")
        .await;
    app.within("thead").click("Pipeline").await;
    assert!(
        app.url()
            .await
            .ends_with("&q=BILLING&protection=unprotected&sort=name")
    );
    app.reload().await;
    app.expect_rows(&["customer-export", "tax-estimates"]).await;

    app.row("tax-estimates").click("tax-estimates").await;
    app.expect_total(30).await;
    app.row("tax-estimates").click("tax-estimates").await;
    app.section("Details").click("Its pipeline").await;
    app.expect_rows(&["tax-estimates"]).await;
}

#[tokio::test]
async fn the_csv_has_the_rows_in_view_and_keeps_a_formula_as_text() {
    let run = |id: &str, name| {
        Job::running(id)
            .named(name)
            .in_state(State::Done, TimeDelta::hours(1))
    };
    let jobs = [
        run("a", "=cmd()"),
        run("b", "=cmd()"),
        run("c", "other"),
        run("d", "other"),
    ];
    let app = App::open(simulator(jobs), "?view=pipelines&project=demo&q=cmd").await;
    let folder = tempfile::tempdir().unwrap();
    app.devtools(
        "Browser.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": folder.path()}),
    )
    .await;
    app.row("=cmd()").shows("Pauses for 7d").await;
    app.page()
        .shows("No batch job failed in 30 days.")
        .await
        .click("Download CSV")
        .await;
    let read = || std::fs::read_to_string(folder.path().join("pipelines.csv")).unwrap_or_default();
    until("the file is there", || read().lines().count() == 2).await;
    assert!(
        read()
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("'=cmd(),demo,europe-west1,2,"),
        "{}",
        read()
    );
}

#[tokio::test]
async fn not_protected_is_never_cut_short() {
    let demo = dataflow_simulator::scenario::demo(chrono::Utc::now());
    let app = App::open(demo, "?view=pipelines&project=shop-billing").await;
    app.row("tax-estimates").shows("Not protected").await;
    for width in [1360, 1281, 1100, 1001, 800, 390] {
        app.resize(width, 900).await;
        let verdict = "[...document.querySelectorAll('td.cover p')].find(line => line.innerText == 'Not protected')";
        app.expect(
            &format!("(line => line.scrollWidth <= line.clientWidth)({verdict})"),
            true,
        )
        .await;
    }
}
