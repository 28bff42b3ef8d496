//! Machines and quota: whether a job that starts to run gets workers, and when.

use chrono::TimeDelta;

use crate::{Change, Event, Job, OnResume, OnShortage, Shortage, Simulator, State, traces};

const ASKS_EVERY: TimeDelta = TimeDelta::minutes(5);
const GIVES_UP_AFTER: TimeDelta = TimeDelta::hours(1);

/// Something that can run short.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Pool {
    /// All projects share these. Jobs with no accelerator have a pool of their own.
    Machines {
        region: String,
        accelerator: Option<String>,
    },
    Quota {
        project: String,
    },
}

impl Pool {
    pub fn region(region: &str) -> Self {
        Self::Machines {
            region: region.into(),
            accelerator: None,
        }
    }

    pub fn accelerator(region: &str, kind: &str) -> Self {
        Self::Machines {
            region: region.into(),
            accelerator: Some(kind.into()),
        }
    }

    pub fn quota(project: &str) -> Self {
        Self::Quota {
            project: project.into(),
        }
    }

    pub fn machines_of(job: &Job) -> Self {
        Self::Machines {
            region: job.region.clone(),
            accelerator: job.accelerator().map(String::from),
        }
    }

    pub fn serves(&self, job: &Job) -> bool {
        match self {
            Self::Machines {
                region,
                accelerator,
            } => job.region == *region && job.accelerator() == accelerator.as_deref(),
            Self::Quota { project } => job.project == *project,
        }
    }
}

impl Simulator {
    /// From now on only this many jobs can have the pool's machines at once. Those that have some keep them.
    pub fn set_room(&mut self, pool: Pool, jobs: usize) {
        self.room.insert(pool, jobs);
    }

    /// How many jobs have the pool's machines.
    pub fn use_of(&self, pool: &Pool) -> usize {
        self.jobs
            .iter()
            .filter(|job| job.holds_machines && pool.serves(job))
            .count()
    }

    fn is_full(&self, pool: &Pool) -> bool {
        self.room
            .get(pool)
            .is_some_and(|room| self.use_of(pool) >= *room)
    }

    fn shortage_for(&self, job: &Job) -> Option<Shortage> {
        match job.on_resume {
            OnResume::RunsShort(shortage) if job.was_resumed => Some(shortage),
            OnResume::NeverGetsWorkers if job.was_resumed => Some(Shortage::Stockout),
            _ if self.is_full(&Pool::quota(&job.project)) => Some(Shortage::Quota),
            _ if self.is_full(&Pool::machines_of(job)) => Some(Shortage::Stockout),
            _ => None,
        }
    }

    pub(crate) fn begin_running(&mut self, index: usize, before: State) {
        let job = &mut self.jobs[index];
        if job.holds_machines {
            job.workers_since = Some(self.now);
            return self.begin_work(index);
        }
        job.failures = 0;
        job.was_resumed = before == State::Paused;
        let logs_start = match before {
            State::Paused => self.settings.logs_starting_workers,
            _ => job.launch.is_some(),
        };
        if logs_start {
            let text = traces::starting_workers(&job.region);
            self.say(index, "BASIC", text);
        }
        let job = &self.jobs[index];
        let Some(shortage) = self.shortage_for(job) else {
            return self.grant_machines(index);
        };
        let only_warns = self.settings.on_shortage == OnShortage::Warns
            || job.on_resume == OnResume::NeverGetsWorkers;
        let event = if only_warns {
            Event::AsksAgain
        } else {
            Event::RunsShort(shortage)
        };
        let after = self
            .settings
            .shortage_shows_after
            .unwrap_or(self.settings.transition);
        self.record(index, Change::RanShort(shortage));
        self.appoint(index, after, event);
    }

    fn grant_machines(&mut self, index: usize) {
        let job = &mut self.jobs[index];
        job.holds_machines = true;
        let takes = job.workers_take.unwrap_or(self.settings.workers_take);
        if takes.is_zero() {
            self.start_workers(index);
        } else {
            self.appoint(index, takes, Event::WorkersStart);
        }
    }

    pub(crate) fn start_workers(&mut self, index: usize) {
        self.jobs[index].workers_since = Some(self.now);
        self.record(index, Change::GotWorkers);
        if self.settings.worker_signs.logs_started {
            self.say(index, "DETAILED", traces::WORKERS_STARTED.into());
        }
        self.meet_trouble(index);
        self.begin_work(index);
    }

    pub(crate) fn ask_again(&mut self, index: usize) {
        let job = &self.jobs[index];
        let time_left = job.state_time + GIVES_UP_AFTER - self.now;
        if time_left <= TimeDelta::zero() {
            self.say(index, "ERROR", traces::NO_WORKER_ACTIVITY.into());
            return self.enter(index, State::Failed);
        }
        let Some(shortage) = self.shortage_for(job) else {
            return self.grant_machines(index);
        };
        self.say(index, "WARNING", traces::still_short(shortage, &job.region));
        self.record(index, Change::LoggedShortage);
        self.appoint(index, ASKS_EVERY.min(time_left), Event::AsksAgain);
    }

    pub(crate) fn fail_for_shortage(&mut self, index: usize, shortage: Shortage) {
        let text = traces::shortage(shortage, &self.jobs[index].region);
        self.say(index, "ERROR", text);
        self.say(index, "ERROR", "Workflow failed.".into());
        self.record(index, Change::LoggedShortage);
        self.enter(index, State::Failed);
    }
}
