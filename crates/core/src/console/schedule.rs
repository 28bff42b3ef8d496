//! What to fetch next.

use chrono::TimeDelta;

use super::{
    Console, Inquiry,
    traffic::{CONCURRENT_READS, Offer},
};
use crate::{
    Job, JobKey, State, Time,
    api::{Request, Url},
    cause::Evidence,
    inspect::{Importance, Inspection},
    run::{Outcome, Step},
    sync::{Cursor, Read},
};

/// Sorting in this many changed jobs takes a few milliseconds.
const MAX_UNSORTED: usize = 500;
const REFRESH: TimeDelta = TimeDelta::seconds(10);
const REFRESH_WHILE_ACTING: TimeDelta = TimeDelta::seconds(4);
const REFRESH_WHILE_HIDDEN: TimeDelta = TimeDelta::seconds(45);
pub(super) const REFRESH_USAGE: TimeDelta = TimeDelta::seconds(30);

impl Console {
    /// The requests to send now. Updates come first.
    pub fn poll(&mut self, now: Time) -> Vec<Request> {
        self.clock.advance(now);
        if std::mem::take(&mut self.reads_heads_only) {
            self.clock.wake();
        }
        self.note_transitions();
        self.follow_runs();
        self.watch_projects();
        if self.jobs.moved.len() > MAX_UNSORTED {
            self.orders.catch_up(&mut self.jobs);
        }
        let mut requests = self.send_updates();
        if self.activity.is_saturated() {
            return requests;
        }
        for read in self.choose_reads(Self::offer_reads) {
            if let Some(url) = self.url(&read) {
                requests.push(self.begin_read(read, url));
            }
        }
        requests
    }

    /// What was read at this time or before is due again.
    pub(super) fn outdated(&self) -> Time {
        (self.clock.now() - self.refresh_interval()).max(self.refresh_asked - TimeDelta::microseconds(1))
    }

    pub(super) fn refresh_interval(&self) -> TimeDelta {
        let is_acting = self.activity.watched(self.clock.now()).any(|(run, entry)| run.outcome(entry).is_none());
        match (is_acting, self.is_hidden) {
            (true, _) => REFRESH_WHILE_ACTING,
            (false, true) => REFRESH_WHILE_HIDDEN,
            (false, false) => REFRESH,
        }
    }

    /// Offers every read that is wanted, most urgent first.
    fn offer_reads(&self, offer: Offer) -> Option<()> {
        let now = self.clock.now();
        self.offer_heads(offer)?;
        for job in self.jobs_gone_wrong().filter(|job| self.lacks_diagnosis(job)) {
            offer(Read::Diagnosis(job.key.clone()))?;
        }
        let mut followed = self.activity.wanted_reads(now);
        followed.retain(|(key, since)| {
            !self.jobs.find(key).is_some_and(|job| job.probed_since(*since + TimeDelta::microseconds(1)))
        });
        // The longest unread first, so that on a slow line the end of a large run is not starved.
        while let Some(next) =
            (0..followed.len()).min_by_key(|&index| self.jobs.find(followed[index].0).map(|job| job.probed_at()))
        {
            offer(Read::Status(followed.swap_remove(next).0.clone()))?;
        }
        if let Some(inspection) = &self.inspection {
            self.offer_inspection(inspection, offer)?;
        }

        // A project whose list fails is not asked about each of its jobs as well.
        let failing: Vec<_> = self
            .projects
            .iter()
            .map(|project| &project.id)
            .filter(|id| self.pacing.problem(&Read::Head((*id).clone())).is_some())
            .collect();
        let live = self.jobs.live().filter(|job| job.key.is_addressable() && !failing.contains(&job.key.project()));
        for job in live.clone().filter(|job| *job.state() == State::Paused) {
            self.offer_about(job, offer)?;
        }
        if let Some(plan) = self.plan.as_ref().filter(|plan| plan.needs_usage()) {
            for job in plan
                .targets()
                .iter()
                .filter_map(|target| self.jobs.find(&target.job))
                .filter(|job| job.usage().is_none())
            {
                offer(Read::Usage(job.key.clone()))?;
            }
        }
        // Paused jobs may lie deep in the history. It leaves two connections for the rest.
        let histories = self
            .projects
            .iter()
            .filter(|project| project.wants_history(now, !self.is_hidden) && !failing.contains(&&project.id));
        let is_due = |read: &Read| self.pacing.is_due(read, now);
        for read in histories.map(|project| Read::History(project.id.clone())).filter(is_due).take(CONCURRENT_READS - 2)
        {
            offer(read)?;
        }
        for job in live.filter(|job| *job.state() != State::Paused && !self.reads_paused_only) {
            self.offer_about(job, offer)?;
        }
        Some(())
    }

