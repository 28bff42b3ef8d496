//! Taking in replies.

use super::{Console, Purpose};
use crate::{
    JobKey, State, Time,
    api::{Fault, Problem, Reply, RequestId, wire},
    inspect::{Inspection, Message, Usage},
    memory::Switch,
    run::UNBROKEN_WATCH,
    sync::{Pages, Read, Source, Stamp},
};

impl Console {
    pub fn handle(&mut self, now: Time, id: RequestId, reply: Reply) {
        let Some((purpose, stamp, body)) = self.receive(now, id, reply) else { return };
        let now = self.clock.now();
        match purpose {
            // The body of an update's reply is misleading, so the job is read instead.
            Purpose::Update { run, entry } => {
                self.update_needs_sign_in = body.as_ref().is_err_and(|problem| problem.fault == Fault::SignInExpired);
                self.activity.answer(run, entry, body.map(drop), now, &mut self.rng);
            }
            Purpose::Read(read) => {
                let result = match &read {
                    Read::Head(project) => self.absorb_head(project, body, stamp),
                    _ => (body.and_then(|body| self.absorb(&read, &body, stamp)))
                        .or_else(|problem| self.recover(&read, problem)),
                };
                self.pacing.record(read, result, now, &mut self.rng);
            }
        }
    }

    fn absorb(&mut self, read: &Read, body: &str, stamp: Stamp) -> Result<Pages, Problem> {
        let project = self.projects.iter_mut().find(|project| project.id == *read.project());
        match (read, project) {
            (_, None) | (Read::Head(_), _) => {}
            (Read::History(_), Some(project)) => {
                return project.absorb_history(&wire::parse(body)?, stamp, &mut self.jobs);
            }
            (Read::Status(key), _) => self.absorb_job(key, &wire::parse(body)?, stamp)?,
            (Read::Details(key), _) => self.absorb_details(key, &wire::parse(body)?, stamp)?,
            (Read::Diagnosis(key), _) => return self.absorb_evidence(key, &wire::parse(body)?),
            (Read::Usage(key), _) => self.set_usage(key, Usage::read(&wire::parse(body)?), stamp.sent),
            (Read::Stages(key), _) => {
                let job = wire::parse(body)?;
                self.absorb_job(key, &job, stamp)?;
                if let Some(inspection) = self.inspection_of(key) {
                    (inspection.stage_states, inspection.stages_read) = (Some(job.stage_states()), Some(stamp.sent));
                }
            }
            (Read::StageSteps(key), _) => {
                let job: wire::Job = wire::parse(body)?;
                if let Some(inspection) = self.inspection_of(key) {
                    inspection.stage_steps = Some(job.stage_steps());
                }
            }
            (Read::Feed(key), _) => {
                let service_sent = self.clock.to_service(stamp.sent);
                if let Some(inspection) = self.inspection_of(key) {
                    return inspection.feed.absorb(&wire::parse(body)?, stamp.sent, service_sent);
                }
            }
        }
        Ok(Pages::Done)
    }

    /// Some failures have an answer. The others are passed on, to be shown and retried.
    fn recover(&mut self, read: &Read, problem: Problem) -> Result<Pages, Problem> {
        let project = self.projects.iter_mut().find(|project| project.id == *read.project());
        match (read, problem.fault) {
            (Read::History(_), _) => project.into_iter().for_each(|project| project.history_failed(&problem)),
            // The full view of a job whose launch failed is refused, but the plain one works.
            (Read::Details(key), Fault::Rejected | Fault::TooLarge) if !self.refuses_full_view.contains(key) => {
                self.refuses_full_view.push(key.clone());
                return Ok(Pages::Done);
            }
            (Read::Status(key) | Read::Details(key), Fault::NotFound)
                if self.jobs.find(key).is_some_and(|job| job.is_in_doubt()) =>
            {
                self.jobs.remove_where(&|job| job.key == *key);
                return Ok(Pages::Done);
            }
            // Stages are shown by their numbers then.
            (Read::StageSteps(key), Fault::Rejected | Fault::TooLarge) => {
                self.inspection_of(key).into_iter().for_each(|inspection| inspection.stage_steps = Some(Vec::new()));
                return Ok(Pages::Done);
            }
            (Read::Diagnosis(key), _) => {
                self.inquiries.get_mut(key).into_iter().for_each(|inquiry| inquiry.cursor.recover_from(&problem))
            }
            (Read::Feed(key), _) => {
                self.inspection_of(key).into_iter().for_each(|inspection| inspection.feed.cursor.recover_from(&problem))
            }
            _ => {}
        }
        Err(problem)
    }

