//! Plans and runs of many jobs.

use dataflow_console_core::{
    Action::*,
    console::Proposal,
    job::{Blocked, limits::Obstacle},
    run::Choice,
    run::{Instruction, MAX_TARGETS},
};
use dataflow_simulator::{Event, Fault, Job, Response, State, traces};

use crate::world::*;

fn skipped(world: &World) -> Vec<(Blocked, usize)> {
    world
        .plan()
        .skipped
        .iter()
        .map(|group| (group.reason.clone(), group.jobs.len()))
        .collect()
}

#[test]
fn a_plan_lists_what_it_skips_and_why_and_what_a_pause_frees() {
    let gpu = Job::running("gpu").with_options(&[
        "pause_on_failure=pause_duration:2h",
        "worker_accelerator=type:nvidia-l4;count:1",
    ]);
    let mut world = World::with([
        gpu,
        Job::running("cpu"),
        Job::streaming("stream"),
        Job::running("done").in_state(State::Done, hours(1)),
    ]);
    world.propose(Pause, &["gpu", "cpu", "stream", "done"]);
    assert_eq!(world.planned(), ["gpu", "cpu"]);
    assert_eq!(
        skipped(&world),
        [
            (Blocked::Limit(Obstacle::Streaming), 1),
            (Blocked::Ended, 1)
        ]
    );

    world.pass(seconds(1));
    let plan = world.plan();
    assert_eq!(
        wording::effects(&plan),
        [
            "Frees 32 vCPUs and nvidia-l4.",
            "job-gpu will be cancelled in 2h unless it is resumed."
        ]
    );
    assert_eq!(
        wording::figure(&plan, &world.job("gpu")),
        "16 vCPUs · nvidia-l4"
    );
}

#[test]
fn targets_are_frozen_and_a_job_that_changed_is_skipped_even_if_it_is_back_in_the_same_state() {
    let mut world = World::with([Job::paused("same"), Job::paused("again")]);
    world.propose_all(Resume);
    world.service.add(Job::paused("new"));
    world
        .service
        .happen("again", Event::Becomes(State::Running));
    world.service.happen("again", Event::Becomes(State::Paused));
    world.pass(seconds(15));
    assert_eq!(skipped(&world), [(Blocked::Changed, 1)]);
    let run = world.confirm();
    world.finish(run);
    assert_eq!(world.updated(), ["same"]);
}

#[test]
fn a_job_not_read_lately_is_read_before_it_is_changed() {
    let mut world = World::with([Job::paused("j1")]);
    world.propose_all(Cancel);
    world.service.request("j1", State::Running).unwrap();
    world.sleep(hours(1));
    world.pump();
    let run = world.confirm();
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("1 skipped", 0)
    );
}

#[test]
fn cancelling_several_needs_the_count_and_a_plan_has_a_limit() {
    let mut world = World::with(numbered(3, Job::running));
    world.propose_all(Cancel);
    assert_eq!(
        (world.console.confirm(""), world.console.confirm("2")),
        (None, None)
    );
    assert!(world.console.confirm(" 3 ").is_some());

    let mut world = World::with(numbered(MAX_TARGETS + 1, Job::running));
    world.propose_all(Cancel);
    assert!(
        wording::refusal(world.plan().refusal().unwrap(), Cancel).contains("at most 1,000 jobs")
    );
    assert_eq!(world.console.confirm("1001"), None);
}

#[test]
fn updates_keep_to_the_quota_and_take_the_time_that_was_forecast() {
    let mut world = World::with(numbered(130, Job::running));
    world.pass(seconds(5));
    world.propose_all(Pause);
    assert_eq!(world.plan().quota_wait.num_seconds(), 120);
    let run = world.confirm();
    assert!(world.until(seconds(5), |world| world.updated().len() == 60) < seconds(2));
    let rest = world.until(minutes(5), |world| world.updated().len() == 130);
    assert!(rest > seconds(119) && rest < seconds(125), "{rest}");
    assert_eq!(world.finish(run), "130 paused");
    assert!(world.service.calls.iter().all(|(_, status)| *status == 200));
}

