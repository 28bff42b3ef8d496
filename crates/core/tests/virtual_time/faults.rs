//! A failing service: what was known stays, the cause is named, and the console recovers unaided.

use std::sync::Arc;

use dataflow_console_core::{Action, api::MAX_REPLY_BYTES, console::Refresh, known::Problem};
use dataflow_simulator::{Event, Fault, Job, Response, State, scenario};
use serde_json::json;

use crate::world::*;

type ProblemOfPart = fn(&World) -> Option<Arc<Problem>>;

/// Each fault, and words that its message must have.
pub fn faults() -> Vec<(Fault, &'static str)> {
    let error = |code| Fault::Reply(Response::error(code, "Because"));
    vec![
        (error(400), "refused the request: Because"),
        (error(401), "sign-in has expired"),
        (error(403), "Permission denied"),
        (error(404), "Not found"),
        (error(429), "quota"),
        (
            Fault::Reply(Response::error(429, "").with_header("retry-after", "20")),
            "quota",
        ),
        (error(500), "unavailable"),
        (error(503), "unavailable"),
        (
            Fault::Reply(Response::html(502, "<h1>Bad Gateway</h1>")),
            "unavailable: HTTP 502",
        ),
        (Fault::Reply(Response::html(302, "")), "sign-in has expired"),
        (
            Fault::Reply(Response::html(200, "<html>Sign in</html>")),
            "sign-in has expired",
        ),
        (Fault::Reply(Response::json(200, "[]")), "unreadable"),
        (
            Fault::Reply(Response {
                status: 200,
                ..Response::error(503, "Because")
            }),
            "unavailable: Because",
        ),
        (
            Fault::Reply(Response::json(200, json!({"error": "Because"}))),
            "unavailable: Because",
        ),
        (Fault::CutOff, "cut off"),
        (Fault::Hang, "No reply came"),
    ]
}

#[test]
fn when_the_list_fails_rows_stay_marked_stale_and_reads_back_off_and_recover() {
    for (fault, words) in faults()
        .into_iter()
        .chain([(Fault::LoopingToken, "pages never end")])
    {
        let mut world = World::with([Job::running("j1")]);
        world.service.fail_always("jobs:aggregated", fault.clone());
        world.service.calls.clear();
        world.pass(minutes(3));
        assert!(
            world.notices().contains(words),
            "{fault:?}: {}",
            world.notices()
        );
        assert!(world.console.freshness().is_stale, "{fault:?}");
        assert!(world.job("j1").staleness().is_some(), "{fault:?}");
        assert_eq!(world.state("j1"), "Running");
        assert!(
            world.service.calls.len() <= 32,
            "{fault:?}: {} calls",
            world.service.calls.len()
        );

        world.service.rules.clear();
        world.until(seconds(60), |world| world.notices().is_empty());
        assert_eq!(world.job("j1").staleness(), None, "{fault:?}");
    }
}

#[test]
fn each_read_of_a_jobs_page_names_its_own_failure_and_recovers() {
    let parts: [(&str, ProblemOfPart); 5] = [
        (",labels,", |world| {
            world.job("j1").details().problem().cloned()
        }),
        ("stageStates", |world| {
            world.job("j1").stages().problem().cloned()
        }),
        ("/metrics", |world| {
            world.job("j1").usage().problem().cloned()
        }),
        ("MESSAGE_DEBUG", |world| {
            world.console.open_job()?.feed.read.problem().cloned()
        }),
        ("MESSAGE_BASIC", |world| {
            world.job("j1").diagnosis().problem().cloned()
        }),
    ];
    for (pattern, problem) in parts {
        let paged = pattern
            .starts_with("MESSAGE")
            .then_some((Fault::LoopingToken, "pages never end"));
        for (fault, words) in faults().into_iter().chain(paged) {
            let mut service = service([Job::paused("j1").after_failing("a.BadException")]);
            service.fail_always(pattern, fault.clone());
            let mut world = World::open(service, "?job=demo/europe-west1/j1");
            world.pass(seconds(25));
            let project = world.key("j1").project().clone();
            let message = problem(&world).map(|problem| wording::explain(&problem, &project));
            assert!(
                message
                    .as_ref()
                    .is_some_and(|message| message.contains(words)),
                "{pattern}, {fault:?}: {message:?}"
            );
            assert_eq!(world.state("j1"), "Paused");

            world.service.rules.clear();
            world.pass(minutes(1));
            assert_eq!(problem(&world), None, "{pattern}, {fault:?}");
            assert_eq!(
                (
                    world.remark("j1").as_str(),
                    world.console.open_job().unwrap().feed.count()
                ),
                ("BadException", 5)
            );
        }
    }
}

