//! How long a paused job has left.

use dataflow_console_core::job::{Bound, Deletion};
use dataflow_simulator::{Bucket, Fault, Job, OptionPlace, Response, Sdk, State};
use serde_json::json;

use crate::world::*;

fn left(world: &World, id: &str) -> String {
    world
        .job(id)
        .time_left(world.console.now())
        .unwrap()
        .describe()
}

#[test]
fn every_valid_duration_counts_from_the_pause_wherever_the_option_is() {
    let durations = (1..=168)
        .map(|count| (format!("{count}h"), hours(count)))
        .chain((1..=7).map(|count| (format!("{count}d"), hours(24 * count))));
    let cases: Vec<_> = durations
        .flat_map(|duration| {
            OptionPlace::ALL
                .map(|place| (format!("{}-{place:?}", duration.0), duration.clone(), place))
        })
        .collect();
    let mut world = World::with(cases.iter().map(|(id, (text, _), place)| {
        Job::paused(id)
            .lasting(text)
            .with(|job| job.option_place = *place)
    }));
    world.pass(seconds(30));
    for (id, (_, duration), _) in cases {
        assert_eq!(
            world.job(&id).deadline(world.console.now()).unwrap().at,
            start() - minutes(10) + duration,
            "{id}"
        );
    }
}

#[test]
fn the_default_is_seven_days_of_24_hours_across_a_daylight_saving_change() {
    // Europe's clocks go forward on 28 March 2027, within these seven days.
    let world = World::with([Job::paused("j1")]);
    assert_eq!(
        world
            .job("j1")
            .deadline(world.console.now())
            .unwrap()
            .at
            .to_rfc3339(),
        "2027-04-02T11:50:00+00:00"
    );
    assert_eq!(left(&world, "j1"), "6d 23h");
}

#[test]
fn an_unreadable_duration_gives_an_unknown_deadline_never_a_guess() {
    let unreadable = [
        "1d12h",
        "90m",
        "0h",
        "8d",
        "169h",
        "-1d",
        "1.5d",
        "",
        "99999999999d",
    ];
    let jobs = unreadable
        .iter()
        .enumerate()
        .map(|(index, duration)| Job::paused(&format!("j{index}")).lasting(duration));
    let conflict = Job::paused("both").with_options(&[
        "pause_on_failure=pause_duration:1d",
        "pause_on_failure=pause_duration:2d",
    ]);
    let world = World::with(jobs.chain([conflict, Job::paused("none").with_options(&[])]));
    for job in world.console.paused() {
        assert_eq!(left(&world, job.key.id()), "unknown", "{}", job.key);
    }
    assert_eq!(world.console.paused().len(), unreadable.len() + 2);
}

#[test]
fn the_ten_day_limit_is_the_deadline_where_it_comes_sooner_and_is_never_late() {
    for counts in [true, false] {
        let mut service = service([]);
        service.settings.paused_time_counts_towards_ten_days = counts;
        service.add(Job::paused("j1").aged(hours(9 * 24)));
        let mut world = World::open(service, "?project=demo");
        let deadline = world.job("j1").deadline(world.console.now()).unwrap();
        assert_eq!(
            (deadline.bound, deadline.at),
            (Bound::TenDays, start() + hours(24))
        );
        world.sleep(hours(23));
        assert_eq!(world.service.job("j1").state, State::Paused);
        world.sleep(hours(2));
        assert_eq!(world.service.job("j1").state == State::Cancelled, counts);
    }
}

#[test]
fn past_its_deadline_a_job_is_overdue_until_the_service_cancels_it() {
    let mut world = World::with([Job::paused("j1").lasting("1h")]);
    world.pass(minutes(55));
    assert_eq!(left(&world, "j1"), "overdue");
    world.pass(hours(1));
    assert_eq!(world.state("j1"), "Cancelled");
}

#[test]
fn a_wrong_clock_on_the_users_computer_is_corrected_by_the_date_header() {
    for error in [hours(5), -hours(30)] {
        let mut world =
            World::unopened(service([Job::paused("j1").lasting("1d")]), "?project=demo");
        world.clock_error = error;
        world.reload();
        world.pass(seconds(30));
        assert_eq!(left(&world, "j1"), "23h 49m");
        assert_eq!(world.job("j1").staleness(), None);
    }
}

