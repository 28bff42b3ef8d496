//! A standard output or standard error that can't be written to.

use std::process::Stdio;

use dataflow_simulator::{Fault, Job, Response};

use crate::fixture::*;

/// A pipe whose reader has gone, as after `| head -1`.
fn closed() -> Stdio {
    let (_, writer) = std::io::pipe().unwrap();
    writer.into()
}

#[tokio::test]
async fn a_command_goes_on_and_exits_as_it_would_have_when_its_reader_has_gone() {
    let fixture = Fixture::new([Job::paused("a")]).await;
    for (words, expected) in [
        ("check --project demo", 1),
        ("resume --project demo --yes a", 0),
        ("pause --project demo", 2),
        // Whoever asked for JSON has lost it.
        ("pause --project demo --yes --json a", 2),
    ] {
        let mut command = fixture.command(&format!("{words} {SERVICE}"));
        command.stdout(closed()).stderr(closed());
        let (code, ..) = Running::start_as_it_is(command).finish().await;
        assert_eq!(code, Some(expected), "{words}");
    }
    assert_eq!(updated(&fixture), ["a", "a"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_result_that_meets_a_full_disk_goes_to_the_log() {
    let fixture = Fixture::new([Job::running("a")]).await;
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    let mut command = fixture.command(&format!("pause {SERVICE} --project demo --yes --json a"));
    command.stdout(full).stderr(Stdio::piped());
    let (code, _, log) = Running::start_as_it_is(command).finish().await;
    assert!(code == Some(2) && log.contains("\"pausedAt\""), "{log}");
}

#[tokio::test]
async fn serve_and_watch_go_on_with_no_log() {
    let fixture = Fixture::new([Job::running("j1")]).await;
    let forbidden = Fault::Reply(Response::error(403, "No"));
    fixture
        .service
        .lock()
        .fail_always("projects/secret", forbidden);
    let start = async |words: &str| {
        let mut command = fixture.command(&format!("{words} {SERVICE} --listen 0"));
        command.stdout(Stdio::piped()).stderr(closed());
        Serving::of(Running::start_as_it_is(command)).await
    };
    let serving = start("serve --no-open").await;
    assert_eq!(status(serving.put(JOB, PAUSE)).await, 200);
    assert_eq!(serving.stop("TERM").await.0, Some(0));

    let watch = start("watch --project secret,demo").await;
    until(async || {
        text(watch.get("metrics"))
            .await
            .contains("dataflow_live_jobs{")
    })
    .await;
    assert_eq!(watch.stop("TERM").await.0, Some(0));
}
