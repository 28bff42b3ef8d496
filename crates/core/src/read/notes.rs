//! What was seen of jobs that the service won't tell later.

use std::collections::HashMap;

use chrono::{TimeDelta, serde::ts_microseconds_option};
use enum_map::EnumMap;
use serde::{Deserialize, Serialize};

use crate::{
    job::{JobKey, Phase, State, limits::{Remembered, View}},
    record::{self, Write},
    time::Time,
};

const VIEWS_WITH_PAUSABLE: &str = "views-with-pausable";
/// Up to 0.2.0 the record did not say in which view the field had come.
const SOME_VIEW_HAS_PAUSABLE: &str = "service-sends-pausable";
/// Longer than a batch job can live.
const KEEP: TimeDelta = TimeDelta::days(11);
/// In a longer gap between two reads, a job could have paused and been resumed by someone else.
pub const UNBROKEN_WATCH: TimeDelta = TimeDelta::seconds(90);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub pause_failed: bool,
    #[serde(with = "ts_microseconds_option")]
    latest_pause: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    earlier_pause: Option<Time>,
    /// The events already given for the latest pause, one bit each.
    pub alerted: u8,
    #[serde(with = "ts_microseconds_option")]
    written: Option<Time>,
}

#[derive(Debug, Default)]
pub struct Notes {
    by_job: HashMap<JobKey, Note>,
    sends_pausable: EnumMap<View, bool>,
    writes: Vec<Write>,
}

impl Notes {
    pub fn get(&self, job: &JobKey) -> Option<&Note> {
        self.by_job.get(job)
    }

    pub fn remembered(&self, job: &JobKey) -> Remembered {
        Remembered {
            sends_pausable: self.sends_pausable,
            saw_pause_fail: self.get(job).is_some_and(|note| note.pause_failed),
        }
    }

    /// The last pause that was seen before this phase.
    pub fn pause_before(&self, job: &JobKey, phase: &Phase) -> Option<Time> {
        let note = self.get(job)?;
        if note.latest_pause == phase.since {
            note.earlier_pause
        } else {
            note.latest_pause
        }
    }

pub fn saw_pausable_in(&mut self, view: View) {
        if !self.sends_pausable[view] {
            self.sends_pausable[view] = true;
            let views = self.sends_pausable.iter().filter(|(_, has_it)| **has_it);
            let views: Vec<View> = views.map(|(view, _)| view).collect();
            self.writes.push(Write::store(VIEWS_WITH_PAUSABLE, &views));
        }
    }

    /// `before` is the phase that the job was in, and when it was last seen so.
    pub fn saw_phase(
        &mut self,
        job: &JobKey,
        before: Option<(&Phase, Time)>,
        phase: &Phase,
        now: Time,
    ) {
        let was_pausing = before.is_some_and(|(before, seen)| {
            before.state == State::Pausing && now - seen <= UNBROKEN_WATCH
        });
        match phase.state {
            State::Running if was_pausing => self.edit(job, now, |note| note.pause_failed = true),
            State::Pausing => self.edit(job, now, |note| note.pause_failed = false),
            State::Paused => self.edit(job, now, |note| {
                note.pause_failed = false;
                if phase.since > note.latest_pause {
                    (note.earlier_pause, note.latest_pause, note.alerted) =
                        (note.latest_pause, phase.since, 0);
                }
            }),
            // Its note stays, to keep errors from before a pause out of its cause.
            State::Failed => {}
            ref state if !state.is_live() => self.forget(job),
            _ => {}
        }
    }

    pub fn edit(&mut self, job: &JobKey, now: Time, edit: impl FnOnce(&mut Note)) {
        let before = self.get(job).cloned().unwrap_or_default();
        let mut note = before.clone();
        edit(&mut note);
        if note != before {
            note.written = Some(now);
            self.writes.push(Write::store(format!("job:{job}"), &note));
            self.by_job.insert(job.clone(), note);
        }
    }

    fn forget(&mut self, job: &JobKey) {
        self.writes.extend(
            self.by_job
                .remove(job)
                .map(|_| Write::delete(format!("job:{job}"))),
        );
    }

    pub fn forget_old(&mut self, now: Time) {
        let old = self
            .by_job
            .extract_if(|_, note| note.written.is_none_or(|written| now - written > KEEP));
        self.writes
            .extend(old.map(|(job, _)| Write::delete(format!("job:{job}"))));
    }

    pub fn restore(&mut self, key: &str, record: &str) {
        let views = match key {
            VIEWS_WITH_PAUSABLE => record::open(record).unwrap_or_default(),
            // If any view has the field, the full one does.
            SOME_VIEW_HAS_PAUSABLE if record::open(record) == Some(true) => vec![View::Full],
            _ => Vec::new(),
        };
        for view in views {
            self.sends_pausable[view] = true;
        }
        let job = key.strip_prefix("job:").and_then(|job| job.parse().ok());
        self.by_job
            .extend(job.and_then(|job| Some((job, record::open(record)?))));
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        std::mem::take(&mut self.writes)
    }
}
