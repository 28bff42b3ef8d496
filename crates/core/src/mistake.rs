//! What can be wrong with text that a person typed or pasted.

use strum::VariantNames;

use crate::text::clip;

pub const MAX_PROJECTS: usize = 100;
pub const MAX_SEARCH_TERMS: usize = 20;
const PAUSE_RANGE: &str = "A job can stay paused from 1h to 7d (168h).";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    #[error("“{}” is not a project id. An id has letters, digits and hyphens, like my-project-123.", clip(.0, 60))]
    NotAProject(String),
    #[error(
        "“{}” looks like a project's name. Its id has no spaces, like my-project-123, and several ids take commas between them.",
        clip(.0, 60)
    )]
    ProjectName(String),
    #[error("The console shows at most {MAX_PROJECTS} projects at once.")]
    TooManyProjects,
    #[error("“{}” does not name a job. The form is PROJECT/REGION/ID.", clip(.0, 80))]
    NotAJob(String),
    #[error("{name}={} is not understood. It can be: {}.", clip(.value, 40), .choices.join(", "))]
    NotAChoice {
        name: String,
        value: String,
        choices: &'static [&'static str],
    },
    #[error("expires={} is not a time like 2030-01-31T09:00:00Z.", clip(.0, 40))]
    NotATime(String),
    #[error("cause={} is not a cause that the console linked to.", clip(.0, 40))]
    NotACause(String),
    #[error("This link has lost jobs, which signing in can cause. Open the link again.")]
    LinkLostJobs,
    #[error("A search can have at most {MAX_SEARCH_TERMS} words.")]
    SearchTooLong,
    #[error("“{}” is not a state. Try paused, running, failed, done, cancelled, live or ended.", clip(.0, 40))]
    NotAState(String),
    #[error("{0} is out of range. {PAUSE_RANGE}")]
    PauseOutOfRange(String),
    #[error("Give whole hours or whole days, such as 36h or 2d. {PAUSE_RANGE}")]
    NotAPauseDuration,
}

/// Reads the value of an address's parameter as one of an enum's variants.
pub fn choose<T: std::str::FromStr + VariantNames>(name: &str, value: &str) -> Result<T, Mistake> {
    let choice = value.trim().to_ascii_lowercase().parse();
    choice.map_err(|_| not_a_choice(name, value, T::VARIANTS))
}

/// Reads the value of a parameter that is off or on, by its words for the two.
pub(crate) fn is_on(
    name: &str,
    value: &str,
    words: &'static [&'static str; 2],
) -> Result<bool, Mistake> {
    let place = words
        .iter()
        .position(|word| word.eq_ignore_ascii_case(value.trim()));
    place
        .map(|place| place == 1)
        .ok_or_else(|| not_a_choice(name, value, words))
}

fn not_a_choice(name: &str, value: &str, choices: &'static [&'static str]) -> Mistake {
    Mistake::NotAChoice {
        name: name.into(),
        value: value.into(),
        choices,
    }
}
