//! Keeping up with the service cheaply, and missing nothing.

use dataflow_console_core::read::Pace;
use dataflow_simulator::{Event, Job, Latency, PausedSort, State, scenario};
use fastrand::Rng;

use crate::world::*;

pub const SORTS: [PausedSort; 3] = [
    PausedSort::WithLive,
    PausedSort::WithEnded,
    PausedSort::Last,
];

#[test]
fn rows_show_after_the_first_page_and_details_are_read_once_for_live_jobs_only() {
    let mut world = World::unopened(
        scenario::generated(start(), 1, 3000, 1),
        "?project=project-1",
    );
    world.service.settings.latency = Latency::fixed(1000);
    world.pass(seconds(1));
    assert_eq!(world.listing().job_count, 1000);
    world.pass(minutes(2));
    assert_eq!(world.listing().job_count, 3000);
    let details = world.calls("JOB_VIEW_ALL");
    assert!(
        (25..35).contains(&details),
        "the live jobs, and the few that may be relaunches, not {details}"
    );

    let id = world.console.paused()[0].key.id().to_owned();
    world.service.happen(&id, Event::Becomes(State::Paused));
    world.pass(minutes(1));
    assert_eq!(world.calls("JOB_VIEW_ALL"), details, "options never change");
}

#[test]
fn an_idle_tab_makes_at_most_30_calls_a_minute_whatever_the_history_and_fewer_when_hidden() {
    for (sort, jobs) in SORTS
        .into_iter()
        .flat_map(|sort| [(sort, 50), (sort, 12_000)])
    {
        let mut service = scenario::generated(start(), 1, jobs, 2);
        service.settings.paused_sort = sort;
        let mut world = World::open(service, "?project=project-1");
        world.pass(minutes(1));
        let rows = world
            .live()
            .into_iter()
            .map(|job| job.key.clone())
            .collect();
        world.console.set_rows_in_view(rows);
        world.pass(minutes(1));
        let calls_in_a_minute = |world: &mut World| {
            world.service.calls.clear();
            world.pass(minutes(1));
            world.service.calls.len()
        };
        let visible: Vec<usize> = (0..70).map(|_| calls_in_a_minute(&mut world)).collect();
        assert!(
            visible.iter().all(|calls| (5..=30).contains(calls)),
            "{sort:?}: {visible:?}"
        );
        world.set_pace(Pace::Background);
        let hidden: usize = (0..10).map(|_| calls_in_a_minute(&mut world)).sum();
        assert!(hidden < 40, "{sort:?}: {hidden} in ten minutes");
    }
}

/// Makes one change of any kind that the service could.
pub fn change_something(world: &mut World, rng: &mut Rng) {
    // With paused jobs last, one that runs and pauses between two refreshes is found only by the slower
    // checks, which the next test covers. Starting a job's VMs alone takes longer than that.
    let is_too_quick = |job: &Job| {
        world.service.settings.paused_sort == PausedSort::Last
            && world.service.now() - job.state_time < seconds(15)
    };
    let live: Vec<(String, State)> = world
        .service
        .jobs()
        .filter(|job| !job.state.has_ended() && !is_too_quick(job))
        .map(|job| (job.id.clone(), job.state))
        .collect();
    let event = match rng.choice(live).filter(|_| rng.u8(..4) > 0) {
        Some((id, State::Running)) => Some((
            id,
            [State::Pausing, State::Pausing, State::Done, State::Failed][rng.usize(..4)],
        )),
        Some((id, State::Paused)) => Some((
            id,
            [State::Running, State::Running, State::Cancelling][rng.usize(..3)],
        )),
        Some(_) => return,
        None => None,
    };
    match event {
        Some((id, state)) => world.service.happen(&id, Event::Becomes(state)),
        None => world.service.add(
            Job::running(&format!("new-{}", rng.u64(..)))
                .at("project-1", ["us-central1", "europe-west1"][rng.usize(..2)])
                .aged(seconds(0)),
        ),
    }
}

#[test]
fn a_partial_refresh_equals_a_full_read_however_paused_jobs_sort() {
    for (seed, sort) in (0..45).zip(SORTS.into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let mut service = scenario::generated(start(), 1, rng.usize(..300), seed);
        service.settings.paused_sort = sort;
        service.settings.max_page_size = [7, 50, 1000][rng.usize(..3)];
        service.settings.latency = Latency::fixed(rng.i64(1..80));
        let mut world = World::unopened(service, "?project=project-1");
        for round in 0..12 {
            // Changes fall between the pages of a read too, and sometimes pile up while nobody looks.
            for _ in 0..rng.usize(..12) {
                change_something(&mut world, &mut rng);
                match rng.u8(..20) {
                    0 => world.sleep(hours(rng.i64(1..9))),
                    _ => world.pass(chrono::TimeDelta::milliseconds(rng.i64(1..1500))),
                }
            }
            // Pausing and cancelling take four seconds, and a change must then show within fifteen.
            world.pass(seconds(4 + 15));
            world.assert_in_step(&format!("seed {seed}, round {round}, {sort:?}"));
        }
    }
}

#[test]
fn a_pause_that_never_touches_the_top_of_the_list_is_found_within_15_minutes_even_in_a_hidden_tab()
{
    let mut service = scenario::generated(start(), 1, 1500, 1);
    service.settings.paused_sort = PausedSort::Last;
    let mut world = World::open(service, "?project=project-1");
    let id = world.console.paused()[0].key.id().to_owned();
    world.service.happen(&id, Event::Becomes(State::Paused));
    world.pass(minutes(6));
    world.assert_in_step("paused again unseen");

    world.set_pace(Pace::Background);
    world
        .service
        .add(Job::paused("unseen").at("project-1", "us-central1"));
    world.pass(minutes(10));
    world.assert_in_step("started and paused unseen");
}

#[test]
fn jobs_that_the_service_has_purged_leave_the_list() {
    let mut world = World::with([
        Job::running("old").in_state(State::Done, hours(30 * 24) - minutes(5)),
        Job::running("j1"),
    ]);
    assert_eq!(world.rows("").len(), 2);
    world.pass(minutes(6));
    assert_eq!(world.rows(""), ["j1"]);
}
