//! What is due to be read, lane by lane.

use chrono::TimeDelta;

use super::{
    Coverage, Need, Pace, Part, Read, Reader, Store, Wish, lanes::Lane, project::Project, wish::Age,
};
use crate::{
    job::{Job, Kind, State, StateGroup, limits::View},
    time::{Clock, Time},
};

/// What can change with no change of state, such as `pausable`, is read again at one call in this time.
pub(super) const RECHECK_GAP: TimeDelta = TimeDelta::seconds(5);
const OPEN_JOB_USAGE_EVERY: TimeDelta = TimeDelta::seconds(30);
const REQUESTED_STATE_EVERY: TimeDelta = TimeDelta::seconds(30);
/// For this long after a change of state, messages that explain it may still be published.
const LATE_MESSAGES: TimeDelta = TimeDelta::minutes(10);
/// A job that failed longer ago than this is not part of what is going on.
pub const RECENT_FAILURE: TimeDelta = TimeDelta::days(1);

pub(super) struct Survey<'a> {
    reader: &'a Reader,
    store: &'a Store,
    clock: &'a Clock,
    /// Something is wanted that must first wait out a failure.
    pub awaits_retry: bool,
    pub chosen_recheck: Option<Read>,
}

impl<'a> Survey<'a> {
    pub fn new(reader: &'a Reader, clock: &'a Clock) -> Self {
        Self {
            reader,
            store: &reader.store,
            clock,
            awaits_retry: false,
            chosen_recheck: None,
        }
    }

    pub fn all_lanes(&mut self) -> Vec<(Lane, Vec<Read>)> {
        let wishes = &self.reader.wishes;
        let open = self
            .open_job()
            .into_iter()
            .chain(wishes[Need::Plan].iter().cloned());
        let bulk = wishes[Need::Search]
            .iter()
            .chain(&wishes[Need::Pipelines])
            .cloned()
            .chain(self.recent_failures());
        let (paused, rows, routine) = (self.paused_jobs(), self.rows_in_view(), self.routine());
        let mut routine = self.due(routine);
        self.chosen_recheck = self.recheck();
        routine.extend(self.chosen_recheck.clone());
        vec![
            (Lane::Runs, self.runs()),
            (Lane::Open, self.due(open)),
            (Lane::Paused, self.due(paused)),
            (Lane::RowsInView, self.due(rows)),
            (Lane::Lists, self.lists()),
            (Lane::Routine, routine),
            (Lane::Bulk, self.due(bulk)),
        ]
    }

    /// The longest unread first, so that on a slow line the end of a large run is not starved. These are never
    /// given up: the run decides how long it waits.
    pub fn runs(&mut self) -> Vec<Read> {
        let wishes = self.reader.wishes[Need::Runs].iter();
        let mut reads: Vec<Read> = wishes
            .filter(|wish| self.is_unmet(wish) && self.may_try(&wish.read, false))
            .map(|wish| wish.read.clone())
            .collect();
        reads.sort_by_cached_key(|read| self.store.read_at(read));
        reads
    }

    fn due(&mut self, wishes: impl IntoIterator<Item = Wish>) -> Vec<Read> {
        let may_give_up = self.reader.pace == Pace::Once;
        wishes
            .into_iter()
            .filter(|wish| self.is_unmet(wish) && self.may_try(&wish.read, may_give_up))
            .map(|wish| wish.read)
            .collect()
    }

    fn is_unmet(&self, wish: &Wish) -> bool {
        if let Read::Job(part, key) = &wish.read {
            let finds_the_job = matches!(part, Part::Status | Part::Details);
            if !key.is_addressable() || (!finds_the_job && self.store.find(key).is_none()) {
                return false;
            }
        }
        match (wish.age, self.store.read_at(&wish.read)) {
            (Age::Since(time), read_at) => read_at < Some(time) && self.clock.has_reached(time),
            (_, None) => true,
            (Age::Any, Some(_)) => false,
            (Age::AtMost(age), Some(read_at)) => self.clock.has_reached(read_at + age),
        }
    }

    fn may_try(&mut self, read: &Read, may_give_up: bool) -> bool {
        let backoff = &self.store.backoff;
        let setback = backoff.setback(read);
        if self.reader.being_read.contains(read) || (may_give_up && backoff.is_hopeless(read)) {
            return false;
        }
        let is_due = setback.is_none_or(|setback| self.clock.has_reached(setback.retry_at));
        self.awaits_retry |= !is_due;
        is_due
    }

