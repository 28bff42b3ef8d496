//! Reading one project's list, at a cost that does not depend on the length of its history.
//!
//! The service lists live jobs first, then ended ones, latest first. A *refresh* therefore reads only down to
//! the first ended job that the refresh before had already seen. The rest, the *history*, is read once at full
//! speed and then audited slowly.
//!
//! Wherever paused jobs sort, a job that changes enters the top of the list or goes missing from it, and a live
//! job that goes missing is read directly.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::{
    cursor::{Cursor, FULL_PAGE, Pages},
    jobs::{Jobs, Stamp},
    paused_position::PausedPosition,
};
use crate::{
    api::Call,
    api::wire::UNNAMED_REGION,
    job::{ProjectId, State},
    known::Problem,
    time::Time,
};

const SMALLEST_PAGE: usize = 100;
const LONG_GAP: TimeDelta = TimeDelta::minutes(3);
const AUDIT_EVERY: TimeDelta = TimeDelta::hours(1);
/// A quarter of the shortest pause.
const AUDIT_FOR_PAUSES_EVERY: TimeDelta = TimeDelta::minutes(15);
const AUDIT_PAGE_EVERY: TimeDelta = TimeDelta::seconds(6);
const REREAD_AT_MOST_EVERY: TimeDelta = TimeDelta::minutes(1);
/// How often a paused job that sorts below what a refresh reads is read directly.
const RECHECK_PAUSED: TimeDelta = TimeDelta::minutes(5);
/// The service removes ended jobs after 30 days. A younger one that is missing slipped between two pages.
const PURGE_AGE: TimeDelta = TimeDelta::days(29);

/// What one page said, apart from its jobs.
#[derive(Debug, Default)]
pub(super) struct PageFacts {
    pub failed_regions: BTreeSet<String>,
    pub unreadable: usize,
    pub newest_end: Option<Time>,
    pub last_end: Option<Time>,
    pub next_token: Option<String>,
}

/// One pass down the list.
#[derive(Debug, Clone, Default)]
struct Sweep {
    start: Stamp,
    cursor: Cursor,
    failed_regions: BTreeSet<String>,
    unreadable: usize,
    newest_end: Option<Time>,
    last_end: Option<Time>,
}

impl Sweep {
    fn may_have_missed(&self, region: &str) -> bool {
        self.failed_regions.contains(region) || self.failed_regions.contains(UNNAMED_REGION)
    }

    fn absorb(&mut self, page: PageFacts, stamp: Stamp) -> Result<Pages, Problem> {
        if self.cursor.token().is_none() {
            *self = Self {
                start: stamp,
                ..Self::default()
            };
        }
        self.failed_regions.extend(page.failed_regions);
        self.unreadable += page.unreadable;
        self.newest_end = self.newest_end.max(page.newest_end);
        self.last_end = page.last_end.or(self.last_end);
        self.cursor.advance(page.next_token.as_deref())
    }
}

#[derive(Debug)]
pub(super) struct Project {
    pub id: ProjectId,
    pub added: Time,
    /// When the last refresh began after which no paused job could be missing.
    pub last_complete_read: Option<Time>,
    /// The same, for the first of those since there was last a long gap between them.
    pub first_complete_read: Option<Time>,
    refresh: Sweep,
    refresh_size: usize,
    last_refresh: Option<Sweep>,
    history: Sweep,
    last_history: Option<Sweep>,
    history_answered: Time,
    /// Some jobs may be unread, so a pass over the history is owed at full speed.
    owes_history: bool,
    /// The pass under way began after those jobs were missed, and so will find them.
    pass_finds_missed: bool,
}

impl Project {
    pub(super) fn new(id: ProjectId, now: Time) -> Self {
        Self {
            id,
            added: now,
            last_complete_read: None,
            first_complete_read: None,
            refresh: Sweep::default(),
            // A page takes seconds whatever its size, and most projects fit on a full one.
            refresh_size: FULL_PAGE,
            last_refresh: None,
            history: Sweep::default(),
            last_history: None,
            history_answered: now,
            owes_history: true,
            pass_finds_missed: false,
        }
    }

