//! When Pause, Resume, Drain and Cancel are on offer.

use dataflow_console_core::{
    Action::*,
    job::limits::{Gap, Obstacle, Verdict},
};
use dataflow_simulator::{Fault, Job, OptionPlace, Response, SendsPausable, State};

use crate::world::*;

fn verdicts(world: &World, id: &str) -> [Verdict; 4] {
    world.job(id).limits().map(|(_, verdict)| verdict)
}

#[test]
fn each_limit_blocks_pause_and_is_named_whether_or_not_the_service_sends_pausable() {
    for sends_pausable in [
        SendsPausable::Never,
        SendsPausable::OnGet,
        SendsPausable::OnGetAndList,
    ] {
        let mut service = service([
            Job::running("fine"),
            Job::streaming("streaming"),
            Job::running("vm").with(|job| job.uses_shuffle = false),
            Job::running("plain").with_options(&["pause_on_failure_later", "no_pause_on_failure"]),
        ]);
        service.settings.sends_pausable = sends_pausable;
        let world = World::open(service, "?project=demo");
        assert_eq!(world.actions("fine"), [Pause, Cancel]);
        assert_eq!(world.actions("streaming"), [Drain, Cancel]);
        assert_eq!(world.remark("streaming"), "Can't pause: streaming");
        assert_eq!(world.remark("vm"), "Can't pause: no Dataflow Shuffle");
        assert_eq!(
            world.remark("plain"),
            "Can't pause: launched without pause_on_failure"
        );
        assert_eq!(
            verdicts(&world, "plain")[..3],
            [
                Verdict::Met,
                Verdict::Met,
                Verdict::Unmet(Obstacle::NoOption)
            ]
        );
    }
}

#[test]
fn the_option_is_found_wherever_it_can_be() {
    let jobs = OptionPlace::ALL.map(|place| {
        Job::running(&format!("{place:?}"))
            .with_options(&["other", "pause_on_failure"])
            .with(|job| job.option_place = place)
    });
    let mut service = service(jobs);
    service.settings.sends_pausable = SendsPausable::Never;
    let world = World::open(service, "?project=demo");
    for place in OptionPlace::ALL.map(|place| format!("{place:?}")) {
        assert_eq!(world.actions(&place), [Pause, Cancel]);
        assert_eq!(
            verdicts(&world, &place)[3],
            Verdict::Unknown(Gap::NoFailureSeen)
        );
    }
}

#[test]
fn a_missing_pausable_means_no_only_once_the_field_has_been_seen_and_that_is_remembered() {
    let mut world = World::with([Job::running("spoilt").with(|job| job.pause_has_failed = true)]);
    assert_eq!(world.actions("spoilt"), [Pause, Cancel]);

    world.service.add(Job::running("fine"));
    world.pass(seconds(15));
    assert_eq!(
        world.remark("spoilt"),
        "Can't pause: Dataflow says it is not pausable"
    );

    world.service.request("fine", State::Cancelled).unwrap();
    world.pass(seconds(15));
    world.reload();
    world.pass(seconds(3));
    assert_eq!(world.actions("spoilt"), [Cancel]);
}

#[test]
fn the_services_verdict_beats_our_own_reading_both_ways() {
    for (pausable, job, expected) in [
        (
            true,
            Job::running("j1").with_options(&[]),
            vec![Pause, Cancel],
        ),
        (false, Job::running("j1"), vec![Cancel]),
    ] {
        let mut service = service([job]);
        let mut body: serde_json::Value = {
            let call = dataflow_simulator::Call::new(
                "GET",
                "/v1b3/projects/demo/locations/europe-west1/jobs/j1?view=JOB_VIEW_ALL",
                "",
            );
            serde_json::from_str(&service.handle(call).body).unwrap()
        };
        body["pausable"] = pausable.into();
        service.fail_always("JOB_VIEW_ALL", Fault::Reply(Response::json(200, body)));
        assert_eq!(
            World::open(service, "?project=demo").actions("j1"),
            expected
        );
    }
}

