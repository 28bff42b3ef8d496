//! What the list shows: odd replies, search, sorting and selection.

use dataflow_console_core::{
    Action::*,
    job::links,
    list::{LABELS_OF_LATEST, MESSAGES_OF_LATEST, Query, Selection},
    search::Search,
    wording::Label,
};
use dataflow_simulator::{Event, Fault, Job, Response, State, scenario, traces};
use serde_json::{Value, json};

use crate::world::*;

fn answering(list: Value) -> World {
    let mut service = service([Job::running("elsewhere").at("other", "us-east1")]);
    service.fail_always(
        "demo/jobs:aggregated",
        Fault::Reply(Response::json(200, list)),
    );
    service.fail_always("demo/locations", Fault::Hang);
    World::open(service, "?project=demo&project=other")
}

#[test]
fn a_project_with_no_jobs_is_no_error_and_others_still_list() {
    let mut world = answering(json!({}));
    assert_eq!(
        (world.rows(""), world.notices()),
        (vec!["elsewhere".into()], String::new())
    );
}

#[test]
fn a_job_with_no_type_is_not_taken_for_batch_and_gains_its_actions_later() {
    let mut world = World::with([Job::streaming("j1").in_state(State::Queued, seconds(5))]);
    assert_eq!(
        (world.job("j1").summary.kind, world.rows("type=batch").len()),
        (None, 0)
    );
    world.service.happen("j1", Event::Becomes(State::Running));
    world.pass(seconds(15));
    assert_eq!(world.actions("j1"), [Drain, Cancel]);
}

#[test]
fn unknown_states_keep_their_name_and_count_as_live_and_a_missing_region_is_never_guessed() {
    let mut world = answering(json!({"jobs": [
        {"id": "j1", "currentState": "JOB_STATE_RESOURCE_CLEANING_UP"},
        {"id": "j2", "currentState": "JOB_STATE_FUTURE_THING"},
        {"id": "j3", "location": "europe-west1", "name": null}, ]}));
    let keys = world.keys("state=other-live&q=project:demo");
    let row = |id| {
        let key = keys.iter().find(|key| key.id() == id).unwrap();
        world.console.job(key).into_value().unwrap()
    };
    assert_eq!(
        ["j1", "j2", "j3"].map(|id| row(id).state().label().to_string()),
        ["Cleaning up", "JOB_STATE_FUTURE_THING", "Unknown"]
    );
    assert_eq!((row("j2").actions(), world.calls("/j2")), (vec![], 0));
    assert_eq!(world.calls("demo/jobs?"), 0);
}

#[test]
fn a_field_that_only_the_list_or_only_the_job_leaves_out_is_no_change_of_state() {
    let bare = json!({"id": "j1", "location": "europe-west1", "currentState": "JOB_STATE_RUNNING", "pausable": true});
    for (pattern, reply) in [
        ("jobs:aggregated", json!({"jobs": [bare]})),
        ("JOB_VIEW_ALL", bare.clone()),
    ] {
        let mut service = service([Job::running("j1")]);
        service.fail_always(pattern, Fault::Reply(Response::json(200, reply)));
        let mut world = World::open(service, "?project=demo");
        world.propose(Pause, &["j1"]);
        world.pass(minutes(1));
        assert_eq!(
            (world.calls("JOB_VIEW_ALL"), world.job("j1").name()),
            (1, "job-j1")
        );
        world.confirm();
        world.until(seconds(1), |world| world.updated() == ["j1"]);
    }
}

#[test]
fn unreadable_rows_are_counted() {
    let mut world = answering(
        json!({"jobs": [{"id": 7}, {"name": "no-id"}, {"id": "../x", "location": "a"}, "text", {"id": "j1", "location": "a"}]}),
    );
    assert_eq!(world.rows("q=project:demo"), ["j1"]);
    assert!(
        world
            .notices()
            .contains("4 jobs came in a form that the console can't read")
    );
}

#[test]
fn a_failed_region_in_any_form_makes_the_list_incomplete() {
    assert!(
        answering(json!({"failedLocation": ["us-east1"]}))
            .notices()
            .contains("an unnamed region did not answer")
    );
}

#[test]
fn can_be_paused_counts_the_jobs_whose_limits_are_unread() {
    let mut world = answering(
        json!({"jobs": [{"id": "j1", "location": "a", "currentState": "JOB_STATE_RUNNING"}]}),
    );
    let listing = world.list(query("pausable=yes"));
    assert_eq!((listing.job_count, listing.gaps.being_read), (1, 1));
}

#[test]
fn an_empty_page_with_a_token_is_followed() {
    let mut service = service([Job::paused("j1")]);
    service.fail(
        1,
        "jobs:aggregated",
        Fault::Reply(Response::json(200, json!({"nextPageToken": "at+/0=="}))),
    );
    assert_eq!(World::open(service, "?project=demo").rows(""), ["j1"]);
}

#[test]
fn twins_are_told_apart_by_id() {
    let mut world = World::with([
        Job::running("j1")
            .named("orders")
            .in_state(State::Done, hours(1)),
        Job::running("j2").named("orders"),
    ]);
    let run = world.act_on_all(Cancel);
    world.finish(run);
    assert_eq!(world.updated(), ["j2"]);
}

