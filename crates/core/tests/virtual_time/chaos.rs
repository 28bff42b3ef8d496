//! Seeded runs with faults, refreshes and other people's changes mixed at random.

use std::collections::HashMap;

use chrono::TimeDelta;
use dataflow_console_core::Action;
use dataflow_simulator::{Fault, Response, SendsPausable, State, scenario};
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
    service.settings.latency = TimeDelta::milliseconds(rng.i64(10..400));
    let (running, paused) = (rng.usize(..70), rng.usize(..40));
    scenario::add_live(&mut service, "project-1", running, paused, rng);
    World::open(service, "?project=project-1")
}

fn break_something(world: &mut World, rng: &mut Rng) {
    let lost = Fault::ReplyAfterEffect(Response { delay: None, ..Response::error(503, "") });
    let more = [lost, Fault::Late(seconds(rng.i64(1..19))), Fault::LoopingToken, Fault::MalformedRow];
    let fault = rng.choice(faults().into_iter().map(|(fault, _)| fault).chain(more).collect::<Vec<_>>()).unwrap();
    match rng.u8(..10) {
        0 => world.is_offline = rng.bool(),
        1 => world.service.settings.failed_regions = rng.bool().then(|| "us-central1".into()).into_iter().collect(),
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
        world.pass(seconds(15));
        let mut confirmed: HashMap<String, Vec<Action>> = HashMap::new();
        for _ in 0..120 {
            match rng.u8(..20) {
                0 => {
                    let share = rng.u8(..);
                    let ids: Vec<_> = world.listing().jobs().filter(|_| rng.u8(..) < share).collect();
                    world.console.propose(
                        [Action::Pause, Action::Pause, Action::Resume, Action::Resume, Action::Cancel][rng.usize(..5)],
                        &ids,
                    );
                }
                1..=2 if world.console.plan().is_some() => {
                    let plan = world.console.plan().unwrap().clone();
                    if world
                        .console
                        .confirm(&plan.targets().len().to_string(), rng.bool().then_some(seconds(30)))
                        .is_some()
                    {
                        plan.targets().iter().for_each(|target| {
                            confirmed.entry(format!("/{}", target.job.path())).or_default().push(plan.action)
                        });
                    }
                }
                3..=6 => change_something(&mut world, &mut rng),
                7..=9 => break_something(&mut world, &mut rng),
                10 if rng.u8(..5) == 0 => world.reload(),
                _ => {
                    let end = world.service.now() + TimeDelta::milliseconds(rng.i64(1..4000));
                    while world.service.now() < end {
                        step_and_check_updates(&mut world, end, seed);
                    }
                }
            }
        }
        mend_everything(&mut world);
        let limit = world.service.now() + hours(1);
        while !world.console.runs().iter().all(|run| run.has_ended()) {
            assert!(world.service.now() < limit, "seed {seed}: a run never ended");
            step_and_check_updates(&mut world, limit, seed);
        }

        let sent: Vec<_> =
            world.service.calls.iter().map(|(call, _)| call).filter(|call| call.method == "PUT").collect();
        for call in &sent {
            let actions = confirmed
                .get(&call.target)
                .unwrap_or_else(|| panic!("seed {seed}: {} was never confirmed", call.target));
            assert!(actions.iter().any(|action| action.request_body() == call.body), "seed {seed}: {}", call.body);
        }
        assert!(
            sent.windows(61).all(|calls| calls[60].time - calls[0].time >= minutes(1)),
            "seed {seed}: over the quota"
        );
        updates += sent.len();
    }
    assert!(updates > 1000, "only {updates} updates were tried");
}

/// Each update must be one that the job's state, as last read, allows. The service may know better by then.
fn step_and_check_updates(world: &mut World, limit: dataflow_console_core::Time, seed: u64) {
    let before = world.service.calls.len();
    world.pump();
    for (call, _) in world.service.calls[before..].iter().filter(|(call, _)| call.method == "PUT") {
        let job = world.job(call.target.rsplit('/').next().unwrap());
        let is_allowed = match call.body.split('"').nth(3).unwrap() {
            "JOB_STATE_PAUSING" => job.state().label() == "Running",
            "JOB_STATE_RUNNING" => job.state().label() == "Paused",
            requested => requested == "JOB_STATE_CANCELLED" && job.state().is_live(),
        };
        assert!(is_allowed, "seed {seed}: {} for a job that is {}", call.body, job.state().label());
        assert!(world.local_now() - job.confirmed_at <= seconds(20), "seed {seed}: acted on an old read");
    }
    world.step(seconds(1) / 4, limit);
}

#[test]
fn after_a_week_of_faults_the_consoles_view_equals_the_services() {
    for seed in 0..3 {
        let mut rng = Rng::with_seed(100 + seed);
        let mut world = world(seed, &mut rng);
        world.service.settings.keeps_calls = false;
        while world.service.now() < start() + hours(7 * 24) {
            (0..rng.usize(..4)).for_each(|_| change_something(&mut world, &mut rng));
            match rng.u16(..600) {
                0 => world.sleep(hours(24)),
                1..20 => world.console.is_hidden ^= true,
                20..200 => break_something(&mut world, &mut rng),
                200..260 => mend_everything(&mut world),
                260..270 => {
                    let live: Vec<_> = world.console.jobs().live_with_ids().map(|(id, _)| id).take(5).collect();
                    world.console.propose([Action::Pause, Action::Resume][rng.usize(..2)], &live);
                    world.console.confirm("", None);
                    world.console.dismiss();
                }
                _ => {}
            }
            world.pass_with_tick(seconds(rng.i64(1..600)), seconds(rng.i64(5..60)));
        }
        mend_everything(&mut world);
        world.console.is_hidden = false;
        world.pass(minutes(7));
        world.assert_in_step(&format!("seed {seed}"));
        assert_eq!(world.notices(), "", "seed {seed}");
        assert!(world.console.runs().iter().all(|run| run.has_ended()), "seed {seed}");
        for job in world.console.jobs().live() {
            assert_eq!(world.console.staleness(job), None, "seed {seed}");
            assert_eq!(
                job.diagnosis().is_some(),
                world.service.job(job.key.id()).state == State::Paused,
                "seed {seed}"
            );
        }
    }
}
