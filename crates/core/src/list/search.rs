//! The search box: plain words, qualifiers such as `label:`, and pasted addresses.

use itertools::Itertools;
use memchr::memmem::Finder;

use crate::{
    job::{Family, Job, State, links::JobReference},
    text::{clip, fold},
};

const MAX_TERMS: usize = 20;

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
    causes: Vec<String>,
    labels: Vec<Label>,
    regions: Vec<String>,
    projects: Vec<String>,
    pipelines: Vec<String>,
    states: Vec<String>,
    pub pasted: Vec<JobReference>,
    /// Why this search can match nothing.
    pub complaint: Option<String>,
    /// A qualifier with no value. It is ignored, as its value may be about to be typed.
    pub unfinished: Option<String>,
}

/// What a job's match depends on, beyond its row of the list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Needs {
    pub details: bool,
    pub cause: bool,
}

/// Splits at white space, except between quotes that open a term or a qualifier's value.
fn terms(text: &str) -> Vec<String> {
    let (mut terms, mut term, mut closer) = (Vec::new(), String::new(), None);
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
            .to_owned()
    });
    trimmed.filter(|term| !term.is_empty()).collect()
}

impl Search {
    pub fn parse(text: &str) -> Self {
        let (mut search, terms) = (Self::default(), terms(text));
        if terms.len() > MAX_TERMS {
            return Self {
                complaint: Some(format!("A search can have at most {MAX_TERMS} words.")),
                ..search
            };
        }
        let mut terms = terms.into_iter();
        while let Some(typed) = terms.next() {
            let term = fold(&typed);
            let qualified = term.split_once(':').filter(|(name, _)| {
                [
                    "cause", "label", "region", "project", "pipeline", "state", "status",
                ]
                .contains(name)
            });
            match (qualified, JobReference::parse(&typed)) {
                // People type a space after the colon.
                (Some((name, "")), _) => {
                    search.qualify(name, &fold(&terms.next().unwrap_or_default()))
                }
                (Some((name, value)), _) => search.qualify(name, value),
                (None, Some(job)) => search.pasted.push(job),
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
            && !State::KNOWN
                .iter()
                .any(|state| state.short_name().eq_ignore_ascii_case(&name))
        {
            let examples = "paused, running, failed, done, cancelled, live or ended";
            self.complaint = Some(format!(
                "“{}” is not a state. Try {examples}.",
                clip(value, 40)
            ));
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

    pub(super) fn matcher(&self, words_match_causes: bool) -> Matcher<'_> {
        Matcher {
            search: self,
            finders: self.words.iter().map(Finder::new).collect(),
            words_match_causes,
        }
    }
}

pub(super) struct Matcher<'a> {
    search: &'a Search,
    finders: Vec<Finder<'a>>,
    words_match_causes: bool,
}

impl Matcher<'_> {
    /// `None` if the job's row alone rules it out.
    pub fn needs(&self, job: &Job) -> Option<Needs> {
        let (search, state) = (self.search, job.state());
        let one_of = |choices: &[String], fits: &dyn Fn(&str) -> bool| {
            choices.is_empty() || choices.iter().any(|choice| fits(choice))
        };
        // `europe` covers `europe-west1`, but `europe-west1` must not cover `europe-west12`.
        let in_region = |wanted: &str| {
            job.key
                .region()
                .strip_prefix(wanted)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        let in_state = |wanted: &str| {
            state.short_name().eq_ignore_ascii_case(wanted)
                || wanted == if state.is_live() { "live" } else { "ended" }
        };
        let fits = (search.complaint.is_none() || !search.states.is_empty())
            && (search.pasted.is_empty()
                || search.pasted.iter().any(|pasted| pasted.matches(&job.key)))
            && one_of(&search.projects, &|wanted| {
                wanted == job.key.project().as_str()
            })
            && one_of(&search.regions, &in_region)
            && one_of(&search.states, &in_state)
            && one_of(&search.pipelines, &|wanted| {
                Family::of(&job.key, wanted) == job.family
            });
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
    pub fn matches(&self, job: &Job) -> bool {
        let cause = job
            .cause()
            .map(|cause| fold(&cause.headline))
            .unwrap_or_default();
        let accelerators = job
            .details()
            .filter(|_| job.state().is_live())
            .map_or(&[][..], |details| &details.accelerators);
        let has_word = |word: &String| {
            (self.words_match_causes && cause.contains(word))
                || accelerators.iter().any(|kind| kind.matches(word))
        };
        let has_label = |wanted: &Label| {
            let mut labels = job
                .details()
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
