//! Reading one project's list, at a cost that does not depend on the length of its history.
//!
//! The service lists live jobs first, then ended ones, latest first. A refresh therefore reads only the
//! *head*: down to the first ended job that the refresh before had already seen. The rest, the *history*,
//! is read once at full speed and then audited slowly.
//!
//! Paused jobs may sort as live or as ended. Either way, a job that changes enters the head or goes
//! missing from it, and a live job that goes missing is read directly.

use chrono::TimeDelta;

use super::{Cursor, Jobs, Pages, Source};
use crate::{
    ProjectId, State, Time,
    api::{Problem, RequestId, Url, wire},
};

const FIRST_PAGE: usize = 100;
const FULL_PAGE: usize = 1000;
const AUDIT_EVERY: TimeDelta = TimeDelta::hours(1);
const AUDIT_PAGE_EVERY: TimeDelta = TimeDelta::seconds(10);
/// In a longer gap a job could start and pause unseen, so everything is read again.
const LONG_GAP: TimeDelta = TimeDelta::minutes(5);
const REREAD_AT_MOST_EVERY: TimeDelta = TimeDelta::minutes(1);
/// How often a paused job that sorts below the head is read directly.
const RECHECK_PAUSED: TimeDelta = TimeDelta::minutes(5);
/// The service removes ended jobs after 30 days. A younger one that is missing slipped between two pages.
const PURGE_AGE: TimeDelta = TimeDelta::days(29);

/// Which request a reply answers, and when it was sent.
#[derive(Debug, Clone, Copy, Default)]
pub struct Stamp {
    pub request: RequestId,
    pub sent: Time,
}

/// One pass down the list.
#[derive(Debug, Clone, Default)]
struct Sweep {
    start: Stamp,
    cursor: Cursor,
    failed_regions: Vec<String>,
    unreadable: usize,
    newest_end: Option<Time>,
}

impl Sweep {
    /// Takes in a page, and gives the end time of its last ended job.
    fn absorb(
        &mut self,
        project: &ProjectId,
        page: &wire::Page,
        stamp: Stamp,
        source: Source,
        jobs: &mut Jobs,
    ) -> Option<Time> {
        if self.cursor.token().is_none() {
            *self = Self { start: stamp, ..Self::default() };
        }
        add_new(&mut self.failed_regions, &page.failed_regions());
        let (rows, unreadable) = page.items::<wire::Job>();
        self.unreadable += unreadable;
        let mut last_end = None;
        for row in rows {
            let Some(key) = row.key(project) else {
                self.unreadable += 1;
                continue;
            };
            let summary = row.summary();
            if !summary.phase.state.is_live() {
                last_end = summary.phase.since.or(last_end);
                self.newest_end = self.newest_end.max(last_end);
            }
            jobs.absorb(key, summary, stamp, source);
        }
        last_end
    }
}

fn add_new(regions: &mut Vec<String>, more: &[String]) {
    for region in more {
        if !regions.contains(region) {
            regions.push(region.clone());
        }
    }
}

#[derive(Debug)]
pub struct Project {
    pub id: ProjectId,
    head: Sweep,
    head_size: usize,
    last_head: Option<Sweep>,
    history: Sweep,
    last_history: Option<Sweep>,
    history_read_at: Time,
    /// Some jobs may be unread, so a pass over the history is owed at full speed.
    owes_history: bool,
    /// The pass under way began after the debt arose, and so settles it.
    history_settles: bool,
}

impl Project {
    pub fn new(id: ProjectId) -> Self {
        Self {
            id,
            head: Sweep::default(),
            head_size: FIRST_PAGE,
            last_head: None,
            history: Sweep::default(),
            last_history: None,
            history_read_at: Time::default(),
            owes_history: true,
            history_settles: false,
        }
    }

    /// When the last whole refresh began.
    pub fn refreshed_at(&self) -> Option<Time> {
        self.last_head.as_ref().map(|sweep| sweep.start.sent)
    }

    pub fn is_complete(&self) -> bool {
        !self.owes_history
    }

    pub fn failed_regions(&self) -> Vec<String> {
        let mut regions = Vec::new();
        for sweep in [&self.last_head, &self.last_history].into_iter().flatten() {
            add_new(&mut regions, &sweep.failed_regions);
        }
        regions
    }

    pub fn missed_in_last_refresh(&self, region: &str) -> bool {
        self.last_head.iter().flat_map(|sweep| &sweep.failed_regions).any(|failed| failed == region)
    }

    /// Rows that could not be read. The history includes the head, so the two are not added.
    pub fn unreadable(&self) -> usize {
        [&self.last_head, &self.last_history].into_iter().flatten().map(|sweep| sweep.unreadable).max().unwrap_or(0)
    }

