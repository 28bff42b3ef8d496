//! Opens the runs that releases up to 0.2.0 stored. They lack what going on would take, so they go on only by Retry.

use chrono::{
    TimeDelta,
    serde::{ts_microseconds, ts_microseconds_option},
};
use serde::Deserialize;

use super::{
    Chosen, DEFAULT_WATCH, Ending, Entry, Outcome, Reason, Run, RunId, entry::Attempts, entry::Step,
};
use crate::{
    job::{Action, JobKey, Phase, State},
    record,
    time::Time,
};

/// 0.1.0 lacks the fields that have a default.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredRun {
    action: Action,
    #[serde(with = "ts_microseconds")]
    started: Time,
    entries: Vec<StoredEntry>,
    #[serde(default)]
    spent: Option<Vec<Time>>,
    #[serde(default)]
    is_dismissed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredEntry {
    job: JobKey,
    name: String,
    step: StoredStep,
    detail: String,
    from_state: State,
    #[serde(with = "ts_microseconds_option")]
    from_time: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    sent: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    paused_at: Option<Time>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum StoredStep {
    Waiting,
    Sending,
    InDoubt,
    Following,
    Ended(Outcome),
}

pub(super) fn open(id: RunId, record: &str) -> Option<Run> {
    let run: StoredRun = record::open(record)?;
    let entries: Vec<Entry> = run
        .entries
        .into_iter()
        .map(|entry| entry.upgrade(run.started))
        .collect();
    let times_sent = || entries.iter().filter_map(Entry::sent).collect();
    Some(Run {
        id,
        action: run.action,
        planned: run.started,
        confirmed: run.started,
        is_gradual: false,
        watch_seconds: DEFAULT_WATCH.num_seconds() as u32,
        spent: run.spent.unwrap_or_else(times_sent),
        entries,
        troubles: Vec::new(),
        due: run.started,
        stopped: Some(Reason::Interrupted),
        is_dismissed: run.is_dismissed,
    })
}

impl StoredEntry {
    fn upgrade(self, started: Time) -> Entry {
        let sent = self
            .sent
            .filter(|sent| (*sent - started).abs() < TimeDelta::days(365));
        let step = match (self.step, sent) {
            (StoredStep::Waiting, _) => Step::unsent(Outcome::NotSent, Reason::Interrupted),
            (StoredStep::Ended(outcome), _) => {
                let reason = match outcome {
                    Outcome::Resumed => Some(Reason::WorkersUnseen),
                    _ if self.detail.is_empty() => None,
                    _ => Some(Reason::Recorded(self.detail)),
                };
                Step::Ended {
                    sent,
                    ending: Ending {
                        outcome,
                        reason,
                        paused_at: self.paused_at,
                    },
                }
            }
            (_, None) => Step::Ended {
                sent,
                ending: Outcome::Unseen.into(),
            },
            (StoredStep::Sending | StoredStep::InDoubt, Some(sent)) => Step::Sending {
                attempts: Attempts {
                    count: 1,
                    lost: None,
                },
                sent,
            },
            (StoredStep::Following, Some(sent)) => Step::Accepted { sent },
        };
        Entry {
            job: self.job,
            name: self.name,
            chosen: Chosen::In(Phase {
                state: self.from_state,
                since: self.from_time,
            }),
            accepts_relaunch: false,
            needs: None,
            step,
        }
    }
}