#[test]
fn resume_depends_on_the_state_alone() {
    let mut service = service([
        Job::paused("paused").with_options(&[]),
        Job::running("pausing").in_state(State::Pausing, seconds(1)),
    ]);
    service.fail_always("/jobs/", Fault::Reply(Response::error(503, "")));
    let world = World::open(service, "?project=demo");
    assert_eq!(world.actions("paused"), [Resume, Cancel]);
    assert_eq!(world.actions("pausing"), [Cancel]);
}

#[test]
fn details_that_are_unread_are_not_shown_as_switched_off() {
    let mut service = service([Job::running("j1")]);
    service.fail_always("JOB_VIEW_ALL", Fault::Hang);
    let world = World::open(service, "?project=demo");
    assert_eq!(
        verdicts(&world, "j1")[1..],
        [Verdict::Unknown(Gap::Unread); 3]
    );
    assert_eq!(world.actions("j1"), [Cancel]);
    assert_eq!(world.remark("j1"), "Reading its limits…");
}

#[test]
fn a_job_whose_full_view_is_refused_is_read_plainly() {
    let job = Job::running("j1")
        .labelled("team", "a")
        .in_state(State::Failed, minutes(5))
        .with(|job| job.launch_failed = true);
    let world = World::open(service([job]), "?job=demo/europe-west1/j1");
    assert_eq!(
        world.job("j1").details().value().unwrap().labels,
        [("team".into(), "a".into())].into()
    );
    assert_eq!(verdicts(&world, "j1")[2], Verdict::Unknown(Gap::Untold));
}

#[test]
fn a_read_only_console_offers_and_sends_nothing() {
    let options = dataflow_console_core::console::Options {
        is_read_only: true,
        ..PAGE
    };
    let mut world = World::driven(
        service([Job::running("j1"), Job::paused("j2")]),
        "?project=demo",
        options,
    );
    world.pass(seconds(1));
    assert_eq!((world.actions("j1"), world.actions("j2")), (vec![], vec![]));
    world.propose_all(Cancel);
    assert_eq!(world.console.confirm("0"), None);
    assert_eq!(world.rows("pausable=yes"), ["j1"]);
}

#[test]
fn other_pipeline_options_are_not_kept() {
    let world = World::open(service([Job::running("j1")]), "?job=demo/europe-west1/j1");
    assert_eq!(
        world.job("j1").details().value().unwrap().directories[0].to_string(),
        "gs://demo-dataflow/temp/j1"
    );
    assert!(!format!("{:?}", world.console).contains("simulated-secret"));
}

#[test]
fn a_queued_job_with_no_environment_is_unknown_until_it_has_one() {
    let mut world = World::with([Job::running("j1").in_state(State::Queued, minutes(1))]);
    assert_eq!(
        verdicts(&world, "j1")[..3],
        [Verdict::Unknown(Gap::Untold); 3]
    );
    world
        .service
        .happen("j1", dataflow_simulator::Event::Becomes(State::Running));
    world.until(seconds(15), |world| world.actions("j1") == [Pause, Cancel]);
    assert_eq!(
        world.job("j1").details().value().unwrap().uses_shuffle,
        Some(true)
    );
}

#[test]
fn a_change_in_pausable_takes_effect_without_a_reload() {
    let mut world = World::with([Job::running("j1")]);
    let rows = vec![world.key("j1")];
    world.console.set_rows_in_view(rows);
    for (has_failed, actions) in [(true, vec![Cancel]), (false, vec![Pause, Cancel])] {
        world.pass(seconds(1));
        world.service.job_mut("j1").pause_has_failed = has_failed;
        world.until(seconds(40), |world| world.actions("j1") == actions);
    }
}

#[test]
fn a_template_job_gets_the_flag_that_templates_take() {
    let world =
        World::with([Job::running("j1").labelled("goog-dataflow-provided-template-type", "flex")]);
    let launcher = dataflow_console_core::job::Launcher::of(&world.job("j1")).unwrap();
    assert_eq!(
        launcher.flag("").unwrap(),
        "--additional-experiments=pause_on_failure"
    );
}
