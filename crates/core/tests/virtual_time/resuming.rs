//! What holds a resume back, what is left to do then, and which pause it is for.

use dataflow_console_core::{
    Action::{Cancel, Pause, Resume},
    alerts::Alert,
    console::Proposal,
    run::Instruction,
};
use dataflow_simulator::{
    self as sim, Fault, Job, Latency, OnResume, Response, Shortage, State, traces,
};
use fastrand::Rng;

use crate::{gradual::sized, world::*};

fn hit_by(host: &str, job: Job) -> Job {
    job.after_failing(&traces::java_refused(host, 1))
}

fn unsent_alerts(world: &World) -> usize {
    world
        .alerts
        .iter()
        .filter(|alert| matches!(alert, Alert::Unsent { .. }))
        .count()
}

#[test]
fn a_second_pause_holds_back_its_cause_and_another_job_goes_first_for_the_rest() {
    let again = hit_by("db", sized("first", 1))
        .with(|job| job.on_resume = OnResume::Hits(traces::java_refused("db", 2)));
    let far = hit_by("db", Job::paused("far")).at("demo", "us-east1");
    let far_first = hit_by("cache", sized("far-first", 1)).at("demo", "us-east1");
    let mut world = World::with([
        again,
        hit_by("db", sized("same", 2)),
        hit_by("cache", sized("second", 3)),
        hit_by("cache", sized("third", 4)),
        far,
        far_first,
    ]);
    let run = world.resume_all_by_default();
    world.pass(minutes(5));
    assert_eq!(world.updated(), ["first", "far-first", "second"]);
    world.finish(run);
    assert_eq!(world.unsent(), ["same", "far"]);

    world.console.propose(Proposal::Retry(run));
    assert_eq!(
        world.planned().len(),
        3,
        "the first job is still paused too"
    );
    let plan = world.plan();
    assert!(plan.is_gradual() && world.warnings()[0].starts_with("Resumed before"));
    world.confirm();
    assert_eq!(world.unsent(), [""; 0]);
}

#[test]
fn the_old_error_coming_back_holds_back_its_cause_before_the_job_has_paused_again() {
    for (host, held) in [("db", 1), ("other", 0)] {
        let mut world = World::with([
            hit_by("db", sized("first", 1)),
            hit_by("db", sized("rest", 2)),
        ]);
        let run = world.resume_all_by_default();
        world.pass(minutes(10) - seconds(1));
        world.service.happen(
            "first",
            sim::Event::FailsOnce(traces::java_refused(host, 7)),
        );
        world.finish(run);
        assert_eq!(world.unsent().len(), held);
    }
}

#[test]
fn a_failure_holds_back_the_next_batch_of_sixty_in_thirty_slow_projects() {
    let jobs = (0..80).map(|number| {
        let job = Job::paused(&format!("j{number}"))
            .at(&format!("project-{}", number % 30 + 1), "us-central1");
        job.with(|job| job.on_resume = OnResume::RunsShort(Shortage::InsufficientQuota))
    });
    let mut service = service(jobs);
    (service.settings.latency, service.settings.transition) = (Latency::fixed(1000), seconds(30));
    let mut world = World::unopened(service, &generated_projects(30));
    world.pass(minutes(2));
    let run = world.act_on_all(Resume);
    world.finish(run);
    assert!(
        world.updated().len() <= 60 && world.unsent().len() >= 20,
        "{}",
        world.tally(run)
    );
}

#[test]
fn a_first_job_that_is_slow_to_start_or_cannot_be_read_is_called_that() {
    let mut world = World::with([sized("first", 1), sized("rest", 2)]);
    world.service.settings.reaction = minutes(8);
    let run = world.resume_all_by_default();
    world.pass(minutes(5));
    assert_eq!(world.delay(run), "Slow to start: job-first. The rest wait.");
    assert_eq!(world.finish(run), "2 resumed");

    let mut world = World::with([
        sized("first", 1).with(|job| job.ignores_updates = true),
        sized("rest", 2),
    ]);
    let run = world.resume_all_by_default();
    world.finish(run);
    assert_eq!(
        world.progress(run, "rest"),
        "Held back. job-first is slow to start."
    );

    for unreadable in ["/jobs/first", "/messages"] {
        let mut world = World::with([sized("first", 1), sized("rest", 2)]);
        let run = world.resume_all_by_default();
        world.pass(seconds(5));
        world
            .service
            .fail_always(unreadable, Fault::Reply(Response::error(503, "")));
        world.finish(run);
        assert_eq!(
            world.progress(run, "rest"),
            "Held back. job-first could not be read after its resume."
        );
    }
}

