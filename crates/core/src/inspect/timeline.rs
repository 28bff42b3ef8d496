//! The story of a job in a few moments.

use chrono::TimeDelta;

use super::{Feed, Importance};
use crate::{Job, State, Time};

/// Errors closer together than this are one burst.
const BURST_GAP: TimeDelta = TimeDelta::minutes(10);
const MAX_BURSTS: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    Started,
    Errors { count: usize, length: TimeDelta },
    Became(State),
    Now,
    Deadline,
}

pub fn timeline(job: &Job, feed: &Feed, service_now: Time) -> Vec<(Time, Event)> {
    let mut bursts: Vec<(Time, Time, usize)> = Vec::new();
    for time in
        feed.messages().filter(|message| message.importance == Importance::Error).filter_map(|message| message.time)
    {
        match bursts.last_mut() {
            Some((_, last, count)) if time - *last <= BURST_GAP => (*last, *count) = (time, *count + 1),
            _ => bursts.push((time, time, 1)),
        }
    }
    // The oldest bursts become one, so that no error goes uncounted.
    let surplus = bursts.len().saturating_sub(MAX_BURSTS);
    if let Some(merged) = bursts.iter().take(surplus + 1).copied().reduce(|a, b| (a.0, b.1, a.2 + b.2)) {
        bursts.drain(..surplus);
        bursts[0] = merged;
    }
    let mut events: Vec<_> =
        bursts.into_iter().map(|(first, last, count)| (first, Event::Errors { count, length: last - first })).collect();
    let moments = [
        (job.summary.started.or(job.summary.created), Event::Started),
        (job.phase().since, Event::Became(job.state().clone())),
        (job.state().is_live().then_some(service_now), Event::Now),
        (job.deadline().map(|deadline| deadline.at), Event::Deadline),
    ];
    for (time, event) in moments {
        if let Some(time) = time {
            events.insert(events.partition_point(|(earlier, _)| *earlier <= time), (time, event));
        }
    }
    events
}