#[test]
fn every_fault_of_an_update_or_of_the_reads_that_follow_it_ends_in_a_true_outcome() {
    for (pattern, (fault, _)) in ["PUT", "pausable"]
        .into_iter()
        .flat_map(|pattern| faults().into_iter().map(move |fault| (pattern, fault)))
    {
        let mut world = World::with([Job::running("j1")]);
        world.service.fail_always(pattern, fault.clone());
        let run = world.act(Action::Pause, "j1");
        let is_paused = world.finish(run) == "1 paused";
        assert_eq!(
            is_paused,
            world.service.job("j1").state == State::Paused,
            "{pattern}, {fault:?}: {}",
            world.tally(run)
        );
    }
}

#[test]
fn each_refusal_gets_its_own_fix_while_other_projects_show() {
    let disabled = "Dataflow API has not been used in project 1 before or it is disabled.";
    let because = |reason: &str| {
        let detail = json!({"reason": reason, "metadata": {"consumer": "projects/billing-1"}});
        Response::json(
            403,
            json!({"error": {"message": "No", "details": [detail]}}),
        )
    };
    for (response, advice) in [
        (
            Response::error(403, "No"),
            "Check the spelling of other, and that you have roles/dataflow.viewer",
        ),
        (Response::error(404, "No"), "Check the spelling of other"),
        (
            Response::error(403, disabled),
            "gcloud services enable dataflow.googleapis.com --project=1\n",
        ),
        (
            because("SERVICE_DISABLED"),
            "--quota-project, or enable it with: gcloud services enable dataflow.googleapis.com --project=billing-1",
        ),
        (
            because("USER_PROJECT_DENIED"),
            "may not use the quota project billing-1. Choose another with --quota-project",
        ),
        (
            because("ACCESS_TOKEN_SCOPE_INSUFFICIENT"),
            "allow the cloud-platform scope",
        ),
    ] {
        let mut service = service([Job::running("j1")]);
        service.fail_always("projects/other", Fault::Reply(response));
        let mut world = World::open(service, "?project=demo&project=other");
        assert!(world.notices().contains(advice), "{}", world.notices());
        assert_eq!(
            (world.rows(""), world.job("j1").staleness()),
            (vec!["j1".into()], None)
        );
    }
}

#[test]
fn over_quota_the_console_slows_down_keeps_its_rows_and_honours_retry_after() {
    for (retry_after, most_calls) in [("soon", 8), ("45", 2)] {
        let mut world = World::with(numbered(200, Job::running));
        world.service.calls.clear();
        world.service.fail_always(
            "",
            Fault::Reply(Response::error(429, "").with_header("retry-after", retry_after)),
        );
        world.pass(seconds(60));
        assert!(
            world.service.calls.len() <= most_calls,
            "{}",
            world.service.calls.len()
        );
        assert_eq!(world.rows("").len(), 200);
        world.service.rules.clear();
        world.pass(seconds(60));
        assert_eq!((world.notices(), world.calls("/jobs/")), (String::new(), 0));
    }
}

#[test]
fn retries_are_jittered() {
    let retry_times = |reloads| {
        let mut world = World::unopened(service([]), "?project=demo");
        (0..reloads).for_each(|_| world.reload());
        world
            .service
            .fail_always("", Fault::Reply(Response::error(503, "")));
        world.pass(minutes(2));
        world
            .service
            .calls
            .iter()
            .map(|(call, _)| call.time)
            .collect::<Vec<_>>()
    };
    assert_ne!(retry_times(0), retry_times(1));
}

