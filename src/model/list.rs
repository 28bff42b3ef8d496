//! The list of jobs on screen: its rows, which are selected, and where the keyboard is.

use std::sync::Arc;

use dataflow_console_core::{
    list::{Item, Listing, Selection},
    read::JobId,
};

#[derive(Default)]
pub(crate) struct List {
    pub listing: Arc<Listing>,
    /// The listing's items, in a form that the table can keep.
    pub items: Arc<Vec<Item>>,
    pub selection: Selection,
    pub first_in_view: Option<JobId>,
    /// How far the page was scrolled when the list was last on screen.
    pub scrolled: f64,
    /// The cursor's row is to take the focus.
    pub wants_focus: bool,
    cursor: Option<JobId>,
    /// The jobs above and below the cursor when its job was acted on, which then moves it.
    old_neighbours: Option<[Option<JobId>; 2]>,
}

impl List {
    pub(crate) fn replace(&mut self, listing: &Arc<Listing>) {
        if Arc::ptr_eq(&self.listing, listing) {
            return;
        }
        self.selection.keep_listed(listing);
        if *self.items != listing.items {
            self.items = Arc::new(listing.items.clone());
        }
        self.listing = listing.clone();
    }

    /// The job that the keys act on.
    pub(crate) fn cursor(&self) -> Option<JobId> {
        self.cursor
    }

    pub(crate) fn set_cursor(&mut self, job: Option<JobId>) {
        if std::mem::replace(&mut self.cursor, job) != job {
            self.old_neighbours = None;
        }
    }

    pub(crate) fn focus(&mut self, job: Option<JobId>) {
        self.set_cursor(job.or(self.cursor));
        self.wants_focus = true;
    }

    pub(crate) fn move_up(&mut self) {
        let [above, _] = self.neighbours();
        self.focus(above);
    }

    pub(crate) fn move_down(&mut self) {
        let [_, below] = self.neighbours();
        self.focus(below);
    }

    /// The next move goes on from where the cursor is now, wherever its job has gone by then.
    pub(crate) fn keep_place(&mut self) {
        self.old_neighbours = self.cursor.map(|_| self.neighbours());
    }

    fn neighbours(&self) -> [Option<JobId>; 2] {
        let items = &self.listing.items;
        let present = match self.cursor.and_then(|job| self.listing.position(job)) {
            Some(at) => [
                items[..at].iter().rev().find_map(|item| item.job()),
                items[at + 1..].iter().find_map(|item| item.job()),
            ],
            None => [self.first_in_view; 2],
        };
        let old = self.old_neighbours.unwrap_or_default();
        [0, 1].map(|side| {
            old[side]
                .filter(|job| self.listing.contains(*job))
                .or(present[side])
        })
    }

    pub(crate) fn toggle(&mut self, job: JobId, as_range: bool) {
        self.selection.toggle(job, as_range, &self.listing);
    }
}
