//! What went wrong with a call or with `config.json`, and what to do about it.

use super::{Describe, count, list};
use crate::{
    api::{ConfigMistake, MAX_REPLY_BYTES, REPLY_TIMEOUT},
    console::Notice,
    job::ProjectId,
    known::{Fault, Problem},
    mistake::MAX_PROJECTS,
    read::Place,
};

impl Describe for Problem {
    fn describe(&self) -> String {
        let quota_project = self
            .quota_project
            .as_deref()
            .unwrap_or("of your credentials");
        let cause = match self.fault {
            Fault::Proxy => return self.message.clone(),
            Fault::SignInExpired => return "Your sign-in has expired.".into(),
            Fault::ApiDisabled => {
                return format!(
                    "The Dataflow API is disabled in the quota project {quota_project}."
                );
            }
            Fault::QuotaProjectDenied => {
                return format!("You may not use the quota project {quota_project}.");
            }
            Fault::ScopeDeclined => {
                return "Your sign-in did not grant access to Google Cloud.".into();
            }
            Fault::NoProxy => "Nothing at this address forwards the call to Google",
            Fault::Permission => "Permission denied",
            Fault::NotFound => "Not found",
            Fault::Quota => "The API quota is used up",
            Fault::Rejected => "Dataflow refused the request",
            Fault::Unavailable => "Dataflow is unavailable",
            Fault::Unreachable => "The network or the console's server can't be reached",
            Fault::TimedOut => &format!("No reply came in {} seconds", REPLY_TIMEOUT.as_secs()),
            Fault::Unreadable => "The reply was cut off or unreadable",
            Fault::TooLarge => &format!(
                "The reply is over the limit of {} MB",
                MAX_REPLY_BYTES >> 20
            ),
            Fault::TooManyJobs => "There are more jobs than the console can look at",
            Fault::EndlessPages => "Dataflow's pages never end, so this may be incomplete",
        };
        match self.message.trim_end_matches('.') {
            "" => format!("{cause}."),
            message => format!("{cause}: {message}."),
        }
    }
}

/// The cause of a failed read, and what the user can do about it.
pub fn explain(problem: &Problem, project: &(impl std::fmt::Display + ?Sized)) -> String {
    let quota_project = problem.quota_project.as_deref().unwrap_or("QUOTA_PROJECT");
    let advice = match problem.fault {
        Fault::SignInExpired => "Sign in again to go on.",
        Fault::NoProxy => "Serve this page behind its proxy, or with dataflow-console serve.",
        Fault::Permission => &format!(
            "Check the spelling of {project}, and that you have roles/dataflow.viewer on it."
        ),
        Fault::ApiDisabled => &format!(
            "Choose a project that has it with --quota-project, or enable it with: \
                 gcloud services enable dataflow.googleapis.com --project={quota_project}"
        ),
        Fault::QuotaProjectDenied => {
            "Choose another with --quota-project, or ask for roles/serviceusage.serviceUsageConsumer on it."
        }
        Fault::ScopeDeclined => {
            "Sign in again, and allow the cloud-platform scope when Google asks."
        }
        Fault::NotFound | Fault::Rejected => &format!("Check the spelling of {project}."),
        Fault::Unreachable => "Check the connection.",
        _ => return problem.describe(),
    };
    format!("{} {advice}", problem.describe())
}

/// Like [`explain`], for a read of one job.
pub fn explain_for_job(problem: &Problem, project: &ProjectId) -> String {
    match problem.fault {
        Fault::NotFound => {
            format!(
                "{} Check the spelling and the region. Ended jobs are removed after 30 days.",
                problem.describe()
            )
        }
        _ => explain(problem, project),
    }
}

/// The cause and the next step of a refused update.
pub(super) fn explain_refusal(problem: &Problem, project: &ProjectId) -> String {
    match problem.fault {
        Fault::Permission => {
            format!(
                "{} Changing a job needs roles/dataflow.developer on {project}.",
                problem.describe()
            )
        }
        Fault::NotFound | Fault::Rejected => problem.describe(),
        _ => explain(problem, project),
    }
}

impl Describe for Notice {
    fn describe(&self) -> String {
        match self {
            Self::ListFailed { projects, problem } => {
                let projects = list(projects, MAX_PROJECTS);
                format!("Could not read {projects}. {}", explain(problem, &projects))
            }
            Self::HistoryFailed {
                project,
                problem,
                may_hide_paused,
            } => {
                let risk = if *may_hide_paused {
                    ", and may include paused ones"
                } else {
                    ""
                };
                format!(
                    "Older jobs of {project} could not be read{risk}. {}",
                    explain(problem, project)
                )
            }
            Self::UnreadableJobs {
                project,
                count: jobs,
            } => format!(
                "The list of {project} is incomplete: {} came in a form that the console can't read. Look in Google's console.",
                count(*jobs, "job")
            ),
            Self::RegionsFailed { projects, regions } => {
                format!(
                    "The list of {} is incomplete: {} did not answer.",
                    list(projects, MAX_PROJECTS),
                    regions.join(", ")
                )
            }
            Self::SignInExpired => Problem::from(Fault::SignInExpired).describe(),
        }
    }
}

impl Describe for Place {
    fn describe(&self) -> String {
        match &self.region {
            Some(region) => format!("{} in {region}", self.project),
            None => self.project.to_string(),
        }
    }
}

impl Describe for ConfigMistake {
    fn describe(&self) -> String {
        let mistake = match self {
            // The file is not to blame, and the lists will meet the same refusal.
            Self::Unread(problem)
                if matches!(problem.fault, Fault::Proxy | Fault::SignInExpired) =>
            {
                return problem.describe();
            }
            Self::Unread(problem) => {
                return format!("config.json could not be read. {}", problem.describe());
            }
            Self::Utf16 => "It is saved as UTF-16. Save it as UTF-8.".into(),
            Self::Empty => "It is empty. Write {} in it, or delete it.".into(),
            Self::Comment { line } => {
                format!("Line {line} has a comment, which JSON does not allow.")
            }
            Self::Quotes { line } => format!("Line {line} needs straight double quotes."),
            Self::Syntax(error) => format!("It is not a JSON object: {error}."),
            Self::UnknownKey(key) => {
                format!("“{key}”: Unknown key. The keys are projects, banner and readOnly.")
            }
            Self::NotAFlag(key) => format!("“{key}”: Expected true or false, without quotes."),
            Self::NotText(key) => format!("“{key}”: Expected text in quotes."),
            Self::NotAList => r#"“projects”: Expected a list of ids, like ["my-project"]."#.into(),
            Self::Projects(mistake) => format!("“projects”: {mistake}"),
        };
        format!("config.json: {mistake}")
    }
}