    fn offer_inspection(&self, inspection: &Inspection, offer: Offer) -> Option<()> {
        let (key, outdated) = (|| inspection.key.clone(), self.outdated());
        let Some(job) = self.jobs.find(&inspection.key) else { return offer(Read::Details(key())) };
        self.offer_about(job, offer)?;
        // An ended job is read once more after its end, and then no longer changes.
        let is_due = |read_at: Option<Time>, outdated| {
            read_at.is_none_or(|at| at <= outdated && (job.state().is_live() || at < inspection.phase_seen))
        };
        if inspection.stages_read.is_none_or(|at| at < inspection.phase_seen)
            || is_due(inspection.stages_read, outdated)
        {
            offer(Read::Stages(key()))?;
        }
        if inspection.feed.cursor.token().is_some() || is_due(inspection.feed.read_at, outdated) {
            offer(Read::Feed(key()))?;
        }
        let usage_read = job.findings.as_ref().and_then(|findings| findings.usage).map(|(_, at)| at);
        if is_due(usage_read, outdated.min(self.clock.now() - REFRESH_USAGE)) {
            offer(Read::Usage(key()))?;
        }
        if inspection.stage_steps.is_none() && inspection.stage_states.as_ref().is_some_and(|stages| !stages.is_empty())
        {
            offer(Read::StageSteps(key()))?;
        }
        Some(())
    }

    fn offer_about(&self, job: &Job, offer: Offer) -> Option<()> {
        if job.current_details().is_none() {
            offer(Read::Details(job.key.clone()))?;
        } else if job.is_in_doubt() {
            offer(Read::Status(job.key.clone()))?;
        }
        if self.lacks_diagnosis(job) {
            offer(Read::Diagnosis(job.key.clone()))?;
        }
        Some(())
    }

    fn lacks_diagnosis(&self, job: &Job) -> bool {
        matches!(job.state(), State::Paused | State::Failed)
            && job
                .diagnosis()
                .is_none_or(|diagnosis| diagnosis.read_again_at.is_some_and(|at| at <= self.service_now()))
    }

    /// Jobs that failed or paused again in one of this page's runs.
    fn jobs_gone_wrong(&self) -> impl Iterator<Item = &Job> {
        let entries = self.activity.runs.iter().filter(|run| run.is_own).flat_map(|run| &run.entries);
        let gone_wrong =
            entries.filter(|entry| matches!(entry.step, Step::Ended(Outcome::Failed | Outcome::PausedAgain)));
        gone_wrong.filter_map(|entry| self.jobs.find(&entry.job))
    }

    fn url(&mut self, read: &Read) -> Option<Url> {
        let project = self.projects.iter().find(|project| project.id == *read.project())?;
        Some(match read {
            Read::Head(_) => project.head_url(),
            Read::History(_) => project.history_url(),
            Read::Status(key) => Url::status(key),
            Read::Details(key) => Url::details(key, !self.refuses_full_view.contains(key)),
            Read::Diagnosis(key) => {
                Url::messages(key, Importance::Basic.api_name(), None, self.inquiry(key)?.cursor.token())
            }
            Read::Usage(key) => Url::metrics(key),
            Read::Stages(key) => Url::stages(key),
            Read::StageSteps(key) => Url::stage_steps(key),
            Read::Feed(key) => self.inspection.as_ref()?.feed.url(key),
        })
    }

    fn inquiry(&mut self, key: &JobKey) -> Option<&Inquiry> {
        let phase = self.jobs.find(key)?.phase();
        if self.inquiries.get(key).is_none_or(|inquiry| inquiry.phase != *phase || inquiry.cursor.token().is_none()) {
            let earlier_pause = self
                .memory
                .note(key)
                .and_then(|note| if note.latest_pause == phase.since { note.earlier_pause } else { note.latest_pause });
            let evidence = Evidence::new(phase, earlier_pause, self.clock.service_now());
            self.inquiries.insert(key.clone(), Inquiry { phase: phase.clone(), cursor: Cursor::default(), evidence });
        }
        self.inquiries.get(key)
    }
}
