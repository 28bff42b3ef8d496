//! What the console answers. The page, `check` and the watcher all render these.

use std::sync::Arc;

use super::{Console, JobReport, Screen};
use crate::{
    alerts::Alert,
    job::{Job, JobKey, ProjectId, State, StateGroup},
    known::Known,
    list::{self, Listing, SharedCause},
    pipelines::Pipelines,
    read::{Freshness, JobId, OpenJob},
    run::{PlanReport, RunId, RunReport},
    sorting::InOrder,
    time::Time,
};

#[derive(Debug, Clone)]
pub struct ProjectReport<'a> {
    pub id: &'a ProjectId,
    /// How its last refresh went.
    pub list: Known<()>,
    /// The last read after which no paused job could be missing, by the service's clock.
    pub last_complete_read: Option<Time>,
    /// No paused job can be missing.
    pub has_all_paused: bool,
    /// `None` until it has answered once.
    pub live: Option<Vec<&'a Job>>,
}

impl Console {
    /// By the service's clock, as of the last poll or reply.
    pub fn now(&self) -> Time {
        self.clock.service_now()
    }

    pub fn job(&self, key: &JobKey) -> Known<JobReport<'_>> {
        self.store().known(key).map(|job| JobReport::new(job, self))
    }

    /// The job in a row of [`Self::listing`].
    pub fn row(&self, id: JobId) -> Option<JobReport<'_>> {
        Some(JobReport::new(self.store().jobs().get(id)?, self))
    }

    /// In the chosen projects, the soonest deadline first.
    pub fn paused(&self) -> Vec<JobReport<'_>> {
        let paused = self
            .paused_or_pausing()
            .filter(|job| *job.state() == State::Paused);
        let sorted = paused
            .in_order_of(|job| (job.soonest_deadline(), &job.key))
            .into_iter();
        sorted.map(|job| JobReport::new(job, self)).collect()
    }

    pub(super) fn paused_or_pausing(&self) -> impl Iterator<Item = &Job> + Clone {
        let live = self.store().jobs().live();
        live.filter(|job| {
            job.state().group() == StateGroup::Paused && self.projects.contains(job.key.project())
        })
    }

    pub fn shared_causes(&self) -> Vec<SharedCause<'_>> {
        list::shared_causes(self.store(), &self.projects, self.now())
    }

    /// The chosen projects, each once however it was named.
    pub fn projects(&self) -> &[ProjectId] {
        &self.projects
    }

    pub fn project<'a>(&'a self, id: &'a ProjectId) -> ProjectReport<'a> {
        let store = self.store();
        let live = || {
            store
                .jobs()
                .live()
                .filter(|job| job.key.project() == id)
                .collect()
        };
        ProjectReport {
            id,
            list: store.list_of(id),
            last_complete_read: store
                .last_complete_read(id)
                .map(|time| self.clock.to_service(time)),
            has_all_paused: store.has_all_paused_of(id),
            live: store.has_refreshed(id).then(live),
        }
    }

    /// The projects whose state bears on the screen.
    pub(super) fn projects_in_view(&self) -> &[ProjectId] {
        match &self.focus.screen {
            Screen::Job(key) => std::slice::from_ref(key.project()),
            _ => &self.projects,
        }
    }

    pub fn freshness(&self) -> Freshness {
        self.store()
            .freshness(self.projects_in_view(), self.reader.pace, self.clock.now())
    }

    /// The rows of the last [`Screen::Jobs`]. It is a new one only when they may have changed.
    pub fn listing(&self) -> &Arc<Listing> {
        &self.listing
    }

    /// The rows of the last [`Screen::Pipelines`].
    pub fn pipelines(&self) -> &Pipelines {
        &self.pipelines
    }

    /// What is read only for a [`Screen::Job`].
    pub fn open_job(&self) -> Option<&OpenJob> {
        self.store().open_job()
    }

    pub fn plan(&self) -> Option<PlanReport<'_>> {
        Some(
            self.plan
                .as_ref()?
                .report(self.store(), &self.runs, &self.clock),
        )
    }

    /// Newest first.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = RunReport<'_>> {
        self.runs.all().iter().map(|run| {
            self.runs
                .report(run, self.store(), &self.clock, self.is_read_only)
        })
    }

    pub fn run(&self, id: RunId) -> Option<RunReport<'_>> {
        self.runs().find(|run| run.id == id)
    }

    /// Some run has steps left, so some console must be the sender.
    pub fn needs_sender(&self) -> bool {
        !self.is_read_only && self.runs.needs_sender()
    }

    /// The most urgent of what has not been told.
    pub fn alert(&self) -> Option<&Alert> {
        self.alert.as_ref()
    }

    /// As of the last poll, everything that is wanted has been read or, at [`crate::read::Pace::Once`], given up.
    pub fn is_idle(&self) -> bool {
        self.reader.is_idle() && !self.is_screen_outdated
    }
}
