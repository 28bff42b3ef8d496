//! `serve` behind Identity-Aware Proxy, with a mock key server and real signatures.

use std::sync::{Arc, Mutex};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use axum::{Json, Router, http::StatusCode, routing::get};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use dataflow_simulator::Job;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::fixture::*;

const AUDIENCE: &str = "/projects/1/locations/europe-west1/services/console";
const HOST: &str = "console.example.com";

struct Key(&'static str, EcdsaKeyPair);

impl Key {
    fn new(id: &'static str) -> Self {
        Self(
            id,
            EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap(),
        )
    }

    fn jwk(&self) -> Value {
        let point = self.1.public_key().as_ref();
        json!({"kid": self.0, "kty": "EC", "crv": "P-256", "alg": "ES256", "use": "sig", "x": BASE64.encode(&point[1..33]), "y": BASE64.encode(&point[33..])})
    }

    /// Signed here by hand, so that the library under test does not mark its own work.
    fn sign(&self, algorithm: &str, changes: Value) -> String {
        let now = chrono::Utc::now().timestamp();
        let mut claims = json!({"iss": "https://cloud.google.com/iap", "aud": AUDIENCE, "iat": now, "exp": now + 600, "email": "reader@example.com"});
        claims
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        let signed = [json!({"alg": algorithm, "kid": self.0}), claims]
            .map(|part| BASE64.encode(part.to_string()))
            .join(".");
        format!(
            "{signed}.{}",
            BASE64.encode(
                self.1
                    .sign(&aws_lc_rs::rand::SystemRandom::new(), signed.as_bytes())
                    .unwrap()
            )
        )
    }

    fn on(&self, request: RequestBuilder, email: &str) -> RequestBuilder {
        request.header("host", HOST).header(
            "x-goog-iap-jwt-assertion",
            self.sign("ES256", json!({"email": email})),
        )
    }
}

struct Deployment {
    fixture: Fixture,
    serving: Serving,
    key: Key,
    /// What the key server gives, and how often it has been asked.
    published: Arc<Mutex<(Option<Value>, usize)>>,
}

async fn deploy(flags: &str) -> Deployment {
    let (fixture, key) = (
        Fixture::new([
            Job::running("j1"),
            Job::running("j2").at("secret", "europe-west1"),
        ])
        .await,
        Key::new("first"),
    );
    let published = Arc::new(Mutex::new((Some(key.jwk()), 0)));
    let shared = published.clone();
    let keys = async move || {
        let mut published = shared.lock().unwrap();
        published.1 += 1;
        published
            .0
            .clone()
            .map(|key| Json(json!({"keys": [key]})))
            .ok_or(StatusCode::INTERNAL_SERVER_ERROR)
    };
    let keys_url = mock(Router::new().route("/", get(keys))).await;
    let mut command = fixture.command(
        format!("serve --listen 0 --endpoint SERVICE --access-token-file token --iap-keys-url {keys_url} {flags}")
            .trim(),
    );
    command.envs([
        ("DATAFLOW_CONSOLE_IAP_AUDIENCE", AUDIENCE),
        ("DATAFLOW_CONSOLE_PROJECT", "demo"),
    ]);
    Deployment {
        serving: Serving::start(command).await,
        fixture,
        key,
        published,
    }
}

#[tokio::test]
async fn every_request_but_the_health_check_needs_a_right_assertion() {
    let Deployment {
        fixture,
        serving,
        key,
        published,
    } = deploy("").await;
    let now = chrono::Utc::now().timestamp();
    let wrong = [
        key.sign("ES256", json!({"aud": "/projects/2/apps/other"})),
        key.sign("ES256", json!({"aud": null})),
        key.sign("ES256", json!({"iss": "https://accounts.google.com"})),
        key.sign("ES256", json!({"exp": now - 100})),
        key.sign("ES256", json!({"iat": now + 100})),
        key.sign("ES256", json!({"email": null})),
        key.sign("HS256", json!({})),
        key.sign("none", json!({}))
            .rsplit_once('.')
            .unwrap()
            .0
            .to_owned()
            + ".",
        Key::new("first").sign("ES256", json!({})),
    ];
    for path in ["", "config.json", LIST] {
        let unsigned = serving.get(path).header(
            "x-goog-authenticated-user-email",
            "accounts.google.com:ana@example.com",
        );
        assert_eq!(status(unsigned).await, 401);
        for token in &wrong {
            assert_eq!(
                status(serving.get(path).header("x-goog-iap-jwt-assertion", token)).await,
                401,
                "{token}"
            );
        }
    }
    assert!(fixture.service.lock().calls.is_empty());
    assert_eq!(
        (
            status(serving.get("health")).await,
            status(key.on(serving.get(LIST), "a@example.com")).await
        ),
        (200, 200)
    );
    assert_eq!(published.lock().unwrap().1, 1, "the keys are cached");
}

#[tokio::test]
async fn with_no_keys_it_refuses_and_it_follows_their_rotation() {
    let Deployment {
        serving,
        key,
        published,
        fixture: _fixture,
    } = deploy("").await;
    let answer =
        async |key: &Key| status(key.on(serving.get("config.json"), "a@example.com")).await;
    published.lock().unwrap().0 = None;
    assert_eq!(answer(&key).await, 503);
    let next = Key::new("second");
    for key in [&key, &next] {
        published.lock().unwrap().0 = Some(key.jwk());
        until(async || answer(key).await == 200).await;
    }
    assert_eq!(answer(&key).await, 401);
}

#[tokio::test]
async fn only_operators_act_only_from_its_own_origin_and_each_update_is_logged_with_the_person() {
    let Deployment {
        fixture,
        serving,
        key,
        ..
    } = deploy("--operator Ana@Example.com,bo@example.com").await;
    let config = async |email| text(key.on(serving.get("config.json"), email)).await;
    assert_eq!(
        config("reader@example.com").await,
        r#"{"projects":["demo"],"banner":null,"readOnly":true,"user":"reader@example.com"}"#
    );
    assert!(
        config("ana@example.com")
            .await
            .contains(r#""readOnly":false"#)
    );

    let update = async |email, origin: &str| {
        status(
            key.on(serving.put(JOB, PAUSE), email)
                .header("origin", origin),
        )
        .await
    };
    for origin in [
        "https://other.example",
        "http://console.example.com",
        "null",
    ] {
        assert_eq!(update("ana@example.com", origin).await, 403);
    }
    assert_eq!(
        update("reader@example.com", "https://console.example.com").await,
        403
    );
    assert!(fixture.service.lock().updates().is_empty());
    assert_eq!(
        update("ana@example.com", "https://console.example.com").await,
        200
    );

    let (_, log) = serving.stop("TERM").await;
    let line: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!(
        json!([line["severity"], line["user"], line["job"]]),
        json!(["NOTICE", "ana@example.com", "demo/europe-west1/j1"])
    );
}

#[tokio::test]
async fn it_serves_only_its_projects_and_their_jobs_buckets_and_with_no_operator_is_read_only() {
    let Deployment {
        fixture,
        serving,
        key,
        ..
    } = deploy("").await;
    let read = async |path: &str| status(key.on(serving.get(path), "a@example.com")).await;
    let own_bucket = "storage/v1/b/demo-dataflow?fields=lifecycle";
    for path in [
        &LIST.replace("demo", "secret"),
        &JOB.replace("demo", "secret").replace("j1", "j2"),
        own_bucket,
    ] {
        assert_eq!(read(path).await, 403, "{path}");
    }
    assert_eq!(
        (
            read("reads").await,
            status(key.on(serving.put(JOB, PAUSE), "a@example.com")).await
        ),
        (404, 403)
    );
    assert!(fixture.service.lock().calls.is_empty());
    assert_eq!(
        [
            read(&format!("{JOB}?view=JOB_VIEW_ALL")).await,
            read(own_bucket).await
        ],
        [200, 200]
    );
}

#[tokio::test]
async fn it_needs_a_project_and_a_safe_address_for_keys_and_listens_on_the_port_of_the_environment()
{
    let fixture = Fixture::new([]).await;
    let serve = "serve --endpoint SERVICE --access-token-file token --iap-audience a";
    let cases = [
        ("--iap-keys-url SERVICE", "at least one project"),
        (
            "--project demo --iap-keys-url http://keys.invalid",
            "must use https",
        ),
        (
            "--project demo --iap-keys-url SERVICE --operator ana",
            "one person's address",
        ),
    ];
    for (flags, words) in cases {
        let (code, _, error) = fixture.run(&format!("{serve} {flags}")).await;
        assert!(code == Some(2) && error.contains(words), "{error}");
    }
    let mut command = fixture.command(&format!("{serve} --project demo --iap-keys-url SERVICE"));
    command.env("PORT", fixture.service.address.port().to_string());
    let (_, _, error) = Running::start(command).finish().await;
    assert!(
        error.contains(&format!(
            "Port {} is already in use",
            fixture.service.address.port()
        )),
        "{error}"
    );
}
