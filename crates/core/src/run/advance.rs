//! The state machine of an entry. A 200 is not the outcome: only the job's state is.

use chrono::TimeDelta;

use super::{
    Chosen, Ending, Entry, Outcome, Reason,
    checks::{Clearance, WAIT_FOR_READ},
    entry::Attempts,
    entry::{Start, Step, Workers},
};
use crate::{
    job::{Action, Job, RESUME_SHOWS_WITHIN, State},
    known::{Fault, Problem},
    read::{Part, Store, TOO_SHORT_TO_RESUME},
    time::{Time, Timer},
};

/// How often an update whose reply is lost is sent in all.
const MAX_ATTEMPTS: u8 = 3;
/// Time for an update whose reply was lost to show on the job.
const TIME_TO_SHOW: TimeDelta = TimeDelta::seconds(3);
/// How long a job may show no sign of an accepted update before that is reported.
const WAIT_FOR_SIGN: TimeDelta = TimeDelta::seconds(60);
const WAIT_FOR_RESUME: TimeDelta = TimeDelta::minutes(10);
const WAIT_WHILE_REQUESTED: TimeDelta = TimeDelta::minutes(30);
/// For this long an outcome that is still open is kept up to date.
const WATCH_OPEN_OUTCOME: TimeDelta = TimeDelta::days(1);
/// A resumed job that has workers is watched for this long, and a stale read is put right within it.
const WATCH_AFTERWARDS: TimeDelta = TimeDelta::minutes(15);
/// A job that gets no machines may fail only after an hour.
const WATCH_WITHOUT_WORKERS: TimeDelta = TimeDelta::hours(2);
/// In vCPU hours, and under a vCPU second. A stored figure may come back a rounding error smaller.
const LEAST_GROWTH: f64 = 1e-4;

pub(super) enum Event {
    /// Time has passed, or something was read.
    Poll,
    /// The same, for an entry that is unsent.
    Checked(Clearance),
    /// Nothing more is to be sent or learned for it.
    End(Outcome, Reason),
    Hold(Reason),
    LastSafeMoment,
    TurnCame,
    TurnPassed,
    Sent,
    Replied(Result<(), Problem>),
    /// Whoever sent its update has gone.
    Orphaned,
}

/// What an entry needs to know of its run and the world.
pub(super) struct Context<'a> {
    pub action: Action,
    pub watch: TimeDelta,
    pub may_send_again: bool,
    /// Other entries of the run wait on how this one fares.
    pub guards_the_rest: bool,
    pub service_shows_workers: bool,
    /// Since when this console has held the run with no break. Waits for a read count from then.
    pub holding_since: Time,
    pub store: &'a Store,
    pub timer: &'a mut Timer,
}

