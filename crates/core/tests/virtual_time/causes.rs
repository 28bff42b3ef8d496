//! Why a job paused, from its messages.

use dataflow_console_core::cause::{self, Capacity, Cause, Finding, Reading, Repeat};
use dataflow_simulator::{Event, Job, Shortage, State, traces};

use crate::world::*;

fn cause_of(message: &str) -> Cause {
    match cause::read(message) {
        Reading::Error(cause) => cause,
        summary => panic!("{summary:?}"),
    }
}

#[test]
fn the_headline_is_the_innermost_exception_and_its_message() {
    let cases = [
        (traces::java_refused("pricing-db", 1), "ConnectException: Connection refused (pricing-db:5432)"),
        (traces::python_bad_record("n/a"), "ValueError: could not convert string to float: 'n/a'"),
        (traces::go_status("geo.internal", 503), "GET https://geo.internal/v2/lookup?id=88231 returned status 503"),
        ("(9f3ac1d0): java.lang.RuntimeException: a.b.UserCodeException: java.io.IOException: disk: full\n\tat a.B.c(B.java:1)".into(), "IOException: disk: full"),
        ("java.lang.RuntimeException: outer\na.B.c(B.java:1)\nCaused by: java.lang.NullPointerException\na.B.d(B.java:2)".into(), "NullPointerException"),
        ("a.Outer: x a.B.c(B.java:1) Caused by: a.b.BadRow: no total at a.B.d(B.java:2) a.B.e(B.java:3)".into(), "BadRow: no total"),
        ("a.RealException: real\n\tSuppressed: a.CloseException: close\n\tCaused by: a.SideException: side".into(), "RealException: real"),
        (
            "java.lang.RuntimeException: Error received from SDK harness for instruction 7: Traceback (most recent call last):\r\n  File \"a.py\", line 1, in f\r\n    row['sku']\r\nKeyError: 'sku' [while running 'Price']\r\n\r\n\tat a.B.c(B.java:1)".into(),
            "KeyError: 'sku'",
        ),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\nsocket.timeout: timed out\nmore words\n".into(), "socket.timeout: timed out"),
        ("process bundle failed for instruction 5 using plan 4 : panic: index out of range [3] goroutine 87 [running]:\nruntime/debug.Stack()".into(), "panic: index out of range [3]"),
        ("Error message from worker: The disk is full. For more information, see the guide.".into(), "The disk is full."),
    ];
    for (message, headline) in cases {
        assert_eq!(cause_of(&message).headline, headline);
    }
    assert_eq!(cause_of(&traces::python_bad_record("x")).step.as_deref(), Some("ParseInvoice"));
    assert_eq!(cause_of(&traces::go_status("a", 500)).step.as_deref(), Some("main.geocodeFn"));
}

#[test]
fn causes_that_differ_only_in_ids_times_and_values_are_one_but_hosts_and_status_codes_differ() {
    let is_same = |a: &str, b: &str| cause_of(a).signature == cause_of(b).signature;
    let python = |host: &str| {
        format!(
            "Traceback (most recent call last):\n  File \"a.py\"\nConnectionRefusedError: [Errno 111] Connection refused\n\nTraceback (most recent call last):\n  File \"b.py\"\nrequests.exceptions.ConnectionError: HTTPSConnectionPool(host='{host}', port=443): Max retries"
        )
    };
    assert!(is_same(&traces::java_refused("db", 1), &traces::java_refused("db", 99_999)));
    assert!(is_same(&traces::python_bad_record("12,40"), &traces::python_bad_record("n/a")));
    assert!(is_same(
        "a.BadException: row 417 at 2027-01-02T03:04:05Z id 7f3a99c0-11aa",
        "a.BadException: row 9 at 2027-01-03T10:00:00Z id b0b0c1d2-93ff"
    ));
    assert!(is_same(
        "a.BadException: can't parse {\"a\": 1} of ann@example.com",
        "a.BadException: can't parse {\"b\": {}} of bo@example.org"
    ));
    assert!(is_same("a.FileException: gs://in/2027/a.csv is gone", "a.FileException: gs://in/2026/b.csv is gone"));
    assert!(!is_same(&traces::java_refused("db-1", 1), &traces::java_refused("db-2", 1)));
    assert!(!is_same(&python("prices"), &python("stock")));
    assert!(!is_same(&traces::go_status("a", 503), &traces::go_status("a", 403)));
    assert!(!is_same("a.HttpException: 503 Service Unavailable", "a.HttpException: 502 Service Unavailable"));
    assert!(!is_same("a.NetException: no route to 10.0.0.1", "a.NetException: no route to 10.0.0.2"));
    assert!(!is_same(
        "java.net.UnknownHostException: shard-101.internal",
        "java.net.UnknownHostException: shard-102.internal"
    ));
}

