//! Where paused jobs stand in the service's list. That is not documented, so it is learned from the pages.

use crate::job::{Phase, State};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct PausedPosition {
    /// A paused job stood where only a live one would.
    seen_as_live: bool,
    seen_above_ended: bool,
    seen_below_ended: bool,
}

impl PausedPosition {
    pub(super) fn learn_from<'a>(&mut self, page: impl Iterator<Item = &'a Phase>) {
        let (mut last_paused, mut has_seen_ended) = (None::<&Phase>, false);
        for phase in page {
            if phase.state == State::Paused {
                self.seen_below_ended |= has_seen_ended;
                last_paused = Some(phase);
                continue;
            }
            has_seen_ended |= !phase.state.is_live();
            if let Some(paused) = last_paused {
                self.seen_above_ended |= !phase.state.is_live();
                self.seen_as_live |= phase.state == State::Running
                    || (!phase.state.is_live()
                        && paused.since.is_some()
                        && phase.since > paused.since);
            }
        }
    }

    /// Then the top of a list holds every paused job.
    pub(super) fn is_with_live(self) -> bool {
        self.seen_as_live && !self.seen_below_ended
    }

    /// Then a job that starts and pauses between two refreshes never shows at the top.
    pub(super) fn may_be_last(self) -> bool {
        !self.is_with_live() && !self.seen_above_ended
    }
}
