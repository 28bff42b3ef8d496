//! The tab's title and icon, and notifications.

use serde_json::json;

use crate::prelude::*;

/// A tab that says that it is hidden, and records its notifications.
const HIDDEN_TAB: &str = "
    window.notified = [];
    window.Notification = class extends Notification {
        constructor(title, options) { super(title, options); notified.push(title); }
    };
    Object.defineProperty(document, 'hidden', { get: () => true });
";

#[tokio::test]
async fn the_title_the_icon_and_a_notification_tell_of_a_job_that_pauses_itself() {
    let setup = Setup { script: Some(HIDDEN_TAB.into()), ..Setup::default() };
    let app = App::launch(simulator([Job::running("j1"), Job::paused("j2")]), "?project=demo", &[], setup).await;
    app.devtools("Browser.grantPermissions", json!({"permissions": ["notifications"]})).await;
    app.expect("document.title", "(1 paused) Dataflow console").await;
    app.page().click("Notify").await;

    app.service().happen("j1", Event::KeepsFailing(traces::java_refused("pricing-db", 1)));
    until("the job has paused", || app.service().job("j1").state == State::Paused).await;
    app.refresh().await;
    app.expect("notified", ["job-j1 paused itself"].as_slice()).await;
    app.expect("document.title", "(2 paused) Dataflow console").await;
    app.expect(
        "fetch(document.getElementById('icon').href).then(reply => reply.text()).then(icon => icon.includes('>2<'))",
        true,
    )
    .await;
}
