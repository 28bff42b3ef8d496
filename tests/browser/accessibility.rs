//! axe-core on every screen, the keyboard alone, and a phone.

use chrono::Utc;
use dataflow_simulator::scenario;
use serde_json::json;

use crate::prelude::*;

async fn audit(app: &App, screen: &str) {
    if app.eval("typeof axe").await == "undefined" {
        let axe = std::fs::read_to_string(
            harness::root().join(".tools/axe-core/node_modules/axe-core/axe.min.js"),
        )
        .unwrap();
        app.client.execute(&axe, vec![]).await.unwrap();
    }
    let findings = "axe.run().then(result => result.violations.map(violation => [violation.id, violation.nodes[0].html, violation.nodes[0].failureSummary]))";
    assert_eq!(app.eval(findings).await, json!([]), "{screen}");
    let widest = "Math.max(document.documentElement.scrollWidth - innerWidth, ...[...document.querySelectorAll('dialog, .dialog-body, .dock')].map(box => box.scrollWidth - box.clientWidth))";
    assert!(
        app.eval(widest).await.as_i64().unwrap() <= 0,
        "{screen} scrolls sideways"
    );
}

async fn audit_every_screen(setup: Setup) {
    let mut service = scenario::demo(Utc::now());
    service.fail_always(
        "projects/secret",
        Fault::Reply(Response::error(403, "No access")),
    );
    let app = App::launch(service, "", &[], setup).await;
    app.page().shows("Which project?").await;
    audit(&app, "no project").await;

    app.visit("?project=shop-analytics,shop-ml,shop-billing,secret&group=cause")
        .await;
    app.page()
        .shows("Could not read secret")
        .await
        .shows("Resume 5")
        .await
        .lacks("Reading its")
        .await;
    app.row("jobs: ConnectException").click("Select").await;
    audit(&app, "list").await;
    for menu in ["Projects", "Settings", "Expires", "Filter", "More for"] {
        app.page().click(menu).await;
        audit(&app, menu).await;
        app.press(&Key::Escape.to_string()).await;
    }
    for (action, dismiss) in [("Cancel jobs", "Keep jobs"), ("Resume", "Resume")] {
        app.toolbar().click(action).await;
        app.dialog().lacks("Reading").await;
        audit(&app, action).await;
        app.dialog().click(dismiss).await;
    }
    app.progress().shows(" resumed").await.click("Stop").await;
    app.section("resumes were not sent").text().await;
    audit(&app, "progress").await;
    app.page().click("Settings").await.click("Help").await;
    audit(&app, "help").await;
    app.dialog().click("Close").await;
    app.page()
        .click("Activity")
        .await
        .shows("newest first")
        .await;
    audit(&app, "activity").await;
    app.page()
        .click("Pipelines")
        .await
        .shows("Not protected")
        .await
        .click("Launch flag")
        .await;
    audit(&app, "pipelines").await;

    for name in [
        "invoice-import",
        "churn-labels",
        "gpu-transcode",
        "video-thumbnails",
    ] {
        let key = app
            .service()
            .jobs()
            .find(|job| job.name == name)
            .unwrap()
            .key();
        app.visit(&format!("?job={key}")).await;
        app.section("Stages").text().await;
        app.page().lacks("Reading").await;
        app.eval("document.querySelectorAll('details').forEach(details => details.open = true)")
            .await;
        audit(&app, name).await;
    }
    app.within("main").click("Pause").await;
    audit(&app, "pause").await;
    app.visit("?job=shop-ml/us-central1/gone").await;
    app.page().shows("could not be read").await;
    audit(&app, "missing job").await;
    app.visit("?project=shop-ml&q=nothing").await;
    app.page().shows("No jobs match").await;
    audit(&app, "empty list").await;
}

#[tokio::test]
async fn axe_finds_nothing_in_light() {
    audit_every_screen(Setup::default()).await;
}

#[tokio::test]
async fn axe_finds_nothing_in_dark() {
    audit_every_screen(Setup {
        dark: true,
        ..Setup::default()
    })
    .await;
}

#[tokio::test]
async fn axe_finds_nothing_on_a_phone() {
    audit_every_screen(Setup {
        phone: true,
        ..Setup::default()
    })
    .await;
}

#[tokio::test]
async fn on_a_phone_the_first_job_is_in_the_top_third_with_search_and_the_age_of_the_data_at_hand()
{
    let address = format!("?project={}", scenario::DEMO_PROJECTS.join(","));
    let app = App::launch(
        scenario::demo(Utc::now()),
        &address,
        &[],
        Setup {
            phone: true,
            ..Setup::default()
        },
    )
    .await;
    app.within(".causes").shows("Resume 5").await;
    app.expect(
        "document.querySelector('tbody tr').getBoundingClientRect().top < innerHeight / 3",
        true,
    )
    .await;
    let (.., height) = app
        .row("orders-enrich")
        .control("Resume")
        .await
        .rectangle()
        .await
        .unwrap();
    assert!(height >= 40.0, "{height}");
    app.within("header").control("Refresh now. Updated").await;
    app.page()
        .click("Search jobs")
        .await
        .fill("Search jobs", "basket")
        .await;
    app.expect_rows(&["basket-margins"]).await;
    app.page().click("Select all").await;
    app.act(app.toolbar(), "Resume").await;
    app.progress().shows("Resumed.").await;
}

#[tokio::test]
async fn after_a_resume_by_keyboard_j_goes_to_the_next_paused_job() {
    let app = App::with(
        numbered(3, Job::paused)
            .into_iter()
            .chain([Job::running("other").aged(TimeDelta::days(1))]),
    )
    .await;
    app.row("job-02")
        .shows("6d")
        .await
        .offers(&["Resume"])
        .await;
    app.press(&format!("j{}{}", Key::Tab, Key::Enter)).await;
    app.expect_focus("Close").await;
    app.press(&format!("{}{}", Key::Tab, Key::Enter)).await;
    app.expect_rows(&["job-01", "job-02", "job-00", "job-other"])
        .await;
    app.press("j").await;
    app.expect_focus("job-01").await;
}

#[tokio::test]
async fn the_keyboard_alone_searches_selects_opens_and_acts_and_the_focus_returns() {
    let app = App::with(numbered(80, Job::running)).await;
    let [tab, enter, escape] = [Key::Tab, Key::Enter, Key::Escape].map(|key| key.to_string());
    app.row("job-01").offers(&["Pause"]).await;
    app.press(&"j".repeat(60)).await;
    app.expect_focus("job-59").await;
    app.press("kx?").await;
    app.dialog().shows("Next job").await;
    app.press(&escape).await;
    app.expect_focus("job-58").await;
    app.toolbar().shows("1 selected").await;
    app.row("job-58").offers(&["Pause"]).await;

    app.press(&format!("{tab}{enter}")).await;
    app.expect_focus("Close").await;
    app.press(&escape).await;
    app.expect_focus("Pause job-58").await;
    assert!(
        app.updates().is_empty(),
        "no key acts without the confirmation"
    );
    app.press(&enter).await;
    app.expect_focus("Close").await;
    app.press(&format!("{tab}{enter}")).await;
    app.within("[aria-live=polite]").shows("Paused.").await;
    app.expect_focus("job-58").await;

    app.press("/job-07").await;
    app.expect_rows(&["job-07"]).await;
    app.press(&enter).await;
    app.expect_focus("job-07").await;
    app.press(&enter).await;
    app.within("h1").shows("job-07").await;
    assert_eq!(app.updates(), ["58 PAUSING"]);
}