#[test]
fn paused_jobs_come_first_by_deadline_and_expires_before_keeps_the_unknown() {
    let mut world = World::with([
        Job::running("done")
            .in_state(State::Done, minutes(1))
            .aged(minutes(2)),
        Job::running("running"),
        Job::paused("unknown").lasting("1d12h"),
        Job::paused("week"),
        Job::paused("day").lasting("1d"),
    ]);
    assert_eq!(
        world.rows(""),
        ["unknown", "day", "week", "running", "done"]
    );
    assert_eq!(
        world.rows("expires=2027-03-29T09:00:00Z"),
        ["unknown", "day"]
    );
}

#[test]
fn a_limit_on_run_time_is_the_deadline_where_it_comes_sooner_and_a_resume_does_not_lift_it() {
    let limited = |id, option| {
        Job::paused(id)
            .aged(hours(2))
            .with_options(&[option, "max_workflow_runtime_walltime_seconds=9000"])
    };
    let mut world = World::with([
        limited("j1", "pause_on_failure"),
        limited("odd", "pause_on_failure=pause_duration:1d12h"),
    ]);
    assert_eq!([left(&world, "j1"), left(&world, "odd")], ["29m", "29m"]);
    let bound = world.job("j1").deadline(world.console.now()).unwrap().bound;
    assert!(
        wording::bound_explanation(&bound, "noon", false)
            .starts_with("It must finish by around noon")
    );
    assert!(!wording::bound_explanation(&bound, "noon", true).contains("within the hour"));
    world.sleep(minutes(31));
    assert_eq!(world.service.job("j1").state, State::Cancelled);
}

#[test]
fn a_bucket_rule_is_judged_by_all_its_conditions() {
    let created = start() - hours(1);
    let after = |days: i64, is_certain| Some((Some(created + hours(24 * days)), is_certain));
    let cases = [
        (json!({"age": 2}), after(2, true)),
        (json!({"age": 0}), Some((Some(start() + hours(12)), true))),
        (
            json!({"age": 2, "isLive": true, "matchesPrefix": ["other/", "temp/"]}),
            after(2, true),
        ),
        (
            json!({"age": 2, "matchesPrefix": ["staging/j1/jars/"]}),
            after(2, false),
        ),
        (
            json!({"age": 2, "matchesPrefix": ["temp/j10/", "temporary/"]}),
            None,
        ),
        (json!({"age": 2, "isLive": false}), None),
        (json!({"numNewerVersions": 3}), None),
        (json!({"daysSinceNoncurrentTime": 1}), None),
        (json!({"createdBefore": "2027-03-01"}), None),
        (
            json!({"age": 3, "createdBefore": "2027-04-01"}),
            after(3, true),
        ),
        (
            json!({"age": 2, "matchesSuffix": [".tmp"]}),
            after(2, false),
        ),
        (json!({"daysSinceCustomTime": 1}), Some((None, false))),
    ];
    for (condition, expected) in cases {
        let mut service = service([Job::paused("j1")
            .with_bucket("b")
            .with(|job| job.sdk = Sdk::Python)]);
        let mut bucket = Bucket::deleting(condition.clone());
        bucket
            .rules
            .push(json!({"action": {"type": "SetStorageClass"}, "condition": {"age": 1}}));
        service.buckets.insert("b".into(), bucket);
        let world = World::open(service, "?project=demo");
        let (job, pause_ends) = (world.job("j1"), start() - minutes(10) + hours(7 * 24));
        let deletion = job.deletions().next().map(|(_, deletion)| match deletion {
            Deletion::At { time, is_certain } => (Some(time), is_certain),
            Deletion::Undated | Deletion::OfOlderFiles => (None, false),
        });
        assert_eq!(deletion, expected, "{condition}");
        assert_eq!(
            job.deadline(world.console.now()).unwrap().at,
            expected.and_then(|(at, _)| at).unwrap_or(pause_ends),
            "{condition}"
        );
    }
}

#[test]
fn a_buckets_rules_are_read_only_when_needed_and_kept_for_an_hour_and_a_refusal_is_no_error() {
    let in_bucket = |job: Job, bucket| job.with_bucket(bucket);
    let mut service = service([
        in_bucket(Job::paused("a"), "open"),
        in_bucket(Job::paused("b"), "open"),
        in_bucket(Job::paused("c"), "shut"),
        in_bucket(Job::running("d"), "idle"),
    ]);
    service.buckets.insert("shut".into(), Bucket::forbidden());
    let mut world = World::open(service, "?project=demo");
    world.pass(minutes(59));
    assert_eq!(
        ["/b/open", "/b/shut", "/b/idle"].map(|bucket| world.calls(bucket)),
        [1, 1, 0]
    );
    assert!(
        wording::file_caveats(&world.job("c"))[0].contains("shut were not checked")
            && world.job("c").deadline(world.console.now()).is_some()
    );
    assert_eq!(world.notices(), "");
    world
        .service
        .buckets
        .insert("open".into(), Bucket::deleting_after(1));
    world.pass(minutes(2));
    assert_eq!(left(&world, "a"), "21h 58m");
}

