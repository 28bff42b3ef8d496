//! What someone who is not looking hears of.

use dataflow_console_core::{console::Event, job::Urgency, read::Pace};
use dataflow_simulator::{self as sim, Fault, Job, Response, State, traces};

use crate::world::*;

/// In a hidden tab, whose timers may fire only once a minute.
fn heard(world: &mut World, time: chrono::TimeDelta) -> Vec<String> {
    world.console.set_pace(Pace::Background);
    world.timer_gap = minutes(1);
    world.pass(time);
    let describe = |event| match event {
        Event::PausedItself(job) => format!("{} paused itself", job.id()),
        Event::DeadlineNear(job, urgency) => {
            format!("{} has {}", job.id(), Urgency::phrase(urgency))
        }
        Event::Blind(places) => {
            format!("blind to {}", dataflow_console_core::text::list(places, 9))
        }
        Event::ResumesUnsent(_) => "resumes unsent".into(),
    };
    world.events.drain(..).map(describe).collect()
}

#[test]
fn each_event_comes_once_even_across_a_reload_and_none_for_a_pause_by_hand() {
    let mut world = World::with([Job::running("j1").lasting("2d"), Job::running("by-hand")]);
    world.service.happen(
        "j1",
        sim::Event::KeepsFailing(traces::java_refused("db", 1)),
    );
    world.service.request("by-hand", State::Pausing).unwrap();
    assert_eq!(heard(&mut world, minutes(3)), ["j1 paused itself"]);
    assert_eq!(heard(&mut world, hours(23)), [""; 0]);
    assert_eq!(heard(&mut world, hours(1)), ["j1 has under a day"]);
    world.reload();
    assert_eq!(heard(&mut world, hours(22)), [""; 0]);
    assert_eq!(heard(&mut world, hours(1)), ["j1 has under an hour"]);
    assert_eq!(heard(&mut world, minutes(30)), [""; 0]);
}

#[test]
fn a_self_pause_is_announced_even_if_its_messages_cannot_be_read_or_the_tab_was_just_reloaded() {
    for fault in [
        None,
        Some(Fault::Hang),
        Some(Fault::Reply(Response::error(403, "No"))),
    ] {
        let mut world = World::with([Job::running("j1")]);
        fault
            .into_iter()
            .for_each(|fault| world.service.fail_always("/messages", fault));
        world.service.happen(
            "j1",
            sim::Event::KeepsFailing(traces::java_refused("db", 1)),
        );
        world.sleep(seconds(30));
        world.reload();
        assert_eq!(heard(&mut world, minutes(3)), ["j1 paused itself"]);
    }
}

#[test]
fn any_project_or_region_that_is_unread_for_five_minutes_is_announced_once() {
    let mut service = service([Job::running("j1")]);
    service.fail_always("projects/silent", Fault::Hang);
    let mut world = World::open(service, "?project=demo,silent");
    assert_eq!(heard(&mut world, minutes(4)), [""; 0]);
    assert_eq!(heard(&mut world, minutes(3)), ["blind to silent"]);
    assert_eq!(heard(&mut world, minutes(30)), [""; 0]);

    world.service.rules.clear();
    assert_eq!(heard(&mut world, minutes(3)), [""; 0]);
    world
        .service
        .settings
        .failed_regions
        .push("asia-east1".into());
    assert!(
        heard(&mut world, minutes(8))
            .last()
            .unwrap()
            .ends_with("demo in asia-east1 and silent in asia-east1")
    );
}

#[test]
fn sleep_is_not_blindness() {
    let mut world = World::with([Job::running("j1")]);
    world.sleep(hours(8));
    assert_eq!(heard(&mut world, minutes(10)), [""; 0]);
}

#[test]
fn a_hiccup_raises_no_alarm_and_a_deadline_that_was_unread_for_long_is_still_warned_of() {
    for (failures, at_first) in [(2, &[][..]), (8, &["j1 paused itself"])] {
        let mut service = service([Job::paused("j1").lasting("2d")]);
        service.fail(failures, "/jobs/j1", Fault::Reply(Response::error(503, "")));
        let mut world = World::open(service, "?project=demo");
        assert_eq!(heard(&mut world, minutes(30)), at_first);
        assert_eq!(
            heard(&mut world, hours(48)),
            ["j1 has under a day", "j1 has under an hour"]
        );
    }
}
