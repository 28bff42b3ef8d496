//! What the user is told before confirming, in the page and in the shell alike.

use chrono::{SecondsFormat, TimeDelta};
use itertools::Itertools;

use super::{
    Describe, Label, amount, bound_note, count, duration, estimate, explain_for_job, holdings,
    job::RELAUNCH_UNKNOWN, list, number, spoken_duration,
};
use crate::{
    api::commands,
    job::{Action, Job, Kind, TimeLeft, Usage},
    run::{
        Concern, DEFAULT_WATCH, Doubt, Line, MAX_TARGETS, PlanReport, Refusal, Skipped, Timing,
        UPDATES_PER_MINUTE, Undecided, Warning,
    },
    text::clip,
};

pub fn plan_title(plan: &PlanReport) -> String {
    let verb = plan.action.label();
    match (plan.lines.as_slice(), plan.count()) {
        ([only], 0 | 1) => format!("{verb} {}?", clip(only.job.name(), 80)),
        (_, 0) => format!("{verb} jobs?"),
        (_, jobs) => format!("{verb} {}?", count(jobs, "job")),
    }
}

/// "Pause 12 jobs". It begins like the button that opened the plan.
pub fn confirm_label(plan: &PlanReport) -> String {
    match (plan.action, plan.count()) {
        (action, 0 | 1) => format!("{} job", action.label()),
        (Action::Cancel, jobs) => format!("Cancel jobs ({})", number(jobs)),
        (action, jobs) => format!("{} {}", action.label(), count(jobs, "job")),
    }
}

pub fn refusal(refusal: Refusal, action: Action) -> String {
    match refusal {
        Refusal::TooLarge => format!(
            "One run takes at most {}. Narrow the selection.",
            count(MAX_TARGETS, "job")
        ),
        Refusal::StillReading => "Reading the jobs…".into(),
        Refusal::AllLeftOut => {
            format!("There is nothing to {action} unless you include a job that is left out.")
        }
        Refusal::Nothing => format!("There is nothing to {action} here."),
    }
}

/// What matters about one job for this action, in a few words.
pub fn figure(plan: &PlanReport, job: &Job) -> String {
    let left = job
        .time_left(plan.service_now)
        .and_then(|left| left.into_value());
    match (plan.action, left) {
        (Action::Pause, _) => holdings(job),
        (Action::Resume, Some(TimeLeft::Left(left))) => format!("{} left", estimate(left)),
        (Action::Resume, Some(TimeLeft::Overdue)) => "overdue".into(),
        (Action::Resume, _) => "time left unknown".into(),
        (Action::Cancel | Action::Drain, _) => {
            match job.usage().value().and_then(|usage| usage.vcpu_hours) {
                Some(hours) if job.summary.kind != Some(Kind::Streaming) => {
                    format!("{} · {} vCPU hours", job.state().label(), amount(hours))
                }
                _ => job.state().label().into(),
            }
        }
    }
}

impl Label for Timing {
    fn label(&self) -> &str {
        match self {
            Self::First => "goes first",
            Self::AtOnce => "goes now",
            Self::InTurn | Self::Now => "",
        }
    }
}

impl Describe for Skipped {
    fn describe(&self) -> String {
        let each = if self.jobs.len() > 1 {
            ", each for the same reason"
        } else {
            ""
        };
        format!(
            "{} skipped{each}: {}",
            count(self.jobs.len(), "job"),
            self.reason.describe()
        )
    }
}

impl Label for Undecided {
    fn label(&self) -> &str {
        match self {
            Self::MessagesUnread => {
                "Its messages, which would show whose pause this is, could not be read"
            }
            Self::MetErrors => {
                "It met errors after the pause was requested, and may have paused itself"
            }
            Self::NotKnownToBeSent => {
                "The pause is not known to have been sent, so someone else may have paused it"
            }
            Self::NoSign => "Nothing shows whether it has been resumed and paused again since",
        }
    }
}

impl Describe for Doubt {
    fn describe(&self) -> String {
        match self {
            Self::Pause(why) => why.label().into(),
            Self::Relaunched(found) => found.describe(),
            Self::RelaunchUnknown(_) => RELAUNCH_UNKNOWN.into(),
        }
    }
}

/// What speaks against a job, in sentences.
pub fn doubts(line: &Line) -> String {
    let mut sentences: Vec<String> = line
        .doubts
        .iter()
        .map(|doubt| doubt.describe() + ".")
        .collect();
    if line.is_advised && !line.is_overruled && !sentences.is_empty() {
        sentences.push("It waits for the answer, and is held back if none comes.".into());
    }
    sentences.join(" ")
}