#[test]
fn only_what_the_messages_show_is_claimed() {
    let error = traces::python_bad_record("x");
    let lost_worker = "Workflow failed. Causes: S01:Read failed., The job failed because a work item has failed 4 times.\n  Root cause: The worker lost contact with the service.,\n";
    let world = World::with([
        Job::paused("repeated").after_failing(&error),
        Job::paused("once").said(minutes(3), "ERROR", &error),
        Job::paused("long-ago").said(hours(2), "ERROR", &error).aged(hours(5)),
        Job::paused("none").said(minutes(1), "WARNING", "Slow worker"),
        Job::paused("lost").said(minutes(2), "ERROR", lost_worker),
        Job::paused("bare").said(minutes(2), "ERROR", traces::FOURTH_FAILURE),
    ]);
    assert_eq!(world.remark("repeated"), "ValueError: could not convert string to float: 'x'");
    assert!(
        matches!(&world.job("repeated").diagnosis().unwrap().finding, Finding::Caused(failure) if failure.count == 4 && *failure.trace == error)
    );
    assert!(world.remark("once").starts_with("Last error 3m earlier: ValueError"));
    assert!(world.remark("long-ago").starts_with("Last error 2h earlier"));
    assert_eq!(world.remark("none"), "No error in its messages");
    assert_eq!(world.remark("lost"), "The worker lost contact with the service.");
    assert_eq!(world.remark("bare"), "Repeated failures, with no worker error in the messages");
}

#[test]
fn an_error_from_before_an_earlier_pause_is_not_this_pauses_cause() {
    let error = traces::python_bad_record("x");
    let restarted = Job::paused("restarted").failed_earlier(minutes(8), &error).said(
        minutes(5),
        "BASIC",
        &traces::starting_workers("europe-west1"),
    );
    let mut world =
        World::with([restarted, Job::running("seen").in_state(State::Paused, seconds(5)).after_failing(&error)]);
    assert_eq!(world.remark("restarted"), "No error in its messages");

    // Here no message marks the resume, and only the browser's memory tells.
    world.service.happen("seen", Event::Becomes(State::Running));
    world.service.job_mut("seen").messages.pop();
    world.service.request("seen", State::Pausing).unwrap();
    world.sleep(minutes(1));
    world.reload();
    world.pass(seconds(3));
    assert_eq!(world.remark("seen"), "No error in its messages");
}

#[test]
fn a_job_that_pauses_again_says_whether_the_cause_is_the_same_and_is_read_once_for_each_pause() {
    let first = traces::java_refused("pricing-db", 1);
    let other_cause = Repeat::OtherCause("ConnectException: Connection refused (pricing-db:5432)".into());
    for (second, expected) in
        [(traces::java_refused("pricing-db", 2), Repeat::SameCause), (traces::python_bad_record("x"), other_cause)]
    {
        let mut world = World::with([Job::paused("j1").after_failing(&first)]);
        assert_eq!(world.job("j1").diagnosis().unwrap().repeat, None);
        world.service.happen("j1", Event::Becomes(State::Running));
        world.service.schedule("j1", seconds(5), Event::KeepsFailing(second));
        world.pass(minutes(5));
        world.propose_all(dataflow_console_core::Action::Resume);
        let warned = world.console.plan().unwrap().forecast(&world.console).paused_again;
        assert_eq!(warned.len(), usize::from(expected == Repeat::SameCause));
        assert_eq!(world.job("j1").diagnosis().unwrap().repeat, Some(expected));
        assert_eq!(world.calls("/messages"), 2);
    }
}

#[test]
fn a_failed_job_tells_a_stockout_or_quota_error_from_its_own_codes_trouble() {
    let own = "Error message from worker: a.ApiException: QUOTA_EXCEEDED for the maps API".to_owned();
    let cases = [
        (traces::shortage(Shortage::Stockout, "r"), Some(Capacity::Stockout)),
        (traces::shortage(Shortage::Quota, "r"), Some(Capacity::Quota)),
        (own, None),
    ];
    for (message, capacity) in cases {
        let job = Job::running("j1").in_state(State::Failed, hours(1)).said(minutes(1), "ERROR", &message).said(
            seconds(5),
            "ERROR",
            "Workflow failed.",
        );
        let world = World::open(service([job]), "?job=demo/europe-west1/j1");
        assert_eq!(world.job("j1").diagnosis().unwrap().cause().unwrap().capacity, capacity);
    }
}

#[test]
fn one_outage_is_one_group_across_projects() {
    let refused = |id: &str, project: &str, host: &str| {
        Job::paused(id).at(project, "us-east1").after_failing(&traces::java_refused(host, id.len() as u64))
    };
    let jobs = [
        refused("a", "demo", "pricing-db").lasting("1h"),
        refused("bb", "other", "pricing-db"),
        refused("ccc", "demo", "orders-db").lasting("2h"),
        Job::running("r"),
    ];
    let mut world = World::open(service(jobs), "?project=demo&project=other&group=cause");
    let groups: Vec<_> =
        world.listing().groups.into_iter().map(|group| format!("{} {}", group.jobs.len(), group.title)).collect();
    assert_eq!(
        groups,
        [
            "2 ConnectException: Connection refused (pricing-db:5432)",
            "1 ConnectException: Connection refused (orders-db:5432)",
            "1 not paused"
        ]
    );
}

#[test]
fn errors_spread_over_many_hours_are_not_taken_for_the_cause_of_a_pause_by_hand() {
    let job = [600, 400, 200, 15]
        .into_iter()
        .fold(Job::paused("j1").aged(hours(12)), |job, before| job.said(minutes(before), "ERROR", "a.FlakyException"));
    assert_eq!(World::with([job]).remark("j1"), "Last error 15m earlier: FlakyException");
}