/// Moves the entry on, and tells whether it changed. One that has ended stays ended.
pub(super) fn advance(entry: &mut Entry, event: Event, cx: &mut Context) -> bool {
    let now = cx.timer.now();
    let job = cx.store.find(&entry.job);
    let next = match (entry.step.clone(), event) {
        (Step::Ended { .. }, _) => None,

        // What changed the job may have been the update whose reply was lost.
        (_, Event::End(_, reason) | Event::Checked(Clearance::Skip(reason)))
            if let Some(sent) = entry.lost_update() =>
        {
            Some(Step::Watched {
                sent,
                so_far: Outcome::NotKnownToBeSent.because(reason),
            })
        }
        (Step::Held(reason), Event::End(..)) => Some(Step::unsent(Outcome::HeldBack, reason)),
        (Step::Waiting { .. } | Step::Reading { .. }, Event::End(outcome, reason)) => {
            Some(Step::unsent(outcome, reason))
        }
        (
            Step::Waiting { .. } | Step::Reading { .. } | Step::Held(_),
            Event::Checked(Clearance::Skip(reason)),
        ) => Some(Step::unsent(Outcome::Skipped, reason)),
        (
            Step::Waiting {
                attempts,
                unclear_since,
            },
            Event::Checked(Clearance::Unclear(reason, limit)),
        ) => {
            let since = unclear_since.unwrap_or(now).max(cx.holding_since);
            Some(match reason {
                _ if !cx.timer.wait_until(since + limit) => Step::Waiting {
                    attempts,
                    unclear_since: Some(since),
                },
                Reason::RelaunchUnknown(_) => Step::Held(reason),
                _ => Step::unsent(Outcome::NotSent, reason),
            })
        }
        (Step::Waiting { attempts, .. }, Event::Checked(_))
        | (
            Step::Reading { attempts, .. },
            Event::TurnPassed | Event::Checked(Clearance::Unclear(..) | Clearance::AwaitsResume),
        ) => Some(Step::Waiting {
            attempts,
            unclear_since: None,
        }),
        (Step::Waiting { .. } | Step::Reading { .. }, Event::Hold(reason)) => {
            Some(Step::Held(reason))
        }
        (Step::Held(_), Event::LastSafeMoment) => Some(Step::NEW),
        (Step::Waiting { attempts, .. }, Event::TurnCame) => Some(Step::Reading {
            attempts,
            since: now,
        }),
        (Step::Reading { attempts, since }, Event::TurnCame) => {
            Some(read_again(entry, attempts, since, cx))
        }
        (Step::Waiting { attempts, .. } | Step::Reading { attempts, .. }, Event::Sent) => {
            if let Some(job) = job {
                entry.chosen = Chosen::In(job.phase().clone());
            }
            Some(Step::Sending {
                attempts: Attempts {
                    count: attempts.count + 1,
                    ..attempts
                },
                sent: now,
            })
        }

        (Step::Sending { attempts, sent }, Event::Replied(result)) => {
            Some(after_reply(attempts, sent, result, cx))
        }
        (Step::Sending { attempts, sent }, Event::Orphaned) => {
            Some(in_doubt(attempts, sent, Reason::NoReply, cx))
        }
        (
            Step::InDoubt { sent, .. } | Step::Accepted { sent } | Step::Watched { sent, .. },
            Event::Poll,
        ) => follow(entry, sent, job, cx),
        (Step::Running(start), Event::Poll) => follow(entry, start.sent, job, cx),

        (Step::Watched { sent, so_far }, Event::End(..)) => Some(Step::Ended {
            sent: Some(sent),
            ending: so_far,
        }),
        (Step::Running(start), Event::End(..)) => Some(end_of(start)),
        _ => None,
    };
    match next {
        Some(step) if step != entry.step => {
            entry.step = step;
            true
        }
        _ => false,
    }
}

/// The last read did not come, or has grown old while the update waited for a connection.
fn read_again(entry: &Entry, attempts: Attempts, since: Time, cx: &mut Context) -> Step {
    let was_read = cx
        .store
        .find(&entry.job)
        .is_some_and(|job| job.was_read_since(since) && !job.is_in_doubt());
    if was_read || since < cx.holding_since {
        Step::Reading {
            attempts,
            since: cx.timer.now(),
        }
    } else if cx.timer.wait_until(since + WAIT_FOR_READ) {
        let problem = cx.store.problem(Part::Status, &entry.job);
        Step::unsent(
            Outcome::NotSent,
            Reason::Unreadable(problem.map(|problem| (**problem).clone())),
        )
    } else {
        Step::Reading { attempts, since }
    }
}

fn after_reply(attempts: Attempts, sent: Time, result: Result<(), Problem>, cx: &Context) -> Step {
    match result {
        Ok(()) => Step::Accepted { sent },
        // A 429 is no attempt: the service did not look at the update.
        Err(problem) if problem.fault == Fault::Quota && cx.may_send_again => Step::Waiting {
            attempts: Attempts {
                count: attempts.count - 1,
                ..attempts
            },
            unclear_since: None,
        },
        Err(problem) if problem.leaves_doubt() => {
            in_doubt(attempts, sent, Reason::UpdateFailed(problem), cx)
        }
        Err(problem) => Step::Ended {
            sent: Some(sent),
            ending: Outcome::Refused.because(Reason::UpdateFailed(problem)),
        },
    }
}

/// A resume that was accepted may show no sign for minutes, so one that got no answer at all is given that long.
fn in_doubt(attempts: Attempts, sent: Time, reason: Reason, cx: &Context) -> Step {
    let was_answered =
        matches!(&reason, Reason::UpdateFailed(problem) if problem.fault == Fault::Unavailable);
    let soonest = cx.timer.now() + TIME_TO_SHOW;
    let check_at = match cx.action {
        Action::Resume if !was_answered => soonest.max(sent + RESUME_SHOWS_WITHIN),
        _ => soonest,
    };
    Step::InDoubt {
        attempts,
        sent,
        check_at,
        reason,
    }
}

