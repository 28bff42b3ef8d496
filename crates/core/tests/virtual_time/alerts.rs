//! What a watcher tells a team, and the page its user.

use chrono::TimeDelta;
use dataflow_console_core::{
    alerts::Alert,
    read::{Connections, Coverage, Pace},
};
use dataflow_simulator::{
    Event, Fault, Job, Latency, OnResume, OnShortage, Pool, Response, Simulator, State, traces,
};
use fastrand::Rng;

use crate::{faults::faults, refresh::SORTS, world::*};

fn watching(service: Simulator, address: &str) -> World {
    let options = options(
        Coverage::PausedJobsAndRelaunches,
        Pace::Foreground,
        Connections::MANY,
    );
    World::driven(service, &format!("{address}&view=none"), options)
}

fn in_short(alert: &Alert) -> String {
    let jobs = alert.jobs().len();
    match alert {
        Alert::PausedNow(_) => format!("{jobs} paused now"),
        Alert::Outage { new, .. } => format!("outage of {jobs}, {new} new"),
        Alert::ManyOutages { causes, .. } => format!("{jobs} on {causes} causes"),
        Alert::PausedByHand(_) => format!("{jobs} by hand"),
        Alert::DeadlineNear(urgency, _) => format!("{jobs} {}", urgency.label()),
        Alert::DeadlineUnknown(_) => format!("{jobs} unknown"),
        Alert::Lost(_) => format!("{jobs} lost"),
        Alert::Cancelled(_) => format!("{jobs} cancelled"),
        Alert::Relaunched(_) => format!("{jobs} relaunched"),
        Alert::Unsent { .. } => format!("{jobs} unsent"),
        Alert::Over { .. } => "over".into(),
        Alert::Blind(places) => format!(
            "blind to {}",
            wording::list(places.iter().map(Describe::describe), 9)
        ),
        Alert::Seeing { places, .. } => format!(
            "seeing {}",
            wording::list(places.iter().map(Describe::describe), 9)
        ),
    }
}

impl World {
    fn told(&mut self, time: TimeDelta) -> Vec<String> {
        self.pass(time);
        self.alerts
            .drain(..)
            .map(|alert| in_short(&alert))
            .collect()
    }