#[test]
fn a_resume_that_is_refused_after_the_wait_is_pointed_out_too() {
    let mut world = World::with([sized("first", 1), sized("rest", 2)]);
    world.service.fail_always(
        "PUT /v1b3/projects/demo/locations/europe-west1/jobs/rest",
        Fault::Reply(Response::error(403, "No")),
    );
    let run = world.resume_all_by_default();
    world.finish(run);
    world.pass(seconds(1));
    assert_eq!((world.unsent(), unsent_alerts(&world)), (vec!["rest"], 1));
}

fn three_with_one_sent() -> (World, u32) {
    let mut world = World::with([sized("first", 1), sized("a", 2), sized("b", 3)]);
    let run = world.resume_all_by_default();
    world.pass(seconds(30));
    world.go_to("?project=other");
    (world, run)
}

#[test]
fn a_resume_goes_on_after_a_reload_or_a_sleep_that_leaves_it_under_an_hour_late() {
    // The first ten minutes would have been spent waiting anyway.
    for away in [seconds(0), minutes(68)] {
        let (mut world, run) = three_with_one_sent();
        world.close_tab();
        world.sleep(away);
        world.open_tab();
        assert_eq!(
            (world.finish(run).as_str(), world.updated().len()),
            ("3 resumed", 3)
        );
    }
}

#[test]
fn a_resume_that_is_over_an_hour_late_is_pointed_out_until_it_is_dealt_with() {
    let (mut world, run) = three_with_one_sent();
    world.sleep(minutes(72));
    world.pass(minutes(15));
    assert_eq!((world.unsent(), world.updated().len()), (vec!["a", "b"], 1));
    assert!(world.job("a").deadline(world.console.now()).is_some());
    world.reload();
    world
        .service
        .happen("a", sim::Event::Becomes(State::Running));
    world.pass(seconds(15));
    assert_eq!((world.unsent(), unsent_alerts(&world)), (vec!["b"], 1));
    world.console.instruct(run, Instruction::Dismiss);
    world.pump();
    assert_eq!(world.unsent(), [""; 0]);
}

#[test]
fn retry_has_the_same_jobs_after_a_reload_and_no_later_pause() {
    let error = traces::java_refused("db", 1);
    let again = |id: &str| {
        hit_by("db", Job::paused(id)).with(|job| job.on_resume = OnResume::Hits(error.clone()))
    };
    let mut world = World::with((0..10).map(|number| again(&format!("j{number}"))));
    let run = world.resume_all_by_default();
    assert_eq!(world.finish(run), "1 paused again, 9 held back");
    world.pass(minutes(1));
    world.reload();
    world.pass(seconds(5));
    assert_eq!(world.run(run).retryable().count(), 10);

    let held = world.unsent()[0].to_owned();
    world
        .service
        .happen(&held, sim::Event::Becomes(State::Running));
    world
        .service
        .happen(&held, sim::Event::Becomes(State::Paused));
    world.pass(seconds(15));
    world.console.propose(Proposal::Retry(run));
    assert!(world.planned().len() == 9 && !world.planned().contains(&held));
}

#[test]
fn accepted_resumes_that_show_no_sign_are_counted_as_such_after_a_reload_and_none_goes_twice() {
    let mut service = service(numbered(70, Job::paused));
    service.settings.resuming_takes = Some(seconds(150));
    service.settings.shows_requested_state = false;
    service.settings.latency = Latency::fixed(400);
    let mut world = World::open(service, "?project=demo");
    world.pass(seconds(30));
    let run = world.act_on_all(Resume);
    world.until(seconds(20), |world| world.updated().len() >= 12);
    world.reload();
    world.pass(seconds(100));
    assert_eq!(
        (world.tally(run).as_str(), world.run(run).can_retry()),
        ("70 under way", false)
    );
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("70 resumed", 70)
    );
}

