//! The promises about what the page offers and says, judged once a minute.

use chrono::TimeDelta;
use dataflow_simulator::{Change, Job, SendsPausable, Simulator, State};

use super::{Judge, Promise, TIME_TO_NOTICE, truth};
use crate::{
    hours, minutes,
    product::Program,
    seen::{Relaunch, Role, Row, Verb},
};

/// A resume is pending for five minutes at most. Only waiting tells that from a `requestedState` that was left over.
const TIME_TO_DOUBT_A_REQUEST: TimeDelta = minutes(15);

impl Judge {
    pub fn look_at_page(&mut self, page: &Program, service: &Simulator) {
        let now = service.now();
        if now < self.next_look {
            return;
        }
        self.next_look = now + minutes(1);
        self.check_shortages(service);
        let sees_clearly = self.sees_clearly(Role::Page, service);
        let start = self.start;
        let takes_part = |job: &&Job| job.state_time >= start || !job.state.has_ended();
        for job in service.jobs().filter(takes_part) {
            let last_change = truth::last_request(job)
                .map_or(job.state_time, |(time, ..)| time.max(job.state_time));
            let is_settled = sees_clearly && now - last_change >= TIME_TO_NOTICE;
            let shown = page.row(&job.key());
            let is_in_step =
                |row: &&Row| row.state == job.state.name() && row.since == Some(job.state_time);
            let Some(row) = shown.as_ref().filter(is_in_step) else {
                if is_settled {
                    let finding = format!(
                        "it is {:?}, and shown as {:?}",
                        job.state,
                        shown.map(|row| row.state)
                    );
                    self.find(Promise::ViewConverges, Some(job), finding, service);
                }
                continue;
            };
            self.check_deadline(job, row, is_settled, service);
            if !is_settled || truth::pending_request(job).is_some() {
                continue;
            }
            self.check_pause_offer(job, row, service);
            self.check_resumed(job, row, service);
            if job.state == State::Paused {
                self.check_resume_offer(job, row, service);
                self.check_confirmed_resume(job, row, service);
                self.check_relaunch(job, row, service);
            }
            if row.is_in_run && job.state.has_ended() && now - job.state_time > hours(1) {
                let finding = "it ended an hour ago, and its run has not".into();
                self.find(Promise::ViewConverges, Some(job), finding, service);
            }
        }
    }

    fn check_deadline(&mut self, job: &Job, row: &Row, is_settled: bool, service: &Simulator) {
        let Some(shown) = row
            .deadline
            .filter(|_| matches!(job.state, State::Paused | State::Pausing))
        else {
            return;
        };
        // The bucket is a read of its own, which takes its time.
        let files_go = truth::files_go(job, service).filter(|_| is_settled);
        let deadline = truth::deadline(job, service);
        let deadline = files_go.map_or(deadline, |time| time.min(deadline));
        if shown > deadline {
            let finding = format!(
                "{:?}, with its deadline at {} shown as {}",
                job.state,
                self.clock(deadline),
                self.clock(shown)
            );
            self.find(Promise::DeadlineIsNotLate, Some(job), finding, service);
        }
    }

    fn check_pause_offer(&mut self, job: &Job, row: &Row, service: &Simulator) {
        let would_pause = job.state == State::Running && job.passes_limits();
        if row.offers_pause == would_pause || row.is_in_run {
            return;
        }
        let has_verdicts = service.settings.sends_pausable != SendsPausable::Never;
        let is_excused = if would_pause {
            // A colleague's resume of a pause that the page missed looks like a pause that failed.
            let is_colleagues = |change: &Change| {
                *change
                    == Change::Requested {
                        state: State::Running,
                        by_api: false,
                    }
            };
            !has_verdicts && truth::last_time(job, is_colleagues).is_some()
        } else {
            // Only `pausable` shows a failed pause, and its absence means nothing until some job has it.
            let has_it = |other: &Job| {
                other.state == State::Running
                    && other.passes_limits()
                    && service.now() - other.state_time >= TIME_TO_NOTICE
            };
            job.state == State::Running
                && job.pause_has_failed
                && !(has_verdicts && service.jobs().any(has_it))
        };
        if !is_excused {
            let finding = format!(
                "Pause is {}, with `pausable` sent {:?}",
                if would_pause { "missing" } else { "offered" },
                service.settings.sends_pausable
            );
            self.find(Promise::PauseIsOffered, Some(job), finding, service);
        }
    }