    fn break_jobs(&mut self, numbers: std::ops::Range<usize>) {
        for number in numbers {
            self.service.happen(
                &format!("j{number}"),
                Event::KeepsFailing(traces::java_refused("db", 1)),
            );
        }
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn an_outage_is_one_message_with_an_update_in_15_minutes_then_its_deadlines_its_losses_and_its_end()
{
    let mut watcher = watching(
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
            .service
            .request(&format!("j{number}"), State::Running)
            .unwrap()
    });
    watcher.timer_gap = minutes(1);
    assert_eq!(
        watcher.told(hours(50)),
        ["2 under a day", "2 under an hour", "2 lost", "over"]
    );
}

#[test]
fn a_pause_by_hand_is_told_once_and_wakes_nobody_until_its_deadline_is_near_and_a_start_says_once_what_is_paused()
 {
    let mut watcher = watching(
        service([
            Job::paused("old").lasting("3h"),
            Job::running("j1").lasting("25h"),
        ]),
        "?project=demo",
    );
    assert_eq!(watcher.told(minutes(1)), ["1 paused now"]);
    watcher.service.request("j1", State::Pausing).unwrap();
    watcher.pass(minutes(55));
    assert!(!watcher.alerts[0].needs_a_person());
    assert_eq!(watcher.told(seconds(1)), ["1 by hand"]);
    assert_eq!(watcher.told(hours(1)), ["1 under a day", "1 under an hour"]);
}

#[test]
fn a_message_that_was_not_accepted_is_still_owed_and_blindness_ends_no_outage() {
    let mut watcher = watching(service(numbered(2, Job::running)), "?project=demo");
    watcher.told(minutes(1));
    watcher.delivers_alerts = false;
    watcher.break_jobs(0..2);
    assert_eq!(watcher.told(minutes(20)), NOTHING);
    watcher.delivers_alerts = true;
    watcher
        .service
        .fail_always("", Fault::Reply(Response::error(503, "")));
    assert_eq!(
        watcher.told(hours(1)),
        ["outage of 2, 2 new", "blind to demo"]
    );
    watcher.service.rules.clear();
    assert_eq!(watcher.told(minutes(1)), ["seeing demo"]);
}

#[test]
fn what_was_told_of_a_job_that_could_not_be_read_is_put_right_and_its_true_deadline_is_still_told()
{
    let mut watcher = watching(service([Job::running("j0").lasting("2d")]), "?project=demo");
    watcher.told(minutes(1));
    watcher
        .service
        .fail_always("/jobs/j0", Fault::Reply(Response::error(503, "")));
    watcher.break_jobs(0..1);
    assert_eq!(watcher.told(minutes(5)), ["outage of 1, 1 new"]);
    watcher.service.rules.clear();
    assert_eq!(watcher.told(minutes(5)), ["outage of 1, 1 new"]);
    watcher.timer_gap = minutes(1);
    assert_eq!(
        watcher.told(hours(50)),
        ["1 under a day", "1 under an hour", "1 lost", "over"]
    );
}

#[test]
fn a_row_that_was_malformed_once_does_not_leave_it_blind() {
    let mut service = dataflow_simulator::scenario::generated(start(), 1, 400, 1);
    service.fail(1, "aggregated", Fault::MalformedRow);
    let mut watcher = watching(service, "?project=project-1");
    assert_eq!(
        watcher.told(minutes(20)).last().unwrap(),
        "seeing project-1"
    );
}

#[test]
fn on_a_slow_service_the_pause_of_a_running_job_is_told_within_30_seconds() {
    for (seed, sort) in (0..12).zip(SORTS.into_iter().cycle()) {
        let mut service = dataflow_simulator::scenario::generated(start(), 5, 2, seed);
        (service.settings.latency, service.settings.paused_sort) = (Latency::SLOW, sort);
        service.add(Job::running("j0").at("project-5", "us-east1"));
        let mut watcher = watching(service, &generated_projects(5));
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
    let (mut watcher, mut rng) = (watching(service([]), "?project=demo"), Rng::with_seed(1));
    watcher.timer_gap = seconds(170);
    watcher.service.settings.keeps_calls = false;
    let mut sizes = Vec::new();
    for hour in 0..30 * 24 {
        let (service, id) = (&mut watcher.service, format!("j{hour}"));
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
        sizes.push(format!("{:?}{:?}", watcher.console, watcher.storage).len());
    }
    let largest =
        |days: std::ops::Range<usize>| *sizes[days.start * 24..days.end * 24].iter().max().unwrap();
    assert!(
        largest(25..30) < largest(12..17) * 3 / 2,
        "{} after {}",
        largest(25..30),
        largest(12..17)
    );
}

#[test]
fn each_alert_comes_once_across_restarts_and_what_happens_meanwhile_is_told() {
    let mut world = watching(
        service([Job::running("j0").lasting("2d"), Job::running("j1")]),
        "?project=demo",
    );
    world.told(minutes(1));
    world.timer_gap = minutes(1);
    world.break_jobs(0..2);
    assert_eq!(world.told(minutes(5)), ["outage of 2, 2 new"]);
    world.reload();
    assert_eq!(world.told(hours(24)), ["1 under a day"]);
    world.close_tab();
    world.service.request("j1", State::Cancelled).unwrap();
    world.sleep(minutes(5));
    world.open_tab();
    assert_eq!(world.told(hours(23)), ["1 cancelled", "1 under an hour"]);
}

#[test]
fn a_pause_that_may_have_been_the_jobs_own_alerts_as_such() {
    let refused = traces::java_refused("db", 1);
    let out_of_memory = "Error message from worker: java.lang.OutOfMemoryError: Java heap space";
    let far_apart = (0..4).fold(Job::paused("j0").aged(hours(5)), |job, nth| {
        job.said(minutes(1 + 25 * nth), "ERROR", &refused)
    });
    let unlike = (2..5).fold(Job::paused("j0"), |job, nth| {
        job.said(minutes(nth), "ERROR", out_of_memory)
    });
    for job in [
        far_apart,
        unlike.said(minutes(1), "ERROR", &traces::harness_crashed(1)),
    ] {
        let mut world = watching(service([]), "?project=demo");
        world.told(minutes(1));
        world.service.add(job);
        assert_eq!(world.told(minutes(1)), ["outage of 1, 1 new"]);
    }
}

#[test]
fn a_self_pause_is_told_even_if_its_messages_cannot_be_read() {
    for fault in [Fault::Hang, Fault::Reply(Response::error(403, "No"))] {
        let mut world = World::with([Job::running("j0")]);
        world.service.fail_always("/messages", fault);
        world.break_jobs(0..1);
        assert_eq!(world.told(minutes(3)), ["outage of 1, 1 new"]);
    }
}

#[test]
fn an_unknown_deadline_is_told_as_unknown_and_its_limit_is_still_warned_of() {
    let options = [
        "pause_on_failure=pause_duration:1d12h",
        "max_workflow_runtime_walltime_seconds=28800",
    ];
    let mut world = watching(
        service([Job::running("j0").with_options(&options)]),
        "?project=demo",
    );
    world.told(minutes(1));
    world.service.request("j0", State::Pausing).unwrap();
    assert_eq!(world.told(hours(5)), ["1 unknown", "1 by hand"]);
    assert_eq!(world.told(minutes(70)), ["1 under an hour"]);
}

#[test]
fn a_project_that_is_forbidden_for_good_silences_no_later_blindness() {
    let mut service = service([Job::running("j0")]);
    let forbid = |service: &mut Simulator| {
        service.fail_always("projects/shut", Fault::Reply(Response::error(403, "No")))
    };
    forbid(&mut service);
    let mut world = watching(service, "?project=demo,shut");
    assert_eq!(world.told(minutes(4)), NOTHING);
    assert_eq!(world.told(minutes(30)), ["blind to shut"]);
    for _ in 0..2 {
        world
            .service
            .fail_always("", Fault::Reply(Response::error(401, "")));
        assert_eq!(world.told(minutes(6)), ["blind to demo"]);
        world.service.rules.clear();
        forbid(&mut world.service);
        assert_eq!(world.told(minutes(3)), ["seeing demo"]);
    }
    world
        .service
        .settings
        .failed_regions
        .push("asia-east1".into());
    assert_eq!(world.told(minutes(6)), ["blind to demo in asia-east1"]);
}

#[test]
fn sleep_is_not_blindness() {
    let mut world = World::with([Job::running("j1")]);
    world.sleep(hours(8));
    assert_eq!(world.told(minutes(10)), NOTHING);
}

#[test]
fn many_causes_are_one_summary_that_a_chat_takes_with_the_soonest_deadline_on_top() {
    let mut world = watching(
        service(numbered(80, |id| {
            Job::running(id).lasting(if id == "j79" { "1h" } else { "7d" })
        })),
        "?project=demo",
    );
    world.told(minutes(1));
    for number in 0..80 {
        let host = format!(
            "{}{}-db",
            (b'a' + number / 26) as char,
            (b'a' + number % 26) as char
        );
        world.service.happen(
            &format!("j{number}"),
            Event::KeepsFailing(traces::java_refused(&host, 1)),
        );
    }
    world.pass(minutes(5));
    let message = wording::chat_message(
        &world.alerts[0],
        Some("https://console.example.com/"),
        wording::Disclosure::Words,
    );
    assert!(
        message.len() < 4000 && message.lines().nth(1).unwrap().contains("job-j79"),
        "{message}"
    );
    assert_eq!(world.told(minutes(20)), ["80 on 80 causes"]);
}

#[test]
fn a_job_that_flaps_is_one_story_that_ends_only_when_it_stays_well() {
    let flapping = Job::running("j0")
        .with(|job| job.on_resume = OnResume::Hits(traces::java_refused("db", 1)));
    let mut world = watching(service([flapping]), "?project=demo");
    world.told(minutes(1));
    world.break_jobs(0..1);
    for _ in 0..10 {
        world.pass(minutes(3));
        world.service.request("j0", State::Running).unwrap();
    }
    assert_eq!(world.told(seconds(1)), ["outage of 1, 1 new"; 2]);
    world.pass(minutes(1));
    world.service.job_mut("j0").on_resume = OnResume::Runs;
    world.service.request("j0", State::Running).unwrap();
    assert!(!world.told(minutes(9)).contains(&"over".into()));
    assert_eq!(world.told(minutes(2)), ["over"]);
}

#[test]
fn a_failure_an_hour_after_a_resume_is_a_loss() {
    let mut service = service([Job::paused("j0")]);
    service.settings.on_shortage = OnShortage::Warns;
    service.set_room(Pool::region("europe-west1"), 0);
    let mut world = watching(service, "?project=demo");
    world.told(minutes(1));
    world.service.request("j0", State::Running).unwrap();
    assert_eq!(world.told(minutes(70)), ["1 lost"]);
}

#[test]
fn a_relaunch_of_a_resumed_job_is_told_at_once_and_a_duplicate_that_runs_out_is_not_lost() {
    let jobs = [
        Job::paused("j0").named("orders-5c1e77ab"),
        Job::paused("j1").named("ledger-5c1e77ab").lasting("1h"),
    ];
    let mut world = watching(service(jobs), "?project=demo");
    world.told(minutes(1));
    world.service.request("j0", State::Running).unwrap();
    world.told(minutes(1));
    for name in ["orders", "ledger"] {
        world.service.add(
            Job::running(name)
                .named(&format!("{name}-90d2f4e1"))
                .aged(seconds(1)),
        );
    }
    assert_eq!(world.told(seconds(15)), ["1 relaunched"]);
    assert_eq!(world.told(hours(2)), ["1 cancelled"]);
}