/// For an entry whose update may have left.
fn follow(entry: &Entry, sent: Time, job: Option<&Job>, cx: &mut Context) -> Option<Step> {
    // A read from before the update says nothing about it.
    let job = job.filter(|job| job.confirmed_at > sent);
    let moved = job.filter(|job| has_moved(entry, job, cx));
    match (
        &entry.step,
        moved,
        moved.and_then(|job| outcome(cx.action, job.state())),
    ) {
        // By now an update that got lost can't take effect, so what the job does is somebody else's doing.
        (Step::Watched { so_far, .. }, ..)
            if so_far.outcome == Outcome::NotKnownToBeSent
                && cx.timer.wait_until(sent + WAIT_WHILE_REQUESTED) =>
        {
            Some(Step::Ended {
                sent: Some(sent),
                ending: so_far.clone(),
            })
        }
        (Step::Running(start), Some(job), None | Some(Outcome::Resumed))
            if job.state().is_live() =>
        {
            Some(start_up(*start, entry, job, cx))
        }
        (Step::Running(start), None, _) => cx
            .timer
            .wait_until(start.since + WATCH_OPEN_OUTCOME)
            .then(|| end_of(*start)),
        (_, Some(job), Some(outcome)) => Some(conclude(entry, sent, outcome, job, cx)),
        (_, Some(job), None) if !is_out_of_sight(job.confirmed_at, cx) => {
            Some(Step::Accepted { sent })
        }
        (Step::Watched { so_far, .. }, ..) => {
            let is_over = cx.timer.wait_until(sent + WATCH_OPEN_OUTCOME);
            is_over.then(|| Step::Ended {
                sent: Some(sent),
                ending: so_far.clone(),
            })
        }
        _ => await_sign(entry, sent, job, cx),
    }
}

fn has_moved(entry: &Entry, job: &Job, cx: &Context) -> bool {
    let has_fallen_back = cx.action == Action::Pause && cx.store.saw_pause_fail(&job.key);
    let has_left =
        !matches!(&entry.chosen, Chosen::In(phase) if cx.action.still_applies(phase, job.phase()));
    has_left || has_fallen_back
}

fn is_out_of_sight(last_seen: Time, cx: &mut Context) -> bool {
    cx.timer
        .wait_until(last_seen.max(cx.holding_since) + WAIT_FOR_READ)
}

/// What it means that a job has moved into this state. `None` if it is still on its way.
fn outcome(action: Action, state: &State) -> Option<Outcome> {
    Some(match (action, state) {
        (_, State::Failed) => Outcome::Failed,
        (Action::Resume, State::Running | State::Done) => Outcome::Resumed,
        (Action::Resume, State::Pausing | State::Paused) => Outcome::PausedAgain,
        (Action::Pause, State::Paused) => Outcome::Paused,
        (Action::Pause, State::Running) => Outcome::PauseFailed,
        (Action::Cancel, State::Cancelled) => Outcome::Cancelled,
        (Action::Drain, State::Drained) => Outcome::Drained,
        (_, State::Cancelled) => Outcome::CancelledInstead,
        (_, State::Done) => Outcome::FinishedFirst,
        (_, State::Drained | State::Updated) => Outcome::EndedOtherwise,
        (Action::Cancel | Action::Drain, State::Running | State::Paused) => Outcome::NoEffect,
        _ => return None,
    })
}

fn conclude(entry: &Entry, sent: Time, outcome: Outcome, job: &Job, cx: &mut Context) -> Step {
    let was_watched = job.watched_since <= sent;
    let so_far = entry.outcome();
    let mut ending = Ending::from(outcome);
    let is_final = match outcome {
        Outcome::Resumed if job.state().is_live() => {
            let start = Start {
                sent,
                since: job.confirmed_at,
                first_vcpu_hours: None,
                workers: Workers::Awaited,
                has_passed_watch: false,
            };
            return Step::Running(start);
        }
        Outcome::Resumed => {
            ending.reason = (!entry.has_shown_workers()).then_some(Reason::WorkersUnseen);
            true
        }
        Outcome::Paused => {
            ending.paused_at = if was_watched { job.phase().since } else { None };
            true
        }
        Outcome::PauseFailed => {
            let entered_within = job.phase_facts().and_then(|facts| facts.entered_within);
            let was_seen =
                was_watched && entered_within.is_some_and(|gap| gap <= TOO_SHORT_TO_RESUME);
            if !was_seen && !cx.store.saw_pause_fail(&job.key) {
                ending.outcome = Outcome::RunningAgain;
            }
            cx.timer.wait_until(sent + WATCH_AFTERWARDS)
        }
        // Its cause decides what is held back, so it ends only once that has had its say.
        Outcome::Failed | Outcome::PausedAgain => {
            // A pause by hand, or one that came much later, is not this run's to retry.
            let is_relapse =
                job.failure().is_some() && cx.timer.now() - sent <= WATCH_WITHOUT_WORKERS;
            if is_relapse && *job.state() == State::Paused {
                ending.paused_at = job.phase().since;
            }
            so_far == Some(outcome)
                && !job.diagnosis().is_unread()
                && *job.state() != State::Pausing
        }
        Outcome::NoEffect => cx.timer.wait_until(sent + WATCH_OPEN_OUTCOME),
        _ => true,
    };
    if is_final {
        Step::Ended {
            sent: Some(sent),
            ending,
        }
    } else {
        Step::Watched {
            sent,
            so_far: ending,
        }
    }
}

