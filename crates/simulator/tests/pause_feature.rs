//! The simulator plays the pause feature as Google documents it.

use chrono::TimeDelta;
use dataflow_simulator::{
    Call, Event, Job, OnPause, OnResume, PausedSort, Shortage, Simulator, State,
};
use serde_json::{Value, json};

const JOB: &str = "/v1b3/projects/demo/locations/europe-west1/jobs/j1";

fn with(jobs: impl IntoIterator<Item = Job>) -> Simulator {
    let mut simulator = Simulator::new("2027-01-02T12:00:00Z".parse().unwrap());
    jobs.into_iter().for_each(|job| simulator.add(job));
    simulator
}

fn call(simulator: &mut Simulator, method: &str, target: &str, body: Value) -> (u16, Value) {
    let response = simulator.handle(Call::new(method, target, &body.to_string()));
    (
        response.status,
        serde_json::from_str(&response.body).unwrap(),
    )
}

fn update(simulator: &mut Simulator, state: State) -> u16 {
    call(
        simulator,
        "PUT",
        JOB,
        json!({"requestedState": state.name()}),
    )
    .0
}

fn state_after(simulator: &mut Simulator, minutes: i64) -> State {
    simulator.advance(TimeDelta::minutes(minutes));
    simulator.job("j1").state
}

#[test]
fn a_pause_is_refused_outside_the_four_limits_and_paused_can_never_be_requested() {
    let job = || Job::running("j1");
    let outside = [
        Job::streaming("j1").lasting("1d"),
        job().with(|job| job.uses_shuffle = false),
        job().with_options(&[]),
        job().with(|job| job.pause_has_failed = true),
    ];
    for job in outside {
        assert_eq!(update(&mut with([job]), State::Pausing), 400);
    }
    let mut simulator = with([job()]);
    assert_eq!(
        [
            State::Paused,
            State::Drained,
            State::Pausing,
            State::Pausing
        ]
        .map(|state| update(&mut simulator, state)),
        [400, 400, 200, 200]
    );
    assert_eq!(
        call(&mut simulator, "GET", JOB, Value::Null).1["requestedState"],
        "JOB_STATE_PAUSING"
    );
    simulator.advance(TimeDelta::seconds(1));
    assert_eq!(
        update(&mut simulator, State::Running),
        400,
        "a pausing job can't be resumed"
    );
}

#[test]
fn the_fourth_failure_pauses_the_job_and_a_resume_keeps_finished_work_and_resets_the_count() {
    let mut simulator = with([Job::running("j1")]);
    simulator.happen("j1", Event::FinishesStage);
    simulator.happen("j1", Event::KeepsFailing("error".into()));
    simulator.advance(TimeDelta::seconds(2));
    assert_eq!(
        (simulator.job("j1").failures, simulator.job("j1").state),
        (3, State::Running)
    );
    assert_eq!(state_after(&mut simulator, 1), State::Paused);
    update(&mut simulator, State::Running);
    assert_eq!(state_after(&mut simulator, 1), State::Running);
    assert_eq!(
        (
            simulator.job("j1").failures,
            simulator.job("j1").stages_done
        ),
        (0, 3)
    );
}

#[test]
fn a_job_fails_instead_without_the_option_on_a_shortage_and_when_an_automatic_pause_fails() {
    let failing = Event::KeepsFailing("error".into());
    let cases = [
        (Job::running("j1").with_options(&[]), failing.clone()),
        (
            Job::running("j1").with(|job| job.on_pause = OnPause::Fails),
            failing,
        ),
        (Job::running("j1"), Event::RunsShort(Shortage::Quota)),
        (
            Job::paused("j1").with(|job| job.on_resume = OnResume::RunsShort(Shortage::Stockout)),
            Event::Becomes(State::Running),
        ),
    ];
    for (job, event) in cases {
        let mut simulator = with([job]);
        simulator.happen("j1", event);
        assert_eq!(state_after(&mut simulator, 1), State::Failed);
        assert_eq!(update(&mut simulator, State::Cancelled), 400);
    }
}

#[test]
fn a_paused_job_is_cancelled_within_the_hour_after_its_time_runs_out() {
    let mut simulator = with([Job::paused("j1").lasting("2h")]);
    assert_eq!(
        [
            state_after(&mut simulator, 110),
            state_after(&mut simulator, 60)
        ],
        [State::Paused, State::Cancelled]
    );
}

#[test]
fn paused_jobs_sort_and_filter_either_way() {
    let ended = |id, minutes| Job::running(id).in_state(State::Done, TimeDelta::minutes(minutes));
    let cases = [
        (PausedSort::WithLive, "r p new old", "r p"),
        (PausedSort::WithEnded, "r new p old", "r"),
        (PausedSort::Last, "r new old p", "r"),
    ];
    let mut simulator = with([
        ended("old", 20),
        Job::paused("p").aged(TimeDelta::hours(2)),
        ended("new", 5),
        Job::running("r"),
    ]);
    for (sort, all, active) in cases {
        simulator.settings.paused_sort = sort;
        let ids = ["ALL", "ACTIVE"].map(|filter| {
            let (_, list) = call(
                &mut simulator,
                "GET",
                &format!("/v1b3/projects/demo/jobs:aggregated?filter={filter}"),
                Value::Null,
            );
            list["jobs"]
                .as_array()
                .unwrap()
                .iter()
                .map(|job| job["id"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" ")
        });
        assert_eq!(ids, [all, active]);
    }
}

#[test]
fn views_fields_regions_and_quotas_work_like_googles() {
    let mut simulator = with([Job::running("j1")]);
    let mut get = |target: String| call(&mut simulator, "GET", &target, Value::Null);
    let fields = "fields=id,environment(serviceOptions)";
    assert_eq!(
        get(format!("{JOB}?{fields}")).1,
        json!({"id": "j1", "environment": {}})
    );
    assert_eq!(
        get(format!("{JOB}?view=JOB_VIEW_ALL&{fields}")).1,
        json!({"id": "j1", "environment": {"serviceOptions": ["pause_on_failure"]}})
    );
    assert_eq!(get(format!("{JOB}/messages")).1, json!({}));
    assert_eq!(
        get(JOB.replace("europe-west1", "us-central1")).1["error"]["status"],
        "NOT_FOUND"
    );

    let statuses: Vec<u16> = (0..61)
        .map(|_| update(&mut simulator, State::Running))
        .collect();
    assert_eq!(statuses[59..], [200, 429]);
    simulator.advance(TimeDelta::minutes(1));
    assert_eq!(update(&mut simulator, State::Running), 200);
}
