//! Jobs gathered by pipeline: which are unprotected, and what their failures cost.

mod export;
mod loss;
mod protection;

use std::cmp::Reverse;

use chrono::TimeDelta;
use enum_map::EnumMap;
use itertools::Itertools;
pub use loss::Loss;
pub use protection::{Cover, Protection};

use crate::{
    job::{Family, Job, JobKey, Kind, Launcher, ProjectId, State},
    read::{Store, Wish},
    text,
    time::Time,
};

pub const RUNS_SHOWN: usize = 30;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Column {
    #[default]
    Lost,
    Failures,
    Duration,
    Name,
}

impl Column {
    pub const ALL: [Self; 4] = [Self::Lost, Self::Failures, Self::Duration, Self::Name];

    pub fn slug(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Failures => "failures",
            Self::Duration => "duration",
            Self::Name => "name",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub text: String,
    pub cover: Option<Cover>,
    /// Names run from A, and figures from the largest, unless reversed.
    pub column: Column,
    pub is_reversed: bool,
}

impl Query {
    /// Takes in one parameter of a link. Any that is not the query's is passed over.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            "q" => self.text = value.into(),
            "protection" => self.cover = Some(text::choose(name, value, Cover::ALL, Cover::slug)?),
            "sort" => self.column = text::choose(name, value, Column::ALL, Column::slug)?,
            "order" => {
                self.is_reversed = text::choose(name, value, [false, true], |is_reversed| {
                    if is_reversed { "reversed" } else { "usual" }
                })?
            }
            _ => {}
        }
        Ok(())
    }

    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let parameters = [
            (
                "q",
                Some(self.text.as_str()).filter(|text| !text.is_empty()),
            ),
            ("protection", self.cover.map(Cover::slug)),
            (
                "sort",
                (self.column != Column::default()).then(|| self.column.slug()),
            ),
            ("order", self.is_reversed.then_some("reversed")),
        ];
        parameters
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?.into())))
            .collect()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct PastRun {
    pub state: State,
    /// So far, if it has not ended.
    pub length: TimeDelta,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pipeline {
    pub family: Family,
    pub name: String,
    pub latest: JobKey,
    pub run_count: usize,
    /// The latest ones, oldest first.
    pub runs: Vec<PastRun>,
    /// The median of the runs that finished.
    pub usual: Option<TimeDelta>,
    pub loss: Loss,
    pub protection: Protection,
    pub warnings: Vec<String>,
    pub launcher: Option<Launcher>,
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
}

impl Pipelines {
    /// Also gives what the figures lack.
    pub(crate) fn new(
        store: &Store,
        projects: &[ProjectId],
        query: &Query,
        service_now: Time,
    ) -> (Self, Vec<Wish>) {
        let (mut pipelines, mut option_wishes, mut loss_wishes) =
            (Self::default(), Vec::new(), Vec::new());
        let words = text::fold(&query.text);
        let batch = store
            .jobs()
            .by_family()
            .filter(|job| job.summary.kind != Some(Kind::Streaming));
        for (_, family) in &batch.chunk_by(|job| job.family) {
            let jobs: Vec<&Job> = family.collect();
            let Some(latest) = jobs
                .last()
                .filter(|job| projects.contains(job.key.project()))
            else {
                continue;
            };
            let loss = Loss::of(&jobs, store, &mut loss_wishes);
            pipelines.total.add(&loss);
            let is_recurring =
                jobs.len() > 1 && jobs.iter().any(|job| job.summary.kind == Some(Kind::Batch));
            let Some(name) = is_recurring.then(|| latest.pipeline_name()).flatten() else {
                pipelines.outside.add(&loss);
                continue;
            };
            let pipeline = Pipeline::new(name, &jobs, loss, store, service_now, &mut option_wishes);
            pipelines.options_awaited += usize::from(pipeline.protection == Protection::Unread);
            if pipeline.matches(&words) {
                pipelines.count += 1;
                pipeline
                    .protection
                    .cover()
                    .into_iter()
                    .for_each(|cover| pipelines.counts[cover] += 1);
                pipelines.rows.extend(
                    query
                        .cover
                        .is_none_or(|cover| pipeline.protection.cover() == Some(cover))
                        .then_some(pipeline),
                );
            }
        }
        pipelines.rows.sort_by_cached_key(|row| {
            (
                Reverse(row.figure(query.column)),
                row.name.clone(),
                row.latest.project().clone(),
            )
        });
        if query.is_reversed {
            pipelines.rows.reverse();
        }
        option_wishes.append(&mut loss_wishes);
        (pipelines, option_wishes)
    }
}

impl Pipeline {
    fn new(
        name: String,
        jobs: &[&Job],
        loss: Loss,
        store: &Store,
        service_now: Time,
        wishes: &mut Vec<Wish>,
    ) -> Self {
        let finished: Vec<TimeDelta> = jobs
            .iter()
            .filter(|job| *job.state() == State::Done)
            .filter_map(|job| job.run_time())
            .sorted()
            .collect();
        let usual = finished.get(finished.len() / 2).copied();
        let length = |job: &Job| {
            let end = job
                .phase()
                .since
                .filter(|_| *job.state() != State::Running)
                .unwrap_or(service_now);
            TimeDelta::minutes(
                job.started()
                    .map_or(0, |started| (end - started).num_minutes()),
            )
        };
        let (protection, judged_by) = Protection::of(jobs, store, wishes);
        let latest = jobs[jobs.len() - 1];
        Self {
            family: latest.family,
            name,
            latest: latest.key.clone(),
            run_count: jobs.len(),
            runs: jobs[jobs.len().saturating_sub(RUNS_SHOWN)..]
                .iter()
                .map(|job| PastRun {
                    state: job.state().clone(),
                    length: length(job),
                })
                .collect(),
            usual,
            loss,
            warnings: judged_by
                .map(|job| protection.warnings(job, usual))
                .unwrap_or_default(),
            protection,
            launcher: Launcher::of(judged_by.unwrap_or(latest)),
        }
    }

    fn matches(&self, folded_words: &str) -> bool {
        let (project, region) = (self.latest.project().as_str(), self.latest.region());
        folded_words
            .split_whitespace()
            .map(|word| word.trim_end_matches([',', '.']))
            .all(|word| match word.split_once(':') {
                Some(("project", wanted)) => project == wanted,
                Some(("region", wanted)) => region.starts_with(wanted),
                Some(("pipeline", wanted)) => text::fold(&self.name) == wanted,
                _ => [&*text::fold(&self.name), project, region]
                    .iter()
                    .any(|text| text.contains(word)),
            })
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

    /// The chart in words.
    pub fn describe_runs(&self) -> String {
        let labels = || self.runs.iter().map(|run| run.state.label().to_lowercase());
        let counts = labels().counts();
        let outcomes = labels()
            .unique()
            .map(|label| format!("{} {label}", counts[&label]))
            .join(", ");
        format!(
            "Last {}: {outcomes}. The latest: {}.",
            text::count(self.runs.len(), "run"),
            labels().next_back().unwrap_or_default()
        )
    }
}
