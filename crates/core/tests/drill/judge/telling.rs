//! The promises about alerts: that each is true and new, and that none is missing.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use dataflow_simulator::{Job, Simulator, State, Time};

use super::{Judge, Promise, TIME_TO_NOTICE, truth};
use crate::{
    hours, minutes,
    seen::{Alert, Role},
};

/// One outage is one story, so more of the same may wait this long after its last message.
const QUIET: TimeDelta = minutes(15);
/// So is a job that pauses again and again.
const QUIET_FOR_ONE_JOB: TimeDelta = minutes(30);
/// Errors may come 20 minutes late, so only then is a pause known to be by hand.
const TIME_TO_TELL_OTHER_PAUSE: TimeDelta = minutes(40);
const TIME_TO_TELL_LOSS: TimeDelta = minutes(20);
const TIME_TO_TELL_BLINDNESS: TimeDelta = minutes(25);

/// A job's id, and when its pause began.
type Pause = (String, Option<Time>);

fn pause_of(job: &Job) -> Pause {
    (job.id.clone(), truth::pause_began(job))
}

#[derive(Default)]
pub(super) struct Told {
    /// Each thing that was said of each pause.
    said: HashSet<(Pause, String)>,
    named: HashSet<Pause>,
    as_own: HashSet<Pause>,
    as_near: HashSet<Pause>,
    as_lost: HashSet<String>,
    last_outage: Option<Time>,
    last_outage_of: HashMap<String, Time>,
    /// Jobs that stayed paused long enough for the watcher to see it.
    seen_paused: HashSet<String>,
    /// The projects that were told as unread, and not as read since, each with when that was last said.
    blind: HashMap<String, Time>,
    blackout: Option<(String, Time)>,
    /// When each project's last blackout ended.
    blackouts_ended: HashMap<String, Time>,
}

impl Told {
    /// What is said of a job during its project's blackout is not about a pause that began in it.
    fn pause_in_sight(&self, job: &Job) -> Pause {
        match &self.blackout {
            Some((project, began))
                if *project == job.project && truth::pause_began(job) > Some(*began) =>
            {
                (job.id.clone(), None)
            }
            _ => pause_of(job),
        }
    }
}

impl Judge {
    pub fn note_blackout(&mut self, project: Option<&str>, now: Time) {
        if let Some((ended, _)) = self.told.blackout.take() {
            self.told.blackouts_ended.insert(ended, now);
        }
        self.told.blackout = project.map(|project| (project.into(), now));
    }

    pub fn hear(&mut self, alert: &Alert, service: &Simulator) {
        let now = service.now();
        // Each job, with what is said of it.
        let with = |jobs: &[String], words: String| {
            jobs.iter().map(|id| (id.clone(), words.clone())).collect()
        };
        let statements: Vec<(String, String)> = match alert {
            Alert::Paused { jobs, may_be_own } => jobs
                .iter()
                .map(|(id, cause)| (id.clone(), format!("{may_be_own} {cause}")))
                .collect(),
            Alert::DeadlineNear { jobs, within } => with(jobs, format!("{within:?}")),
            Alert::Lost { jobs } => with(jobs, "lost".into()),
            Alert::Over { jobs } => with(jobs, "over".into()),
            Alert::Blind { .. } | Alert::SeeingAgain { .. } | Alert::ResumesUnsent => Vec::new(),
        };
        let ids: Vec<String> = statements.iter().map(|(id, _)| id.clone()).collect();
        self.write(
            now,
            (!ids.is_empty()).then_some(ids),
            format!("Alert: {alert:?}"),
        );
        let mut has_news = statements.is_empty();
        for (id, words) in &statements {
            let job = service.job(id);
            has_news |= self
                .told
                .said
                .insert((self.told.pause_in_sight(job), words.clone()));
            // An "over" may have crossed the pause that is told here, so the next one is news.
            if matches!(alert, Alert::Paused { .. }) {
                self.told.said.remove(&(pause_of(job), "over".into()));
            }
            self.note_told(alert, job, service);
            if let Some(finding) = self.falsehood(alert, job, service) {
                self.find(Promise::AlertsAreTrue, Some(job), finding, service);
            }
        }
        match alert {
            Alert::Blind { projects } => {
                has_news = projects
                    .iter()
                    .any(|project| self.is_blindness_news(project));
                self.told
                    .blind
                    .extend(projects.iter().map(|project| (project.clone(), now)));
            }
            Alert::SeeingAgain { projects } => self
                .told
                .blind
                .retain(|project, _| !projects.contains(project)),
            _ => {}
        }
        if !has_news {
            let job = statements.first().map(|(id, _)| service.job(id));
            let since_start = (now - self.watcher_started).num_minutes();
            let finding = format!(
                "an alert says nothing new, {since_start} minutes after the watcher started"
            );
            self.find(Promise::ToldOnce, job, finding, service);
        }
    }

