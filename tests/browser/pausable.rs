//! Pause and Resume work whichever replies carry `pausable`.

use dataflow_simulator::SendsPausable;

use crate::prelude::*;

/// As releases up to 0.2.0 stored it, without saying in which view they had seen the field.
const SEEN_BEFORE: &str = r#"localStorage.setItem('dataflow-console:/:service-sends-pausable', '{"version":1,"data":true}')"#;

async fn pause_and_resume(setup: fn() -> Setup, ways: &[SendsPausable]) {
    for &way in ways {
        let mut service = simulator([Job::running("j1")]);
        service.settings.sends_pausable = way;
        let app = App::launch(service, "?project=demo", &[], setup()).await;
        app.act(app.row("job-j1"), "Pause").await;
        app.progress().shows("Paused.").await;
        app.act(app.row("job-j1"), "Resume").await;
        app.progress().shows("Resumed.").await;
        app.row("job-j1").offers(&["Pause"]).await;
        app.reload().await;
        app.row("job-j1").offers(&["Pause"]).await;
        assert_eq!(app.updates(), ["j1 PAUSING", "j1 RUNNING"], "{way:?}");
    }
}

#[tokio::test]
async fn in_a_new_browser() {
    pause_and_resume(Setup::default, &SendsPausable::ALL).await;
}

/// Only a service that sends the field somewhere can have left that record.
#[tokio::test]
async fn in_a_browser_that_has_seen_the_field_before() {
    let ways = [
        SendsPausable::InFullViews,
        SendsPausable::OnGet,
        SendsPausable::OnGetAndList,
    ];
    pause_and_resume(|| with_script(SEEN_BEFORE), &ways).await;
}
