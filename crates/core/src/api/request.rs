//! The calls that the console makes.

use chrono::SecondsFormat;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use crate::{
    cause::Importance,
    job::{Action, BucketName, JobKey, ProjectId, encode},
    time::Time,
};

/// Every query parameter that the console sends to Dataflow. A proxy forwards no other.
pub const PARAMETERS: [&str; 7] = [
    "fields",
    "filter",
    "minimumImportance",
    "pageSize",
    "pageToken",
    "startTime",
    "view",
];

const SUMMARY: &str = "id,projectId,name,type,location,currentState,currentStateTime,createTime,startTime,\
    jobMetadata/sdkVersion/versionDisplayName";
const ENVIRONMENT: &str =
    "environment(serviceOptions,experiments,shuffleMode,tempStoragePrefix,sdkPipelineOptions)";

/// Rises with each request, so it also tells which of two replies is newer.
pub type RequestId = u64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, enum_map::Enum)]
pub enum Service {
    Dataflow,
    Storage,
}

impl Service {
    pub fn endpoint(self) -> &'static str {
        match self {
            Self::Dataflow => "https://dataflow.googleapis.com/",
            Self::Storage => "https://storage.googleapis.com/",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Method {
    Get,
    /// With its JSON body.
    Put(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub service: Service,
    pub method: Method,
    /// The path and the query, relative to the service's endpoint or to the page.
    pub target: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub id: RequestId,
    pub call: Call,
}

/// The whole body of an update.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Update {
    requested_state: String,
}

impl Update {
    pub fn body(action: Action) -> String {
        serde_json::to_string(&Self {
            requested_state: action.requested_state().api_name(),
        })
        .unwrap_or_default()
    }

    pub fn action(&self) -> Option<Action> {
        Action::iter().find(|action| action.requested_state().api_name() == self.requested_state)
    }
}

pub mod paths {
    use super::{JobKey, ProjectId, encode};

    /// The list that covers every region.
    pub fn list(project: &ProjectId) -> String {
        format!("v1b3/projects/{}/jobs:aggregated", encode(project.as_str()))
    }

    pub fn job(job: &JobKey) -> String {
        format!(
            "v1b3/projects/{}/locations/{}/jobs/{}",
            encode(job.project().as_str()),
            job.region(),
            encode(job.id())
        )
    }
}

impl Call {
    pub fn update(job: &JobKey, action: Action) -> Self {
        Self {
            service: Service::Dataflow,
            method: Method::Put(Update::body(action)),
            target: paths::job(job),
        }
    }

    pub fn get(target: String) -> Self {
        Self {
            service: Service::Dataflow,
            method: Method::Get,
            target,
        }
    }

    pub fn lifecycle(bucket: &BucketName) -> Self {
        Self {
            service: Service::Storage,
            method: Method::Get,
            target: format!("storage/v1/b/{bucket}?fields=lifecycle"),
        }
    }

    pub fn is_list(&self) -> bool {
        self.target.contains("/jobs:aggregated")
    }

    fn with(mut self, name: &str, value: Option<&str>) -> Self {
        self.target
            .extend(value.map(|value| format!("&{name}={}", encode(value))));
        self
    }

    /// `src/boot.js` asks for the first page by the same address, before this code has loaded.
    pub(crate) fn list(project: &ProjectId, size: usize, token: Option<&str>) -> Self {
        let fields = format!("nextPageToken,failedLocation,jobs({SUMMARY})");
        Self::get(format!(
            "{}?filter=ALL&pageSize={size}&fields={fields}",
            paths::list(project)
        ))
        .with("pageToken", token)
    }

    fn job(job: &JobKey, more_fields: &str) -> Self {
        Self::get(format!(
            "{}?fields={SUMMARY},requestedState,pausable{more_fields}",
            paths::job(job)
        ))
    }

    pub(crate) fn status(job: &JobKey) -> Self {
        Self::job(job, "")
    }

    pub(crate) fn stages(job: &JobKey) -> Self {
        Self::job(job, ",stageStates")
    }

    pub(crate) fn details(job: &JobKey, full_view: bool) -> Self {
        Self::job(
            job,
            &format!(",labels,{ENVIRONMENT},pipelineDescription/displayData"),
        )
        .with("view", full_view.then_some("JOB_VIEW_ALL"))
    }

    pub(crate) fn stage_steps(job: &JobKey) -> Self {
        let fields = "pipelineDescription/executionPipelineStage(name,componentTransform/userName)";
        Self::get(format!(
            "{}?view=JOB_VIEW_DESCRIPTION&fields={fields}",
            paths::job(job)
        ))
    }

    pub(crate) fn metrics(job: &JobKey) -> Self {
        Self::get(format!(
            "{}/metrics?fields=metrics(name,scalar)",
            paths::job(job)
        ))
    }

    pub(crate) fn messages(
        job: &JobKey,
        least: Importance,
        since: Option<Time>,
        size: usize,
        token: Option<&str>,
    ) -> Self {
        let (path, least) = (paths::job(job), least.api_name());
        Self::get(format!("{path}/messages?minimumImportance={least}&pageSize={size}&fields=nextPageToken,jobMessages"))
            .with("startTime", since.map(|time| time.to_rfc3339_opts(SecondsFormat::Micros, true)).as_deref())
            .with("pageToken", token)
    }
}
