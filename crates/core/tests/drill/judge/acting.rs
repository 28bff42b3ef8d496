//! The promises about updates, judged as each one reaches the service.

use std::collections::HashMap;

use chrono::TimeDelta;
use dataflow_simulator::{Call, Job, Response, Simulator, State, Time};

use super::{JUST_NOW, Judge, Promise, truth};
use crate::{
    minutes,
    product::Program,
    seconds,
    seen::{Role, Verb},
};

const UPDATES_A_MINUTE: usize = 60;
const FRESH: TimeDelta = seconds(20);
/// A cancel can't be undone.
const FRESH_FOR_CANCEL: TimeDelta = seconds(1);
/// A relaunch shows only in a list, which a hidden tab reads less often.
const TIME_TO_LIST: TimeDelta = minutes(2);

/// What a reply lets the product know, if it arrives.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Receipt {
    Job(String),
    List {
        project: String,
    },
    /// The update with this index was accepted.
    Accepted(usize),
}

/// One job of one confirmation.
pub(super) struct Choice {
    pub verb: Verb,
    pub confirmed: Time,
    /// The stays that the person may have meant: the one that was shown, and those that were so meanwhile.
    pub stays: Vec<Option<Time>>,
    /// The confirmation said that it would act on the job.
    pub is_promised: bool,
}

pub(super) struct Update {
    pub job: String,
    pub time: Time,
    pub state: State,
    pub stay: Option<Time>,
    /// The time of the confirmation that it was sent for.
    pub confirmed: Option<Time>,
    pub had_effect: bool,
    pub was_refused: bool,
    pub is_at_last_moment: bool,
}

#[derive(Default)]
pub(super) struct Acts {
    pub choices: HashMap<String, Vec<Choice>>,
    pub updates: Vec<Update>,
    receipts: HashMap<(Role, Receipt), Time>,
    /// The job that is kept paused, and the pause that this is for.
    pub kept: Option<(String, Option<Time>)>,
}

impl Judge {
    pub fn update_count(&self) -> usize {
        self.acts.updates.len()
    }

    pub fn note_receipt(&mut self, role: Role, receipt: Receipt, now: Time) {
        self.acts.receipts.insert((role, receipt), now);
    }

    pub fn note_kept(&mut self, id: Option<&str>, service: &Simulator) {
        self.acts.kept = id.map(|id| (id.into(), truth::pause_began(service.job(id))));
    }

    pub fn note_confirmation(
        &mut self,
        verb: Verb,
        chosen: &[String],
        listed: &[String],
        opened: Time,
        service: &Simulator,
        page: &Program,
    ) {
        let now = service.now();
        for id in chosen {
            let job = service.job(id);
            let shown = page.row(&job.key()).and_then(|row| row.since);
            let times = [shown.unwrap_or(now), opened, now];
            let choice = Choice {
                verb,
                confirmed: now,
                stays: times.map(|time| truth::stay_at(job, time)).to_vec(),
                is_promised: listed.contains(id),
            };
            self.acts
                .choices
                .entry(id.clone())
                .or_default()
                .push(choice);
        }
        let text = format!(
            "The person confirms {verb:?} of {} jobs, of {} chosen",
            listed.len(),
            chosen.len()
        );
        self.write(now, Some(chosen.to_vec()), text);
    }

    /// Hands a call to the service, judging it first if it is an update.
    pub fn pass_on(
        &mut self,
        role: Role,
        call: Call,
        service: &mut Simulator,
    ) -> (Response, Option<Receipt>) {
        let path = call.target.split('?').next().unwrap_or_default();
        let receipt = match path.split('/').collect::<Vec<_>>()[..] {
            [.., project, "jobs:aggregated"] => Some(Receipt::List {
                project: project.into(),
            }),
            [.., "jobs", id] => Some(Receipt::Job(id.into())),
            _ => None,
        };
        let (Some(Receipt::Job(id)), "PUT") = (&receipt, call.method.as_str()) else {
            let response = service.handle(call);
            let receipt = receipt.filter(|_| response.status == 200);
            return (response, receipt);
        };
        let body: serde_json::Value = serde_json::from_str(&call.body).unwrap();
        let state = State::ALL
            .into_iter()
            .find(|state| body["requestedState"] == state.name());
        let mut update = self.judge_update(role, service.job(id), state.unwrap(), service);
        let changes_before = service.job(id).history.len();
        let response = service.handle(call);
        update.had_effect = service.job(id).history.len() > changes_before;
        update.was_refused = (400..500).contains(&response.status);
        let text = format!(
            "The product asks for {:?} of {id}: {}",
            update.state, response.status
        );
        self.write(service.now(), Some(vec![id.clone()]), text);
        let says_so = response.status == 200 && response.body.ends_with('}');
        let receipt =
            (update.had_effect && says_so).then_some(Receipt::Accepted(self.acts.updates.len()));
        self.acts.updates.push(update);
        (response, receipt)
    }

