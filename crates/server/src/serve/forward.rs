//! The routes of the console's own calls, and no others: the same API can also create jobs.
//!
//! Nothing of a request is passed on as it came. Its parts are parsed, and a new one is built from them.

use std::sync::Arc;

use axum::{
    Extension, RequestPartsExt, Router,
    body::{Body, to_bytes},
    extract::{FromRequestParts, Path, Query, RawQuery, State},
    handler::Handler,
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
    routing::{MethodRouter, any, get},
};
use dataflow_console_core::{
    JobKey, ProjectId,
    api::{Call, PARAMETERS, Update, paths},
    job::BucketName,
};
use serde::de::DeserializeOwned;

use super::proxy::{Caller, Proxy};
use crate::{listener, upstream::refusal};

const JOB: &str = "/v1b3/projects/{project}/locations/{region}/jobs/{id}";
const MAX_BODY_BYTES: usize = 1024;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("The console does not use this path.")]
    Path,
    #[error("The console does not use this method here.")]
    Method,
    #[error("The console does not use these parameters here.")]
    Parameters,
    #[error("This console serves only the projects that it was given.")]
    Project,
    #[error("An update is at most {MAX_BODY_BYTES} bytes.")]
    UpdateTooLarge,
    #[error("The update did not come in full.")]
    UpdateCutOff,
    #[error("An update must ask for a pause, resume, drain or cancel, and nothing else.")]
    NotAnAction,
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self {
            Self::Path => StatusCode::NOT_FOUND,
            Self::Method => StatusCode::METHOD_NOT_ALLOWED,
            Self::Parameters | Self::NotAnAction => StatusCode::BAD_REQUEST,
            Self::Project => StatusCode::FORBIDDEN,
            Self::UpdateTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::UpdateCutOff => StatusCode::REQUEST_TIMEOUT,
        };
        refusal(code, &self.to_string())
    }
}

/// An update needs a [`Caller`] among the request's extensions.
pub(crate) fn router<S>(proxy: Arc<Proxy>) -> Router<S> {
    let unknown = any(async || Refusal::Path);
    Router::new()
        .route("/v1b3/projects/{project}/jobs:aggregated", only_get(list))
        .route(JOB, only_get(job).put(update))
        .route(&format!("{JOB}/messages"), only_get(messages))
        .route(&format!("{JOB}/metrics"), only_get(metrics))
        .route("/storage/v1/b/{bucket}", only_get(bucket))
        .route("/v1b3/{*rest}", unknown.clone())
        .route("/storage/{*rest}", unknown)
        .with_state(proxy)
}

/// By itself, axum would answer HEAD by way of GET.
fn only_get<T: 'static>(handler: impl Handler<T, Arc<Proxy>>) -> MethodRouter<Arc<Proxy>> {
    let refuse = async || Refusal::Method;
    get(handler).head(refuse).fallback(refuse)
}

/// What the path names, if the proxy may be used for it.
struct Allowed<T>(T);

async fn segments<T: DeserializeOwned + Send + 'static>(parts: &mut Parts) -> Result<T, Refusal> {
    let Path(segments) = parts.extract::<Path<T>>().await.or(Err(Refusal::Path))?;
    Ok(segments)
}

fn allowed_if<T>(is_allowed: bool, named: T) -> Result<Allowed<T>, Refusal> {
    if is_allowed {
        Ok(Allowed(named))
    } else {
        Err(Refusal::Project)
    }
}

impl FromRequestParts<Arc<Proxy>> for Allowed<ProjectId> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, proxy: &Arc<Proxy>) -> Result<Self, Refusal> {
        let project: String = segments(parts).await?;
        let project = project.parse().or(Err(Refusal::Path))?;
        allowed_if(proxy.allows_project(&project), project)
    }
}

impl FromRequestParts<Arc<Proxy>> for Allowed<JobKey> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, proxy: &Arc<Proxy>) -> Result<Self, Refusal> {
        let (project, region, id): (String, String, String) = segments(parts).await?;
        let project = project.parse().or(Err(Refusal::Path))?;
        match JobKey::new(&project, &region, &id) {
            Some(job) if job.is_addressable() => allowed_if(proxy.allows_project(&project), job),
            _ => Err(Refusal::Path),
        }
    }
}

impl FromRequestParts<Arc<Proxy>> for Allowed<BucketName> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, proxy: &Arc<Proxy>) -> Result<Self, Refusal> {
        let bucket: String = segments(parts).await?;
        let bucket = bucket.parse().or(Err(Refusal::Path))?;
        allowed_if(proxy.allows_bucket(&bucket).await, bucket)
    }
}

/// A query in which every parameter is one that the console sends.
struct Parameters(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Parameters {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let Query(pairs): Query<Vec<(String, String)>> =
            Query::try_from_uri(&parts.uri).or(Err(Refusal::Parameters))?;
        if pairs
            .iter()
            .all(|(name, _)| PARAMETERS.contains(&name.as_str()))
        {
            Ok(Self(pairs))
        } else {
            Err(Refusal::Parameters)
        }
    }
}

impl Parameters {
    fn call(self, path: String) -> Call {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.0)
            .finish();
        Call::get(format!("{path}?{query}"))
    }
}

async fn list(
    State(proxy): State<Arc<Proxy>>,
    Allowed(project): Allowed<ProjectId>,
    parameters: Parameters,
) -> Response {
    proxy.read(&parameters.call(paths::list(&project))).await
}

async fn job(
    State(proxy): State<Arc<Proxy>>,
    Allowed(job): Allowed<JobKey>,
    parameters: Parameters,
) -> Response {
    proxy.read_job(&parameters.call(paths::job(&job))).await
}

async fn messages(
    State(proxy): State<Arc<Proxy>>,
    Allowed(job): Allowed<JobKey>,
    parameters: Parameters,
) -> Response {
    proxy
        .read(&parameters.call(paths::job(&job) + "/messages"))
        .await
}

async fn metrics(
    State(proxy): State<Arc<Proxy>>,
    Allowed(job): Allowed<JobKey>,
    parameters: Parameters,
) -> Response {
    proxy
        .read(&parameters.call(paths::job(&job) + "/metrics"))
        .await
}

async fn bucket(
    State(proxy): State<Arc<Proxy>>,
    Allowed(bucket): Allowed<BucketName>,
    Parameters(pairs): Parameters,
) -> Result<Response, Refusal> {
    if pairs != [("fields".into(), "lifecycle".into())] {
        return Err(Refusal::Parameters);
    }
    Ok(proxy.read(&Call::lifecycle(&bucket)).await)
}

async fn update(
    State(proxy): State<Arc<Proxy>>,
    Extension(caller): Extension<Caller>,
    Allowed(job): Allowed<JobKey>,
    RawQuery(query): RawQuery,
    body: Body,
) -> Result<Response, Refusal> {
    if query.is_some_and(|query| !query.is_empty()) {
        return Err(Refusal::Parameters);
    }
    let body = tokio::time::timeout(listener::PATIENCE, to_bytes(body, MAX_BODY_BYTES))
        .await
        .or(Err(Refusal::UpdateCutOff))?
        .or(Err(Refusal::UpdateTooLarge))?;
    let update: Update = serde_json::from_slice(&body).or(Err(Refusal::NotAnAction))?;
    let action = update.action().ok_or(Refusal::NotAnAction)?;
    Ok(proxy.update(&caller, &job, action).await)
}
