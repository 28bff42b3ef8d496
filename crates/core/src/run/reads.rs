//! The reads that sending and following runs takes.

use chrono::TimeDelta;

use super::{
    Entry, Outcome, Run,
    entry::{Step, Workers},
};
use crate::{
    job::Action,
    read::{Part, Store, WantedRead},
    time::Time,
};

/// Each job that is followed is read every second, but all of them together no more often than this.
const READS_PER_SECOND: i32 = 25;
/// However many there are, no job is left unread for so long that its pause could be another's.
const SLOWEST_PACE: TimeDelta = TimeDelta::seconds(60);

pub(super) fn wanted(runs: &[&Run], store: &Store, now: Time) -> Vec<WantedRead> {
    let entries = runs.iter().flat_map(|run| &run.entries);
    let followed = entries
        .filter(|entry| entry.sent().is_some() && !entry.is_settled())
        .count() as i32;
    let pace = TimeDelta::seconds(1) * followed.max(READS_PER_SECOND) / READS_PER_SECOND;
    let mut reads = Vec::new();
    for run in runs {
        let guards_the_rest = run.has_waiting();
        for entry in &run.entries {
            match entry.sent() {
                _ if entry.has_ended() => {}
                None => before_sending(run, entry, store, &mut reads),
                Some(sent) => {
                    let following = Following {
                        pace,
                        age: now - sent,
                        watch: run.watch(),
                        guards_the_rest,
                    };
                    following.add_reads(entry, store, &mut reads);
                }
            }
        }
    }
    reads
}

fn before_sending(run: &Run, entry: &Entry, store: &Store, reads: &mut Vec<WantedRead>) {
    let read = |part| WantedRead::new(part, &entry.job);
    reads.push(read(Part::Details));
    let Some(job) = store.find(&entry.job) else {
        return;
    };
    match entry.step {
        Step::Reading { since, .. } => reads.push(read(Part::Status).since(since)),
        _ if job.requested().is_some() => {
            reads.push(read(Part::Status).every(TimeDelta::seconds(10)))
        }
        _ if job.details().is_known() && !job.status().is_known() => reads.push(read(Part::Status)),
        _ => {}
    }
    if run.action == Action::Resume {
        reads.extend([read(Part::Cause), read(Part::Usage)]);
        reads.extend(store.relaunch_reads(job));
    }
}

struct Following {
    pace: TimeDelta,
    /// Since the update left.
    age: TimeDelta,
    watch: TimeDelta,
    guards_the_rest: bool,
}

impl Following {
    fn add_reads(&self, entry: &Entry, store: &Store, reads: &mut Vec<WantedRead>) {
        let read = |part| WantedRead::new(part, &entry.job);
        let every = |part, paces: i32| read(part).every((self.pace * paces).min(SLOWEST_PACE));
        let is_recent = self.age < TimeDelta::minutes(5);
        let is_listed = store.has_refreshed(entry.job.project());
        match &entry.step {
            Step::InDoubt { check_at, .. } => {
                reads.extend([every(Part::Status, 1), read(Part::Status).since(*check_at)])
            }
            Step::Accepted { .. } => reads.push(every(Part::Status, if is_recent { 1 } else { 5 })),
            Step::Running(start) => {
                let is_awaited = start.workers == Workers::Awaited;
                if is_awaited {
                    let paces = if self.age < TimeDelta::seconds(30) {
                        1
                    } else {
                        5
                    };
                    reads.extend([
                        every(Part::Status, paces),
                        every(Part::Usage, paces),
                        every(Part::Startup, 5),
                    ]);
                } else if start.workers != Workers::Seen {
                    reads.extend([every(Part::Usage, 30), every(Part::Startup, 30)]);
                } else if self.guards_the_rest && !start.has_passed_watch {
                    reads.extend([every(Part::Status, 10), every(Part::Startup, 10)]);
                }
                if !start.has_passed_watch
                    && (self.guards_the_rest || start.workers != Workers::Seen)
                {
                    reads.extend(
                        [Part::Status, Part::Usage, Part::Startup]
                            .map(|part| read(part).since(start.since + self.watch)),
                    );
                }
            }
            Step::Watched { so_far, .. }
                if matches!(so_far.outcome, Outcome::Failed | Outcome::PausedAgain) =>
            {
                reads.push(read(Part::Cause));
            }
            _ => {}
        }
        if !is_listed && entry.is_settled() {
            reads.push(every(Part::Status, 30));
        }
    }
}