#[test]
fn the_quota_counts_what_was_sent_before_a_reload() {
    let mut world = World::with(numbered(60, Job::running));
    let run = world.act_on_all(Pause);
    world.finish(run);
    world.reload();
    world.pass(seconds(3));
    let run = world.act_on_all(Resume);
    assert_eq!(world.finish(run), "60 resumed");
    assert!(world.service.calls.iter().all(|(_, status)| *status == 200));
}

#[test]
fn a_429_waits_and_goes_on_and_one_refusal_stops_no_other() {
    let mut world = World::with(numbered(30, Job::running));
    world.service.settings.updates_per_minute = 12;
    world.service.fail_always(
        "PUT /v1b3/projects/demo/locations/europe-west1/jobs/j7",
        Fault::Reply(Response::error(400, "No")),
    );
    let run = world.act_on_all(Pause);
    world.finish(run);
    assert_eq!(world.tally(run), "29 paused, 1 refused");
    world.console.propose(Proposal::Retry(run));
    assert_eq!(world.planned(), ["j7"]);
}

#[test]
fn resume_takes_the_soonest_deadline_first() {
    let mut world = World::with([
        Job::paused("week"),
        Job::paused("hour").lasting("1h"),
        Job::paused("day").lasting("1d"),
    ]);
    world.propose(Resume, &["week", "hour", "day"]);
    world.console.choose(Choice::Gradually(false));
    let run = world.confirm();
    world.finish(run);
    assert_eq!(world.updated(), ["hour", "day", "week"]);
}

#[test]
fn stop_sends_no_more_even_after_a_reload() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(2));
    world.console.instruct(run, Instruction::Stop);
    assert_eq!(world.finish(run), "60 paused, 10 not sent");

    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(2));
    world.console.instruct(run, Instruction::Stop);
    world.pump();
    world.reload();
    world.pass(minutes(5));
    assert_eq!(
        (world.tally(run).as_str(), world.updated().len()),
        ("60 paused, 10 not sent", 60)
    );
}

#[test]
fn a_run_does_not_go_on_after_the_computer_has_slept() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(2));
    world.sleep(hours(8));
    assert_eq!(world.finish(run), "60 paused, 10 not sent");
}

#[test]
fn a_run_goes_on_when_its_project_leaves_the_screen() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.go_to("?project=other");
    assert_eq!(world.finish(run), "70 paused");
    assert_eq!(world.rows(""), [""; 0]);
}

/// Pauses the jobs, and closes the page while they are still pausing.
fn pause_and_leave(
    jobs: impl IntoIterator<Item = Job>,
    pausing_takes: chrono::TimeDelta,
) -> (World, u32) {
    let mut world = World::with(jobs);
    world.service.settings.transition = pausing_takes;
    let run = world.act_on_all(Pause);
    world.pass(seconds(3));
    world.close_tab();
    world.sleep(pausing_takes);
    world.service.settings.transition = seconds(4);
    (world, run)
}

fn come_back_and_resume_these(world: &mut World, run: u32) {
    world.sleep(hours(6));
    world.open_tab();
    world.go_to("?view=activity");
    world.pump();
    assert!(world.run(run).may_hold_pauses());
    world.console.propose(Proposal::PausesOf(run));
    world.pass(seconds(5));
}

#[test]
fn resume_these_takes_exactly_the_pauses_that_were_watched() {
    let mut world = World::with([
        Job::running("ours"),
        Job::running("again"),
        Job::running("resumed"),
        Job::paused("other"),
    ]);
    let run = world.act_on_all(Pause);
    world.finish(run);
    world.close_tab();
    world.sleep(seconds(1));
    world
        .service
        .happen("resumed", Event::Becomes(State::Running));
    world.service.happen("again", Event::Becomes(State::Paused));
    come_back_and_resume_these(&mut world, run);
    assert_eq!(world.planned(), ["ours"]);
    assert!(skipped(&world).contains(&(Blocked::PausedSince, 1)));
}

