//! What is kept in the browser, and `config.json`.

use dataflow_console_core::{Action, Console, api::Reply, config::Config, memory::Switch};
use dataflow_simulator::{Job, SendsPausable};

use crate::world::*;

/// Records as version 1 writes them. Every later release must still open these.
const VERSION_1: [(&str, &str); 4] = [
    ("projects", r#"{"version":1,"data":["demo","example.com:old"]}"#),
    ("utc", r#"{"version":1,"data":true}"#),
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
    assert_eq!(world.console.memory.projects().unwrap()[1].as_str(), "example.com:old");
    assert!(world.console.memory.is_on(Switch::Utc));
    assert_eq!(world.remark("j2"), "Can't pause: an earlier pause failed");
    world.console.propose_resume(7);
    assert_eq!((world.tally(7), world.planned()), ("1 paused".into(), vec!["j1".into()]));
}

#[test]
fn damaged_records_stop_nothing_and_newer_ones_are_left_alone() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let damage = |(key, record): (&str, &str)| {
            let at = rng.usize(..record.len());
            let junk = ["", "9", "999", "-", "null", "\"", "{", "é"][rng.usize(..8)];
            (key.to_owned(), format!("{}{junk}{}", &record[..at], &record[(at + rng.usize(..4)).min(record.len())..]))
        };
        let mut world = with_storage(VERSION_1.map(damage));
        assert_eq!((world.rows("").len(), world.updated().len()), (2, 0));
    }
    let newer = VERSION_1.map(|(key, record)| (key.to_owned(), record.replace(r#""version":1"#, r#""version":2"#)));
    let world = with_storage(newer.clone());
    assert!(world.console.runs().is_empty());
    assert!(newer.iter().all(|(key, record)| world.storage[key] == *record));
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
        (world.console.runs().len(), world.storage.keys().filter(|key| key.starts_with("run:")).count()),
        (50, 50)
    );
}

#[test]
fn a_second_tab_sees_a_run_but_neither_sends_nor_spoils_it() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Action::Pause);
    let mut other = Console::new(world.local_now(), 99);
    while !world.console.run(run).unwrap().has_ended() {
        world.pass(seconds(1));
        world.storage.iter().for_each(|(key, record)| other.restore(key, record));
        assert!(other.poll(world.local_now()).iter().all(|request| request.body.is_none()));
        assert!(
            !other.controls(other.run(run).unwrap()).retry && !other.run(run).unwrap().tally().contains("not sent")
        );
        for write in other.take_writes() {
            world.console.restore(&write.key, write.value.as_ref().unwrap());
            world.storage.insert(write.key, write.value.unwrap());
        }
    }
    assert_eq!(other.run(run).unwrap().tally(), "70 paused");
    world.reload();
    assert_eq!((world.tally(run).as_str(), world.updated().len()), ("70 paused", 70));
}

#[test]
fn a_run_whose_tab_crashed_is_soon_reported_as_not_sent() {
    let mut world = World::with(numbered(70, Job::running));
    let run = world.act_on_all(Action::Pause);
    world.pass(seconds(10));
    world.console = Console::new(world.local_now(), 99);
    world.reload();
    assert_eq!(world.tally(run), "60 paused, 10 waiting");
    world.pass(minutes(2));
    assert_eq!((world.tally(run).as_str(), world.updated().len()), ("60 paused, 10 not sent", 60));
}

#[test]
fn config_is_optional_and_takes_projects_as_people_write_them() {
    let status = |status| Reply::Http { status, date: None, retry_after: None, body: String::new() };
    assert_eq!(Config::from_reply(status(404)), Config::default());
    assert!(Config::from_reply(status(500)).read_only && Config::from_reply(Reply::Unreachable).read_only);

    let config = Config::parse(
        "{\r\n\"projects\": [\" Prod-A \", \"projects/b, c\"], \"banner\": \"Production\", \"readOnly\": false}\r\n",
    );
    assert_eq!(config.projects.iter().map(|project| project.as_str()).collect::<Vec<_>>(), ["prod-a", "b", "c"]);
    assert_eq!((config.banner.as_deref(), config.read_only, config.mistakes.len()), (Some("Production"), false, 0));
}

#[test]
fn a_mistake_in_config_names_the_key_and_the_cause_and_never_turns_read_only_off() {
    let cases = [
        (r#"{"readonly": true}"#, "“readonly”: Unknown key"),
        (r#"{"readOnly": "true"}"#, "“readOnly”: Expected true or false"),
        (r#"{"readOnly": false, "projects": "a"}"#, "“projects”: Expected a list"),
        (r#"{"projects": ["a_b"]}"#, "“projects”: “a_b” is not a project id"),
        (r#"{"banner": 1}"#, "“banner”: Expected text"),
        ("{\"readOnly\": true,\n}", "line 2"),
        ("[]", "not a JSON object"),
    ];
    for (text, words) in cases {
        let config = Config::parse(text);
        assert!(config.read_only && config.mistakes[0].contains(words), "{config:?}");
    }
    assert!(Config::parse(r#"{"readOnly": true, "readOnly": false}"#).read_only);
}
