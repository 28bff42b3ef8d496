//! Application Default Credentials and token files, as they expire and are renewed.

use std::{
    fs,
    sync::{Arc, Mutex},
};

use axum::{Json, Router, http::StatusCode, routing::post};
use dataflow_simulator::{Fault, Response};
use serde_json::json;

use crate::fixture::*;

/// Grants numbered tokens for the one refresh token that is valid.
#[derive(Default)]
struct Issuer {
    valid: &'static str,
    lifetime: u32,
    issued: u32,
}

struct Login {
    fixture: Fixture,
    issuer: Arc<Mutex<Issuer>>,
    token_uri: String,
}

impl Login {
    async fn new(lifetime: u32) -> Self {
        let issuer = Arc::new(Mutex::new(Issuer {
            lifetime,
            ..Issuer::default()
        }));
        let shared = issuer.clone();
        let grant = async move |body: String| {
            let mut issuer = shared.lock().unwrap();
            if !body.contains(issuer.valid) {
                return (
                    StatusCode::BAD_REQUEST,
                    Json(json!({"error": "invalid_grant"})),
                );
            }
            issuer.issued += 1;
            let token = format!("{}-token-{}", issuer.valid, issuer.issued);
            (
                StatusCode::OK,
                Json(
                    json!({"access_token": token, "token_type": "Bearer", "expires_in": issuer.lifetime}),
                ),
            )
        };
        let token_uri = mock(Router::new().route("/token", post(grant))).await + "/token";
        let login = Self {
            fixture: Fixture::new([]).await,
            issuer,
            token_uri,
        };
        login.log_in("monday");
        login
    }

    fn log_in(&self, refresh_token: &'static str) {
        self.issuer.lock().unwrap().valid = refresh_token;
        let file = json!({
            "type": "authorized_user", "client_id": "id", "client_secret": "secret",
            "refresh_token": refresh_token, "token_uri": self.token_uri, "quota_project_id": "own-quota",
        });
        self.fixture.write("adc.json", file.to_string());
    }

    async fn serve(&self, flags: &str) -> Serving {
        let mut command = self
            .fixture
            .command(format!("serve --no-open --listen 0 --endpoint SERVICE {flags}").trim());
        command.env(
            "GOOGLE_APPLICATION_CREDENTIALS",
            self.fixture.path("adc.json"),
        );
        Serving::start(command).await
    }
}

#[tokio::test]
async fn default_credentials_bring_their_quota_project_unless_the_flag_names_one() {
    for (flags, project) in [("", "own-quota"), ("--quota-project billing", "billing")] {
        let login = Login::new(3600).await;
        let serving = login.serve(flags).await;
        assert_eq!(text(serving.get(LIST)).await, "{}");
        assert_eq!(
            login.fixture.last_header("authorization").unwrap(),
            "Bearer monday-token-1"
        );
        assert_eq!(
            login.fixture.last_header("x-goog-user-project").unwrap(),
            project
        );
    }
}

#[tokio::test]
async fn gclouds_credentials_are_found_where_cloudsdk_config_has_moved_them_and_no_older_ones_are_used()
 {
    let login = Login::new(3600).await;
    let keep_in = |folder: &str| {
        let folder = login.fixture.path(folder);
        fs::create_dir_all(&folder).unwrap();
        fs::copy(
            login.fixture.path("adc.json"),
            folder.join("application_default_credentials.json"),
        )
        .unwrap();
    };
    let serve = || {
        let mut command = login
            .fixture
            .command("serve --no-open --listen 0 --endpoint SERVICE");
        command.env("CLOUDSDK_CONFIG", login.fixture.path("moved"));
        command
    };
    keep_in(".config/gcloud");
    let (code, _, error) = Running::start(serve()).finish().await;
    assert!(code == Some(2) && error.contains("moved"), "{error}");

    login.log_in("tuesday");
    keep_in("moved");
    let serving = Serving::start(serve()).await;
    assert_eq!(status(serving.get(LIST)).await, 200);
    assert_eq!(
        login.fixture.last_header("authorization").unwrap(),
        "Bearer tuesday-token-1"
    );
}

