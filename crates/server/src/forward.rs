//! Forwards the console's own calls, and no others: the same API can also create jobs.
//!
//! Nothing of a request is passed on as it came. Its parts are parsed, and a new one is built from them.

use axum::{
    body::{Body, to_bytes},
    http::{Method, StatusCode},
    response::Response,
};
use dataflow_console_core::{Action, JobKey, ProjectId, api::PARAMETERS};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::upstream::{Upstream, refusal};

const MAX_BODY_BYTES: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Update {
    requested_state: String,
}

enum Resource {
    Job(JobKey),
    /// A path that can only be read.
    Other(String),
}

pub async fn forward(
    upstream: &Upstream,
    read_only: bool,
    method: &Method,
    path: &str,
    query: &str,
    body: Body,
) -> Response {
    let Some(resource) = resource(path) else {
        return refusal(StatusCode::NOT_FOUND, "The console does not use this path.");
    };
    match (method, resource) {
        (&Method::GET, Resource::Job(job)) => read(upstream, &job.path(), query).await,
        (&Method::GET, Resource::Other(path)) => read(upstream, &path, query).await,
        (&Method::PUT, Resource::Job(job)) if query.is_empty() => update(upstream, read_only, &job, body).await,
        (&Method::PUT, Resource::Job(_)) => refusal(StatusCode::BAD_REQUEST, "An update takes no parameters."),
        _ => refusal(StatusCode::METHOD_NOT_ALLOWED, "The console does not use this method here."),
    }
}

fn resource(path: &str) -> Option<Resource> {
    let segments =
        path.split('/').map(|segment| percent_decode_str(segment).decode_utf8().ok()).collect::<Option<Vec<_>>>()?;
    let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
    let ["v1b3", "projects", project, rest @ ..] = segments.as_slice() else { return None };
    let project: ProjectId = project.parse().ok()?;
    let job = |region, id| JobKey::new(&project, region, id).filter(JobKey::is_addressable);
    match rest {
        ["jobs:aggregated"] => Some(Resource::Other(project.list_path())),
        ["locations", region, "jobs", id] => job(region, id).map(Resource::Job),
        ["locations", region, "jobs", id, part @ ("messages" | "metrics")] => {
            Some(Resource::Other(format!("{}/{part}", job(region, id)?.path())))
        }
        _ => None,
    }
}

async fn read(upstream: &Upstream, path: &str, query: &str) -> Response {
    let pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
    if pairs.iter().any(|(name, _)| !PARAMETERS.contains(&name.as_ref())) {
        return refusal(
            StatusCode::BAD_REQUEST,
            &format!("The console uses only these parameters: {}.", PARAMETERS.join(", ")),
        );
    }
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    upstream.call(&format!("{path}?{query}"), None).await
}

async fn update(upstream: &Upstream, read_only: bool, job: &JobKey, body: Body) -> Response {
    let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, &format!("An update is at most {MAX_BODY_BYTES} bytes."));
    };
    let wanted = serde_json::from_slice::<Update>(&body).ok();
    let is_wanted = |action: &Action| {
        wanted.as_ref().is_some_and(|update| update.requested_state == action.requested_state().api_name())
    };
    let Some(action) = Action::ALL.into_iter().find(is_wanted) else {
        return refusal(
            StatusCode::BAD_REQUEST,
            "An update must ask for a pause, resume, drain or cancel, and nothing else.",
        );
    };
    let mut log = UpdateLog { job, action, status: None };
    let response = match read_only {
        true => refusal(StatusCode::FORBIDDEN, "This console is read-only."),
        false => upstream.call(&job.path(), Some(action.request_body())).await,
    };
    log.status = Some(response.status());
    response
}

/// Writes its line when dropped, so that an update is logged even if the browser leaves before the reply.
struct UpdateLog<'a> {
    job: &'a JobKey,
    action: Action,
    status: Option<StatusCode>,
}

impl Drop for UpdateLog<'_> {
    fn drop(&mut self) {
        let status = self.status.as_ref().map_or("unknown", StatusCode::as_str);
        tracing::info!(job = %self.job, requested_state = %self.action.requested_state().api_name(), %status, "update");
    }
}
