//! What the browser remembers.
//!
//! Each record has a key of its own and carries its format version, so two tabs never overwrite each
//! other's records, and one that is damaged or from a newer release is passed over and left alone.

use std::collections::HashMap;

use chrono::{TimeDelta, serde::ts_microseconds_option};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::{JobKey, ProjectId, Time, job::limits::Hindsight};

const VERSION: u32 = 1;
const PROJECTS: &str = "projects";
/// Longer than a batch job can live.
const KEEP_NOTES: TimeDelta = TimeDelta::days(11);

/// A record to store, or with no value, to delete.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    pub key: String,
    pub value: Option<String>,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    version: u32,
    #[serde(borrow)]
    data: &'a RawValue,
}

pub(crate) fn open<T: DeserializeOwned>(record: &str) -> Option<T> {
    serde_json::from_str(contents(record)?).ok()
}

fn contents(record: &str) -> Option<&str> {
    serde_json::from_str::<Envelope>(record)
        .ok()
        .filter(|envelope| envelope.version == VERSION)
        .map(|envelope| envelope.data.get())
}

pub(crate) fn seal(key: String, data: &impl Serialize) -> Write {
    let value = serde_json::to_string(data).ok().map(|data| format!(r#"{{"version":{VERSION},"data":{data}}}"#));
    Write { key, value }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Utc,
    Notifications,
    ServiceSendsPausable,
}

impl Switch {
    const ALL: [Self; 3] = [Self::Utc, Self::Notifications, Self::ServiceSendsPausable];

    fn key(self) -> &'static str {
        ["utc", "notifications", "service-sends-pausable"][self as usize]
    }
}

/// What was seen of one job that the service does not tell.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Note {
    pub pause_failed: bool,
    #[serde(with = "ts_microseconds_option")]
    pub latest_pause: Option<Time>,
    #[serde(with = "ts_microseconds_option")]
    pub earlier_pause: Option<Time>,
    /// The notifications already given for the latest pause, one bit each.
    pub alerted: u8,
    #[serde(with = "ts_microseconds_option")]
    written: Option<Time>,
}

#[derive(Debug, Default)]
pub struct Memory {
    projects: Option<Vec<ProjectId>>,
    switches: [bool; 3],
    notes: HashMap<JobKey, Note>,
    writes: Vec<Write>,
}

impl Memory {
    /// `None` until the user has added or removed a project.
    pub fn projects(&self) -> Option<&[ProjectId]> {
        self.projects.as_deref()
    }

    pub fn set_projects(&mut self, projects: Vec<ProjectId>) {
        self.writes.push(seal(PROJECTS.into(), &projects));
        self.projects = Some(projects);
    }

    /// Without the runs, which [`crate::Console::take_writes`] adds.
    pub fn take_writes(&mut self) -> Vec<Write> {
        std::mem::take(&mut self.writes)
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        self.switches[switch as usize]
    }

    pub fn set(&mut self, switch: Switch, on: bool) {
        if std::mem::replace(&mut self.switches[switch as usize], on) != on {
            self.writes.push(seal(switch.key().into(), &on));
        }
    }

    pub(crate) fn hindsight(&self, job: &JobKey) -> Hindsight {
        Hindsight {
            service_sends_pausable: self.is_on(Switch::ServiceSendsPausable),
            saw_pause_fail: self.note(job).is_some_and(|note| note.pause_failed),
        }
    }

    pub(crate) fn note(&self, job: &JobKey) -> Option<&Note> {
        self.notes.get(job)
    }

    pub(crate) fn edit_note(&mut self, job: &JobKey, now: Time, edit: &dyn Fn(&mut Note)) {
        let before = self.note(job).cloned().unwrap_or_default();
        let mut note = before.clone();
        edit(&mut note);
        if note != before {
            note.written = Some(now);
            self.writes.push(seal(format!("job:{job}"), &note));
            self.notes.insert(job.clone(), note);
        }
    }

    pub(crate) fn forget(&mut self, job: &JobKey) {
        if self.notes.remove(job).is_some() {
            self.writes.push(Write { key: format!("job:{job}"), value: None });
        }
    }

    /// Takes in only the projects and the switches, which the first screen depends on.
    pub fn restore_settings(&mut self, read_stored: fn(&str) -> Option<String>) {
        for key in Switch::ALL.map(Switch::key).into_iter().chain([PROJECTS]) {
            if let Some(record) = read_stored(key) {
                self.restore_setting(key, &record);
            }
        }
    }

    fn restore_setting(&mut self, key: &str, record: &str) {
        if key == PROJECTS {
            self.projects = open(record).filter(|projects: &Vec<_>| ProjectId::check_count(projects.len()).is_ok());
        } else if let Some(switch) = Switch::ALL.into_iter().find(|switch| switch.key() == key) {
            self.switches[switch as usize] = open(record).unwrap_or(false);
        }
    }

    pub(crate) fn restore(&mut self, key: &str, record: &str, now: Time) {
        self.restore_setting(key, record);
        let job = key.strip_prefix("job:").and_then(|job| job.parse::<JobKey>().ok());
        if let Some((job, note)) = job.and_then(|job| Some((job, open::<Note>(record)?))) {
            let is_old = note.written.is_none_or(|written| now - written > KEEP_NOTES);
            self.notes.insert(job.clone(), note);
            if is_old {
                self.forget(&job);
            }
        }
    }
}
