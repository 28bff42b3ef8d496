//! The static site behind a team's proxy.

use std::time::Duration;

use chrono::TimeDelta;
use dataflow_simulator::{Bucket, Fault, Job, Response, Server, Simulator};
use harness::{Setup, Stack, edited, eventually, eventually_within, simulator};

const JOB: &str = "v1b3/projects/demo/locations/europe-west1/jobs/j1";
const PAUSE: &str = r#"{"requestedState":"JOB_STATE_PAUSING"}"#;

fn jobs() -> Simulator {
    simulator([
        Job::running("j1"),
        Job::running("j2").at("example.com:old", "us-east1"),
    ])
}

async fn open(address: &str) -> Stack {
    let stack = Stack::start(jobs(), Setup::default()).await;
    stack.visit(address).await;
    stack
}

/// A paused job whose files go a day after its start.
fn job_with_a_bucket_rule() -> Simulator {
    let mut service = simulator([Job::paused("j1")
        .aged(TimeDelta::hours(20))
        .with_bucket("scratch")]);
    service
        .buckets
        .insert("scratch".into(), Bucket::deleting_after(1));
    service
}

async fn status(request: reqwest::RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn a_person_signs_in_pauses_a_job_and_goes_on_past_their_tokens_expiry() {
    let stack = open("?project=demo&project=example.com:old").await;
    let browser = &stack.browser;
    browser.within("header").shows("Production").await;
    browser.row("job-j2").offers(&["Pause"]).await;
    browser.act(browser.row("job-j1"), "Pause").await;
    browser
        .progress()
        .shows("Paused.")
        .await
        .click("job-j1")
        .await;
    browser.section("Stages").shows("ReadOrders").await;
    assert_eq!(stack.last_token(), "personal-token-1");

    let has_expired = async || {
        (!stack
            .provider
            .ledger
            .lock()
            .unwrap()
            .is_valid("personal-token-1"))
        .then_some(())
        .ok_or("still valid".into())
    };
    eventually_within(Duration::from_secs(120), has_expired).await;
    browser.act(browser.within("main"), "Resume").await;
    browser.progress().shows("Resumed.").await;
    browser.page().lacks("not be read").await;

    let ledger = stack.provider.ledger.lock().unwrap();
    assert!(ledger.is_valid(&stack.last_token()));
    assert!(
        ledger.tokens.len() < 10,
        "the renewed cookie must reach the browser"
    );
    assert_eq!(ledger.sign_ins.len(), 1);
    assert!(
        ledger.sign_ins[0]["scope"].contains("cloud-platform")
            && ledger.sign_ins[0]["access_type"] == "offline"
    );
    assert!(
        stack
            .service
            .lock()
            .calls
            .iter()
            .all(|(call, status)| *status == 200 && !call.headers.contains_key("cookie"))
    );
}

#[tokio::test]
async fn the_page_cannot_obtain_the_token() {
    let stack = open("?project=demo").await;
    stack.browser.row("job-j1").text().await;
    let paths = [
        "",
        "config.json",
        JOB,
        "oauth2/auth",
        "oauth2/auth/",
        "oauth2//auth",
        "oauth2/%61uth",
        "oauth2/callback/..%2Fauth",
        "oauth2/userinfo",
        "oauth2%2Fcallback",
        "oauth2/%63allback",
        "oauth2/x/..%2Fcallback",
        "oauth2/sign%5Fout",
        "oauth2/start",
    ];
    for path in paths {
        let seen = format!(
            "fetch({path:?}, {{redirect: 'manual'}}).then(async reply => [reply.status, [...reply.headers], await reply.text(), document.cookie, {{...localStorage}}])"
        );
        let seen = stack.browser.eval(&seen).await;
        assert!(
            !seen.to_string().contains("personal-token") && seen[3] == "",
            "{path}: {seen}"
        );
        assert_eq!(seen[0] == 200, !path.starts_with("oauth2"), "{path}");
    }
}

#[tokio::test]
async fn other_origins_methods_paths_and_parameters_are_refused() {
    let stack = open("?view=activity").await;
    let own = async |method, path: &str| {
        stack
            .request(method, path)
            .await
            .header("origin", &stack.origin)
    };
    let refused = [
        stack.request("PUT", JOB).await.body(PAUSE),
        stack
            .request("PUT", JOB)
            .await
            .header("origin", "https://other.example")
            .body(PAUSE),
        stack
            .request("GET", JOB)
            .await
            .header("origin", "https://other.example"),
        stack
            .request("GET", JOB)
            .await
            .header("sec-fetch-site", "same-site"),
        own("POST", JOB).await,
        own("DELETE", JOB).await,
        own("OPTIONS", JOB).await,
        own("PUT", &format!("{JOB}?updateMask=labels")).await,
        own("GET", &format!("{JOB}?callback=steal")).await,
        own(
            "GET",
            &format!("{JOB}?view=JOB_VIEW_ALL&%24httpMethod=POST"),
        )
        .await,
        own("GET", &format!("{JOB}:snapshot")).await,
        own("GET", &format!("{JOB}%2F..%2Fj2")).await,
        own("GET", "v1b3/projects/demo/templates").await,
        own("GET", "storage/v1/b/scratch").await,
        own("GET", "storage/v1/b/scratch?fields=lifecycle,acl").await,
        own("GET", "storage/v1/b/scratch/o?fields=lifecycle").await,
        own("GET", "storage/v1/b/scratch%2Fo?fields=lifecycle").await,
        own("PUT", "storage/v1/b/scratch?fields=lifecycle").await,
    ];
    for request in refused {
        let description = format!("{request:?}");
        assert_eq!(status(request).await, 403, "{description}");
    }
    assert_eq!(
        status(harness::http().get(format!("{}/dataflow/{JOB}", stack.origin))).await,
        401
    );
    assert_eq!(
        status(own("PUT", JOB).await.body(" ".repeat(2000))).await,
        413
    );
    assert!(
        stack
            .service
            .lock()
            .calls
            .iter()
            .all(|(call, _)| call.target.contains("my-project"))
    );

    stack.service.lock().fail(
        1,
        "/j1",
        Fault::Reply(Response::json(200, "{}").with_header("access-control-allow-origin", "*")),
    );
    let reply = own("GET", JOB)
        .await
        .header("x-http-method-override", "POST")
        .send()
        .await
        .unwrap();
    assert!(reply.status() == 200 && !reply.headers().contains_key("access-control-allow-origin"));
    assert!(
        stack
            .service
            .lock()
            .calls
            .iter()
            .all(|(call, _)| !call.headers.contains_key("x-http-method-override"))
    );
}

#[tokio::test]
async fn files_have_the_security_and_cache_headers_and_read_only_forwards_no_update() {
    let read_only = [(
        "$dataflow_read_only { default 0;",
        "$dataflow_read_only { default 1;",
    )];
    let stack = Stack::with_site(jobs(), Setup::default(), |port| {
        edited(&Stack::site(port), &read_only)
    })
    .await;
    stack.visit("?project=demo").await;
    let wasm = stack
        .browser
        .eval("document.getElementById('wasm').getAttribute('href')")
        .await;
    let cases = [
        ("", 200, "no-cache"),
        ("config.json", 200, "no-cache"),
        (wasm.as_str().unwrap(), 200, "immutable"),
        ("missing.js", 404, "no-cache"),
        (JOB, 200, "no-store"),
    ];
    for (path, expected, cache) in cases {
        let reply = stack.request("GET", path).await.send().await.unwrap();
        let header = |name: &str| reply.headers()[name].to_str().unwrap();
        assert!(
            reply.status() == expected && header("cache-control").ends_with(cache),
            "{path}: {reply:?}"
        );
        assert!(
            header("content-security-policy").contains("frame-ancestors 'none'")
                && header("x-content-type-options") == "nosniff"
        );
    }
    stack
        .browser
        .act(stack.browser.row("job-j1"), "Pause")
        .await;
    stack
        .browser
        .progress()
        .shows("This console is read-only.")
        .await;
    assert!(stack.service.lock().updates().is_empty());
}

#[tokio::test]
async fn when_the_sign_in_runs_out_the_rows_stay_and_signing_in_again_returns_to_the_same_address()
{
    let address = "?project=demo&q=job%20j1&state=running&linked=1#jobs=demo/europe-west1/j1";
    let stack = open(address).await;
    let browser = &stack.browser;
    browser.row("job-j1").offers(&["Pause"]).await;
    browser.client.delete_all_cookies().await.unwrap();
    browser.act(browser.row("job-j1"), "Pause").await;
    browser.progress().shows("The pause was not applied").await;
    browser.refresh().await;
    browser.row("job-j1").shows("stale").await;

    browser
        .page()
        .click("Sign in again")
        .await
        .lacks("sign-in has expired")
        .await;
    browser.row("job-j1").offers(&["Pause"]).await;
    assert_eq!(
        browser.url().await,
        format!("{}/dataflow/{address}", stack.origin)
    );
    assert_eq!(
        (
            stack.provider.ledger.lock().unwrap().sign_ins.len(),
            stack.service.lock().updates().len()
        ),
        (2, 0)
    );
}

#[tokio::test]
async fn a_buckets_rules_are_read_from_storage_and_shorten_the_deadline() {
    let stack = Stack::start(job_with_a_bucket_rule(), Setup::default()).await;
    stack.visit("?project=demo").await;
    stack.browser.row("job-j1").shows("3h 59m").await;
    for (call, _) in &stack.service.lock().calls {
        let service = if call.target.starts_with("/storage/") {
            "storage"
        } else {
            "dataflow"
        };
        assert_eq!(call.headers["host"], format!("{service}.googleapis.com"));
    }
}

/// Each name also has an IPv6 address, where nothing listens.
#[tokio::test]
async fn calls_use_no_ipv6_address_and_follow_the_name_when_it_moves() {
    let mut stack = open("?view=activity").await;
    for _ in 0..20 {
        assert_eq!(status(stack.request("GET", JOB).await).await, 200);
    }
    let moved = Server::start(
        jobs(),
        ([127, 0, 0, 2], stack.service.address.port()).into(),
    )
    .await
    .unwrap();
    stack.point_names_at(moved.address.ip()).await;
    eventually(async || {
        status(stack.request("GET", JOB).await).await;
        (!moved.lock().calls.is_empty())
            .then_some(())
            .ok_or("calls still go to the old address".into())
    })
    .await;
}

#[tokio::test]
async fn an_update_that_fails_is_not_sent_again() {
    let stack = open("?view=activity").await;
    stack
        .service
        .lock()
        .fail(1, "PUT", Fault::Reply(Response::error(503, "Try again.")));
    assert_eq!(
        status(
            stack
                .request("PUT", JOB)
                .await
                .header("origin", &stack.origin)
                .body(PAUSE)
        )
        .await,
        503
    );
    assert_eq!(stack.service.lock().updates().len(), 1);
}
