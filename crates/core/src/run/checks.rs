//! What must hold before an update goes. Every check is made anew at each poll, whoever holds the run.

use chrono::TimeDelta;

use super::{Chosen, Entry, Reason, claim::Ownership};
use crate::{
    job::{Action, Blocked, Job},
    known::Known,
    read::{Relaunch, Store},
    time::Time,
};

/// For what can't be undone, the job's last read may be no older than this.
const FRESH_FOR_FINAL: TimeDelta = TimeDelta::seconds(1);
const FRESH: TimeDelta = TimeDelta::seconds(3);
/// If the job itself can't be read, a pause or a resume goes by a list that is no older than this.
const FRESH_LIST: TimeDelta = TimeDelta::seconds(20);
/// How long a job that can't be read is waited for.
pub(super) const WAIT_FOR_READ: TimeDelta = TimeDelta::minutes(2);
const WAIT_FOR_LATER_JOBS: TimeDelta = TimeDelta::minutes(5);
/// A queued Flex Template job shows its options only once it has been built.
const WAIT_FOR_LAUNCH: TimeDelta = TimeDelta::minutes(30);

pub(super) enum Clearance {
    Clear,
    /// Someone's resume shows on the job, and will either take effect or prove to be an old one.
    AwaitsResume,
    /// It is waited for that long.
    Unclear(Reason, TimeDelta),
    Skip(Reason),
}

impl Chosen {
    /// Whether the action still applies to the job as it is now.
    pub(super) fn judge(&self, action: Action, job: &Job) -> Ownership {
        let is_same_stay = match self {
            Self::In(phase) => action.still_applies(phase, job.phase()),
            Self::AsOf(time) => job.phase().since.is_some_and(|since| since <= *time),
            Self::ByClaim(claim) => return claim.judge(job),
        };
        if is_same_stay {
            Ownership::Ours
        } else {
            Ownership::Other(Blocked::Changed)
        }
    }

    /// Whether only the job's messages can tell, and they are still to come.
    pub(super) fn awaits_messages(&self, job: &Job) -> bool {
        matches!(self, Self::ByClaim(claim) if claim.paused_at.is_none())
            && job.diagnosis().is_unread()
    }
}

impl Entry {
    /// A list from before `listed_since` does not rule a relaunch out.
    pub(super) fn clearance(&self, action: Action, store: &Store, listed_since: Time) -> Clearance {
        let unreadable = |problem: Option<&_>| {
            Clearance::Unclear(Reason::Unreadable(problem.cloned()), WAIT_FOR_READ)
        };
        let job = match store.known(&self.job) {
            Known::AsOf(_, job) => job,
            Known::Unread => return unreadable(None),
            Known::Failed(problem) => return unreadable(Some(&problem)),
        };
        if self.chosen.awaits_messages(job) {
            return unreadable(None);
        }
        let skip = match self.chosen.judge(action, job) {
            Ownership::Ours => None,
            Ownership::Other(Blocked::Changed) => Some(Reason::ChangedTo(job.state().clone())),
            Ownership::Other(blocked) => Some(Reason::Blocked(blocked)),
            Ownership::Undecided(why) => Some(Reason::PauseUndecided(why)),
        };
        if let Some(reason) = skip {
            return Clearance::Skip(reason);
        }
        match store.check(action, job) {
            Ok(()) if action == Action::Resume && !self.accepts_relaunch => {
                relaunch_clearance(job, store, listed_since)
            }
            Ok(()) => Clearance::Clear,
            Err(Blocked::LimitsUnread) => unreadable(job.details().problem().map(AsRef::as_ref)),
            Err(Blocked::Requested(Action::Resume)) if action == Action::Resume => {
                Clearance::AwaitsResume
            }
            Err(blocked) => Clearance::Skip(Reason::Blocked(blocked)),
        }
    }
}

fn relaunch_clearance(job: &Job, store: &Store, listed_since: Time) -> Clearance {
    match store.relaunch_as_of(listed_since, job) {
        Known::AsOf(_, found @ Relaunch::Probable(_)) => Clearance::Skip(Reason::Relaunched(found)),
        // No wait will tell more, so it is left for a person to retry.
        Known::AsOf(_, found @ Relaunch::Possible(_)) => {
            Clearance::Unclear(Reason::Relaunched(found), TimeDelta::zero())
        }
        Known::AsOf(..) => Clearance::Clear,
        Known::Unread => Clearance::Unclear(Reason::RelaunchUnknown(None), WAIT_FOR_LAUNCH),
        Known::Failed(problem) => Clearance::Unclear(
            Reason::RelaunchUnknown(Some((*problem).clone())),
            WAIT_FOR_LATER_JOBS,
        ),
    }
}

/// Whether the job was read lately enough for its update to go. `turn` is when its turn came.
pub(super) fn is_fresh(
    action: Action,
    job: &Job,
    turn: Option<Time>,
    can_be_read: bool,
    now: Time,
) -> bool {
    if job.is_in_doubt() {
        return false;
    }
    if !can_be_read && !action.is_final() && now - job.confirmed_at <= FRESH_LIST {
        return true;
    }
    let Known::AsOf(asked, status) = job.status() else {
        return false;
    };
    let is_for_this_update = turn.is_some_and(|turn| *asked >= turn);
    match (action.is_final(), is_for_this_update) {
        (true, true) => now - status.answered <= FRESH_FOR_FINAL,
        (true, false) => false,
        (false, true) => now - status.answered <= FRESH,
        (false, false) => now - *asked <= FRESH,
    }
}
