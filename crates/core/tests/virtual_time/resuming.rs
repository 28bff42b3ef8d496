//! Resuming many jobs, with the default choices, loses as little as can be.

use dataflow_console_core::{
    Action::Resume,
    console::Event,
    run::{Order, Outcome, Timing},
};
use dataflow_simulator::{
    self as sim, Fault, Job, Latency, OnResume, Response, Shortage, State, traces,
};
use fastrand::Rng;

use crate::world::*;

fn sized(id: &str, vcpus: u32) -> Job {
    Job::paused(id).with(|job| job.vcpus = vcpus)
}

fn hit_by(host: &str, job: Job) -> Job {
    job.after_failing(&traces::java_refused(host, 1))
}

fn unsent(world: &World) -> Vec<&str> {
    world
        .console
        .runs()
        .unsent_resumes(world.console.store(), world.local_now())
        .iter()
        .map(|(_, entry)| entry.job.id())
        .collect()
}

#[test]
fn forty_resumes_into_a_full_region_lose_only_the_job_with_the_least_work_whatever_the_wording() {
    for shortage in Shortage::ALL {
        let full = (0..40).map(|number| {
            sized(&format!("j{number}"), 44 - number)
                .with(|job| job.on_resume = OnResume::RunsShort(shortage))
        });
        let elsewhere = ["a", "b"].map(|id| Job::paused(id).at("demo", "us-east1"));
        let mut world = World::with(full.chain(elsewhere));
        let run = world.resume_all_by_default();
        assert_eq!(world.finish(run), "39 held back, 1 failed, 2 resumed");
        assert_eq!(
            (world.outcome(run, "j39"), unsent(&world).len()),
            (Some(Outcome::Failed), 39)
        );
        assert_eq!(world.events, [Event::ResumesUnsent(run)]);
        world.console.propose_retry(run);
        let warning = &world.console.forecast().unwrap().warnings()[0];
        assert!(
            warning.starts_with("Within the last hour in europe-west1, job-j39 failed after"),
            "{warning}"
        );
    }
}

#[test]
fn each_region_and_accelerator_has_its_first_job_and_only_a_pause_that_would_run_out_goes_with_it()
{
    let gpu = |job: Job| {
        job.with_options(&[
            "pause_on_failure",
            "worker_accelerator=type:nvidia-l4;count:1",
        ])
    };
    let with_minutes_left = |id, left: i64| {
        sized(id, 99)
            .lasting("1h")
            .in_state(State::Paused, minutes(60 - left))
    };
    let walled = sized("walled", 99).with_options(&[
        "pause_on_failure",
        "max_workflow_runtime_walltime_seconds=4600",
    ]);
    let mut world = World::with([
        sized("small", 2),
        sized("large", 64),
        gpu(sized("small-gpu", 4)),
        gpu(sized("large-gpu", 8)),
        with_minutes_left("urgent", 24),
        with_minutes_left("near", 27),
        walled,
    ]);
    world.propose_all(Resume);
    world.pass(seconds(1));
    let forecast = world.console.forecast().unwrap();
    let with_timing = |timing| {
        forecast
            .lines
            .iter()
            .filter(|line| line.timing == timing)
            .map(|line| line.job.key.id())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (with_timing(Timing::First), with_timing(Timing::AtOnce)),
        (vec!["small", "small-gpu"], vec!["urgent"])
    );
    assert!(
        forecast.effects()[0].ends_with("1 job goes at once too, as its pause ends within 25m.")
            && forecast.takes_a_while()
    );

    let run = world.confirm();
    world.pass(minutes(10));
    assert_eq!(world.updated(), ["urgent", "small", "small-gpu"]);
    assert!(
        world
            .holdup(run)
            .starts_with("Watching job-small and job-small-gpu before resuming the rest. About")
    );
    assert_eq!(world.finish(run), "7 resumed");
}

