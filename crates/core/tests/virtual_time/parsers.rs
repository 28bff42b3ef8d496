//! Properties of the parsers: the option, project ids, the address, the search and the cause.

use dataflow_console_core::{
    JobKey, ProjectId,
    cause::{self, Reading},
    job::{Kind, PauseOption, Sdk, StateGroup},
    list::{Address, Column, Query, Screen, Search, Sort},
};
use dataflow_simulator::traces;
use fastrand::Rng;

use crate::world::*;

const ODD: [&str; 30] = [
    " ", "\n", "\t", "/", "..", "%2F", "%", "?", "#", "&", "=", ":", ": ", ",", ";", "'", "\"", "{", "}", "\\", "<b>",
    "é", "\u{202e}", "🙂", "\0", "a", "Z", "7", "-", ".",
];

/// Random text made of odd characters and the given words.
fn text(rng: &mut Rng, words: &[&str]) -> String {
    (0..rng.usize(..12))
        .map(|_| {
            if rng.bool() && !words.is_empty() { words[rng.usize(..words.len())] } else { ODD[rng.usize(..ODD.len())] }
        })
        .collect()
}

fn for_many_seeds(property: impl Fn(&mut Rng)) {
    (0..3000).for_each(|seed| property(&mut Rng::with_seed(seed)));
}

#[test]
fn a_launch_flag_reads_back_as_its_duration_and_nonsense_never_gives_one_out_of_range() {
    for (count, sdk) in (1..=168).zip(Sdk::ALL.into_iter().cycle()) {
        let flag = sdk.launch_flag(&format!(" {count} Hours ")).unwrap();
        assert_eq!(
            PauseOption::find(flag.split_once('=').map(|(_, option)| option).into_iter()),
            PauseOption::Enabled(Some(hours(count)))
        );
    }
    assert_eq!(Sdk::Java.launch_flag("").unwrap(), "--dataflowServiceOptions=pause_on_failure");
    assert_eq!(Sdk::Go.launch_flag("48h").unwrap(), "--dataflow_service_options=pause_on_failure=pause_duration:2d");
    for outside in ["8d", "0h", "30m", "1d12h", "12", "99999999999999h"] {
        assert!(Sdk::Python.launch_flag(outside).unwrap_err().contains("1h to 7d"));
    }
    for_many_seeds(|rng| {
        let option = text(rng, &["pause_on_failure", "pause_on_failure=pause_duration:", "1", "d", "h"]);
        match PauseOption::find([option.as_str()].into_iter()) {
            PauseOption::Enabled(duration) => {
                assert!(
                    option.trim().starts_with("pause_on_failure")
                        && duration.is_none_or(|duration| (hours(1)..=hours(168)).contains(&duration)),
                    "{option:?}"
                );
            }
            PauseOption::Absent => assert!(!option.starts_with("pause_on_failure="), "{option:?}"),
        }
    });
}

#[test]
fn project_ids_work_as_people_paste_them() {
    let pasted = " My-Project ,projects/b/\r\nexample.com:Name  \"c\" https://console.cloud.google.com/dataflow/jobs?hl=en&project=d my-project";
    let ids = ProjectId::parse_list(pasted).unwrap();
    assert_eq!(
        ids.iter().map(ProjectId::as_str).collect::<Vec<_>>(),
        ["my-project", "b", "example.com:name", "c", "d"]
    );
    assert!(ProjectId::parse_list("a/../b").unwrap_err().contains("“a/../b” is not a project id"));
    assert!(
        ProjectId::parse_list(&(0..101).map(|number| format!("p{number},")).collect::<String>())
            .unwrap_err()
            .contains("at most 100")
    );
}

#[test]
fn an_address_survives_being_written_and_read() {
    for_many_seeds(|rng| {
        let key: JobKey = "example.com:p/us-east1/2027-01-02_03-4$&=+".parse().unwrap();
        let query = Query {
            text: text(rng, &["+", "%3A", "label:a=b"]),
            state: rng.choice(StateGroup::ALL).filter(|_| rng.bool()),
            kind: rng.choice(Kind::ALL).filter(|_| rng.bool()),
            can_pause: rng.bool(),
            expires_before: rng.bool().then(start),
            only: rng.bool().then(|| vec![key.clone(); rng.usize(..3)]),
            by_cause: rng.bool(),
            sort: Sort { column: rng.choice(Column::ALL).unwrap(), descending: rng.bool() },
        };
        let screen = rng.choice([Screen::List, Screen::Activity, Screen::Job(key)]).unwrap();
        let address = Address {
            screen,
            projects: ProjectId::parse_list(["", "a", "a,example.com:b"][rng.usize(..3)]).unwrap(),
            query,
            complaints: vec![],
        };
        assert_eq!(Address::parse(address.href().trim_start_matches("./")), address);
    });
}

#[test]
fn nonsense_in_an_address_explains_itself_and_cannot_steer_a_call() {
    for nonsense in [
        "job=a/b",
        "job=p/r/../../x",
        "job=p/r/j:snapshot",
        "job=p/r/%2e%2e",
        "project=a%2Fb",
        "state=sleepy",
        "expires=soon",
        "sort=1",
    ] {
        assert_eq!(Address::parse(nonsense).complaints.len(), 1, "{nonsense}");
    }
    for_many_seeds(|rng| {
        let address = Address::parse(&format!("?project=p{}&job=p/r/{}", text(rng, &[]), text(rng, &["j"])));
        let lists = address.projects.iter().map(|project| (project.list_path(), 4));
        let job = if let Screen::Job(key) = &address.screen { Some((key.path(), 7)) } else { None };
        for (path, segments) in lists.chain(job) {
            assert_eq!(path.split('/').filter(|segment| !segment.starts_with('.')).count(), segments, "{path}");
            assert!(!path.contains(['?', '#', '\\', ' ']) && !path.contains("%2F"), "{path}");
        }
    });
}

#[test]
fn a_search_ignores_case_and_spacing() {
    for_many_seeds(|rng| {
        let typed = text(rng, &["label:", "region:", "project:", "state:", "paused", "orders"]).replace('/', "");
        assert_eq!(
            Search::parse(&format!("  {} \t", typed.to_ascii_uppercase().replace(' ', "  "))),
            Search::parse(&typed),
            "{typed:?}"
        );
    });
}

#[test]
fn any_message_gives_one_short_line_and_prefixes_change_nothing() {
    let samples = [traces::java_refused("db", 1), traces::python_bad_record("x"), traces::go_status("a", 500)];
    let words = [
        "Caused by: ",
        "a.BException",
        "Traceback (most recent call last):",
        "caused by:\n",
        "DoFn[",
        "host='",
        "://",
        ".java:",
        "[while running '",
    ];
    for_many_seeds(|rng| {
        let sample = &samples[rng.usize(..3)];
        let (from, to) = (rng.usize(..sample.len()), rng.usize(..sample.len()));
        let message = format!("{}{}{}", &sample[..from], text(rng, &words), &sample[to..]);
        let Reading::Error(cause) = cause::read(&message) else { panic!("{message:?} is no summary") };
        assert!(
            !cause.headline.is_empty() && !cause.headline.contains('\n') && cause.headline.chars().count() < 410,
            "{message:?}"
        );
        assert_eq!(cause::read(&format!("(1a2b): {message}")), Reading::Error(cause));
    });
    let Reading::Error(huge) = cause::read(&"a.BException: 🙂".repeat(100_000)) else { panic!("no summary") };
    assert!(huge.headline.chars().count() <= 301);
}
