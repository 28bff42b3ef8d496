//! What was seen of jobs that the service won't tell later.

use chrono::{TimeDelta, serde::ts_microseconds_option};
use enum_map::EnumMap;
use serde::{Deserialize, Serialize};

use crate::{
    job::{
        JobKey, Phase, State,
        limits::{Remembered, View},
    },
    record::{self, Table, Write},
    time::Time,
};

const VIEWS_WITH_PAUSABLE: &str = "views-with-pausable";
/// Up to 0.2.0 the record did not say in which view the field had come.
const SOME_VIEW_HAS_PAUSABLE: &str = "service-sends-pausable";
/// Longer than a batch job can live.
const KEEP: TimeDelta = TimeDelta::days(11);
/// In a longer gap between two reads, a pausing job could have paused and been resumed by someone else.
pub(crate) const TOO_SHORT_TO_RESUME: TimeDelta = TimeDelta::seconds(25);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Observed {
    pause_failed: bool,
    #[serde(with = "ts_microseconds_option")]
    latest_pause: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    earlier_pause: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    written: Option<Time>,
}

#[derive(Debug)]
pub(super) struct Observations {
    jobs: Table<JobKey, Observed>,
    sends_pausable: EnumMap<View, bool>,
    writes: Vec<Write>,
}

impl Observations {
    pub(super) fn new() -> Self {
        Self {
            jobs: Table::new("job:"),
            sends_pausable: EnumMap::default(),
            writes: Vec::new(),
        }
    }

    pub(super) fn remembered(&self, job: &JobKey) -> Remembered {
        Remembered {
            sends_pausable: self.sends_pausable,
            saw_pause_fail: self
                .jobs
                .get(job)
                .is_some_and(|observed| observed.pause_failed),
        }
    }

    /// The last pause that was seen before this phase.
    pub(super) fn pause_before(&self, job: &JobKey, phase: &Phase) -> Option<Time> {
        let observed = self.jobs.get(job)?;
        if observed.latest_pause == phase.since {
            observed.earlier_pause
        } else {
            observed.latest_pause
        }
    }

    pub(super) fn saw_pausable_in(&mut self, view: View) {
        if !self.sends_pausable[view] {
            self.sends_pausable[view] = true;
            let views = self.sends_pausable.iter().filter(|(_, has_it)| **has_it);
            let views: Vec<View> = views.map(|(view, _)| view).collect();
            self.writes.push(Write::store(VIEWS_WITH_PAUSABLE, &views));
        }
    }

    /// `before` is the phase that the job was in, and when it was last seen so.
    pub(super) fn saw_phase(
        &mut self,
        job: &JobKey,
        before: Option<(&Phase, Time)>,
        phase: &Phase,
        now: Time,
    ) {
        let was_pausing = before.is_some_and(|(before, seen)| {
            before.state == State::Pausing && now - seen <= TOO_SHORT_TO_RESUME
        });
        match phase.state {
            State::Running if was_pausing => self.saw_pause_fail(job, now),
            State::Pausing => self.edit(job, now, |observed| observed.pause_failed = false),
            State::Paused => self.edit(job, now, |observed| {
                observed.pause_failed = false;
                if phase.since > observed.latest_pause {
                    observed.earlier_pause = observed.latest_pause;
                    observed.latest_pause = phase.since;
                }
            }),
            // Its record stays, to keep errors from before a pause out of its cause.
            State::Failed => {}
            ref state if !state.is_live() => self.jobs.remove(job),
            _ => {}
        }
    }

    pub(super) fn saw_pause_fail(&mut self, job: &JobKey, now: Time) {
        self.edit(job, now, |observed| observed.pause_failed = true);
    }

    fn edit(&mut self, job: &JobKey, now: Time, edit: impl FnOnce(&mut Observed)) {
        let before = self.jobs.get(job).cloned().unwrap_or_default();
        let mut observed = before.clone();
        edit(&mut observed);
        if observed != before {
            observed.written = Some(now);
            self.jobs.set(job.clone(), observed);
        }
    }

    pub(super) fn forget_old(&mut self, now: Time) {
        self.jobs.retain(|_, observed| {
            observed
                .written
                .is_some_and(|written| now - written <= KEEP)
        });
    }

    pub(super) fn restore(&mut self, key: &str, record: Option<&str>) {
        self.jobs.restore(key, record);
        let views = match key {
            VIEWS_WITH_PAUSABLE => record.and_then(record::open).unwrap_or_default(),
            // If any view has the field, the full one does.
            SOME_VIEW_HAS_PAUSABLE if record.and_then(record::open) == Some(true) => {
                vec![View::Full]
            }
            _ => Vec::new(),
        };
        for view in views {
            self.sends_pausable[view] = true;
        }
    }

    pub(super) fn take_writes(&mut self) -> Vec<Write> {
        [std::mem::take(&mut self.writes), self.jobs.take_writes()].concat()
    }
}
