//! What is wanted and what is in flight.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use enum_map::EnumMap;
use fastrand::Rng;

use super::{
    Connections, Coverage, JobId, Need, OpenJob, Pace, Part, Read, Store, Wish,
    cursor::Cursor,
    jobs::Stamp,
    lanes::{Lane, Lanes},
    project::Project,
    survey::Survey,
};
use crate::{
    api::{Call, Fault, Problem, Request, RequestId, Service},
    cause::{Ending, Evidence, Importance},
    job::{JobKey, Phase, ProjectId, State},
    record::Write,
    time::{Clock, Time},
};

/// A survey looks at every live job, so while there are reads enough to send, replies share one.
const SURVEY_GAP: TimeDelta = TimeDelta::milliseconds(100);
const TIDY_EVERY: TimeDelta = TimeDelta::minutes(10);

#[derive(Debug)]
struct InFlight {
    read: Read,
    lane: Lane,
    stamp: Stamp,
    /// The same list timed out the last time.
    may_hang: bool,
}

/// A reading of a job's messages that has not reached its last page.
#[derive(Debug)]
pub(super) struct Inquiry {
    pub phase: Phase,
    pub cursor: Cursor,
    pub evidence: Evidence,
}

#[derive(Debug)]
pub(crate) struct Reader {
    pub(super) store: Store,
    pub pace: Pace,
    pub connections: Connections,
    pub(super) wishes: EnumMap<Need, Vec<Wish>>,
    pub(super) rows_in_view: Vec<JobKey>,
    /// What is on screen must have been read since this time.
    pub(super) refresh_asked: Time,
    pub(super) next_recheck: Time,
    lanes: Lanes,
    in_flight: HashMap<RequestId, InFlight>,
    pub(super) being_read: HashSet<Read>,
    /// A read can be queued more than once, for each job or lane that wants it.
    sent_since_survey: HashSet<Read>,
    pub(super) inquiries: HashMap<JobKey, Inquiry>,
    /// Jobs whose details are being read without the options, as the service refused those.
    pub(super) refuses_full_view: HashSet<JobKey>,
    next_survey: Time,
    next_tidy: Time,
    /// The last survey is current, and found nothing to read now or after a back-off.
    wants_nothing: bool,
    rng: Rng,
}

