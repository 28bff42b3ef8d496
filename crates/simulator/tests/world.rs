//! Machines, dependencies and launchers.

use chrono::TimeDelta;
use dataflow_simulator::{
    Call, Happening, Job, Launch, OnShortage, Pool, Repair, Route, Sdk, SendsPausable, Simulator,
    State, Time, VcpuCount, WorkerSigns,
};
use serde_json::Value;

const fn minutes(count: i64) -> TimeDelta {
    TimeDelta::minutes(count)
}

fn service(jobs: impl IntoIterator<Item = Job>) -> Simulator {
    let mut service = Simulator::new(Time::default() + TimeDelta::days(20_000));
    jobs.into_iter().for_each(|job| service.add(job));
    service
}

fn forty_paused() -> impl Iterator<Item = Job> {
    (0..40).map(|number| Job::paused(&format!("j{number}")))
}

fn resume_all(service: &mut Simulator) {
    let ids: Vec<String> = service.jobs().map(|job| job.id.clone()).collect();
    for id in ids {
        service.request(&id, State::Running).unwrap();
    }
}

fn count(service: &Simulator, state: State) -> usize {
    service.jobs().filter(|job| job.state == state).count()
}

fn get(service: &mut Simulator, rest: &str) -> Value {
    let target = format!("/v1b3/projects/demo/locations/europe-west1/jobs/{rest}");
    serde_json::from_str(&service.handle(Call::new("GET", &target, "")).body).unwrap()
}

#[test]
fn a_region_with_room_for_ten_fails_the_rest_but_not_jobs_on_other_machines() {
    let mut service = service(forty_paused());
    service.add(Job::paused("gpu").with_accelerator_hint("nvidia-l4"));
    service.set_room(Pool::region("europe-west1"), 10);
    resume_all(&mut service);
    service.advance(minutes(1));
    assert_eq!(count(&service, State::Failed), 30);
    assert!(service.job("gpu").has_workers());
}

#[test]
fn a_project_with_no_quota_fails_only_its_own_jobs() {
    let mut service = service([
        Job::paused("own"),
        Job::paused("other").at("second", "europe-west1"),
    ]);
    service.set_room(Pool::quota("second"), 0);
    resume_all(&mut service);
    service.advance(minutes(1));
    assert_eq!(service.job("own").state, State::Running);
    assert!(
        service.job("other").messages[1]
            .text
            .contains("QUOTA_EXCEEDED")
    );
}

#[test]
fn a_job_that_only_warns_takes_room_that_comes_free_or_fails_after_an_hour() {
    let mut service = service(forty_paused());
    service.settings.on_shortage = OnShortage::Warns;
    service.set_room(Pool::region("europe-west1"), 0);
    service.plan(
        minutes(30),
        Happening::RoomChanges(Pool::region("europe-west1"), Some(1)),
    );
    resume_all(&mut service);
    service.advance(minutes(59));
    assert_eq!(count(&service, State::Running), 40);
    assert!(
        service
            .job("j9")
            .messages
            .iter()
            .all(|message| message.importance != "ERROR")
    );
    service.advance(minutes(2));
    assert_eq!(count(&service, State::Failed), 39);
}

#[test]
fn metrics_show_workers_only_once_they_are_up_and_only_if_they_are_a_sign() {
    let honest = WorkerSigns {
        vcpu_time_grows: true,
        vcpu_count: VcpuCount::Current,
        logs_started: false,
    };
    for signs in [honest, WorkerSigns::NONE] {
        let mut service = service([Job::paused("j")]);
        service.settings.workers_take = minutes(3);
        service.settings.worker_signs = signs;
        let read = |service: &mut Simulator| get(service, "j/metrics?fields=metrics(scalar)");
        let paused = read(&mut service);
        resume_all(&mut service);
        service.advance(minutes(2));
        assert_eq!(read(&mut service), paused);
        service.advance(minutes(2));
        assert_eq!(read(&mut service) != paused, signs == honest);
    }
}

#[test]
fn an_outage_pauses_a_job_and_airflows_retry_does_its_work() {
    let job = Job::running("j").depending_on("db").working(minutes(10));
    let mut service = service([job.launched(Launch::by_airflow("orders"))]);
    service.bring_about(Happening::HostGoesDown("db".into()));
    service.plan(minutes(4), Happening::HostComesBack("db".into()));
    service.advance(minutes(70));
    assert_eq!(service.job("j").state, State::Paused);
    assert_eq!(service.job("j-r").state, State::Done);
    assert!(service.job("j-r").does_the_work_of(service.job("j")));
}

#[test]
fn each_launcher_keeps_the_users_parameters_in_its_own_place() {
    let sdk_options = "/environment/sdkPipelineOptions";
    let places = [
        (Sdk::Java, Route::Sdk, format!("{sdk_options}/options/date")),
        (
            Sdk::Python,
            Route::FlexTemplate,
            format!("{sdk_options}/options/date"),
        ),
        (
            Sdk::Go,
            Route::Sdk,
            format!("{sdk_options}/beam:option:go_options:v1/options/date"),
        ),
        (
            Sdk::Java,
            Route::ClassicTemplate,
            "/pipelineDescription/displayData".into(),
        ),
    ];
    for (sdk, route, place) in places {
        let job = Job::running("j")
            .with(|job| job.sdk = sdk)
            .with_parameter("date", "monday")
            .launched(Launch {
                route,
                ..Launch::of("orders")
            });
        assert!(
            job.retry("k", Some(Repair::BiggerMachine))
                .does_the_work_of(&job)
        );
        assert!(!job.next_run("k", "date", "tuesday").does_the_work_of(&job));
        let view = get(&mut service([job]), "j?view=JOB_VIEW_DESCRIPTION");
        assert!(view.pointer(&place).unwrap().to_string().contains("monday"));
        let is_elsewhere = sdk == Sdk::Go || route == Route::ClassicTemplate;
        assert_eq!(
            view["environment"]["sdkPipelineOptions"]["options"]["date"].is_null(),
            is_elsewhere
        );
    }
}

#[test]
fn pausable_may_be_only_in_the_full_views() {
    let mut service = service([Job::running("j")]);
    service.settings.sends_pausable = SendsPausable::InFullViews;
    assert!(get(&mut service, "j")["pausable"].is_null());
    assert_eq!(get(&mut service, "j?view=JOB_VIEW_ALL")["pausable"], true);
}

#[test]
fn requested_state_may_be_hidden_meanwhile_and_may_stay_afterwards() {
    let mut service = service([Job::paused("j")]);
    service.settings.resuming_takes = Some(minutes(5));
    service.settings.shows_requested_state = false;
    service.settings.clears_requested_state = false;
    resume_all(&mut service);
    service.advance(minutes(4));
    assert_eq!(service.job("j").state, State::Paused);
    assert!(get(&mut service, "j")["requestedState"].is_null());
    service.advance(minutes(2));
    assert_eq!(
        get(&mut service, "j")["requestedState"],
        "JOB_STATE_RUNNING"
    );
}