    /// The project that has waited longest comes first.
    fn lists(&mut self) -> Vec<Read> {
        let (store, pace) = (self.store, self.reader.pace);
        let mut due: Vec<(Time, Read)> = Vec::new();
        for project in store.projects.values() {
            let refresh = Read::Refresh(project.id.clone());
            let history = self
                .history_due(project)
                .filter(|_| store.backoff.setback(&refresh).is_none());
            let reads = [
                (
                    project.refresh_due(pace.refresh_interval(), self.reader.refresh_asked),
                    refresh,
                ),
                (history, Read::History(project.id.clone())),
            ];
            for (time, read) in reads {
                if let Some(time) = time.filter(|time| {
                    self.clock.has_reached(*time) && self.may_try(&read, pace == Pace::Once)
                }) {
                    due.push((
                        time.max(
                            store
                                .backoff
                                .setback(&read)
                                .map_or(time, |setback| setback.retry_at),
                        ),
                        read,
                    ));
                }
            }
        }
        due.sort_by_key(|(time, _)| *time);
        due.into_iter().map(|(_, read)| read).collect()
    }

    fn history_due(&self, project: &Project) -> Option<Time> {
        let (store, pace) = (self.store, self.reader.pace);
        let lacks_later_jobs = |job: &Job| {
            *job.key.project() == project.id && !project.reaches_back_to(job.summary.created)
        };
        let is_needed = || match store.coverage {
            _ if !store.paused_order.is_with_live() || !project.failed_regions().is_empty() => true,
            Coverage::AllJobs => true,
            Coverage::PausedJobsAndRelaunches => store.jobs.paused().any(lacks_later_jobs),
            Coverage::PausedJobs => false,
        };
        let wants_ended_jobs = store.coverage == Coverage::AllJobs && pace == Pace::Foreground;
        let audit = || {
            project
                .audit_due(store.paused_order, wants_ended_jobs)
                .filter(|_| pace != Pace::Once)
        };
        project
            .owed_history_due()
            .filter(|_| is_needed())
            .or_else(audit)
    }

    /// A project whose list fails is not asked about each of its jobs as well.
    fn live_jobs(&self) -> impl Iterator<Item = &'a Job> + Clone + use<'a> {
        let store = self.store;
        let is_failing = |id: &&crate::job::ProjectId| {
            store
                .backoff
                .setback(&Read::Refresh((*id).clone()))
                .is_some_and(|setback| setback.problem.fault != crate::api::Fault::TimedOut)
        };
        let failing: Vec<_> = store.projects.keys().filter(is_failing).collect();
        store
            .jobs
            .live()
            .filter(move |job| !failing.contains(&job.key.project()))
    }

    fn paused_jobs(&self) -> Vec<Wish> {
        let mut wishes = Vec::new();
        for job in self.live_jobs() {
            if job.is_in_doubt() {
                wishes.push(Wish::new(Part::Status, &job.key));
            }
            if job.state().group() == StateGroup::Paused {
                wishes.extend(Store::deadline_wishes(job));
                wishes.extend(
                    job.phase_facts()
                        .is_none_or(|facts| facts.diagnosis.is_none())
                        .then(|| Wish::new(Part::Cause, &job.key)),
                );
            }
        }
        wishes
    }

    fn routine(&self) -> Vec<Wish> {
        let (store, mut wishes) = (self.store, Vec::new());
        for job in self.live_jobs() {
            if job.state().group() == StateGroup::Paused {
                wishes.extend(job.diagnosis().map(|_| self.cause(job)));
            }
            if *job.state() == State::Paused && store.coverage != Coverage::PausedJobs {
                wishes.extend(store.relaunch_wishes(job));
            }
            if store.coverage == Coverage::AllJobs {
                wishes.extend(basics(job, store));
            }
            if job.requested().is_some() && self.reader.pace != Pace::Once {
                wishes.push(Wish::new(Part::Status, &job.key).every(REQUESTED_STATE_EVERY));
            }
        }
        wishes
    }

    /// Messages that leave any doubt are read again, at ever longer intervals, while more may be published.
    fn cause(&self, job: &Job) -> Wish {
        let wish = Wish::new(Part::Cause, &job.key);
        let diagnosis = job.phase_facts().and_then(|facts| facts.diagnosis.as_ref());
        let doubtful = diagnosis.filter(|diagnosis| {
            diagnosis
                .value
                .failure()
                .is_none_or(|failure| !failure.is_confirmed)
        });
        match doubtful
            .zip(job.phase().since)
            .map(|(diagnosis, since)| self.clock.to_service(diagnosis.sent) - since)
        {
            Some(age) if age < LATE_MESSAGES && self.reader.pace != Pace::Once => {
                wish.every(age.max(TimeDelta::seconds(10)))
            }
            _ => wish,
        }
    }

