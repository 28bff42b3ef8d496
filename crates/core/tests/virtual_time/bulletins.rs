//! What a watcher tells a team.

use chrono::TimeDelta;
use dataflow_console_core::{
    bulletin::{Bulletin, Herald},
    console::Options,
    read::{Connections, Coverage},
};
use dataflow_simulator::{Event, Fault, Job, Latency, Response, Simulator, State, traces};
use fastrand::Rng;

use crate::{faults::faults, refresh::SORTS, world::*};

struct Watcher {
    world: World,
    herald: Herald,
    is_accepting: bool,
}

impl Watcher {
    fn new(service: Simulator, address: &str) -> Self {
        let options = Options {
            is_read_only: true,
            coverage: Coverage::PausedJobs,
            connections: Connections::MANY,
            ..PAGE
        };
        Self {
            world: World::driven(service, address, options),
            herald: Herald::default(),
            is_accepting: true,
        }
    }

    fn told(&mut self, time: TimeDelta) -> Vec<String> {
        let (end, mut told) = (self.world.service.now() + time, Vec::new());
        while self.world.service.now() < end {
            self.world.pump();
            self.world.events.clear();
            self.herald.observe(&self.world.console);
            while let Some(bulletin) = self
                .herald
                .next(&self.world.console)
                .filter(|_| self.is_accepting)
            {
                self.herald.accepted(&bulletin, &self.world.console);
                told.push(match bulletin {
                    Bulletin::PausedNow(jobs) => format!("{} paused now", jobs.len()),
                    Bulletin::Outage { jobs, new, .. } => {
                        format!("outage of {}, {new} new", jobs.len())
                    }
                    Bulletin::DeadlineNear(urgency, jobs) => {
                        format!("{} {}", jobs.len(), urgency.phrase())
                    }
                    Bulletin::Lost(jobs) => format!("{} lost", jobs.len()),
                    Bulletin::Over { .. } => "over".into(),
                    Bulletin::Blind(places) => format!("blind to {}", places[0]),
                    Bulletin::SeeingAgain => "seeing".into(),
                });
            }
            let wake = self
                .world
                .console
                .poll_timeout()
                .max(self.world.service.now() + self.world.timer_gap);
            self.world.step(wake.min(end));
        }
        told
    }

