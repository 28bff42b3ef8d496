//! The files that flags name, as Windows writes them, and as earlier releases did.

use std::{
    io::Write,
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{Router, routing::post};
use chrono::SubsecRound;
use dataflow_simulator::Job;
use serde_json::json;

use crate::fixture::*;

/// What `>` makes of the text in Windows PowerShell.
fn utf16(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{text}\n").replace('\n', "\r\n");
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Gives its address, and whether it has had a post.
async fn webhook() -> (String, Arc<AtomicBool>) {
    let has_post = Arc::new(AtomicBool::new(false));
    let flag = has_post.clone();
    let take = async move || flag.store(true, Ordering::Relaxed);
    (mock(Router::new().route("/", post(take))).await, has_post)
}

#[tokio::test]
async fn the_token_and_the_result_of_a_pause_of_0_2_0_are_read_as_utf_16() {
    let fixture = Fixture::new([Job::paused("a")]).await;
    let paused_at = fixture.service.lock().job("a").state_time.trunc_subsecs(6);
    let lent = json!({
        "version": 1, "action": "pause", "dryRun": false, "problems": [],
        "jobs": [{
            "project": "demo", "region": "europe-west1", "id": "a", "name": "größe",
            "sent": true, "ok": true, "outcome": "paused", "detail": "Paused.",
            "pause": {"requestedAt": paused_at, "wasAccepted": true, "pausedAt": paused_at},
        }],
    });
    fixture.write("lent.json", utf16(&format!("{lent:#}")));
    fixture.write("token", utf16("wide-token"));
    let (code, _, log) = fixture
        .run(&format!("resume {SERVICE} --yes --from lent.json"))
        .await;
    assert_eq!(code, Some(0), "{log}");
    assert_eq!(updated(&fixture), ["a"]);
    assert_eq!(
        fixture.last_header("authorization").unwrap(),
        "Bearer wide-token"
    );
}

#[tokio::test]
async fn a_webhook_file_is_read_as_utf_16() {
    let fixture = Fixture::new([Job::paused("a")]).await;
    let (url, has_post) = webhook().await;
    fixture.write("hook", utf16(&url));
    let words = format!("watch {SERVICE} --listen 0 --project demo --webhook-file hook");
    let _watch = Running::start(fixture.command(&words));
    until(async || has_post.load(Ordering::Relaxed)).await;
}

#[tokio::test]
async fn a_webhook_address_from_a_pipe_is_kept() {
    let fixture = Fixture::new([Job::paused("a")]).await;
    let (url, has_post) = webhook().await;
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(url.as_bytes()).unwrap();
    drop(writer);
    let words = format!("watch {SERVICE} --listen 0 --project demo --webhook-file /dev/stdin");
    let mut command = fixture.command(&words);
    command.stdin(reader).stdout(Stdio::null());
    let _watch = Running::start_as_it_is(command);
    until(async || has_post.load(Ordering::Relaxed)).await;
}
