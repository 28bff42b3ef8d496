//! Plays one seed. Time jumps from one reply, timer or cue to the next, so the product polls as it really does.

use std::{
    collections::HashSet,
    panic::{self, AssertUnwindSafe},
};

use chrono::TimeDelta;
use dataflow_simulator::{Fault, Happening, Response, Simulator, State, Time};
use fastrand::Rng;

use crate::{
    estate::{between, one_in},
    host::Host,
    hours,
    incident::{Cue, FORBIDDEN_PROJECT, Incident, Trouble, page_mishap},
    judge::{Breach, Judge, Promise, truth},
    minutes,
    person::{Habit, Person},
    score::{Ledger, Score},
    seconds,
    seen::Role,
};

const JUDGED_EVERY: TimeDelta = seconds(15);
/// The times before a deadline at which the days after the incident are played.
const VISITS: [TimeDelta; 2] = [hours(24), hours(1)];
const VISIT_LASTS: TimeDelta = hours(3);
const AFTER_OUTAGE: TimeDelta = hours(5);
/// Play stops early once no work has been at risk for this long.
const CALM: TimeDelta = minutes(30);

pub struct Outcome {
    pub score: Score,
    pub breaches: Vec<Breach>,
    pub updates: usize,
    /// What the seed drew, and all that followed.
    pub timeline: Vec<String>,
}

struct Stage {
    service: Simulator,
    page: Host,
    watcher: Host,
    person: Person,
    judge: Judge,
    ledger: Ledger,
    /// For what depends on how the incident goes.
    rng: Rng,
    cues: Vec<(Time, Cue)>,
    trouble: Option<Trouble>,
    next_judged: Time,
    calm_from: Time,
}

pub fn play(seed: u64, habit: Habit) -> Outcome {
    let mut rng = Rng::with_seed(seed);
    let incident = Incident::draw(&mut rng);
    let start = incident.service.now();
    let mut timeline = vec![format!("{:?}", incident.service.settings)];
    timeline.extend(incident.summary);
    let mut stage = Stage {
        service: incident.service,
        page: Host::new(Role::Page, &incident.projects, rng.fork()),
        watcher: Host::new(Role::Watcher, &incident.projects, rng.fork()),
        person: Person::new(habit, rng.fork()),
        judge: Judge::new(start),
        ledger: Ledger::default(),
        rng,
        cues: incident
            .cues
            .into_iter()
            .map(|(after, cue)| (start + after, cue))
            .collect(),
        trouble: None,
        next_judged: start,
        calm_from: start + incident.outage_ends,
    };
    stage.mend();
    stage.watcher.start(start);
    if habit == Habit::BlueButton {
        for _ in 0..incident.tabs {
            stage.page.start(start);
            stage.page.front_mut().set_in_view(false, start);
        }
    }
    let played = panic::catch_unwind(AssertUnwindSafe(|| {
        stage.play_until(start + incident.outage_ends + AFTER_OUTAGE);
        stage.play_days_after();
    }));
    if played.is_err() {
        stage.judge.find(
            Promise::NoPanic,
            None,
            "see the panic above".into(),
            &stage.service,
        );
    }
    timeline.extend(stage.judge.timeline(None, &stage.service));
    Outcome {
        score: stage.ledger.score(&stage.service),
        updates: stage.judge.update_count(),
        breaches: stage.judge.breaches,
        timeline,
    }
}

impl Stage {
    fn play_until(&mut self, end: Time) {
        loop {
            let now = self.service.now();
            let due: Vec<_> = self.cues.extract_if(.., |(time, _)| *time <= now).collect();
            for (_, cue) in due {
                self.follow(cue);
            }
            let has_confirmed = self
                .person
                .act(&mut self.service, &mut self.page, &mut self.judge);
            if has_confirmed && one_in(&mut self.rng, 3) {
                let longest = if self.rng.bool() {
                    seconds(5)
                } else {
                    minutes(15)
                };
                let after = between(&mut self.rng, seconds(0), longest);
                self.cues.push((now + after, page_mishap(&mut self.rng)));
            }
            let mut alerts = self.page.run(&mut self.service, &mut self.judge);
            alerts.extend(self.watcher.run(&mut self.service, &mut self.judge));
            for alert in alerts {
                self.judge.hear(&alert, &self.service);
                self.person.hear(&alert, now);
            }
            if now >= self.next_judged {
                self.look_around();
                self.next_judged = now + JUDGED_EVERY;
            }
            if now >= end || (self.cues.is_empty() && now >= self.calm_from + CALM) {
                return;
            }
            let wakes = [
                self.page.next_wake(),
                self.watcher.next_wake(),
                self.person.next_wake(),
            ];
            let cues = self.cues.iter().map(|(time, _)| *time);
            let next = wakes
                .into_iter()
                .flatten()
                .chain(cues)
                .fold(self.next_judged, Time::min);
            self.service.advance_to(next.min(end));
        }
    }

    fn look_around(&mut self) {
        let now = self.service.now();
        self.ledger.note_pauses(&self.service);
        if truth::pipelines(&self.service).any(|job| truth::is_at_risk(job, &self.service)) {
            self.calm_from = self.calm_from.max(now);
        }
        if self.trouble.is_some() || !self.page.is_running() {
            self.judge.disturb(Role::Page, now);
        }
        let is_only_the_pages = matches!(self.trouble, None | Some(Trouble::PageIsOffline));
        if !is_only_the_pages || !self.watcher.is_running() {
            self.judge.disturb(Role::Watcher, now);
        }
        if self.page.is_running() {
            self.judge.look_at_page(self.page.front(), &self.service);
        }
        self.judge.check_what_is_untold(&self.service);
    }

