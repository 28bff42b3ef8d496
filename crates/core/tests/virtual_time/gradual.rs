//! A resume of many jobs, with the default choices, loses as little as can be and still ends in good time.

use chrono::TimeDelta;
use dataflow_console_core::{
    Action::Resume,
    console::Proposal,
    read::{Connections, Coverage, Pace},
    run::{Instruction, Outcome, Timing},
};
use dataflow_simulator::{
    Change, Job, Latency, OnResume, OnShortage, Pool, Shortage, Simulator, State, VcpuCount,
    WorkerSigns,
};

use crate::world::*;

const EUROPE: &str = "europe-west1";
const SIGNS: [WorkerSigns; 3] = [
    WorkerSigns {
        vcpu_time_grows: true,
        vcpu_count: VcpuCount::Stale,
        logs_started: false,
    },
    WorkerSigns {
        vcpu_count: VcpuCount::Current,
        ..WorkerSigns::NONE
    },
    WorkerSigns {
        logs_started: true,
        ..WorkerSigns::NONE
    },
];

pub fn sized(id: &str, vcpus: u32) -> Job {
    Job::paused(id).with(|job| job.vcpus = vcpus)
}

/// Spread over this many projects. Workers take three minutes.
fn estate(count: usize, projects: usize) -> Simulator {
    let job = |number: usize| {
        sized(&format!("j{number}"), 4 + number as u32)
            .at(&format!("project-{}", number % projects + 1), EUROPE)
    };
    let mut service = service((0..count).map(job));
    service.settings.workers_take = minutes(3);
    service.settings.shortage_shows_after = Some(minutes(2));
    service
}

fn resumed(service: Simulator, projects: usize) -> (World, u32) {
    let options = options(
        Coverage::AllJobs,
        Pace::Foreground,
        Connections::READ_SOCKET,
    );
    let mut world = World::driven(service, &generated_projects(projects), options);
    world.pass(minutes(1));
    world.propose_all(Resume);
    world.pass(seconds(5));
    let run = world.confirm();
    (world, run)
}

fn lost_in_the_end(service: Simulator, projects: usize) -> (World, usize) {
    let (mut world, run) = resumed(service, projects);
    world.finish(run);
    world.pass(minutes(70));
    let lost = world.count(State::Failed);
    (world, lost)
}

fn time_until_all_have_workers(world: &mut World, run: u32) -> TimeDelta {
    let begin = world.service.now();
    while !world.run(run).is_settled() {
        world.pass(minutes(1));
    }
    world.sleep(hours(1));
    let got_workers = |job: &Job| {
        job.history
            .iter()
            .rfind(|(_, change)| *change == Change::GotWorkers)
            .unwrap()
            .0
    };
    world.service.jobs().map(got_workers).max().unwrap() - begin
}

#[test]
fn room_for_ten_costs_at_most_three_of_forty_however_it_shows() {
    for (signs, projects) in SIGNS.into_iter().zip([1, 4, 12]) {
        for on_shortage in [OnShortage::Fails, OnShortage::Warns] {
            let mut service = estate(40, projects);
            service.settings.worker_signs = signs;
            service.settings.on_shortage = on_shortage;
            service.set_room(Pool::region(EUROPE), 10);
            let (world, lost) = lost_in_the_end(service, projects);
            assert!(
                (1..=3).contains(&lost),
                "{lost} with {signs:?}, {on_shortage:?}"
            );
            assert_eq!(
                (world.count(State::Running), world.unsent().len()),
                (10, 30 - lost)
            );
        }
    }
}

#[test]
fn a_project_with_no_quota_costs_one_job_and_holds_up_no_other_project() {
    for on_shortage in [OnShortage::Fails, OnShortage::Warns] {
        let mut service = estate(40, 2);
        service.settings.on_shortage = on_shortage;
        service.set_room(Pool::quota("project-2"), 0);
        let (world, lost) = lost_in_the_end(service, 2);
        assert_eq!(
            (lost, world.count(State::Running), world.unsent().len()),
            (1, 20, 19)
        );
    }
}

