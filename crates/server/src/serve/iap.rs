//! Who is calling, by the signed assertion that Identity-Aware Proxy adds. Its other headers prove nothing.

use std::time::Duration;

use anyhow::Result;
use axum::{
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use jsonwebtoken::{Algorithm, DecodingKey, Validation, jwk::JwkSet};
use reqwest::{Client, Url};
use serde::Deserialize;
use tokio::{
    sync::{Mutex, RwLock},
    time::Instant,
};

use crate::upstream::{client_for, refusal};

const ASSERTION: &str = "x-goog-iap-jwt-assertion";
const ISSUER: &str = "https://cloud.google.com/iap";
const GOOGLES_KEYS: &str = "https://www.gstatic.com/iap/verify/public_key-jwk";
const CLOCK_SKEW_SECONDS: u64 = 30;
const KEYS_ARE_FRESH: Duration = Duration::from_secs(600);
/// Keys that can't be fetched again are used for this long, and then no more.
const KEYS_ARE_USABLE: Duration = Duration::from_secs(24 * 3600);
/// A key that is not known may be a new one, but a stream of made-up ones must not become a stream of fetches.
const BETWEEN_FETCHES: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("This console takes only requests that Identity-Aware Proxy has signed for it.")]
    NotSigned,
    #[error("The console could not fetch Identity-Aware Proxy's keys, so it can let nobody in.")]
    NoKeys,
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self {
            Self::NotSigned => StatusCode::UNAUTHORIZED,
            Self::NoKeys => StatusCode::SERVICE_UNAVAILABLE,
        };
        refusal(code, &self.to_string())
    }
}

#[derive(Deserialize)]
struct Claims {
    email: String,
    iat: u64,
}

pub(crate) struct Iap {
    validation: Validation,
    /// In lower case.
    operators: Vec<String>,
    keys_url: Url,
    client: Client,
    keys: RwLock<Option<(JwkSet, Instant)>>,
    /// Held during a fetch.
    last_fetch: Mutex<Option<Instant>>,
}

impl Iap {
    pub(crate) fn new(
        audience: String,
        keys_url: Option<Url>,
        operators: Vec<String>,
    ) -> Result<Self> {
        let mut validation = Validation::new(Algorithm::ES256);
        validation.set_audience(&[audience]);
        validation.set_issuer(&[ISSUER]);
        validation.set_required_spec_claims(&["aud", "exp", "iss"]);
        validation.leeway = CLOCK_SKEW_SECONDS;
        validation.validate_nbf = true;
        let keys_url = keys_url.map_or(GOOGLES_KEYS.parse(), Ok)?;
        let client = client_for(Some(&keys_url))
            .timeout(Duration::from_secs(5))
            .build()?;
        Ok(Self {
            validation,
            operators,
            keys_url,
            client,
            keys: RwLock::default(),
            last_fetch: Mutex::default(),
        })
    }

    pub(crate) fn is_operator(&self, user: &str) -> bool {
        self.operators
            .iter()
            .any(|operator| operator.eq_ignore_ascii_case(user))
    }

    /// The person's address.
    pub(crate) async fn identify(&self, headers: &HeaderMap) -> Result<String, Refusal> {
        let token = headers
            .get(ASSERTION)
            .and_then(|value| value.to_str().ok())
            .ok_or(Refusal::NotSigned)?;
        let key_id = jsonwebtoken::decode_header(token)
            .ok()
            .and_then(|header| header.kid)
            .ok_or(Refusal::NotSigned)?;
        let claims =
            jsonwebtoken::decode::<Claims>(token, &self.key(&key_id).await?, &self.validation)
                .map_err(|_| Refusal::NotSigned)?
                .claims;
        let is_issued = claims.iat <= jsonwebtoken::get_current_timestamp() + CLOCK_SKEW_SECONDS;
        (is_issued && !claims.email.is_empty())
            .then_some(claims.email)
            .ok_or(Refusal::NotSigned)
    }

    async fn key(&self, id: &str) -> Result<DecodingKey, Refusal> {
        match self.known_key(id, KEYS_ARE_USABLE).await {
            Ok(key) if self.known_key(id, KEYS_ARE_FRESH).await.is_ok() => return Ok(key),
            // Whoever has a usable key does not queue behind a slow fetch.
            Ok(key) => match self.last_fetch.try_lock() {
                Ok(mut last_fetch) => self.renew(&mut last_fetch).await,
                Err(_) => return Ok(key),
            },
            Err(_) => self.renew(&mut *self.last_fetch.lock().await).await,
        }
        self.known_key(id, KEYS_ARE_USABLE).await
    }

    async fn known_key(&self, id: &str, max_age: Duration) -> Result<DecodingKey, Refusal> {
        let keys = self.keys.read().await;
        let (set, _) = keys
            .as_ref()
            .filter(|(_, at)| at.elapsed() < max_age)
            .ok_or(Refusal::NoKeys)?;
        set.find(id)
            .and_then(|key| DecodingKey::from_jwk(key).ok())
            .ok_or(Refusal::NotSigned)
    }

    async fn renew(&self, last_fetch: &mut Option<Instant>) {
        if last_fetch.is_none_or(|at| at.elapsed() >= BETWEEN_FETCHES) {
            match self.fetch().await {
                Ok(set) => *self.keys.write().await = Some((set, Instant::now())),
                Err(error) => tracing::warn!("IAP's keys could not be fetched: {error:#}"),
            }
            *last_fetch = Some(Instant::now());
        }
    }

    async fn fetch(&self) -> Result<JwkSet> {
        Ok(self
            .client
            .get(self.keys_url.clone())
            .send()
            .await?
            .error_for_status()?
            .json()
            .await?)
    }
}