/// The job is where it was, or has not been read.
fn await_sign(entry: &Entry, sent: Time, job: Option<&Job>, cx: &mut Context) -> Option<Step> {
    let watched = |so_far| Some(Step::Watched { sent, so_far });
    let is_out_of_sight = is_out_of_sight(job.map_or(sent, |job| job.confirmed_at), cx);
    let is_requested =
        job.is_some_and(|job| job.requested() == Some(cx.action) && job.was_read_since(sent));
    if let Step::InDoubt {
        attempts,
        check_at,
        reason,
        ..
    } = &entry.step
    {
        let had_no_effect = job.is_some_and(|job| job.was_read_since(*check_at));
        let is_given_up = cx
            .timer
            .wait_until((*check_at).max(cx.holding_since) + WAIT_FOR_READ);
        return match (
            had_no_effect,
            cx.may_send_again && attempts.count < MAX_ATTEMPTS,
        ) {
            _ if is_requested => Some(Step::Accepted { sent }),
            (true, true) => Some(Step::Waiting {
                attempts: Attempts {
                    lost: Some(sent),
                    ..*attempts
                },
                unclear_since: None,
            }),
            (false, _) if !is_given_up => None,
            _ => watched(Outcome::NotKnownToBeSent.because(reason.clone())),
        };
    }
    let patience = match cx.action {
        _ if is_requested => WAIT_WHILE_REQUESTED,
        Action::Resume => WAIT_FOR_RESUME,
        _ => WAIT_FOR_SIGN,
    };
    match job {
        _ if is_out_of_sight => watched(Outcome::Unseen.because(Reason::Unreadable(None))),
        Some(job) if job.confirmed_at - sent >= patience => watched(Outcome::NoEffect.into()),
        _ => None,
    }
}

/// Weighs what a resumed job shows of its workers.
fn start_up(mut start: Start, entry: &Entry, job: &Job, cx: &mut Context) -> Step {
    let usage = job.usage().value().copied().unwrap_or_default();
    let startup = job.startup().value();
    start.first_vcpu_hours = start.first_vcpu_hours.or(usage.vcpu_hours);
    // The count may be left over from before the pause, so it tells only if it was zero in between.
    let had_none = entry.needs.as_ref().is_some_and(|needs| needs.had_no_vcpus);
    let has_workers = usage.vcpu_hours > start.first_vcpu_hours.map(|first| first + LEAST_GROWTH)
        || (had_none && usage.vcpus > Some(0.0))
        || startup.is_some_and(|startup| startup.has_workers);

    let end_of_watch = start.since + cx.watch;
    let is_watch_over = cx.timer.wait_until(end_of_watch);
    let was_read_after_watch =
        job.was_read_since(end_of_watch) && job.startup().as_of() >= Some(end_of_watch);
    start.has_passed_watch |= is_watch_over && was_read_after_watch;
    let is_unreadable = cx
        .timer
        .wait_until(end_of_watch.max(cx.holding_since) + WAIT_FOR_READ);
    start.workers = match (start.workers, startup.and_then(|startup| startup.shortage)) {
        (Workers::Seen, _) => Workers::Seen,
        _ if has_workers => Workers::Seen,
        (_, Some(shortage)) | (Workers::Refused(shortage), None) => Workers::Refused(shortage),
        (_, None) if start.has_passed_watch && !cx.service_shows_workers => Workers::Assumed,
        (_, None) if start.has_passed_watch => Workers::Overdue,
        (Workers::Awaited, None) if is_unreadable => Workers::Unreadable,
        (workers, None) => workers,
    };

    let afterwards = if start.workers == Workers::Seen {
        WATCH_AFTERWARDS
    } else {
        WATCH_WITHOUT_WORKERS
    };
    let is_over = !cx.guards_the_rest
        && cx
            .timer
            .wait_until(start.since + afterwards.max(cx.watch + WAIT_FOR_READ));
    if is_over {
        end_of(start)
    } else {
        Step::Running(start)
    }
}

fn end_of(start: Start) -> Step {
    let ending = start
        .ending()
        .unwrap_or(Outcome::Resumed.because(Reason::WorkersUnseen));
    Step::Ended {
        sent: Some(start.sent),
        ending,
    }
}
