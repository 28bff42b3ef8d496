//! Jobs gathered by pipeline: which are unprotected, and what their failures cost.

mod loss;
mod protection;
mod query;

use std::{
    cmp::Reverse,
    hash::{BuildHasher, BuildHasherDefault},
};

use chrono::TimeDelta;
use enum_map::EnumMap;
use fnv::FnvHasher;
use itertools::Itertools;
pub use loss::Loss;
pub use protection::{Cover, Protection, Weakness};
pub use query::{Column, Query};

use crate::{
    job::{Job, JobKey, Kind, Launcher, ProjectId, State},
    known::Known,
    mistake::Mistake,
    read::{Store, WantedRead},
    search::Search,
    sorting::InOrder,
    time::Time,
};

pub const RUNS_SHOWN: usize = 30;

/// A name in one region of one project. A namesake elsewhere is launched apart, and may lack the option.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelineId(u64);

#[derive(Debug, Clone, PartialEq)]
pub struct PastRun {
    pub state: State,
    /// So far, if it has not ended.
    pub length: TimeDelta,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pipeline {
    pub id: PipelineId,
    pub name: String,
    pub latest: JobKey,
    pub run_count: usize,
    /// The latest ones, oldest first.
    pub runs: Vec<PastRun>,
    /// The median of the runs that finished.
    pub usual: Option<TimeDelta>,
    pub loss: Loss,
    pub protection: Known<Protection>,
    pub weaknesses: Vec<Weakness>,
    pub launcher: Option<Launcher>,
    /// Its project's list has been read to its end, so no run is missing.
    pub has_all_runs: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pipelines {
    pub rows: Vec<Pipeline>,
    /// With the search applied, but not the filter.
    pub count: usize,
    pub counts: EnumMap<Cover, usize>,
    /// Of every failed batch job, whatever the query.
    pub total: Loss,
    /// The part of that in jobs that have no row: those that ran once, or under a default name.
    pub outside: Loss,
    /// How many pipelines' options are still being read.
    pub options_awaited: usize,
    pub search_mistake: Option<Mistake>,
}

impl Pipelines {
    /// Also gives what the figures lack.
    pub(crate) fn new(
        store: &Store,
        projects: &[ProjectId],
        query: &Query,
        service_now: Time,
    ) -> (Self, Vec<WantedRead>) {
        let search = Search::parse(&query.text);
        let matcher = search.matcher(false);
        let mut pipelines = Self {
            search_mistake: search.mistake.clone(),
            ..Self::default()
        };
        let mut option_reads = Vec::new();
        let mut loss_reads = Vec::new();
        for (name, jobs) in gather(store, projects) {
            let loss = Loss::of(&jobs, &mut loss_reads);
            pipelines.total.add(&loss);
            let is_recurring =
                jobs.len() > 1 && jobs.iter().any(|job| job.summary.kind == Some(Kind::Batch));
            let (Some(name), true, Some(latest)) = (name, is_recurring, jobs.last()) else {
                pipelines.outside.add(&loss);
                continue;
            };
            let pipeline = Pipeline::new(name, &jobs, loss, store, service_now, &mut option_reads);
            pipelines.options_awaited += usize::from(pipeline.protection.is_unread());
            if matcher.needs(latest).is_none() || !matcher.matches(latest) {
                continue;
            }
            pipelines.count += 1;
            if let Some(cover) = pipeline.cover() {
                pipelines.counts[cover] += 1;
            }
            if query.cover.is_none() || query.cover == pipeline.cover() {
                pipelines.rows.push(pipeline);
            }
        }
        pipelines.rows = pipelines.rows.into_iter().in_order_of(|row| {
            (
                Reverse(row.figure(query.column)),
                row.name.clone(),
                row.latest.clone(),
            )
        });
        if query.is_reversed {
            pipelines.rows.reverse();
        }
        option_reads.append(&mut loss_reads);
        (pipelines, option_reads)
    }
}

/// The batch jobs of each name and region, oldest first.
fn gather<'a>(store: &'a Store, projects: &[ProjectId]) -> Vec<(Option<String>, Vec<&'a Job>)> {
    let batch = store
        .jobs()
        .by_family()
        .filter(|job| job.summary.kind != Some(Kind::Streaming));
    let mut gathered = Vec::new();
    for (_, family) in &batch.chunk_by(|job| job.family) {
        let jobs: Vec<&Job> = family.collect();
        if !projects.contains(jobs[0].key.project()) {
            continue;
        }
        let by_name = jobs
            .into_iter()
            .into_group_map_by(|job| (job.pipeline_name(), job.key.region()));
        let in_order = by_name.into_iter().in_order_of(|(name, _)| name.clone());
        gathered.extend(in_order.into_iter().map(|((name, _), jobs)| (name, jobs)));
    }
    gathered
}

impl Pipeline {
    fn new(
        name: String,
        jobs: &[&Job],
        loss: Loss,
        store: &Store,
        service_now: Time,
        wanted: &mut Vec<WantedRead>,
    ) -> Self {
        let finished = jobs.iter().filter(|job| *job.state() == State::Done);
        let run_times: Vec<TimeDelta> = finished
            .filter_map(|job| job.run_time())
            .in_order_of(|time| *time);
        let usual = run_times.get(run_times.len() / 2).copied();
        let past_run = |job: &&Job| {
            let end = match job.state() {
                State::Running => service_now,
                _ => job.phase().since.unwrap_or(service_now),
            };
            let minutes = job
                .started()
                .map_or(0, |started| (end - started).num_minutes());
            PastRun {
                state: job.state().clone(),
                length: TimeDelta::minutes(minutes),
            }
        };
        let latest = jobs[jobs.len() - 1];
        let judged_by = protection::telling_run(jobs, wanted);
        let place = (latest.key.project(), latest.key.region());
        Self {
            id: PipelineId(BuildHasherDefault::<FnvHasher>::default().hash_one((&name, place))),
            name,
            latest: latest.key.clone(),
            run_count: jobs.len(),
            runs: jobs[jobs.len().saturating_sub(RUNS_SHOWN)..]
                .iter()
                .map(past_run)
                .collect(),
            usual,
            loss,
            protection: judged_by.details().map(Protection::of),
            weaknesses: Weakness::of(judged_by, usual),
            launcher: Launcher::of(judged_by),
            has_all_runs: store.has_all_jobs_of(latest.key.project()) && !store.is_cut(),
        }
    }

    pub fn cover(&self) -> Option<Cover> {
        self.protection.value()?.cover()
    }

    fn figure(&self, column: Column) -> (u64, usize) {
        match column {
            Column::Lost => ((self.loss.vcpu_hours * 3600.0) as u64, self.loss.failures),
            Column::Failures => (self.loss.failures as u64, 0),
            Column::Duration => (
                self.usual
                    .map_or(0, |usual| usual.num_seconds().unsigned_abs()),
                0,
            ),
            Column::Name => (0, 0),
        }
    }
}
