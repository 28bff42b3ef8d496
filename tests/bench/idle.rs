//! What an open tab costs, and how soon it notices a change.

use std::time::Duration;

use dataflow_simulator::{Event, State};
use harness::App;

use crate::{probe, report, service};

pub async fn run(seed: u64) {
    let app = probe::launch(service(10_000, 100, seed)).await;
    probe::load_until(
        &app,
        &format!("{}?project=project-1", app.base),
        &probe::lists(10_000),
    )
    .await;
    app.page().lacks("Reading").await;
    let visible = calls_in_a_minute(&app).await;

    let running: Vec<_> = app
        .service()
        .jobs()
        .filter(|job| job.state == State::Running)
        .map(|job| (job.id.clone(), job.name.clone()))
        .collect();
    let mut slowest: f64 = 0.0;
    // Each change comes right after the refresh that showed the one before, which is the worst moment.
    for (id, _) in &running[..3] {
        slowest = slowest.max(time_to_see_pause(&app, id).await);
    }
    report(
        "A change reaches the screen, at worst",
        format!("{:.1} s", slowest / 1000.0),
        "15 s",
    );

    let (id, name) = &running[3];
    app.service().settings.transition = chrono::TimeDelta::hours(1);
    app.page().fill("Search jobs", name).await;
    app.act(app.row(name), "Pause").await;
    app.row(name).shows("Pausing").await;
    report(
        "The same for a job just acted on",
        format!("{:.1} s", time_to_see_pause(&app, id).await / 1000.0),
        "2 s",
    );

    app.eval(
        "(Object.defineProperty(document, 'hidden', {value: true}), dispatchEvent(new Event('visibilitychange')))",
    )
    .await;
    app.page().lacks("Reading").await;
    report(
        "Calls a minute when idle; when hidden",
        format!("{visible}; {}", calls_in_a_minute(&app).await),
        "30; fewer",
    );
}

async fn calls_in_a_minute(app: &App) -> usize {
    app.service().calls.clear();
    tokio::time::sleep(Duration::from_secs(60)).await;
    app.calls("")
}

async fn time_to_see_pause(app: &App, id: &str) -> f64 {
    app.eval("void (window.seen = (title => timeToPaint(() => {}, () => document.title != title))(document.title))")
        .await;
    app.service().happen(id, Event::Becomes(State::Paused));
    probe::number(app, "seen").await
}
