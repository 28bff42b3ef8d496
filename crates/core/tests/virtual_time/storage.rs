//! What is kept in the browser, and `config.json`.

use dataflow_console_core::{
    Action,
    api::{Config, Reply},
};
use dataflow_simulator::{Job, SendsPausable};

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
    world.console.propose_resume_of(7);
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
            record.replace(r#""version":1"#, r#""version":2"#),
        )
    });
    let world = with_storage(newer.clone());
    assert!(world.console.runs().all().is_empty());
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
    assert_eq!(
        (
            world.console.runs().all().len(),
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
    assert!(!Config::from_reply(status(401)).mistakes[0].contains("config.json"));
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
            config.read_only && config.mistakes[0].contains(words),
            "{config:?}"
        );
    }
    assert!(Config::parse(r#"{"readOnly": true, "readOnly": false}"#).read_only);
}
