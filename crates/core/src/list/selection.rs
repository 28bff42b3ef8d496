//! Which jobs are ticked. It follows the job, not the row's position.

use slotmap::SecondaryMap;

use super::Listing;
use crate::read::JobId;

#[derive(Debug, Clone, Default)]
pub struct Selection {
    selected: SecondaryMap<JobId, ()>,
    /// The job last ticked alone, where a shift-click's range begins.
    anchor: Option<JobId>,
}

impl Selection {
    pub fn count(&self) -> usize {
        self.selected.len()
    }

    pub fn contains(&self, id: JobId) -> bool {
        self.selected.contains_key(id)
    }

    pub fn set(&mut self, ids: impl IntoIterator<Item = JobId>, is_selected: bool) {
        for id in ids {
            if is_selected {
                self.selected.insert(id, ())
            } else {
                self.selected.remove(id)
            };
        }
    }

    /// With `as_range`, every row from the last one clicked to this one follows it.
    pub fn toggle(&mut self, id: JobId, as_range: bool, listing: &Listing) {
        let Some(here) = listing.position(id) else {
            return;
        };
        let anchor = self
            .anchor
            .replace(id)
            .and_then(|anchor| listing.position(anchor));
        let there = if as_range {
            anchor.unwrap_or(here)
        } else {
            here
        };
        let rows = &listing.items[here.min(there)..=here.max(there)];
        self.set(
            rows.iter().filter_map(|item| item.job()),
            !self.contains(id),
        );
    }

    /// The selected jobs in the order of the list.
    pub fn jobs<'a>(&'a self, listing: &'a Listing) -> impl Iterator<Item = JobId> {
        listing.jobs().filter(|id| self.contains(*id))
    }

    /// A job that leaves the filter leaves the selection.
    pub fn keep_listed(&mut self, listing: &Listing) {
        self.selected.retain(|id, ()| listing.contains(id));
    }
}
