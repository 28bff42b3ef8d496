//! Weighs a job's messages, oldest first, into one finding.

use std::{collections::HashMap, sync::Arc};

use chrono::TimeDelta;

use super::{Cause, Reading, read};
use crate::{
    State, Time,
    inspect::{Importance, LATENESS, Message},
    job::Phase,
    text,
};

/// An error this soon before the state changed can be its cause. Pausing itself takes minutes.
const NEAR: TimeDelta = TimeDelta::minutes(20);
/// Errors spread over longer than this are more likely several work items' that each succeeded in the end.
const RUN_UP: TimeDelta = TimeDelta::hours(2);
/// Errors that still come this long after a fourth failure show that the job ran again.
const WIND_DOWN: TimeDelta = TimeDelta::minutes(5);
const ATTEMPTS: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnosis {
    pub finding: Finding,
    pub repeat: Option<Repeat>,
    /// Messages that could not be read, and so were not weighed.
    pub unreadable: usize,
    /// The job has only just failed, and the message that says why may not be published yet.
    pub(crate) read_again_at: Option<Time>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    /// Errors that led straight up to the pause or the failure.
    Caused(Failure),
    /// An error came this long before, and may have nothing to do with it.
    LastError(Failure, TimeDelta),
    NoError,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub cause: Cause,
    pub trace: Arc<str>,
    pub count: usize,
    pub last: Time,
}

/// The job had paused before, and was resumed.
#[derive(Debug, Clone, PartialEq)]
pub enum Repeat {
    SameCause,
    OtherCause(String),
    NoEarlierCause,
}

impl Repeat {
    pub fn describe(&self) -> String {
        match self {
            Self::SameCause => "Paused again after a resume, with the same cause as before.".into(),
            Self::OtherCause(earlier) => {
                format!("Paused again after a resume, but not for the earlier cause, which was {earlier}")
            }
            Self::NoEarlierCause => {
                "Paused again after a resume. No repeated failures came before the earlier pause.".into()
            }
        }
    }
}

impl Diagnosis {
    /// The cause, if the messages show one.
    pub fn cause(&self) -> Option<&Cause> {
        match &self.finding {
            Finding::Caused(failure) => Some(&failure.cause),
            _ => None,
        }
    }

    pub fn headline(&self) -> String {
        match &self.finding {
            Finding::Caused(failure) => failure.cause.headline.clone(),
            Finding::LastError(failure, before) => {
                format!("Last error {} earlier: {}", text::rough_span(*before), failure.cause.headline)
            }
            Finding::NoError if self.unreadable > 0 => {
                format!("No error seen, but {} could not be read", text::count(self.unreadable, "message"))
            }
            Finding::NoError => "No error in its messages".into(),
        }
    }
}

/// The errors since the job last started or resumed.
#[derive(Debug, Default)]
struct Stretch {
    /// By signature, each with the times of its errors.
    failures: HashMap<String, (Failure, Vec<Time>)>,
    fourth_failure: Option<Time>,
    step: Option<String>,
    hint: Option<Failure>,
}

impl Stretch {
    fn count_since(&self, failure: &Failure, start: Time) -> usize {
        self.failures
            .get(&failure.cause.signature)
            .map_or(0, |(_, times)| times.iter().filter(|time| **time >= start).count())
    }