    fn inspection_of(&mut self, key: &JobKey) -> Option<&mut Inspection> {
        self.inspection.as_mut().filter(|inspection| inspection.key == *key)
    }

    fn absorb_job(&mut self, key: &JobKey, wire: &wire::Job, stamp: Stamp) -> Result<(), Problem> {
        if !wire.is(key) {
            return Err(Fault::Unreadable.into());
        }
        if wire.pausable.is_some() && !self.memory.is_on(Switch::ServiceSendsPausable) {
            self.memory.set(Switch::ServiceSendsPausable, true);
            self.jobs.revision += 1;
        }
        self.jobs.absorb(key.clone(), wire.summary(), stamp, Source::Direct);
        // A later read of the list may have overtaken this one, which still counts if the two agree.
        if let Some(job) = self.jobs.find_mut(key).filter(|job| *job.phase() == wire.phase().completed_by(job.phase()))
        {
            let findings = job.findings_mut();
            if findings.probed_at <= Some(stamp.sent) {
                (findings.requested, findings.probed_at) = (wire.requested(), Some(stamp.sent));
            }
        }
        Ok(())
    }

    fn absorb_details(&mut self, key: &JobKey, wire: &wire::Job, stamp: Stamp) -> Result<(), Problem> {
        self.absorb_job(key, wire, stamp)?;
        let full_view = !self.refuses_full_view.contains(key);
        self.refuses_full_view.retain(|other| other != key);
        if let Some(job) = self.jobs.edit(key) {
            let mut details = wire.details(full_view);
            details.read_in = details.read_in.completed_by(job.phase());
            let known = &mut job.findings_mut().details;
            // Options are fixed at launch, so what an earlier full view showed still holds.
            if let Some(earlier) = known.take().filter(|_| !full_view) {
                details = crate::job::Details { pausable: details.pausable, read_in: details.read_in, ..earlier };
            }
            *known = Some(details);
        }
        Ok(())
    }

    fn absorb_evidence(&mut self, key: &JobKey, page: &wire::Page) -> Result<Pages, Problem> {
        let Some(mut inquiry) = self.inquiries.remove(key) else { return Ok(Pages::Done) };
        let (messages, unreadable) = page.items::<wire::Message>();
        for message in messages {
            inquiry.evidence.add(&Message::from(message));
        }
        inquiry.evidence.unreadable += unreadable;
        let pages = inquiry.cursor.advance(page.next_token())?;
        if pages == Pages::More {
            self.inquiries.insert(key.clone(), inquiry);
        } else if let Some(job) = self.jobs.edit(key).filter(|job| *job.phase() == inquiry.phase) {
            job.findings_mut().diagnosis = Some(inquiry.evidence.conclude());
        }
        Ok(pages)
    }

    fn set_usage(&mut self, key: &JobKey, usage: Usage, read_at: Time) {
        if let Some(job) = self.jobs.find_mut(key) {
            job.findings_mut().usage = Some((usage, read_at));
        }
    }

    /// Remembers what the service won't tell later: earlier pauses, and pauses that failed.
    pub(super) fn note_transitions(&mut self) {
        let now = self.clock.now();
        for transition in std::mem::take(&mut self.jobs.transitions) {
            let Some(job) = self.jobs.get(transition.job) else { continue };
            self.inquiries.remove(&job.key);
            if let Some(inspection) = self.inspection.as_mut().filter(|inspection| inspection.key == job.key) {
                inspection.phase_seen = now;
            }
            let (phase, seen) = transition.to;
            let was_pausing = (transition.from).is_some_and(|(before, last_seen)| {
                before.state == State::Pausing && seen - last_seen <= UNBROKEN_WATCH
            });
            match phase.state {
                State::Running if was_pausing => self.memory.edit_note(&job.key, now, &|note| note.pause_failed = true),
                State::Paused => self.memory.edit_note(&job.key, now, &|note| {
                    if phase.since > note.latest_pause {
                        (note.earlier_pause, note.latest_pause) = (note.latest_pause, phase.since);
                        (note.alerted, note.pause_failed) = (0, false);
                    }
                }),
                // A failed job's note stays, to keep errors from before a pause out of its cause.
                state if !state.is_live() && state != State::Failed => self.memory.forget(&job.key),
                _ => {}
            }
        }
    }
}
