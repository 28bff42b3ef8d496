//! Addresses of jobs: in Google's console, in this one, and as people paste them.

use itertools::Itertools;

use super::{JobKey, ProjectId, encode};
use crate::mistake::Mistake;

const GOOGLE: &str = "https://console.cloud.google.com";

/// The job's page at Google, which opens on its graph.
pub fn graph(job: &JobKey) -> String {
    format!(
        "{GOOGLE}/dataflow/jobs/{}/{}?project={}",
        job.region(),
        encode(job.id()),
        encode(job.project().as_str())
    )
}

pub fn worker_logs(job: &JobKey) -> String {
    logs(
        job,
        &format!(
            r#"resource.type="dataflow_step" resource.labels.job_id="{}""#,
            quoted_id(job)
        ),
    )
}

/// It knows who changed the job.
pub fn audit_log(job: &JobKey) -> String {
    let source =
        r#"logName:"cloudaudit.googleapis.com" protoPayload.serviceName="dataflow.googleapis.com""#;
    logs(job, &format!(r#"{source} "{}""#, quoted_id(job)))
}

fn quoted_id(job: &JobKey) -> String {
    job.id().replace('"', "\\\"")
}

fn logs(job: &JobKey, query: &str) -> String {
    format!(
        "{GOOGLE}/logs/query;query={};duration=P30D?project={}",
        encode(query),
        encode(job.project().as_str())
    )
}

/// The query that opens a job's page in this console.
pub fn job_page(job: &JobKey) -> String {
    format!("?job={}", encode_readably(&job.to_string()))
}

/// The query and fragment that show exactly these jobs in this console.
pub fn job_set<'a>(jobs: impl Iterator<Item = &'a JobKey> + Clone) -> String {
    let projects = jobs
        .clone()
        .map(JobKey::project)
        .unique()
        .map(|project| encode_readably(project.as_str()));
    format!(
        "?{}&{}",
        projects
            .map(|project| format!("project={project}"))
            .join("&"),
        job_set_ending(jobs)
    )
}

/// The jobs go in the fragment, because servers refuse a request line as long as a large set. A sign-in page
/// may drop the fragment, and `linked` then keeps the link from meaning "all jobs".
pub fn job_set_ending<'a>(jobs: impl Iterator<Item = &'a JobKey> + Clone) -> String {
    format!(
        "linked={}#jobs={}",
        jobs.clone().count(),
        jobs.map(|job| encode_readably(&job.to_string())).join(",")
    )
}

/// The jobs of such a link, with commas between them. `None` for any other text.
pub fn in_job_set(link: &str) -> Option<Result<&str, Mistake>> {
    let link = strip_wrapping(link);
    let (address, jobs) = link.split_once("#jobs=").unwrap_or((link, ""));
    let (_, query) = address.split_once('?')?;
    let count = jobs.split(',').filter(|job| !job.is_empty()).count();
    match form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "linked") {
        Some((_, linked)) if linked != count.to_string() => Some(Err(Mistake::LinkLostJobs)),
        _ => (count > 0).then_some(Ok(jobs)),
    }
}

/// Leaves slashes and colons as they are.
pub fn encode_readably(text: &str) -> String {
    encode(text)
        .to_string()
        .replace("%2F", "/")
        .replace("%3A", ":")
}

/// A job as a pasted text names it, which may leave out its project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JobReference {
    pub project: Option<ProjectId>,
    pub region: Option<String>,
    pub id: String,
}

impl JobReference {
    /// Reads an address from Google's console or this one, `projects/P/locations/R/jobs/ID`, or `P/R/ID`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = strip_wrapping(text);
        let (path, query) = text
            .split('#')
            .next()
            .map(|text| text.split_once('?').unwrap_or((text, "")))?;
        let parameter = |wanted: &str| {
            form_urlencoded::parse(query.as_bytes())
                .find(|(name, _)| name == wanted)
                .map(|(_, value)| value)
        };
        if let Some(key) = parameter("job") {
            return key.parse().ok().map(Self::of);
        }
        let segments: Vec<&str> = path
            .split('/')
            .map(|segment| segment.split(';').next().unwrap_or_default())
            .collect();
        let (project, region, id) =
            (0..segments.len()).find_map(|start| match segments[start..] {
                ["projects", project, "locations", region, "jobs", id, ..] => {
                    Some((Some(project.into()), region, id))
                }
                [
                    "dataflow",
                    "jobsDetail",
                    "locations",
                    region,
                    "jobs",
                    id,
                    ..,
                ]
                | ["dataflow", "jobs", region, id, ..] => Some((parameter("project"), region, id)),
                [project, region, id] | [project, region, id, ""] if start == 0 => {
                    Some((Some(project.into()), region, id))
                }
                _ => None,
            })?;
        let project = project
            .map(|project| project.replace("%3A", ":").parse())
            .transpose()
            .ok()?;
        JobKey::are_valid_parts(&region.to_ascii_lowercase(), id).then(|| Self {
            project,
            region: Some(region.to_ascii_lowercase()),
            id: id.into(),
        })
    }

    /// Like [`Self::parse`], but a job's id alone will do.
    pub fn parse_or_id(text: &str) -> Option<Self> {
        let id = strip_wrapping(text);
        Self::parse(text).or_else(|| {
            JobKey::are_valid_parts("", id).then(|| Self {
                project: None,
                region: None,
                id: id.into(),
            })
        })
    }

    fn of(key: JobKey) -> Self {
        Self {
            project: Some(key.project().clone()),
            region: Some(key.region().into()),
            id: key.id().into(),
        }
    }

    /// `None` if it leaves something out.
    pub fn key(&self) -> Option<JobKey> {
        JobKey::new(self.project.as_ref()?, self.region.as_ref()?, &self.id)
    }

    pub fn matches(&self, key: &JobKey) -> bool {
        self.id == key.id()
            && self
                .project
                .as_ref()
                .is_none_or(|project| project == key.project())
            && self
                .region
                .as_ref()
                .is_none_or(|region| region == key.region())
    }
}

/// Without what a chat program or a sentence puts around an address: `<address|label>`, quotes, a full stop.
fn strip_wrapping(text: &str) -> &str {
    let text = text
        .trim()
        .trim_end_matches([',', '.', ';'])
        .trim_matches(['<', '>', '"', '\'', '`', '(', ')']);
    text.split('|')
        .next()
        .unwrap_or_default()
        .trim_end_matches([',', '.'])
}
