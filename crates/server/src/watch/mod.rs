//! `dataflow-console watch`: keeps reading, serves metrics and posts to a webhook. It changes no job.

mod metrics;
mod webhook;

use std::{collections::HashSet, time::Duration};

use anyhow::Result;
use axum::{
    Router,
    http::{StatusCode, header},
    routing::get,
};
use dataflow_console_core::{
    Console,
    console::{Focus, Screen},
    text::plain,
    wording::Describe,
};
use futures_util::future::OptionFuture;
use tokio::sync::{mpsc, oneshot};
use webhook::Announcer;

use crate::{
    cli,
    driver::{Driver, Purpose},
    listener, output,
    signals::{HangUp, stop_signal},
};

/// Longer than Prometheus usually waits between two scrapes on one connection.
const IDLE_LIMIT: Duration = Duration::from_secs(75);

pub(crate) async fn run(args: cli::Watch) -> Result<()> {
    let projects = args.service.some_projects()?;
    let mut announcer = args.webhook_file.clone().map(Announcer::new).transpose()?;
    let purpose = Purpose::Watch {
        has_alerts: announcer.is_some(),
    };
    let mut driver = Driver::connect(&args.service, purpose).await?;
    driver.console.look_at(Focus {
        projects,
        screen: Screen::None,
    });

    let listener = listener::bind(args.listen).await?;
    let (scrape, mut scrapes) = mpsc::channel(16);
    let mut stop = std::pin::pin!(stop_signal(HangUp::StopsOnTerminal)?);
    output::address(&format!(
        "http://{}/",
        listener::reachable(listener.local_addr()?)
    ));
    tokio::spawn(listener::serve(listener, router(scrape), IDLE_LIMIT));

    let mut logged = HashSet::new();
    loop {
        driver.poll();
        log_new_notices(&driver.console, &mut logged);
        if let Some(announcer) = &mut announcer {
            announcer.advance(&mut driver.console, &args);
        }
        let undelivered = announcer.as_ref().map_or(0, Announcer::undelivered);
        tokio::select! {
            () = &mut stop => return Ok(()),
            () = driver.wait() => {}
            Some(reply) = scrapes.recv() => drop(reply.send(metrics::render(&driver.console, &args, undelivered)?)),
            Some(()) = OptionFuture::from(announcer.as_mut().map(Announcer::wait)) => {}
        }
    }
}

/// Metrics are made by the loop that reads, so a watcher that is stuck does not look well.
fn router(scrape: mpsc::Sender<oneshot::Sender<String>>) -> Router {
    let metrics = async move || {
        let (reply, text) = oneshot::channel();
        drop(scrape.send(reply).await);
        text.await
            .map(|text| ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
            .map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
    };
    let ok = get(async || "ok\n");
    let index = get(async || "dataflow-console is watching. Its metrics are at /metrics.\n");
    Router::new()
        .route("/", index)
        .route("/metrics", get(metrics))
        .route("/health", ok.clone())
        .route("/healthz", ok)
}

fn log_new_notices(console: &Console, logged: &mut HashSet<String>) {
    let notices: HashSet<String> = console.notices().iter().map(Describe::describe).collect();
    notices
        .difference(logged)
        .for_each(|notice| tracing::warn!("{}", plain(notice)));
    *logged = notices;
}
