//! The tab's title and icon, and notifications.

use serde_json::json;

use crate::prelude::*;

/// A tab that says that it is hidden, and records its notifications by tag.
const HIDDEN_TAB: &str = "
    window.notified = {};
    window.Notification = class extends Notification {
        constructor(title, options) { super(title, options); notified[options.tag] = title; }
    };
    Object.defineProperty(document, 'hidden', { get: () => true });
";

async fn notified_of(jobs: Vec<Job>) -> App {
    let app = App::launch(
        simulator(jobs),
        "?project=demo",
        &[],
        with_script(&[HIDDEN_TAB, MOVABLE_CLOCK].concat()),
    )
    .await;
    app.devtools(
        "Browser.grantPermissions",
        json!({"permissions": ["notifications"]}),
    )
    .await;
    app.choose_in("Settings", "Notify").await;
    app.expect(
        "localStorage.getItem('dataflow-console:/:notifications')",
        r#"{"version":1,"data":true}"#,
    )
    .await;
    // Until then a pause is told as one that was there at the start.
    app.expect("'dataflow-console:/:told:last:start' in localStorage", true)
        .await;
    app
}

#[tokio::test]
async fn the_title_the_icon_and_a_notification_tell_of_a_job_that_pauses_itself() {
    let app = notified_of(vec![Job::running("j1"), Job::paused("j2")]).await;
    app.expect("document.title", "(1 paused) Dataflow console")
        .await;
    app.service().happen(
        "j1",
        Event::KeepsFailing(traces::java_refused("pricing-db", 1)),
    );
    until("the job has paused", || {
        app.service().job("j1").state == State::Paused
    })
    .await;
    app.refresh().await;
    app.expect(
        "Object.values(notified)",
        ["job-j1 paused itself"].as_slice(),
    )
    .await;
    app.expect("document.title", "(2 paused) Dataflow console")
        .await;
    let icon = "fetch(document.getElementById('icon').href).then(reply => reply.text())";
    app.expect(&format!("{icon}.then(icon => icon.includes('>2<'))"), true)
        .await;
}

#[tokio::test]
async fn an_outage_is_one_notification_and_resumes_that_were_not_sent_are_another() {
    let app = notified_of(Vec::new()).await;
    let victim = |id: &str| Job::paused(id).after_failing(&traces::java_refused("pricing-db", 1));
    numbered(12, victim)
        .into_iter()
        .for_each(|job| app.service().add(job));
    app.refresh().await;
    app.expect(
        "Object.values(notified).at(-1)",
        "12 jobs paused themselves",
    )
    .await;

    app.act(app.within(".causes"), "Resume 12").await;
    app.progress().shows("1 resumed").await;
    app.service().advance(TimeDelta::hours(2));
    app.eval("window.ahead = 2 * 3600000").await;
    app.expect(
        "Object.values(notified).includes('11 resumes were not sent')",
        true,
    )
    .await;
}

#[tokio::test]
async fn a_project_that_never_answers_is_notified_after_five_minutes() {
    let app = notified_of(Vec::new()).await;
    app.service()
        .fail_always("aggregated", Fault::Reply(Response::error(503, "")));
    app.reload().await;
    app.page().shows("Could not read demo").await;
    for _ in 0..3 {
        app.eval("ahead += 110000").await;
        app.refresh().await;
    }
    app.expect(
        "Object.values(notified)",
        ["Dataflow jobs can't be read"].as_slice(),
    )
    .await;
}

#[tokio::test]
async fn notify_is_not_offered_where_the_browser_cannot_deliver_it() {
    let android = "Object.defineProperty(navigator, 'userAgent', { value: 'Mozilla/5.0 (Linux; Android 15)' })";
    for script in ["delete window.Notification", android] {
        let app = App::launch(simulator([]), "?project=demo", &[], with_script(script)).await;
        app.within("header")
            .click("Settings")
            .await
            .shows("UTC")
            .await
            .lacks("Notify")
            .await;
    }
}