#[test]
fn search_takes_words_and_qualifiers_in_any_case() {
    let jobs = [
        Job::running("a")
            .named("orders-export")
            .labelled("priority", "low"),
        Job::paused("b")
            .named("orders-rollup")
            .at("demo", "europe-west12")
            .labelled("priority", "lower")
            .after_failing(&traces::java_refused("pricing-db", 1)),
        Job::running("c")
            .named("clicks")
            .at("demo-2", "us-east1")
            .with_options(&["worker_accelerator=type:nvidia-l4;count:1"]),
        Job::running("d")
            .named("orders-old")
            .in_state(State::Cancelled, hours(1))
            .labelled("team", "x"),
    ];
    let mut world = World::open(service(jobs), "?project=demo,demo-2");
    let cases: [(&str, &[&str]); 22] = [
        ("  ORDERS  export ", &["a"]),
        ("Label:Priority=LOW", &["a"]),
        ("label: priority", &["b", "a"]),
        ("label:priority=\"low\"", &["a"]),
        ("region:europe-west1 state:live", &["a"]),
        ("region:europe state:JOB_STATE_PAUSED", &["b"]),
        ("project:demo state:running", &["a"]),
        ("state:canceled,paused", &["b", "d"]),
        ("us-east", &["c"]),
        (
            "https://console.cloud.google.com/dataflow/jobs/us-east1/c;step=;mainTab=JOB_GRAPH?authuser=1&project=demo-2#x",
            &["c"],
        ),
        (
            "https://console.cloud.google.com/dataflow/jobsDetail/locations/europe-west1/jobs/a?project=demo",
            &["a"],
        ),
        (
            "<https://console.cloud.google.com/dataflow/jobs/us-east1/c>.",
            &["c"],
        ),
        (
            "<https://example.com/dataflow/?job=demo/europe-west1/a|orders>",
            &["a"],
        ),
        (
            "projects/demo/locations/europe-west1/jobs/a, demo-2/us-east1/c",
            &["a", "c"],
        ),
        ("clicks,", &["c"]),
        ("label:priority=low,lower.", &["b", "a"]),
        ("label:team=x status:cancelled", &["d"]),
        ("PRICING-db", &["b"]),
        ("cause:\"connection refused\"", &["b"]),
        ("cause:orders", &[]),
        ("gpus", &["c"]),
        ("state:sleepy", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(world.search(text), expected, "{text}");
    }
    assert!(
        Search::parse("state:sleepy")
            .mistake
            .map(|mistake| mistake.to_string())
            .unwrap()
            .contains("is not a state")
    );
    assert_eq!(
        world
            .list(Query {
                command: Some(dataflow_console_core::Action::Resume),
                ..query("q=pricing-db")
            })
            .job_count,
        0
    );
}

#[test]
fn sort_orders_kept_up_while_jobs_change_equal_those_of_a_fresh_page() {
    let mut world = World::open(
        scenario::generated(start(), 2, 400, 7),
        "?project=project-1,project-2",
    );
    world.listing();
    let live: Vec<String> = world
        .live()
        .into_iter()
        .map(|job| job.key.id().into())
        .collect();
    for (id, state) in live.iter().zip(
        [State::Paused, State::Done, State::Running, State::Failed]
            .into_iter()
            .cycle(),
    ) {
        world.service.happen(id, Event::Becomes(state));
        world.pass(seconds(3));
        world.listing();
    }
    world.pass(seconds(15));
    let sorts = [
        "",
        "sort=name",
        "sort=state&order=desc",
        "sort=project",
        "sort=age",
    ];
    let kept_up = sorts.map(|sort| world.rows(sort));
    world.reload();
    world.pass(seconds(5));
    assert_eq!(sorts.map(|sort| world.rows(sort)), kept_up);
    assert!(
        kept_up[1]
            .iter()
            .map(|id| &world.service.job(id).name)
            .is_sorted()
    );
}

#[test]
fn jobs_that_tie_stand_in_one_order_whichever_project_answers_first() {
    for slow in ["demo", "other"] {
        let twin = |id, project| Job::running(id).named("twin").at(project, "us-east1");
        let mut service = service([twin("j2", "demo"), twin("j1", "demo"), twin("j3", "other")]);
        service.fail_always(&format!("{slow}/jobs:aggregated"), Fault::Late(seconds(1)));
        let mut world = World::open(service, "?project=demo,other");
        for sort in ["", "sort=name", "sort=state", "sort=project", "sort=age"] {
            assert_eq!(
                world.rows(sort),
                ["j1", "j2", "j3"],
                "{sort}, when {slow} is slow"
            );
        }
    }
}

#[test]
fn selection_follows_the_job_takes_ranges_and_drops_what_leaves_the_filter() {
    let mut world = World::open(
        service(numbered(4, Job::running)),
        "?project=demo&state=running",
    );
    let (listing, mut selection) = (world.listing(), Selection::default());
    let ids: Vec<_> = listing.jobs().collect();
    selection.toggle(ids[3], false, &listing);
    selection.toggle(ids[1], true, &listing);
    assert_eq!(selection.jobs(&listing).collect::<Vec<_>>(), ids[1..]);

    world.service.add(Job::running("newest").aged(minutes(1)));
    world.service.happen("j2", Event::Becomes(State::Done));
    world.pass(seconds(15));
    let listing = world.listing();
    selection.keep_listed(&listing);
    assert_eq!(
        (selection.jobs(&listing).collect(), selection.count()),
        (vec![ids[1], ids[3]], 2)
    );
}

#[test]
fn a_shared_link_shows_exactly_its_jobs_and_a_damaged_one_never_widens() {
    let mut world = World::with(numbered(3, Job::running));
    assert_eq!(
        world.rows(&links::job_set([world.key("j0"), world.key("j2")].iter())),
        ["j0", "j2"]
    );
    for name in ["jobs", "cause"] {
        let mut damaged = Query::default();
        assert!(damaged.set(name, "nonsense").is_err());
        assert_eq!(world.list(damaged).job_count, 0);
    }
}

#[test]
fn past_the_cap_the_oldest_ended_jobs_of_all_projects_go_and_no_relaunch_is_ruled_out() {
    let mut service = service([Job::paused("j1").aged(hours(200))]);
    let mut list = |project: &str, ends: std::ops::Range<i64>| {
        let row = |ago| {
            let end = (start() - seconds(ago)).to_rfc3339();
            format!(
                r#"{{"id":"e{ago}","location":"a","currentState":"JOB_STATE_DONE","currentStateTime":"{end}"}}"#
            )
        };
        let page = format!(
            r#"{{"jobs":[{}]}}"#,
            ends.map(row).collect::<Vec<_>>().join(",")
        );
        service.fail(
            1,
            &format!("{project}/jobs:aggregated"),
            Fault::Reply(Response::json(200, page)),
        );
    };
    list("early", 100_000..200_000);
    list("late", 1..60_000);
    let mut world = World::open(service, "?project=demo,early,late");
    assert!((145_000..=dataflow_console_core::read::MAX_JOBS).contains(&world.listing().job_count));
    let is_kept = |key: &str| world.console.job(&key.parse().unwrap()).is_known();
    assert_eq!(
        ["late/a/e59999", "early/a/e100000", "early/a/e199999"].map(is_kept),
        [true, true, false]
    );
    assert!(world.console.freshness().is_cut);
    assert!(wording::relaunch_check(&world.job("j1").relaunch()).contains("can't be ruled out"));
}

#[test]
fn a_project_given_by_both_number_and_id_is_listed_once() {
    let mut service = service([Job::paused("j1")]);
    service.project_numbers.insert("4711".into(), "demo".into());
    let mut world = World::open(service, "?project=4711,demo");
    assert_eq!(
        (
            world.rows("").len(),
            world.console.paused().len(),
            world.alerts[0].jobs().len()
        ),
        (1, 1, 1)
    );
    world.go_to("?project=4711");
    world.pass(seconds(1));
    assert_eq!(world.rows(""), ["j1"]);
}

#[test]
fn a_search_of_ended_jobs_reads_the_latest_and_gives_the_same_rows_whatever_else_was_read() {
    let failed = |number: usize| {
        let job = Job::running(&format!("f{number}"))
            .in_state(State::Failed, hours(25) + minutes(number as i64));
        job.labelled("team", "x").after_failing("a.BadException")
    };
    let mut world = World::open(
        service((0..LABELS_OF_LATEST + 5).map(failed)),
        "?project=demo&job=demo/europe-west1/f1004",
    );
    world.go_to("?project=demo");
    assert_eq!(world.search("label:team=x").len(), LABELS_OF_LATEST);
    assert_eq!(
        world
            .list(query("q=label:team=x&state=failed"))
            .gaps
            .too_old_for_labels,
        5
    );
    assert_eq!(world.search("badexception").len(), MESSAGES_OF_LATEST);
    assert_eq!(world.calls("MESSAGE_BASIC"), MESSAGES_OF_LATEST + 1);
}

#[test]
fn failures_of_the_last_day_and_in_view_say_why_and_count_towards_a_shared_cause() {
    let hit = |job: Job| job.after_failing(&traces::java_refused("db", 1));
    let failed = |id, ago| hit(Job::running(id).in_state(State::Failed, hours(ago)));
    let mut world = World::with([
        hit(Job::paused("paused")),
        failed("today", 2),
        failed("old", 50),
        Job::paused("alone").after_failing("a.OtherException"),
    ]);
    assert_eq!(world.remark("old"), "Reading its messages…");
    let rows = vec![world.key("old")];
    world.console.set_rows_in_view(rows);
    world.pass(seconds(1));
    assert_eq!(world.remark("old"), world.remark("today"));

    let shared = world.console.shared_causes();
    assert_eq!(
        shared
            .iter()
            .map(|shared| (shared.paused.len(), shared.failed.len()))
            .collect::<Vec<_>>(),
        [(1, 1)]
    );
    let link = format!("cause={}", shared[0].cause.group);
    assert_eq!(world.rows(&link), ["paused", "today"]);
}
