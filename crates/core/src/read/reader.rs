//! What is wanted and what is in flight.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use chrono::TimeDelta;
use enum_map::EnumMap;
use fastrand::Rng;
use itertools::Itertools;

use super::{
    Connections, Coverage, JobId, OpenJob, Pace, Part, Read, Store, WantedBy, WantedRead,
    cursor::Cursor,
    jobs::Stamp,
    lanes::{Lane, Lanes},
    project::Project,
    schedule::Schedule,
};
use crate::{
    api::{Call, Request, RequestId, Service},
    cause::{Ending, Evidence, Importance},
    job::{JobKey, Phase, ProjectId, Startup, State},
    known::{Fault, Problem},
    record::Write,
    time::{Clock, Time, Timer},
};

/// A schedule looks at every live job, so while there are reads enough to send, replies share one.
const SCHEDULE_GAP: TimeDelta = TimeDelta::milliseconds(100);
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
pub(super) struct MessageScan<T> {
    pub phase: Phase,
    pub cursor: Cursor,
    pub found: T,
}

#[derive(Debug)]
pub(crate) struct Reader {
    pub(super) store: Store,
    pub pace: Pace,
    pub connections: Connections,
    pub(super) wanted: EnumMap<WantedBy, Vec<WantedRead>>,
    pub(super) rows_in_view: Vec<JobKey>,
    /// What is on screen must have been read since this time.
    pub(super) refresh_asked: Time,
    pub(super) next_recheck: Time,
    lanes: Lanes,
    in_flight: HashMap<RequestId, InFlight>,
    pub(super) being_read: HashSet<Read>,
    /// A read can be queued more than once, for each job or lane that wants it.
    sent_since_schedule: HashSet<Read>,
    pub(super) scans: HashMap<JobKey, MessageScan<Evidence>>,
    pub(super) startup_scans: HashMap<JobKey, MessageScan<Startup>>,
    /// Jobs whose details are being read without the options, as the service refused those.
    pub(super) refuses_full_view: HashSet<JobKey>,
    next_schedule: Time,
    next_tidy: Time,
    /// The last schedule is current, and found nothing to read now or after a back-off.
    wants_nothing: bool,
    rng: Rng,
}

impl Reader {
    pub(crate) fn new(coverage: Coverage, pace: Pace, connections: Connections, rng: Rng) -> Self {
        Self {
            store: Store::new(coverage),
            pace,
            connections,
            wanted: EnumMap::default(),
            rows_in_view: Vec::new(),
            refresh_asked: Time::default(),
            next_recheck: Time::default(),
            lanes: Lanes::default(),
            in_flight: HashMap::new(),
            being_read: HashSet::new(),
            sent_since_schedule: HashSet::new(),
            scans: HashMap::new(),
            startup_scans: HashMap::new(),
            refuses_full_view: HashSet::new(),
            next_schedule: Time::default(),
            next_tidy: Time::default(),
            wants_nothing: false,
            rng,
        }
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Everything that is wanted has been read or given up.
    pub(crate) fn is_idle(&self) -> bool {
        self.wants_nothing && self.in_flight.is_empty()
    }

    pub(crate) fn want(&mut self, by: WantedBy, wanted: Vec<WantedRead>) {
        self.wants_nothing &= self.wanted[by] == wanted;
        self.wanted[by] = wanted;
    }

    pub(crate) fn set_rows_in_view(&mut self, jobs: Vec<JobKey>) {
        self.rows_in_view = jobs;
    }

    pub(crate) fn open(&mut self, job: Option<&JobKey>) {
        if self.store.open_job().map(|open| &open.key) != job {
            self.store.open_job = job.cloned().map(OpenJob::new);
            self.next_schedule = Time::default();
        }
    }

    /// The jobs of other projects are dropped, unless they are still needed.
    pub(crate) fn list_projects<'a>(
        &mut self,
        projects: Vec<ProjectId>,
        needed: impl FnOnce() -> HashSet<&'a JobKey>,
        now: Time,
    ) {
        let store = &mut self.store;
        let before = store.projects.len();
        store.projects.retain(|id, _| projects.contains(id));
        if store.projects.len() < before {
            let needed = needed();
            store.jobs.remove_where(|job| {
                let is_followed = needed.contains(&job.key);
                !store.projects.contains_key(job.key.project()) && !is_followed
            });
            // With fewer projects, what was cut may fit.
            if store.cut.take().is_some() {
                store.projects.clear();
            }
            self.next_schedule = now;
        }
        for id in projects {
            store
                .projects
                .entry(id)
                .or_insert_with_key(|id| Project::new(id.clone(), now));
        }
    }

