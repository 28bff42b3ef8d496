//! The one search grammar: plain words, qualifiers such as `label:`, and pasted addresses.

use itertools::Itertools;
use memchr::memmem::Finder;

use crate::{
    job::{Job, ProjectId, State, links::JobReference},
    mistake::{MAX_SEARCH_TERMS, Mistake},
    text::fold,
};

const QUALIFIERS: [&str; 8] = [
    "cause", "label", "name", "region", "project", "pipeline", "state", "status",
];

#[derive(Debug, Clone, PartialEq)]
struct Label {
    key: String,
    /// Alternatives. With none, any value will do.
    values: Vec<String>,
}

/// Every word, cause and label must match. The rest are each a set of alternatives.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Search {
    words: Vec<String>,
    names: Vec<String>,
    causes: Vec<String>,
    labels: Vec<Label>,
    regions: Vec<String>,
    projects: Vec<String>,
    pipelines: Vec<String>,
    states: Vec<String>,
    pub pasted: Vec<JobReference>,
    /// Why this search can match nothing.
    pub mistake: Option<Mistake>,
    /// A qualifier with no value. It is ignored, as its value may be about to be typed.
    pub unfinished: Option<String>,
}

/// What a job's match depends on, beyond its row of the list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub details: bool,
    pub cause: bool,
}

/// Splits at white space, except between quotes that open a term or a qualifier's value.
fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    let mut term = String::new();
    let mut closer = None;
    for c in text.chars() {
        let may_open = closer.is_none() && (term.is_empty() || term.ends_with([':', '=', ',']));
        match c {
            _ if closer == Some(c) => closer = None,
            '"' | '\'' if may_open => closer = Some(c),
            '“' if may_open => closer = Some('”'),
            _ if c.is_whitespace() && closer.is_none() => terms.push(std::mem::take(&mut term)),
            _ => term.push(c),
        }
    }
    terms.push(term);
    let trimmed = terms.iter().map(|term| {
        term.split_whitespace()
            .join(" ")
            .trim_end_matches([',', '.', ';'])
            .trim_matches('`')
            .to_owned()
    });
    trimmed.filter(|term| !term.is_empty()).collect()
}

/// A whole id, like `2027-01-04_03_00_00-42`. Several are alternatives, which words are not.
fn is_job_id(term: &str) -> bool {
    let form = "0000-00-00_00_00_00-0";
    let fits = |(byte, wanted): (u8, u8)| {
        if wanted == b'0' {
            byte.is_ascii_digit()
        } else {
            byte == wanted
        }
    };
    term.len() > form.len() + 10 && term.bytes().zip(form.bytes()).all(fits)
}

impl Search {
    pub fn parse(text: &str) -> Self {
        let mut search = Self::default();
        let terms = terms(text);
        if terms.len() > MAX_SEARCH_TERMS {
            search.mistake = Some(Mistake::SearchTooLong);
            return search;
        }
        let mut terms = terms.into_iter();
        while let Some(typed) = terms.next() {
            let term = fold(&typed);
            let qualified = term
                .split_once(':')
                .filter(|(name, _)| QUALIFIERS.contains(name));
            let pasted = if is_job_id(&term) {
                JobReference::parse_or_id(&typed)
            } else {
                JobReference::parse(&typed)
            };
            match (qualified, pasted) {
                // People type a space after the colon.
                (Some((name, "")), _) => {
                    search.qualify(name, &fold(&terms.next().unwrap_or_default()))
                }
                (Some((name, value)), _) => search.qualify(name, value),
                (None, Some(job)) => search.pasted.push(job),
                // As gcloud's filters and Google's console write a label.
                (None, None) if term.contains('=') && !term.contains([' ', '/', '?']) => {
                    search.qualify("label", term.trim_start_matches("labels."))
                }
                (None, None) => search.words.push(term.into()),
            }
        }
        search
    }

    fn qualify(&mut self, qualifier: &str, value: &str) {
        let values = value
            .split(',')
            .map(str::trim)
            .filter(|value| !value.is_empty());
        match qualifier {
            _ if values.clone().next().is_none() => self.unfinished = Some(qualifier.into()),
            "name" => self.names.push(value.into()),
            "cause" => self.causes.push(value.into()),
            "label" => {
                let first_new = self.labels.len();
                for value in values {
                    match (
                        value.split_once(['=', ':']),
                        self.labels[first_new..].last_mut(),
                    ) {
                        (Some((key, value)), _) => self.labels.push(Label {
                            key: key.into(),
                            values: vec![value.into()],
                        }),
                        (None, Some(label)) if !label.values.is_empty() => {
                            label.values.push(value.into())
                        }
                        (None, _) => self.labels.push(Label {
                            key: value.into(),
                            values: Vec::new(),
                        }),
                    }
                }
            }
            "region" => self.regions.extend(values.map(String::from)),
            "project" => self
                .projects
                .extend(values.map(|value| value.trim_start_matches("projects/").into())),
            "pipeline" => self.pipelines.extend(values.map(String::from)),
            _ => values.for_each(|value| self.add_state(value)),
        }
    }

