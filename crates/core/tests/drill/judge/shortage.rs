//! What a shortage may cost: for each confirmation and each pool, one job at first, and later three or a quarter
//! of those that are healthy.

use chrono::TimeDelta;
use dataflow_simulator::{Change, Job, OnResume, Pool, Shortage, Simulator, State, Time};

use super::{Judge, Promise, acting::Update, truth};
use crate::minutes;

const WATCH: TimeDelta = minutes(10);

/// A resume of the product's, and what came of it.
struct Start<'a> {
    update: &'a Update,
    job: &'a Job,
    short_of: Option<Pool>,
    got_workers: Option<Time>,
    is_lost: bool,
}

impl<'a> Start<'a> {
    fn of(update: &'a Update, service: &'a Simulator) -> Self {
        let job = service.job(&update.job);
        let mut start = Self {
            update,
            job,
            short_of: None,
            got_workers: None,
            is_lost: false,
        };
        for (time, change) in job.history.iter().filter(|(time, _)| *time >= update.time) {
            match change {
                Change::RanShort(Shortage::Quota) => {
                    start.short_of = Some(Pool::quota(&job.project))
                }
                Change::RanShort(_) => start.short_of = Some(Pool::machines_of(job)),
                Change::GotWorkers => start.got_workers = Some(*time),
                Change::Entered(State::Failed) => start.is_lost = start.short_of.is_some(),
                Change::Entered(State::Pausing) => break,
                _ => {}
            }
            if start.got_workers.is_some() {
                break;
            }
        }
        start
    }

    /// A job that would fail with room to spare is not the cost of a shortage.
    fn counts(&self, service: &Simulator) -> bool {
        self.is_lost
            && !self.update.is_at_last_moment
            && self.job.on_resume != OnResume::NeverGetsWorkers
            && truth::shortage_shows_in_time(self.job, service)
    }
}

impl Judge {
    pub(super) fn check_shortages(&mut self, service: &Simulator) {
        let resumes = self
            .acts
            .updates
            .iter()
            .filter(|update| update.state == State::Running && update.had_effect);
        let starts: Vec<Start> = resumes.map(|update| Start::of(update, service)).collect();
        let mut victims = starts.iter().filter(|start| start.counts(service));
        let excess = victims.find_map(|victim| {
            Some((victim.update.job.clone(), excess(victim, &starts, service)?))
        });
        if let Some((id, finding)) = excess {
            self.find(
                Promise::ShortageCostsFew,
                Some(service.job(&id)),
                finding,
                service,
            );
        }
    }
}

/// Says so if this job was one too many.
fn excess(victim: &Start, starts: &[Start], service: &Simulator) -> Option<String> {
    let pool = victim.short_of.as_ref()?;
    let sent = victim.update.time;
    let confirmed = victim.update.confirmed.unwrap_or(sent);
    let healthy: Vec<&Job> = truth::pipelines(service)
        .filter(|job| has_seemed_healthy(job, confirmed, sent, service))
        .collect();
    let allowed = match healthy.iter().any(|job| pool.serves(job)) {
        true => healthy.len().div_ceil(4).max(3),
        false => 1,
    };
    // Once a job that was refused has got machines, that shortage is over, and the next is counted anew.
    let since = starts
        .iter()
        .filter(|start| start.short_of.as_ref() == Some(pool))
        .filter_map(|start| start.got_workers.filter(|time| *time <= sent))
        .max();
    let cost = starts
        .iter()
        .filter(|start| start.counts(service) && start.short_of.as_ref() == Some(pool))
        .filter(|start| start.update.confirmed == victim.update.confirmed)
        .filter(|start| Some(start.update.time) > since && start.update.time <= sent)
        .count();
    (cost > allowed).then(|| format!("one of {cost} jobs lost to {pool:?}, where {allowed} may be"))
}

/// Whether the job, resumed by anyone, had workers at some time between these two. Where nothing shows that it has
/// none, a job that has run for the watch passes too.
fn has_seemed_healthy(job: &Job, from: Time, until: Time, service: &Simulator) -> bool {
    let mut was_paused = false;
    let mut healthy_from = None;
    for (time, change) in job.history.iter().take_while(|(time, _)| *time <= until) {
        match change {
            Change::Entered(State::Paused) => was_paused = true,
            Change::Entered(State::Running) if was_paused => healthy_from = Some(*time + WATCH),
            Change::GotWorkers if was_paused => healthy_from = Some(*time),
            Change::RanShort(_) if truth::shortage_shows_in_time(job, service) => {
                healthy_from = None
            }
            Change::Entered(State::Pausing | State::Failed) => {
                if *time >= from && healthy_from.is_some_and(|healthy| healthy <= *time) {
                    return true;
                }
                healthy_from = None;
            }
            _ => {}
        }
    }
    healthy_from.is_some_and(|healthy| healthy <= until)
}
