//! Seeded runs with slow calls, faults, two tabs and other people's changes mixed at random.

use std::collections::HashMap;

use chrono::TimeDelta;
use dataflow_console_core::{
    Action,
    api::paths,
    console::Options,
    read::{Connections, Pace},
};
use dataflow_simulator::{Fault, Latency, Response, SendsPausable, State, scenario};
use fastrand::Rng;

use crate::{
    faults::faults,
    refresh::{SORTS, change_something},
    world::*,
};

fn world(seed: u64, rng: &mut Rng) -> World {
    let mut service = scenario::generated(start(), 1, rng.usize(30..160), !seed);
    service.settings.paused_sort = SORTS[seed as usize % 3];
    service.settings.sends_pausable = [SendsPausable::Never, SendsPausable::OnGet][rng.usize(..2)];
    service.settings.latency = Latency::SLOW;
    let (running, paused) = (rng.usize(..70), rng.usize(..40));
    scenario::add_live(&mut service, "project-1", running, paused, rng);
    let connections = [Connections::HTTP1, Connections::READ_SOCKET][rng.usize(..2)];
    World::driven(
        service,
        "?project=project-1",
        Options {
            connections,
            ..PAGE
        },
    )
}

fn break_something(world: &mut World, rng: &mut Rng) {
    let lost = Fault::ReplyAfterEffect(Response {
        delay: None,
        ..Response::error(503, "")
    });
    let more = [
        lost,
        Fault::Late(seconds(rng.i64(1..19))),
        Fault::LoopingToken,
        Fault::MalformedRow,
    ];
    let fault = rng
        .choice(
            faults()
                .into_iter()
                .map(|(fault, _)| fault)
                .chain(more)
                .collect::<Vec<_>>(),
        )
        .unwrap();
    match rng.u8(..10) {
        0 => world.is_offline = rng.bool(),
        1 => {
            world.service.settings.failed_regions = rng
                .bool()
                .then(|| "us-central1".into())
                .into_iter()
                .collect()
        }
        _ => world.service.fail(
            rng.usize(1..8),
            ["", "PUT", "jobs:aggregated", "/jobs/", "pageToken"][rng.usize(..5)],
            fault,
        ),
    }
}

fn mend_everything(world: &mut World) {
    world.is_offline = false;
    world.service.rules.clear();
    world.service.settings.failed_regions.clear();
}

#[test]
fn runs_touch_only_confirmed_jobs_in_allowed_states_within_the_quota_and_all_end() {
    let mut updates = 0;
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut world = world(seed, &mut rng);
        world.open_tab();
        world.pass(seconds(30));
        let mut confirmed: HashMap<String, Vec<Action>> = HashMap::new();
        for _ in 0..120 {
            match rng.u8(..20) {
                0 => {
                    let share = rng.u8(..);
                    let jobs: Vec<_> = world
                        .console
                        .store()
                        .jobs()
                        .live()
                        .filter(|_| rng.u8(..) < share)
                        .map(|job| job.key.clone())
                        .collect();
                    world.console.propose(
                        [
                            Action::Pause,
                            Action::Pause,
                            Action::Resume,
                            Action::Resume,
                            Action::Cancel,
                        ][rng.usize(..5)],
                        jobs,
                    );
                }
                1..=2 if world.console.plan().is_some() => {
                    let plan = world.console.plan_mut().unwrap();
                    (plan.resumes_one_first, plan.watch) = (rng.bool(), seconds(30));
                    let action = plan.action;
                    let paths: Vec<String> = world
                        .console
                        .forecast()
                        .unwrap()
                        .jobs()
                        .map(|job| paths::job(&job.key))
                        .collect();
                    if world.console.confirm(&paths.len().to_string()).is_some() {
                        paths.iter().for_each(|path| {
                            confirmed
                                .entry(format!("/{path}"))
                                .or_default()
                                .push(action)
                        });
                    }
                    // Nobody confirms in two tabs at the same instant.
                    step_and_check_updates(&mut world, seconds(1) / 10, seed);
                }
                3..=6 => change_something(&mut world, &mut rng),
                7..=9 => break_something(&mut world, &mut rng),
                10 if rng.u8(..5) == 0 => world.reload(),
                11 => world.switch_tab(),
                _ => step_and_check_updates(
                    &mut world,
                    TimeDelta::milliseconds(rng.i64(1..4000)),
                    seed,
                ),
            }
        }
        mend_everything(&mut world);
        let limit = world.service.now() + hours(1);
        while !world.console.runs().all().iter().all(|run| run.has_ended()) {
            assert!(
                world.service.now() < limit,
                "seed {seed}: a run never ended"
            );
            step_and_check_updates(&mut world, seconds(5), seed);
        }

        let sent: Vec<_> = world
            .service
            .calls
            .iter()
            .map(|(call, _)| call)
            .filter(|call| call.method == "PUT")
            .collect();
        for call in &sent {
            let actions = confirmed
                .get(&call.target)
                .unwrap_or_else(|| panic!("seed {seed}: {} was never confirmed", call.target));
            assert!(
                actions
                    .iter()
                    .any(|action| call.body.contains(action.requested_state().api_name())),
                "seed {seed}: {}",
                call.body
            );
        }
        assert!(
            sent.windows(61)
                .all(|calls| calls[60].time - calls[0].time >= minutes(1)),
            "seed {seed}: over the quota"
        );
        updates += sent.len();
    }
    assert!(updates > 1000, "only {updates} updates were tried");
}