    fn recent_failures(&self) -> Vec<Wish> {
        let since = Some(self.clock.service_now() - RECENT_FAILURE)
            .filter(|_| self.store.coverage == Coverage::AllJobs);
        let recent = self
            .store
            .jobs
            .failed()
            .take_while(|job| since.is_some() && job.phase().since > since);
        recent.map(|job| self.cause(job)).collect()
    }

    fn rows(&self) -> impl Iterator<Item = &'a Job> + use<'a> {
        let store = self.store;
        self.reader
            .rows_in_view
            .iter()
            .filter_map(|key| store.find(key))
    }

    fn rows_in_view(&self) -> Vec<Wish> {
        let mut wishes: Vec<Wish> = self
            .rows()
            .filter(|job| job.state().is_live())
            .filter_map(|job| basics(job, self.store))
            .collect();
        for job in self.rows() {
            match job.state() {
                State::Failed => wishes.push(self.cause(job)),
                State::Paused => {
                    wishes.extend(job.details().map(|_| {
                        Wish::new(Part::Status, &job.key).since(self.reader.refresh_asked)
                    }))
                }
                State::Running => {
                    wishes.extend([
                        Wish::new(Part::Usage, &job.key),
                        Wish::new(Part::Stages, &job.key).since(self.reader.refresh_asked),
                    ]);
                }
                _ => {}
            }
        }
        wishes
    }

    /// The one read that is most overdue, among those that only keep facts from going stale.
    fn recheck(&mut self) -> Option<Read> {
        let is_wanted =
            self.reader.pace == Pace::Foreground && self.store.coverage == Coverage::AllJobs;
        if !is_wanted || !self.clock.has_reached(self.reader.next_recheck) {
            return None;
        }
        let in_view = self.rows().flat_map(|job| match job.state() {
            State::Running => vec![(Part::Stages, job, 30), (Part::Usage, job, 300)],
            State::Paused => vec![(Part::Status, job, 60)],
            _ => Vec::new(),
        });
        let others = self
            .live_jobs()
            .filter(|job| job.summary.kind == Some(Kind::Batch))
            .map(|job| (Part::Status, job, 600));
        let due = in_view.chain(others).filter_map(|(part, job, seconds)| {
            let read = Read::Job(part, job.key.clone());
            let time = self.store.read_at(&read)? + TimeDelta::seconds(seconds);
            (self.store.backoff.setback(&read).is_none() && !self.reader.being_read.contains(&read))
                .then_some((time, read))
        });
        due.min_by_key(|(time, _)| *time)
            .filter(|(time, _)| self.clock.has_reached(*time))
            .map(|(_, read)| read)
    }

    fn open_job(&self) -> Vec<Wish> {
        let Some(open) = self.store.open_job() else {
            return Vec::new();
        };
        let wish = |part| Wish::new(part, &open.key);
        let Some(job) = self.store.find(&open.key) else {
            return vec![wish(Part::Details)];
        };
        let mut wishes: Vec<Wish> = Store::deadline_wishes(job).collect();
        if matches!(job.state(), State::Paused | State::Pausing | State::Failed) {
            wishes.push(self.cause(job));
        }
        wishes.extend([
            wish(Part::Stages),
            wish(Part::Messages).since(open.phase_seen),
            wish(Part::Usage),
        ]);
        wishes.extend(job.stages_done().map(|_| wish(Part::StageSteps)));
        if *job.state() == State::Paused {
            wishes.extend(self.store.relaunch_wishes(job));
        }
        // An ended job no longer changes, once its last messages are out.
        let may_change = job.state().is_live()
            || job.phase().since > Some(self.clock.service_now() - LATE_MESSAGES);
        if let Some(interval) = self.reader.pace.refresh_interval().filter(|_| may_change) {
            for (part, interval) in [
                (Part::Stages, interval),
                (Part::Messages, interval),
                (Part::Usage, interval.max(OPEN_JOB_USAGE_EVERY)),
            ] {
                wishes.extend([
                    wish(part).every(interval),
                    wish(part).since(self.reader.refresh_asked),
                ]);
            }
        }
        wishes
    }
}

/// What a live job's buttons depend on.
fn basics(job: &Job, store: &Store) -> Option<Wish> {
    let wish = |part| Wish::new(part, &job.key);
    if job.details().is_none() {
        return Some(wish(Part::Details));
    }
    if *job.state() != State::Running {
        return None;
    }
    // `pausable` holds for one stay in the state, and only the full view is sure to have it.
    let has_verdict = job.phase_facts().is_some_and(|facts| facts.has_read_details);
    if !has_verdict && !store.notes.remembered(&job.key).sends_pausable[View::Plain] {
        return Some(wish(Part::Details).since(job.confirmed_at));
    }
    job.status().is_none().then(|| wish(Part::Status))
}