#[test]
fn a_cancel_never_overrides_a_resume_that_was_accepted_but_does_not_show_yet() {
    for is_shown_in_time in [true, false] {
        let mut world = World::with([Job::paused("j1")]);
        world.service.settings.resuming_takes = Some(seconds(40));
        world.propose(Cancel, &["j1"]);
        world.pass(seconds(1));
        world.service.request("j1", State::Running).unwrap();
        if is_shown_in_time {
            world.pass(seconds(6));
            assert_eq!(
                world.plan().skipped[0].describe(),
                "1 job skipped: someone has already asked to resume it"
            );
        } else {
            let run = world.confirm();
            assert_eq!(world.finish(run), "1 skipped");
        }
        assert_eq!(world.updated().len(), 0);
    }
}

#[test]
fn a_requested_state_that_is_left_over_from_an_earlier_resume_only_delays_the_next() {
    let mut service = service([Job::paused("j1")]);
    service.settings.clears_requested_state = false;
    service.request("j1", State::Running).unwrap();
    service.advance(minutes(1));
    service.happen(
        "j1",
        sim::Event::KeepsFailing(traces::java_refused("db", 1)),
    );
    service.advance(minutes(1));
    let mut world = World::open(service, "?project=demo");
    let run = world.act(Resume, "j1");
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("1 resumed", 1)
    );
}

#[test]
fn a_command_that_was_copied_earlier_takes_no_later_pause() {
    let mut world = World::with([Job::paused("same"), Job::paused("again")]);
    let copied = world.console.now();
    world.pass(minutes(1));
    world
        .service
        .happen("again", sim::Event::Becomes(State::Running));
    world
        .service
        .happen("again", sim::Event::Becomes(State::Paused));
    world.pass(seconds(15));
    let keys = world.keys("");
    world
        .console
        .propose(Proposal::JobsAsOf(Resume, keys, copied));
    assert_eq!(world.planned(), ["same"]);
}

#[test]
fn jobs_that_are_unread_at_the_confirmation_are_in_the_run_too() {
    let mut service = service(numbered(200, Job::running));
    service.settings.latency = Latency::SLOW;
    let mut world = World::unopened(service, "?project=demo");
    world.until(minutes(1), |world| {
        world
            .find("j0")
            .is_some_and(|_| world.calls("JOB_VIEW_ALL") > 20)
    });
    world.propose_all(Pause);
    assert!(world.plan().unread.len() > 100);
    let run = world.confirm();
    assert_eq!(world.finish(run), "200 paused");
}

#[test]
fn a_pause_that_a_colleague_resumed_while_the_tab_was_closed_is_not_said_to_have_failed() {
    let mut world = World::with([Job::running("j1")]);
    world.service.settings.transition = seconds(30);
    let run = world.act(Pause, "j1");
    world.pass(seconds(5));
    world.close_tab();
    world.sleep(seconds(50));
    world.service.request("j1", State::Running).unwrap();
    world.sleep(seconds(10));
    world.open_tab();
    assert_eq!(world.finish(run), "1 running again");
    world.pass(seconds(3));
    assert_eq!(world.actions("j1"), [Pause, Cancel]);
}

#[test]
fn a_run_says_what_it_is_doing_again_once_the_token_is_mended() {
    let (mut world, run) = three_with_one_sent();
    world
        .service
        .fail_always("", Fault::Reply(Response::error(401, "")));
    world.pass(minutes(1));
    world.service.rules.clear();
    world.pass(seconds(40));
    assert!(
        world.delay(run).starts_with("Watching job-first"),
        "{}",
        world.delay(run)
    );
}

#[test]
fn retry_is_absent_when_there_is_nothing_to_retry() {
    let mut world = World::with([sized("first", 1), sized("rest", 2)]);
    let run = world.resume_all_by_default();
    world.pass(seconds(5));
    world.console.instruct(run, Instruction::Stop);
    world.pump();
    assert!(world.run(run).can_retry());
    world
        .service
        .happen("rest", sim::Event::Becomes(State::Running));
    world.pass(seconds(15));
    assert_eq!(
        (world.run(run).can_retry(), unsent_alerts(&world)),
        (false, 0)
    );
}

