//! What is kept in the browser, and `config.json`.

use dataflow_console_core::{
    Action,
    api::{Config, Reply},
    console::Proposal,
};
use dataflow_simulator::{Job, SendsPausable, traces};

use crate::world::*;

/// Records as version 1 writes them. Every later release must still open these.
const VERSION_1: [(&str, &str); 3] = [
    ("service-sends-pausable", r#"{"version":1,"data":false}"#),
    (
        "job:demo/europe-west1/j2",
        r#"{"version":1,"data":{"pauseFailed":true,"latestPause":null,"earlierPause":null,"alerted":0,"written":1806062400000000}}"#,
    ),
    (
        "run:7",
        r#"{"version":1,"data":{"action":"pause","started":1806061790000000,"lease":null,"entries":[{"job":"demo/europe-west1/j1","name":"job-j1","step":{"ended":"paused"},"detail":"","fromState":"JOB_STATE_RUNNING","fromTime":1806058800000000,"sent":1806061790000000,"pausedAt":1806061800000000,"isFinal":false,"revision":3}]}}"#,
    ),
];

fn with_storage(records: impl IntoIterator<Item = (String, String)>) -> World {
    let mut service = service([Job::paused("j1"), Job::running("j2")]);
    service.settings.sends_pausable = SendsPausable::Never;
    let mut world = World::unopened(service, "?project=demo");
    world.storage.extend(records);
    world.reload();
    world.pass(seconds(3));
    world
}

#[test]
fn records_of_version_1_open_whole() {
    let mut world = with_storage(VERSION_1.map(|(key, record)| (key.into(), record.into())));
    assert_eq!(world.remark("j2"), "Can't pause: an earlier pause failed");
    world.console.propose(Proposal::PausesOf(7));
    assert_eq!(
        (world.tally(7), world.planned()),
        ("1 paused".into(), vec!["j1".into()])
    );
}

#[test]
fn damaged_records_stop_nothing_and_newer_ones_are_left_alone() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let damage = |(key, record): (&str, &str)| {
            let at = rng.usize(..record.len());
            let junk = ["", "9", "999", "-", "null", "\"", "{", "é"][rng.usize(..8)];
            (
                key.to_owned(),
                format!(
                    "{}{junk}{}",
                    &record[..at],
                    &record[(at + rng.usize(..4)).min(record.len())..]
                ),
            )
        };
        let mut world = with_storage(VERSION_1.map(damage));
        assert_eq!((world.rows("").len(), world.updated().len()), (2, 0));
    }
    let newer = VERSION_1.map(|(key, record)| {
        (
            key.to_owned(),
            record.replace(r#""version":1"#, r#""version":3"#),
        )
    });
    let world = with_storage(newer.clone());
    assert!(world.console.runs().next().is_none());
    assert!(
        newer
            .iter()
            .all(|(key, record)| world.storage[key] == *record)
    );
}

#[test]
fn the_activity_list_is_bounded() {
    let mut world = World::with([Job::running("j1")]);
    for action in [Action::Pause, Action::Resume].into_iter().cycle().take(60) {
        world.pass(seconds(1));
        let run = world.act(action, "j1");
        world.finish(run);
    }
    world.pass(minutes(20));
    assert_eq!(
        (
            world.console.runs().count(),
            world
                .storage
                .keys()
                .filter(|key| key.starts_with("run:"))
                .count()
        ),
        (50, 50)
    );
}

#[test]
fn config_is_optional_and_takes_projects_as_people_write_them() {
    let status = |status| Reply::Http {
        status,
        date: None,
        retry_after: None,
        body: String::new(),
    };
    assert_eq!(Config::from_reply(status(404)), Config::default());
    assert!(
        !Config::from_reply(status(401)).mistakes[0]
            .describe()
            .contains("config.json")
    );
    assert!(
        Config::from_reply(status(500)).read_only
            && Config::from_reply(Reply::Unreachable).read_only
    );

    let config = Config::parse(
        "{\r\n\"projects\": [\" Prod-A \", \"projects/b, c\"], \"banner\": \"Production\", \"readOnly\": false}\r\n",
    );
    assert_eq!(
        config
            .projects
            .iter()
            .map(|project| project.as_str())
            .collect::<Vec<_>>(),
        ["prod-a", "b", "c"]
    );
    assert_eq!(
        (
            config.banner.as_deref(),
            config.read_only,
            config.mistakes.len()
        ),
        (Some("Production"), false, 0)
    );
}

