//! The core's alerts as desktop notifications.

use dataflow_console_core::{alerts::Alert, job::links, wording};

use super::{Address, Model, Screen};

pub(crate) struct Notification {
    pub title: String,
    pub body: String,
    /// A later one with the same tag replaces this one without a sound, so two tabs ring once.
    pub tag: String,
    /// Where a click leads.
    pub address: Address,
}

impl Model {
    /// `None` if it is not wanted, or not worth one.
    pub(crate) fn notification(&self, alert: &Alert) -> Option<Notification> {
        if !self.settings.wants_notifications() {
            return None;
        }
        let wording::Notification { title, body } = wording::notification(alert)?;
        let subject = match (alert, alert.jobs()) {
            (
                Alert::Outage {
                    group: Some(group), ..
                },
                _,
            ) => group.to_string(),
            (_, [first, ..]) => format!("{title} {}", first.job),
            (_, []) => body.clone(),
        };
        let hour = self.console.now().timestamp() / 3600;
        let address = match (alert, alert.jobs()) {
            (Alert::Unsent { .. }, _) | (_, []) => self.address.of_screen(Screen::Jobs),
            (_, [only]) => self.address.follow(&links::job_page(&only.job)),
            (_, jobs) => self
                .address
                .of_jobs(jobs.iter().map(|job| job.job.clone()).collect()),
        };
        Some(Notification {
            title,
            body,
            tag: format!("{subject} {hour}"),
            address,
        })
    }
}
