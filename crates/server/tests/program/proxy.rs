//! What `serve` forwards, and for whom.

use dataflow_simulator::{Fault, Job, Response};
use reqwest::Method;

use crate::fixture::*;

#[tokio::test]
async fn the_launch_token_is_exchanged_for_a_cookie_without_which_nothing_is_forwarded() {
    let fixture = Fixture::new([Job::running("j1")]).await;
    let serving = fixture.serve("--project Demo").await;
    assert!(serving.printed.starts_with("http://127.0.0.1:"));
    let reply = client().get(&serving.printed).send().await.unwrap();
    assert_eq!(reply.headers()["location"], "/?also=demo");
    assert!(
        reply.headers()["set-cookie"]
            .to_str()
            .unwrap()
            .contains("; HttpOnly; SameSite=Strict")
    );
    assert!(
        !client()
            .get(format!("{}?token=guess", serving.base))
            .send()
            .await
            .unwrap()
            .headers()
            .contains_key("set-cookie")
    );

    for path in [LIST, "config.json"] {
        let request = || client().get(format!("{}{path}", serving.base));
        assert_eq!(
            (
                status(request()).await,
                status(request().header("cookie", format!("{}0", serving.cookie))).await
            ),
            (401, 401)
        );
    }
    assert!(fixture.service.lock().calls.is_empty());
    assert!(text(serving.get(LIST)).await.contains("job-j1"));
}

#[tokio::test]
async fn other_hosts_and_origins_are_refused() {
    let fixture = Fixture::new([Job::running("j1")]).await;
    let serving = fixture.serve("").await;
    let foreign = [
        ("host", "rebound.example"),
        ("origin", "https://other.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
    ];
    for (name, value) in foreign {
        assert_eq!(
            status(serving.get(LIST).header(name, value)).await,
            403,
            "{value}"
        );
        assert_eq!(
            status(serving.put(JOB, PAUSE).header(name, value)).await,
            403,
            "{value}"
        );
    }
    assert!(fixture.service.lock().calls.is_empty());
    assert_eq!(
        status(
            serving
                .put(JOB, PAUSE)
                .header("origin", serving.base.trim_end_matches('/'))
        )
        .await,
        200
    );
}

#[tokio::test]
async fn only_the_consoles_own_methods_paths_parameters_and_states_are_forwarded() {
    let fixture = Fixture::new([Job::running("j1")]).await;
    let serving = fixture.serve("").await;
    let refused = [
        (serving.request(Method::POST, JOB), 405),
        (serving.request(Method::DELETE, JOB), 405),
        (serving.request(Method::OPTIONS, JOB), 405),
        (serving.put(LIST, PAUSE), 405),
        (serving.get("v1b3/projects/demo/templates"), 404),
        (serving.get(&format!("{JOB}:snapshot")), 404),
        (serving.get(&format!("{JOB}%2F..%2Fj2")), 404),
        (serving.get(&format!("{JOB}/debug")), 404),
        (serving.get(&format!("{LIST}?callback=steal")), 400),
        (serving.get(&format!("{LIST}?%24httpMethod=POST")), 400),
        (serving.get("storage/v1/b/bucket"), 400),
        (
            serving.get("storage/v1/b/bucket?fields=lifecycle&fields=acl"),
            400,
        ),
        (serving.get("storage/v1/b/bucket/o?fields=lifecycle"), 404),
        (serving.get("storage/v1/b/bucket%2Fo?fields=lifecycle"), 404),
        (serving.put("storage/v1/b/bucket", PAUSE), 405),
        (serving.put(&format!("{JOB}?updateMask=labels"), PAUSE), 400),
        (
            serving.put(JOB, r#"{"requestedState":"JOB_STATE_PAUSED"}"#),
            400,
        ),
        (
            serving.put(JOB, r#"{"requestedState":"JOB_STATE_PAUSING","labels":{}}"#),
            400,
        ),
        (
            serving.put(JOB, &format!("{PAUSE}{}", " ".repeat(2000))),
            413,
        ),
    ];
    for (request, expected) in refused {
        let description = format!("{request:?}");
        assert_eq!(status(request).await, expected, "{description}");
    }
    assert!(fixture.service.lock().calls.is_empty());
    assert_eq!(
        status(serving.get("storage/v1/b/bucket?fields=lifecycle")).await,
        200
    );
}

#[tokio::test]
async fn headers_are_dropped_in_both_directions() {
    let fixture = Fixture::new([]).await;
    let response = Response::error(429, "")
        .with_header("retry-after", "7")
        .with_header("access-control-allow-origin", "*")
        .with_header("set-cookie", "a=b");
    fixture
        .service
        .lock()
        .fail_always("", Fault::Reply(response));
    let serving = fixture.serve("").await;
    let request = serving
        .get(LIST)
        .header("x-http-method-override", "POST")
        .header("x-goog-user-project", "theirs")
        .header("authorization", "Bearer theirs");
    let reply = request.send().await.unwrap();
    assert_eq!(
        fixture.last_header("authorization").unwrap(),
        "Bearer first-token"
    );
    assert_eq!(
        ["cookie", "x-http-method-override", "x-goog-user-project"]
            .map(|name| fixture.last_header(name)),
        [None, None, None]
    );
    assert_eq!(reply.headers()["retry-after"], "7");
    assert!(
        !reply.headers().contains_key("access-control-allow-origin")
            && !reply.headers().contains_key("set-cookie")
    );
}

#[tokio::test]
async fn read_only_is_enforced_by_the_server() {
    let fixture = Fixture::new([Job::running("j1")]).await;
    let serving = fixture.serve("--read-only").await;
    assert_eq!(
        (
            status(serving.put(JOB, PAUSE)).await,
            status(serving.get(JOB)).await
        ),
        (403, 200)
    );
    assert!(fixture.service.lock().updates().is_empty());
    assert_eq!(
        text(serving.get("config.json")).await,
        r#"{"projects":[],"banner":null,"readOnly":true,"readSocket":true}"#
    );
}

#[tokio::test]
async fn a_service_that_cannot_be_reached_is_named() {
    let fixture = Fixture::new([]).await;
    let serving = fixture.serve("").await;
    let endpoint = fixture.service.url();
    drop(fixture.service);
    assert!(
        text(serving.get(LIST))
            .await
            .contains(&format!("{endpoint} could not be reached"))
    );
}