    pub fn wants_head(&self, read_before: Time) -> bool {
        self.head.cursor.token().is_some() || self.refreshed_at().is_none_or(|at| at <= read_before)
    }

    pub fn wants_history(&self, now: Time, may_audit: bool) -> bool {
        let idle = now - self.history_read_at;
        match (self.history.cursor.token(), self.owes_history) {
            _ if self.last_head.is_none() => false,
            (Some(_), true) => true,
            (None, true) => self.last_history.is_none() || idle >= REREAD_AT_MOST_EVERY,
            (Some(_), false) => may_audit && idle >= AUDIT_PAGE_EVERY,
            (None, false) => may_audit && idle >= AUDIT_EVERY,
        }
    }

    pub fn head_url(&self) -> Url {
        let token = self.head.cursor.token();
        Url::list(&self.id, if token.is_some() { FULL_PAGE } else { self.head_size }, token)
    }

    pub fn history_url(&self) -> Url {
        Url::list(&self.id, FULL_PAGE, self.history.cursor.token())
    }

    pub fn head_failed(&mut self) {
        self.head = Sweep::default();
    }

    pub fn history_failed(&mut self, problem: &Problem) {
        self.history.cursor.recover_from(problem);
    }

    pub fn absorb_head(&mut self, page: &wire::Page, stamp: Stamp, jobs: &mut Jobs) -> Result<Pages, Problem> {
        let last_end = self.head.absorb(&self.id, page, stamp, Source::Head, jobs);
        let has_more = self.head.cursor.advance(page.next_token())? == Pages::More;
        let seen_before = self.last_head.as_ref().and_then(|sweep| sweep.newest_end);
        let has_caught_up = last_end.is_some_and(|end| seen_before.is_none_or(|seen| end <= seen));
        if has_more && !has_caught_up {
            return Ok(Pages::More);
        }

        let sweep = std::mem::take(&mut self.head);
        let earlier = self.last_head.replace(sweep.clone());
        self.account_for_live_jobs(&sweep, earlier.as_ref().filter(|_| has_more), jobs);
        if !has_more {
            self.finish_history(sweep, true, jobs);
        } else if let Some(earlier) = earlier {
            let known_gaps =
                self.last_history.iter().flat_map(|history| &history.failed_regions).chain(&earlier.failed_regions);
            let region_is_back = known_gaps.into_iter().any(|region| !sweep.failed_regions.contains(region));
            if sweep.start.sent - earlier.start.sent > LONG_GAP || seen_before.is_none() {
                (self.owes_history, self.history_settles) = (true, false);
            } else if region_is_back {
                self.history_settles &= self.owes_history && self.history.failed_regions.is_empty();
                self.owes_history = true;
            }
        } else {
            // The first refresh is also the start of the first pass over the history.
            (self.history, self.history_settles) = (sweep, true);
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
            let was_read = job.listed_by.max(job.read_by) >= sweep.start.request;
            if was_read || sweep.failed_regions.iter().any(|region| region == job.key.region()) {
                return;
            }
            let lies_below =
                *job.state() == State::Paused && earlier.is_some_and(|earlier| job.listed_by < earlier.start.request);
            if lies_below && !job.is_in_doubt() && job.probed_since(sweep.start.sent - RECHECK_PAUSED) {
                job.confirmed_at = sweep.start.sent;
            } else {
                job.findings_mut().in_doubt = true;
            }
        });
        self.head_size = (live + FIRST_PAGE / 2).clamp(FIRST_PAGE, FULL_PAGE);
    }

    pub fn absorb_history(&mut self, page: &wire::Page, stamp: Stamp, jobs: &mut Jobs) -> Result<Pages, Problem> {
        self.history_settles |= self.history.cursor.token().is_none();
        self.history_read_at = stamp.sent;
        self.history.absorb(&self.id, page, stamp, Source::History, jobs);
        let pages = self.history.cursor.advance(page.next_token())?;
        if pages == Pages::Done {
            let sweep = std::mem::take(&mut self.history);
            self.finish_history(sweep, self.history_settles, jobs);
        }
        Ok(pages)
    }

    fn finish_history(&mut self, sweep: Sweep, settles: bool, jobs: &mut Jobs) {
        if sweep.failed_regions.is_empty() && self.last_history.is_some() {
            let purged_before = Some(sweep.start.sent - PURGE_AGE);
            jobs.remove_where(&|job| {
                let is_gone =
                    !job.key.is_addressable() || (!job.state().is_live() && job.phase().since < purged_before);
                job.read_by < sweep.start.request && is_gone && *job.key.project() == self.id
            });
        }
        self.owes_history &= !settles;
        self.history_read_at = self.history_read_at.max(sweep.start.sent);
        self.last_history = Some(sweep);
    }
}
