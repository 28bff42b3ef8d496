//! The name finds candidates, and the launch options decide.

use dataflow_console_core::{
    Action::{Cancel, Resume},
    console::Proposal,
    read::Relaunch,
    run::Choice,
};
use dataflow_simulator::{Event, Fault, Job, Latency, Launch, Response, Route, Sdk, State};

use crate::world::*;

fn later(id: &str, name: &str, state: State) -> Job {
    Job::running(id)
        .named(name)
        .in_state(state, minutes(1))
        .aged(minutes(5))
}

fn verdict(jobs: impl IntoIterator<Item = Job>) -> String {
    let check = World::with(jobs).job("first").relaunch();
    match check.value() {
        Some(Relaunch::Probable(later)) => format!("probably {}", later.key.id()),
        Some(Relaunch::Possible(later)) => format!("may be {}", later.key.id()),
        Some(Relaunch::OtherWork(later)) => format!("not {}", later.key.id()),
        _ => wording::relaunch_check(&check),
    }
}

#[test]
fn a_later_job_with_the_same_options_is_a_relaunch_under_any_generated_name() {
    let names = [
        ("orders-5c1e77ab", "orders-90d2f4e1"),
        (
            "beamapp-root-0102093055-123456-kqzxwvut",
            "beamapp-root-0102110000-654321-a1b2c3d4",
        ),
        (
            "orders-3f2b8c1e-9a4d-4e6f-b1c2-0a1b2c3d4e5f",
            "orders-11111111-aaaa-4bbb-8ccc-000000000000",
        ),
        ("orders-2027-01-02-09-30", "orders-2027-01-02-11-05"),
        ("orders-try1", "orders-try2"),
        ("orders", "orders-retry"),
        ("orders", "orders-2"),
        ("orders-try1-eu", "orders-try2-eu"),
        ("orders-hbtemora", "orders-plaidune"),
        (
            "orders-20270102093055-abcdefgh",
            "orders-20270102110000-ponmlkji",
        ),
    ];
    for ((first, second), sdk) in names
        .into_iter()
        .zip([Sdk::Java, Sdk::Python].into_iter().cycle())
    {
        let launch = |job: Job, date| job.with_parameter("date", date).with(|job| job.sdk = sdk);
        let first = || launch(Job::paused("first").named(first), "2027-01-02");
        assert_eq!(
            verdict([
                first(),
                launch(later("retry", second, State::Done), "2027-01-02")
            ]),
            "probably retry"
        );
        assert_eq!(
            verdict([
                first(),
                launch(later("next", second, State::Running), "2027-01-03")
            ]),
            "not next"
        );
    }
}

#[test]
fn an_earlier_job_a_failed_one_and_one_of_another_name_or_project_are_no_candidates() {
    let jobs = [
        Job::paused("first").named("ledger-11112222"),
        later("failed", "ledger-33334444", State::Failed),
        later("other", "ledger-rollup", State::Running),
        later("abroad", "ledger-77778888", State::Running).at("other", "europe-west1"),
        Job::running("earlier")
            .named("ledger-55556666")
            .in_state(State::Done, hours(20)),
    ];
    assert_eq!(verdict(jobs), "No relaunch found");
}

#[test]
fn the_users_own_options_are_the_work_however_it_was_launched() {
    let routes = [
        (Sdk::Java, Route::Sdk),
        (Sdk::Python, Route::Sdk),
        (Sdk::Go, Route::Sdk),
        (Sdk::Java, Route::ClassicTemplate),
    ];
    for (sdk, route) in routes {
        let launched = |job: Job, input, machine_type: &str| {
            let launch = Launch {
                route,
                machine_type: machine_type.into(),
                ..Launch::of("orders")
            };
            job.with_parameter("input", input).with(|job| {
                job.sdk = sdk;
                job.launch = Some(launch);
            })
        };
        let describe = |input, machine_type| {
            let first = launched(
                Job::paused("first").named("orders-5c1e77ab"),
                "monday",
                "n1-standard-4",
            );
            let second = launched(
                later("second", "orders-90d2f4e1", State::Running),
                input,
                machine_type,
            );
            wording::relaunch_check(&World::with([first, second]).job("first").relaunch())
        };
        assert!(
            describe("monday", "n1-standard-4").starts_with("Probably relaunched"),
            "{sdk:?} {route:?}"
        );
        assert!(
            describe("tuesday", "n1-standard-4").ends_with("does other work: input differs"),
            "{sdk:?} {route:?}"
        );
        let repaired = describe("monday", "n1-highmem-16");
        assert!(
            repaired.starts_with("Probably relaunched")
                && repaired.to_lowercase().contains("machine"),
            "{repaired}"
        );
    }
}

#[test]
fn a_later_job_that_is_queued_or_unreadable_for_a_moment_is_waited_for() {
    for is_queued in [true, false] {
        let mut world = World::with([
            Job::paused("small").with(|job| job.vcpus = 1),
            Job::paused("first").named("orders-5c1e77ab"),
        ]);
        let run = world.resume_all_by_default();
        world.pass(minutes(9));
        let state = if is_queued {
            State::Queued
        } else {
            State::Running
        };
        world
            .service
            .add(later("next", "orders-90d2f4e1", state).with_parameter("date", "tomorrow"));
        world.service.fail(
            if is_queued { 0 } else { 7 },
            "/jobs/next",
            Fault::Reply(Response::error(503, "")),
        );
        world
            .service
            .schedule("next", minutes(4), Event::Becomes(State::Running));
        assert_eq!(world.finish(run), "2 resumed");
    }
}

