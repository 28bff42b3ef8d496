//! "Resume gradually". A resume that gets no machines fails its job, so few are starting at any time, and more
//! as more are healthy. Machines run short by region and accelerator, and quota by project.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Entry, Outcome, UPDATES_PER_MINUTE, entry::Step};
use crate::{
    cause::CauseGroup,
    job::{Accelerator, Job, ProjectId},
    sorting::InOrder,
    time::Time,
};

/// Workers take some minutes to start, and only then can they fail again.
pub const DEFAULT_WATCH: TimeDelta = TimeDelta::minutes(10);
/// A job is not kept waiting into the last of its pause.
const MARGIN: TimeDelta = TimeDelta::minutes(15);
/// For estimates only.
const USUAL_START: TimeDelta = TimeDelta::seconds(200);
/// How many may be starting once one is healthy, until a quarter of the healthy ones is more.
const LEAST_AT_A_TIME: usize = 3;

/// Jobs that compete for the same machines.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Pool {
    pub region: String,
    /// `None` if they could not be read, so that other jobs do not vouch for this one.
    accelerators: Option<Vec<Accelerator>>,
}

/// Jobs whose resumes would go wrong alike.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Scope {
    Pool(Pool),
    Project(ProjectId),
    /// `None` is a run's jobs that show no cause.
    Cause(Option<CauseGroup>),
}

/// What the resume of a job depends on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Needs {
    pub pool: Pool,
    pub project: ProjectId,
    pub cause: Option<CauseGroup>,
    pub had_no_vcpus: bool,
}

impl Needs {
    pub(super) fn of(job: &Job) -> Self {
        let accelerators = job
            .details()
            .value()
            .map(|details| details.accelerators.clone());
        Self {
            pool: Pool {
                region: job.key.region().into(),
                accelerators,
            },
            project: job.key.project().clone(),
            cause: job.cause().map(|cause| cause.group),
            had_no_vcpus: job
                .usage()
                .value()
                .is_some_and(|usage| usage.vcpus == Some(0.0)),
        }
    }

    /// Whether all that they are made from has been read, or has failed to be.
    pub(super) fn can_be_told(job: &Job) -> bool {
        !job.details().is_unread() && !job.diagnosis().is_unread() && !job.usage().is_unread()
    }

    pub(super) fn is_in(&self, scope: &Scope) -> bool {
        match scope {
            Scope::Pool(pool) => self.pool == *pool,
            Scope::Project(project) => self.project == *project,
            Scope::Cause(cause) => self.cause == *cause,
        }
    }
}

/// From then on the job waits for no other, by the service's clock. `place` is its place in the queue for the quota.
pub(super) fn last_safe_moment(job: &Job, place: usize) -> Option<Time> {
    let wait_for_quota = TimeDelta::seconds((place * 60 / UPDATES_PER_MINUTE) as i64);
    Some(job.end_of_pause()? - MARGIN - wait_for_quota)
}

/// A resume that waits for its turn.
pub(super) struct Contender<'a> {
    pub index: usize,
    pub job: &'a Job,
    pub needs: &'a Needs,
}

#[derive(Debug, Clone, Default)]
struct Count {
    /// When each of them was sent.
    starting: Vec<Time>,
    healthy: usize,
    /// A job has failed, and its messages have not yet said why.
    is_closed: bool,
}

impl Count {
    fn has_room(&self) -> bool {
        let limit = if self.healthy == 0 {
            1
        } else {
            LEAST_AT_A_TIME.max(self.healthy / 4)
        };
        !self.is_closed && self.starting.len() < limit
    }
}

/// How many resumed jobs are starting and how many are healthy, in each pool and project.
#[derive(Debug, Clone, Default)]
pub(super) struct Ramp<'a> {
    pools: HashMap<&'a Pool, Count>,
    projects: HashMap<&'a ProjectId, Count>,
    /// In these a job has stayed well for the whole watch.
    tried: HashSet<&'a Pool>,
}

impl<'a> Ramp<'a> {
    /// `vouches` says that the entry is recent enough for its health to count.
    pub(super) fn add(&mut self, entry: &'a Entry, vouches: bool) {
        let (Some(needs), Some(sent)) = (&entry.needs, entry.sent()) else {
            return;
        };
        match (&entry.step, entry.outcome()) {
            (_, None) => self.start(needs, sent),
            _ if vouches && entry.is_starting() && !entry.has_ended() => self.start(needs, sent),
            (step, Some(Outcome::Resumed)) if vouches => {
                self.counts(needs)
                    .into_iter()
                    .for_each(|count| count.healthy += 1);
                if !matches!(step, Step::Running(start) if !start.has_passed_watch) {
                    self.tried.insert(&needs.pool);
                }
            }
            (Step::Watched { .. }, Some(Outcome::Failed)) => {
                self.counts(needs)
                    .into_iter()
                    .for_each(|count| count.is_closed = true);
            }

            _ => {}
        }
    }