    fn add_state(&mut self, value: &str) {
        let name = value
            .trim_start_matches("job_state_")
            .replace("canceled", "cancelled");
        if !["live", "ended"].contains(&name.as_str())
            && name.to_ascii_uppercase().parse::<State>().is_err()
        {
            self.mistake = Some(Mistake::NotAState(value.into()));
        }
        self.states.push(name);
    }

    /// It asks for nothing, and so matches every job.
    pub fn is_empty(&self) -> bool {
        *self
            == Self {
                unfinished: self.unfinished.clone(),
                ..Self::default()
            }
    }

    pub fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    pub fn has_words(&self) -> bool {
        !self.words.is_empty()
    }

    pub fn has_causes(&self) -> bool {
        !self.causes.is_empty()
    }

    /// Whether a job of this project could match, in this region or with `None` in any.
    pub(crate) fn could_match_in(&self, project: &ProjectId, region: Option<&str>) -> bool {
        // `europe` covers `europe-west1`, but `europe-west1` must not cover `europe-west12`.
        let covers = |wanted: &str| {
            region.is_none_or(|region| {
                region
                    .strip_prefix(wanted)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
            })
        };
        one_of(&self.projects, |wanted| wanted == project.as_str()) && one_of(&self.regions, covers)
    }

    pub(crate) fn matcher(&self, words_match_causes: bool) -> Matcher<'_> {
        Matcher {
            search: self,
            finders: self.words.iter().map(Finder::new).collect(),
            words_match_causes,
        }
    }
}

fn one_of(choices: &[String], fits: impl Fn(&str) -> bool) -> bool {
    choices.is_empty() || choices.iter().any(|choice| fits(choice))
}

pub(crate) struct Matcher<'a> {
    search: &'a Search,
    finders: Vec<Finder<'a>>,
    words_match_causes: bool,
}

impl Matcher<'_> {
    /// `None` if the job's row alone rules it out.
    pub(crate) fn needs(&self, job: &Job) -> Option<Needs> {
        let search = self.search;
        let state = job.state();
        let in_state = |wanted: &str| {
            state.short_name().eq_ignore_ascii_case(wanted)
                || wanted == if state.is_live() { "live" } else { "ended" }
        };
        let fits = (search.mistake.is_none() || !search.states.is_empty())
            && (search.pasted.is_empty()
                || search.pasted.iter().any(|pasted| pasted.matches(&job.key)))
            && search.could_match_in(job.key.project(), Some(job.key.region()))
            && one_of(&search.states, in_state)
            && one_of(&search.pipelines, |wanted| job.is_run_of(wanted))
            && search
                .names
                .iter()
                .all(|part| fold(job.name()).contains(part));
        let may_have_cause = matches!(state, State::Paused | State::Pausing | State::Failed);
        if !fits || (search.has_causes() && !may_have_cause) {
            return None;
        }
        let has_other_words = self.words_not_in_row(job).next().is_some();
        let cause_may_have_them = has_other_words && may_have_cause && self.words_match_causes;
        let accelerator_may_have_them = has_other_words && state.is_live();
        (!has_other_words || cause_may_have_them || accelerator_may_have_them).then_some(Needs {
            details: search.has_labels() || accelerator_may_have_them,
            cause: search.has_causes() || cause_may_have_them,
        })
    }

    fn words_not_in_row<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = &'a String> {
        let words = self.search.words.iter().zip(&self.finders);
        words
            .filter(|(_, finder)| finder.find(job.search_text.as_bytes()).is_none())
            .map(|(word, _)| word)
    }

    /// Whether what has been read of a job that has [`Self::needs`] makes it a match.
    pub(crate) fn matches(&self, job: &Job) -> bool {
        let cause = job
            .cause()
            .map(|cause| fold(&cause.headline))
            .unwrap_or_default();
        let accelerators = match job.details().value() {
            Some(details) if job.state().is_live() => details.accelerators.as_slice(),
            _ => &[],
        };
        let has_word = |word: &String| {
            (self.words_match_causes && cause.contains(word))
                || accelerators.iter().any(|kind| kind.matches(word))
        };
        let has_label = |wanted: &Label| {
            let mut labels = job
                .details()
                .value()
                .into_iter()
                .flat_map(|details| &details.labels);
            labels.any(|(key, value)| {
                fold(key) == wanted.key
                    && (wanted.values.is_empty()
                        || wanted.values.iter().any(|wanted| fold(value) == *wanted))
            })
        };
        self.search.causes.iter().all(|text| cause.contains(text))
            && self.search.labels.iter().all(has_label)
            && self.words_not_in_row(job).all(has_word)
    }
}
