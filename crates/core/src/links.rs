//! Addresses in Google's own console.

use crate::{JobKey, job::encode};

const CONSOLE: &str = "https://console.cloud.google.com";

/// The job's page at Google, which opens on its graph.
pub fn job(job: &JobKey) -> String {
    format!("{CONSOLE}/dataflow/jobs/{}/{}?project={}", job.region(), encode(job.id()), encode(job.project().as_str()))
}

pub fn worker_logs(job: &JobKey) -> String {
    let query = format!(r#"resource.type="dataflow_step" resource.labels.job_id="{}""#, job.id().replace('"', "\\\""));
    format!("{CONSOLE}/logs/query;query={};duration=P30D?project={}", encode(&query), encode(job.project().as_str()))
}

/// The job that a pasted address points at: one from Google's console, in its present or its older
/// form, or one from this console.
pub fn pasted_job(address: &str) -> Option<JobKey> {
    let (path, query) = address.split('#').next()?.split_once('?')?;
    let parameter = |wanted: &str| {
        form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == wanted).map(|(_, value)| value)
    };
    if let Some(key) = parameter("job") {
        return key.parse().ok();
    }
    let (_, place) = path.split_once("/dataflow/jobs")?;
    let mut segments = place.split(['/', ';']).filter(|segment| !["", "Detail", "locations", "jobs"].contains(segment));
    let (region, id) = (segments.next()?, segments.next()?);
    JobKey::new(&parameter("project")?.parse().ok()?, region, id)
}
