//! The search box: plain words, and `label:`, `region:`, `project:` and `state:`.

use crate::{Job, JobKey, State, job::STATES, links, text::clip};

const QUALIFIERS: [&str; 4] = ["label:", "region:", "project:", "state:"];
const MAX_TERMS: usize = 20;

/// Every word and label must match. Regions, projects and states are each alternatives.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Search {
    words: Vec<String>,
    labels: Vec<(String, Option<String>)>,
    regions: Vec<String>,
    projects: Vec<String>,
    states: Vec<String>,
    /// The job whose address was pasted.
    pub pasted: Option<JobKey>,
    /// Why this search can match nothing.
    pub complaint: Option<String>,
}

impl Search {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let as_key = || text.parse().ok().filter(|_| !text.contains("//"));
        if let Some(job) = links::pasted_job(text).or_else(as_key) {
            return Self { pasted: Some(job), ..Self::default() };
        }
        let mut search = Self::default();
        let text = text.to_ascii_lowercase().replace(['"', '\''], "");
        let mut terms = text.split_whitespace();
        if terms.clone().count() > MAX_TERMS {
            return Self { complaint: Some(format!("A search can have at most {MAX_TERMS} words.")), ..search };
        }
        while let Some(term) = terms.next() {
            let Some(qualifier) = QUALIFIERS.into_iter().find(|qualifier| term.starts_with(qualifier)) else {
                search.words.push(term.into());
                continue;
            };
            // People type a space after the colon.
            let value = Some(&term[qualifier.len()..]).filter(|value| !value.is_empty()).or_else(|| terms.next());
            for value in value.unwrap_or_default().split(',').filter(|value| !value.is_empty()) {
                search.qualify(qualifier, value);
            }
        }
        search
    }

    fn qualify(&mut self, qualifier: &str, value: &str) {
        match qualifier {
            "label:" => self.labels.push(match value.split_once(['=', ':']) {
                Some((key, value)) => (key.into(), Some(value.into())),
                None => (value.into(), None),
            }),
            "region:" => self.regions.push(value.into()),
            "project:" => self.projects.push(value.trim_start_matches("projects/").into()),
            _ => {
                let name = value.trim_start_matches("job_state_").replace("canceled", "cancelled");
                let is_known = ["live", "ended"].contains(&name.as_str())
                    || STATES.iter().any(|(state, ..)| is_named(state, &name));
                if !is_known {
                    let examples = "paused, running, failed, done, cancelled, live or ended";
                    self.complaint = Some(format!("“{}” is not a state. Try {examples}.", clip(value, 40)));
                }
                self.states.push(name);
            }
        }
    }

    /// `None` if it depends on labels that have not been read.
    pub fn matches(&self, job: &Job) -> Option<bool> {
        if let Some(pasted) = &self.pasted {
            return Some(job.key == *pasted);
        }
        let (project, region, state) = (job.key.project().as_str(), job.key.region(), job.state());
        let one_of = |choices: &[String], fits: &dyn Fn(&str) -> bool| {
            choices.is_empty() || choices.iter().any(|choice| fits(choice))
        };
        // `europe` covers `europe-west1`, but `europe-west1` must not cover `europe-west12`.
        let in_region =
            |wanted: &str| region.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
        let in_state =
            |wanted: &str| is_named(state, wanted) || wanted == if state.is_live() { "live" } else { "ended" };
        let has_word =
            |word: &String| [job.name(), job.key.id(), region, project].iter().any(|text| contains(text, word));
        let fits = (self.complaint.is_none() || !self.states.is_empty())
            && one_of(&self.projects, &|wanted| wanted == project)
            && one_of(&self.regions, &in_region)
            && one_of(&self.states, &in_state)
            && self.words.iter().all(has_word);
        if !fits || self.labels.is_empty() {
            return Some(fits);
        }
        let labels = &job.details()?.labels;
        let has = |(wanted_key, wanted): &(String, Option<String>)| {
            let mut values = labels.iter().filter(|(key, _)| key.eq_ignore_ascii_case(wanted_key));
            values.any(|(_, value)| wanted.as_ref().is_none_or(|wanted| value.eq_ignore_ascii_case(wanted)))
        };
        Some(self.labels.iter().all(has))
    }
}

fn is_named(state: &State, name: &str) -> bool {
    state.api_name().strip_prefix("JOB_STATE_").is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// Runs 100,000 times a keystroke on short texts, where setting up `str::contains` costs more than the search.
fn contains(text: &str, lowercase: &str) -> bool {
    let (text, word) = (text.as_bytes(), lowercase.as_bytes());
    let mut start = 0;
    while start + word.len() <= text.len() {
        // Setting this bit folds the case of a letter, and at worst lets another byte through to the full check.
        if text[start] | 0x20 == word[0] | 0x20 && text[start..start + word.len()].eq_ignore_ascii_case(word) {
            return true;
        }
        start += 1;
    }
    false
}