    /// When the last whole refresh began.
    pub(super) fn refreshed_at(&self) -> Option<Time> {
        self.last_refresh.as_ref().map(|sweep| sweep.start.sent)
    }

    /// No paused job can be missing as of the last refresh.
    pub(super) fn note_complete_read(&mut self) {
        let gap = self
            .refreshed_at()
            .zip(self.last_complete_read)
            .map(|(now, before)| now - before);
        if gap.is_none_or(|gap| gap > LONG_GAP) {
            self.first_complete_read = self.refreshed_at();
        }
        self.last_complete_read = self.refreshed_at();
    }

    pub(super) fn owes_history(&self) -> bool {
        self.owes_history
    }

    /// Whether every job that ended since this time has been read, in the regions that answered.
    pub(super) fn reaches_back_to(&self, time: Option<Time>) -> bool {
        !self.owes_history
            || (self.pass_finds_missed && self.history.last_end.is_some_and(|end| Some(end) < time))
    }

    pub(super) fn failed_regions(&self) -> BTreeSet<&str> {
        self.finished_sweeps()
            .flat_map(|sweep| &sweep.failed_regions)
            .map(String::as_str)
            .collect()
    }

    pub(super) fn missed_in_last_refresh(&self, region: &str) -> bool {
        self.last_refresh
            .as_ref()
            .is_some_and(|sweep| sweep.may_have_missed(region))
    }

    pub(super) fn may_have_missed(&self, region: &str) -> bool {
        self.finished_sweeps()
            .any(|sweep| sweep.may_have_missed(region))
    }

    /// Rows that could not be read. The history includes the top of the list, so the two are not added.
    pub(super) fn unreadable(&self) -> usize {
        self.finished_sweeps()
            .map(|sweep| sweep.unreadable)
            .max()
            .unwrap_or(0)
    }

    fn finished_sweeps(&self) -> impl Iterator<Item = &Sweep> {
        self.last_refresh.iter().chain(&self.last_history)
    }

    pub(super) fn refresh_due(&self, interval: Option<TimeDelta>, asked: Time) -> Option<Time> {
        match self.refreshed_at() {
            _ if self.refresh.cursor.token().is_some() => Some(self.added),
            None => Some(self.added),
            Some(at) if at < asked => Some(asked.min(at + interval.unwrap_or_default())),
            Some(at) => Some(at + interval?),
        }
    }

    /// When the next page of the pass that is owed is due.
    pub(super) fn owed_history_due(&self) -> Option<Time> {
        let is_new_pass = self.history.cursor.token().is_none() && self.last_history.is_some();
        let wait = if is_new_pass {
            REREAD_AT_MOST_EVERY
        } else {
            TimeDelta::zero()
        };
        (self.owes_history && self.last_refresh.is_some()).then_some(self.history_answered + wait)
    }

    pub(super) fn audit_due(
        &self,
        position: PausedPosition,
        wants_ended_jobs: bool,
    ) -> Option<Time> {
        let every = match (
            position.may_be_last() || self.unreadable() > 0,
            wants_ended_jobs,
        ) {
            (true, _) => AUDIT_FOR_PAUSES_EVERY,
            (false, true) => AUDIT_EVERY,
            (false, false) => return None,
        };
        if self.owes_history {
            return None;
        }
        let last = self.last_history.as_ref()?;
        Some(match self.history.cursor.token() {
            Some(_) => self.history_answered + AUDIT_PAGE_EVERY,
            None => last.start.sent + every,
        })
    }

    pub(super) fn refresh_call(&self) -> Call {
        let token = self.refresh.cursor.token();
        Call::list(
            &self.id,
            if token.is_some() {
                FULL_PAGE
            } else {
                self.refresh_size
            },
            token,
        )
    }

    pub(super) fn history_call(&self) -> Call {
        Call::list(
            &self.id,
            self.history.cursor.page_size,
            self.history.cursor.token(),
        )
    }

    pub(super) fn refresh_failed(&mut self) {
        self.refresh = Sweep::default();
    }

    pub(super) fn history_failed(&mut self, problem: Problem) -> Result<Pages, Problem> {
        self.history.cursor.recover_from(problem)
    }

