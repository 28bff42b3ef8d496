//! Alerts, as a chat message and as a notification.

use itertools::Itertools;

use super::{Describe, Label, count, job::finding, list, number, unsent};
use crate::{
    alerts::{Alert, Mention},
    cause::{Cause, CauseGroup},
    job::{JobKey, Why, links},
    known::Known,
    read::Place,
    text::{clip, plain},
};

const MAX_LINES: usize = 10;
/// Google Chat has refused more than 4,096 bytes, and Slack splits at 4,000 characters.
const MAX_MESSAGE_BYTES: usize = 3900;
/// Cloud Monitoring refuses a longer label.
const MAX_LINK: usize = 1024;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notification {
    pub title: String,
    pub body: String,
}

/// How much is said of an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Disclosure {
    /// Its kind, status, host and step.
    Outline,
    /// Its words too, which may hold a customer's record.
    Words,
}

impl Disclosure {
    pub fn describe(self, why: &Why) -> String {
        match why {
            Why::Messages(Known::AsOf(_, diagnosis)) => {
                finding(diagnosis, |cause| self.name(cause))
            }
            _ => why.describe(),
        }
    }

    fn name(self, cause: &Cause) -> String {
        match (self, &cause.step) {
            (Self::Words, _) => cause.headline.clone(),
            (Self::Outline, Some(step)) => format!("{}, in {step}", cause.outline),
            (Self::Outline, None) => cause.outline.clone(),
        }
    }
}

fn cause_of(jobs: &[Mention], disclosure: Disclosure) -> String {
    jobs.first()
        .and_then(|job| job.why.as_ref())
        .map(|why| disclosure.describe(why))
        .unwrap_or_default()
}

/// `quote` makes text from a job safe for where it goes.
fn heading(alert: &Alert, disclosure: Disclosure, quote: fn(&str) -> String) -> String {
    let jobs = |amount| count(amount, "Dataflow job");
    let places = |places: &[Place]| {
        list(
            places.iter().map(|place| quote(&place.describe())),
            MAX_LINES,
        )
    };
    match alert {
        Alert::PausedNow(paused) => format!(
            "The Dataflow watcher has started. Paused now: {}.",
            count(paused.len(), "job")
        ),
        Alert::Outage {
            group,
            jobs: all,
            new,
        } => {
            let what = match (*new == all.len(), new, group) {
                (true, _, None) => format!("{} paused, perhaps on errors", jobs(*new)),
                (true, 1, _) => "A Dataflow job paused itself".into(),
                (true, ..) => format!("{} paused themselves", jobs(*new)),
                (false, ..) => format!(
                    "{} paused, now {} in all",
                    count(*new, "more Dataflow job"),
                    number(all.len())
                ),
            };
            format!("{what}: {}", quote(&cause_of(all, disclosure)))
        }
        Alert::ManyOutages { causes, jobs: all } => format!(
            "{} paused themselves, on {}.",
            jobs(all.len()),
            count(*causes, "cause")
        ),
        Alert::PausedByHand(all) => format!(
            "Paused with no error to show for it, so probably by hand: {}.",
            jobs(all.len())
        ),
        Alert::DeadlineNear(urgency, all) => {
            format!(
                "{} will be lost in {}, or soon after.",
                count(all.len(), "paused Dataflow job"),
                urgency.label()
            )
        }
        Alert::DeadlineUnknown(all) => format!(
            "The deadline is unknown for {}. A pause can be as short as 1h.",
            count(all.len(), "paused Dataflow job")
        ),
        Alert::Lost(all) => format!(
            "Lost after a pause, with unfinished work: {}.",
            jobs(all.len())
        ),
        Alert::Cancelled(all) => format!(
            "Cancelled with time left, or with the work redone by a later job: {}.",
            count(all.len(), "paused Dataflow job")
        ),
        Alert::Relaunched(all) => format!(
            "Output may be written twice: a later job does the work of {}.",
            count(all.len(), "resumed Dataflow job")
        ),
        Alert::Unsent {
            action, jobs: all, ..
        } => format!("{}.", unsent(*action, all.len(), false)),
        Alert::Over {
            cause: Some(cause), ..
        } => format!(
            "It is over: no Dataflow job is paused any more by {}",
            quote(cause)
        ),
        Alert::Over { cause: None, .. } => {
            "It is over: the Dataflow jobs whose messages could not be read are no longer paused."
                .into()
        }
        Alert::Blind(blind) => format!(
            "The Dataflow watcher is blind: it can't read {}. A job could pause there unseen.",
            places(blind)
        ),
        Alert::Seeing { is_all: true, .. } => {
            "The Dataflow watcher can read every project again.".into()
        }
        Alert::Seeing { places: read, .. } => {
            format!("The Dataflow watcher can read {} again.", places(read))
        }
    }
}

fn standing(job: &Mention) -> String {
    match &job.time_left {
        Some(left) => format!("time left: {}", left.describe()),
        None => job.state.label().to_lowercase(),
    }
}

