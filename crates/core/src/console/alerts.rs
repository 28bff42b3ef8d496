//! Notifications: once when a job pauses itself, and once each when a day and an hour are left.

use chrono::TimeDelta;

use super::Console;
use crate::{Job, JobKey, State, job::TimeLeft, memory::Switch, text};

const PAUSED_ITSELF: u8 = 1;
const DAY_LEFT: u8 = 2;
const HOUR_LEFT: u8 = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Alert {
    pub job: JobKey,
    pub title: String,
    pub body: String,
    /// The same in every tab, so that the browser shows the alert once.
    pub tag: String,
}

impl Console {
    pub fn take_alerts(&mut self) -> Vec<Alert> {
        let mut alerts = Vec::new();
        if !self.memory.is_on(Switch::Notifications) {
            return alerts;
        }
        for job in self.jobs.live().filter(|job| *job.state() == State::Paused) {
            let Some(left) = job.time_left(self.clock.service_now()).filter(|left| *left != TimeLeft::Unread) else {
                continue;
            };
            let due = self.due_alerts(job, left);
            let new = due & !self.memory.note(&job.key).map_or(0, |note| note.alerted);
            if new == 0 {
                continue;
            }
            self.memory.edit_note(&job.key, self.clock.now(), &|note| note.alerted |= due);
            let name = text::clip(job.name(), 60);
            let title = match new {
                _ if new & PAUSED_ITSELF != 0 => format!("{name} paused itself"),
                _ if new & HOUR_LEFT != 0 => format!("{name} has under an hour left"),
                _ => format!("{name} has under a day left"),
            };
            let cause = job.diagnosis().map(|diagnosis| diagnosis.headline()).unwrap_or_default();
            let body = format!("{}, {}. Time left: {left}. {cause}", job.key.project(), job.key.region());
            let tag = format!("{} {} {due}", job.key, job.phase().since.map_or(0, |since| since.timestamp()));
            alerts.push(Alert { job: job.key.clone(), title, body, tag });
        }
        alerts
    }

    fn due_alerts(&self, job: &Job, left: TimeLeft) -> u8 {
        // A job that was paused before the page opened is already on screen.
        let is_news = job.phase().since >= Some(self.clock.to_service(self.opened));
        let paused_itself = is_news && job.diagnosis().is_some_and(|diagnosis| diagnosis.cause().is_some());
        let deadline = match left {
            // Waiting for the cause makes one notification of a short pause, not two.
            _ if is_news && job.diagnosis().is_none() && self.problem(super::Part::Cause, &job.key).is_none() => 0,
            _ if left.is_urgent() => DAY_LEFT | HOUR_LEFT,
            TimeLeft::Left(left) if left <= TimeDelta::days(1) => DAY_LEFT,
            _ => 0,
        };
        deadline | if paused_itself { PAUSED_ITSELF } else { 0 }
    }
}