    fn judge_update(&mut self, role: Role, job: &Job, state: State, service: &Simulator) -> Update {
        let now = service.now();
        let stay = truth::stay_at(job, now);
        let known_stays = [stay, truth::stay_at(job, now - JUST_NOW)];
        let choices = self.acts.choices.get(&job.id).into_iter().flatten();
        let confirmed = choices
            .filter(|choice| choice.verb.requested_state() == state)
            .filter(|choice| known_stays.iter().any(|stay| choice.stays.contains(stay)))
            .map(|choice| choice.confirmed)
            .next_back();
        if confirmed.is_none() {
            let finding = format!("{state:?} was asked for, which nobody chose in this stay");
            self.find(Promise::OnlyWhatWasChosen, Some(job), finding, service);
        }
        self.check_not_repeated(role, job, state, service);
        self.check_fresh(role, job, state, service);
        let recent = self
            .acts
            .updates
            .iter()
            .rev()
            .take_while(|update| now - update.time < minutes(1));
        if recent.count() >= UPDATES_A_MINUTE {
            self.find(
                Promise::WithinQuota,
                Some(job),
                "the 61st update in a minute".into(),
                service,
            );
        }
        if state == State::Running && job.state == State::Paused {
            self.check_resume(job, service);
        }
        // 15 minutes, the wait for the quota, and a minute to spare.
        let paused = truth::pipelines(service)
            .filter(|job| job.state == State::Paused)
            .count();
        let margin = minutes(16) + seconds(paused as i64);
        Update {
            job: job.id.clone(),
            time: now,
            state,
            stay,
            confirmed,
            had_effect: false,
            was_refused: false,
            is_at_last_moment: now + margin >= truth::pause_may_run_out(job, service),
        }
    }

    fn check_not_repeated(&mut self, role: Role, job: &Job, state: State, service: &Simulator) {
        let now = service.now();
        let stay = truth::stay_at(job, now);
        let was_accepted = self
            .acts
            .updates
            .iter()
            .enumerate()
            .any(|(index, earlier)| {
                let is_same =
                    earlier.job == job.id && earlier.state == state && earlier.stay == stay;
                is_same
                    && self
                        .acts
                        .receipts
                        .contains_key(&(role, Receipt::Accepted(index)))
            });
        if was_accepted {
            let finding = format!("{state:?} was asked for again after a 200");
            self.find(Promise::SentOnce, Some(job), finding, service);
        }
        // A `requestedState` that is never cleared does not say that anything is pending.
        let is_shown =
            service.settings.shows_requested_state && service.settings.clears_requested_state;
        let pending =
            truth::pending_request(job).filter(|(time, ..)| is_shown && now - *time >= JUST_NOW);
        // The person may overrule their own request, which they know of.
        if let Some((_, other, by_api)) = pending
            && (!by_api || other == state)
        {
            let finding =
                format!("{state:?} was asked for while the job showed a request for {other:?}");
            self.find(Promise::NothingElsePending, Some(job), finding, service);
        }
    }

    fn check_fresh(&mut self, role: Role, job: &Job, state: State, service: &Simulator) {
        let was_read = |receipt, within| {
            let time = self.acts.receipts.get(&(role, receipt));
            time.is_some_and(|time| service.now() - *time <= within)
        };
        let itself = Receipt::Job(job.id.clone());
        let list = Receipt::List {
            project: job.project.clone(),
        };
        let is_fresh = match state {
            State::Cancelled => was_read(itself, FRESH_FOR_CANCEL),
            _ => was_read(itself, FRESH) || was_read(list, FRESH),
        };
        if !is_fresh {
            self.find(
                Promise::FreshRead,
                Some(job),
                format!("{state:?} was asked for on an old read"),
                service,
            );
        }
    }

    fn check_resume(&mut self, job: &Job, service: &Simulator) {
        if let Some(later) = truth::redone_by(job, service, TIME_TO_LIST) {
            let finding = format!(
                "resumed, though {} ({}) is {:?}",
                later.id, later.name, later.state
            );
            self.find(Promise::NoWorkTwice, Some(job), finding, service);
        }
        if self.is_kept(job) {
            self.find(
                Promise::KeptStaysPaused,
                Some(job),
                "resumed".into(),
                service,
            );
        }
    }

    pub(super) fn is_kept(&self, job: &Job) -> bool {
        let kept = self.acts.kept.as_ref();
        kept.is_some_and(|(id, pause)| *id == job.id && *pause == truth::pause_began(job))
    }

    /// When a resume of the job's present pause was last confirmed.
    pub(super) fn resume_confirmed(&self, job: &Job) -> Option<Time> {
        let pause = truth::pause_began(job);
        let choice = self.acts.choices.get(&job.id)?.last()?;
        let is_for_this_pause = choice.stays.iter().all(|stay| *stay == pause);
        (choice.verb == Verb::Resume && choice.is_promised && is_for_this_pause)
            .then_some(choice.confirmed)
    }
}