/// "2 are left out".
pub fn left_out_heading(plan: &PlanReport) -> String {
    let unticked = plan.lines.iter().filter(|line| !line.is_included).count();
    let skipped: usize = plan.skipped.iter().map(|group| group.jobs.len()).sum();
    match unticked + skipped {
        0 => "Included by your choice".into(),
        1 => "1 is left out".into(),
        jobs => format!("{} are left out", number(jobs)),
    }
}

/// "28 jobs in 12 projects, with 4,120 vCPU hours of finished work". It counts those that go by default.
pub fn jobs_heading(plan: &PlanReport) -> String {
    let jobs = plan
        .lines
        .iter()
        .filter(|line| line.is_advised)
        .map(|line| line.job);
    let mut heading = count(jobs.clone().count(), "job");
    if let projects @ 2.. = jobs.clone().map(|job| job.key.project()).unique().count() {
        heading += &format!(" in {projects} projects");
    }
    let (usage, at_least) = total(jobs);
    if let (Action::Resume, Some(hours)) = (plan.action, usage.vcpu_hours) {
        heading += &format!(
            ", with {at_least}{} vCPU hours of work so far",
            amount(hours)
        );
    }
    heading
}

pub fn being_read(plan: &PlanReport) -> Option<String> {
    let jobs = plan
        .unread
        .iter()
        .filter(|unread| unread.problem.is_none())
        .count();
    (jobs > 0).then(|| {
        format!(
            "Reading {}… Each is checked before it is sent.",
            count(jobs, "more job")
        )
    })
}

/// For a run that a browser sends. `can_go_on` says that another tab could take it up.
pub fn if_tab_closes(action: Action, can_go_on: bool) -> &'static str {
    match action {
        _ if !can_go_on => {
            "Keep this tab open until all are sent. If it closes, the rest are not sent."
        }
        Action::Resume => {
            "It needs an open tab. If you close this one, it goes on when you open the console within an hour."
        }
        _ => {
            "It needs an open tab. If you close this one, it goes on when you open the console within two minutes."
        }
    }
}

/// What the action brings about for these jobs, and how long it takes.
pub fn effects(plan: &PlanReport) -> Vec<String> {
    let mut effects = match plan.action {
        Action::Pause => pause_effects(plan),
        Action::Resume => resume_effects(plan),
        Action::Cancel => cancel_effects(plan),
        Action::Drain => Vec::new(),
    };
    if !plan.quota_wait.is_zero() && plan.ramp_time.is_none() {
        let wait = estimate(plan.quota_wait);
        effects.push(format!(
            "Dataflow allows {UPDATES_PER_MINUTE} updates a minute, so this takes about {wait}."
        ));
    }
    effects
}

/// With "at least ", if the metrics of some of the jobs are missing.
fn total<'a>(jobs: impl Iterator<Item = &'a Job> + Clone) -> (Usage, &'static str) {
    let is_complete = jobs.clone().all(|job| job.usage().is_known());
    let sum = jobs
        .filter_map(|job| job.usage().value())
        .fold(Usage::default(), |sum, usage| sum + *usage);
    (sum, if is_complete { "" } else { "at least " })
}

fn pause_effects(plan: &PlanReport) -> Vec<String> {
    let (usage, at_least) = total(plan.jobs());
    let vcpus = usage
        .vcpus
        .map(|vcpus| format!("{at_least}{}", count(vcpus as usize, "vCPU")));
    let accelerators = plan
        .jobs()
        .filter_map(|job| job.details().value())
        .flat_map(|details| &details.accelerators);
    let freed = list(
        vcpus
            .into_iter()
            .chain(accelerators.unique().map(|kind| kind.as_str().into())),
        6,
    );
    let deadlines = plan
        .jobs()
        .filter_map(|job| Some((job, job.deadline_if_paused_at(plan.service_now)?)));
    let soonest = deadlines
        .min_by_key(|(_, deadline)| deadline.at)
        .map(|(job, deadline)| {
            let left = estimate(deadline.at - plan.service_now);
            match bound_note(&deadline.bound) {
                Some(note) => format!("{} has {left} left. {note}.", job.name()),
                None => format!(
                    "{} will be cancelled in {left} unless it is resumed.",
                    job.name()
                ),
            }
        });
    (!freed.is_empty())
        .then(|| format!("Frees {freed}."))
        .into_iter()
        .chain(soonest)
        .collect()
}

/// Up to the next five minutes, as it rests on a guess of how long workers take.
pub(super) fn about(length: TimeDelta) -> String {
    let minutes = (length.num_minutes().max(1) as u64).next_multiple_of(5);
    spoken_duration(TimeDelta::minutes(minutes as i64))
}

