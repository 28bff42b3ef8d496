//! The first line of the list: how many jobs are paused and when the next is lost, as far as that is known.

use dataflow_console_core::{
    Console, Job, State,
    job::{Bound, TimeLeft, Urgency},
    text,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Situation {
    pub lead: String,
    pub next: Option<NextLoss>,
    /// What is not known yet.
    pub caveat: Option<String>,
}

/// "The next is cancelled in", "40 minutes".
#[derive(Debug, Clone, PartialEq)]
pub struct NextLoss {
    pub words: String,
    pub time: String,
    pub urgency: Option<Urgency>,
}

impl NextLoss {
    /// By the soonest of the deadlines that are known.
    pub fn among<'a>(
        jobs: impl Iterator<Item = &'a Job> + Clone,
        console: &Console,
    ) -> Option<Self> {
        let deadline = jobs
            .clone()
            .filter_map(Job::deadline)
            .min_by_key(|deadline| deadline.at)?;
        let left = TimeLeft::until(deadline.at, console.service_now());
        let (next, one) = if jobs.count() == 1 {
            ("The job", "The job")
        } else {
            ("The next", "One")
        };
        let (words, time) = match (left, deadline.bound) {
            (TimeLeft::Left(left), Bound::PauseDuration(_)) => (
                format!("{next} is cancelled in"),
                text::spoken_duration(left),
            ),
            (TimeLeft::Left(left), _) => (
                format!("{one} must finish within"),
                text::spoken_duration(left),
            ),
            _ => (format!("{one} may be lost"), "at any moment".into()),
        };
        Some(Self {
            words,
            time,
            urgency: left.urgency(),
        })
    }
}

impl Situation {
    pub fn of(console: &Console) -> Self {
        let (projects, store) = (console.projects(), console.store());
        let freshness = console.freshness(projects);
        let is_pausing =
            |job: &&Job| *job.state() == State::Pausing && projects.contains(job.key.project());
        let (paused, pausing) = (
            console.paused().count(),
            store.jobs().live().filter(is_pausing).count(),
        );
        let are = |count: usize| if count == 1 { "is" } else { "are" };
        let at_least = if freshness.has_all_paused {
            ""
        } else {
            "At least "
        };
        let jobs = |count| format!("{at_least}{} {}", text::count(count, "job"), are(count));
        let lead = match (paused, pausing) {
            (0, 0) if !freshness.has_all_paused => {
                "Can't tell yet whether any job is paused.".into()
            }
            (0, 0) if freshness.is_stale => "Can't tell whether any job is paused now.".into(),
            (0, 0) => "No job is paused.".into(),
            (_, 0) => format!("{} paused.", jobs(paused)),
            (0, _) => format!("{} pausing.", jobs(pausing)),
            _ => format!(
                "{} paused, and {} {} pausing.",
                jobs(paused),
                text::number(pausing),
                are(pausing)
            ),
        };

        let count = |wanted| {
            console
                .paused()
                .filter(|job| job.time_left(console.service_now()) == Some(wanted))
                .count()
        };
        let answered = projects
            .iter()
            .filter(|project| store.has_refreshed(project))
            .count();
        let caveat = match (
            count(TimeLeft::Unread),
            count(TimeLeft::Unknown),
            freshness.age,
        ) {
            _ if answered < projects.len() && projects.len() > 1 => Some(format!(
                "{answered} of {} projects have answered.",
                projects.len()
            )),
            (.., Some(age)) if freshness.is_stale => {
                Some(format!("The list is {} old.", text::rough_duration(age)))
            }
            (0, 0, _) => None,
            (0, unknown, _) => Some(format!(
                "{} {} unknown.",
                text::count(unknown, "deadline"),
                are(unknown)
            )),
            (unread, ..) => Some(format!(
                "{} {} not read yet.",
                text::count(unread, "deadline"),
                are(unread)
            )),
        };
        Self {
            lead,
            next: NextLoss::among(console.paused(), console),
            caveat,
        }
    }
}
