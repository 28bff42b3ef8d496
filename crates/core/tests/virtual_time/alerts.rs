//! Notifications, and the tab's title.

use dataflow_console_core::memory::Switch;
use dataflow_simulator::{Event, Job, State, traces};

use crate::world::*;

fn titles(world: &mut World, time: chrono::TimeDelta) -> Vec<String> {
    // A hidden tab's timers may fire only once a minute.
    world.console.is_hidden = true;
    world.pass_with_tick(time, minutes(1));
    let alerts = world.console.take_alerts();
    world.pump();
    alerts.into_iter().map(|alert| alert.title).collect()
}

#[test]
fn each_alert_fires_once_even_across_a_reload_and_not_for_a_pause_by_hand() {
    let mut world = World::with([
        Job::running("j1").lasting("2d"),
        Job::running("by-hand"),
        Job::paused("old").after_failing("a.OldException"),
    ]);
    world.console.memory.set(Switch::Notifications, true);
    world.service.happen("j1", Event::KeepsFailing(traces::java_refused("db", 1)));
    world.service.request("by-hand", State::Pausing).unwrap();
    assert_eq!(titles(&mut world, minutes(3)), ["job-j1 paused itself"]);
    assert_eq!(titles(&mut world, hours(23)), [""; 0]);
    assert_eq!(titles(&mut world, hours(1)), ["job-j1 has under a day left"]);
    world.reload();
    assert_eq!(titles(&mut world, hours(22)), [""; 0]);
    assert_eq!(titles(&mut world, hours(1)), ["job-j1 has under an hour left"]);
    assert_eq!(titles(&mut world, minutes(30)), [""; 0]);
}

#[test]
fn the_title_counts_paused_jobs_and_says_when_the_count_is_not_current() {
    let title_after_a_minute = |world: &mut World, is_offline| {
        world.is_offline = is_offline;
        world.pass(minutes(1));
        world.console.title_prefix(&world.address.projects)
    };
    let mut world = World::with([Job::running("j1")]);
    assert_eq!(title_after_a_minute(&mut world, false), "");
    assert_eq!(title_after_a_minute(&mut world, true), "(not current) ");
    world.service.happen("j1", Event::Becomes(State::Paused));
    assert_eq!(title_after_a_minute(&mut world, false), "(1 paused) ");
    assert_eq!(title_after_a_minute(&mut world, true), "(1 paused, not current) ");
}

#[test]
fn nothing_fires_without_opting_in() {
    let mut world = World::with([Job::paused("j1").lasting("1h")]);
    assert_eq!(titles(&mut world, minutes(1)), [""; 0]);
}

#[test]
fn a_tab_that_can_no_longer_read_says_so_once() {
    let mut world = World::with([Job::running("j1")]);
    world.console.memory.set(Switch::Notifications, true);
    world.is_offline = true;
    assert_eq!(titles(&mut world, minutes(2)), [""; 0]);
    assert_eq!(titles(&mut world, minutes(5)), ["The console can't read your jobs"]);
    assert_eq!(titles(&mut world, minutes(30)), [""; 0]);
}
