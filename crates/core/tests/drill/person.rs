//! The person on call, who answers each alert after some minutes and reads nothing.

use std::collections::VecDeque;

use chrono::TimeDelta;
use dataflow_simulator::{Happening, Job, Simulator, State, Time};
use fastrand::Rng;

use crate::{
    estate::{between, one_in},
    host::Host,
    incident::Errand,
    judge::Judge,
    minutes, seconds,
    seen::{Alert, Verb},
};

/// How long they wait for a disabled button.
const PATIENCE: TimeDelta = minutes(3);
/// How long the page stays in view after an errand.
const LINGERS: TimeDelta = minutes(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Habit {
    /// They press the page's blue button, and confirm.
    BlueButton,
    /// They resume every paused job with a shell loop, which no fault gets in the way of.
    Loop,
}

enum Doing {
    Nothing,
    /// They have turned to the page, which has a moment to catch up.
    Arriving(Errand),
    Confirming {
        verb: Verb,
        jobs: Vec<String>,
        opened: Time,
    },
    Lingering,
}

pub struct Person {
    habit: Habit,
    rng: Rng,
    errands: VecDeque<Errand>,
    answers_at: Option<Time>,
    doing: Doing,
    next_move: Option<Time>,
    kept: Option<String>,
}

impl Person {
    pub fn new(habit: Habit, rng: Rng) -> Self {
        Self {
            habit,
            rng,
            errands: VecDeque::new(),
            answers_at: None,
            doing: Doing::Nothing,
            next_move: None,
            kept: None,
        }
    }

    pub fn hear(&mut self, alert: &Alert, now: Time) {
        let is_good_news = matches!(alert, Alert::Over { .. } | Alert::SeeingAgain { .. });
        if !is_good_news && self.answers_at.is_none() {
            self.answers_at = Some(now + between(&mut self.rng, minutes(2), minutes(15)));
        }
    }

    pub fn take_on(&mut self, errand: Errand) {
        self.errands.push_back(errand);
    }

    pub fn next_wake(&self) -> Option<Time> {
        self.answers_at.into_iter().chain(self.next_move).min()
    }

    /// The confirmation went with the page. They try again later, as they would after an alert.
    pub fn lose_page(&mut self, now: Time) {
        if !matches!(self.doing, Doing::Nothing | Doing::Lingering) {
            self.hear(&Alert::ResumesUnsent, now);
        }
        self.doing = Doing::Lingering;
        self.next_move = Some(now + seconds(1));
    }

    /// Says whether they confirmed something.
    pub fn act(&mut self, service: &mut Simulator, page: &mut Host, judge: &mut Judge) -> bool {
        let now = service.now();
        if self.answers_at.take_if(|time| *time <= now).is_some() {
            self.errands.push_back(Errand::Resume);
        }
        if self.habit == Habit::Loop {
            self.next_move = None;
            while let Some(errand) = self.errands.pop_front() {
                self.use_shell(&errand, service);
            }
            return false;
        }
        if matches!(self.doing, Doing::Nothing | Doing::Lingering)
            && let Some(errand) = self.errands.pop_front()
        {
            page.is_asleep = false;
            page.front_mut().set_in_view(true, now);
            self.go_on(Doing::Arriving(errand), now + seconds(20));
        }
        if self.next_move.take_if(|time| *time <= now).is_none() {
            return false;
        }
        match std::mem::replace(&mut self.doing, Doing::Nothing) {
            Doing::Nothing | Doing::Lingering => page.front_mut().set_in_view(false, now),
            Doing::Arriving(errand) => self.begin(&errand, service, page, judge),
            Doing::Confirming { verb, jobs, opened } => {
                self.go_on(Doing::Lingering, now + LINGERS);
                if let Some(listed) = page.front_mut().confirm() {
                    judge.note_confirmation(verb, &jobs, &listed, opened, service, page.front());
                    return true;
                } else if now < opened + PATIENCE {
                    self.go_on(Doing::Confirming { verb, jobs, opened }, now + seconds(5));
                } else {
                    page.front_mut().dismiss();
                }
            }
        }
        false
    }

    fn go_on(&mut self, doing: Doing, until: Time) {
        self.doing = doing;
        self.next_move = Some(until);
    }

    fn begin(
        &mut self,
        errand: &Errand,
        service: &mut Simulator,
        page: &mut Host,
        judge: &mut Judge,
    ) {
        let now = service.now();
        self.go_on(Doing::Lingering, now + LINGERS);
        let (verb, mut jobs) = self.targets(errand, service);
        let keys: Vec<String> = jobs.iter().map(|id| service.job(id).key()).collect();
        match errand {
            Errand::Resume => jobs = page.front_mut().press_blue_button(),
            Errand::Lend(_) | Errand::CancelOne if !keys.is_empty() => {
                page.front_mut().choose(verb, &keys)
            }
            Errand::KeepOnePaused if !keys.is_empty() => {
                if page.front_mut().keep_paused(&keys[0], true) {
                    self.kept = jobs.pop();
                    judge.note_kept(self.kept.as_deref(), service);
                }
                return;
            }
            Errand::LiftKeep => {
                if let Some(id) = self.kept.take() {
                    page.front_mut().keep_paused(&service.job(&id).key(), false);
                    judge.note_kept(None, service);
                    self.errands.push_back(Errand::Resume);
                }
                return;
            }
            _ => return,
        }
        if jobs.is_empty() {
            return;
        }
        // A colleague has had the same alert, and resumes a job while the confirmation is open.
        let is_raced = match verb {
            Verb::Pause => false,
            Verb::Resume => one_in(&mut self.rng, 8),
            Verb::Cancel => self.rng.bool(),
        };
        if is_raced {
            let job = jobs[self.rng.usize(..jobs.len())].clone();
            service.plan(seconds(1), Happening::ColleagueAsks(job, State::Running));
        }
        let hesitates = if is_raced { minutes(2) } else { seconds(10) };
        let confirms_at = now + between(&mut self.rng, seconds(1), hesitates);
        self.go_on(
            Doing::Confirming {
                verb,
                jobs,
                opened: now,
            },
            confirms_at,
        );
    }

    fn targets(&mut self, errand: &Errand, service: &Simulator) -> (Verb, Vec<String>) {
        let ids_in = |state| {
            let jobs = service.jobs().filter(move |job| job.state == state);
            jobs.map(|job: &Job| job.id.clone()).collect::<Vec<_>>()
        };
        match errand {
            Errand::Resume => (Verb::Resume, ids_in(State::Paused)),
            Errand::Lend(share) => {
                let mut jobs = ids_in(State::Running);
                jobs.retain(|_| self.rng.u8(..100) < *share);
                (Verb::Pause, jobs)
            }
            Errand::CancelOne | Errand::KeepOnePaused | Errand::LiftKeep => (
                Verb::Cancel,
                self.rng.choice(ids_in(State::Paused)).into_iter().collect(),
            ),
        }
    }

    /// One job a second, which is the update quota.
    fn use_shell(&mut self, errand: &Errand, service: &mut Simulator) {
        if matches!(errand, Errand::KeepOnePaused | Errand::LiftKeep) {
            return;
        }
        let (verb, jobs) = self.targets(errand, service);
        for (place, job) in (1..).zip(jobs) {
            service.plan(
                seconds(place),
                Happening::ColleagueAsks(job, verb.requested_state()),
            );
        }
    }
}
