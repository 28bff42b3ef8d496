//! Large and slow estates: nothing that is wanted waits for ever.

use dataflow_console_core::{
    Action,
    console::Options,
    read::{Connections, Coverage, Pace},
};
use dataflow_simulator::{
    Event, Fault, Job, Latency, PausedSort, Simulator, State, scenario, traces,
};
use fastrand::Rng;

use crate::{refresh::SORTS, world::*};

fn slow_estate(projects: usize, jobs: usize, seed: u64) -> Simulator {
    let mut service = scenario::generated(start(), projects, jobs, seed);
    service.settings.latency = Latency::SLOW;
    service
}

const CHECK: Options = options(
    Coverage::PausedJobsAndRelaunches,
    Pace::Once,
    Connections::MANY,
);

fn list_calls(world: &World) -> impl Iterator<Item = &dataflow_simulator::Call> {
    world
        .service
        .calls
        .iter()
        .map(|(call, _)| call)
        .filter(|call| call.target.contains("jobs:aggregated"))
}

#[test]
fn whatever_the_latencies_hangs_and_connections_every_project_and_job_is_read_and_an_update_goes_at_once()
 {
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let (projects, total) = (
            if seed % 4 == 0 { 100 } else { rng.usize(2..50) },
            [3, 6, 6, 20, 128][rng.usize(..5)],
        );
        let mut service = slow_estate(projects, 10, seed);
        let (slowest_list, slowest_call) = (rng.i64(1000..12_000), rng.i64(50..600));
        service.settings.latency = Latency {
            lists: slowest_list / 4..=slowest_list,
            others: 20..=slowest_call,
        };
        service.settings.paused_sort = SORTS[seed as usize % 3];
        let hanging = rng.usize(..projects.min(12));
        (1..=hanging)
            .for_each(|number| service.fail_always(&format!("/project-{number}/"), Fault::Hang));
        let connections = Connections {
            total,
            updates: total.min(10),
        };
        let mut world = World::driven(
            service,
            &generated_projects(projects),
            options(Coverage::AllJobs, Pace::Foreground, connections),
        );

        // Twice what one round of every list and every job's reads takes on half of the connections.
        let work = projects as i64 * (slowest_list + 12 * slowest_call) + hanging as i64 * 20_000;
        let round = chrono::TimeDelta::milliseconds(2 * work / (total as i64 / 2)) + seconds(45);
        let is_answering =
            |project: &str| project["project-".len()..].parse::<usize>().unwrap() > hanging;
        let has_read_all = |world: &mut World| {
            world
                .service
                .jobs()
                .filter(|job| !job.state.has_ended() && is_answering(&job.project))
                .all(|truth| {
                    let job = world.find(&truth.id);
                    job.is_some_and(|job| {
                        job.details().is_known()
                            && (truth.state != State::Paused || job.cause().is_some())
                    })
                })
        };
        world.pass(round);
        assert!(has_read_all(&mut world), "seed {seed}");
        assert!(
            (1..=hanging).all(|number| world.notices().contains(&format!("project-{number}"))),
            "seed {seed}"
        );

        let running: Vec<String> = world
            .service
            .jobs()
            .filter(|job| job.state == State::Running && is_answering(&job.project))
            .map(|job| job.id.clone())
            .collect();
        world.service.happen(
            running.last().unwrap(),
            Event::KeepsFailing(traces::python_bad_record("x")),
        );
        let run = world.act(Action::Pause, &running[0]);
        assert!(
            world.until(round, |world| !world.updated().is_empty())
                <= chrono::TimeDelta::milliseconds(4 * slowest_call),
            "seed {seed}"
        );
        world.pass(round);
        assert_eq!(
            (
                world.tally(run).as_str(),
                world
                    .remark(running.last().unwrap())
                    .starts_with("ValueError")
            ),
            ("1 paused", true),
            "seed {seed}"
        );
    }
}