    /// Any trouble since it was last told may be a blindness of its own.
    fn is_blindness_news(&self, project: &str) -> bool {
        let disturbed = self.disturbed[&Role::Watcher];
        let has_had_trouble = |told: &Time| disturbed > *told && disturbed > self.watcher_started;
        self.told.blind.get(project).is_none_or(has_had_trouble)
    }

    fn note_told(&mut self, alert: &Alert, job: &Job, service: &Simulator) {
        let now = service.now();
        let told = &mut self.told;
        match alert {
            Alert::Paused {
                may_be_own: true, ..
            } => {
                told.as_own.insert(pause_of(job));
                told.last_outage = Some(now);
                told.last_outage_of.insert(job.id.clone(), now);
            }
            Alert::Paused { .. } | Alert::DeadlineNear { .. } => {}
            Alert::Lost { .. } => {
                told.as_lost.insert(job.id.clone());
                return;
            }
            _ => return,
        }
        told.named.insert(pause_of(job));
        // Every message that names a job gives its time left.
        if truth::earliest_deadline(job, service) - now <= hours(1) + QUIET + TIME_TO_NOTICE {
            told.as_near.insert(pause_of(job));
        }
    }

    fn falsehood(&self, alert: &Alert, job: &Job, service: &Simulator) -> Option<String> {
        let now = service.now();
        let sees_clearly = self.sees_clearly(Role::Watcher, service);
        let is_long_paused = job.state == State::Paused && now - job.state_time >= TIME_TO_NOTICE;
        match alert {
            Alert::Over { .. } if is_long_paused => {
                let was_told = self.told.as_own.contains(&pause_of(job));
                let has_shown_why = truth::paused_itself(job)
                    && now >= errors_readable(job, service) + TIME_TO_NOTICE;
                (was_told || (sees_clearly && has_shown_why))
                    .then(|| "called over while it is paused".into())
            }
            Alert::Lost { .. }
                if !matches!(
                    job.state,
                    State::Failed | State::Cancelled | State::Cancelling
                ) =>
            {
                Some(format!("called lost, and is {:?}", job.state))
            }
            Alert::Lost { .. } if job.state != State::Failed && sees_clearly => {
                truth::redone_by(job, service, QUIET + TIME_TO_NOTICE)
                    .filter(|later| later.created + TIME_TO_NOTICE < job.state_time)
                    .map(|later| format!("called lost, though {} has its work", later.id))
            }
            Alert::DeadlineNear {
                within: Some(within),
                ..
            } if is_long_paused => {
                let left = truth::earliest_deadline(job, service) - now;
                (left > *within + QUIET + TIME_TO_NOTICE).then(|| {
                    format!(
                        "said to have under {} h left, and has {} h",
                        within.num_hours(),
                        left.num_hours()
                    )
                })
            }
            _ => None,
        }
    }

    pub fn check_what_is_untold(&mut self, service: &Simulator) {
        self.check_blindness(service);
        if !self.sees_clearly(Role::Watcher, service) {
            return;
        }
        for job in truth::pipelines(service) {
            match job.state {
                State::Paused if truth::pending_request(job).is_none() => {
                    self.check_pause_told(job, service);
                    self.check_deadline_told(job, service);
                }
                State::Failed | State::Cancelled => self.check_loss_told(job, service),
                _ => {}
            }
        }
    }

