//! Taking in replies.

use chrono::TimeDelta;

use super::{
    Coverage, Part, Read, Reader, Store,
    cursor::Pages,
    jobs::{Source, Stamp},
    project::PageFacts,
    wanted::BUCKET_LIFETIME,
};
use crate::{
    api::wire,
    cause::{self, Importance, Message, Reading, Shortage},
    job::{Family, JobKey, PhaseFacts, ProjectId, Startup, State, Status, Summary, limits::View},
    known::{Fault, Known, Problem},
    time::{Clock, Time},
};

/// A reading of the messages this soon after the change of state is no more than "so far".
const PROVISIONAL: TimeDelta = TimeDelta::minutes(2);

impl Reader {
    pub(super) fn absorb(
        &mut self,
        read: &Read,
        body: &str,
        stamp: Stamp,
        clock: &Clock,
    ) -> Result<Pages, Problem> {
        let store = &mut self.store;
        match read {
            Read::Refresh(project) => {
                store.absorb_list(project, &wire::parse(body)?, stamp, Source::Refresh)
            }
            Read::History(project) => {
                store.absorb_list(project, &wire::parse(body)?, stamp, Source::History)
            }
            Read::Bucket(name) => {
                let value = wire::parse::<wire::Bucket>(body)?.into_deletions();
                store.buckets.entry(name.clone()).or_default().deletions =
                    Known::AsOf(stamp.sent, value);
                Ok(Pages::Done)
            }
            Read::Job(Part::Cause, key) => {
                self.absorb_evidence(key, &wire::parse(body)?, stamp, clock)
            }
            Read::Job(Part::Startup, key) => self.absorb_startup(key, &wire::parse(body)?, stamp),
            Read::Job(Part::Messages, key) => {
                match store.open_job.as_mut().filter(|open| open.key == *key) {
                    Some(open) => open.feed.absorb(
                        &wire::parse(body)?,
                        stamp.sent,
                        clock.to_service(stamp.sent),
                    ),
                    None => Ok(Pages::Done),
                }
            }
            Read::Job(part, key) => self
                .absorb_part(*part, key, body, stamp, clock)
                .map(|()| Pages::Done),
        }
    }

    fn absorb_part(
        &mut self,
        part: Part,
        key: &JobKey,
        body: &str,
        stamp: Stamp,
        clock: &Clock,
    ) -> Result<(), Problem> {
        let store = &mut self.store;
        let sent = stamp.sent;
        match part {
            Part::Status => drop(store.absorb_job(key, View::Plain, body, stamp, clock.now())?),
            Part::Details => {
                let view = if self.refuses_full_view.contains(key) {
                    View::Plain
                } else {
                    View::Full
                };
                let (reply, _) = store.absorb_job(key, view, body, stamp, clock.now())?;
                self.refuses_full_view.remove(key);
                store.absorb_details(key, reply, view, sent);
            }
            Part::Stages => {
                let (reply, is_current) =
                    store.absorb_job(key, View::Plain, body, stamp, clock.now())?;
                if is_current && let Some(job) = store.jobs.find_mut(key) {
                    job.facts_mut().of_phase.stages = Known::AsOf(sent, reply.stages());
                }
            }
            Part::StageSteps => {
                let steps = wire::parse::<wire::Job>(body)?.into_stage_steps();
                if let Some(open) = store.open_job.as_mut().filter(|open| open.key == *key) {
                    open.stage_steps = Some(steps);
                }
            }
            Part::Usage => {
                let value = wire::usage(&wire::parse(body)?);
                if let Some(job) = store.jobs.edit(key) {
                    job.facts_mut().of_phase.usage = Known::AsOf(sent, value);
                }
            }
            Part::Cause | Part::Startup | Part::Messages => {}
        }
        Ok(())
    }

    fn absorb_startup(
        &mut self,
        key: &JobKey,
        page: &wire::Page,
        stamp: Stamp,
    ) -> Result<Pages, Problem> {
        let Some(scan) = self.startup_scans.get_mut(key) else {
            return Ok(Pages::Done);
        };
        for message in page.items::<wire::Message>().flatten() {
            add_to_startup(&mut scan.found, &message.into());
        }
        let pages = scan.cursor.advance(page.next_token())?;
        if pages == Pages::Done
            && let Some(scan) = self.startup_scans.remove(key)
            && let Some(job) = self
                .store
                .jobs
                .find_mut(key)
                .filter(|job| *job.phase() == scan.phase)
        {
            job.facts_mut().of_phase.startup = Known::AsOf(stamp.sent, scan.found);
        }
        Ok(pages)
    }

