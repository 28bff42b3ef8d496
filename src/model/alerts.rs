//! The core's events as notifications: one for an outage, not one for each job.

use dataflow_console_core::{Job, JobKey, console::Event, job::links, run::describe_unsent, text};
use itertools::Itertools;

use super::{Address, Model, NextLoss, Screen};

pub struct Alert {
    pub title: String,
    pub body: String,
    /// A later alert with the same tag replaces this one without a sound.
    pub tag: String,
    /// Where a click leads.
    pub address: Address,
}

impl Model {
    pub fn take_alerts(&mut self) -> Vec<Alert> {
        let events: Vec<Event> = std::iter::from_fn(|| self.console.poll_event()).collect();
        let wanted = events
            .iter()
            .filter(|_| self.settings.wants_notifications() && self.can_notify);
        wanted
            .filter_map(|event| self.alert(event, &events))
            .unique_by(|alert| alert.tag.clone())
            .collect()
    }

    fn alert(&self, event: &Event, together: &[Event]) -> Option<Alert> {
        let (console, store) = (&self.console, self.console.store());
        Some(match event {
            Event::PausedItself(key) => {
                let job = store.find(key)?;
                let group = job.cause().map(|cause| cause.group);
                let shares_cause = |other: &&Job| {
                    group.is_some() && other.cause().map(|cause| cause.group) == group
                };
                let jobs: Vec<&Job> = console
                    .paused()
                    .filter(|other| other.key == *key || shares_cause(other))
                    .collect();
                let what = match (group, jobs.len()) {
                    (None, _) => "paused, perhaps on errors",
                    (_, 1) => "paused itself",
                    _ => "paused themselves",
                };
                let subject = group.map_or(key.to_string(), String::from);
                let hour = console.service_now().timestamp() / 3600;
                self.about(
                    &jobs,
                    what,
                    console.remark(job),
                    format!("paused {subject} {hour}"),
                )
            }
            Event::DeadlineNear(_, urgency) => {
                let jobs: Vec<&Job> = (together.iter())
                    .filter_map(|event| match event {
                        Event::DeadlineNear(key, other) if other == urgency => store.find(key),
                        _ => None,
                    })
                    .collect();
                let tag = format!("{} {}", urgency.phrase(), jobs.first()?.key);
                self.about(
                    &jobs,
                    &format!("may be lost in {}", urgency.phrase()),
                    None,
                    tag,
                )
            }
            Event::Blind(places) => Alert {
                title: "Dataflow jobs can't be read".into(),
                body: format!("A job could pause unseen in {}.", text::list(places, 3)),
                tag: format!("blind {}", console.service_now().timestamp()),
                address: self.address.of_screen(Screen::Jobs),
            },
            Event::ResumesUnsent(run) => {
                let unsent = console.runs().unsent_resumes(store, console.service_now());
                let keys: Vec<&JobKey> = unsent.iter().map(|(_, entry)| &entry.job).collect();
                Alert {
                    title: describe_unsent(&unsent),
                    body: self
                        .next_loss(keys.iter().filter_map(|key| store.find(key)))
                        .unwrap_or_default(),
                    tag: format!("unsent {run} {}", keys.len()),
                    address: self.address.of_screen(Screen::Jobs),
                }
            }
        })
    }

    fn about(&self, jobs: &[&Job], what: &str, why: Option<String>, tag: String) -> Alert {
        let (subject, href) = match jobs {
            [job] => (text::clip(job.name(), 80), links::job_page(&job.key)),
            _ => (
                text::count(jobs.len(), "job"),
                format!(
                    "?{}",
                    links::job_set_ending(jobs.iter().map(|job| &job.key))
                ),
            ),
        };
        let body = why
            .into_iter()
            .chain(self.next_loss(jobs.iter().copied()))
            .join("\n");
        Alert {
            title: format!("{subject} {what}"),
            body,
            tag,
            address: self.address.follow(&href),
        }
    }

    fn next_loss<'a>(&self, jobs: impl Iterator<Item = &'a Job> + Clone) -> Option<String> {
        NextLoss::among(jobs, &self.console).map(|next| format!("{} {}.", next.words, next.time))
    }
}