#[test]
fn a_mistake_in_config_names_the_key_and_the_cause_and_never_turns_read_only_off() {
    let cases = [
        (r#"{"readonly": true}"#, "“readonly”: Unknown key"),
        (
            r#"{"readOnly": "true"}"#,
            "“readOnly”: Expected true or false",
        ),
        (
            r#"{"readOnly": false, "projects": "a"}"#,
            "“projects”: Expected a list",
        ),
        (
            r#"{"projects": ["a_b"]}"#,
            "“projects”: “a_b” is not a project id",
        ),
        (r#"{"banner": 1}"#, "“banner”: Expected text"),
        ("{\"readOnly\": true,\n}", "line 2"),
        (
            "{\n  // Ours\n  \"readOnly\": false}",
            "Line 2 has a comment",
        ),
        ("\u{fffd}\u{fffd}{\0}\0", "UTF-16"),
        ("{'readOnly': true}", "straight double quotes"),
        ("", "It is empty"),
        ("[]", "not a JSON object"),
    ];
    for (text, words) in cases {
        let config = Config::parse(text);
        assert!(
            config.read_only && config.mistakes[0].describe().contains(words),
            "{config:?}"
        );
    }
    assert!(Config::parse(r#"{"readOnly": true, "readOnly": false}"#).read_only);
}

/// As 0.2.0 left it, in the middle of a resume.
const RUN_OF_0_2_0: &str = r#"{"version":1,"data":{"action":"resume","started":1806062300000000,"entries":[
  {"job":"demo/europe-west1/j2","name":"job-j2","step":"following","detail":"","fromState":"JOB_STATE_PAUSED","fromTime":1806058000000000,"sent":1806062301000000,"pausedAt":null,"isFinal":false,"revision":2,"isUnconfirmed":false},
  {"job":"demo/europe-west1/j1","name":"job-j1","step":"waiting","detail":"","fromState":"JOB_STATE_PAUSED","fromTime":1806061800000000,"sent":null,"pausedAt":null,"isFinal":false,"revision":0,"isUnconfirmed":false},
  {"job":"demo/europe-west1/j3","name":"job-j3","step":{"ended":"heldBack"},"detail":"job-j0 paused again after its resume.","fromState":"JOB_STATE_PAUSED","fromTime":1806061800000000,"sent":null,"pausedAt":null,"isFinal":false,"revision":1,"isUnconfirmed":false}],
  "lease":1806062400000000,"holder":5,"isAdopted":false,"watchSeconds":600,
  "holds":[{"job":"demo/europe-west1/j0","scope":{"cause":null},"at":"2027-03-26T11:59:00Z","reason":"job-j0 paused again after its resume."}],
  "spent":["2027-03-26T11:58:21Z"],"ready":0,"announced":0,"isDismissed":false}}"#;

#[test]
fn a_run_of_an_earlier_release_shows_whole_and_goes_on_only_by_retry() {
    let mut world = with_storage([("run:8".into(), RUN_OF_0_2_0.into())]);
    assert_eq!(world.finish(8), "1 resumed, 1 not sent, 1 held back");
    assert_eq!(
        world.progress(8, "j3"),
        "Held back. job-j0 paused again after its resume."
    );
    world.pass(minutes(20));
    assert_eq!((world.updated().len(), world.unsent()), (0, vec!["j1"]));
}

#[test]
fn what_an_earlier_release_has_told_is_not_told_again() {
    let told = r#"{"version":1,"data":{"pauseFailed":false,"latestPause":1806061800000000,"earlierPause":null,"alerted":3,"written":1806061810000000}}"#;
    let job = Job::paused("j1")
        .lasting("6h")
        .after_failing(&traces::java_refused("db", 1));
    let mut world = World::unopened(service([job]), "?project=demo");
    world
        .storage
        .insert("job:demo/europe-west1/j1".into(), told.into());
    world.reload();
    world.pass(hours(1));
    assert_eq!(world.alerts, []);
}

#[test]
fn pause_is_offered_however_pausable_is_sent_even_with_what_an_earlier_release_stored() {
    for sends_pausable in SendsPausable::ALL {
        let mut service = service([Job::running("j1")]);
        service.settings.sends_pausable = sends_pausable;
        let mut world = World::unopened(service, "?project=demo");
        let stored = format!(
            r#"{{"version":1,"data":{}}}"#,
            sends_pausable != SendsPausable::Never
        );
        world
            .storage
            .insert("service-sends-pausable".into(), stored);
        world.reload();
        for action in [Action::Pause, Action::Resume, Action::Pause] {
            world.pass(minutes(11));
            let run = world.act(action, "j1");
            assert!(
                ["1 paused", "1 resumed"].contains(&world.finish(run).as_str()),
                "{sends_pausable:?}"
            );
        }
    }
}

#[test]
fn a_run_whose_jobs_are_still_paused_outlasts_fifty_later_ones() {
    let mut world = World::with(numbered(3, Job::running));
    world.propose(Action::Pause, &["j1", "j2"]);
    let loan = world.confirm();
    for action in [Action::Pause, Action::Resume].into_iter().cycle().take(60) {
        world.pass(seconds(1));
        let run = world.act(action, "j0");
        world.finish(run);
    }
    assert!(world.run(loan).may_hold_pauses());
}
