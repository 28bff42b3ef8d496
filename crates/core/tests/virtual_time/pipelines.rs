//! Which pipelines are unprotected, and what their failures cost.

use dataflow_console_core::{
    console::Screen,
    pipelines::{Cover, Pipelines, Query},
    read::{Connections, Coverage, Pace},
};
use dataflow_simulator::{Fault, Job, Latency, Response, State, scenario};

use crate::world::*;

fn found(world: &mut World, query: Query) -> Pipelines {
    world.look_at(Screen::Pipelines(query));
    world.console.pipelines().clone()
}

fn figures(world: &mut World) -> Pipelines {
    found(world, Query::default())
}

/// As the page does, it asks for the figures a few times a second.
fn read_all(world: &mut World) -> Pipelines {
    loop {
        world.pass(seconds(1) / 4);
        let pipelines = figures(world);
        if world.console.freshness().has_all_jobs
            && pipelines.total.awaited + pipelines.options_awaited == 0
        {
            world.pass(seconds(1));
            return figures(world);
        }
        assert!(world.service.now() < start() + minutes(10));
    }
}

#[test]
fn the_totals_equal_a_sum_of_the_services_own_data_and_each_job_is_read_once_within_the_quota() {
    let mut service = scenario::with_pipelines(start(), 30, 800, 1);
    service.settings.latency = Latency::SLOW;
    let options = options(
        Coverage::AllJobs,
        Pace::Foreground,
        Connections::READ_SOCKET,
    );
    let mut world = World::driven(
        service,
        &format!("{}&view=pipelines", generated_projects(30)),
        options,
    );
    let pipelines = read_all(&mut world);

    let failed = || {
        world
            .service
            .jobs()
            .filter(|job| job.state == State::Failed)
    };
    let hours = |jobs: &mut dyn Iterator<Item = &Job>| {
        jobs.map(|job| job.vcpu_seconds(start())).sum::<i64>() / 3600
    };
    let would_pause = |job: &&Job| {
        job.uses_shuffle
            && job.options.is_empty()
            && job
                .messages
                .iter()
                .any(|message| message.text.contains("failed 4 times"))
    };
    assert_eq!(
        (pipelines.rows.len(), pipelines.total.failures),
        (800, failed().count())
    );
    assert_eq!(pipelines.total.vcpu_hours as i64, hours(&mut failed()));
    assert_eq!(
        pipelines.total.pausable_vcpu_hours as i64,
        hours(&mut failed().filter(would_pause))
    );
    assert!(
        pipelines
            .rows
            .is_sorted_by_key(|row| -(row.loss.vcpu_hours as i64))
    );

    let reads: Vec<_> = world
        .service
        .calls
        .iter()
        .map(|(call, _)| call)
        .filter(|call| call.target.contains("/jobs/"))
        .collect();
    assert_eq!(
        reads.len(),
        reads
            .iter()
            .map(|call| &call.target)
            .collect::<std::collections::HashSet<_>>()
            .len()
    );
    assert!(
        reads.len() > 3750
            && reads
                .windows(3751)
                .all(|calls| calls[3750].time - calls[0].time >= minutes(1))
    );
}

#[test]
fn nothing_is_read_for_pipelines_unless_they_are_open() {
    let mut world = World::open(
        scenario::with_pipelines(start(), 1, 20, 2),
        "?project=project-1",
    );
    world.pass(minutes(1));
    assert_eq!(world.calls("/metrics"), 0);
    world.go_to("?project=project-1&view=pipelines");
    world.until(seconds(5), |world| world.calls("/metrics") > 0);
}

#[test]
fn the_demos_pipelines_say_what_happens_on_failure() {
    let mut world = World::open(
        scenario::demo(start()),
        &format!(
            "?project={}&view=pipelines",
            scenario::DEMO_PROJECTS.join(",")
        ),
    );
    let pipelines = read_all(&mut world);
    let says = |name: &str| {
        let row = pipelines.rows.iter().find(|row| row.name == name).unwrap();
        [row.protection.describe()]
            .into_iter()
            .chain(row.weaknesses.iter().map(Describe::describe))
            .collect::<Vec<_>>()
            .join(". ")
    };
    assert_eq!(says("tax-estimates"), "Not protected");
    assert_eq!(says("promo-uplift"), "Pauses for 7d");
    assert_eq!(
        says("orders-enrich"),
        "Pauses for 1h. Too short for a night or a weekend"
    );
    assert_eq!(
        says("address-geocode"),
        "Pauses for 7d. The bucket shop-temp deletes its files after 1d"
    );
    assert_eq!(
        says("legacy-sessionize"),
        "Can't pause: no Dataflow Shuffle"
    );
    assert_eq!(
        wording::runs_in_words(&pipelines.rows[0].runs),
        "Last 30 runs: 25 done, 5 failed. The latest: failed."
    );

    let query = Query {
        text: " BILLING ".into(),
        cover: Some(Cover::Unprotected),
        ..Query::default()
    };
    assert_eq!(
        found(&mut world, query)
            .rows
            .iter()
            .map(|row| &row.name)
            .collect::<Vec<_>>(),
        ["tax-estimates", "customer-export"]
    );
    assert_eq!(world.search("pipeline:tax-estimates").len(), 30);
}

#[test]
fn default_names_make_no_pipeline_an_unreadable_figure_makes_a_lower_bound_and_a_formula_stays_text()
 {
    let failed = |id: &str, name: &str| {
        Job::running(id)
            .named(name)
            .in_state(State::Failed, hours(30))
    };
    let mut service = service([
        failed("a", "beamapp-root-0102093055-123456-kqzxwvut"),
        failed("b", "beamapp-root-0102110000-654321-a1b2c3d4"),
        failed("c", "=SUM(1,2)-5c1e77ab"),
        failed("d", "=SUM(1,2)-90d2f4e1"),
    ]);
    service.fail_always("/d/metrics", Fault::Reply(Response::error(403, "No")));
    let pipelines = read_all(&mut World::open(service, "?project=demo&view=pipelines"));
    assert_eq!(
        (
            pipelines.rows.len(),
            pipelines.outside.failures,
            pipelines.total.is_complete()
        ),
        (1, 2, false)
    );
    assert!(
        wording::pipelines_csv(&pipelines)
            .ends_with("\r\n\"'=SUM(1,2)\",demo,europe-west1,2,,Pauses for 7d,,2,13.3,,no\r\n")
    );
}
