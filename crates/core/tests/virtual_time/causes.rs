//! Why a job paused, from its messages.

use dataflow_console_core::{
    Action,
    cause::{self, Finding, Repeat},
};
use dataflow_simulator::{Event, Job, Shortage, State, traces};

use crate::world::*;

#[test]
fn only_what_the_messages_show_is_claimed() {
    let error = traces::python_bad_record("x");
    let lost_worker = "Workflow failed. Causes: S01:Read failed., The job failed because a work item has failed 4 times.\n  Root cause: The worker lost contact with the service.,\n";
    let world = World::with([
        Job::paused("repeated").after_failing(&error),
        Job::paused("once").said(minutes(3), "ERROR", &error),
        Job::paused("long-ago")
            .said(hours(2), "ERROR", &error)
            .aged(hours(5)),
        Job::paused("none").said(minutes(1), "WARNING", "Slow worker"),
        Job::paused("lost").said(minutes(2), "ERROR", lost_worker),
        Job::paused("bare").said(minutes(2), "ERROR", traces::FOURTH_FAILURE),
    ]);
    assert_eq!(
        world.remark("repeated"),
        "ValueError: could not convert string to float: 'x'"
    );
    assert!(
        matches!(&world.job("repeated").diagnosis().value().unwrap().finding, Finding::Caused(failure) if failure.count == 4 && *failure.trace == error)
    );
    assert!(
        world
            .remark("once")
            .starts_with("Last error 3m earlier: ValueError")
    );
    assert!(
        world
            .remark("long-ago")
            .starts_with("Last error 2h earlier")
    );
    assert_eq!(world.remark("none"), "No error in its messages");
    assert_eq!(
        world.remark("lost"),
        "The worker lost contact with the service"
    );
    assert_eq!(
        world.remark("bare"),
        "Repeated failures, with no worker error in the messages"
    );
}

#[test]
fn an_error_from_before_an_earlier_pause_is_not_this_pauses_cause() {
    let error = traces::python_bad_record("x");
    let restarted = Job::paused("restarted")
        .failed_earlier(minutes(8), &error)
        .said(
            minutes(5),
            "BASIC",
            &traces::starting_workers("europe-west1"),
        );
    let mut world = World::with([
        restarted,
        Job::running("seen")
            .in_state(State::Paused, seconds(5))
            .after_failing(&error),
    ]);
    assert_eq!(world.remark("restarted"), "No error in its messages");

    // Here no message marks the resume, and only the browser's memory tells.
    world.service.happen("seen", Event::Becomes(State::Running));
    world.service.job_mut("seen").messages.pop();
    world.service.request("seen", State::Pausing).unwrap();
    world.sleep(minutes(1));
    world.reload();
    world.pass(seconds(3));
    assert_eq!(world.remark("seen"), "No error in its messages so far");
}

#[test]
fn a_job_that_pauses_again_says_whether_the_cause_is_the_same() {
    let first = traces::java_refused("pricing-db", 1);
    let other_cause =
        Repeat::OtherCause("ConnectException: Connection refused (pricing-db:5432)".into());
    for (second, expected) in [
        (traces::java_refused("pricing-db", 2), Repeat::SameCause),
        (traces::python_bad_record("x"), other_cause),
    ] {
        let mut world = World::with([Job::paused("j1").after_failing(&first)]);
        assert_eq!(world.job("j1").diagnosis().value().unwrap().repeat, None);
        world.service.happen("j1", Event::Becomes(State::Running));
        world
            .service
            .schedule("j1", seconds(5), Event::KeepsFailing(second));
        world.pass(minutes(5));
        world.propose_all(Action::Resume);
        let warned = world.warnings();
        assert_eq!(warned.len(), usize::from(expected == Repeat::SameCause));
        assert_eq!(
            world.job("j1").diagnosis().value().unwrap().repeat,
            Some(expected)
        );
    }
}

