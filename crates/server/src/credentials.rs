//! Where the token for Google's APIs comes from. It goes to them and nowhere else.

use std::{
    env,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use anyhow::{Context, anyhow};
use axum::http::{Extensions, HeaderMap, HeaderValue, header::AUTHORIZATION};
use google_cloud_auth::credentials::{self as google, CacheableResource};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use crate::text_file;

/// With no credentials the library keeps trying the cloud's metadata server, and never gives up by itself.
/// And `gcloud auth print-access-token > file` leaves the file empty while it runs.
const PATIENCE: Duration = Duration::from_secs(5);
/// A file names a source that exists, but which may be slow.
const PATIENCE_WITH_FILE: Duration = Duration::from_secs(15);
const GCLOUDS_FILE: &str = "application_default_credentials.json";

#[derive(Debug)]
pub(crate) enum Credentials {
    /// Application Default Credentials, loaded when first needed and again after they fail.
    Default(Mutex<Loaded>),
    TokenFile(PathBuf),
    /// For the simulator.
    None,
}

#[derive(Debug, Default)]
pub(crate) struct Loaded {
    credentials: Option<(google::Credentials, Instant)>,
    has_worked: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum NoToken {
    /// Signing in again would help.
    #[error(transparent)]
    Dead(anyhow::Error),
    #[error(transparent)]
    Offline(anyhow::Error),
}

impl Credentials {
    pub(crate) fn new(token_file: Option<PathBuf>) -> Self {
        token_file.map_or(Self::Default(Mutex::default()), Self::TokenFile)
    }

    pub(crate) async fn headers(&self) -> Result<HeaderMap, NoToken> {
        let asked = Instant::now();
        match self {
            Self::None => Ok(HeaderMap::new()),
            Self::TokenFile(path) => file_headers(path).await.map_err(NoToken::Dead),
            Self::Default(loaded) => default_headers(loaded)
                .await
                .inspect_err(|_| self.forget(asked + PATIENCE)),
        }
    }

    /// The library reads its file once and stops refreshing after an error, so a new token is only had by
    /// loading it anew. Credentials loaded since the call that failed are not to blame.
    pub(crate) fn forget(&self, failed_call: Instant) {
        if let Self::Default(loaded) = self {
            lock(loaded)
                .credentials
                .take_if(|(_, since)| *since <= failed_call);
        }
    }

    /// What to tell a user whose credentials don't work.
    pub(crate) fn remedy(&self) -> String {
        match self {
            Self::TokenFile(path) => format!(
                "The access token is missing or has expired. Put a new one into {}, from: gcloud auth print-access-token",
                name_of(path)
            ),
            _ => "Google credentials are missing or have expired. Create them with: gcloud auth application-default login".into(),
        }
    }
}

fn name_of(token_file: &Path) -> String {
    text_file::name_of_secret(token_file, "--access-token-file")
}

fn lock(loaded: &Mutex<Loaded>) -> MutexGuard<'_, Loaded> {
    loaded
        .lock()
        .expect("the lock is never held across a panic")
}

async fn file_headers(path: &Path) -> anyhow::Result<HeaderMap> {
    let give_up = Instant::now() + PATIENCE;
    let text = loop {
        match text_file::read(path)
            .with_context(|| format!("{} could not be read", name_of(path)))?
        {
            text if text.trim().is_empty() && Instant::now() < give_up => {
                sleep(Duration::from_millis(100)).await
            }
            text => break text,
        }
    };
    let token = text.trim().trim_start_matches("Bearer ");
    let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    anyhow::ensure!(
        is_token,
        "{} must hold one access token and nothing else",
        name_of(path)
    );
    let mut value = HeaderValue::from_str(&format!("Bearer {token}"))?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
}

async fn default_headers(loaded: &Mutex<Loaded>) -> Result<HeaderMap, NoToken> {
    let credentials = match &mut lock(loaded).credentials {
        Some((credentials, _)) => credentials.clone(),
        empty => {
            let built = load().map_err(NoToken::Dead)?;
            empty.insert((built, Instant::now())).0.clone()
        }
    };
    let patience = if has_credentials_file() {
        PATIENCE_WITH_FILE
    } else {
        PATIENCE
    };
    let (error, may_pass) = match timeout(patience, credentials.headers(Extensions::new())).await {
        Ok(Ok(CacheableResource::New { data, .. })) => {
            lock(loaded).has_worked = true;
            return Ok(data);
        }
        Ok(Ok(CacheableResource::NotModified)) => {
            (anyhow!("the credentials gave no headers"), false)
        }
        Ok(Err(error)) => {
            let is_transient = error.is_transient();
            (error.into(), is_transient)
        }
        Err(_) => (
            anyhow!("no token came within {} seconds", patience.as_secs()),
            true,
        ),
    };
    // With no file the library was trying the metadata server, which most machines don't have.
    Err(
        if may_pass && (lock(loaded).has_worked || has_credentials_file()) {
            NoToken::Offline(error)
        } else {
            NoToken::Dead(error)
        },
    )
}

/// The library does not know that `CLOUDSDK_CONFIG` moves gcloud's file, and would take an older identity.
fn load() -> anyhow::Result<google::Credentials> {
    let Some(file) = moved_file() else {
        return Ok(google::Builder::default().build()?);
    };
    let text =
        text_file::read(&file).with_context(|| format!("{} could not be read", file.display()))?;
    let json: Value =
        serde_json::from_str(&text).with_context(|| format!("{} is not JSON", file.display()))?;
    Ok(match json["type"].as_str().unwrap_or_default() {
        "authorized_user" => google::user_account::Builder::new(json).build()?,
        "impersonated_service_account" => google::impersonated::Builder::new(json).build()?,
        "external_account" => google::external_account::Builder::new(json).build()?,
        "external_account_authorized_user" => {
            google::external_account_authorized_user::Builder::new(json).build()?
        }
        _ => anyhow::bail!(
            "{} is not of a type that gcloud writes. Name it in GOOGLE_APPLICATION_CREDENTIALS",
            file.display()
        ),
    })
}

fn moved_file() -> Option<PathBuf> {
    if env::var_os("GOOGLE_APPLICATION_CREDENTIALS").is_some() {
        return None;
    }
    let folder = env::var_os("CLOUDSDK_CONFIG").filter(|folder| !folder.is_empty())?;
    let file = Path::new(&folder).join(GCLOUDS_FILE);
    // With neither file, the library asks the machine for its own account.
    (file.exists() || has_usual_file()).then_some(file)
}

fn has_usual_file() -> bool {
    let folder = if cfg!(windows) {
        env::var_os("APPDATA").map(PathBuf::from)
    } else {
        env::home_dir().map(|home| home.join(".config"))
    };
    folder.is_some_and(|folder| folder.join("gcloud").join(GCLOUDS_FILE).exists())
}

fn has_credentials_file() -> bool {
    env::var_os("GOOGLE_APPLICATION_CREDENTIALS").is_some()
        || moved_file().is_some()
        || has_usual_file()
}
