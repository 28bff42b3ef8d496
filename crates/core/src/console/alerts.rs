//! Notifications: once when a job pauses itself, and once each when a day and an hour are left.
//! Also once when the jobs can no longer be read.

use chrono::TimeDelta;

use super::{Console, Part};
use crate::{Job, JobKey, job::TimeLeft, memory::Switch, text};

const PAUSED_ITSELF: u8 = 1;
const DAY_LEFT: u8 = 2;
const HOUR_LEFT: u8 = 4;
const BLIND_AFTER: TimeDelta = TimeDelta::minutes(5);

#[derive(Debug, Clone, PartialEq)]
pub struct Alert {
    pub job: Option<JobKey>,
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
        let mut given = Vec::new();
        for job in self.paused() {
            let is_read =
                |left: &TimeLeft| *left != TimeLeft::Unread || self.problem(Part::Details, &job.key).is_some();
            let Some(left) = job.time_left(self.clock.service_now()).filter(is_read) else { continue };
            let due = self.due_alerts(job, left);
            let new = due & !self.memory.note(&job.key).map_or(0, |note| note.alerted);
            if new == 0 {
                continue;
            }
            given.push((job.key.clone(), due));
            let name = text::clip(job.name(), 60);
            let title = match new {
                _ if new & PAUSED_ITSELF != 0 => format!("{name} paused itself"),
                _ if new & HOUR_LEFT != 0 => format!("{name} has under an hour left"),
                _ => format!("{name} has under a day left"),
            };
            let cause = job.diagnosis().map(|diagnosis| diagnosis.headline()).unwrap_or_default();
            let body = format!("{}, {}. Time left: {left}. {cause}", job.key.project(), job.key.region());
            let tag = format!("{} {} {due}", job.key, job.phase().since.map_or(0, |since| since.timestamp()));
            alerts.push(Alert { job: Some(job.key.clone()), title, body, tag });
        }
        for (job, due) in given {
            self.memory.edit_note(&job, self.clock.now(), &|note| note.alerted |= due);
        }
        alerts.extend(self.blindness());
        alerts
    }

    /// Someone who relies on notifications must hear that none can come.
    fn blindness(&mut self) -> Option<Alert> {
        let freshness = self.freshness(&self.shown);
        let unread_for = freshness.age.unwrap_or_default().min(self.clock.now() - self.clock.awake_since());
        let is_blind = freshness.is_stale && unread_for > BLIND_AFTER;
        let was_blind = std::mem::replace(&mut self.has_warned_of_blindness, is_blind);
        (is_blind && !was_blind).then(|| Alert {
            job: None,
            title: "The console can't read your jobs".into(),
            body: self.notices(&self.shown).into_iter().next().map(|notice| notice.text).unwrap_or_default(),
            tag: "stale".into(),
        })
    }

    fn due_alerts(&self, job: &Job, left: TimeLeft) -> u8 {
        // A job that was paused before the page opened is already on screen.
        let is_news = job.phase().since >= Some(self.clock.to_service(self.opened));
        let paused_itself = is_news && job.diagnosis().is_some_and(|diagnosis| diagnosis.cause().is_some());
        let deadline = match left {
            // Waiting for the cause makes one notification of a short pause, not two.
            _ if is_news && job.diagnosis().is_none() && self.problem(Part::Cause, &job.key).is_none() => 0,
            _ if left.is_urgent() => DAY_LEFT | HOUR_LEFT,
            TimeLeft::Left(left) if left <= TimeDelta::days(1) => DAY_LEFT,
            _ => 0,
        };
        deadline | if paused_itself { PAUSED_ITSELF } else { 0 }
    }
}