    fn break_jobs(&mut self, numbers: std::ops::Range<usize>) {
        numbers.for_each(|number| {
            self.world.service.happen(
                &format!("j{number}"),
                Event::KeepsFailing(traces::java_refused("db", 1)),
            )
        });
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn an_outage_is_one_message_with_an_update_in_15_minutes_then_its_deadlines_its_losses_and_its_end()
{
    let mut watcher = Watcher::new(
        service(numbered(40, |id| Job::running(id).lasting("2d"))),
        "?project=demo",
    );
    assert_eq!(watcher.told(minutes(1)), NOTHING);
    watcher.break_jobs(0..30);
    assert_eq!(watcher.told(seconds(30)), ["outage of 30, 30 new"]);
    watcher.break_jobs(30..35);
    assert_eq!(watcher.told(minutes(5)), NOTHING);
    watcher.break_jobs(35..40);
    assert_eq!(watcher.told(minutes(11)), ["outage of 40, 10 new"]);
    (2..40).for_each(|number| {
        watcher
            .world
            .service
            .request(&format!("j{number}"), State::Running)
            .unwrap()
    });
    watcher.world.timer_gap = minutes(1);
    assert_eq!(
        watcher.told(hours(50)),
        ["2 under a day", "2 under an hour", "2 lost", "over"]
    );
}

#[test]
fn a_pause_by_hand_wakes_nobody_until_its_deadline_is_near_and_a_start_says_once_what_is_paused() {
    let mut watcher = Watcher::new(
        service([
            Job::paused("old").lasting("3h"),
            Job::running("j1").lasting("25h"),
        ]),
        "?project=demo",
    );
    assert_eq!(watcher.told(minutes(1)), ["1 paused now"]);
    watcher.world.service.request("j1", State::Pausing).unwrap();
    assert_eq!(watcher.told(minutes(55)), NOTHING);
    assert_eq!(watcher.told(hours(1)), ["1 under a day", "1 under an hour"]);
}

#[test]
fn a_message_that_was_not_accepted_is_still_owed_and_blindness_ends_no_outage() {
    let mut watcher = Watcher::new(service(numbered(2, Job::running)), "?project=demo");
    watcher.told(minutes(1));
    watcher.is_accepting = false;
    watcher.break_jobs(0..2);
    assert_eq!(watcher.told(minutes(20)), NOTHING);
    watcher.is_accepting = true;
    watcher
        .world
        .service
        .fail_always("", Fault::Reply(Response::error(503, "")));
    assert_eq!(
        watcher.told(hours(1)),
        ["outage of 2, 2 new", "blind to demo"]
    );
    watcher.world.service.rules.clear();
    assert_eq!(watcher.told(minutes(1)), ["seeing"]);
}

#[test]
fn what_was_told_of_a_job_that_could_not_be_read_is_put_right_and_its_true_deadline_is_still_told()
{
    let mut watcher = Watcher::new(service([Job::running("j0").lasting("2d")]), "?project=demo");
    watcher.told(minutes(1));
    watcher
        .world
        .service
        .fail_always("/jobs/j0", Fault::Reply(Response::error(503, "")));
    watcher.break_jobs(0..1);
    assert_eq!(
        watcher.told(minutes(5)),
        ["outage of 1, 1 new", "1 under an hour"]
    );
    watcher.world.service.rules.clear();
    assert_eq!(watcher.told(minutes(5)), ["outage of 1, 1 new"]);
    watcher.world.timer_gap = minutes(1);
    assert_eq!(
        watcher.told(hours(50)),
        ["1 under a day", "1 under an hour", "1 lost", "over"]
    );
}

#[test]
fn a_row_that_was_malformed_once_does_not_leave_it_blind() {
    let mut service = dataflow_simulator::scenario::generated(start(), 1, 400, 1);
    service.fail(1, "aggregated", Fault::MalformedRow);
    let mut watcher = Watcher::new(service, "?project=project-1");
    assert_eq!(watcher.told(minutes(20)).last().unwrap(), "seeing");
}

#[test]
fn on_a_slow_service_the_pause_of_a_running_job_is_told_within_30_seconds() {
    for (seed, sort) in (0..12).zip(SORTS.into_iter().cycle()) {
        let mut service = dataflow_simulator::scenario::generated(start(), 5, 2, seed);
        (service.settings.latency, service.settings.paused_sort) = (Latency::SLOW, sort);
        service.add(Job::running("j0").at("project-5", "us-east1"));
        let mut watcher = Watcher::new(service, &generated_projects(5));
        watcher.told(seconds(60 + seed as i64));
        watcher.break_jobs(0..1);
        assert_eq!(
            watcher.told(seconds(7 + 30)),
            ["outage of 1, 1 new"],
            "seed {seed}"
        );
    }
}

#[test]
fn a_month_of_jobs_and_faults_leaves_nothing_behind() {
    let (mut watcher, mut rng) = (
        Watcher::new(service([]), "?project=demo"),
        Rng::with_seed(1),
    );
    (
        watcher.world.timer_gap,
        watcher.world.service.settings.keeps_calls,
    ) = (seconds(170), false);
    let mut sizes = Vec::new();
    for hour in 0..30 * 24 {
        let (service, id) = (&mut watcher.world.service, format!("j{hour}"));
        service.add(
            Job::running(&id)
                .lasting("2h")
                .with_bucket(&format!("bucket-{hour}"))
                .aged(seconds(0)),
        );
        let ending = [
            Event::KeepsFailing(traces::java_refused(&format!("db{}", hour % 90), 1)),
            Event::Becomes(State::Done),
        ];
        service.schedule(&id, minutes(10), rng.choice(ending).unwrap());
        service.rules.clear();
        service.fail(
            rng.usize(..30),
            ["", "/jobs/", "storage"][rng.usize(..3)],
            rng.choice(faults()).unwrap().0,
        );
        watcher.told(hours(1));
        sizes.push(format!("{:?}{:?}", watcher.world.console, watcher.herald).len());
    }
    let largest =
        |days: std::ops::Range<usize>| *sizes[days.start * 24..days.end * 24].iter().max().unwrap();
    assert!(
        largest(25..30) < largest(2..7) * 3 / 2,
        "{} after {}",
        largest(25..30),
        largest(2..7)
    );
}
