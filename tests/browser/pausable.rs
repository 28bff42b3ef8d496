//! Pause and Resume work whichever replies carry `pausable`.

use dataflow_simulator::SendsPausable;
use serde_json::json;

use crate::prelude::*;

async fn pause_and_resume(setup: fn(SendsPausable) -> Setup) {
    for way in SendsPausable::ALL {
        let mut service = simulator([Job::running("j1")]);
        service.settings.sends_pausable = way;
        let app = App::launch(service, "?project=demo", &[], setup(way)).await;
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
    pause_and_resume(|_| Setup::default()).await;
}

/// Releases up to 0.2.0 stored whether they had seen the field, but not in which view.
#[tokio::test]
async fn with_the_record_of_an_earlier_release() {
    pause_and_resume(|way| {
        let record = json!({"version": 1, "data": way != SendsPausable::Never});
        with_script(&format!(
            "localStorage.setItem('dataflow-console:/:service-sends-pausable', '{record}')"
        ))
    })
    .await;
}
