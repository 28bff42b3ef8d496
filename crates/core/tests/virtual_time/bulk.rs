//! Plans and runs of many jobs.

use dataflow_console_core::{
    Action::*,
    action::Blocked,
    job::limits::Obstacle,
    run::{MAX_TARGETS, Outcome},
};
use dataflow_simulator::{Event, Fault, Job, OnResume, Response, Shortage, State, traces};

use crate::world::*;

fn skipped(world: &World) -> Vec<(Blocked, usize)> {
    world.console.plan().unwrap().skipped.iter().map(|group| (group.reason.clone(), group.count)).collect()
}

#[test]
fn a_plan_lists_what_it_skips_and_why_and_what_a_pause_frees() {
    let gpu = Job::running("gpu")
        .with_options(&["pause_on_failure=pause_duration:2h", "worker_accelerator=type:nvidia-l4;count:1"]);
    let mut world = World::with([
        gpu,
        Job::running("cpu"),
        Job::streaming("stream"),
        Job::running("done").in_state(State::Done, hours(1)),
    ]);
    world.propose(Pause, &["gpu", "cpu", "stream", "done"]);
    assert_eq!(world.planned(), ["gpu", "cpu"]);
    assert_eq!(skipped(&world), [(Blocked::Limit(Obstacle::Streaming), 1), (Blocked::Ended, 1)]);
    assert_eq!(world.console.plan().unwrap().forecast(&world.console).usage_unread, 2);

    world.pass(seconds(1));
    let forecast = world.console.plan().unwrap().forecast(&world.console);
    assert_eq!((forecast.usage.vcpus, forecast.accelerators), (Some(32.0), vec!["nvidia-l4".to_owned()]));
    assert_eq!(forecast.earliest_deadline, Some(world.service.now() + hours(2)));
}

#[test]
fn targets_are_frozen_and_a_job_that_changed_is_skipped_even_if_it_is_back_in_the_same_state() {
    let mut world = World::with([Job::paused("same"), Job::paused("again")]);
    world.propose_all(Resume);
    world.service.add(Job::paused("new"));
    world.service.happen("again", Event::Becomes(State::Running));
    world.service.happen("again", Event::Becomes(State::Paused));
    world.pass(seconds(15));
    let run = world.confirm();
    world.finish(run);
    assert_eq!((world.updated(), world.outcome(run, "again")), (vec!["same".into()], Some(Outcome::Skipped)));
}

#[test]
fn a_job_not_read_lately_is_read_before_it_is_changed() {
    let mut world = World::with([Job::paused("j1")]);
    world.propose_all(Cancel);
    world.service.request("j1", State::Running).unwrap();
    world.sleep(hours(1));
    world.pump();
    let run = world.confirm();
    assert_eq!((world.finish(run).as_str(), world.updated().len()), ("1 skipped", 0));
}

#[test]
fn cancelling_several_needs_the_count_and_a_plan_has_a_limit() {
    let mut world = World::with(numbered(3, Job::running));
    world.propose_all(Cancel);
    assert_eq!((world.console.confirm("", None), world.console.confirm("2", None)), (None, None));
    assert!(world.console.confirm(" 3 ", None).is_some());

    let mut world = World::with(numbered(MAX_TARGETS + 1, Job::running));
    world.propose_all(Cancel);
    assert!(world.console.plan().unwrap().refusal().unwrap().contains("at most 1,000 jobs"));
    assert_eq!(world.console.confirm("1001", None), None);
}

#[test]
fn updates_keep_to_the_quota_and_take_the_time_that_was_forecast() {
    let mut world = World::with(numbered(130, Job::running));
    world.pass(seconds(5));
    world.propose_all(Pause);
    assert_eq!(world.console.plan().unwrap().forecast(&world.console).quota_wait, minutes(2));
    let run = world.confirm();
    assert!(world.until(seconds(5), |world| world.updated().len() == 60) < seconds(1));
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
    world.console.propose_retry(run);
    assert_eq!(world.planned(), ["j7"]);
}