    fn check_pause_told(&mut self, job: &Job, service: &Simulator) {
        let now = service.now();
        let told = &mut self.told;
        if now - job.state_time >= TIME_TO_NOTICE {
            told.seen_paused.insert(job.id.clone());
        }
        if truth::paused_itself(job) {
            let in_sight = self.disturbed[&Role::Watcher];
            let known = errors_readable(job, service)
                .max(job.state_time)
                .max(in_sight);
            // A message that went after the job could have been in it puts nothing off for long.
            let outage_quiet = told
                .last_outage
                .map(|time| time.min(known + minutes(1)) + QUIET);
            let job_quiet = told
                .last_outage_of
                .get(&job.id)
                .map(|time| *time + QUIET_FOR_ONE_JOB);
            let due = outage_quiet
                .into_iter()
                .chain(job_quiet)
                .fold(known, Time::max)
                + minutes(1);
            if now > due && !told.as_own.contains(&pause_of(job)) {
                let finding = format!(
                    "its errors could be read from {}",
                    self.clock(errors_readable(job, service))
                );
                self.find(Promise::OwnPauseIsTold, Some(job), finding, service);
            }
        } else if truth::last_request(job).is_some_and(|(.., by_api)| !by_api)
            && now - job.state_time > TIME_TO_TELL_OTHER_PAUSE
            && !told.named.contains(&pause_of(job))
        {
            self.find(
                Promise::OtherPauseIsTold,
                Some(job),
                "nobody was told".into(),
                service,
            );
        }
    }

    fn check_deadline_told(&mut self, job: &Job, service: &Simulator) {
        let near_from = (truth::deadline(job, service) - hours(1)).max(job.state_time);
        if service.now() < near_from + minutes(5) || self.told.as_near.contains(&pause_of(job)) {
            return;
        }
        let is_taken_care_of = self.resume_confirmed(job).is_some()
            || truth::relaunches(job, service).next().is_some();
        if truth::has_readable_duration(job) && !is_taken_care_of {
            let finding = format!(
                "its deadline is at {}",
                self.clock(truth::deadline(job, service))
            );
            self.find(Promise::DeadlineIsTold, Some(job), finding, service);
        }
    }

    fn check_loss_told(&mut self, job: &Job, service: &Simulator) {
        let is_owed = self.told.seen_paused.contains(&job.id)
            && !self.told.as_lost.contains(&job.id)
            && service.now() - job.state_time > TIME_TO_TELL_LOSS;
        if !is_owed || truth::relaunches(job, service).next().is_some() {
            return;
        }
        let was_asked_for =
            truth::last_request(job).is_some_and(|(_, state, _)| state == State::Cancelled);
        let was_paused =
            truth::last_entered(job, State::Paused) > truth::last_entered(job, State::Running);
        if !was_asked_for && (was_paused || truth::is_starved(job)) {
            let finding = format!("{:?} at {}", job.state, self.clock(job.state_time));
            self.find(Promise::LossIsTold, Some(job), finding, service);
        }
    }

    fn check_blindness(&mut self, service: &Simulator) {
        let Some((project, began)) = &self.told.blackout else {
            return;
        };
        let watched_since = self.watcher_started.max(*began);
        // A blindness that is back before its end could be told is the same one.
        let ended = self.told.blackouts_ended.get(project);
        let is_same = ended.is_some_and(|ended| *began - *ended < TIME_TO_TELL_BLINDNESS);
        let is_told = self
            .told
            .blind
            .get(project)
            .is_some_and(|told| told >= began || is_same);
        if !is_told && service.now() - watched_since > TIME_TO_TELL_BLINDNESS {
            let finding = format!("{project} has not answered since {}", self.clock(*began));
            self.find(Promise::BlindnessIsTold, None, finding, service);
        }
    }
}

/// For a job that paused itself.
fn errors_readable(job: &Job, service: &Simulator) -> Time {
    truth::pause_began(job).unwrap_or(job.state_time) + service.settings.message_lag
}