#[test]
fn a_region_that_does_not_answer_is_named_and_all_of_it_is_read_when_it_is_back() {
    let mut service = scenario::generated(start(), 1, 600, 3);
    service.settings.failed_regions.push("us-central1".into());
    let mut world = World::open(service, "?project=project-1");
    assert!(world.notices().contains("us-central1 did not answer"));
    world.service.settings.failed_regions = vec!["europe-west1".into()];
    world.pass(seconds(15));
    for job in world.live().into_iter() {
        assert_eq!(
            job.staleness().is_some(),
            job.key.region() == "europe-west1",
            "{}",
            job.key
        );
    }
    world.service.settings.failed_regions.clear();
    world.pass(minutes(2));
    world.assert_in_step("after the regions are back");
    assert_eq!(world.notices(), "");
}

#[test]
fn an_older_reply_never_overwrites_a_newer_one() {
    let mut world = World::with([Job::running("j1")]);
    world
        .service
        .fail(1, "jobs:aggregated", Fault::Late(seconds(15)));
    world.until(seconds(15), |world| world.service.rules[0].times == 0);
    let run = world.act(Action::Pause, "j1");
    world.finish(run);
    for _ in 0..80 {
        world.pass(seconds(1) / 4);
        assert_eq!(world.state("j1"), "Paused");
    }
}

#[test]
fn a_list_that_lags_behind_the_job_does_not_turn_it_back() {
    let mut world = World::with([Job::running("j1")]);
    let lagging = world.service.handle(dataflow_simulator::Call::new(
        "GET",
        "/v1b3/projects/demo/jobs:aggregated",
        "",
    ));
    world.service.fail_always(
        "jobs:aggregated",
        Fault::Reply(Response::json(200, lagging.body)),
    );
    let run = world.act(Action::Pause, "j1");
    assert_eq!(world.finish(run), "1 paused");
    for _ in 0..120 {
        world.pass(seconds(1) / 4);
        assert_eq!(world.state("j1"), "Paused");
    }
}

#[test]
fn offline_or_after_a_days_sleep_old_states_are_marked_until_they_are_read_again() {
    let mut world = World::with([Job::running("j1")]);
    world.service.happen("j1", Event::Becomes(State::Done));
    world.sleep(hours(24));
    world.is_offline = true;
    world.pump();
    assert!(world.job("j1").staleness() >= Some(hours(24)));
    world.pass(minutes(5));
    assert!(world.notices().contains("Check the connection"));
    world.is_offline = false;
    let now = world.local_now();
    world.console.refresh(now, Refresh::Reconnected);
    world.until(seconds(1), |world| world.state("j1") == "Done");
}

#[test]
fn a_reply_over_the_limit_is_refused() {
    let mut world = World::with([Job::running("j1")]);
    world.service.fail(
        1,
        "jobs:aggregated",
        Fault::Reply(Response::json(200, " ".repeat(MAX_REPLY_BYTES) + "{}")),
    );
    world.until(seconds(15), |world| {
        world.notices().contains("over the limit of 32 MB")
    });
    assert_eq!(world.rows(""), ["j1"]);
}

#[test]
fn malformed_messages_are_counted() {
    let mut service = service([Job::paused("j1").said(minutes(1), "BASIC", "Fine")]);
    service.fail_always("/messages", Fault::MalformedRow);
    let world = World::open(service, "?job=demo/europe-west1/j1");
    assert_eq!(
        world.remark("j1"),
        "No error seen, but 1 message could not be read"
    );
    assert_eq!(world.console.open_job().unwrap().feed.unreadable, 1);
}

#[test]
fn refresh_now_always_tries_even_when_the_service_asked_for_a_wait() {
    let mut world = World::with([Job::running("j1")]);
    world.service.fail(
        1,
        "aggregated",
        Fault::Reply(Response::error(429, "").with_header("retry-after", "600")),
    );
    world.pass(seconds(30));
    let now = world.local_now();
    world.console.refresh(now, Refresh::Reconnected);
    world.pass(seconds(1));
    assert!(world.notices().contains("quota"));
    world.console.refresh(now, Refresh::Asked);
    world.until(seconds(1), |world| world.notices().is_empty());
}
