//! One action on one job, followed to its real end.

use dataflow_console_core::{Action::*, run::Outcome};
use dataflow_simulator::{
    Event, Fault, Job, OnPause, OnResume, Response, SendsPausable, Shortage, State, traces,
};

use crate::world::*;

#[test]
fn each_action_sends_one_exact_request_to_the_jobs_own_region() {
    let cases = [
        (Pause, Job::running("j1"), "PAUSING", "1 paused"),
        (Resume, Job::paused("j1"), "RUNNING", "1 resumed"),
        (Drain, Job::streaming("j1"), "DRAINED", "1 drained"),
        (Cancel, Job::running("j1"), "CANCELLED", "1 cancelled"),
        (Cancel, Job::paused("j1"), "CANCELLED", "1 cancelled"),
        (
            Cancel,
            Job::running("j1").in_state(State::Pausing, seconds(0)),
            "CANCELLED",
            "1 cancelled",
        ),
    ];
    for (action, job, requested, tally) in cases {
        let mut world = World::with([job.at("demo", "asia-east1")]);
        let run = world.act(action, "j1");
        assert_eq!(
            world.console.confirm("1"),
            None,
            "a second click has nothing to confirm"
        );
        assert_eq!(world.finish(run), tally);
        let expected = (
            "/v1b3/projects/demo/locations/asia-east1/jobs/j1".into(),
            format!(r#"{{"requestedState":"JOB_STATE_{requested}"}}"#),
        );
        assert_eq!(world.service.updates(), [expected]);
        assert_eq!(
            world.calls("/locations/"),
            world.calls("/locations/asia-east1/")
        );
    }
}

#[test]
fn a_change_to_a_job_just_acted_on_shows_within_two_seconds() {
    let mut world = World::with([Job::running("j1")]);
    world.act(Pause, "j1");
    world.until(seconds(10), |world| {
        world.service.job("j1").state == State::Paused
    });
    assert!(world.until(seconds(10), |world| world.state("j1") == "Paused") < seconds(2));
}

#[test]
fn a_pause_can_end_in_other_ways() {
    let mut world = World::with([
        Job::running("done").with(|job| job.on_pause = OnPause::Finishes),
        Job::running("failed"),
        Job::running("cancelled"),
    ]);
    let run = world.act_on_all(Pause);
    world.pass(seconds(2));
    world
        .service
        .happen("failed", Event::Becomes(State::Failed));
    world
        .service
        .request("cancelled", State::Cancelled)
        .unwrap();
    world.finish(run);
    assert_eq!(
        world.progress(run, "done"),
        "Finished before it could pause."
    );
    assert_eq!(world.outcome(run, "failed"), Some(Outcome::Failed));
    assert_eq!(
        world.outcome(run, "cancelled"),
        Some(Outcome::CancelledInstead)
    );
}

#[test]
fn a_failed_pause_is_remembered_after_a_reload_even_if_pausing_was_too_short_to_see() {
    for transition in [seconds(4), seconds(0)] {
        let mut service = service([Job::running("j1").with(|job| job.on_pause = OnPause::Fails)]);
        (service.settings.sends_pausable, service.settings.transition) =
            (SendsPausable::Never, transition);
        let mut world = World::open(service, "?project=demo");
        let run = world.act(Pause, "j1");
        assert_eq!(world.finish(run), "1 failed to pause");
        world.reload();
        world.pass(seconds(3));
        assert_eq!(world.remark("j1"), "Can't pause: an earlier pause failed");
    }
}

#[test]
fn a_pause_and_a_resume_while_the_laptop_slept_is_only_probably_a_failed_pause() {
    let mut service = service([Job::running("j1")]);
    service.settings.sends_pausable = SendsPausable::Never;
    let mut world = World::open(service, "?project=demo");
    let run = world.act(Pause, "j1");
    world.until(seconds(5), |world| world.state("j1") == "Pausing");
    world.sleep(minutes(10));
    world.service.request("j1", State::Running).unwrap();
    world.sleep(minutes(10));
    world.pass(seconds(5));
    assert_eq!(world.outcome(run, "j1"), Some(Outcome::RunningAgain));
    assert_eq!(world.actions("j1"), [Pause, Cancel]);
}

#[test]
fn a_pause_that_ended_while_the_laptop_slept_is_known_by_its_time() {
    let mut world = World::with([Job::running("j1")]);
    let run = world.act(Pause, "j1");
    world.pass(seconds(1));
    world.sleep(hours(8));
    world.pass(seconds(5));
    assert_eq!(world.tally(run), "1 paused");
}

#[test]
fn an_update_with_no_effect_is_never_reported_as_done_and_may_be_tried_again() {
    for job in [Job::running("j1"), Job::paused("j1")] {
        let mut world = World::with([job.with(|job| job.ignores_updates = true)]);
        let (run, state) = (world.act(Cancel, "j1"), world.state("j1").to_owned());
        world.pass(seconds(30));
        assert_eq!(
            world.progress(run, "j1"),
            format!("Cancel requested. State: {state}.")
        );
        assert_eq!(world.actions("j1"), []);
        assert_eq!(world.finish(run), "1 with no effect yet");
        assert!(world.actions("j1").contains(&Cancel));
        assert_eq!(world.updated(), ["j1"]);

        world.service.happen("j1", Event::Becomes(State::Cancelled));
        world.pass(seconds(15));
        assert_eq!(world.tally(run), "1 cancelled");
    }
}

#[test]
fn a_slow_cancel_is_followed_to_its_end_and_a_late_one_ends_done() {
    let mut service = service([Job::running("slow"), Job::running("late")]);
    service.settings.transition = seconds(240);
    let mut world = World::open(service, "?project=demo");
    let run = world.act_on_all(Cancel);
    world.pass(seconds(200));
    assert_eq!(
        (world.state("slow").as_str(), world.tally(run).as_str()),
        ("Cancelling", "2 under way")
    );
    assert_eq!(world.rows("q=state:live").len(), 2);
    world.service.happen("late", Event::Becomes(State::Done));
    world.finish(run);
    assert_eq!(world.outcome(run, "slow"), Some(Outcome::Cancelled));
    assert_eq!(
        world.progress(run, "late"),
        "Finished before it could cancel."
    );
    assert_eq!(world.updated().len(), 2);
}

#[test]
fn a_refusal_shows_the_services_message() {
    let mut world = World::with([Job::running("j1").in_state(State::Pending, seconds(5))]);
    let run = world.act(Cancel, "j1");
    assert_eq!(world.finish(run), "1 refused");
    assert!(world.progress(run, "j1").contains("it is not yet ready"));

    world
        .service
        .fail_always("PUT", Fault::Reply(Response::error(403, "No permission")));
    let run = world.act(Cancel, "j1");
    world.finish(run);
    assert!(
        world
            .progress(run, "j1")
            .contains("roles/dataflow.developer on demo")
    );
}

#[test]
fn a_resumed_job_that_then_fails_or_pauses_again_changes_its_outcome() {
    let error = traces::python_bad_record("x");
    let mut world = World::with([
        Job::paused("short").with(|job| job.on_resume = OnResume::RunsShort(Shortage::Stockout)),
        Job::paused("again")
            .after_failing(&error)
            .with(|job| job.on_resume = OnResume::Hits(error.clone())),
    ]);
    let run = world.act_on_all(Resume);
    world.finish(run);
    world.pass(seconds(40));
    assert_eq!(world.tally(run), "1 paused again, 1 failed");
    assert!(
        world
            .progress(run, "short")
            .contains("ZONE_RESOURCE_POOL_EXHAUSTED")
    );
    assert_eq!(
        world.progress(run, "again"),
        "Resumed, then paused again. ValueError: could not convert string to float: 'x'"
    );
}

#[test]
fn after_a_lost_reply_the_job_is_read_and_the_update_sent_again_only_if_it_had_no_effect() {
    let bad_gateway = Response::html(502, "<h1>Bad Gateway</h1>");
    let never = Response {
        delay: None,
        ..bad_gateway.clone()
    };
    let cases = [
        (Fault::ReplyAfterEffect(bad_gateway.clone()), 1),
        (Fault::ReplyAfterEffect(never), 1),
        (Fault::Reply(bad_gateway), 2),
        (Fault::Hang, 2),
    ];
    for (fault, sent) in cases {
        let mut world = World::with([Job::running("j1")]);
        world.service.fail(1, "PUT", fault.clone());
        let run = world.act(Pause, "j1");
        assert_eq!(
            (world.finish(run).as_str(), world.updated().len()),
            ("1 paused", sent),
            "{fault:?}"
        );
    }
}

#[test]
fn an_update_that_is_always_lost_is_given_up_after_three_tries() {
    let mut world = World::with([Job::running("j1")]);
    world
        .service
        .fail_always("PUT", Fault::Reply(Response::error(503, "Try later")));
    let run = world.act(Pause, "j1");
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("1 not known to be sent", 3)
    );
}

