//! Where the token for Dataflow comes from. It goes to the service and nowhere else.

use std::{path::PathBuf, sync::Mutex, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use axum::http::{Extensions, HeaderMap, HeaderValue, header::AUTHORIZATION};
use google_cloud_auth::credentials::{self as google, CacheableResource};

/// With no credentials the library keeps trying the cloud's metadata server, and never gives up by itself.
const TOKEN_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Credentials {
    /// Application Default Credentials, loaded when first needed and again after they fail.
    Default(Mutex<Option<google::Credentials>>),
    TokenFile(PathBuf),
    /// For the simulator.
    None,
}

impl Credentials {
    pub fn new(token_file: Option<PathBuf>) -> Self {
        token_file.map_or(Self::Default(Mutex::default()), Self::TokenFile)
    }

    pub async fn headers(&self) -> Result<HeaderMap> {
        match self {
            Self::None => Ok(HeaderMap::new()),
            Self::TokenFile(path) => {
                let text =
                    std::fs::read_to_string(path).with_context(|| format!("{} could not be read", path.display()))?;
                let token = text.trim().trim_start_matches("Bearer ");
                let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
                ensure!(is_token, "{} must hold one access token and nothing else, as plain ASCII", path.display());
                let mut value = HeaderValue::from_str(&format!("Bearer {token}"))?;
                value.set_sensitive(true);
                Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
            }
            Self::Default(loaded) => default_headers(loaded).await.inspect_err(|_| self.forget()),
        }
    }

    /// The library reads its file once and stops refreshing after an error, so a new login is
    /// only seen by loading it anew.
    pub fn forget(&self) {
        if let Self::Default(loaded) = self {
            *loaded.lock().expect("the lock is never held across a panic") = None;
        }
    }

    /// What to tell a user whose credentials don't work.
    pub fn remedy(&self) -> String {
        match self {
            Self::TokenFile(path) => format!(
                "The access token is missing or has expired. Put a new one into {}, from: gcloud auth print-access-token",
                path.display()
            ),
            _ => "Google credentials are missing or have expired. Create them with: \
                  gcloud auth application-default login"
                .into(),
        }
    }
}

async fn default_headers(loaded: &Mutex<Option<google::Credentials>>) -> Result<HeaderMap> {
    let credentials = match &mut *loaded.lock().expect("the lock is never held across a panic") {
        Some(credentials) => credentials.clone(),
        empty => empty.insert(google::Builder::default().build()?).clone(),
    };
    let headers = tokio::time::timeout(TOKEN_TIMEOUT, credentials.headers(Extensions::new())).await;
    match headers.ok().with_context(|| format!("no token came within {} seconds", TOKEN_TIMEOUT.as_secs()))?? {
        CacheableResource::New { data, .. } => Ok(data),
        CacheableResource::NotModified => bail!("the credentials gave no headers"),
    }
}