#[test]
fn resume_takes_the_soonest_deadline_first() {
    let mut world =
        World::with([Job::paused("week"), Job::paused("hour").lasting("1h"), Job::paused("day").lasting("1d")]);
    world.propose(Resume, &["week", "hour", "day"]);
    let run = world.confirm();
    world.finish(run);
    assert_eq!(world.updated(), ["hour", "day", "week"]);
}

#[test]
fn only_a_stockout_or_quota_failure_holds_back_the_resumes_not_yet_sent() {
    let cases = [(Some(Shortage::Stockout), 60), (Some(Shortage::Quota), 60), (None, 70)];
    for (shortage, sent) in cases {
        let mut world = World::with(numbered(70, Job::paused));
        let run = world.act_on_all(Resume);
        world.pass(seconds(10));
        world.service.happen(&world.updated()[0], shortage.map_or(Event::Becomes(State::Failed), Event::RunsShort));
        let tally = world.finish(run);
        assert_eq!((world.updated().len(), tally.contains("10 held back")), (sent, shortage.is_some()), "{tally}");
    }
}

#[test]
fn resume_one_first_goes_on_only_after_the_first_has_stayed_well() {
    let mut world = World::with([Job::paused("first").lasting("1h"), Job::paused("a"), Job::paused("b")]);
    world.propose_all(Resume);
    let run = world.console.confirm("", Some(minutes(30))).unwrap();
    world.pass(minutes(30));
    assert_eq!(world.updated(), ["first"]);
    assert_eq!(world.console.pending(&world.key("a")).unwrap(), "waiting to resume");
    assert!(world.console.holdup(world.console.run(run).unwrap()).unwrap().starts_with("Watching job-first"));
    assert_eq!(world.finish(run), "3 resumed");
}

#[test]
fn resume_one_first_stops_and_shows_the_new_cause() {
    let first = Job::paused("first")
        .lasting("1h")
        .with(|job| job.on_resume = OnResume::Hits(traces::java_refused("other-db", 1)));
    let mut world = World::with([first, Job::paused("a"), Job::paused("b")]);
    world.propose_all(Resume);
    let run = world.console.confirm("", Some(minutes(5))).unwrap();
    world.pass(minutes(10));
    assert_eq!((world.tally(run).as_str(), world.updated().len()), ("1 paused again, 2 held back", 1));
    assert!(world.progress(run, "first").contains("other-db:5432"));
}

#[test]
fn resume_one_first_does_not_pass_a_job_that_could_not_be_watched() {
    let mut world = World::with([Job::paused("first").lasting("1h"), Job::paused("a")]);
    world.propose_all(Resume);
    let run = world.console.confirm("", Some(seconds(30))).unwrap();
    world.pass(seconds(5));
    world.service.fail_always("GET", Fault::Reply(Response::error(503, "")));
    world.pass(minutes(20));
    assert_eq!((world.tally(run).as_str(), world.updated().len()), ("1 resumed, 1 held back", 1));
}

#[test]
fn stop_sends_no_more_and_after_a_reload_nothing_goes_on() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(1));
    world.console.stop(run);
    assert_eq!(world.finish(run), "60 paused, 10 not sent");

    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(1));
    world.reload();
    assert!(world.console.run(run).unwrap().was_interrupted(world.local_now()));
    world.pass(minutes(5));
    assert_eq!((world.tally(run).as_str(), world.updated().len()), ("60 paused, 10 not sent", 60));
}

#[test]
fn a_run_does_not_go_on_after_the_computer_has_slept() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(1));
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

