//! Makes a browser's calls with the program's credentials.

use std::collections::HashSet;

use axum::{body::to_bytes, http::StatusCode, response::Response};
use dataflow_console_core::{
    Action, JobKey, ProjectId,
    api::{self, Call, MAX_REPLY_BYTES},
    job::BucketName,
};
use tokio::sync::{Mutex, RwLock};

use super::update_log::UpdateLog;
use crate::upstream::{Upstream, refusal};

#[derive(Clone)]
pub(crate) struct Caller {
    /// Known only behind IAP.
    pub user: Option<String>,
    /// Why they may change nothing.
    pub read_only: Option<&'static str>,
}

/// What a shared account may be used for, whatever else it can reach.
struct Allowlist {
    projects: Vec<ProjectId>,
    /// A bucket's name says nothing of its project, so these are the ones that the projects' jobs were seen to use.
    buckets: Mutex<HashSet<BucketName>>,
}

pub(crate) struct Proxy {
    upstream: Upstream,
    allowlist: Option<Allowlist>,
    /// Each update in flight holds this for reading.
    updates: RwLock<()>,
}

impl Proxy {
    pub(crate) fn new(upstream: Upstream, only_projects: Option<Vec<ProjectId>>) -> Self {
        let allowlist = only_projects.map(|projects| Allowlist {
            projects,
            buckets: Mutex::default(),
        });
        Self {
            upstream,
            allowlist,
            updates: RwLock::default(),
        }
    }

    pub(crate) fn allows_project(&self, project: &ProjectId) -> bool {
        self.allowlist
            .as_ref()
            .is_none_or(|allowlist| allowlist.projects.contains(project))
    }

    pub(crate) async fn allows_bucket(&self, bucket: &BucketName) -> bool {
        match &self.allowlist {
            Some(allowlist) => allowlist.buckets.lock().await.contains(bucket),
            None => true,
        }
    }

    pub(crate) async fn read(&self, call: &Call) -> Response {
        self.upstream.call(call).await
    }

    /// The buckets that the job names are allowed from then on.
    pub(crate) async fn read_job(&self, call: &Call) -> Response {
        let response = self.read(call).await;
        let Some(allowlist) = &self.allowlist else {
            return response;
        };
        let (parts, body) = response.into_parts();
        let Ok(body) = to_bytes(body, MAX_REPLY_BYTES).await else {
            return refusal(
                StatusCode::BAD_GATEWAY,
                "The job's description was cut off, or too large.",
            );
        };
        let buckets = api::buckets_of_job(&String::from_utf8_lossy(&body)).unwrap_or_default();
        allowlist.buckets.lock().await.extend(buckets);
        Response::from_parts(parts, body.into())
    }

    pub(crate) async fn update(&self, caller: &Caller, job: &JobKey, action: Action) -> Response {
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

    pub(crate) async fn finish_updates(&self) {
        // Held until the program ends, so that no other update begins.
        std::mem::forget(self.updates.write().await);
    }
}
