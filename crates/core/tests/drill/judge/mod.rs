//! The judge. It knows the simulator's truth and what the product sent and said, and no rule of the core.
//!
//! It allows for what the product could not know: a change that has only just happened, and whatever happens while
//! calls fail or soon after. Those put a duty off, and do not lift it.

mod acting;
mod promise;
mod screen;
mod shortage;
mod telling;
mod tests;
pub mod truth;

use std::collections::HashMap;

pub use acting::Receipt;
use chrono::TimeDelta;
use dataflow_simulator::{Job, PausedSort, Simulator, Time};
pub use promise::Promise;

use crate::{minutes, seconds, seen::Role};

/// A read may be 20 seconds old when it is used, and its reply may have taken as long.
const JUST_NOW: TimeDelta = seconds(45);
/// Time for a hidden tab to list a change, and to read what follows from it.
const TIME_TO_NOTICE: TimeDelta = minutes(3);
/// Time to get over a back-off or a start.
const TIME_TO_RECOVER: TimeDelta = minutes(7);
/// Where paused jobs sort last, one that was never seen running takes a read of the whole list to find.
const TIME_TO_READ_ALL: TimeDelta = minutes(15);
const LINES_OF_TIMELINE: usize = 16;

pub struct Breach {
    pub promise: Promise,
    pub finding: String,
    pub timeline: Vec<String>,
}

struct Entry {
    time: Time,
    /// With `None` it concerns every job.
    jobs: Option<Vec<String>>,
    text: String,
}

pub struct Judge {
    /// The first of each promise.
    pub breaches: Vec<Breach>,
    start: Time,
    journal: Vec<Entry>,
    disturbed: HashMap<Role, Time>,
    watcher_started: Time,
    acts: acting::Acts,
    told: telling::Told,
    next_look: Time,
}

impl Judge {
    pub fn new(start: Time) -> Self {
        Self {
            breaches: Vec::new(),
            start,
            journal: Vec::new(),
            disturbed: HashMap::from([(Role::Page, start), (Role::Watcher, start)]),
            watcher_started: start,
            acts: acting::Acts::default(),
            told: telling::Told::default(),
            next_look: start,
        }
    }

    /// It is not running, or its calls may fail.
    pub fn disturb(&mut self, role: Role, now: Time) {
        self.disturbed.insert(role, now);
    }

    pub fn note_restart(&mut self, role: Role, now: Time) {
        self.disturb(role, now);
        if role == Role::Watcher {
            self.watcher_started = now;
        }
    }

    /// For how long it has had a clear view. Below zero it has none yet.
    fn clear_for(&self, role: Role, service: &Simulator) -> TimeDelta {
        let reads_all = match service.settings.paused_sort {
            PausedSort::Last => TIME_TO_READ_ALL,
            _ => TimeDelta::zero(),
        };
        service.now() - self.disturbed[&role] - TIME_TO_RECOVER - reads_all
    }

    fn sees_clearly(&self, role: Role, service: &Simulator) -> bool {
        self.clear_for(role, service) >= TimeDelta::zero()
    }

    pub fn write(&mut self, time: Time, jobs: Option<Vec<String>>, text: String) {
        self.journal.push(Entry { time, jobs, text });
    }

    pub fn find(
        &mut self,
        promise: Promise,
        job: Option<&Job>,
        finding: String,
        service: &Simulator,
    ) {
        if self.breaches.iter().any(|breach| breach.promise == promise) {
            return;
        }
        let subject = job.map(|job| format!("{} ({}): ", job.id, job.name));
        let finding = format!(
            "{} {}{finding}",
            self.clock(service.now()),
            subject.unwrap_or_default()
        );
        let mut timeline = self.timeline(job, service);
        timeline.drain(..timeline.len().saturating_sub(LINES_OF_TIMELINE));
        self.breaches.push(Breach {
            promise,
            finding,
            timeline,
        });
    }

    /// Of one job and its relaunches, or of all.
    pub fn timeline(&self, job: Option<&Job>, service: &Simulator) -> Vec<String> {
        let mut lines = Vec::new();
        for entry in &self.journal {
            let concerned = job.zip(entry.jobs.as_ref());
            if concerned.is_none_or(|(job, ids)| ids.contains(&job.id)) {
                lines.push((entry.time, entry.text.clone()));
            }
        }
        for other in truth::pipelines(service) {
            if job.is_none_or(|job| job.does_the_work_of(other)) {
                if other.created > self.start {
                    lines.push((
                        other.created,
                        format!("{} is launched as {}", other.id, other.name),
                    ));
                }
                let changes = other.history.iter();
                lines.extend(
                    changes.map(|(time, change)| (*time, format!("{} {change:?}", other.id))),
                );
            }
        }
        lines.sort_by_key(|(time, _)| *time);
        let word = |(time, text): (Time, String)| format!("{} {text:.200}", self.clock(time));
        lines.into_iter().map(word).collect()
    }

    /// Hours, minutes and seconds from the start.
    fn clock(&self, time: Time) -> String {
        let seconds = (time - self.start).num_seconds();
        format!(
            "{}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        )
    }
}
