//! Which rows of a long table are drawn.

use std::ops::Range;

/// Rows drawn beyond each edge of the screen. The drawn range also moves in steps of this size.
const MARGIN: usize = 4;
const MAX_DRAWN: usize = 140;

/// The rows that are in view.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    first: usize,
    count: usize,
}

impl Window {
    /// `top` is how far the first row is below the top of the screen, all in pixels.
    pub fn new(top: f64, screen_height: f64, row_height: f64) -> Self {
        Self {
            first: (-top / row_height) as usize,
            count: ((screen_height - top.max(0.0)) / row_height).ceil() as usize,
        }
    }

    pub fn in_view(self, rows: usize) -> Range<usize> {
        self.first.min(rows)
            ..self
                .first
                .saturating_add(self.count.min(MAX_DRAWN) + 1)
                .min(rows)
    }

    /// In rising order. The pinned row is among them even when it is out of view.
    pub fn drawn(self, rows: usize, pinned: Option<usize>) -> impl Iterator<Item = usize> {
        let start = (self.first.min(rows) / MARGIN * MARGIN).saturating_sub(MARGIN);
        let end = (start + self.count.saturating_add(3 * MARGIN).min(MAX_DRAWN)).min(rows);
        pinned
            .filter(|at| *at < start)
            .into_iter()
            .chain(start..end)
            .chain(pinned.filter(|at| *at >= end))
    }

    /// Stays with its rows when others come or go above them, and tells by how many rows it moved.
    /// At the very top it stays there, so that new rows are seen.
    pub fn follow<K: PartialEq>(&mut self, before: &[K], after: &[K]) -> isize {
        if self.first == 0 {
            return 0;
        }
        // The middle one of three, as any one row may itself have jumped away.
        let [a, b, c] = [0, 1, 2].map(|offset| {
            let from = self.first + offset;
            let to = before
                .get(from)
                .and_then(|key| after.iter().position(|other| other == key));
            to.map_or(0, |to| to as isize - from as isize)
        });
        let median = c.clamp(a.min(b), a.max(b));
        self.first = self.first.saturating_add_signed(median);
        median
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn every_row_on_screen_is_drawn_once_in_order_and_few_others_are() {
        for seed in 0..2000 {
            let mut rng = Rng::with_seed(seed);
            let rows = rng.usize(..3000);
            let screen = rng.f64() * 4000.0;
            let top = 500.0 - rng.f64() * 150_000.0;
            let pinned = if rng.bool() {
                rng.choice(0..rows)
            } else {
                None
            };
            let window = Window::new(top, screen, 48.0);
            let drawn: Vec<usize> = window.drawn(rows, pinned).collect();
            let is_on_screen = |row: &usize| (-48.0..screen).contains(&(top + *row as f64 * 48.0));
            for row in (0..rows).filter(is_on_screen) {
                assert!(
                    drawn.contains(&row) && window.in_view(rows).contains(&row),
                    "seed {seed}"
                );
            }
            assert!(
                drawn.is_sorted_by(|a, b| a < b) && drawn.iter().all(|row| *row < rows),
                "seed {seed}"
            );
            assert!(
                drawn.len() <= MAX_DRAWN + 1 && pinned.is_none_or(|row| drawn.contains(&row)),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn it_follows_its_rows_but_not_one_that_jumps_away_and_not_at_the_top() {
        let before: Vec<i32> = (0..100).collect();
        let drift = |top, after: Vec<i32>| Window::new(top, 500.0, 50.0).follow(&before, &after);
        assert_eq!(drift(-1000.0, (-5..100).collect()), 5);
        assert_eq!(drift(-1000.0, (3..100).collect()), -3);
        assert_eq!(
            drift(
                -1000.0,
                (0..100).filter(|row| *row != 20).chain([20]).collect()
            ),
            -1
        );
        assert_eq!(drift(200.0, (-5..100).collect()), 0);
    }
}
