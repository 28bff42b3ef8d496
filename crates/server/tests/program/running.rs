//! Starting, stopping, logging and serving files.

use dataflow_simulator::Job;

use crate::fixture::*;

#[tokio::test]
async fn each_update_is_one_log_line_with_no_secret_and_both_signals_stop_it_cleanly() {
    for signal in ["INT", "TERM"] {
        let fixture = Fixture::new([Job::running("j1")]).await;
        let serving = fixture.serve("").await;
        assert_eq!((status(serving.get(JOB)).await, status(serving.put(JOB, PAUSE)).await), (200, 200));
        let launch_token = serving.printed.rsplit('=').next().unwrap().to_owned();
        let (code, log) = serving.stop(signal).await;
        let updates: Vec<&str> = log.lines().filter(|line| line.contains("j1")).collect();
        assert_eq!((code, updates.len()), (Some(0), 1), "{log}");
        let (time, rest) = updates[0].split_once(' ').unwrap();
        assert!(chrono::DateTime::parse_from_rfc3339(time).is_ok());
        assert_eq!(rest.trim(), "INFO update job=demo/europe-west1/j1 requested_state=JOB_STATE_PAUSING status=200");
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
        ("page-0123456789abcdef_bg.wasm", "application/wasm", "public, max-age=31536000, immutable"),
    ];
    for (path, content_type, cache) in cases {
        let reply = serving.get(path).send().await.unwrap();
        assert_eq!([&reply.headers()["content-type"], &reply.headers()["cache-control"]], [content_type, cache]);
        assert!(reply.headers()["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    }
    assert_eq!((status(serving.get("missing.js")).await, status(serving.get("..%2Ftoken")).await), (404, 404));
    assert_eq!(text(client().get(format!("{}healthz", serving.base))).await, "ok\n");
    let bare = client().get(format!("{}?q=a", serving.base.trim_end_matches('/'))).send().await.unwrap();
    assert_eq!(bare.headers()["location"], "/dataflow/?q=a");
}

#[tokio::test]
async fn bad_flags_and_a_port_in_use_get_a_message_that_names_the_cause() {
    let fixture = Fixture::new([]).await;
    let cases = [
        (format!("--endpoint SERVICE --listen {}", fixture.service.address), "is already in use"),
        ("--endpoint SERVICE --project my_project".into(), "“my_project” is not a project id"),
        ("--endpoint SERVICE --base-path /a/../b".into(), "expected a path"),
        ("--endpoint http://dataflow.invalid".into(), "must use https"),
    ];
    for (flags, words) in cases {
        let (code, _, error) = fixture.run(&format!("serve --no-open --access-token-file token {flags}")).await;
        assert!(code == Some(2) && error.contains(words), "{error}");
    }
    assert!(fixture.run("--help").await.1.contains("Examples:"));
    assert_eq!(fixture.run("--version").await.1.trim(), concat!("dataflow-console ", env!("CARGO_PKG_VERSION")));
}
