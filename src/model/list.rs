//! The list on screen: its rows, the few that are drawn, and which are selected.

use std::ops::Range;

use dataflow_console_core::{
    Console,
    list::{Address, Item, Listing, Selection},
    sync::JobId,
};

/// Rows drawn beyond each edge of the screen. The drawn range also moves in steps of this size.
const MARGIN: usize = 8;
const MAX_DRAWN: usize = 140;

/// The rows that are in view.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Viewport {
    pub first: usize,
    pub count: usize,
}

impl Viewport {
    fn drawn(self) -> Range<usize> {
        let start = (self.first / MARGIN * MARGIN).saturating_sub(MARGIN);
        start..start + (self.count + 3 * MARGIN).min(MAX_DRAWN)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    /// Follows the job or the group wherever it moves.
    pub key: u64,
    pub position: usize,
    pub item: Item,
}

#[derive(Default)]
pub struct List {
    pub listing: Listing,
    pub selection: Selection,
    pub viewport: Viewport,
    /// How far the page was scrolled when the list was last on screen.
    pub scrolled: f64,
    /// The job that the keys act on. It is drawn even when out of view, so that it keeps the focus.
    pub cursor: Option<JobId>,
    pub rows: Vec<Row>,
    drawn: Range<usize>,
    /// How many rows a refresh has put above the view, which the table must scroll to make up for.
    pub drift: isize,
    made_for: Option<(u64, Address)>,
}

impl List {
    pub fn refresh(&mut self, console: &mut Console, address: &Address) {
        let is_same_query = self.made_for.as_ref().is_some_and(|(_, earlier)| earlier == address);
        if !is_same_query || self.made_for.as_ref().is_some_and(|(revision, _)| *revision != console.revision()) {
            let earlier = std::mem::replace(&mut self.listing, console.listing(address));
            self.made_for = Some((console.revision(), address.clone()));
            self.selection.keep_listed(&self.listing);
            if is_same_query && self.viewport.first > 0 {
                self.hold_view_still(&earlier);
            }
        }
        self.drawn = self.viewport.drawn();
        let drawn = &self.drawn;
        let cursor = self.cursor.and_then(|id| self.listing.position(id)).filter(|position| !drawn.contains(position));
        let positions = cursor
            .filter(|at| *at < drawn.start)
            .into_iter()
            .chain(drawn.clone())
            .chain(cursor.filter(|at| *at >= drawn.end));
        self.rows = positions.filter_map(|position| self.row_at(position)).collect();
    }

    /// Whether the view is near the edge of what is drawn. Otherwise the next redraw is soon enough.
    pub fn needs_other_rows(&self) -> bool {
        let Viewport { first, count } = self.viewport;
        let is_near =
            first.saturating_sub(MARGIN / 2) < self.drawn.start || first + count + MARGIN / 2 > self.drawn.end;
        is_near && self.viewport.drawn() != self.drawn
    }

    /// Follows the middle one of the top three rows' moves, as any one of them may itself have jumped away.
    fn hold_view_still(&mut self, earlier: &Listing) {
        let moved = |offset: usize| {
            let before = self.viewport.first + offset;
            let after = earlier.items.get(before).and_then(|item| self.listing.position(item.job()?));
            after.map_or(0, |after| after as isize - before as isize)
        };
        let [a, b, c] = [0, 1, 2].map(moved);
        let drift = c.clamp(a.min(b), a.max(b));
        self.viewport.first = self.viewport.first.saturating_add_signed(drift);
        self.drift += drift;
    }

    fn row_at(&self, position: usize) -> Option<Row> {
        let item = *self.listing.items.get(position)?;
        let key = match item {
            Item::Job(id) => id.index() as u64,
            Item::Group(index) => super::key_of(&self.listing.groups[index as usize].signature),
        };
        Some(Row { key, position, item })
    }

    pub fn move_cursor(&mut self, down: bool) {
        let items = &self.listing.items;
        let next = match self.cursor.and_then(|id| self.listing.position(id)) {
            None => items.iter().skip(self.viewport.first).find_map(|item| item.job()),
            Some(at) if down => items[at + 1..].iter().find_map(|item| item.job()),
            Some(at) => items[..at].iter().rev().find_map(|item| item.job()),
        };
        self.cursor = next.or(self.cursor);
    }

    pub fn toggle(&mut self, id: JobId, as_range: bool) {
        self.selection.toggle(id, as_range, &self.listing);
    }
}