#[test]
fn on_six_connections_one_stays_free_of_lists_and_projects_that_hang_share_two() {
    let mut service = slow_estate(30, 10, 1);
    (1..=8).for_each(|number| service.fail_always(&format!("/project-{number}/"), Fault::Hang));
    let mut world = World::unopened(service, &generated_projects(30));
    world.pass(minutes(10));
    for call in list_calls(&world) {
        let beside = list_calls(&world).filter(|other| {
            other.time <= call.time && call.time < other.time + other.delay.unwrap_or(seconds(20))
        });
        let (hanging, answering): (Vec<_>, Vec<_>) =
            beside.partition(|other| other.delay.is_none());
        assert!(
            hanging.len() + answering.len() <= 5
                && (call.time < start() + minutes(2) || hanging.len() <= 2)
        );
    }
}

#[test]
fn with_many_connections_thirty_slow_projects_take_little_longer_than_the_slowest_list() {
    for (options, sort) in [
        options(
            Coverage::AllJobs,
            Pace::Foreground,
            Connections::READ_SOCKET,
        ),
        CHECK,
    ]
    .into_iter()
    .flat_map(|options| SORTS.map(|sort| (options, sort)))
    {
        let mut service = slow_estate(30, 400, 2);
        service.settings.paused_sort = sort;
        let mut world = World::driven(service, &generated_projects(30), options);
        let taken = world.until(minutes(1), |world| world.knows_every_pause());
        let slowest = list_calls(&world)
            .filter_map(|call| call.delay)
            .max()
            .unwrap();
        assert!(taken <= slowest + seconds(1), "{taken} for {sort:?}");
    }
}

#[test]
fn a_large_estate_stretches_the_refresh_and_says_how_old_and_what_is_unread() {
    let mut world = World::unopened(slow_estate(100, 4, 3), &generated_projects(100));
    world.pass(seconds(30));
    let freshness = world.console.freshness();
    assert!(
        (50..90).contains(&freshness.unread.len()) && !freshness.has_all_paused,
        "{freshness:?}"
    );
    world.pass(minutes(10));
    let freshness = world.console.freshness();
    assert!(
        freshness.unread.is_empty()
            && (seconds(80)..seconds(130)).contains(&freshness.age.unwrap()),
        "{freshness:?}"
    );
}

#[test]
fn a_single_reading_asks_for_each_thing_once_and_keeps_only_what_it_needs() {
    for sort in SORTS {
        let mut service = slow_estate(3, 4000, 4);
        service.settings.paused_sort = sort;
        let mut world = World::driven(service, &generated_projects(3), CHECK);
        world.until(minutes(2), |world| world.console.is_idle());
        assert!(world.knows_every_pause() && world.console.freshness().has_all_paused);
        let targets: Vec<&str> = world
            .service
            .calls
            .iter()
            .map(|(call, _)| call.target.as_str())
            .collect();
        assert_eq!(
            targets.len(),
            targets
                .iter()
                .collect::<std::collections::HashSet<_>>()
                .len(),
            "{sort:?}"
        );
        assert_eq!(
            list_calls(&world).count(),
            if sort == PausedSort::WithLive { 3 } else { 12 }
        );
        assert!(
            world
                .service
                .jobs()
                .filter_map(|truth| world.find(&truth.id))
                .all(|job| job.state().is_live() || job.state().label() == "Done")
        );
    }
}

#[test]
fn a_single_reading_gives_up_on_what_keeps_failing() {
    let mut service = service([Job::paused("j1")]);
    service.fail_always("projects/silent", Fault::Hang);
    service.fail_always("/messages", Fault::CutOff);
    let mut world = World::driven(service, "?project=demo,silent", CHECK);
    assert!(world.until(minutes(2), |world| world.console.is_idle()) < seconds(45));
    assert_eq!(
        [world.calls("projects/silent"), world.calls("/messages")],
        [2, 3]
    );
}