#[test]
fn a_first_job_that_stays_running_with_only_a_warning_costs_one_even_if_workers_never_show() {
    for signs in SIGNS.into_iter().chain([WorkerSigns::NONE]) {
        let mut service = estate(40, 3);
        service.settings.worker_signs = signs;
        service.settings.on_shortage = OnShortage::Warns;
        service.set_room(Pool::region(EUROPE), 0);
        let (mut world, run) = resumed(service, 3);
        assert_eq!(world.finish(run), "1 with no workers, 39 held back");
        world.pass(minutes(70));
        assert_eq!(world.tally(run), "1 failed, 39 held back");
    }
}

#[test]
fn a_full_region_costs_only_the_job_with_the_least_work_whatever_the_wording() {
    for shortage in Shortage::ALL {
        let full = (0..40).map(|number| {
            sized(&format!("j{number}"), 44 - number)
                .with(|job| job.on_resume = OnResume::RunsShort(shortage))
        });
        let elsewhere = ["a", "b"].map(|id| Job::paused(id).at("other", "us-east1"));
        let mut world = World::open(service(full.chain(elsewhere)), "?project=demo,other");
        let run = world.resume_all_by_default();
        assert_eq!(world.finish(run), "39 held back, 1 failed, 2 resumed");
        assert_eq!(
            (world.outcome(run, "j39"), world.unsent().len()),
            (Some(Outcome::Failed), 39)
        );
        world.console.propose(Proposal::Retry(run));
        let warning = &world.warnings()[0];
        assert!(
            warning.starts_with("Within the last hour in europe-west1, job-j39 "),
            "{warning}"
        );
    }
}

#[test]
fn forty_have_workers_within_50_minutes_as_the_confirmation_said() {
    for (signs, projects) in SIGNS.into_iter().zip([1, 2, 12]) {
        let mut service = estate(40, projects);
        service.settings.worker_signs = signs;
        let mut world = World::open(service, &generated_projects(projects));
        world.propose_all(Resume);
        world.pass(seconds(5));
        let estimate = world.plan().ramp_time.unwrap();
        let run = world.confirm();
        let taken = time_until_all_have_workers(&mut world, run);
        assert!(
            taken < minutes(50) && (taken - estimate).abs() < minutes(8),
            "{taken} after an estimate of {estimate}"
        );
    }
}

#[test]
fn a_thousand_have_workers_within_two_hours_inside_the_quotas() {
    let mut service = estate(1000, 10);
    service.settings.latency = Latency::fixed(150);
    let (mut world, run) = resumed(service, 10);
    world.timer_gap = seconds(1);
    let taken = time_until_all_have_workers(&mut world, run);
    println!("A thousand took {} minutes", taken.num_minutes());
    assert!(taken < hours(2), "{taken}");
    assert!(world.service.calls.iter().all(|(_, status)| *status == 200));
}

#[test]
fn in_slower_worlds_forty_still_all_get_workers() {
    let worlds = [
        (
            "workers after 3 minutes",
            minutes(3),
            seconds(0),
            SIGNS[0],
            50,
        ),
        ("5 minutes in PAUSED", minutes(3), minutes(5), SIGNS[0], 120),
        (
            "workers after 8 minutes",
            minutes(8),
            seconds(0),
            SIGNS[0],
            110,
        ),
        (
            "no sign of workers",
            minutes(3),
            seconds(0),
            WorkerSigns::NONE,
            130,
        ),
    ];
    for (name, workers_take, resuming_takes, signs, most) in worlds {
        let mut service = estate(40, 2);
        service.settings.workers_take = workers_take;
        service.settings.resuming_takes = Some(resuming_takes);
        service.settings.worker_signs = signs;
        let (mut world, run) = resumed(service, 2);
        let taken = time_until_all_have_workers(&mut world, run);
        println!("With {name}, forty took {} minutes", taken.num_minutes());
        assert!(taken < minutes(most), "{name}: {taken}");
        assert_eq!(world.tally(run), "40 resumed");
    }
}