#[test]
fn an_update_that_meets_an_expired_sign_in_is_never_replayed() {
    let mut world = World::with([Job::running("j1")]);
    world.service.fail(
        1,
        "PUT",
        Fault::Reply(Response::html(401, "Invalid IAP credentials: empty token")),
    );
    let run = world.act(Pause, "j1");
    world.finish(run);
    assert_eq!(
        world.progress(run, "j1"),
        "The pause was not applied. Your sign-in has expired. Sign in again to go on."
    );
    assert!(world.console.notices()[0].next() == dataflow_console_core::console::Next::SignIn);
    world.reload();
    world.pass(minutes(5));
    assert_eq!(
        (world.updated().len(), world.state("j1").as_str()),
        (1, "Running")
    );
}

#[test]
fn a_cancel_or_a_drain_reads_the_job_first_so_one_that_a_colleague_has_changed_is_left_alone() {
    let mut world = World::with(numbered(3, Job::paused));
    world.propose_all(Cancel);
    world.pass(seconds(1));
    ["j0", "j1"]
        .into_iter()
        .for_each(|id| world.service.happen(id, Event::Becomes(State::Running)));
    let run = world.confirm();
    assert_eq!(
        (world.finish(run).as_str(), world.updated()),
        ("2 skipped, 1 cancelled", vec!["j2".into()])
    );

    let mut world = World::with([Job::streaming("j1")]);
    world.propose_all(Drain);
    world.service.settings.reaction = minutes(1);
    world.service.request("j1", State::Cancelled).unwrap();
    let run = world.confirm();
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("1 skipped", 0)
    );
}