    /// The failure that best explains an end at `end`: the most frequent near it, or else the last.
    fn leading(&self, end: Time) -> Option<&Failure> {
        let rank = |failure: &Failure| {
            let near = self.count_since(failure, end - NEAR);
            (near > 0 && failure.cause.capacity.is_some(), near, failure.last, failure.count)
        };
        let failures = self.failures.values().map(|(failure, _)| failure);
        let error = failures.max_by_key(|failure| (rank(failure), &failure.cause.signature));
        match (error, &self.hint) {
            (Some(error), Some(hint)) if end - error.last > NEAR && hint.last > error.last => Some(hint),
            (error, hint) => error.or(hint.as_ref()),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Evidence {
    end: Time,
    failed: bool,
    began: Time,
    /// An earlier pause that the browser saw, and that the messages have not reached yet.
    earlier_pause: Option<Time>,
    stretch: Stretch,
    paused_before: bool,
    earlier_cause: Option<Cause>,
    pub unreadable: usize,
}

impl Evidence {
    pub fn new(phase: &Phase, earlier_pause: Option<Time>, service_now: Time) -> Self {
        Self {
            end: phase.since.unwrap_or(service_now),
            failed: phase.state == State::Failed,
            began: service_now,
            earlier_pause,
            stretch: Stretch::default(),
            paused_before: earlier_pause.is_some(),
            earlier_cause: None,
            unreadable: 0,
        }
    }

    pub fn add(&mut self, message: &Message) {
        let time = message.time.unwrap_or(self.end);
        if self.earlier_pause.take_if(|pause| time > *pause).is_some() {
            self.begin_stretch();
        }
        if message.importance != Importance::Error {
            if starts_workers(&message.text) && time < self.end {
                self.begin_stretch();
            }
            return;
        }
        if self.stretch.fourth_failure.is_some_and(|fourth| time - fourth > WIND_DOWN) {
            self.begin_stretch();
        }
        let failure = |cause| Failure { cause, trace: message.text.clone(), count: 1, last: time };
        match read(&message.text) {
            Reading::Summary { fourth_failure, step, hint } => {
                let stretch = &mut self.stretch;
                stretch.fourth_failure = fourth_failure.then_some(time).or(stretch.fourth_failure);
                stretch.step = step.or(stretch.step.take());
                let hint = hint.or_else(|| fourth_failure.then(unexplained)).map(failure);
                stretch.hint = hint.or(stretch.hint.take());
            }
            Reading::Error(cause) => {
                let mut times =
                    self.stretch.failures.remove(&cause.signature).map(|(_, times)| times).unwrap_or_default();
                times.push(time);
                self.stretch
                    .failures
                    .insert(cause.signature.clone(), (Failure { count: times.len(), ..failure(cause) }, times));
            }
        }
    }

    fn begin_stretch(&mut self) {
        let ended = std::mem::take(&mut self.stretch);
        let Some(failure) = ended.leading(ended.fourth_failure.unwrap_or(self.end)) else { return };
        self.paused_before |= ended.fourth_failure.is_some();
        self.earlier_cause =
            (ended.fourth_failure.is_some() || failure.count >= ATTEMPTS).then(|| failure.cause.clone());
    }

    pub fn conclude(mut self) -> Diagnosis {
        if self.earlier_pause.is_some() {
            self.begin_stretch();
        }
        let finding = match self.stretch.leading(self.end).cloned() {
            None => Finding::NoError,
            Some(mut failure) => {
                failure.cause.step = failure.cause.step.or(self.stretch.step.take());
                let before = self.end - failure.last;
                let repeated = self.stretch.count_since(&failure, self.end - RUN_UP) >= ATTEMPTS
                    || self.stretch.fourth_failure.is_some();
                if before <= NEAR && (repeated || self.failed) {
                    Finding::Caused(failure)
                } else {
                    Finding::LastError(failure, before)
                }
            }
        };
        let repeat = (self.paused_before && !self.failed).then(|| match (self.earlier_cause, &finding) {
            (Some(earlier), Finding::Caused(failure)) if earlier.signature == failure.cause.signature => {
                Repeat::SameCause
            }
            (Some(earlier), _) => Repeat::OtherCause(earlier.headline),
            (None, _) => Repeat::NoEarlierCause,
        });
        let is_early = self.failed
            && self.end != self.began
            && self.began < self.end + LATENESS
            && !matches!(finding, Finding::Caused(_));
        Diagnosis { finding, repeat, unreadable: self.unreadable, read_again_at: is_early.then(|| self.end + LATENESS) }
    }
}

/// "Starting 4 workers in europe-west1…": a pause deletes the VMs, so a resume starts new ones.
fn starts_workers(text: &str) -> bool {
    text.starts_with("Starting ") && text.contains(" workers in ")
}

fn unexplained() -> Cause {
    let headline = "Repeated failures, with no worker error in the messages";
    Cause { headline: headline.into(), signature: headline.into(), step: None, capacity: None }
}