    fn absorb_evidence(
        &mut self,
        key: &JobKey,
        page: &wire::Page,
        stamp: Stamp,
        clock: &Clock,
    ) -> Result<Pages, Problem> {
        let Some(mut scan) = self.scans.remove(key) else {
            return Ok(Pages::Done);
        };
        for message in page.items::<wire::Message>() {
            match message {
                Some(message) => scan.found.add(&message.into()),
                None => scan.found.unreadable += 1,
            }
        }
        let pages = scan.cursor.advance(page.next_token())?;
        if pages == Pages::More {
            self.scans.insert(key.clone(), scan);
        } else if let Some(job) = self
            .store
            .jobs
            .edit(key)
            .filter(|job| *job.phase() == scan.phase)
        {
            let is_provisional = scan
                .phase
                .since
                .is_some_and(|since| clock.to_service(stamp.sent) - since < PROVISIONAL);
            job.facts_mut().of_phase.diagnosis =
                Known::AsOf(stamp.sent, scan.found.conclude(is_provisional));
        }
        Ok(pages)
    }

    /// Some failures have an answer. The others are passed on, to be shown and retried.
    pub(super) fn recover(&mut self, read: &Read, mut problem: Problem) -> Result<Pages, Problem> {
        let store = &mut self.store;
        let project = read.project().and_then(|id| store.projects.get_mut(id));
        let open_job = store
            .open_job
            .as_mut()
            .filter(|open| matches!(read, Read::Job(_, key) if open.key == *key));
        match (read, problem.fault, project, open_job) {
            (Read::Refresh(_), _, Some(project), _) => project.refresh_failed(),
            (Read::History(_), _, Some(project), _) => return project.history_failed(problem),
            (Read::Bucket(_), ..) if !problem.is_passing() && !problem.is_about_caller() => {
                problem.retry_after = Some(BUCKET_LIFETIME)
            }
            // The full view of a job whose launch failed is refused, but the plain one works.
            (Read::Job(Part::Details, key), Fault::Rejected | Fault::TooLarge, ..)
                if self.refuses_full_view.insert(key.clone()) =>
            {
                return Ok(Pages::Done);
            }
            (Read::Job(Part::Status, key), Fault::NotFound, ..)
                if store.jobs.find(key).is_some_and(|job| job.is_in_doubt()) =>
            {
                store.jobs.remove_where(|job| job.key == *key);
            }
            // Stages are shown by their numbers then.
            (Read::Job(Part::StageSteps, _), Fault::Rejected | Fault::TooLarge, _, Some(open)) => {
                open.stage_steps = Some(Default::default());
                return Ok(Pages::Done);
            }
            (Read::Job(Part::Messages, _), _, _, Some(open)) => {
                return open.feed.cursor.recover_from(problem);
            }
            (Read::Job(Part::Startup, key), ..) => {
                if let Some(scan) = self.startup_scans.get_mut(key) {
                    return scan.cursor.recover_from(problem);
                }
            }
            (Read::Job(Part::Cause, key), ..) => {
                if let Some(scan) = self.scans.get_mut(key) {
                    return scan.cursor.recover_from(problem);
                }
            }
            _ => {}
        }
        Err(problem)
    }

    /// What depends on whether a read has failed is brought up to date.
    pub(super) fn after_reply(&mut self, read: &Read) {
        let store = &mut self.store;
        match read {
            Read::Bucket(name) => {
                let jobs: Vec<JobKey> = store
                    .buckets
                    .get(name)
                    .into_iter()
                    .flat_map(|bucket| bucket.jobs.iter().cloned())
                    .collect();
                jobs.iter().for_each(|job| store.judge_retention(job));
            }
            Read::Refresh(id) | Read::History(id) => {
                let is_complete = store.has_all_paused_of(id);
                if is_complete && let Some(project) = store.projects.get_mut(id) {
                    project.note_complete_read();
                }
            }

            Read::Job(..) => {}
        }
    }
}

impl Store {
    fn absorb_list(
        &mut self,
        id: &ProjectId,
        page: &wire::Page,
        stamp: Stamp,
        source: Source,
    ) -> Result<Pages, Problem> {
        // A project that was dropped and added again starts afresh.
        if self
            .projects
            .get(id)
            .is_none_or(|project| stamp.sent < project.added)
        {
            return Ok(Pages::Done);
        }
        let mut facts = PageFacts {
            failed_regions: page.failed_regions().collect(),
            next_token: page.next_token().map(String::from),
            ..PageFacts::default()
        };
        let mut rows: Vec<(JobKey, Summary)> = Vec::new();
        for row in page.items::<wire::Row>() {
            match row.and_then(|row| Some((row.key(id)?, row))) {
                Some((key, row)) => {
                    if rows.is_empty() && id.as_str().bytes().all(|byte| byte.is_ascii_digit()) {
                        let named = row
                            .project_id
                            .as_ref()
                            .and_then(|named| named.parse().ok())
                            .filter(|named| named != id);
                        self.project_ids
                            .extend(named.map(|named| (id.clone(), named)));
                    }
                    rows.push((key, row.summary()));
                }
                None => facts.unreadable += 1,
            }
        }
        self.paused_position
            .learn_from(rows.iter().map(|(_, summary)| &summary.phase));

        let (live, ended): (Vec<_>, Vec<_>) = rows
            .into_iter()
            .partition(|(_, summary)| summary.phase.state.is_live());
        let ends = || ended.iter().filter_map(|(_, summary)| summary.phase.since);
        facts.newest_end = ends().max();
        facts.last_end = ends().next_back();
        for (key, summary) in live {
            self.jobs
                .absorb(key, summary, stamp, source, &mut self.observations);
        }
        let paused = self.cut.map(|_| self.paused_families()).unwrap_or_default();
        for (key, summary) in ended {
            let may_be_relaunch = || {
                paused
                    .get(&Family::of(&key, &summary.name))
                    .is_some_and(|first| summary.created > *first)
            };
            let is_covered = match self.coverage {
                Coverage::AllJobs => true,
                Coverage::PausedJobsAndRelaunches => summary.phase.state == State::Done,
                Coverage::PausedJobs => false,
            };
            if self.jobs.id(&key).is_some()
                || (is_covered
                    && (self.cut.is_none() || summary.phase.since > self.cut || may_be_relaunch()))
            {
                self.jobs
                    .absorb(key, summary, stamp, source, &mut self.observations);
            }
        }
        self.keep_within_cap();

        let Some(project) = self.projects.get_mut(id) else {
            return Ok(Pages::Done);
        };
        match source {
            Source::History => project.absorb_history(facts, stamp, &mut self.jobs),
            _ => project.absorb_refresh(facts, stamp, self.paused_position, &mut self.jobs),
        }
    }