#[test]
fn with_slow_calls_two_tabs_and_a_colleague_a_full_region_costs_at_most_one_job() {
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let jobs = (0..rng.usize(2..90)).map(|number| {
            let (region, outcome) = if rng.bool() {
                ("full", OnResume::RunsShort(Shortage::Stockout))
            } else {
                ("free", OnResume::Runs)
            };
            sized(&format!("j{number}"), rng.u32(1..99))
                .at(&format!("project-{}", number % 9 + 1), region)
                .with(|job| job.on_resume = outcome)
        });
        let mut service = service(jobs.collect::<Vec<_>>());
        (service.settings.latency, service.settings.transition) =
            (Latency::SLOW, seconds(rng.i64(1..500)));
        let mut world = World::unopened(service, &generated_projects(9));
        world.open_tab();
        world.pass(minutes(1));
        world.propose_all(Resume);
        world.switch_tab();
        let run = world.resume_all_by_default();
        world.pass(seconds(rng.i64(1..60)));
        world.switch_tab();
        world.console.confirm("");
        let colleagues: Vec<String> = world
            .service
            .jobs()
            .filter(|job| job.region == "free" && rng.u8(..5) == 0)
            .map(|job| job.id.clone())
            .collect();
        colleagues
            .iter()
            .for_each(|id| world.service.request(id, State::Running).unwrap());
        world.finish(run);
        world.pass(minutes(10));

        let count = |region, state| {
            world
                .service
                .jobs()
                .filter(|job| job.region == region && job.state == state)
                .count()
        };
        assert!(
            count("full", State::Failed) <= 1 && count("free", State::Paused) == 0,
            "seed {seed}: {}",
            world.tally(run)
        );
        assert_eq!(
            world.unsent().len(),
            count("full", State::Paused),
            "seed {seed}"
        );
        let updated = world.updated();
        assert_eq!(
            updated.len(),
            updated
                .iter()
                .collect::<std::collections::HashSet<_>>()
                .len(),
            "seed {seed}"
        );
    }
}

#[test]
fn a_colleagues_resume_is_not_taken_for_one_that_was_seen_before_an_earlier_pause() {
    let mut world = World::with([Job::paused("j1")]);
    world.service.settings.resuming_takes = Some(seconds(40));
    let run = world.act(Resume, "j1");
    world.finish(run);
    world.pass(hours(1));
    world
        .service
        .happen("j1", sim::Event::Becomes(State::Paused));
    world.pass(minutes(1));
    world.service.request("j1", State::Running).unwrap();
    let run = world.act(Cancel, "j1");
    assert_eq!(world.finish(run), "1 skipped");
}

#[test]
fn retry_does_not_offer_a_pause_by_hand_that_followed_the_resume() {
    let mut world = World::with([Job::paused("j1")]);
    let run = world.act(Resume, "j1");
    world.finish(run);
    world.service.request("j1", State::Pausing).unwrap();
    world.pass(minutes(2));
    assert_eq!(world.tally(run), "1 paused again");
    assert_eq!(world.run(run).retryable().count(), 0);
}

#[test]
fn a_job_at_its_last_safe_moment_does_not_wait_behind_an_older_run() {
    let running = (0..300).map(|number| Job::running(&format!("j{number}")));
    let urgent = Job::paused("urgent")
        .lasting("1h")
        .in_state(State::Paused, minutes(58));
    let mut world = World::with(running.chain([urgent]));
    world.act_on_all(Pause);
    world.pass(seconds(10));
    world.act(Resume, "urgent");
    world.until(seconds(70), |world| {
        world.service.job("urgent").state != State::Paused
    });
}

#[test]
fn a_reload_does_not_make_a_job_with_no_workers_look_as_if_it_had_worked() {
    let jobs = (1..50).map(|number| {
        Job::paused(&format!("j{number}"))
            .aged(hours(3) + seconds(number * 37))
            .with(|job| job.on_resume = OnResume::NeverGetsWorkers)
    });
    let mut world = World::with(jobs);
    let run = world.act_on_all(Resume);
    world.pass(minutes(2));
    world.reload();
    world.pass(minutes(2));
    assert_eq!(world.updated().len(), 49);
    assert!(
        !world.tally(run).contains("resumed"),
        "{}",
        world.tally(run)
    );
}
