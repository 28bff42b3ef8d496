//! What the user sets once, and the browser keeps.

use dataflow_console_core::{
    ProjectId,
    record::{self, Write},
};

const PROJECTS: &str = "projects";
const UTC: &str = "utc";
const NOTIFICATIONS: &str = "notifications";

#[derive(Debug, Default)]
pub(crate) struct Settings {
    /// `None` until the user has added or removed a project.
    projects: Option<Vec<ProjectId>>,
    uses_utc: bool,
    wants_notifications: bool,
    writes: Vec<Write>,
}

impl Settings {
    /// A record that can't be read changes nothing.
    pub(crate) fn restore(&mut self, key: &str, record: &str) {
        match key {
            PROJECTS => self.projects = record::open(record).or(self.projects.take()),
            UTC => self.uses_utc = record::open(record).unwrap_or(self.uses_utc),
            NOTIFICATIONS => {
                self.wants_notifications = record::open(record).unwrap_or(self.wants_notifications)
            }
            _ => {}
        }
    }

    pub(crate) fn take_writes(&mut self) -> Vec<Write> {
        std::mem::take(&mut self.writes)
    }

    pub(crate) fn projects(&self) -> Option<&[ProjectId]> {
        self.projects.as_deref()
    }

    pub(crate) fn set_projects(&mut self, projects: Vec<ProjectId>) {
        self.writes.push(Write::store(PROJECTS, &projects));
        self.projects = Some(projects);
    }

    pub(crate) fn uses_utc(&self) -> bool {
        self.uses_utc
    }

    pub(crate) fn set_utc(&mut self, is_on: bool) {
        self.writes.push(Write::store(UTC, &is_on));
        self.uses_utc = is_on;
    }

    pub(crate) fn wants_notifications(&self) -> bool {
        self.wants_notifications
    }

    pub(crate) fn set_notifications(&mut self, is_on: bool) {
        self.writes.push(Write::store(NOTIFICATIONS, &is_on));
        self.wants_notifications = is_on;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: [(&str, &str); 3] = [
        (
            "projects",
            r#"{"version":1,"data":["shop","example.com:old"]}"#,
        ),
        ("utc", r#"{"version":1,"data":true}"#),
        ("notifications", r#"{"version":1,"data":true}"#),
    ];

    #[test]
    fn records_of_version_1_open_whole_and_are_written_alike() {
        let mut settings = Settings::default();
        VERSION_1
            .iter()
            .for_each(|(key, record)| settings.restore(key, record));
        VERSION_1
            .iter()
            .for_each(|(key, _)| settings.restore(key, r#"{"version":2,"data":false}"#));
        settings.set_projects(settings.projects().unwrap().to_vec());
        settings.set_utc(settings.uses_utc());
        settings.set_notifications(settings.wants_notifications());
        let written = VERSION_1.map(|(key, record)| Write {
            key: key.into(),
            value: Some(record.into()),
        });
        assert_eq!(settings.take_writes(), written);
    }
}
