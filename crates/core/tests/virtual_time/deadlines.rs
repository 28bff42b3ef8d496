//! How long a paused job has left.

use dataflow_console_core::job::Bound;
use dataflow_simulator::{Job, OptionPlace, State};

use crate::world::*;

fn left(world: &World, id: &str) -> String {
    world.job(id).time_left(world.console.service_now()).unwrap().to_string()
}

#[test]
fn every_valid_duration_counts_from_the_pause_wherever_the_option_is() {
    let durations = (1..=168)
        .map(|count| (format!("{count}h"), hours(count)))
        .chain((1..=7).map(|count| (format!("{count}d"), hours(24 * count))));
    let cases: Vec<_> = durations
        .flat_map(|duration| {
            OptionPlace::ALL.map(|place| (format!("{}-{place:?}", duration.0), duration.clone(), place))
        })
        .collect();
    let mut world = World::with(
        cases.iter().map(|(id, (text, _), place)| Job::paused(id).lasting(text).with(|job| job.option_place = *place)),
    );
    world.pass(seconds(20));
    for (id, (_, duration), _) in cases {
        assert_eq!(world.job(&id).deadline().unwrap().at, start() - minutes(10) + duration, "{id}");
    }
}

#[test]
fn the_default_is_seven_days_of_24_hours_across_a_daylight_saving_change() {
    // Europe's clocks go forward on 28 March 2027, within these seven days.
    let world = World::with([Job::paused("j1")]);
    assert_eq!(world.job("j1").deadline().unwrap().at.to_rfc3339(), "2027-04-02T11:50:00+00:00");
    assert_eq!(left(&world, "j1"), "6d 23h");
}

#[test]
fn an_unreadable_duration_gives_an_unknown_deadline_never_a_guess() {
    let unreadable = ["1d12h", "90m", "0h", "8d", "169h", "-1d", "1.5d", "", "99999999999d"];
    let jobs =
        unreadable.iter().enumerate().map(|(index, duration)| Job::paused(&format!("j{index}")).lasting(duration));
    let conflict =
        Job::paused("both").with_options(&["pause_on_failure=pause_duration:1d", "pause_on_failure=pause_duration:2d"]);
    let world = World::with(jobs.chain([conflict, Job::paused("none").with_options(&[])]));
    for job in world.console.paused() {
        assert_eq!(left(&world, job.key.id()), "unknown", "{}", job.key);
    }
    assert_eq!(world.console.paused().count(), unreadable.len() + 2);
}

#[test]
fn the_ten_day_limit_is_the_deadline_where_it_comes_sooner_and_is_never_late() {
    for counts in [true, false] {
        let mut service = service([]);
        service.settings.paused_time_counts_towards_ten_days = counts;
        service.add(Job::paused("j1").aged(hours(9 * 24)));
        let mut world = World::open(service, "?project=demo");
        let deadline = world.job("j1").deadline().unwrap();
        assert_eq!((deadline.bound, deadline.at), (Bound::TenDayLimit, start() + hours(24)));
        world.sleep(hours(23));
        assert_eq!(world.service.job("j1").state, State::Paused);
        world.sleep(hours(2));
        assert_eq!(world.service.job("j1").state == State::Cancelled, counts);
    }
}

#[test]
fn past_its_deadline_a_job_is_overdue_until_the_service_cancels_it() {
    let mut world = World::with([Job::paused("j1").lasting("1h")]);
    world.pass_with_tick(minutes(55), seconds(10));
    assert_eq!(left(&world, "j1"), "overdue");
    world.pass_with_tick(hours(1), seconds(10));
    assert_eq!(world.state("j1"), "Cancelled");
}

#[test]
fn a_wrong_clock_on_the_users_computer_is_corrected_by_the_date_header() {
    for error in [hours(5), -hours(30)] {
        let mut world = World::unopened(service([Job::paused("j1").lasting("1d")]), "?project=demo");
        world.clock_error = error;
        world.reload();
        world.pass(seconds(30));
        assert_eq!(left(&world, "j1"), "23h 49m");
        assert_eq!(world.console.staleness(world.job("j1")), None);
    }
}

#[test]
fn paused_jobs_come_first_by_deadline_and_expires_before_keeps_the_unknown() {
    let mut world = World::with([
        Job::running("done").in_state(State::Done, minutes(1)).aged(minutes(2)),
        Job::running("running"),
        Job::paused("unknown").lasting("1d12h"),
        Job::paused("week"),
        Job::paused("day").lasting("1d"),
    ]);
    assert_eq!(world.rows(""), ["day", "week", "unknown", "running", "done"]);
    assert_eq!(world.rows("expires=2027-03-29T09:00:00Z"), ["day", "unknown"]);
}
