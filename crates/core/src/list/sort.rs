//! The jobs in every sort order, kept up as they change, so that sorting 100,000 of them costs nothing.

use std::cmp::Ordering;

use enum_map::EnumMap;
use slotmap::SecondaryMap;
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

use crate::{
    job::{Job, StateGroup},
    read::{JobId, Jobs},
    time::Time,
};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    enum_map::Enum,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Column {
    /// Paused and pausing jobs by deadline, then other live ones, then ended ones, newest first.
    #[default]
    Deadline,
    Name,
    State,
    /// And then by region.
    Project,
    Age,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sort {
    pub column: Column,
    pub descending: bool,
}

impl Sort {
    /// The order after a click on a column's heading.
    pub fn toggled(self, column: Column) -> Self {
        Self {
            column,
            descending: self.column == column && !self.descending,
        }
    }
}

impl Column {
    fn compare(self, a: &Job, b: &Job) -> Ordering {
        let by_column = match self {
            Self::Deadline => urgency(a).cmp(&urgency(b)),
            Self::Name => a.name().cmp(b.name()),
            Self::State if a.state() == b.state() => Ordering::Equal,
            Self::State => (a.state().group(), a.state().short_name())
                .cmp(&(b.state().group(), b.state().short_name())),
            Self::Project => (a.key.project().as_str(), a.key.region())
                .cmp(&(b.key.project().as_str(), b.key.region())),
            Self::Age => Ordering::Equal,
        };
        // The key settles a tie, so that the order never depends on which reply came first.
        by_column
            .then_with(|| b.summary.created.cmp(&a.summary.created))
            .then_with(|| a.key.cmp(&b.key))
    }
}

fn urgency(job: &Job) -> (u8, Option<Time>) {
    match job.state().group() {
        StateGroup::Paused => (0, Some(job.soonest_deadline())),
        _ if job.state().is_live() => (1, None),
        _ => (2, None),
    }
}

#[derive(Debug, Default)]
pub(crate) struct SortedJobs {
    by_column: EnumMap<Column, Vec<JobId>>,
    placed: SecondaryMap<JobId, ()>,
}

impl SortedJobs {
    pub(crate) fn new(jobs: &Jobs) -> Self {
        let mut sorted = Self::default();
        sorted.catch_up(jobs, jobs.iter().map(|(id, _)| id).collect());
        sorted
    }

    pub(crate) fn get(&self, column: Column) -> &[JobId] {
        &self.by_column[column]
    }

    /// Takes out the jobs that moved, and merges them back in.
    pub(crate) fn catch_up(&mut self, jobs: &Jobs, mut moved: Vec<JobId>) {
        moved.sort_unstable();
        moved.dedup();
        if moved
            .iter()
            .filter(|id| self.placed.remove(**id).is_some())
            .count()
            > 0
        {
            self.by_column
                .values_mut()
                .for_each(|order| order.retain(|id| self.placed.contains_key(*id)));
        }
        let mut moved: Vec<(JobId, &Job)> = moved
            .into_iter()
            .filter_map(|id| Some((id, jobs.get(id)?)))
            .collect();
        self.placed.extend(moved.iter().map(|(id, _)| (*id, ())));

        for (column, order) in &mut self.by_column {
            moved.sort_by(|(_, a), (_, b)| column.compare(a, b));
            // From the back, so that each job is moved once and no second vector is needed.
            let mut unmerged = order.len();
            order.extend(moved.iter().map(|(id, _)| *id));
            for (earlier_newcomers, &(id, newcomer)) in moved.iter().enumerate().rev() {
                let place = order[..unmerged].partition_point(|&id| {
                    jobs.get(id)
                        .is_some_and(|job| column.compare(job, newcomer).is_lt())
                });
                order.copy_within(place..unmerged, place + earlier_newcomers + 1);
                order[place + earlier_newcomers] = id;
                unmerged = place;
            }
        }
    }
}