/// `console_url` is where people open the console.
pub fn chat_message(alert: &Alert, console_url: Option<&str>, disclosure: Disclosure) -> String {
    let jobs = alert.jobs();
    let group = if let Alert::Outage { group, .. } = alert {
        *group
    } else {
        None
    };
    let link = match console_url {
        Some(url) if !jobs.is_empty() => {
            Some(link_to_jobs(url, jobs.iter().map(|job| &job.job), group))
        }
        _ => None,
    };
    let line = |job: &Mention| {
        // With no link, the address is all that someone can act on.
        let place = match console_url {
            Some(_) => format!("in {}, {}", job.job.project(), job.job.region()),
            None => quoted(&job.job.to_string()),
        };
        let cause = match (alert, &job.why) {
            (Alert::PausedNow(_) | Alert::ManyOutages { .. }, Some(why)) => {
                format!(", {}", quoted(&disclosure.describe(why)))
            }
            (Alert::Lost(_), Some(why @ Why::Messages(Known::AsOf(..)))) => {
                format!(", {}", quoted(&disclosure.describe(why)))
            }
            _ => String::new(),
        };
        let relaunch = job
            .relaunched_as
            .as_ref()
            .map(|later| format!(", may have been relaunched as {}", quoted(later)));
        let relaunch = relaunch.unwrap_or_default();
        format!(
            "• {} {place}: {}{cause}{relaunch}",
            quoted(&job.name),
            standing(job)
        )
    };
    let message = |shown: usize| {
        let more = (jobs.len() > shown).then(|| format!("and {} more", number(jobs.len() - shown)));
        let lines = jobs.iter().take(shown).map(line);
        [heading(alert, disclosure, quoted)]
            .into_iter()
            .chain(lines)
            .chain(more)
            .chain(link.clone())
            .join("\n")
    };
    let mut longest_first = (0..=MAX_LINES).rev().map(message);
    longest_first
        .find(|text| text.len() <= MAX_MESSAGE_BYTES)
        .unwrap_or_else(|| message(0))
}

/// A cause's link leads to its live outage. Any other leads to exactly its jobs, if they are few enough.
pub fn link_to_jobs<'a>(
    console_url: &str,
    jobs: impl Iterator<Item = &'a JobKey> + Clone,
    group: Option<CauseGroup>,
) -> String {
    let projects = jobs
        .clone()
        .map(|job| links::encode_readably(job.project().as_str()))
        .unique()
        .join(",");
    let filter = group.map_or("state=paused".into(), |group| format!("cause={group}"));
    let exact = group.is_none().then(|| links::job_set(jobs));
    let queries = exact
        .into_iter()
        .chain([format!("?also={projects}&{filter}")]);
    let mut links = queries.map(|query| format!("{console_url}{query}"));
    links
        .find(|link| link.len() <= MAX_LINK)
        .unwrap_or_else(|| format!("{console_url}?{filter}"))
}

/// `None` for what is not worth a notification.
pub fn notification(alert: &Alert) -> Option<Notification> {
    if !alert.needs_a_person() {
        return None;
    }
    let jobs = alert.jobs();
    let subject = match jobs {
        [job] => clip(&job.name, 80),
        _ => count(jobs.len(), "job"),
    };
    let title = match alert {
        Alert::PausedNow(_) => format!("Paused now: {subject}"),
        Alert::Outage { group: None, .. } => format!("{subject} paused, perhaps on errors"),
        Alert::Outage { .. } if jobs.len() == 1 => format!("{subject} paused itself"),
        Alert::Outage { .. } | Alert::ManyOutages { .. } => format!("{subject} paused themselves"),
        Alert::DeadlineNear(urgency, _) => format!("{subject} may be lost in {}", urgency.label()),
        Alert::DeadlineUnknown(_) => format!("The deadline of {subject} is unknown"),
        Alert::Lost(_) => format!("Lost after a pause: {subject}"),
        Alert::Unsent { action, .. } => unsent(*action, jobs.len(), false),
        Alert::Blind(places) => {
            let body = format!(
                "A job could pause unseen in {}.",
                list(places.iter().map(Describe::describe), 3)
            );
            return Some(Notification {
                title: "Dataflow jobs can't be read".into(),
                body,
            });
        }
        _ => heading(alert, Disclosure::Words, str::to_owned),
    };
    let cause = matches!(alert, Alert::Outage { .. }).then(|| cause_of(jobs, Disclosure::Words));
    let soonest = jobs
        .first()
        .map(|job| format!("{}, {}.", clip(&job.name, 80), standing(job)));
    Some(Notification {
        title,
        body: cause.into_iter().chain(soonest).join("\n"),
    })
}

/// Text from a job, as code in which it can mention nobody and link nowhere. Both chats write each of those
/// in angle brackets, and make a link of anything that looks like an address.
fn quoted(text: &str) -> String {
    let harmless = |c| match c {
        '<' => '‹',
        '>' => '›',
        '@' => '＠',
        '`' => '\'',
        c => c,
    };
    let text: String = plain(&clip(text, 200)).chars().map(harmless).collect();
    format!("`{}`", text.replace("://", ": //").replace("www.", "www․"))
}
