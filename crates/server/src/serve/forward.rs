//! Forwards the console's own calls, and no others: the same API can also create jobs.
//!
//! Nothing of a request is passed on as it came. Its parts are parsed, and a new one is built from them.

use std::collections::HashSet;

use axum::{
    body::{Body, to_bytes},
    http::{Method, StatusCode},
    response::Response,
};
use dataflow_console_core::{
    JobKey, ProjectId,
    api::{self, Call, MAX_REPLY_BYTES, PARAMETERS, Update, paths},
    job::BucketName,
};
use percent_encoding::percent_decode_str;
use tokio::sync::{Mutex, RwLock};

use super::update_log::UpdateLog;
use crate::{
    listener,
    upstream::{Upstream, refusal},
};

const MAX_BODY_BYTES: usize = 1024;

pub struct Caller {
    /// Known only behind IAP.
    pub user: Option<String>,
    /// Why they may change nothing.
    pub read_only: Option<&'static str>,
}

enum Resource {
    List(ProjectId),
    Job(JobKey),
    PartOfJob(JobKey, &'static str),
    Bucket(BucketName),
}

/// What a shared account may be used for, whatever else it can reach.
struct Confines {
    projects: Vec<ProjectId>,
    /// A bucket's name says nothing of its project, so these are the ones that the projects' jobs were seen to use.
    buckets: Mutex<HashSet<BucketName>>,
}

pub struct Proxy {
    upstream: Upstream,
    confines: Option<Confines>,
    /// Each update in flight holds this for reading.
    updates: RwLock<()>,
}

impl Resource {
    fn parse(path: &str) -> Option<Self> {
        let segments = path
            .split('/')
            .map(|segment| percent_decode_str(segment).decode_utf8().ok())
            .collect::<Option<Vec<_>>>()?;
        let job = |project: &str, region, id| {
            JobKey::new(&project.parse().ok()?, region, id).filter(JobKey::is_addressable)
        };
        Some(
            match segments.iter().map(AsRef::as_ref).collect::<Vec<&str>>()[..] {
                ["v1b3", "projects", project, "jobs:aggregated"] => {
                    Self::List(project.parse().ok()?)
                }
                ["v1b3", "projects", project, "locations", region, "jobs", id] => {
                    Self::Job(job(project, region, id)?)
                }
                [
                    "v1b3",
                    "projects",
                    project,
                    "locations",
                    region,
                    "jobs",
                    id,
                    "messages",
                ] => Self::PartOfJob(job(project, region, id)?, "messages"),
                [
                    "v1b3",
                    "projects",
                    project,
                    "locations",
                    region,
                    "jobs",
                    id,
                    "metrics",
                ] => Self::PartOfJob(job(project, region, id)?, "metrics"),
                ["storage", "v1", "b", bucket] => Self::Bucket(bucket.parse().ok()?),
                _ => return None,
            },
        )
    }

    /// `None` if the query has a parameter that the console does not send.
    fn read(&self, query: &str) -> Option<Call> {
        let pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
        let path = match self {
            Self::List(project) => paths::list(project),
            Self::Job(job) => paths::job(job),
            Self::PartOfJob(job, part) => format!("{}/{part}", paths::job(job)),
            Self::Bucket(bucket) => {
                return (pairs == [("fields".into(), "lifecycle".into())])
                    .then(|| Call::lifecycle(bucket));
            }
        };
        let is_allowed = pairs
            .iter()
            .all(|(name, _)| PARAMETERS.contains(&name.as_ref()));
        is_allowed.then(|| {
            Call::get(format!(
                "{path}?{}",
                form_urlencoded::Serializer::new(String::new())
                    .extend_pairs(pairs)
                    .finish()
            ))
        })
    }
}

impl Confines {
    async fn admit(&self, resource: &Resource) -> bool {
        match resource {
            Resource::List(project) => self.projects.contains(project),
            Resource::Job(job) | Resource::PartOfJob(job, _) => {
                self.projects.contains(job.project())
            }
            Resource::Bucket(bucket) => self.buckets.lock().await.contains(bucket),
        }
    }