#[test]
fn a_failed_job_tells_a_stockout_or_quota_error_from_its_own_codes_trouble() {
    let own =
        "Error message from worker: a.ApiException: QUOTA_EXCEEDED for the maps API".to_owned();
    let cases = [
        (
            traces::shortage(Shortage::Stockout, "r"),
            Some(cause::Shortage::Stockout),
        ),
        (
            traces::shortage(Shortage::Quota, "r"),
            Some(cause::Shortage::Quota),
        ),
        (
            traces::shortage(Shortage::InstanceQuota, "r"),
            Some(cause::Shortage::Quota),
        ),
        (
            traces::shortage(Shortage::InsufficientQuota, "r"),
            Some(cause::Shortage::Quota),
        ),
        (
            traces::shortage(Shortage::Unexplained, "r"),
            Some(cause::Shortage::Unexplained),
        ),
        (own, None),
    ];
    for (message, shortage) in cases {
        let job = Job::running("j1")
            .in_state(State::Failed, hours(1))
            .said(minutes(1), "ERROR", &message)
            .said(seconds(5), "ERROR", "Workflow failed.");
        let world = World::open(service([job]), "?job=demo/europe-west1/j1");
        assert_eq!(world.job("j1").cause().unwrap().shortage, shortage);
    }
}

#[test]
fn one_outage_is_one_group_across_projects() {
    let refused = |id: &str, project: &str, host: &str| {
        Job::paused(id)
            .at(project, "us-east1")
            .after_failing(&traces::java_refused(host, id.len() as u64))
    };
    let jobs = [
        refused("a", "demo", "pricing-db").lasting("1h"),
        refused("bb", "other", "pricing-db"),
        refused("ccc", "demo", "orders-db").lasting("2h"),
        Job::running("r"),
    ];
    let mut world = World::open(service(jobs), "?project=demo&project=other&group=cause");
    let groups: Vec<_> = world
        .listing()
        .groups
        .into_iter()
        .map(|group| format!("{} {}", group.jobs.len(), group.label()))
        .collect();
    assert_eq!(
        groups,
        [
            "2 ConnectException: Connection refused (pricing-db:5432)",
            "1 ConnectException: Connection refused (orders-db:5432)",
            "1 Neither paused nor failed"
        ]
    );
}

#[test]
fn four_errors_that_are_hours_apart_may_be_the_cause_unless_the_job_went_on_for_hours_after() {
    let remark = |minutes_before: [i64; 4]| {
        let job = minutes_before
            .into_iter()
            .fold(Job::paused("j1").aged(hours(12)), |job, before| {
                job.said(minutes(before), "ERROR", "a.FlakyException")
            });
        World::with([job]).remark("j1")
    };
    assert_eq!(remark([600, 400, 200, 15]), "FlakyException");
    assert_eq!(
        remark([600, 400, 200, 180]),
        "Last error 3h earlier: FlakyException"
    );
}

#[test]
fn the_cause_does_not_depend_on_how_long_pausing_took_or_on_what_came_after_the_fourth_failure() {
    let (error, straggler) = (
        traces::python_bad_record("x"),
        "a.InterruptedException: shutting down",
    );
    let without_summary = (41..45).fold(Job::paused("unsummarised"), |job, before| {
        job.said(minutes(before), "ERROR", &error)
    });
    let world = World::with([
        Job::paused("slow")
            .aged(hours(9))
            .failed_earlier(hours(3), &error),
        Job::paused("straggler")
            .failed_earlier(minutes(20), &error)
            .said(minutes(5), "ERROR", straggler),
        without_summary.said(minutes(30), "ERROR", straggler),
    ]);
    for id in ["slow", "straggler", "unsummarised"] {
        assert_eq!(
            world.remark(id),
            "ValueError: could not convert string to float: 'x'",
            "{id}"
        );
    }
}

