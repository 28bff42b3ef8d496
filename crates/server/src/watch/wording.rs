//! Bulletins as chat messages.

use dataflow_console_core::{
    JobKey,
    bulletin::{Bulletin, Mention},
    cause::CauseGroup,
    job::links,
    text::{self, count},
};
use itertools::Itertools;

use crate::{cli, terminal::plain};

const MAX_LINES: usize = 10;
/// A link to more jobs than this would not fit into a message.
const MAX_LINKED: usize = 200;

pub fn of(bulletin: &Bulletin, links: &cli::Links) -> String {
    let message = |heading: String, jobs: &[Mention], group| {
        with_jobs(heading, jobs.iter().map(|job| (job, None)), group, links)
    };
    match bulletin {
        Bulletin::PausedNow(jobs) => {
            let heading = format!(
                "The Dataflow watcher has started. Paused now: {}.",
                count(jobs.len(), "job")
            );
            with_jobs(
                heading,
                jobs.iter().map(|(job, cause)| (job, Some(cause.as_str()))),
                None,
                links,
            )
        }
        Bulletin::Outage {
            group,
            cause,
            jobs,
            new,
        } => {
            let what = match (*new == jobs.len(), new, group) {
                (true, _, None) => {
                    format!("{} paused, perhaps on errors", count(*new, "Dataflow job"))
                }
                (true, 1, _) => "A Dataflow job paused itself".into(),
                (true, ..) => format!("{} paused themselves", count(*new, "Dataflow job")),
                (false, ..) => {
                    format!(
                        "{} paused, now {} in all",
                        count(*new, "more Dataflow job"),
                        text::number(jobs.len())
                    )
                }
            };
            message(format!("{what}: {}", quoted(cause)), jobs, *group)
        }
        Bulletin::DeadlineNear(urgency, jobs) => message(
            format!(
                "{} will be lost in {}, or soon after.",
                count(jobs.len(), "paused Dataflow job"),
                urgency.phrase()
            ),
            jobs,
            None,
        ),
        Bulletin::Lost(jobs) => message(
            format!(
                "Lost after a pause, with unfinished work: {}.",
                count(jobs.len(), "Dataflow job")
            ),
            jobs,
            None,
        ),
        Bulletin::Over {
            group: Some(_),
            cause,
        } => {
            format!(
                "It is over: no Dataflow job is paused any more by {}",
                quoted(cause)
            )
        }
        Bulletin::Over { group: None, .. } => {
            "It is over: the Dataflow jobs whose messages could not be read are no longer paused."
                .into()
        }
        Bulletin::Blind(places) => {
            format!(
                "The Dataflow watcher is blind: it can't read {}. A job could pause there unseen.",
                text::list(
                    places.iter().map(|place| quoted(&place.to_string())),
                    MAX_LINES
                )
            )
        }
        Bulletin::SeeingAgain => "The Dataflow watcher can read every project again.".into(),
    }
}

fn with_jobs<'a>(
    heading: String,
    jobs: impl ExactSizeIterator<Item = (&'a Mention, Option<&'a str>)> + Clone,
    group: Option<CauseGroup>,
    links: &cli::Links,
) -> String {
    let lines = jobs.clone().take(MAX_LINES).map(|(job, cause)| {
        let left = match job.time_left.as_deref() {
            Some(left) => format!("time left: {left}"),
            None => job.state.label().to_lowercase(),
        };
        let cause = cause
            .map(|cause| format!(", {}", quoted(cause)))
            .unwrap_or_default();
        // With no link, the address is all that someone can act on.
        let place = match links.console_url {
            Some(_) => format!("in {}, {}", job.job.project(), job.job.region()),
            None => quoted(&job.job.to_string()),
        };
        format!("• {} {place}: {left}{cause}", quoted(&job.name))
    });
    let more = jobs
        .len()
        .checked_sub(MAX_LINES + 1)
        .map(|more| format!("and {} more", text::number(more + 1)));
    let link = link_to_jobs(links, jobs.map(|(job, _)| &job.job), group);
    [heading]
        .into_iter()
        .chain(lines)
        .chain(more)
        .chain(link)
        .join("\n")
}

/// Exactly these jobs, or if they are too many, the paused jobs of their projects and cause.
pub fn link_to_jobs<'a>(
    links: &cli::Links,
    jobs: impl Iterator<Item = &'a JobKey> + Clone,
    group: Option<CauseGroup>,
) -> Option<String> {
    let url = links.console_url.as_ref()?;
    if jobs.clone().count() <= MAX_LINKED {
        return Some(format!("{url}{}", links::job_set(jobs)));
    }
    let projects = jobs.map(JobKey::project).unique().join(",");
    Some(format!(
        "{url}?project={projects}&state=paused{}",
        group
            .map(|group| format!("&cause={group}"))
            .unwrap_or_default()
    ))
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
    let text: String = plain(&text::clip(text, 200))
        .chars()
        .map(harmless)
        .collect();
    format!("`{}`", text.replace("://", ": //").replace("www.", "www․"))
}
