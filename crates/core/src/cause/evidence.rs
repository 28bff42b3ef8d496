//! Weighs a job's messages, oldest first, into a [`Diagnosis`].

use std::collections::{HashMap, VecDeque};

use chrono::TimeDelta;

use super::{
    Cause, CauseGroup, Diagnosis, Failure, Finding, Importance, Message, Reading, Repeat, read,
};
use crate::time::Time;

/// Four like errors that came this close together outweigh any others.
const BURST: TimeDelta = TimeDelta::hours(1);
/// Without Dataflow's word for it, errors count as the cause only if the job paused or failed within this time of
/// the last. Otherwise the error is only reported.
const AFTERMATH: TimeDelta = TimeDelta::hours(2);
/// A stage that fails is logged as finished. An operation later than this shows that the job went on.
const WIND_DOWN: TimeDelta = TimeDelta::minutes(5);

/// The change of state that is to be explained.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ending {
    pub at: Time,
    pub is_failure: bool,
    /// An earlier pause that the console saw, whose errors are not this one's.
    pub earlier_pause: Option<Time>,
}

/// The errors since the job last started or resumed.
#[derive(Debug, Default)]
struct Stretch {
    /// Each with the times of its last few errors.
    failures: HashMap<CauseGroup, (Failure, VecDeque<Time>)>,
    last_errors: VecDeque<CauseGroup>,
    /// What the service's summary settled on. Errors after it are stragglers.
    verdict: Option<Failure>,
    last_progress: Option<Time>,
}

impl Stretch {
    fn add_error(&mut self, failure: Failure) {
        let group = failure.cause.group;
        let (count, mut times) = self
            .failures
            .remove(&group)
            .map_or_else(Default::default, |(known, times)| (known.count, times));
        push_recent(&mut times, failure.last);
        push_recent(&mut self.last_errors, group);
        self.failures.insert(
            group,
            (
                Failure {
                    count: count + 1,
                    ..failure
                },
                times,
            ),
        );
    }

    fn is_burst(&self, failure: &Failure) -> bool {
        let times = self
            .failures
            .get(&failure.cause.group)
            .map(|(_, times)| times);
        times.is_some_and(|times| {
            times.len() == Failure::ATTEMPTS && failure.last - times[0] <= BURST
        })
    }

    fn was_overcome(&self, failure: &Failure) -> bool {
        self.last_progress
            .is_some_and(|progress| progress - failure.last > WIND_DOWN)
    }

    /// The most frequent of the last few errors, where a shortage of machines or a burst counts for more.
    fn leading(&self) -> Option<&Failure> {
        let latest = self
            .failures
            .values()
            .map(|(failure, _)| failure.last)
            .max()?;
        self.failures
            .values()
            .map(|(failure, _)| failure)
            .max_by_key(|failure| {
                let among_last = self
                    .last_errors
                    .iter()
                    .filter(|group| **group == failure.cause.group)
                    .count();
                let is_recent = among_last > 0 || latest - failure.last <= WIND_DOWN;
                let is_weighty =
                    is_recent && (failure.cause.shortage.is_some() || self.is_burst(failure));
                (is_weighty, among_last, failure.last, failure.cause.group)
            })
    }

    fn add_summary(&mut self, summary: super::Summary, message: &Message, time: Time) {
        let as_failure = |cause| Failure {
            cause,
            trace: message.text.clone(),
            count: 1,
            last: time,
            is_confirmed: false,
        };
        let verdict = match summary.root_cause {
            Some(cause) => Some(
                self.failures
                    .get(&cause.group)
                    .map_or_else(|| as_failure(cause), |(seen, _)| seen.clone()),
            ),
            None if summary.is_fourth_failure => Some(
                self.leading()
                    .cloned()
                    .unwrap_or_else(|| as_failure(unexplained())),
            ),
            None => None,
        };
        if let Some(mut failure) = verdict {
            failure.is_confirmed = summary.is_fourth_failure;
            failure.cause.step = failure.cause.step.or(summary.step);
            self.last_progress = None;
            self.verdict = Some(failure);
        }
    }