#[test]
fn a_job_that_only_went_on_its_way_is_still_cancelled() {
    for (from, to) in [
        (State::Pausing, State::Paused),
        (State::Queued, State::Running),
    ] {
        let mut world = World::with([Job::running("j1").in_state(from, seconds(0))]);
        world.propose_all(Cancel);
        world.service.happen("j1", Event::Becomes(to));
        world.pass(seconds(15));
        let run = world.confirm();
        assert_eq!(world.finish(run), "1 cancelled");
    }
}

#[test]
fn cancelling_a_streaming_job_warns_of_data_in_flight_and_not_of_its_hours() {
    let mut world = World::with([Job::streaming("j1").aged(hours(400))]);
    world.propose_all(Cancel);
    world.pass(seconds(1));
    let plan = world.plan();
    assert_eq!(
        (
            wording::effects(&plan),
            wording::figure(&plan, &world.job("j1"))
        ),
        (vec![], "Running".into())
    );
    assert!(world.warnings()[0].contains("data in flight may be lost; Drain"));
}

#[test]
fn a_request_that_may_not_have_left_is_never_called_requested() {
    for (fault, updates) in [(Fault::Hang, 2), (Fault::Late(seconds(10)), 1)] {
        let mut world = World::with([Job::running("j1")]);
        world.service.fail(1, "PUT", fault);
        let run = world.act(Pause, "j1");
        world.until(seconds(5), |world| world.updated().len() == 1);
        world.reload();
        world.pump();
        assert!(
            world
                .progress(run, "j1")
                .starts_with("Not known to be sent")
        );
        world.finish(run);
        assert_eq!(world.progress(run, "j1"), "Paused.");
        assert_eq!(world.updated().len(), updates);
    }
}