#[test]
fn send_the_rest_now_ends_the_wait() {
    let mut world = World::with(numbered(3, Job::paused));
    let run = world.resume_all_by_default();
    world.pass(seconds(30));
    assert!(world.run(run).is_watching_first_jobs());
    world.console.order(run, Order::SendTheRest);
    world.until(seconds(1), |world| world.updated().len() == 3);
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
    assert_eq!(unsent(&world), ["same", "far"]);

    world.console.propose_retry(run);
    assert_eq!(
        world.planned().len(),
        3,
        "the first job is still paused too"
    );
    let forecast = world.console.forecast().unwrap();
    assert!(forecast.watch().is_some() && forecast.warnings()[0].starts_with("Resumed before"));
    world.confirm();
    assert_eq!(unsent(&world), [""; 0]);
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
        assert_eq!(unsent(&world).len(), held);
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
        world.updated().len() <= 60 && unsent(&world).len() >= 20,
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
    assert_eq!(
        world.holdup(run),
        "Slow to start: job-first. The rest wait."
    );
    assert_eq!(world.finish(run), "2 resumed");

    let mut world = World::with([
        sized("first", 1).with(|job| job.ignores_updates = true),
        sized("rest", 2),
    ]);
    let run = world.resume_all_by_default();
    world.finish(run);
    assert_eq!(
        world.progress(run, "rest"),
        "Held back. The first job, job-first, is slow to start."
    );

    for unreadable in ["GET", "/messages"] {
        let mut world = World::with([sized("first", 1), sized("rest", 2)]);
        let run = world.resume_all_by_default();
        world.pass(seconds(5));
        world
            .service
            .fail_always(unreadable, Fault::Reply(Response::error(503, "")));
        world.finish(run);
        assert_eq!(
            world.progress(run, "rest"),
            "Held back. The first job, job-first, could not be read."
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
    assert_eq!(
        (unsent(&world), &world.events[..]),
        (vec!["rest"], &[Event::ResumesUnsent(run)][..])
    );
}

#[test]
fn a_job_is_not_kept_waiting_on_a_slow_first_job_into_the_last_of_its_pause() {
    let near = sized("near", 9)
        .lasting("1h")
        .in_state(State::Paused, minutes(30));
    let mut world = World::with([
        sized("first", 1).with(|job| job.ignores_updates = true),
        near,
    ]);
    world.resume_all_by_default();
    let waited = world.until(minutes(20), |world| world.updated().len() == 2);
    assert_eq!(waited.num_minutes(), 14);
}

#[test]
fn resumes_that_a_reload_or_sleep_left_unsent_are_pointed_out_until_they_are_dealt_with() {
    for interrupt in [World::reload, |world: &mut World| world.sleep(hours(1))] {
        let mut world = World::with([sized("first", 1), sized("a", 2), sized("b", 3)]);
        let run = world.resume_all_by_default();
        world.pass(seconds(30));
        world.go_to("?project=other");
        interrupt(&mut world);
        world.pass(minutes(15));
        assert_eq!((unsent(&world), world.updated().len()), (vec!["a", "b"], 1));
        assert!(world.job("a").deadline().is_some());
        world.reload();
        world
            .service
            .happen("a", sim::Event::Becomes(State::Running));
        world.pass(seconds(15));
        assert_eq!(
            (unsent(&world), &world.events[..]),
            (vec!["b"], &[Event::ResumesUnsent(run)][..])
        );
        world.console.order(run, Order::Dismiss);
        assert_eq!(unsent(&world), [""; 0]);
    }
}

#[test]
fn retry_is_absent_when_there_is_nothing_to_retry() {
    let mut world = World::with([sized("first", 1), sized("rest", 2)]);
    let run = world.resume_all_by_default();
    world.pass(seconds(5));
    world.console.order(run, Order::Stop);
    let retryable = |world: &World| {
        world
            .run(run)
            .retryable(world.console.runs(), world.console.store())
            .count()
    };
    assert_eq!(retryable(&world), 1);
    world
        .service
        .happen("rest", sim::Event::Becomes(State::Running));
    world.pass(seconds(15));
    assert_eq!((retryable(&world), world.events.len()), (0, 0));
}

#[test]
fn with_slow_calls_two_tabs_and_a_colleague_a_full_region_costs_at_most_one_job() {
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let jobs = (0..rng.usize(2..90)).map(|number| {
            let (region, outcome) = if rng.bool() {
                (
                    "full",
                    OnResume::RunsShort(rng.choice(Shortage::ALL).unwrap()),
                )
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
            unsent(&world).len(),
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