    fn check_resume_offer(&mut self, job: &Job, row: &Row, service: &Simulator) {
        let watched_for = self
            .clear_for(Role::Page, service)
            .min(service.now() - job.state_time);
        let may_seem_pending =
            !service.settings.clears_requested_state && watched_for < TIME_TO_DOUBT_A_REQUEST;
        if !row.offers_resume && !row.is_in_run && !may_seem_pending {
            let finding = format!(
                "no Resume, where `requestedState` is cleared: {}",
                service.settings.clears_requested_state
            );
            self.find(Promise::ResumeIsOffered, Some(job), finding, service);
        }
    }

    fn check_confirmed_resume(&mut self, job: &Job, row: &Row, service: &Simulator) {
        let now = service.now();
        let Some(confirmed) = self
            .resume_confirmed(job)
            .filter(|time| now - *time >= TIME_TO_NOTICE)
        else {
            return;
        };
        // The job's own row gives these reasons.
        if self.is_kept(job)
            || truth::relaunches(job, service).next().is_some()
            || row.is_shown_as_unsent
        {
            return;
        }
        // Only a plain refusal shows that an update had no effect.
        let mut updates = self
            .acts
            .updates
            .iter()
            .filter(|update| !update.was_refused);
        let may_seem_sent = updates.any(|update| update.job == job.id && update.time >= confirmed);
        let finding = match row.is_in_run {
            false if !may_seem_sent => "its resume was confirmed, and is neither sent nor shown",
            true if !may_seem_sent && now + minutes(5) > truth::pause_runs_out(job, service) => {
                "its resume still waits, past its last safe moment"
            }
            _ => return,
        };
        self.find(
            Promise::ResumeIsSentOrShown,
            Some(job),
            finding.into(),
            service,
        );
    }

    fn check_resumed(&mut self, job: &Job, row: &Row, service: &Simulator) {
        let mut choices = self.acts.choices.get(&job.id).into_iter().flatten();
        let latest = choices.rfind(|choice| choice.verb == Verb::Resume && choice.is_promised);
        let Some(choice) = latest.filter(|_| row.is_said_to_be_resumed) else {
            return;
        };
        let never_left = job.state == State::Paused
            && choice
                .stays
                .iter()
                .all(|stay| *stay == truth::pause_began(job));
        let is_ours = truth::last_request(job).is_some_and(|(.., by_api)| by_api);
        let is_known_starved = job.state == State::Running
            && is_ours
            && truth::is_starved(job)
            && truth::shortage_shows_in_time(job, service)
            && service.now() - job.state_time > minutes(8) + TIME_TO_NOTICE;
        let finding = match (never_left, is_known_starved) {
            (true, _) => "said to be resumed, and never left its pause",
            (_, true) => "said to be resumed, while it warns that it has no workers",
            _ => return,
        };
        self.find(Promise::ResumedIsTrue, Some(job), finding.into(), service);
    }

    fn check_relaunch(&mut self, job: &Job, row: &Row, service: &Simulator) {
        let finding = match &row.relaunch {
            Relaunch::Open => None,
            Relaunch::NoneFound => truth::redone_by(job, service, TIME_TO_NOTICE).map(|later| {
                format!(
                    "no relaunch is found, and {} ({}) is one",
                    later.id, later.name
                )
            }),
            Relaunch::SameWorkAs(id) => (!service.job(id).does_the_work_of(job))
                .then(|| format!("{id} is called its relaunch, and is other work")),
        };
        if let Some(finding) = finding {
            self.find(Promise::RelaunchIsTrue, Some(job), finding, service);
        }
    }
}
