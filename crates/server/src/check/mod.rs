//! `dataflow-console check`: drives the core once, with no browser. It only reads.

mod report;

use std::{error::Error, process::ExitCode, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use axum::{body::to_bytes, http::header};
use chrono::Utc;
use dataflow_console_core::{
    Console,
    api::{MAX_REPLY_BYTES, Reply},
    list::Address,
};
use http_body_util::LengthLimitError;
use report::Report;
use tokio::task::JoinSet;

use crate::{cli, upstream::Upstream};

/// How often a read is tried when its failure may pass.
const ATTEMPTS: u32 = 3;
const TIME_LIMIT: Duration = Duration::from_secs(120);
const TICK: Duration = Duration::from_millis(100);

pub async fn run(args: cli::Check) -> Result<ExitCode> {
    let address = Address { projects: args.service.projects()?, ..Address::default() };
    ensure!(!address.projects.is_empty(), "Name at least one project with --project.");
    let upstream = Arc::new(Upstream::connect(&args.service).await?);
    let mut console = Console::new(Utc::now(), uuid::Uuid::new_v4().as_u64_pair().0);
    (console.read_only, console.reads_paused_only) = (true, true);
    console.show(&address);

    let finished = tokio::time::timeout(TIME_LIMIT, drive(&mut console, upstream)).await.is_ok();
    let mut report = Report::new(&mut console, &address, args.expires_within);
    if !finished {
        report.problems.push(format!("Reading did not finish in {} seconds.", TIME_LIMIT.as_secs()));
    }
    report.print(args.json)?;
    Ok(ExitCode::from(if report.problems.is_empty() { u8::from(!report.jobs.is_empty()) } else { crate::TROUBLE }))
}

async fn drive(console: &mut Console, upstream: Arc<Upstream>) {
    let mut calls = JoinSet::new();
    while !console.is_settled(ATTEMPTS) {
        for request in console.poll(Utc::now()) {
            let upstream = upstream.clone();
            calls.spawn(async move { (request.id, get(&upstream, &request.url).await) });
        }
        tokio::select! {
            Some(Ok((id, reply))) = calls.join_next() => console.handle(Utc::now(), id, reply),
            () = tokio::time::sleep(TICK) => {}
        }
    }
}

async fn get(upstream: &Upstream, url: &str) -> Reply {
    let (parts, body) = upstream.call(url, None).await.into_parts();
    let header = |name| parts.headers.get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
    match to_bytes(body, MAX_REPLY_BYTES).await {
        Ok(body) => Reply::Http {
            status: parts.status.as_u16(),
            date: header(header::DATE),
            retry_after: header(header::RETRY_AFTER),
            body: String::from_utf8_lossy(&body).into(),
        },
        Err(error) if error.source().is_some_and(|cause| cause.is::<LengthLimitError>()) => Reply::TooLarge,
        Err(_) => Reply::Unreachable,
    }
}
