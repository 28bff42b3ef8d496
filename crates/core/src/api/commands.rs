//! Actions as shell commands to copy.

use std::borrow::Cow;

use super::{Service, Update, paths};
use crate::job::{Action, JobKey};

/// The first gcloud that has `pause` and `resume`.
pub const GCLOUD_VERSION: u32 = 580;

pub fn gcloud(action: Action, job: &JobKey) -> String {
    let [id, project, region] = [job.id(), job.project().as_str(), job.region()].map(quote);
    format!(
        "gcloud dataflow jobs {} {id} --project={project} --region={region}",
        action.slug()
    )
}

pub fn curl(action: Action, job: &JobKey) -> String {
    format!(
        "curl -X PUT {} -d {} {}",
        headers("$(gcloud auth print-access-token)"),
        quote(&Update::body(action)),
        address(job)
    )
}

/// It uses curl, because gcloud prints a refusal and still exits with 0.
pub fn script<'a>(action: Action, jobs: impl Iterator<Item = (&'a JobKey, &'a str)>) -> String {
    let (verb, body, headers) = (action.slug(), Update::body(action), headers("$token"));
    let calls: String = jobs
        .map(|(job, name)| format!("{verb} {} {}\n", quote(name), address(job)))
        .collect();
    format!(
        "#!/bin/sh
# Asks Dataflow to {verb} each job in turn, and fails if any request is refused.
# It checks no state, tries no job first and waits for no outcome.
token=$(gcloud auth print-access-token) || exit
status=0
{verb}() {{
  printf '%s: ' \"$1\"
  curl --silent --show-error --fail --output /dev/null -X PUT {headers} -d {} \"$2\" && echo requested || status=1
}}
{calls}exit $status
",
        quote(&body)
    )
}

fn headers(token: &str) -> String {
    format!("-H \"Authorization: Bearer {token}\" -H 'Content-Type: application/json'")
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