    /// Days at the real intervals would take too long. So the product is off, except around each warning that a job
    /// which still needs resuming would get.
    fn play_days_after(&mut self) {
        let mut visited = HashSet::new();
        self.switch_off();
        while truth::pipelines(&self.service).any(|job| !job.state.has_ended()) {
            let now = self.service.now();
            let mut is_due = false;
            for job in truth::pipelines(&self.service)
                .filter(|job| truth::needs_resuming(job, &self.service))
            {
                let left = truth::earliest_deadline(job, &self.service) - now;
                for visit in VISITS.into_iter().filter(|visit| left <= *visit) {
                    is_due |= visited.insert((job.id.clone(), job.state_time, visit));
                }
            }
            if is_due {
                self.watcher.start(now);
                self.page.is_asleep = false;
                self.judge.note_restart(Role::Page, now);
                self.judge.note_restart(Role::Watcher, now);
                self.calm_from = now;
                self.play_until(now + VISIT_LASTS);
                self.switch_off();
            }
            self.service.advance(minutes(5));
            self.ledger.note_pauses(&self.service);
        }
    }

    fn switch_off(&mut self) {
        let now = self.service.now();
        self.cues.clear();
        self.mend();
        self.watcher.crash();
        self.page.fall_asleep();
        self.judge
            .write(now, None, "The product is switched off".into());
    }

    fn follow(&mut self, cue: Cue) {
        let now = self.service.now();
        let needs_page = matches!(
            cue,
            Cue::PageReloads | Cue::PersonSwitchesTab | Cue::LaptopSleeps(_)
        );
        let is_moot = match cue {
            Cue::Trouble(..) => self.trouble.is_some(),
            Cue::WatcherRestarts(_) => !self.watcher.is_running(),
            _ => needs_page && !self.page.is_running(),
        };
        if is_moot {
            return;
        }
        self.judge.write(now, None, format!("{cue:?}"));
        self.calm_from = self.calm_from.max(now);
        if needs_page {
            self.page.front_mut().dismiss();
            self.person.lose_page(now);
            self.judge.note_restart(Role::Page, now);
        }
        match cue {
            Cue::Trouble(trouble, length) => {
                self.begin_trouble(trouble);
                self.cues.push((now + length, Cue::TroubleEnds));
            }
            Cue::TroubleEnds => self.mend(),
            Cue::PageReloads => {
                self.page.crash();
                self.page.start(now);
            }

            Cue::PersonSwitchesTab => self.page.switch_tab(),
            Cue::LaptopSleeps(length) => {
                self.page.fall_asleep();
                self.cues.push((now + length, Cue::LaptopWakes));
            }
            Cue::LaptopWakes => self.page.is_asleep = false,
            Cue::WatcherRestarts(after) => {
                self.watcher.crash();
                self.judge.note_restart(Role::Watcher, now);
                self.cues.push((now + after, Cue::WatcherStarts));
            }
            Cue::WatcherStarts => {
                self.watcher.start(now);
                self.judge.note_restart(Role::Watcher, now);
            }
            Cue::Colleague(from, to) => {
                if let Some(job) = self.any_job_in(from) {
                    self.service.bring_about(Happening::ColleagueAsks(job, to));
                }
            }
            Cue::ColleagueResumesAndPauses => {
                if let Some(job) = self.any_job_in(State::Paused) {
                    self.service
                        .bring_about(Happening::ColleagueAsks(job.clone(), State::Running));
                    self.service
                        .plan(minutes(6), Happening::ColleagueAsks(job, State::Pausing));
                }
            }
            Cue::Errand(errand) => self.person.take_on(errand),
        }
    }

    fn any_job_in(&mut self, state: State) -> Option<String> {
        let jobs: Vec<_> = truth::pipelines(&self.service)
            .filter(|job| job.state == state)
            .collect();
        self.rng.choice(jobs).map(|job| job.id.clone())
    }

    fn begin_trouble(&mut self, trouble: Trouble) {
        match &trouble {
            Trouble::Faults(rule) => self.service.rules.push(rule.clone()),
            Trouble::PageIsOffline => self.page.is_offline = true,
            Trouble::RegionIsDown(region) => {
                self.service.settings.failed_regions.push(region.clone())
            }
            Trouble::Blackout(project, status) => {
                self.refuse(project, *status);
                self.judge.note_blackout(Some(project), self.service.now());
            }
        }
        self.trouble = Some(trouble);
        self.look_around();
    }

    fn mend(&mut self) {
        self.trouble = None;
        self.page.is_offline = false;
        self.service.rules.clear();
        self.service.settings.failed_regions.clear();
        self.refuse(FORBIDDEN_PROJECT, 403);
        self.judge.note_blackout(None, self.service.now());
    }

    fn refuse(&mut self, project: &str, status: u16) {
        let refusal = Fault::Reply(Response::error(status, "Because"));
        self.service
            .fail_always(&format!("/projects/{project}/"), refusal);
    }
}