    async fn note_buckets(&self, job: Response) -> Response {
        let (parts, body) = job.into_parts();
        let Ok(body) = to_bytes(body, MAX_REPLY_BYTES).await else {
            return refusal(
                StatusCode::BAD_GATEWAY,
                "The job's description was cut off, or too large.",
            );
        };
        self.buckets
            .lock()
            .await
            .extend(api::buckets_of_job(&String::from_utf8_lossy(&body)).unwrap_or_default());
        Response::from_parts(parts, body.into())
    }
}

impl Proxy {
    pub fn new(upstream: Upstream, only_projects: Option<Vec<ProjectId>>) -> Self {
        let confines = only_projects.map(|projects| Confines {
            projects,
            buckets: Mutex::default(),
        });
        Self {
            upstream,
            confines,
            updates: RwLock::default(),
        }
    }

    pub async fn forward(
        &self,
        caller: &Caller,
        method: &Method,
        path: &str,
        query: &str,
        body: Body,
    ) -> Response {
        let Some(resource) = Resource::parse(path) else {
            return refusal(StatusCode::NOT_FOUND, "The console does not use this path.");
        };
        if let Some(confines) = &self.confines
            && !confines.admit(&resource).await
        {
            return refusal(
                StatusCode::FORBIDDEN,
                "This console serves only the projects that it was given.",
            );
        }
        match (method, &resource) {
            (&Method::GET, _) => self.read(&resource, query).await,
            (&Method::PUT, Resource::Job(job)) if query.is_empty() => {
                self.update(caller, job, body).await
            }
            (&Method::PUT, Resource::Job(_)) => {
                refusal(StatusCode::BAD_REQUEST, "An update takes no parameters.")
            }
            _ => refusal(
                StatusCode::METHOD_NOT_ALLOWED,
                "The console does not use this method here.",
            ),
        }
    }

    async fn read(&self, resource: &Resource, query: &str) -> Response {
        let Some(call) = resource.read(query) else {
            return refusal(
                StatusCode::BAD_REQUEST,
                "The console does not use these parameters here.",
            );
        };
        let response = self.upstream.call(&call).await;
        match (&self.confines, resource) {
            (Some(confines), Resource::Job(_)) => confines.note_buckets(response).await,
            _ => response,
        }
    }

    async fn update(&self, caller: &Caller, job: &JobKey, body: Body) -> Response {
        let body =
            match tokio::time::timeout(listener::PATIENCE, to_bytes(body, MAX_BODY_BYTES)).await {
                Ok(Ok(body)) => body,
                Ok(Err(_)) => {
                    return refusal(
                        StatusCode::PAYLOAD_TOO_LARGE,
                        &format!("An update is at most {MAX_BODY_BYTES} bytes."),
                    );
                }
                Err(_) => {
                    return refusal(
                        StatusCode::REQUEST_TIMEOUT,
                        "The update did not come in full.",
                    );
                }
            };
        let Some(action) = serde_json::from_slice::<Update>(&body)
            .ok()
            .and_then(|update| update.action())
        else {
            return refusal(
                StatusCode::BAD_REQUEST,
                "An update must ask for a pause, resume, drain or cancel, and nothing else.",
            );
        };
        let _in_flight = self.updates.read().await;
        let mut log = UpdateLog {
            user: caller.user.as_deref(),
            job,
            action,
            status: None,
        };
        let response = match caller.read_only {
            Some(why) => refusal(StatusCode::FORBIDDEN, why),
            None => self.upstream.call(&Call::update(job, action)).await,
        };
        log.status = Some(response.status());
        response
    }

    pub async fn finish_updates(&self) {
        // Held until the program ends, so that no other update begins.
        std::mem::forget(self.updates.write().await);
    }
}