#[test]
fn a_drain_or_a_pause_that_takes_hours_is_followed_to_its_end() {
    for (action, job, on_its_way, end) in [
        (Drain, Job::streaming("j1"), "Draining…", "1 drained"),
        (Pause, Job::running("j1"), "Pausing…", "1 paused"),
    ] {
        let mut world = World::with([job]);
        world.service.settings.transition = hours(3);
        let run = world.act(action, "j1");
        world.pass(hours(2) + minutes(30));
        assert_eq!(world.progress(run, "j1"), on_its_way);
        assert_eq!(world.finish(run), end);
    }
}

#[test]
fn one_stale_read_does_not_mark_a_pause_as_failed() {
    let stale = |state_time: serde_json::Value| {
        let job = serde_json::json!({"id": "j1", "location": "europe-west1", "currentState": "JOB_STATE_RUNNING", "currentStateTime": state_time});
        Fault::Reply(Response::json(200, job))
    };
    for state_time in [
        (start() - minutes(59)).to_rfc3339().into(),
        serde_json::Value::Null,
    ] {
        let mut service = service([Job::running("j1")]);
        (service.settings.transition, service.settings.sends_pausable) =
            (minutes(2), SendsPausable::Never);
        let mut world = World::open(service, "?project=demo");
        let run = world.act(Pause, "j1");
        world.until(seconds(5), |world| world.state("j1") == "Pausing");
        world.service.fail(1, "/jobs/j1?", stale(state_time));
        world.pass(minutes(3));
        assert_eq!(world.tally(run), "1 paused");
        let resume = world.act(Resume, "j1");
        world.finish(resume);
        assert_eq!(world.actions("j1"), [Pause, Cancel]);
    }
}

#[test]
fn what_someone_else_has_requested_shows_on_the_job_and_is_not_requested_again() {
    let mut world = World::with([Job::paused("cancel"), Job::paused("resume")]);
    world.service.settings.reaction = minutes(5);
    world.propose_all(Resume);
    world.pass(seconds(5));
    world.service.request("cancel", State::Cancelled).unwrap();
    world.service.request("resume", State::Running).unwrap();
    let run = world.confirm();
    world.pass(seconds(30));
    assert_eq!(
        world.job("cancel").pending().unwrap().describe(),
        "someone asked to cancel"
    );
    assert_eq!(world.finish(run), "2 skipped");
    assert!(world.updated().is_empty());
}

#[test]
fn a_run_that_waits_on_dead_credentials_says_so() {
    let mut world = World::with([Job::running("j1")]);
    world
        .service
        .fail_always("", Fault::Reply(Response::error(401, "")));
    let run = world.act(Cancel, "j1");
    world.pass(seconds(5));
    assert!(world.delay(run).contains("Your sign-in has expired"));
    world.finish(run);
    assert_eq!(
        world.progress(run, "j1"),
        "Not sent. Its present state could not be read. Your sign-in has expired."
    );
}

#[test]
fn a_lost_update_that_shows_late_is_followed_though_it_waits_to_be_sent_again() {
    let mut world = World::with((0..70).map(|number| Job::running(&format!("j{number}"))));
    world.service.settings.reaction = seconds(20);
    world.service.settings.shows_requested_state = false;
    world
        .service
        .fail(1, "PUT", Fault::ReplyAfterEffect(Response::error(503, "")));
    let run = world.act_on_all(Pause);
    assert_eq!(world.finish(run), "70 paused");
}

#[test]
fn a_pause_that_never_arrived_does_not_claim_one_that_came_hours_later() {
    let mut world = World::with([Job::running("j1")]);
    world
        .service
        .fail(3, "PUT", Fault::Reply(Response::error(503, "")));
    let run = world.act(Pause, "j1");
    world.pass(hours(2));
    world.service.request("j1", State::Pausing).unwrap();
    world.pass(minutes(2));
    assert_eq!(world.tally(run), "1 not known to be sent");
}
