//! What is due to be read, lane by lane.

use chrono::TimeDelta;

use super::{
    Coverage, Pace, Part, Read, Reader, Store, WantedBy, WantedRead, lanes::Lane, project::Project,
    wanted::Age,
};
use crate::{
    job::{Job, Kind, ProjectId, State, StateGroup, limits::View},
    known::{Fault, Known},
    sorting::InOrder,
    time::{Time, Timer},
};

/// What can change with no change of state, such as `pausable`, is read again at one call in this time.
pub(super) const RECHECK_GAP: TimeDelta = TimeDelta::seconds(5);
const OPEN_JOB_USAGE_EVERY: TimeDelta = TimeDelta::seconds(30);
const REQUESTED_STATE_EVERY: TimeDelta = TimeDelta::seconds(30);
/// For this long after a change of state, messages that explain it may still be published.
const LATE_MESSAGES: TimeDelta = TimeDelta::minutes(25);
/// So that a pause is told within a minute of its errors being published.
const LATE_MESSAGES_EVERY: TimeDelta = TimeDelta::seconds(40);
/// A job that failed longer ago than this is not part of what is going on.
pub(crate) const RECENT_FAILURE: TimeDelta = TimeDelta::days(1);

pub(super) struct Schedule<'a> {
    reader: &'a Reader,
    store: &'a Store,
    timer: &'a mut Timer,
    /// Something is wanted that must first wait out a failure.
    pub awaits_retry: bool,
    pub chosen_recheck: Option<Read>,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(reader: &'a Reader, timer: &'a mut Timer) -> Self {
        Self {
            reader,
            store: &reader.store,
            timer,
            awaits_retry: false,
            chosen_recheck: None,
        }
    }

    pub(super) fn all_lanes(&mut self) -> Vec<(Lane, Vec<Read>)> {
        let wanted = &self.reader.wanted;
        let open = self
            .open_job()
            .into_iter()
            .chain(wanted[WantedBy::Plan].iter().cloned());
        let bulk = wanted[WantedBy::Screen]
            .iter()
            .cloned()
            .chain(self.recent_failures());
        let paused = self
            .paused_jobs()
            .into_iter()
            .chain(wanted[WantedBy::Alerts].iter().cloned());
        let rows = self.rows_in_view();
        let mut routine = self.due(self.routine());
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
    pub(super) fn runs(&mut self) -> Vec<Read> {
        let wanted = self.reader.wanted[WantedBy::Runs].iter();
        let mut reads: Vec<Read> = wanted
            .filter(|want| self.is_unmet(want) && self.may_try(&want.read, false))
            .map(|want| want.read.clone())
            .collect();
        reads = reads
            .into_iter()
            .in_order_of(|read| self.store.read_at(read));
        reads
    }

    fn due(&mut self, wanted: impl IntoIterator<Item = WantedRead>) -> Vec<Read> {
        let may_give_up = self.reader.pace == Pace::Once;
        wanted
            .into_iter()
            .filter(|want| self.is_unmet(want) && self.may_try(&want.read, may_give_up))
            .map(|want| want.read)
            .collect()
    }

    fn is_unmet(&mut self, want: &WantedRead) -> bool {
        if let Read::Job(part, key) = &want.read {
            let finds_the_job = matches!(part, Part::Status | Part::Details);
            if !key.is_addressable() || (!finds_the_job && self.store.find(key).is_none()) {
                return false;
            }
        }
        match (want.age, self.store.read_at(&want.read)) {
            (Age::Since(time), read_at) => read_at < Some(time) && self.timer.wait_until(time),
            (_, None) => true,
            (Age::Any, Some(_)) => false,
            (Age::AtMost(age), Some(read_at)) => self.timer.wait_until(read_at + age),
        }
    }

    fn may_try(&mut self, read: &Read, may_give_up: bool) -> bool {
        let backoff = &self.store.backoff;
        let failed_read = backoff.failed_read(read);
        if self.reader.being_read.contains(read) || (may_give_up && backoff.is_hopeless(read)) {
            return false;
        }
        let is_due =
            failed_read.is_none_or(|failed_read| self.timer.wait_until(failed_read.retry_at));
        self.awaits_retry |= !is_due;
        is_due
    }

    /// The project that has waited longest comes first.
    fn lists(&mut self) -> Vec<Read> {
        let store = self.store;
        let pace = self.reader.pace;
        let mut due: Vec<(Time, Read)> = Vec::new();
        for project in store.projects.values() {
            let refresh = Read::Refresh(project.id.clone());
            let history = match store.backoff.failed_read(&refresh) {
                Some(_) => None,
                None => self.history_due(project),
            };
            let reads = [
                (
                    project.refresh_due(pace.refresh_interval(), self.reader.refresh_asked),
                    refresh,
                ),
                (history, Read::History(project.id.clone())),
            ];
            for (time, read) in reads {
                if let Some(time) = time.filter(|time| {
                    self.timer.wait_until(*time) && self.may_try(&read, pace == Pace::Once)
                }) {
                    due.push((
                        time.max(
                            store
                                .backoff
                                .failed_read(&read)
                                .map_or(time, |failed_read| failed_read.retry_at),
                        ),
                        read,
                    ));
                }
            }
        }
        due = due.into_iter().in_order_of(|(time, _)| *time);
        due.into_iter().map(|(_, read)| read).collect()
    }

    fn history_due(&self, project: &Project) -> Option<Time> {
        let store = self.store;
        let pace = self.reader.pace;
        let lacks_later_jobs = |job: &Job| {
            *job.key.project() == project.id && !project.reaches_back_to(job.summary.created)
        };
        let is_needed = || match store.coverage {
            _ if !store.paused_position.is_with_live() || !project.failed_regions().is_empty() => {
                true
            }
            Coverage::AllJobs => true,
            Coverage::PausedJobsAndRelaunches => store.jobs.paused().any(lacks_later_jobs),
            Coverage::PausedJobs => false,
        };
        let wants_ended_jobs = store.coverage == Coverage::AllJobs && pace == Pace::Foreground;
        match project.owed_history_due() {
            Some(due) if is_needed() => Some(due),
            _ if pace == Pace::Once => None,
            _ => project.audit_due(store.paused_position, wants_ended_jobs),
        }
    }

    /// A project whose list fails is not asked about each of its jobs as well.
    fn live_jobs(&self) -> impl Iterator<Item = &'a Job> + Clone + use<'a> {
        let store = self.store;
        let is_failing = |id: &&ProjectId| {
            store
                .backoff
                .failed_read(&Read::Refresh((*id).clone()))
                .is_some_and(|failed_read| failed_read.problem.fault != Fault::TimedOut)
        };
        let failing: Vec<_> = store.projects.keys().filter(is_failing).collect();
        store
            .jobs
            .live()
            .filter(move |job| !failing.contains(&job.key.project()))
    }

    fn paused_jobs(&self) -> Vec<WantedRead> {
        let mut wanted = Vec::new();
        for job in self.live_jobs() {
            if job.is_in_doubt() {
                wanted.push(WantedRead::new(Part::Status, &job.key));
            }
            if job.state().group() == StateGroup::Paused {
                wanted.extend(Store::deadline_reads(job));
                if job
                    .phase_facts()
                    .is_none_or(|facts| !facts.diagnosis.is_known())
                {
                    wanted.push(WantedRead::new(Part::Cause, &job.key));
                }
            }
        }
        wanted
    }

    fn routine(&self) -> Vec<WantedRead> {
        let store = self.store;
        let mut wanted = Vec::new();
        for job in self.live_jobs() {
            if job.state().group() == StateGroup::Paused && job.diagnosis().is_known() {
                wanted.push(self.cause(job));
            }
            if *job.state() == State::Paused && store.coverage != Coverage::PausedJobs {
                wanted.extend(store.relaunch_reads(job));
            }
            if store.coverage == Coverage::AllJobs {
                wanted.extend(basics(job, store));
            }
            if job.requested().is_some() && self.reader.pace != Pace::Once {
                wanted.push(WantedRead::new(Part::Status, &job.key).every(REQUESTED_STATE_EVERY));
            }
        }
        wanted
    }

    /// Messages that leave any doubt are read again, at ever longer intervals, while more may be published.
    fn cause(&self, job: &Job) -> WantedRead {
        let want = WantedRead::new(Part::Cause, &job.key);
        let Some(Known::AsOf(read, diagnosis)) = job.phase_facts().map(|facts| &facts.diagnosis)
        else {
            return want;
        };
        let is_settled = diagnosis
            .failure()
            .is_some_and(|failure| failure.is_confirmed);
        match job
            .phase()
            .since
            .map(|since| self.timer.to_service(*read) - since)
        {
            Some(age) if !is_settled && age < LATE_MESSAGES && self.reader.pace != Pace::Once => {
                want.every(age.clamp(TimeDelta::seconds(10), LATE_MESSAGES_EVERY))
            }
            _ => want,
        }
    }

    fn recent_failures(&self) -> Vec<WantedRead> {
        if self.store.coverage != Coverage::AllJobs {
            return Vec::new();
        }
        let since = Some(self.timer.service_now() - RECENT_FAILURE);
        let recent = self
            .store
            .jobs
            .failed()
            .take_while(|job| job.phase().since > since);
        recent.map(|job| self.cause(job)).collect()
    }

    fn rows(&self) -> impl Iterator<Item = &'a Job> + use<'a> {
        let store = self.store;
        self.reader
            .rows_in_view
            .iter()
            .filter_map(|key| store.find(key))
    }

    fn rows_in_view(&self) -> Vec<WantedRead> {
        let mut wanted: Vec<WantedRead> = self
            .rows()
            .filter(|job| job.state().is_live())
            .filter_map(|job| basics(job, self.store))
            .collect();
        for job in self.rows() {
            match job.state() {
                State::Failed => wanted.push(self.cause(job)),
                State::Paused if job.details().is_known() => {
                    wanted.push(
                        WantedRead::new(Part::Status, &job.key).since(self.reader.refresh_asked),
                    );
                }
                State::Running => {
                    wanted.extend([
                        WantedRead::new(Part::Usage, &job.key),
                        WantedRead::new(Part::Stages, &job.key).since(self.reader.refresh_asked),
                    ]);
                }
                _ => {}
            }
        }
        wanted
    }

    /// The one read that is most overdue, among those that only keep facts from going stale.
    fn recheck(&mut self) -> Option<Read> {
        let is_wanted =
            self.reader.pace == Pace::Foreground && self.store.coverage == Coverage::AllJobs;
        if !is_wanted || !self.timer.wait_until(self.reader.next_recheck) {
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
            (self.store.backoff.failed_read(&read).is_none()
                && !self.reader.being_read.contains(&read))
            .then_some((time, read))
        });
        due.min_by_key(|(time, _)| *time)
            .filter(|(time, _)| self.timer.wait_until(*time))
            .map(|(_, read)| read)
    }

    fn open_job(&self) -> Vec<WantedRead> {
        let Some(open) = self.store.open_job() else {
            return Vec::new();
        };
        let want = |part| WantedRead::new(part, &open.key);
        let Some(job) = self.store.find(&open.key) else {
            return vec![want(Part::Details)];
        };
        let mut wanted: Vec<WantedRead> = Store::deadline_reads(job).collect();
        if matches!(job.state(), State::Paused | State::Pausing | State::Failed) {
            wanted.push(self.cause(job));
        }
        wanted.extend([
            want(Part::Stages),
            want(Part::Messages).since(open.phase_seen),
            want(Part::Usage),
        ]);
        wanted.extend(job.stages_done().map(|_| want(Part::StageSteps)));
        if *job.state() == State::Paused {
            wanted.extend(self.store.relaunch_reads(job));
        }
        // An ended job no longer changes, once its last messages are out.
        let may_change = job.state().is_live()
            || job.phase().since > Some(self.timer.service_now() - LATE_MESSAGES);
        if may_change && let Some(interval) = self.reader.pace.refresh_interval() {
            for (part, interval) in [
                (Part::Stages, interval),
                (Part::Messages, interval),
                (Part::Usage, interval.max(OPEN_JOB_USAGE_EVERY)),
            ] {
                wanted.extend([
                    want(part).every(interval),
                    want(part).since(self.reader.refresh_asked),
                ]);
            }
        }
        wanted
    }
}

/// What a live job's buttons depend on.
fn basics(job: &Job, store: &Store) -> Option<WantedRead> {
    let want = |part| WantedRead::new(part, &job.key);
    if job.details().value().is_none() {
        return Some(want(Part::Details));
    }
    if *job.state() != State::Running {
        return None;
    }
    // `pausable` holds for one stay in the state, and only the full view is sure to have it.
    let has_verdict = job
        .phase_facts()
        .is_some_and(|facts| facts.has_read_details);
    if !has_verdict && !store.observations.remembered(&job.key).sends_pausable[View::Plain] {
        return Some(want(Part::Details).since(job.confirmed_at));
    }
    (!job.status().is_known()).then(|| want(Part::Status))
}
