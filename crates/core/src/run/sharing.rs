//! Runs in browser storage, where a later page or another tab finds them.

use chrono::TimeDelta;

use super::{Activity, Run, RunId};
use crate::{
    Time,
    memory::{self, Write},
};

/// How long a page is believed to be still sending without a word. A hidden tab speaks once a minute.
const LEASE: TimeDelta = TimeDelta::seconds(100);

impl Run {
    /// Tells other tabs that this one is still sending, or notices that another no longer is.
    pub(super) fn keep_lease(&mut self, now: Time) {
        if !self.is_own {
            self.lease.take_if(|end| now > *end);
        } else if !self.is_sending() {
            self.needs_saving |= self.lease.take().is_some();
        } else if self.lease.is_none_or(|end| end - now < LEASE - LEASE / 4) {
            (self.lease, self.needs_saving) = (Some(now + LEASE), true);
        }
    }
}

impl Activity {
    /// The page is closing, so its runs become runs that nobody sends.
    pub fn leave(&mut self) {
        for run in self.runs.iter_mut().filter(|run| run.is_sending()) {
            (run.is_own, run.lease, run.needs_saving) = (false, None, true);
        }
    }

    /// Takes in a run that an earlier page or another tab stored.
    pub fn restore(&mut self, id: RunId, record: &str, now: Time) {
        let Some(mut stored) = memory::open::<Run>(record) else { return };
        let known = self.runs.iter_mut().find(|run| run.id == id);
        for (index, entry) in stored.entries.iter_mut().enumerate() {
            let was_sent = known.as_ref().and_then(|run| run.entries.get(index)?.sent);
            if let Some(sent) =
                entry.sent.filter(|sent| was_sent != Some(*sent) && known.as_ref().is_none_or(|run| !run.is_own))
            {
                self.quota.note(sent + TimeDelta::seconds(1), now);
            }
            entry.adopt(now);
        }
        let Some(run) = known else { return self.insert(Run { id, ..stored }) };
        if run.is_own {
            run.needs_saving |= run.lease.is_some() != stored.lease.is_some();
        } else {
            run.lease = stored.lease;
        }
        for (mine, theirs) in run.entries.iter_mut().zip(stored.entries) {
            run.needs_saving |= mine.revision > theirs.revision;
            if !run.is_own && theirs.revision > mine.revision {
                *mine = theirs;
            }
        }
    }

    pub fn drain_writes(&mut self, writes: &mut Vec<Write>) {
        writes.extend(self.deleted.drain(..).map(|id| Write { key: format!("run:{id}"), value: None }));
        for run in self.runs.iter_mut().filter(|run| run.needs_saving) {
            run.needs_saving = false;
            writes.push(memory::seal(format!("run:{}", run.id), run));
        }
    }
}
