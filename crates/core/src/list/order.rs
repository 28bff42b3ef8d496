//! The jobs in every sort order, kept up as they change, so that sorting 100,000 of them costs nothing.

use std::cmp::Ordering;

use crate::{
    Job, State,
    sync::{JobId, Jobs},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Column {
    /// Paused jobs by deadline, then other live ones, then ended ones, newest first.
    #[default]
    Urgency,
    Name,
    State,
    Place,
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
        Self { column, descending: self.column == column && !self.descending }
    }
}

impl Column {
    pub const ALL: [Self; 5] = [Self::Urgency, Self::Name, Self::State, Self::Place, Self::Age];

    pub fn slug(self) -> &'static str {
        ["deadline", "name", "state", "project", "age"][self as usize]
    }

    fn compare(self, a: &Job, b: &Job) -> Ordering {
        let by_column = match self {
            Self::Urgency => compare_urgency(a, b),
            Self::Name => a.name().cmp(b.name()),
            Self::State if a.state() == b.state() => Ordering::Equal,
            Self::State => {
                a.state().group().cmp(&b.state().group()).then_with(|| a.state().label().cmp(b.state().label()))
            }
            Self::Place => (a.key.project().as_str(), a.key.region()).cmp(&(b.key.project().as_str(), b.key.region())),
            Self::Age => Ordering::Equal,
        };
        // The key settles a tie, so that the order never depends on which reply came first.
        by_column.then_with(|| b.summary.created.cmp(&a.summary.created)).then_with(|| a.key.cmp(&b.key))
    }
}

/// Paused jobs whose deadline is unknown follow those with one.
pub(crate) fn compare_urgency(a: &Job, b: &Job) -> Ordering {
    let rank = |job: &Job| match job.state() {
        State::Paused => job.deadline().map_or((1, None), |deadline| (0, Some(deadline.at))),
        State::Pausing => (2, None),
        state => (if state.is_live() { 3 } else { 4 }, None),
    };
    rank(a).cmp(&rank(b))
}

#[derive(Debug, Default)]
pub(crate) struct Orders {
    by_column: [Vec<JobId>; 5],
    /// Jobs below this index have been placed before.
    placed: usize,
}

impl Orders {
    pub fn get(&self, column: Column) -> &[JobId] {
        &self.by_column[column as usize]
    }

    /// Takes out the jobs that changed, and merges them back in.
    pub fn catch_up(&mut self, jobs: &mut Jobs) {
        if jobs.moved.is_empty() {
            return;
        }
        let mut is_moved = super::flags(jobs);
        let mut moved = std::mem::take(&mut jobs.moved);
        moved.retain(|id| !std::mem::replace(&mut is_moved[id.index()], true));
        let any_placed = moved.iter().any(|id| id.index() < self.placed);
        self.placed = jobs.capacity();
        let mut moved: Vec<(JobId, &Job)> = moved.into_iter().filter_map(|id| Some((id, jobs.get(id)?))).collect();

        for (column, order) in Column::ALL.into_iter().zip(&mut self.by_column) {
            if any_placed {
                order.retain(|id| !is_moved[id.index()]);
            }
            moved.sort_unstable_by(|(_, a), (_, b)| column.compare(a, b));
            // From the back, so that each job is moved once and no second vector is needed.
            let mut unmerged = order.len();
            order.extend(moved.iter().map(|(id, _)| *id));
            for (earlier_newcomers, &(id, newcomer)) in moved.iter().enumerate().rev() {
                let place = order[..unmerged]
                    .partition_point(|&id| jobs.get(id).is_some_and(|job| column.compare(job, newcomer).is_lt()));
                order.copy_within(place..unmerged, place + earlier_newcomers + 1);
                order[place + earlier_newcomers] = id;
                unmerged = place;
            }
        }
    }
}
