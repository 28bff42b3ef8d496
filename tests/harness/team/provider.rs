//! A mock of Google's sign-in, which lets one person in at once and numbers their tokens.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, Uri},
    response::Redirect,
    routing::{get, post},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};

/// Just longer than `cookie_refresh`, as Google's hour is.
const LIFETIME: Duration = Duration::from_secs(75);

#[derive(Default)]
pub struct Ledger {
    pub tokens: Vec<(String, Instant)>,
    pub sign_ins: Vec<HashMap<String, String>>,
}

impl Ledger {
    pub fn is_valid(&self, token: &str) -> bool {
        self.tokens
            .iter()
            .any(|(own, issued)| own == token && issued.elapsed() < LIFETIME)
    }
}

type Shared = Arc<Mutex<Ledger>>;

pub struct Provider {
    pub url: String,
    pub ledger: Shared,
}

impl Provider {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let ledger = Shared::default();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new()
            .route("/o/oauth2/auth", get(sign_in))
            .route("/token", post(grant))
            .route("/tokeninfo", get(validate));
        tokio::spawn(axum::serve(listener, router.with_state(ledger.clone())).into_future());
        Self { url, ledger }
    }
}

fn parameters(uri: &Uri) -> HashMap<String, String> {
    form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
        .into_owned()
        .collect()
}

async fn sign_in(State(ledger): State<Shared>, uri: Uri) -> Redirect {
    let asked = parameters(&uri);
    let back = url::Url::parse_with_params(
        &asked["redirect_uri"],
        [("code", "code"), ("state", &asked["state"])],
    )
    .unwrap();
    ledger.lock().unwrap().sign_ins.push(asked);
    Redirect::to(back.as_str())
}

async fn grant(State(ledger): State<Shared>) -> Json<Value> {
    let tokens = &mut ledger.lock().unwrap().tokens;
    let token = format!("personal-token-{}", tokens.len() + 1);
    tokens.push((token.clone(), Instant::now()));
    let claims = URL_SAFE_NO_PAD.encode(
        json!({"sub": "1", "email": "on-call@example.com", "email_verified": true}).to_string(),
    );
    Json(
        json!({"access_token": token, "refresh_token": "refresh", "expires_in": LIFETIME.as_secs(), "id_token": format!("e30.{claims}.")}),
    )
}

async fn validate(State(ledger): State<Shared>, uri: Uri) -> StatusCode {
    if ledger
        .lock()
        .unwrap()
        .is_valid(&parameters(&uri)["access_token"])
    {
        StatusCode::OK
    } else {
        StatusCode::BAD_REQUEST
    }
}