    pub(super) fn absorb_refresh(
        &mut self,
        page: PageFacts,
        stamp: Stamp,
        position: PausedPosition,
        jobs: &mut Jobs,
    ) -> Result<Pages, Problem> {
        let seen_before = self
            .last_refresh
            .as_ref()
            .and_then(|sweep| sweep.newest_end);
        let has_caught_up = page
            .last_end
            .is_some_and(|end| seen_before.is_none_or(|seen| end <= seen));
        let has_more = self.refresh.absorb(page, stamp)? == Pages::More;
        if has_more && !has_caught_up {
            return Ok(Pages::More);
        }

        let sweep = std::mem::take(&mut self.refresh);
        let earlier = self.last_refresh.replace(sweep.clone());
        let partial = if has_more { earlier.as_ref() } else { None };
        self.account_for_live_jobs(&sweep, partial, jobs);
        if !has_more {
            self.history = Sweep::default();
            self.finish_history(sweep, true, jobs);
        } else if let Some(earlier) = earlier {
            let mut known_gaps = self
                .last_history
                .iter()
                .flat_map(|history| &history.failed_regions)
                .chain(&earlier.failed_regions);
            let has_been_away = sweep.start.sent - earlier.start.sent > AUDIT_FOR_PAUSES_EVERY;
            if (has_been_away && position.may_be_last()) || seen_before.is_none() {
                self.owes_history = true;
                self.pass_finds_missed = false;
            } else if known_gaps.any(|region| !sweep.failed_regions.contains(region)) {
                self.pass_finds_missed &=
                    self.owes_history && self.history.failed_regions.is_empty();
                self.owes_history = true;
            }
        } else {
            // The first refresh is also the start of the first pass over the history.
            self.history = sweep;
            self.pass_finds_missed = true;
            self.history_answered = stamp.sent;
        }
        Ok(Pages::Done)
    }

    /// `earlier` is the refresh before, unless this one read the whole list.
    fn account_for_live_jobs(&mut self, sweep: &Sweep, earlier: Option<&Sweep>, jobs: &mut Jobs) {
        let mut live = 0;
        jobs.for_each_live(|job| {
            if *job.key.project() != self.id {
                return;
            }
            live += 1;
            if job.listed_by.max(job.read_by) >= sweep.start.request
                || sweep.may_have_missed(job.key.region())
            {
                return;
            }
            let lies_below = *job.state() == State::Paused
                && earlier.is_some_and(|earlier| job.listed_by < earlier.start.request);
            if lies_below
                && !job.is_in_doubt()
                && job.was_read_since(sweep.start.sent - RECHECK_PAUSED)
            {
                job.confirmed_at = sweep.start.sent;
            } else {
                job.facts_mut().of_phase.is_in_doubt = true;
            }
        });
        self.refresh_size = (live + SMALLEST_PAGE / 2).clamp(SMALLEST_PAGE, FULL_PAGE);
    }

    pub(super) fn absorb_history(
        &mut self,
        page: PageFacts,
        stamp: Stamp,
        jobs: &mut Jobs,
    ) -> Result<Pages, Problem> {
        self.pass_finds_missed |= self.history.cursor.token().is_none();
        self.history_answered = stamp.sent;
        let pages = self.history.absorb(page, stamp)?;
        if pages == Pages::Done {
            let sweep = std::mem::take(&mut self.history);
            self.finish_history(sweep, self.pass_finds_missed, jobs);
        }
        Ok(pages)
    }

    fn finish_history(&mut self, sweep: Sweep, found_missed: bool, jobs: &mut Jobs) {
        if sweep.failed_regions.is_empty() && self.last_history.is_some() {
            let purged_before = Some(sweep.start.sent - PURGE_AGE);
            jobs.remove_where(|job| {
                job.read_by < sweep.start.request
                    && *job.key.project() == self.id
                    && (!job.key.is_addressable()
                        || (!job.state().is_live() && job.phase().since < purged_before))
            });
        }
        self.owes_history &= !found_missed;
        self.history_answered = self.history_answered.max(sweep.start.sent);
        self.last_history = Some(sweep);
    }
}
