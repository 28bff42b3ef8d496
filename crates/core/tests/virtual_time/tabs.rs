//! Several tabs of one browser, of which the one with the lock sends.

use dataflow_console_core::{
    Action::*,
    console::Proposal,
    run::{Instruction, Role},
};
use dataflow_simulator::{Job, Latency};

use crate::{gradual::sized, world::*};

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
            world.console.propose(Proposal::Jobs(Pause, jobs));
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
    for (instruction, tally) in [
        (Instruction::Stop, "1 resumed, 2 not sent"),
        (Instruction::SendTheRest, "3 resumed"),
    ] {
        let mut world = with_tabs(2, vec![sized("a", 1), sized("b", 2), sized("c", 3)]);
        let run = world.resume_all_by_default();
        world.pass(seconds(10));
        world.switch_tab();
        assert!(world.run(run).can_send_the_rest());
        world.console.instruct(run, instruction);
        world.pass(seconds(10));
        assert_eq!(world.tally(run), tally);
        assert!(
            !world
                .storage
                .keys()
                .any(|key| key.starts_with("instruction:"))
        );
    }
}

#[test]
fn another_tab_goes_on_with_a_run_whose_tab_has_gone() {
    let mut world = with_tabs(2, numbered(70, Job::running));
    let run = world.act_on_all(Pause);
    world.pass(seconds(10));
    world.close_tab();
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("70 paused", 70)
    );
}

#[test]
fn a_pause_that_is_over_two_minutes_late_is_not_sent_and_leads_the_first_screen() {
    for (away, tally, unsent) in [
        (seconds(150), "70 paused", 0),
        (minutes(4), "60 paused, 10 not sent", 10),
    ] {
        let mut world = World::with(numbered(70, Job::running));
        let run = world.act_on_all(Pause);
        world.pass(seconds(10));
        world.close_tab();
        world.sleep(away);
        world.open_tab();
        assert_eq!(
            (world.finish(run).as_str(), world.unsent().len()),
            (tally, unsent)
        );
    }
}

#[test]
fn with_no_locks_a_second_tab_leaves_a_run_alone_and_after_a_reload_it_goes_on_only_by_retry() {
    let mut options = PAGE;
    options.conditions.role = Role::WithoutLock;
    let mut world = World::driven(
        service([sized("a", 1), sized("b", 2)]),
        "?project=demo",
        options,
    );
    world.pass(seconds(3));
    let run = world.resume_all_by_default();
    world.pass(seconds(3));
    world.open_tab();
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("2 resumed", 2)
    );

    let mut world = World::driven(
        service(numbered(70, Job::running)),
        "?project=demo",
        options,
    );
    world.pass(seconds(10));
    let run = world.act_on_all(Pause);
    world.pass(seconds(10));
    world.reload();
    assert_eq!(
        (world.finish(run).as_str(), world.updated().len()),
        ("60 paused, 10 not sent", 60)
    );
    assert_eq!(world.run(run).retryable().count(), 10);
}
