//! Several tabs of one browser.

use dataflow_console_core::{Action::*, run::Order};
use dataflow_simulator::{Job, Latency};

use crate::world::*;

fn with_tabs(count: usize, jobs: Vec<Job>) -> World {
    let mut world = World::with(jobs);
    (1..count).for_each(|_| world.open_tab());
    world.pass(seconds(10));
    world
}

#[test]
fn other_tabs_show_a_run_but_neither_send_nor_follow_it() {
    let reads_while_following = |tabs, closes_the_sender| {
        let mut world = with_tabs(tabs, numbered(20, Job::running));
        world.service.settings.transition = minutes(3);
        let run = world.act_on_all(Pause);
        world.pass(seconds(15));
        if closes_the_sender {
            world.close_tab()
        } else {
            world.switch_tab()
        }
        world.pass(seconds(15));
        let before = world.calls("/jobs/j");
        world.pass(minutes(1));
        let reads = world.calls("/jobs/j") - before;
        assert_eq!(
            (world.finish(run).as_str(), world.updated().len()),
            ("20 paused", 20)
        );
        reads
    };
    let alone = reads_while_following(1, false);
    assert!(
        reads_while_following(4, false) < alone * 5 / 4
            && reads_while_following(4, true) < alone * 5 / 4
    );
}

#[test]
fn tabs_share_the_update_quota_exactly() {
    for latency in [
        Latency::fixed(50),
        Latency {
            lists: 2000..=8000,
            others: 100..=3000,
        },
    ] {
        let mut world = with_tabs(3, numbered(210, Job::running));
        world.pass(seconds(10));
        world.service.settings.latency = latency;
        let mut runs = Vec::new();
        for tab in 0..3 {
            let jobs: Vec<_> = (0..70)
                .map(|number| world.key(&format!("j{}", tab * 70 + number)))
                .collect();
            world.console.propose(Pause, jobs);
            runs.push(world.confirm());
            world.pass(seconds(1) / 10);
            world.switch_tab();
        }
        assert!(runs.into_iter().all(|run| world.finish(run) == "70 paused"));
        assert!(world.service.calls.iter().all(|(_, status)| *status == 200));
        assert!(
            world.service.now() < start() + minutes(6),
            "the quota is used, too"
        );
    }
}

#[test]
fn a_run_that_waits_on_a_first_job_holds_up_no_other_tab() {
    let mut world = with_tabs(
        2,
        numbered(100, Job::paused)
            .into_iter()
            .chain([Job::running("urgent")])
            .collect(),
    );
    world.resume_all_by_default();
    world.pass(seconds(10));
    world.switch_tab();
    world.act(Cancel, "urgent");
    world.until(seconds(2), |world| world.updated().len() == 2);
}

#[test]
fn a_job_that_another_tab_is_acting_on_is_skipped_even_if_both_confirm_at_once() {
    let mut world = with_tabs(2, numbered(70, Job::running));
    world.act_on_all(Pause);
    world.pump();
    world.switch_tab();
    world.service.advance(seconds(1) / 100);
    let second = world.act_on_all(Pause);
    assert_eq!(
        (world.finish(second).as_str(), world.updated().len() <= 70),
        ("70 skipped", true)
    );
}

#[test]
fn any_tab_can_stop_a_run_or_send_its_rest() {
    for (order, tally) in [
        (Order::Stop, "1 resumed, 2 not sent"),
        (Order::SendTheRest, "3 resumed"),
    ] {
        let mut world = with_tabs(
            2,
            numbered(3, Job::paused)
                .into_iter()
                .zip(1..)
                .map(|(job, vcpus)| job.with(|job| job.vcpus = vcpus))
                .collect(),
        );
        let run = world.resume_all_by_default();
        world.pass(seconds(10));
        world.switch_tab();
        assert!(
            world.run(run).is_watching_first_jobs() && world.holdup(run).starts_with("Another tab")
        );
        world.console.order(run, order);
        world.pass(seconds(5));
        assert_eq!(world.tally(run), tally);
        assert!(!world.storage.keys().any(|key| key.starts_with("order:")));
    }
}

#[test]
fn a_run_whose_tab_crashed_is_soon_reported_as_not_sent() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(10));
    world.tabs.clear();
    world.open_tab();
    assert_eq!(world.tally(run), "60 paused, 10 waiting");
    world.pass(minutes(2));
    assert_eq!(
        (world.tally(run).as_str(), world.updated().len()),
        ("60 paused, 10 not sent", 60)
    );
}

#[test]
fn a_frozen_tab_that_was_given_up_for_lost_sends_no_more_when_it_thaws() {
    let mut world = with_tabs(2, numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(10));
    let mut frozen = world.tabs.remove(0);
    world.pass(minutes(2));
    world
        .storage
        .iter()
        .for_each(|(key, record)| frozen.console.restore(key, record));
    world.tabs.insert(0, frozen);
    world.pass(minutes(2));
    assert_eq!(
        (world.tally(run).as_str(), world.updated().len()),
        ("60 paused, 10 not sent", 60)
    );
}
