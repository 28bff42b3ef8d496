//! `dataflow-console watch`: keeps reading, serves metrics and posts to a webhook. It changes no job.

mod metrics;
mod webhook;
mod wording;

use std::{collections::HashSet, time::Duration};

use anyhow::Result;
use axum::{
    Router,
    http::{StatusCode, header},
    routing::get,
};
use dataflow_console_core::{
    Console,
    read::{Coverage, Pace},
};
use futures_util::future::OptionFuture;
use tokio::sync::{mpsc, oneshot};
use webhook::Announcer;

use crate::{
    cli,
    driver::{Access, Driver},
    listener,
    terminal::{self, plain},
};

/// Longer than Prometheus usually waits between two scrapes on one connection.
const IDLE_LIMIT: Duration = Duration::from_secs(75);

pub async fn run(args: cli::Watch) -> Result<()> {
    let projects = args.service.some_projects()?;
    let mut announcer = args.webhook_file.map(Announcer::new).transpose()?;
    let mut driver = Driver::connect(
        &args.service,
        Access::ReadOnly,
        Coverage::PausedJobs,
        Pace::Foreground,
    )
    .await?;
    driver.console.set_projects(projects);

    let (listener, (scrape, mut scrapes)) = (listener::bind(args.listen).await?, mpsc::channel(16));
    let mut stop = std::pin::pin!(terminal::stop_signal(terminal::HangUp::StopsOnTerminal)?);
    println!("http://{}/", listener::reachable(listener.local_addr()?));
    tokio::spawn(listener::serve(listener, router(scrape), IDLE_LIMIT));

    let mut logged = HashSet::new();
    loop {
        driver.poll();
        log_new_notices(&driver.console, &mut logged);
        announcer
            .iter_mut()
            .for_each(|announcer| announcer.advance(&driver.console, &args.links));
        tokio::select! {
            () = &mut stop => return Ok(()),
            () = driver.wait() => {}
            Some(reply) = scrapes.recv() => drop(reply.send(metrics::render(&driver.console, &args.links)?)),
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
    let notices: HashSet<String> = console
        .notices(console.projects())
        .into_iter()
        .map(|notice| notice.text)
        .collect();
    notices
        .difference(logged)
        .for_each(|notice| tracing::warn!("{}", plain(notice)));
    *logged = notices;
}