    /// Also tells whether the reply is of the job's present phase. A later read may have overtaken it.
    fn absorb_job(
        &mut self,
        key: &JobKey,
        view: View,
        body: &str,
        stamp: Stamp,
        now: Time,
    ) -> Result<(wire::Job, bool), Problem> {
        let (row, reply): (wire::Row, wire::Job) = (wire::parse(body)?, wire::parse(body)?);
        if !row.is(key) {
            return Err(Fault::Unreadable.into());
        }
        let phase_before = self.find(key).map(|job| job.phase().clone());
        let is_current = self.jobs.absorb(
            key.clone(),
            row.summary(),
            stamp,
            Source::Direct,
            &mut self.observations,
        );
        let Some(job) = self.jobs.find_mut(key) else {
            return Ok((reply, false));
        };
        if !is_current
            && job
                .phase_facts()
                .is_some_and(|facts| facts.contradicted_since.is_some())
        {
            return Err(Fault::Unavailable.into());
        }
        if let Some(open) = self
            .open_job
            .as_mut()
            .filter(|open| open.key == *key && phase_before.as_ref() != Some(job.phase()))
        {
            open.phase_seen = stamp.sent;
        }
        if reply.pausable.is_some() {
            self.observations.saw_pausable_in(view);
        }
        if is_current {
            let facts = &mut job.facts_mut().of_phase;
            facts.pausable[view] = Known::AsOf(stamp.sent, reply.pausable);
            if facts.status.as_of() <= Some(stamp.sent) {
                let requested = reply.requested();
                let requested_since =
                    requested_since(facts, requested.as_ref()).unwrap_or(stamp.sent);
                facts.status = Known::AsOf(
                    stamp.sent,
                    Status {
                        answered: now,
                        requested,
                        requested_since,
                    },
                );
            }
        }
        Ok((reply, is_current))
    }

    fn absorb_details(&mut self, key: &JobKey, reply: wire::Job, view: View, sent: Time) {
        let Some(job) = self.jobs.edit(key) else {
            return;
        };
        let details = reply.into_details(
            view == View::Full && *job.state() != State::Queued,
            job.summary.sdk,
        );
        for directory in &details.directories {
            self.buckets
                .entry(directory.bucket.clone())
                .or_default()
                .jobs
                .insert(key.clone());
        }
        job.facts_mut().of_phase.has_read_details = true;
        job.facts_mut().details = Known::AsOf(sent, details);
        self.judge_retention(key);
    }
}

/// `None` if the job did not show that `requestedState` before.
fn requested_since(facts: &PhaseFacts, requested: Option<&State>) -> Option<Time> {
    let (before, since) = match facts.status.value() {
        Some(status) => (status.requested.as_ref()?, status.requested_since),
        None => facts
            .earlier_request
            .as_ref()
            .map(|(state, since)| (state, *since))?,
    };
    (Some(before) == requested).then_some(since)
}

fn add_to_startup(startup: &mut Startup, message: &Message) {
    let cause = match message.importance {
        Importance::Error => match cause::read(&message.text) {
            Reading::Error(cause) => Some(cause),
            Reading::Summary(summary) => summary.root_cause,
        },
        _ => None,
    };
    let shortage = match (&cause, message.importance) {
        (Some(cause), _) => cause.shortage,
        (None, Importance::Warning) => Shortage::find(&message.text),
        (None, _) => None,
    };
    startup.shortage = startup.shortage.or(shortage);
    startup.has_workers |= message
        .text
        .starts_with("Workers have started successfully");
    if let Some(cause) = cause.filter(|cause| !startup.errors.contains(&cause.group)) {
        startup.errors.push(cause.group);
    }
}
