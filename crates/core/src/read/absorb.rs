//! Taking in replies.

use chrono::TimeDelta;

use super::{
    Coverage, Part, Read, Reader, Store,
    cursor::Pages,
    jobs::{Source, Stamp},
    project::PageFacts,
    wish::BUCKET_LIFETIME,
};
use crate::{
    api::{Fault, Problem, wire},
    cause::{self, Message, Reading},
    job::{Dated, Family, JobKey, ProjectId, RecentErrors, State, Status, Summary, limits::View},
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
                store.buckets.entry(name.clone()).or_default().deletions = Some(Dated {
                    value,
                    sent: stamp.sent,
                });
                Ok(Pages::Done)
            }
            Read::Job(Part::Cause, key) => {
                self.absorb_evidence(key, &wire::parse(body)?, stamp, clock)
            }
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
        let (store, sent) = (&mut self.store, stamp.sent);
        match part {
            Part::Status => drop(store.absorb_job(key, View::Plain, body, stamp, clock.now())?),
            Part::Details => {
                let view = if self.refuses_full_view.contains(key) { View::Plain } else { View::Full };
                let (reply, _) = store.absorb_job(key, view, body, stamp, clock.now())?;
                self.refuses_full_view.remove(key);
                store.absorb_details(key, reply, view, sent);
            }
            Part::Stages => {
                let (reply, is_current) = store.absorb_job(key, View::Plain, body, stamp, clock.now())?;
                if let Some(job) = store.jobs.find_mut(key).filter(|_| is_current) {
                    job.facts_mut().of_phase.stages = Some(Dated {
                        value: reply.stages(),
                        sent,
                    });
                }
            }
            Part::StageSteps => {
                let steps = wire::parse::<wire::Job>(body)?.into_stage_steps();
                store
                    .open_job
                    .iter_mut()
                    .filter(|open| open.key == *key)
                    .for_each(|open| open.stage_steps = Some(steps.clone()));
            }
            Part::Usage => {
                let value = wire::usage(&wire::parse(body)?);
                if let Some(job) = store.jobs.edit(key) {
                    job.facts_mut().of_phase.usage = Some(Dated { value, sent });
                }
            }
            Part::RecentErrors => {
                let value = recent_errors(&wire::parse(body)?);
                if let Some(job) = store.jobs.find_mut(key) {
                    job.facts_mut().of_phase.recent_errors = Some(Dated { value, sent });
                }
            }
            Part::Cause | Part::Messages => {}
        }
        Ok(())
    }

    fn absorb_evidence(
        &mut self,
        key: &JobKey,
        page: &wire::Page,
        stamp: Stamp,
        clock: &Clock,
    ) -> Result<Pages, Problem> {
        let Some(mut inquiry) = self.inquiries.remove(key) else {
            return Ok(Pages::Done);
        };
        for message in page.items::<wire::Message>() {
            match message {
                Some(message) => inquiry.evidence.add(&message.into()),
                None => inquiry.evidence.unreadable += 1,
            }
        }
        let pages = inquiry.cursor.advance(page.next_token())?;
        if pages == Pages::More {
            self.inquiries.insert(key.clone(), inquiry);
        } else if let Some(job) = self
            .store
            .jobs
            .edit(key)
            .filter(|job| *job.phase() == inquiry.phase)
        {
            let is_provisional = inquiry
                .phase
                .since
                .is_some_and(|since| clock.to_service(stamp.sent) - since < PROVISIONAL);
            job.facts_mut().of_phase.diagnosis = Some(Dated {
                value: inquiry.evidence.conclude(is_provisional),
                sent: stamp.sent,
            });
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
            (Read::Job(Part::Cause, key), ..) => {
                if let Some(inquiry) = self.inquiries.get_mut(key) {
                    return inquiry.cursor.recover_from(problem);
                }
            }
            _ => {}
        }
        Err(problem)
    }

    /// What depends on whether a read has failed is brought up to date.
    pub(super) fn after_reply(&mut self, read: &Read, has_failed: bool) {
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
                if let Some(project) = store.projects.get_mut(id).filter(|_| is_complete) {
                    project.last_complete_read = project.refreshed_at();
                }
            }
            Read::Job(..) if has_failed => store.jobs.touch(),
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
        self.paused_order
            .learn_from(rows.iter().map(|(_, summary)| &summary.phase));

        let (live, ended): (Vec<_>, Vec<_>) = rows
            .into_iter()
            .partition(|(_, summary)| summary.phase.state.is_live());
        let ends = || ended.iter().filter_map(|(_, summary)| summary.phase.since);
        (facts.newest_end, facts.last_end) = (ends().max(), ends().next_back());
        for (key, summary) in live {
            self.jobs
                .absorb(key, summary, stamp, source, &mut self.notes);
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
                    .absorb(key, summary, stamp, source, &mut self.notes);
            }
        }
        self.keep_within_cap();

        let Some(project) = self.projects.get_mut(id) else {
            return Ok(Pages::Done);
        };
        match source {
            Source::History => project.absorb_history(facts, stamp, &mut self.jobs),
            _ => project.absorb_refresh(facts, stamp, self.paused_order, &mut self.jobs),
        }
    }

    /// Also tells whether the reply is of the job's present phase. A later read may have overtaken it.
    fn absorb_job(&mut self, key: &JobKey, view: View,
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
            &mut self.notes,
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
            self.notes.saw_pausable_in(view);
        }
        if is_current {
            let facts = &mut job.facts_mut().of_phase;
            let sent = stamp.sent;
            facts.pausable[view] = Some(Dated { value: reply.pausable, sent });
            if facts.status.as_ref().is_none_or(|status| status.sent <= sent) {
                let value = Status { answered: now, requested: reply.requested() };
                facts.status = Some(Dated { value, sent });
            }
        }
        Ok((reply, is_current))
    }

    fn absorb_details(&mut self, key: &JobKey, reply: wire::Job, view: View, sent: Time) {
        let Some(job) = self.jobs.edit(key) else {
            return;
        };
        let details = reply.into_details(view == View::Full && *job.state() != State::Queued);
        for directory in &details.directories {
            self.buckets
                .entry(directory.bucket.clone())
                .or_default()
                .jobs
                .insert(key.clone());
        }
        job.facts_mut().of_phase.has_read_details = true;
        job.facts_mut().details = Some(Dated {
            value: details,
            sent,
        });
        self.judge_retention(key);
    }
}

fn recent_errors(page: &wire::Page) -> RecentErrors {
    let mut errors = RecentErrors::default();
    for message in page.items::<wire::Message>().flatten().map(Message::from) {
        let cause = match cause::read(&message.text) {
            Reading::Error(cause) => Some(cause),
            Reading::Summary(summary) => summary.root_cause,
        };
        errors.has_shortage |= cause.as_ref().is_some_and(|cause| cause.shortage.is_some());
        errors.groups.extend(cause.map(|cause| cause.group));
    }
    errors
}