#[test]
fn errors_that_the_job_got_over_are_not_the_cause() {
    let job = (31..35).fold(Job::paused("j1"), |job, before| {
        job.said(minutes(before), "ERROR", "a.FlakyException")
    });
    let world = World::with([job.said(minutes(10), "BASIC", "Executing operation WriteRows")]);
    assert_eq!(world.remark("j1"), "Last error 31m earlier: FlakyException");
}

#[test]
fn dataflows_own_root_cause_outranks_an_unrelated_error_that_came_more_often() {
    let job = (3..12).fold(Job::paused("j1"), |job, before| {
        job.said(minutes(before), "ERROR", "a.FlakyException")
    });
    let summary = traces::FOURTH_FAILURE.replace("Work item failed", "SDK disconnect");
    let world = World::with([
        job.said(minutes(2), "ERROR", &summary),
        Job::paused("j2").after_failing(&traces::harness_crashed(3)),
    ]);
    assert_eq!(world.remark("j1"), "SDK disconnect");
    assert_eq!(
        world.job("j1").cause().unwrap().group,
        world.job("j2").cause().unwrap().group
    );
}

#[test]
fn messages_that_are_published_late_are_still_found_with_or_without_a_summary() {
    for summarises_pauses in [true, false] {
        let mut world = World::with([Job::running("j1")]);
        (
            world.service.settings.message_lag,
            world.service.settings.summarises_pauses,
        ) = (minutes(3), summarises_pauses);
        world
            .service
            .happen("j1", Event::KeepsFailing("a.LateException".into()));
        world.pass(seconds(30));
        assert_eq!(world.remark("j1"), "No error in its messages so far");
        world.until(minutes(7), |world| world.remark("j1") == "LateException");
        world.pass(minutes(30));
        let calls = world.calls("/messages");
        world.pass(minutes(30));
        assert_eq!(world.calls("/messages"), calls);
    }
}

#[test]
fn a_job_that_is_pausing_itself_already_shows_why() {
    let mut world = World::with([Job::running("j1")]);
    world.service.settings.transition = minutes(4);
    world
        .service
        .happen("j1", Event::KeepsFailing("a.BadException".into()));
    world.until(minutes(4), |world| {
        world.state("j1") == "Pausing" && world.remark("j1") == "BadException"
    });
    world.until(minutes(5), |world| {
        assert_eq!(world.remark("j1"), "BadException");
        world.state("j1") == "Paused"
    });
}

#[test]
fn a_pause_made_here_says_so_and_is_never_blamed_on_passing_errors() {
    for spacing in [30, 1] {
        let flaky = |job: Job, number: i64| {
            job.said(
                minutes(number * spacing) - hours(3),
                "ERROR",
                "a.FlakyException",
            )
        };
        let mut world = World::with([(1..=4).fold(Job::running("j1").aged(hours(3)), flaky)]);
        let run = world.act(Action::Pause, "j1");
        world.finish(run);
        world.reload();
        world.pass(seconds(5));
        assert_eq!(
            (world.remark("j1").as_str(), world.job("j1").cause()),
            ("Paused from this browser", None)
        );
        assert!(world.alerts.iter().all(|alert| !alert.needs_a_person()));
    }
}

#[test]
fn a_page_of_messages_that_is_too_large_is_read_in_smaller_ones() {
    let mut service = service([Job::paused("j1").after_failing("a.BadException")]);
    let huge = dataflow_simulator::Response::json(
        200,
        " ".repeat(dataflow_console_core::api::MAX_REPLY_BYTES) + "{}",
    );
    service.fail_always(
        "&pageSize=1000&fields=nextPageToken,jobMessages",
        dataflow_simulator::Fault::Reply(huge),
    );
    let world = World::open(service, "?job=demo/europe-west1/j1");
    assert_eq!(
        (
            world.remark("j1").as_str(),
            world.console.open_job().unwrap().feed.count()
        ),
        ("BadException", 5)
    );
}
