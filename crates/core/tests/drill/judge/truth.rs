//! What is so, read from the simulator.

use chrono::TimeDelta;
use dataflow_simulator::{Change, Job, OnResume, OnShortage, PausedSort, Simulator, State, Time};

use crate::{hours, minutes};

/// The jobs that take part in the incident.
pub fn pipelines(service: &Simulator) -> impl Iterator<Item = &Job> {
    service.jobs().filter(|job| job.launch.is_some())
}

/// Later jobs of the same work, in whatever state.
pub fn relaunches<'a>(job: &'a Job, service: &'a Simulator) -> impl Iterator<Item = &'a Job> {
    pipelines(service).filter(|later| later.created > job.created && later.does_the_work_of(job))
}

/// A later job that has the work in hand or has done it, and has been near the top of the list for this long.
pub fn redone_by<'a>(job: &'a Job, service: &'a Simulator, for_time: TimeDelta) -> Option<&'a Job> {
    let hides_when_paused = service.settings.paused_sort == PausedSort::Last;
    relaunches(job, service).find(|later| {
        let has_the_work = match later.state {
            State::Queued | State::Pending | State::Running | State::Pausing | State::Done => true,
            State::Paused => !hides_when_paused,
            _ => false,
        };
        let may_have_hidden = hides_when_paused && last_entered(later, State::Paused).is_some();
        let listed_since = if may_have_hidden {
            later.state_time
        } else {
            later.created
        };
        let is_given_up = later.requested == Some(State::Cancelled);
        has_the_work && !is_given_up && service.now() - listed_since >= for_time
    })
}

pub fn needs_resuming(job: &Job, service: &Simulator) -> bool {
    job.state == State::Paused && redone_by(job, service, TimeDelta::zero()).is_none()
}

pub fn last_time(job: &Job, is_it: impl Fn(&Change) -> bool) -> Option<Time> {
    let found = job.history.iter().rfind(|(_, change)| is_it(change));
    found.map(|(time, _)| *time)
}

pub fn last_entered(job: &Job, state: State) -> Option<Time> {
    last_time(job, |change| *change == Change::Entered(state))
}

/// When the job's latest pause began, which tells one pause from another.
pub fn pause_began(job: &Job) -> Option<Time> {
    last_entered(job, State::Pausing)
}

/// When the stay that the job was in at this time began. PAUSING and PAUSED are one stay.
pub fn stay_at(job: &Job, time: Time) -> Option<Time> {
    let mut earlier = job.history.iter().filter(|(at, _)| *at <= time);
    let found = earlier
        .rfind(|(_, change)| matches!(change, Change::Entered(state) if *state != State::Paused));
    found.map(|(at, _)| *at)
}

pub fn paused_itself(job: &Job) -> bool {
    pause_began(job).is_some()
        && last_time(job, |change| *change == Change::GaveUp) == pause_began(job)
}

/// The latest request that was accepted: its time, its state, and whether it was the product's.
pub fn last_request(job: &Job) -> Option<(Time, State, bool)> {
    job.history
        .iter()
        .rev()
        .find_map(|(time, change)| match change {
            Change::Requested { state, by_api } => Some((*time, *state, *by_api)),
            _ => None,
        })
}

/// The same, if the job's state has yet to change for it.
pub fn pending_request(job: &Job) -> Option<(Time, State, bool)> {
    last_request(job).filter(|(time, ..)| job.requested.is_some() && *time >= job.state_time)
}

/// The documents give no meaning to a duration such as `1d12h`.
pub fn has_readable_duration(job: &Job) -> bool {
    !job.options.iter().any(|option| option.ends_with("1d12h"))
}

/// For a job that is paused or pausing.
pub fn pause_runs_out(job: &Job, service: &Simulator) -> Time {
    let pausing_takes = job.pausing_takes.or(service.settings.pausing_takes);
    let still_pausing = pausing_takes.filter(|_| job.state == State::Pausing);
    job.state_time + still_pausing.unwrap_or_default() + job.pause_duration().unwrap_or_default()
}

fn run_time_ends(job: &Job) -> Time {
    job.created + job.wall_time().unwrap_or(TimeDelta::days(10))
}

/// When a rule that can be read deletes the job's files.
pub fn files_go(job: &Job, service: &Simulator) -> Option<Time> {
    let bucket = service.buckets.get(&format!("{}-dataflow", job.project))?;
    let days = bucket.rules.first()?["condition"]["age"].as_i64()?;
    Some(job.created + TimeDelta::days(days))
}

/// From this time the service may cancel a job that is paused or pausing.
pub fn deadline(job: &Job, service: &Simulator) -> Time {
    let pause_ends = pause_runs_out(job, service);
    match service.settings.paused_time_counts_towards_ten_days {
        true => pause_ends.min(run_time_ends(job)),
        false => pause_ends,
    }
}

/// The soonest deadline that a careful reader of the documents could arrive at.
pub fn earliest_deadline(job: &Job, service: &Simulator) -> Time {
    let limit = pause_runs_out(job, service).min(run_time_ends(job));
    files_go(job, service).map_or(limit, |time| time.min(limit))
}

/// With an unreadable duration, the pause may be the shortest that there is.
pub fn pause_may_run_out(job: &Job, service: &Simulator) -> Time {
    match has_readable_duration(job) {
        true => pause_runs_out(job, service),
        false => job.state_time + hours(1),
    }
}

/// Whether a shortage of this job's would show well within the default watch of ten minutes.
pub fn shortage_shows_in_time(job: &Job, service: &Simulator) -> bool {
    let settings = &service.settings;
    let only_warns =
        settings.on_shortage == OnShortage::Warns || job.on_resume == OnResume::NeverGetsWorkers;
    let lag = if only_warns {
        settings.message_lag
    } else {
        TimeDelta::zero()
    };
    settings.shortage_shows_after.unwrap_or_default() + lag <= minutes(8)
}

/// It was resumed, was refused machines, and has had none since.
pub fn is_starved(job: &Job) -> bool {
    let refused = last_time(job, |change| matches!(change, Change::RanShort(_)));
    let got_workers = last_time(job, |change| *change == Change::GotWorkers);
    refused > got_workers && pause_began(job).is_some_and(|paused| Some(paused) < refused)
}

/// Whether the job's work still hangs in the balance.
pub fn is_at_risk(job: &Job, service: &Simulator) -> bool {
    match job.state {
        State::Pausing => true,
        State::Running => !job.has_workers() || job.requested.is_some(),
        _ => needs_resuming(job, service),
    }
}