#[test]
fn resume_these_takes_exactly_the_jobs_still_in_that_pause_even_if_the_page_was_closed_at_once() {
    for watched in [seconds(1), seconds(30)] {
        let mut world =
            World::with([Job::running("ours"), Job::running("again"), Job::running("resumed"), Job::paused("other")]);
        let run = world.act_on_all(Pause);
        world.pass(watched);
        world.sleep(hours(2));
        world.service.happen("resumed", Event::Becomes(State::Running));
        world.service.happen("again", Event::Becomes(State::Running));
        world.service.happen("again", Event::Becomes(State::Paused));
        world.sleep(hours(6));
        world.address = dataflow_console_core::list::Address::parse("?view=activity");
        world.reload();
        assert!(!world.console.controls(world.console.run(run).unwrap()).resume);
        world.pass(seconds(3));
        world.console.propose_resume(run);
        assert_eq!(world.planned(), ["ours"]);
        assert!(skipped(&world).contains(&(Blocked::PausedSince, 1)));
    }
}

#[test]
fn resume_warns_of_a_later_job_of_the_same_name_that_is_live_or_done() {
    let later = |id: &str, name: &str, state| Job::running(id).named(name).in_state(state, minutes(1)).aged(minutes(5));
    let mut world = World::with([
        Job::paused("a").named("orders-5c1e77ab"),
        later("a2", "orders-90d2f4e1", State::Done),
        Job::paused("b").named("beamapp-etl-0102093055-123456"),
        later("b2", "beamapp-etl-0102110000-654321", State::Running),
        Job::paused("c").named("ledger-11112222"),
        later("c2", "ledger-33334444", State::Failed),
        later("c3", "ledger-rollup", State::Running),
        Job::running("c4").named("ledger-55556666").in_state(State::Done, hours(20)),
    ]);
    world.propose(Resume, &["a", "b", "c"]);
    let forecast = world.console.plan().unwrap().forecast(&world.console);
    assert_eq!(forecast.relaunched.iter().map(|(_, later)| later.job.id()).collect::<Vec<_>>(), ["a2", "b2"]);
    assert!(!forecast.relaunches_unchecked);
}

#[test]
fn a_job_that_is_cancelled_while_it_waits_is_not_resumed() {
    let mut world =
        World::with([Job::paused("first").lasting("1h"), Job::paused("x").with(|job| job.ignores_updates = true)]);
    world.propose_all(Resume);
    let run = world.console.confirm("", Some(seconds(30))).unwrap();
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
    assert_eq!((world.tally(run).as_str(), world.state("j1")), ("1 resumed", "Paused"));
}

#[test]
fn a_job_that_cannot_be_read_stops_no_other() {
    let far = Job::running("far").at("demo", "us-east1").aged(hours(1) + seconds(1));
    let jobs = numbered(300, Job::running)
        .into_iter()
        .enumerate()
        .map(|(index, job)| job.aged(hours(1) + seconds(if index < 60 { 0 } else { 2 })));
    let mut world = World::with(jobs.chain([far]));
    world.pass(seconds(5));
    let run = world.act_on_all(Pause);
    world.service.settings.failed_regions.push("us-east1".into());
    assert_eq!(world.finish(run), "300 paused, 1 not sent");
}

#[test]
fn a_stockout_whose_message_comes_late_still_holds_back_the_rest() {
    let mut world = World::with(numbered(70, Job::paused));
    let run = world.act_on_all(Resume);
    world.pass(seconds(10));
    let (id, time) = (world.updated()[0].clone(), world.service.now());
    world.service.happen(&id, Event::Becomes(State::Failed));
    world.pass(seconds(30));
    let text = traces::shortage(Shortage::Stockout, "europe-west1");
    world.service.job_mut(&id).messages.push(dataflow_simulator::Message { time, importance: "ERROR", text });
    assert!(world.finish(run).contains("10 held back"));
}

#[test]
fn a_plan_does_not_show_the_metrics_of_an_earlier_one() {
    let mut world = World::with([Job::running("j1")]);
    let mut vcpu_hours = || {
        world.propose_all(Cancel);
        world.pass_with_tick(hours(1), seconds(30));
        world.console.plan().unwrap().forecast(&world.console).usage.vcpu_hours.unwrap().round()
    };
    assert_eq!([vcpu_hours(), vcpu_hours()], [16.0, 32.0]);
}