impl Reader {
    pub fn new(coverage: Coverage, pace: Pace, connections: Connections, rng: Rng) -> Self {
        Self {
            store: Store::new(coverage),
            pace,
            connections,
            wishes: EnumMap::default(),
            rows_in_view: Vec::new(),
            refresh_asked: Time::default(),
            next_recheck: Time::default(),
            lanes: Lanes::default(),
            in_flight: HashMap::new(),
            being_read: HashSet::new(),
            sent_since_survey: HashSet::new(),
            inquiries: HashMap::new(),
            refuses_full_view: HashSet::new(),
            next_survey: Time::default(),
            next_tidy: Time::default(),
            wants_nothing: false,
            rng,
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Everything that is wanted has been read or given up.
    pub fn is_idle(&self) -> bool {
        self.wants_nothing && self.in_flight.is_empty()
    }

    pub fn wish(&mut self, need: Need, wishes: Vec<Wish>) {
        self.wants_nothing &= self.wishes[need] == wishes;
        self.wishes[need] = wishes;
    }

    pub fn set_rows_in_view(&mut self, jobs: Vec<JobKey>) {
        self.rows_in_view = jobs;
    }

    pub fn open(&mut self, job: Option<&JobKey>) {
        if self.store.open_job().map(|open| &open.key) != job {
            self.store.open_job = job.cloned().map(OpenJob::new);
            self.next_survey = Time::default();
        }
    }

    /// The jobs of other projects are dropped, unless they are still needed.
    pub fn list_projects(
        &mut self,
        projects: Vec<ProjectId>,
        is_needed: impl Fn(&JobKey) -> bool,
        now: Time,
    ) {
        let store = &mut self.store;
        let before = store.projects.len();
        store.projects.retain(|id, _| projects.contains(id));
        if store.projects.len() < before {
            store.jobs.remove_where(|job| {
                let is_followed = job.state().is_live() && is_needed(&job.key);
                !store.projects.contains_key(job.key.project()) && !is_followed
            });
            // With fewer projects, what was cut may fit.
            if store.cut.take().is_some() {
                store.projects.clear();
            }
            self.next_survey = now;
        }
        for id in projects {
            store
                .projects
                .entry(id)
                .or_insert_with_key(|id| Project::new(id.clone(), now));
        }
    }

    pub fn refresh(&mut self, now: Time, even_if_told_to_wait: bool) {
        (self.refresh_asked, self.next_survey) = (now, now);
        self.store.backoff.hurry(now, even_if_told_to_wait);
    }

    /// The reads to send now, beside this many updates.
    pub fn poll(
        &mut self,
        clock: &Clock,
        updates: usize,
        mut next_id: impl FnMut() -> RequestId,
    ) -> Vec<Request> {
        let now = clock.now();
        if self.next_tidy <= now {
            self.next_tidy = now + TIDY_EVERY;
            self.tidy(now);
        }
        let is_full = self.lanes.is_empty() || clock.has_reached(self.next_survey);
        let mut survey = Survey::new(self, clock);
        let due = if is_full {
            survey.all_lanes()
        } else {
            vec![(Lane::Runs, survey.runs())]
        };
        let (awaits_retry, chosen_recheck) = (survey.awaits_retry, survey.chosen_recheck);
        due.into_iter()
            .for_each(|(lane, reads)| self.lanes.fill(lane, reads, now));
        self.wants_nothing = is_full && !awaits_retry && self.lanes.is_empty();
        if is_full {
            self.next_survey = now + SURVEY_GAP;
            self.sent_since_survey.clear();
        }

        let mut requests = Vec::new();
        while self.in_flight.len() + updates < self.connections.total {
            let Some((lane, read)) = self.next_read(clock) else {
                break;
            };
            let is_repeat = !self.sent_since_survey.insert(read.clone()) && lane != Lane::Runs;
            if is_repeat || self.being_read.contains(&read) {
                continue;
            }
            let Some(call) = self.call(&read, clock) else {
                continue;
            };
            if chosen_recheck.as_ref() == Some(&read) {
                self.next_recheck = now + super::survey::RECHECK_GAP;
            }
            let stamp = Stamp {
                request: next_id(),
                sent: now,
            };
            self.lanes.spend(lane, now);
            self.being_read.insert(read.clone());
            self.in_flight.insert(
                stamp.request,
                InFlight {
                    may_hang: may_hang(&self.store, &read),
                    read,
                    lane,
                    stamp,
                },
            );
            requests.push(Request {
                id: stamp.request,
                call,
            });
        }
        requests
    }

    fn next_read(&mut self, clock: &Clock) -> Option<(Lane, Read)> {
        let count = |is_counted: &dyn Fn(&InFlight) -> bool| {
            self.in_flight
                .values()
                .filter(|call| is_counted(call))
                .count()
        };
        let admits = EnumMap::<Service, bool>::from_fn(|service| {
            self.store.backoff.admits(
                service,
                count(&|call| call.read.service() == service),
                clock,
            )
        });
        let has_room_for_list =
            count(&|call| call.lane == Lane::Lists) < self.connections.for_lists();
        let has_room_to_hang =
            count(&|call| call.may_hang) < self.connections.for_hanging_projects();
        self.lanes.next(clock, |lane, read| {
            admits[read.service()]
                && (lane != Lane::Lists || has_room_for_list)
                && (has_room_to_hang || !may_hang(&self.store, read))
        })
    }

    /// `None` if what the read is about has gone.
    fn call(&mut self, read: &Read, clock: &Clock) -> Option<Call> {
        let (part, key) = match read {
            Read::Refresh(project) => {
                return Some(self.store.projects.get(project)?.refresh_call());
            }
            Read::History(project) => {
                return Some(self.store.projects.get(project)?.history_call());
            }
            Read::Bucket(name) => return Some(Call::lifecycle(name)),
            Read::Job(part, key) => (part, key),
        };
        Some(match part {
            Part::Status => Call::status(key),
            Part::Details => Call::details(key, !self.refuses_full_view.contains(key)),
            Part::Stages => Call::stages(key),
            Part::StageSteps => Call::stage_steps(key),
            Part::Cause => {
                let cursor = &self.inquiry(key, clock)?.cursor;
                Call::messages(
                    key,
                    Importance::Basic,
                    None,
                    cursor.page_size,
                    cursor.token(),
                )
            }
            Part::RecentErrors => Call::messages(
                key,
                Importance::Error,
                self.store.find(key)?.phase().since,
                50,
                None,
            ),
            Part::Messages => self.store.open_job()?.feed.call(key),
            Part::Usage => Call::metrics(key),
        })
    }

    fn inquiry(&mut self, key: &JobKey, clock: &Clock) -> Option<&Inquiry> {
        let phase = self.store.find(key)?.phase();
        let under_way = self
            .inquiries
            .remove(key)
            .filter(|inquiry| inquiry.phase == *phase);
        let begin = |cursor| {
            let ending = Ending {
                at: phase.since.unwrap_or(clock.service_now()),
                is_failure: phase.state == State::Failed,
                earlier_pause: self.store.notes.pause_before(key, phase),
            };
            Inquiry {
                phase: phase.clone(),
                cursor,
                evidence: Evidence::new(ending),
            }
        };
        let inquiry = match under_way {
            Some(inquiry) if inquiry.cursor.token().is_some() => inquiry,
            at_first_page => begin(
                at_first_page
                    .map(|inquiry| inquiry.cursor)
                    .unwrap_or_default(),
            ),
        };
        Some(self.inquiries.entry(key.clone()).or_insert(inquiry))
    }

    /// When the read was sent, if it is one of this reader's.
    pub fn sent_at(&self, id: RequestId) -> Option<Time> {
        self.in_flight.get(&id).map(|call| call.stamp.sent)
    }

    pub fn handle(&mut self, id: RequestId, body: Result<String, Problem>, clock: &Clock) {
        let Some(InFlight { read, stamp, .. }) = self.in_flight.remove(&id) else {
            return;
        };
        self.being_read.remove(&read);
        self.wants_nothing = false;
        let result = body
            .and_then(|body| self.absorb(&read, &body, stamp, clock))
            .or_else(|problem| self.recover(&read, problem));
        let has_failed = result.is_err();
        self.store
            .backoff
            .record(read.clone(), result, clock.now(), &mut self.rng);
        self.after_reply(&read, has_failed);
    }

    /// Lets go of what nothing refers to any more, so that months of running take no more room than a day.
    fn tidy(&mut self, now: Time) {
        let store = &mut self.store;
        if store.coverage == Coverage::PausedJobs {
            store
                .jobs
                .remove_where(|job| !job.state().is_live() && now - job.confirmed_at > TIDY_EVERY);
        }
        store.buckets.retain(|_, bucket| {
            bucket.jobs.retain(|job| store.jobs.id(job).is_some());
            !bucket.jobs.is_empty()
        });
        self.inquiries.retain(|key, inquiry| {
            store
                .jobs
                .find(key)
                .is_some_and(|job| *job.phase() == inquiry.phase)
        });
        self.refuses_full_view
            .retain(|key| store.jobs.id(key).is_some());
        store.backoff.forget_old(now);
        store.notes.forget_old(now);
    }

    pub fn take_moved(&mut self) -> Vec<JobId> {
        self.store.jobs.take_moved()
    }

    pub fn mark_paused_here(&mut self, key: &JobKey, requested: Time) {
        if let Some(job) = self.store.jobs.edit(key) {
            job.facts_mut().of_phase.paused_here = Some(requested);
        }
    }

    pub fn mark_pause_failed(&mut self, key: &JobKey, now: Time) {
        self.store
            .notes
            .edit(key, now, |note| note.pause_failed = true);
        self.store.jobs.touch();
    }

    pub fn mark_alerted(&mut self, key: &JobKey, bits: u8, now: Time) {
        self.store.notes.edit(key, now, |note| note.alerted |= bits);
    }

    pub fn restore(&mut self, key: &str, record: &str) {
        self.store.notes.restore(key, record);
        self.store.jobs.touch();
    }

    pub fn take_writes(&mut self) -> Vec<Write> {
        self.store.notes.take_writes()
    }
}

/// Whether the read is of something that timed out the last time.
fn may_hang(store: &Store, read: &Read) -> bool {
    store
        .backoff
        .setback(read)
        .is_some_and(|setback| setback.problem.fault == Fault::TimedOut)
}