#[test]
fn storage_being_over_quota_holds_up_no_read_of_dataflow() {
    let mut service = service([Job::paused("j1")]);
    service.fail_always(
        "/storage/",
        Fault::Reply(Response::error(429, "").with_header("retry-after", "600")),
    );
    let mut world = World::open(service, "?project=demo");
    world.service.add(Job::paused("j2"));
    world.until(seconds(15), |world| {
        world
            .find("j2")
            .is_some_and(|job| job.diagnosis().is_known())
    });
    assert_eq!(
        (world.notices(), world.calls("/storage/")),
        (String::new(), 1)
    );
}

#[test]
fn expires_before_includes_pausing_jobs_and_running_ones_that_a_limit_will_end() {
    let mut service = service([]);
    service.settings.transition = hours(1);
    service
        .buckets
        .insert("short".into(), Bucket::deleting_after(1));
    let jobs = [
        Job::running("pausing")
            .lasting("1d")
            .in_state(State::Pausing, minutes(1)),
        Job::running("old").aged(hours(9 * 24)),
        Job::running("limited").with_options(&["max_workflow_runtime_walltime_seconds=86400"]),
        Job::running("swept").with_bucket("short"),
        Job::running("fine"),
        Job::streaming("stream").aged(hours(400)),
    ];
    jobs.into_iter().for_each(|job| service.add(job));
    let mut world = World::open(service, "?project=demo&expires=2027-03-29T09:00:00Z");
    world.until(seconds(5), |world| world.listing().gaps.being_read == 0);
    assert_eq!(
        world.rows("expires=2027-03-29T09:00:00Z"),
        ["limited", "swept", "pausing", "old"]
    );
}

#[test]
fn a_pausing_job_has_about_its_pause_duration_left_and_the_headline_counts_it() {
    let mut service = service([Job::running("j1").lasting("1h"), Job::paused("later")]);
    service.settings.pausing_takes = Some(hours(3));
    service.request("j1", State::Pausing).unwrap();
    let mut world = World::open(service, "?project=demo");
    world.pass(hours(2));
    assert_eq!(
        (left(&world, "j1").as_str(), world.rows("")[0].as_str()),
        ("1h", "j1")
    );
    assert_eq!(
        wording::next_loss(&world.console.situation().next.unwrap()).1,
        "60 minutes"
    );
}

#[test]
fn staged_jars_may_go_at_any_time_and_one_buckets_rules_say_nothing_of_another() {
    let staged_apart = Job::paused("apart")
        .with_bucket("month")
        .with_parameter("gcpTempLocation", "gs://shut/tmp");
    let mut service = service([Job::paused("java").with_bucket("week"), staged_apart]);
    service.buckets.insert(
        "week".into(),
        Bucket::deleting(json!({"age": 7, "matchesPrefix": ["staging/"]})),
    );
    service
        .buckets
        .insert("month".into(), Bucket::deleting_after(30));
    service.buckets.insert("shut".into(), Bucket::forbidden());
    let world = World::open(service, "?project=demo");
    let caveats = |id| wording::file_caveats(&world.job(id)).join("\n");
    assert_eq!(
        caveats("java"),
        "A rule of the bucket week may delete its staged jars at any time"
    );
    assert!(caveats("apart").contains("The rules of the bucket shut were not checked"));
}

#[test]
fn an_unreadable_duration_is_unknown_but_no_later_than_a_limit_and_expires_is_in_order_of_time() {
    let limited = |job: Job, pause: &str, seconds: u32| {
        job.with_options(&[
            pause,
            &format!("max_workflow_runtime_walltime_seconds={seconds}"),
        ])
    };
    let mut world = World::with([
        limited(
            Job::paused("odd"),
            "pause_on_failure=pause_duration:1d12h",
            28_830,
        ),
        limited(Job::running("running"), "pause_on_failure", 14_400),
        Job::paused("day").lasting("1d"),
    ]);
    assert_eq!(left(&world, "odd"), "unknown, at most 7h");
    assert_eq!(
        world.rows("expires=2027-03-29T00:00:00Z"),
        ["odd", "running", "day"]
    );
}