#[test]
fn another_region_that_does_not_answer_holds_nothing_back() {
    let mut service = service([Job::paused("first")]);
    service.settings.failed_regions.push("asia-east1".into());
    let mut world = World::open(service, "?project=demo");
    let run = world.act(Resume, "first");
    assert_eq!(world.finish(run), "1 resumed");
}

#[test]
fn a_cancel_names_the_later_job_and_a_search_for_a_pipeline_takes_no_other_tenants() {
    let mut world = World::with([
        Job::paused("first").named("export-tenant-100234-5c1e77ab"),
        later("retry", "export-tenant-100234-90d2f4e1", State::Running),
        Job::running("other")
            .named("export-tenant-100871-90d2f4e1")
            .with_parameter("tenant", "100871"),
    ]);
    assert_eq!(
        world.search("pipeline:export-tenant-100234"),
        ["first", "retry"]
    );
    world.propose(Cancel, &["first"]);
    assert!(
        wording::effects(&world.plan())
            .concat()
            .contains("relaunched as export-tenant-100234-90d2f4e1")
    );
}

#[test]
fn a_relaunched_job_is_left_out_unless_it_is_put_back_and_that_changes_no_other_choice() {
    let mut world = World::with([
        Job::paused("first").named("orders-5c1e77ab"),
        later("retry", "orders-90d2f4e1", State::Running),
        Job::paused("a"),
        Job::paused("b"),
    ]);
    world.propose(Resume, &["first"]);
    assert_eq!(world.console.confirm(""), None);

    world.propose_all(Resume);
    assert_eq!(world.planned(), ["a", "b"]);
    let key = world.key("first");
    world.console.choose(Choice::Include(key));
    let plan = world.plan();
    assert!(plan.is_gradual() && world.warnings()[0].starts_with("Relaunched"));
    let run = world.confirm();
    assert_eq!(
        (world.finish(run).as_str(), world.updated()[2].as_str()),
        ("3 resumed, 1 skipped", "first")
    );
}

#[test]
fn a_relaunch_that_is_found_or_launched_after_the_confirmation_is_still_not_resumed() {
    let mut service = service([
        Job::paused("first").named("orders-5c1e77ab"),
        later("retry", "orders-90d2f4e1", State::Done),
    ]);
    service.fail(1, "/jobs/retry", Fault::Late(seconds(10)));
    let mut world = World::open(service, "?project=demo");
    let run = world.act(Resume, "first");
    assert_eq!(world.finish(run), "1 skipped");

    let mut world = World::with([
        Job::paused("small").with(|job| job.vcpus = 1),
        Job::paused("first").named("orders-5c1e77ab"),
    ]);
    let run = world.resume_all_by_default();
    world.pass(minutes(1));
    world
        .service
        .add(later("retry", "orders-90d2f4e1", State::Running));
    world.finish(run);
    assert!(
        world
            .progress(run, "first")
            .starts_with("Skipped. Probably relaunched as orders-90d2f4e1")
    );
}

#[test]
fn a_resume_that_was_confirmed_before_the_list_came_waits_out_a_hiccup_and_is_not_sent_blind() {
    for (failures, tally) in [(1, "1 skipped"), (usize::MAX, "1 held back")] {
        let mut service = service([
            Job::paused("first").named("orders-5c1e77ab"),
            later("retry", "orders-90d2f4e1", State::Done),
        ]);
        service.fail(
            failures,
            "aggregated",
            Fault::Reply(Response::error(503, "")),
        );
        let mut world = World::unopened(service, "?job=demo/europe-west1/first");
        world.until(seconds(1), |world| world.find("first").is_some());
        let run = world.act(Resume, "first");
        assert_eq!(world.finish(run), tally);
        if failures > 1 {
            world.console.propose(Proposal::Retry(run));
            let key = world.key("first");
            world.console.choose(Choice::Include(key));
            assert!(world.warnings()[0].starts_with("A relaunch can't be ruled out"));
            let run = world.confirm();
            assert_eq!(world.finish(run), "1 resumed");
        }
    }
}

#[test]
fn a_relaunch_during_a_long_wait_at_the_confirmation_is_looked_for_before_the_resume() {
    let mut world = World::with([Job::paused("first").named("orders-5c1e77ab")]);
    world.propose(Resume, &["first"]);
    world.sleep(minutes(10));
    world
        .service
        .add(later("retry", "orders-90d2f4e1", State::Running));
    world.service.settings.latency = Latency::SLOW;
    world.pump();
    let run = world.confirm();
    assert_eq!(world.finish(run), "1 skipped");
}

#[test]
fn a_later_job_that_many_paused_ones_are_compared_with_is_read_and_counted_against_the_quota_once()
{
    let run = |job: Job| {
        let id = job.id.clone();
        job.named("orders").with_parameter("day", &id)
    };
    let later_jobs = (0..150).map(|number| later(&format!("later{number}"), "", State::Done));
    let mut service = service(
        numbered(150, Job::paused)
            .into_iter()
            .chain(later_jobs)
            .map(run),
    );
    service.settings.latency = Latency::fixed(1);
    let mut world = World::open(service, "?project=demo");
    assert_eq!(world.calls("/jobs/later"), 150);
    world.service.add(Job::paused("new"));
    world.until(seconds(11), |world| world.knows_every_pause());
}
