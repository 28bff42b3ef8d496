//! Actions as shell commands to copy.

use crate::{Action, JobKey};

const ENDPOINT: &str = "https://dataflow.googleapis.com";

pub fn gcloud(action: Action, job: &JobKey) -> String {
    let [id, project, region] = [job.id(), job.project().as_str(), job.region()].map(quote);
    format!("gcloud dataflow jobs {} {id} --project={project} --region={region}", action.slug())
}

pub fn curl(action: Action, job: &JobKey) -> String {
    let headers = r#"-H "Authorization: Bearer $(gcloud auth print-access-token)" -H 'Content-Type: application/json'"#;
    format!(
        "curl -X PUT {headers} -d {} {}",
        quote(&action.request_body()),
        quote(&format!("{ENDPOINT}/{}", job.path()))
    )
}

/// Names are left out, as even a comment could be broken out of.
pub fn script<'a>(action: Action, jobs: impl Iterator<Item = &'a JobKey>) -> String {
    let header =
        "#!/bin/sh\n# Sends the requests in turn. It checks no state, tries no job first and waits for no outcome.\n";
    jobs.fold(header.to_owned(), |script, job| script + &gcloud(action, job) + "\n")
}

fn quote(word: &str) -> String {
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:/".contains(&byte)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