    pub(crate) fn refresh(&mut self, now: Time, even_if_told_to_wait: bool) {
        self.refresh_asked = now;
        self.next_schedule = now;
        self.store.backoff.hurry(now, even_if_told_to_wait);
    }

    /// The reads to send now, beside this many updates.
    pub(crate) fn poll(
        &mut self,
        timer: &mut Timer,
        updates: usize,
        mut next_id: impl FnMut() -> RequestId,
    ) -> Vec<Request> {
        let now = timer.now();
        if self.next_tidy <= now {
            self.next_tidy = now + TIDY_EVERY;
            self.tidy(now);
        }
        let is_full = self.lanes.is_empty() || timer.wait_until(self.next_schedule);
        let mut schedule = Schedule::new(self, timer);
        let due = if is_full {
            schedule.all_lanes()
        } else {
            vec![(Lane::Runs, schedule.runs())]
        };
        let Schedule {
            awaits_retry,
            chosen_recheck,
            ..
        } = schedule;
        due.into_iter()
            .for_each(|(lane, reads)| self.lanes.fill(lane, reads, now));
        self.wants_nothing = is_full && !awaits_retry && self.lanes.is_empty();
        if is_full {
            self.next_schedule = now + SCHEDULE_GAP;
            self.sent_since_schedule.clear();
        }

        let mut requests = Vec::new();
        while self.in_flight.len() + updates < self.connections.total {
            let Some((lane, read)) = self.next_read(timer) else {
                break;
            };
            let is_repeat = !self.sent_since_schedule.insert(read.clone()) && lane != Lane::Runs;
            if is_repeat || self.being_read.contains(&read) {
                continue;
            }
            let Some(call) = self.call(&read, timer) else {
                continue;
            };
            if chosen_recheck.as_ref() == Some(&read) {
                self.next_recheck = now + super::schedule::RECHECK_GAP;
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

    fn next_read(&mut self, timer: &mut Timer) -> Option<(Lane, Read)> {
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
                timer,
            )
        });
        let has_room_for_list =
            count(&|call| call.lane == Lane::Lists) < self.connections.for_lists();
        let has_room_to_hang =
            count(&|call| call.may_hang) < self.connections.for_hanging_projects();
        self.lanes.next(timer, |lane, read| {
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
                let cursor = &self.scan(key, clock)?.cursor;
                Call::messages(
                    key,
                    Importance::Basic,
                    None,
                    cursor.page_size,
                    cursor.token(),
                )
            }
            Part::Startup => {
                let scan = self.startup_scan(key)?;
                Call::messages(
                    key,
                    Importance::Detailed,
                    scan.phase.since,
                    scan.cursor.page_size,
                    scan.cursor.token(),
                )
            }
            Part::Messages => self.store.open_job()?.feed.call(key),
            Part::Usage => Call::metrics(key),
        })
    }

    fn scan(&mut self, key: &JobKey, clock: &Clock) -> Option<&MessageScan<Evidence>> {
        let job = self.store.find(key)?;
        let phase = job.phase();
        let pausing_since = job.phase_facts().and_then(|facts| facts.pausing_since);
        let under_way = self.scans.remove(key).filter(|scan| scan.phase == *phase);
        let begin = |cursor| {
            let ending = Ending {
                at: pausing_since.or(phase.since).unwrap_or(clock.service_now()),
                is_failure: phase.state == State::Failed,
                earlier_pause: self.store.observations.pause_before(key, phase),
            };
            MessageScan {
                phase: phase.clone(),
                cursor,
                found: Evidence::new(ending),
            }
        };
        let scan = match under_way {
            Some(scan) if scan.cursor.token().is_some() => scan,
            at_first_page => begin(at_first_page.map(|scan| scan.cursor).unwrap_or_default()),
        };
        Some(self.scans.entry(key.clone()).or_insert(scan))
    }

    fn startup_scan(&mut self, key: &JobKey) -> Option<&MessageScan<Startup>> {
        let phase = self.store.find(key)?.phase();
        let under_way = self
            .startup_scans
            .remove(key)
            .filter(|scan| scan.phase == *phase);
        let begin = || MessageScan {
            phase: phase.clone(),
            cursor: Cursor::default(),
            found: Startup::default(),
        };
        Some(
            self.startup_scans
                .entry(key.clone())
                .or_insert(under_way.unwrap_or_else(begin)),
        )
    }

    /// When the read was sent, if it is one of this reader's.
    pub(crate) fn sent_at(&self, id: RequestId) -> Option<Time> {
        self.in_flight.get(&id).map(|call| call.stamp.sent)
    }

    pub(crate) fn handle(&mut self, id: RequestId, body: Result<String, Problem>, clock: &Clock) {
        let Some(InFlight { read, stamp, .. }) = self.in_flight.remove(&id) else {
            return;
        };
        self.being_read.remove(&read);
        self.wants_nothing = false;
        let result = body
            .and_then(|body| self.absorb(&read, &body, stamp, clock))
            .or_else(|problem| self.recover(&read, problem))
            .map_err(Arc::new);
        if let Err(problem) = &result {
            self.store.record_failure(&read, problem);
        }
        self.store
            .backoff
            .record(read.clone(), result, clock.now(), &mut self.rng);
        self.after_reply(&read);
    }

    /// Lets go of what nothing refers to any more, so that months of running take no more room than a day.
    fn tidy(&mut self, now: Time) {
        let store = &mut self.store;
        if store.coverage != Coverage::AllJobs {
            let first_live = store
                .jobs
                .live()
                .map(|job| (job.family, job.summary.created))
                .into_grouping_map()
                .min();
            store.jobs.remove_where(|job| {
                let may_be_relaunch = first_live
                    .get(&job.family)
                    .is_some_and(|first| job.summary.created > *first);
                !job.state().is_live() && now - job.confirmed_at > TIDY_EVERY && !may_be_relaunch
            });
        }
        store.buckets.retain(|_, bucket| {
            bucket.jobs.retain(|job| store.jobs.id(job).is_some());
            !bucket.jobs.is_empty()
        });
        self.scans.retain(|key, scan| {
            store
                .jobs
                .find(key)
                .is_some_and(|job| *job.phase() == scan.phase)
        });
        self.startup_scans.retain(|key, scan| {
            store
                .find(key)
                .is_some_and(|job| *job.phase() == scan.phase)
        });
        self.refuses_full_view
            .retain(|key| store.jobs.id(key).is_some());
        store.backoff.forget_old(now);
        store.observations.forget_old(now);
    }

    pub(crate) fn take_moved(&mut self) -> Vec<JobId> {
        self.store.jobs.take_moved()
    }

    pub(crate) fn mark_paused_here(&mut self, key: &JobKey, requested: Time) {
        if let Some(job) = self.store.jobs.edit(key) {
            job.facts_mut().of_phase.paused_here = Some(requested);
        }
    }

    pub(crate) fn mark_pause_failed(&mut self, key: &JobKey, now: Time) {
        self.store.observations.saw_pause_fail(key, now);
    }

    pub(crate) fn restore(&mut self, key: &str, record: Option<&str>) {
        self.store.observations.restore(key, record);
    }

    pub(crate) fn take_writes(&mut self) -> Vec<Write> {
        self.store.observations.take_writes()
    }
}

/// Whether the read is of something that timed out the last time.
fn may_hang(store: &Store, read: &Read) -> bool {
    store
        .backoff
        .failed_read(read)
        .is_some_and(|failed_read| failed_read.problem.fault == Fault::TimedOut)
}