/// Each update must follow a read of its job, and for a cancel nothing else will do.
fn step_and_check_updates(world: &mut World, time: TimeDelta, seed: u64) {
    let before = world.service.calls.len();
    world.pass(time);
    let calls = &world.service.calls;
    for (index, (update, _)) in calls
        .iter()
        .enumerate()
        .skip(before)
        .filter(|(_, (call, _))| call.method == "PUT")
    {
        let was_read = |pattern: &str, within| {
            let mut reads = calls[..index]
                .iter()
                .rev()
                .filter(|(call, status)| *status == 200 && call.target.contains(pattern));
            reads.any(|(read, _)| {
                read.delay.is_some_and(|delay| {
                    (seconds(0)..=within).contains(&(update.time - read.time - delay))
                })
            })
        };
        let itself = format!("{}?", update.target);
        let is_fresh = match update.body.contains("CANCELLED") {
            true => was_read(&itself, seconds(1)),
            false => was_read(&itself, seconds(20)) || was_read("jobs:aggregated", seconds(20)),
        };
        assert!(
            is_fresh,
            "seed {seed}: {} was sent on an old read",
            update.body
        );
    }
}

#[test]
fn after_a_week_of_faults_the_consoles_view_equals_the_services() {
    for seed in 0..2 {
        let mut rng = Rng::with_seed(100 + seed);
        let mut world = world(seed, &mut rng);
        world.service.settings.keeps_calls = false;
        while world.service.now() < start() + hours(7 * 24) {
            (0..rng.usize(..4)).for_each(|_| change_something(&mut world, &mut rng));
            match rng.u16(..600) {
                0 => world.sleep(hours(24)),
                1..20 => world
                    .console
                    .set_pace([Pace::Foreground, Pace::Background][rng.usize(..2)]),
                20..200 => break_something(&mut world, &mut rng),
                200..260 => mend_everything(&mut world),
                260..270 => {
                    let live: Vec<_> = world
                        .console
                        .store()
                        .jobs()
                        .live()
                        .map(|job| job.key.clone())
                        .take(5)
                        .collect();
                    world
                        .console
                        .propose([Action::Pause, Action::Resume][rng.usize(..2)], live);
                    world.console.confirm("");
                    world.console.dismiss();
                }
                _ => {}
            }
            world.timer_gap = seconds(rng.i64(5..60));
            world.pass(seconds(rng.i64(1..600)));
        }
        mend_everything(&mut world);
        world.timer_gap = seconds(0);
        world.console.set_pace(Pace::Foreground);
        world.pass(minutes(35));
        world.assert_in_step(&format!("seed {seed}"));
        assert_eq!(world.notices(), "", "seed {seed}");
        assert!(
            world.console.runs().all().iter().all(|run| run.has_ended()),
            "seed {seed}"
        );
        for job in world.console.store().jobs().live() {
            assert_eq!(world.console.staleness(job), None, "seed {seed}");
            assert!(
                job.diagnosis().is_some() || world.service.job(job.key.id()).state != State::Paused,
                "seed {seed}"
            );
        }
    }
}
