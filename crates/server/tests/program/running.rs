//! Starting, stopping, logging and serving files.

use dataflow_simulator::{Fault, Job};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::fixture::*;

#[tokio::test]
async fn each_update_is_one_log_line_with_no_secret_and_both_signals_stop_it_cleanly() {
    for signal in ["INT", "TERM"] {
        let fixture = Fixture::new([Job::running("j1")]).await;
        let serving = fixture.serve("").await;
        assert_eq!(
            (
                status(serving.get(JOB)).await,
                status(serving.put(JOB, PAUSE)).await
            ),
            (200, 200)
        );
        let launch_token = serving.printed.rsplit('=').next().unwrap().to_owned();
        let (code, log) = serving.stop(signal).await;
        let updates: Vec<&str> = log.lines().filter(|line| line.contains("j1")).collect();
        assert_eq!((code, updates.len()), (Some(0), 1), "{log}");
        let (time, rest) = updates[0].split_once(' ').unwrap();
        assert!(chrono::DateTime::parse_from_rfc3339(time).is_ok());
        assert_eq!(
            rest.trim(),
            "INFO update job=demo/europe-west1/j1 requested_state=JOB_STATE_PAUSING status=200"
        );
        assert!(!log.contains("first-token") && !log.contains(&launch_token));
    }
}

#[tokio::test]
async fn hashed_files_are_cached_for_good_and_the_rest_revalidated() {
    let fixture = Fixture::new([]).await;
    let serving = fixture.serve("--base-path dataflow").await;
    let cases = [
        ("", "text/html", "no-cache"),
        ("config.json", "application/json", "no-cache"),
        (
            "page-0123456789abcdef_bg.wasm",
            "application/wasm",
            "public, max-age=31536000, immutable",
        ),
    ];
    for (path, content_type, cache) in cases {
        let reply = serving.get(path).send().await.unwrap();
        assert_eq!(
            [
                &reply.headers()["content-type"],
                &reply.headers()["cache-control"]
            ],
            [content_type, cache]
        );
        assert!(
            reply.headers()["content-security-policy"]
                .to_str()
                .unwrap()
                .contains("frame-ancestors 'none'")
        );
    }
    assert_eq!(
        (
            status(serving.get("missing.js")).await,
            status(serving.get("..%2Ftoken")).await
        ),
        (404, 404)
    );
    assert_eq!(
        text(client().get(format!("{}healthz", serving.base))).await,
        "ok\n"
    );
    let bare = client()
        .get(format!("{}?q=a", serving.base.trim_end_matches('/')))
        .send()
        .await
        .unwrap();
    assert_eq!(bare.headers()["location"], "/dataflow/?q=a");
}

#[tokio::test]
async fn bad_flags_and_a_port_in_use_get_a_message_that_names_the_cause() {
    let fixture = Fixture::new([]).await;
    let cases = [
        (
            format!("--endpoint SERVICE --listen {}", fixture.service.address),
            "is already in use",
        ),
        (
            "--endpoint SERVICE --project my_project".into(),
            "“my_project” is not a project id",
        ),
        (
            "--endpoint SERVICE --base-path /a/../b".into(),
            "expected a path",
        ),
        (
            "--endpoint http://dataflow.invalid".into(),
            "must use https",
        ),
    ];
    for (flags, words) in cases {
        let (code, _, error) = fixture
            .run(&format!(
                "serve --no-open --access-token-file token {flags}"
            ))
            .await;
        assert!(code == Some(2) && error.contains(words), "{error}");
    }
    assert!(fixture.run("--help").await.1.contains("Examples:"));
    assert_eq!(
        fixture.run("--version").await.1.trim(),
        concat!("dataflow-console ", env!("CARGO_PKG_VERSION"))
    );
}

#[tokio::test]
async fn an_update_in_flight_is_logged_when_the_terminal_is_closed() {
    let fixture = Fixture::new([Job::running("j1")]).await;
    fixture.service.lock().fail_always("PUT", Fault::Hang);
    let serving = fixture.serve("").await;
    tokio::spawn(serving.put(JOB, PAUSE).send());
    until(async || fixture.service.lock().updates().len() == 1).await;
    let (_, log) = serving.stop("HUP").await;
    assert!(
        log.contains("job=demo/europe-west1/j1 requested_state=JOB_STATE_PAUSING status=unknown"),
        "{log}"
    );
}

#[tokio::test]
async fn clients_that_stall_block_nobody_and_are_dropped() {
    let fixture = Fixture::new([]).await;
    let serving = fixture.serve("").await;
    let address = serving
        .base
        .trim_start_matches("http://")
        .trim_end_matches('/');
    let half_an_update = format!(
        "PUT /{JOB} HTTP/1.1\r\nhost: {address}\r\ncookie: {}\r\ncontent-length: 9\r\n\r\n{{",
        serving.cookie
    );
    let mut stalled = Vec::new();
    for beginning in ["", "GET / HTTP/1.1\r\nhost", &half_an_update]
        .into_iter()
        .cycle()
        .take(300)
    {
        stalled.push(tokio::net::TcpStream::connect(address).await.unwrap());
        stalled
            .last_mut()
            .unwrap()
            .write_all(beginning.as_bytes())
            .await
            .unwrap();
    }
    assert_eq!(status(serving.get(LIST)).await, 200);
    for mut client in stalled {
        let closed = tokio::time::timeout(
            std::time::Duration::from_secs(60),
            client.read_to_end(&mut Vec::new()),
        )
        .await;
        assert!(closed.is_ok());
    }
}

#[tokio::test]
async fn brotli_is_sent_only_to_those_who_accept_it() {
    let fixture = Fixture::new([]).await;
    let serving = fixture.serve("").await;
    for (accepted, body) in [
        ("gzip, br", "packed"),
        ("BR; q=0.5", "packed"),
        ("br;q=0", "wasm"),
        ("br; q=0.000, identity", "wasm"),
    ] {
        assert_eq!(
            text(
                serving
                    .get("page-0123456789abcdef_bg.wasm")
                    .header("accept-encoding", accepted)
            )
            .await,
            body
        );
    }
}
