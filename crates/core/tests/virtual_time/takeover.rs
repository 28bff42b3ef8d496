//! A page that reads only the heads of lists, until the rest of it has loaded and takes over.

use dataflow_console_core::{Action::*, run::Outcome};
use dataflow_simulator::{Event, Fault, Job, SendsPausable, State, scenario};
use fastrand::Rng;

use crate::world::*;

fn half_loaded(jobs: impl IntoIterator<Item = Job>) -> World {
    let mut world = World::unopened(service(jobs), "?project=demo");
    world.reads_heads_only = true;
    world
}

#[test]
fn reading_heads_only_keeps_live_jobs_current_and_the_whole_console_takes_over_at_any_moment() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..10 {
        let mut world = World::unopened(scenario::generated(start(), 1, 300, 1), "?project=project-1");
        world.service.settings.latency = seconds(1);
        world.service.fail(rng.usize(..2), "aggregated", Fault::CutOff);
        world.reads_heads_only = true;
        world.until(seconds(10), |world| world.console.paused().count() > 0);
        let id = world.console.paused().next().unwrap().key.id().to_owned();
        world.service.happen(&id, Event::Becomes(State::Running));
        world.until(seconds(15), |world| world.state(&id) == "Running");
        world.pass(seconds(rng.i64(0..12)));
        assert_eq!(world.calls(""), world.calls("pageSize=100&"));

        world.reads_heads_only = false;
        world.pass(seconds(30));
        world.assert_in_step("after the takeover");
        assert!(world.console.paused().all(|job| job.diagnosis().is_some() && job.details().is_some()));
        assert_eq!(world.calls("/messages"), world.console.paused().count(), "each cause is read once");
    }
}

#[test]
fn a_pause_is_judged_by_what_was_seen_of_it_however_late_the_takeover() {
    use State::*;
    let cases = [([Pausing, Paused, Running], 0, vec![Pause, Cancel]), ([Running, Pausing, Running], 5, vec![Cancel])];
    for (states, wait, actions) in cases {
        let mut world = half_loaded([Job::running("j1")]);
        world.service.settings.transition = hours(1);
        world.service.settings.sends_pausable = SendsPausable::Never;
        for state in states {
            world.service.happen("j1", Event::Becomes(state));
            world.pass(seconds(15));
        }
        world.pass(minutes(wait));
        world.reads_heads_only = false;
        world.pass(seconds(5));
        assert_eq!(world.actions("j1"), actions, "after {states:?}");
    }
}

#[test]
fn a_stored_run_is_read_before_a_late_takeover_gives_up_on_it() {
    let mut world = World::with([Job::running("j1")]);
    world.service.settings.transition = hours(1);
    let run = world.act(Pause, "j1");
    world.pass(seconds(1));
    world.go_to("?project=other");
    world.reload();
    world.reads_heads_only = true;
    world.pass(minutes(3));
    world.reads_heads_only = false;
    world.pump();
    assert_ne!(world.outcome(run, "j1"), Some(Outcome::Unseen));
    world.pass(seconds(5));
    assert_eq!((world.state("j1"), world.outcome(run, "j1")), ("Pausing", None));
}

#[test]
fn no_action_is_offered_before_the_takeover() {
    let mut world = half_loaded([Job::paused("j1")]);
    world.pass(seconds(1));
    assert!(!world.console.offers(Resume, world.job("j1")));
    world.reads_heads_only = false;
    world.pump();
    assert!(world.console.offers(Resume, world.job("j1")));
}

#[test]
fn the_title_of_a_page_that_stays_half_loaded_is_not_current() {
    let mut world = half_loaded([Job::running("j1")]);
    let title = |world: &World| world.console.title_prefix(&world.address.projects);
    world.pass(seconds(1));
    assert_eq!(title(&world), "");
    world.pass(minutes(1));
    assert_eq!(title(&world), "(not current) ");
    world.reads_heads_only = false;
    world.pump();
    assert_eq!(title(&world), "");
}