#[test]
fn resume_these_goes_by_evidence_if_the_page_was_closed_while_the_jobs_were_pausing() {
    let launched = |id| {
        Job::running(id).said(
            minutes(0),
            "BASIC",
            &traces::starting_workers("europe-west1"),
        )
    };
    for pausing_takes in [minutes(1), minutes(35)] {
        let (mut world, run) =
            pause_and_leave(["ours", "by-hand", "itself"].map(launched), pausing_takes);
        ["by-hand", "itself"]
            .into_iter()
            .for_each(|id| world.service.happen(id, Event::Becomes(State::Running)));
        // A resume may log nothing, and the errors are then the only evidence.
        world.service.job_mut("itself").messages.pop();
        world.service.happen(
            "itself",
            Event::KeepsFailing(traces::python_bad_record("x")),
        );
        world.service.request("by-hand", State::Pausing).unwrap();
        come_back_and_resume_these(&mut world, run);
        assert_eq!(world.planned(), ["ours"]);
        assert_eq!(
            skipped(&world),
            [(Blocked::PausedSince, 1), (Blocked::PausedItself, 1)]
        );
        assert_eq!(world.remark("ours"), "Paused from this browser");
    }
}

#[test]
fn a_pause_that_cannot_be_told_from_a_later_one_is_listed_apart_and_unticked() {
    let (mut world, run) = pause_and_leave([Job::running("j1")], minutes(35));
    come_back_and_resume_these(&mut world, run);
    let plan = world.plan();
    assert!(
        plan.count() == 0
            && plan.lines[0].doubts[0]
                .describe()
                .starts_with("Nothing shows whether")
    );
    let key = world.key("j1");
    world.console.choose(Choice::Include(key));
    assert_eq!(world.planned(), ["j1"]);
}

#[test]
fn resume_these_names_a_project_that_cannot_be_read() {
    let (mut world, run) = pause_and_leave([Job::running("j1")], seconds(10));
    world
        .service
        .fail_always("projects/demo", Fault::Reply(Response::error(403, "No")));
    come_back_and_resume_these(&mut world, run);
    assert!(world.warnings()[0].starts_with("1 job in demo could not be read"));
}

#[test]
fn pausing_a_job_that_airflow_launched_is_warned_of() {
    let mut world = World::with([
        Job::running("j1").labelled("airflow-version", "v3"),
        Job::running("j2"),
    ]);
    world.propose_all(Pause);
    let warnings = world.warnings();
    assert!(
        warnings[0].starts_with("Launched by Airflow") && warnings[0].ends_with(": job-j1."),
        "{warnings:?}"
    );
}

#[test]
fn a_job_that_is_cancelled_while_it_waits_is_not_resumed() {
    let mut world = World::with([
        Job::paused("first").with(|job| job.vcpus = 1),
        Job::paused("x").with(|job| job.ignores_updates = true),
    ]);
    world.propose_all(Resume);
    let run = world.confirm();
    world.pass(seconds(5));
    world.act(Cancel, "x");
    assert_eq!(world.finish(run), "1 resumed, 1 skipped");
    world.pass(minutes(2));
    assert_eq!(world.updated(), ["first", "x"]);
}

#[test]
fn a_later_action_does_not_rewrite_the_outcome_of_a_resume() {
    let mut world = World::with([Job::paused("j1")]);
    let run = world.act(Resume, "j1");
    world.pass(seconds(5));
    world.act(Pause, "j1");
    world.pass(seconds(1));
    world.reload();
    world.pass(seconds(30));
    assert_eq!(
        (world.tally(run).as_str(), world.state("j1").as_str()),
        ("1 resumed", "Paused")
    );
}

#[test]
fn a_job_that_cannot_be_read_stops_no_other() {
    let far = Job::running("far")
        .at("demo", "us-east1")
        .aged(hours(1) + seconds(1));
    let jobs = numbered(300, Job::running)
        .into_iter()
        .enumerate()
        .map(|(index, job)| job.aged(hours(1) + seconds(if index < 60 { 0 } else { 2 })));
    let mut world = World::with(jobs.chain([far]));
    world.pass(seconds(5));
    let run = world.act_on_all(Pause);
    world
        .service
        .settings
        .failed_regions
        .push("us-east1".into());
    assert_eq!(world.finish(run), "300 paused, 1 not sent");
}

#[test]
fn a_plan_does_not_show_the_metrics_of_an_earlier_one() {
    let mut world = World::with([Job::running("j1")]);
    let mut vcpu_hours = || {
        world.propose_all(Cancel);
        world.pass(hours(1));
        wording::figure(&world.plan(), &world.job("j1"))
    };
    assert_eq!(
        [vcpu_hours(), vcpu_hours()],
        ["Running · 16 vCPU hours", "Running · 32 vCPU hours"]
    );
}