fn resume_effects(plan: &PlanReport) -> Vec<String> {
    let gradual = plan.ramp_time.map(|length| {
        format!(
            "A few at a time, over about {}, stopping if machines run short or the error returns.",
            about(length)
        )
    });
    let at_once = match plan
        .lines
        .iter()
        .filter(|line| line.timing == Timing::AtOnce)
        .count()
    {
        0 => None,
        1 => Some("1 job goes now, as its pause is about to run out.".into()),
        jobs => Some(format!(
            "{} go now, as their pauses are about to run out.",
            count(jobs, "job")
        )),
    };
    gradual.into_iter().chain(at_once).collect()
}

fn cancel_effects(plan: &PlanReport) -> Vec<String> {
    // A streaming job has written out what it has done, so its hours are not lost.
    let (usage, at_least) = total(
        plan.jobs()
            .filter(|job| job.summary.kind != Some(Kind::Streaming)),
    );
    let lost = usage.vcpu_hours.map(|hours| {
        format!(
            "Work that has not been written out is lost, of {at_least}{} vCPU hours so far.",
            amount(hours)
        )
    });
    let relaunches = plan.lines.iter().filter_map(|line| {
        let found = line
            .relaunch
            .value()
            .filter(|found| found.later_job().is_some())?;
        Some(format!(
            "{}: {}. That is a guess, so look at the later job first.",
            line.job.name(),
            found.describe()
        ))
    });
    lost.into_iter().chain(relaunches.take(5)).collect()
}

impl Label for Concern {
    fn label(&self) -> &str {
        match self {
            Self::FromAirflow => {
                "Launched by Airflow, whose task fails when the job pauses, and whose retry launches the work again"
            }
            Self::PauseMayBeShort => {
                "The pause duration is unknown, and may be as short as an hour"
            }
            Self::FilesMayGo => "A bucket rule may delete the temp or staged files",
            Self::WrittenTwice => "Relaunched, so the output may be written twice",
            Self::RelaunchUnknown => RELAUNCH_UNKNOWN,
            Self::ResumeRequested => {
                "Someone has already asked to resume, so this goes only if that has no effect"
            }
            Self::PausedAgain => "Resumed before, and paused again with the same cause",
            Self::MayRunOutWaiting => {
                "The pause duration is unknown, and could run out while the job waits its turn"
            }
            Self::FilesMayBeGone => "A bucket rule may already have deleted the temp files",
            Self::LimitStays => {
                "Resuming does not lift the deadline, and the job must finish by then"
            }
            Self::Streaming => "Streaming, so data in flight may be lost; Drain processes it first",
        }
    }
}

pub fn warnings(plan: &PlanReport) -> Vec<String> {
    let describe = |warning| match warning {
        Warning::About(concern, _) if plan.count() == 1 => format!("{}.", concern.label()),
        Warning::About(concern, names) => format!("{}: {}.", concern.label(), list(names, 3)),
        Warning::Unreadable {
            project,
            count: jobs,
            problem,
        } => {
            format!(
                "{} in {project} could not be read, and nothing is sent unread. {}",
                count(jobs, "job"),
                explain_for_job(&problem, &project)
            )
        }
        Warning::MayBeIncomplete => {
            "The selection may be incomplete, as some jobs, labels or messages were unread.".into()
        }
        Warning::RecentTrouble(trouble) => format!(
            "Within the last hour in {}, {}",
            trouble.job.region(),
            trouble.describe()
        ),
        Warning::SeveralCauses => {
            "These jobs did not all pause for the same cause, so one is no test of the others."
                .into()
        }
        Warning::AllAtOnce => {
            "All go at once. If a region is out of machines, each of its jobs fails.".into()
        }
    };
    plan.warnings().into_iter().map(describe).collect()
}

/// The same plan for this console's own program. It is for the jobs as they are now, and no later pause.
pub fn plan_command(plan: &PlanReport) -> String {
    let mut words = vec![format!("dataflow-console {}", plan.action)];
    if plan.offers_gradual() && !plan.wants_gradual {
        words.push("--all-at-once".into());
    } else if plan.is_gradual() && plan.watch != DEFAULT_WATCH {
        words.push(format!("--one-first {}", duration(plan.watch)));
    }
    if plan.lines.iter().any(|line| line.accepts_relaunch()) {
        words.push("--include-relaunched".into());
    }
    let latest_change = plan.jobs().filter_map(|job| job.phase().since).max();
    let as_of = plan
        .service_now
        .max(latest_change.unwrap_or_default() + TimeDelta::seconds(1));
    words.push(format!(
        "--as-of {}",
        as_of.to_rfc3339_opts(SecondsFormat::Secs, true)
    ));
    words.extend(
        plan.jobs()
            .map(|job| commands::quote(&job.key.to_string()).into_owned()),
    );
    words.join(" ")
}
