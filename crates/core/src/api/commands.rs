//! Actions as shell commands to copy.

use std::borrow::Cow;

use super::{Service, Update, paths};
use crate::job::{Action, JobKey};

/// The first gcloud that has `pause` and `resume`.
pub const GCLOUD_VERSION: u32 = 580;
const HEADERS: &str = r#"-H "Authorization: Bearer $(gcloud auth print-access-token)" -H 'Content-Type: application/json'"#;

pub fn gcloud(action: Action, job: &JobKey) -> String {
    let [id, project, region] = [job.id(), job.project().as_str(), job.region()].map(quote);
    format!("gcloud dataflow jobs {action} {id} --project={project} --region={region}")
}

pub fn curl(action: Action, job: &JobKey) -> String {
    format!(
        "curl -X PUT {HEADERS} -d {} {}",
        quote(&Update::body(action)),
        address(job)
    )
}

fn address(job: &JobKey) -> String {
    quote(&format!(
        "{}{}",
        Service::Dataflow.endpoint(),
        paths::job(job)
    ))
    .into()
}

/// As one word of a POSIX shell. Control characters would act on the terminal that it is pasted into.
pub fn quote(word: &str) -> Cow<'_, str> {
    match word.contains(char::is_control) {
        true => quote(&word.replace(char::is_control, " "))
            .into_owned()
            .into(),
        false => shlex::try_quote(word).unwrap_or_default(),
    }
}
