//! Which jobs are ticked. It follows the job, not the row's position.

use super::Listing;
use crate::sync::JobId;

#[derive(Debug, Clone, Default)]
pub struct Selection {
    is_selected: Vec<bool>,
    count: usize,
    /// The job last ticked alone, where a shift-click's range begins.
    anchor: Option<JobId>,
}

impl Selection {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn contains(&self, id: JobId) -> bool {
        self.is_selected.get(id.index()) == Some(&true)
    }

    pub fn set(&mut self, ids: impl IntoIterator<Item = JobId>, selected: bool) {
        for id in ids {
            if self.contains(id) != selected {
                self.is_selected.resize(self.is_selected.len().max(id.index() + 1), false);
                self.is_selected[id.index()] = selected;
                self.count = if selected { self.count + 1 } else { self.count - 1 };
            }
        }
    }

    /// With `as_range`, every row from the last one clicked to this one follows it.
    pub fn toggle(&mut self, id: JobId, as_range: bool, listing: &Listing) {
        let Some(here) = listing.position(id) else { return };
        let there =
            self.anchor.replace(id).filter(|_| as_range).and_then(|anchor| listing.position(anchor)).unwrap_or(here);
        let rows = &listing.items[here.min(there)..=here.max(there)];
        self.set(rows.iter().filter_map(|item| item.job()), !self.contains(id));
    }

    /// The selected jobs in the order of the list.
    pub fn jobs(&self, listing: &Listing) -> Vec<JobId> {
        listing.jobs().filter(|id| self.contains(*id)).collect()
    }

    /// A job that leaves the filter leaves the selection.
    pub fn keep_listed(&mut self, listing: &Listing) {
        if self.count > 0 {
            let kept = self.jobs(listing);
            *self = Self { anchor: self.anchor, ..Self::default() };
            self.set(kept, true);
        }
    }
}