#[test]
fn a_job_that_never_gets_workers_is_not_called_resumed_once_others_have_shown_theirs() {
    let mut service = estate(3, 1);
    service.job_mut("j2").on_resume = OnResume::NeverGetsWorkers;
    let (mut world, run) = resumed(service, 1);
    assert_eq!(world.finish(run), "2 resumed, 1 with no workers");
}

#[test]
fn each_region_and_accelerator_has_its_first_job_and_only_a_pause_that_is_running_out_goes_with_it()
{
    let gpu = |job: Job| {
        job.with_options(&[
            "pause_on_failure",
            "worker_accelerator=type:nvidia-l4;count:1",
        ])
    };
    let hinted = |job: Job| {
        job.with(|job| job.resource_hints = vec!["accelerator=type:nvidia-l4;count:1".into()])
    };
    let with_minutes_left = |id, left: i64| {
        sized(id, 99)
            .lasting("1h")
            .in_state(State::Paused, minutes(60 - left))
    };
    let jobs = [
        sized("small", 2),
        sized("large", 64),
        hinted(sized("small-gpu", 4)).at("ml", EUROPE),
        gpu(sized("large-gpu", 8)).at("ml", EUROPE),
        with_minutes_left("urgent", 14).at("far", "us-east1"),
        with_minutes_left("near", 27),
    ];
    let mut world = World::open(service(jobs), "?project=demo,ml,far");
    world.propose_all(Resume);
    world.pass(seconds(1));
    let plan = world.plan();
    let with_timing = |timing| {
        plan.lines
            .iter()
            .filter(|line| line.timing == timing)
            .map(|line| line.job.key.id())
            .collect::<Vec<_>>()
    };
    assert_eq!(with_timing(Timing::First), ["small", "small-gpu"]);
    assert_eq!(with_timing(Timing::AtOnce), ["urgent"]);
    assert!(wording::effects(&plan)[0].starts_with("A few at a time, over about 15 minutes"));

    let run = world.confirm();
    world.pass(minutes(9));
    assert_eq!(world.updated(), ["urgent", "small", "small-gpu"]);
    assert!(
        world
            .delay(run)
            .starts_with("Watching job-small and job-small-gpu before resuming the rest. About")
    );
    assert_eq!(world.finish(run), "6 resumed");
}

#[test]
fn send_the_rest_now_ends_the_wait() {
    let mut world = World::with(numbered(3, Job::paused));
    let run = world.resume_all_by_default();
    world.pass(seconds(30));
    assert!(world.run(run).can_send_the_rest());
    world.console.instruct(run, Instruction::SendTheRest);
    world.until(seconds(1), |world| world.updated().len() == 3);
}

#[test]
fn at_its_last_safe_moment_a_job_skips_the_wait_and_a_hold_back_but_never_a_stop() {
    let slow = sized("first", 1).with(|job| job.ignores_updates = true);
    let short =
        sized("first", 1).with(|job| job.on_resume = OnResume::RunsShort(Shortage::Stockout));
    for (first, is_stopped) in [(slow, false), (short.clone(), false), (short, true)] {
        let mut world = World::with([
            first,
            sized("near", 9)
                .lasting("1h")
                .in_state(State::Paused, minutes(30)),
        ]);
        let run = world.resume_all_by_default();
        world.pass(minutes(14));
        assert_eq!(world.updated(), ["first"]);
        if is_stopped {
            world.console.instruct(run, Instruction::Stop);
        }
        world.pass(minutes(1));
        assert_eq!(world.updated().len(), if is_stopped { 1 } else { 2 });
    }
}
