//! The calls that the console makes.

use chrono::SecondsFormat;

use crate::{Action, JobKey, ProjectId, Time, job::encode};

/// Every query parameter that the console sends. A proxy forwards no other.
pub const PARAMETERS: [&str; 7] =
    ["fields", "filter", "minimumImportance", "pageSize", "pageToken", "startTime", "view"];

const SUMMARY: &str = "id,name,type,location,currentState,currentStateTime,createTime,startTime";
const SDK: &str = "jobMetadata/sdkVersion/versionDisplayName";
const STATUS: &str = "requestedState,pausable";
const ENVIRONMENT: &str = "environment(serviceOptions,experiments,shuffleMode,tempStoragePrefix,sdkPipelineOptions)";

/// Rises with each request, so it also tells which of two replies is newer.
pub type RequestId = u64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub id: RequestId,
    /// Relative to the page.
    pub url: String,
    /// The JSON body of a PUT. A request without one is a GET.
    pub body: Option<String>,
}

impl Request {
    pub(crate) fn update(id: RequestId, job: &JobKey, action: Action) -> Self {
        Self { id, url: job.path(), body: Some(action.request_body()) }
    }
}

/// The address of a read.
pub(crate) struct Url(pub String);

impl Url {
    fn with(self, name: &str, value: Option<&str>) -> Self {
        Self(match value {
            Some(value) => format!("{}&{name}={}", self.0, encode(value)),
            None => self.0,
        })
    }

    /// `src/boot.js` asks for the first page by the same address, before this code has loaded.
    pub fn list(project: &ProjectId, size: usize, token: Option<&str>) -> Self {
        let fields = format!("nextPageToken,failedLocation,jobs({SUMMARY},{SDK})");
        Self(format!("{}?filter=ALL&pageSize={size}&fields={fields}", project.list_path())).with("pageToken", token)
    }

    pub fn status(job: &JobKey) -> Self {
        Self(format!("{}?fields={SUMMARY},{SDK},{STATUS}", job.path()))
    }

    pub fn stages(job: &JobKey) -> Self {
        Self(Self::status(job).0 + ",stageStates")
    }

    pub fn details(job: &JobKey, full_view: bool) -> Self {
        Self(format!("{},labels,{ENVIRONMENT}", Self::status(job).0)).with("view", full_view.then_some("JOB_VIEW_ALL"))
    }

    pub fn stage_steps(job: &JobKey) -> Self {
        let fields = "pipelineDescription/executionPipelineStage(name,componentTransform/userName)";
        Self(format!("{}?view=JOB_VIEW_DESCRIPTION&fields={fields}", job.path()))
    }

    pub fn metrics(job: &JobKey) -> Self {
        Self(format!("{}/metrics?fields=metrics(name,scalar)", job.path()))
    }

    pub fn messages(job: &JobKey, importance: &str, since: Option<Time>, token: Option<&str>) -> Self {
        Self(format!(
            "{}/messages?minimumImportance={importance}&pageSize=1000&fields=nextPageToken,jobMessages",
            job.path()
        ))
        .with("startTime", since.map(|time| time.to_rfc3339_opts(SecondsFormat::Micros, true)).as_deref())
        .with("pageToken", token)
    }
}