    fn counts(&mut self, needs: &'a Needs) -> [&mut Count; 2] {
        [
            self.pools.entry(&needs.pool).or_default(),
            self.projects.entry(&needs.project).or_default(),
        ]
    }

    pub(super) fn start(&mut self, needs: &'a Needs, sent: Time) {
        self.counts(needs)
            .into_iter()
            .for_each(|count| count.starting.push(sent));
    }

    fn has_room(&mut self, needs: &'a Needs) -> bool {
        let is_tried = self.tried.contains(&needs.pool);
        let [pool, project] = self.counts(needs);
        (is_tried || pool.healthy == 0) && pool.has_room() && project.has_room()
    }

    fn would_be_first(&mut self, needs: &'a Needs) -> bool {
        self.counts(needs).iter().any(|count| count.healthy == 0)
    }

    /// Takes out those that may go now. The first of a pool or project is the one with the least work to lose,
    /// and after it the soonest deadline goes first.
    pub(super) fn admit(&mut self, contenders: &mut Vec<Contender<'a>>, now: Time) -> Vec<usize> {
        *contenders = contenders.drain(..).in_order_of(|contender| {
            let work = self
                .would_be_first(contender.needs)
                .then(|| work_done(contender.job));
            (
                work.is_none(),
                work,
                contender.job.soonest_deadline(),
                contender.index,
            )
        });
        let admitted = contenders.extract_if(.., |contender| {
            let may_go = self.has_room(contender.needs);
            if may_go {
                self.start(contender.needs, now);
            }
            may_go
        });
        admitted.map(|contender| contender.index).collect()
    }

    /// The pool or project that has had no room for these since `time`, as none of its starting jobs has come up.
    pub(super) fn stuck_since(&mut self, needs: &'a Needs, time: Time) -> Option<Scope> {
        let scopes = [
            Scope::Pool(needs.pool.clone()),
            Scope::Project(needs.project.clone()),
        ];
        let is_stuck = |count: &Count| {
            !count.is_closed && !count.has_room() && count.starting.iter().all(|sent| *sent <= time)
        };
        self.counts(needs)
            .into_iter()
            .zip(scopes)
            .find(|(count, _)| is_stuck(count))
            .map(|(_, scope)| scope)
    }

    /// How long it takes until all of these have workers, if each takes the usual time to start.
    pub(super) fn estimate(
        mut self,
        mut contenders: Vec<Contender<'a>>,
        watch_left: TimeDelta,
    ) -> TimeDelta {
        let mut elapsed = TimeDelta::zero();
        let mut first_sent: HashMap<&Pool, TimeDelta> = HashMap::new();
        while !contenders.is_empty() {
            self.admit(&mut contenders, Time::default());
            for pool in self
                .pools
                .iter()
                .filter(|(_, count)| count.healthy + count.starting.len() > 0)
                .map(|(pool, _)| *pool)
            {
                first_sent.entry(pool).or_insert(elapsed);
            }
            let is_starting = self.pools.values().any(|count| !count.starting.is_empty());
            let untried = first_sent
                .iter()
                .filter(|(pool, _)| !self.tried.contains(*pool));
            let next_watch_end = untried.map(|(_, sent)| *sent + watch_left).min();
            elapsed = match next_watch_end {
                Some(end) if !is_starting => end.max(elapsed),
                _ => elapsed + USUAL_START,
            };
            for count in self.pools.values_mut().chain(self.projects.values_mut()) {
                count.healthy += std::mem::take(&mut count.starting).len();
                count.is_closed = false;
            }
            self.tried.extend(
                first_sent
                    .iter()
                    .filter(|(_, sent)| **sent + watch_left <= elapsed)
                    .map(|(pool, _)| *pool),
            );
        }
        elapsed
    }
}

/// Without metrics, the job that ran for the shortest time has done the least.
fn work_done(job: &Job) -> (u64, Option<TimeDelta>) {
    let vcpu_hours = job.usage().value().and_then(|usage| usage.vcpu_hours);
    let run_time = job
        .phase()
        .since
        .zip(job.started())
        .map(|(paused, started)| paused - started);
    (
        vcpu_hours.map_or(u64::MAX, |hours| (hours * 3600.0) as u64),
        run_time,
    )
}