    fn conclude(&self, ending: Ending) -> Finding {
        // The summary may be published before the errors that it sums up.
        let is_explained = |verdict: &&Failure| {
            verdict.cause.group != unexplained().group || self.failures.is_empty()
        };
        if let Some(verdict) = self
            .verdict
            .as_ref()
            .filter(is_explained)
            .filter(|verdict| !self.was_overcome(verdict))
        {
            return Finding::Caused(verdict.clone());
        }
        let Some(failure) = self.leading().cloned() else {
            return Finding::NoError;
        };
        // One work item's four failures need not be alike, and can be hours apart.
        let may_be_one_item = self.last_errors.len() == Failure::ATTEMPTS;
        let last = self
            .failures
            .values()
            .map(|(other, _)| other)
            .max_by_key(|other| other.last)
            .unwrap_or(&failure);
        let led_up_to_it = ending.at - last.last <= AFTERMATH && !self.was_overcome(last);
        let before = ending.at - failure.last;
        let is_confirmed = self
            .verdict
            .as_ref()
            .is_some_and(|verdict| !self.was_overcome(verdict));
        let is_likely = (ending.is_failure || may_be_one_item) && led_up_to_it;
        match is_confirmed || is_likely {
            true => Finding::Caused(Failure {
                is_confirmed,
                ..failure
            }),
            false => Finding::LastError(failure, before),
        }
    }
}

fn push_recent<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == Failure::ATTEMPTS {
        recent.pop_front();
    }
    recent.push_back(item);
}

#[derive(Debug)]
pub(crate) struct Evidence {
    ending: Ending,
    stretch: Stretch,
    has_paused_before: bool,
    earlier_cause: Option<Cause>,
    workers_started: Option<Time>,
    pub unreadable: usize,
}

impl Evidence {
    pub(crate) fn new(ending: Ending) -> Self {
        Self {
            ending,
            stretch: Stretch::default(),
            has_paused_before: ending.earlier_pause.is_some(),
            earlier_cause: None,
            workers_started: None,
            unreadable: 0,
        }
    }

    pub(crate) fn add(&mut self, message: &Message) {
        let (time, text) = (message.time.unwrap_or(self.ending.at), &*message.text);
        if let Some(pause) = self.ending.earlier_pause.take_if(|pause| time > *pause) {
            self.begin_stretch(pause);
        }
        if message.importance == Importance::Error {
            match read(text) {
                Reading::Summary(summary) => self.stretch.add_summary(summary, message, time),
                Reading::Error(cause) => {
                    self.stretch.add_error(Failure {
                        cause,
                        trace: message.text.clone(),
                        count: 1,
                        last: time,
                        is_confirmed: false,
                    });
                }
            }
        } else if time < self.ending.at
            && text.starts_with("Starting ")
            && text.contains(" workers in ")
        {
            // A pause deletes the VMs, so a resume starts new ones.
            self.has_paused_before |= self
                .stretch
                .verdict
                .as_ref()
                .is_some_and(|verdict| verdict.is_confirmed);
            self.workers_started = Some(time);
            self.begin_stretch(self.stretch.leading().map_or(time, |failure| failure.last));
        } else if time < self.ending.at
            && (text.starts_with("Executing operation") || text.starts_with("Finished operation"))
        {
            self.stretch.last_progress = Some(time);
        }
    }

    fn begin_stretch(&mut self, ended: Time) {
        match std::mem::take(&mut self.stretch).conclude(Ending {
            at: ended,
            is_failure: false,
            earlier_pause: None,
        }) {
            Finding::Caused(failure) => self.earlier_cause = Some(failure.cause),
            Finding::LastError(..) => self.earlier_cause = None,
            Finding::NoError => {}
        }
    }

    pub(crate) fn conclude(mut self, is_provisional: bool) -> Diagnosis {
        if let Some(pause) = self.ending.earlier_pause {
            self.begin_stretch(pause);
        }
        let finding = self.stretch.conclude(self.ending);
        let repeat = (self.has_paused_before && !self.ending.is_failure).then(|| {
            match (self.earlier_cause, &finding) {
                (Some(earlier), Finding::Caused(failure))
                    if earlier.group == failure.cause.group =>
                {
                    Repeat::SameCause
                }
                (Some(earlier), _) => Repeat::OtherCause(earlier.headline),
                (None, _) => Repeat::NoEarlierCause,
            }
        });
        Diagnosis {
            finding,
            repeat,
            workers_started: self.workers_started,
            unreadable: self.unreadable,
            is_provisional,
        }
    }
}

fn unexplained() -> Cause {
    let headline = "Repeated failures, with no worker error in the messages";
    Cause {
        headline: headline.into(),
        outline: headline.into(),
        group: CauseGroup::from_parts([headline]),
        step: None,
        shortage: None,
    }
}