#[tokio::test]
async fn a_token_is_refreshed_as_it_expires() {
    let login = Login::new(1).await;
    let serving = login.serve("").await;
    until(async || {
        status(serving.get(LIST)).await == 200
            && login.fixture.last_header("authorization").unwrap() != "Bearer monday-token-1"
    })
    .await;
    assert!(
        login
            .fixture
            .last_header("authorization")
            .unwrap()
            .starts_with("Bearer monday-token-")
    );
}

#[tokio::test]
async fn credentials_that_die_say_how_to_log_in_and_a_new_login_needs_no_restart() {
    let login = Login::new(3600).await;
    let serving = login.serve("").await;
    login.issuer.lock().unwrap().valid = "none";
    login
        .fixture
        .service
        .lock()
        .fail(1, "", Fault::Reply(Response::error(401, "Revoked")));
    for _ in 0..2 {
        assert!(
            text(serving.get(LIST))
                .await
                .contains("gcloud auth application-default login")
        );
    }
    login.log_in("tuesday");
    assert_eq!(status(serving.get(LIST)).await, 200);
    assert!(
        login
            .fixture
            .last_header("authorization")
            .unwrap()
            .starts_with("Bearer tuesday-token")
    );
    let (_, log) = serving.stop("TERM").await;
    assert!(!log.contains("monday") && !log.contains("tuesday"), "{log}");
}

#[tokio::test]
async fn with_no_credentials_it_stops_and_prints_the_command_that_creates_them() {
    let fixture = Fixture::new([]).await;
    fixture.service.lock().fail_always("", Fault::Hang);
    let (code, address, error) = fixture
        .run("serve --no-open --listen 0 --endpoint SERVICE")
        .await;
    assert_eq!((code, address.as_str()), (Some(2), ""));
    assert!(
        error.contains("gcloud auth application-default login"),
        "{error}"
    );
}

#[tokio::test]
async fn a_token_file_is_read_again_when_it_changes() {
    let fixture = Fixture::new([]).await;
    let serving = fixture.serve("").await;
    fixture.write("token", "two words");
    assert!(
        text(serving.get(LIST))
            .await
            .contains("gcloud auth print-access-token")
    );
    // As `gcloud … > token` leaves it while it runs.
    fixture.write("token", "");
    let read = tokio::spawn(status(serving.get(LIST)));
    assert_eq!(status(serving.get("health")).await, 200);
    fixture.write("token", "  second-token\n");
    assert_eq!(read.await.unwrap(), 200);
    assert_eq!(
        fixture.last_header("authorization").unwrap(),
        "Bearer second-token"
    );
}

#[tokio::test]
async fn after_a_401_the_token_is_renewed_and_a_read_is_repeated_once_but_an_update_is_not() {
    let login = Login::new(3600).await;
    let serving = login.serve("").await;
    login
        .fixture
        .service
        .lock()
        .fail(1, "", Fault::Reply(Response::error(401, "Expired")));
    assert_eq!(status(serving.get(LIST)).await, 200);
    assert_eq!(
        login.fixture.last_header("authorization").unwrap(),
        "Bearer monday-token-2"
    );

    login
        .fixture
        .service
        .lock()
        .fail_always("", Fault::Reply(Response::error(401, "Revoked")));
    assert_eq!(
        [
            status(serving.get(LIST)).await,
            status(serving.put(JOB, PAUSE)).await
        ],
        [401, 401]
    );
    assert_eq!(login.fixture.service.lock().calls.len(), 2 + 2 + 1);
}

#[tokio::test]
async fn being_offline_is_not_taken_for_expired_credentials() {
    let mut login = Login::new(3600).await;
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    login.token_uri = format!("http://{closed}/token");
    login.log_in("monday");
    let reply = text(login.serve("").await.get(LIST)).await;
    assert!(
        reply.contains("check the connection") && !reply.contains("expired"),
        "{reply}"
    );
}
