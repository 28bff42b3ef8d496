//! Properties of the parsers: the option, project ids, the search and the cause.

use dataflow_console_core::{
    ProjectId,
    api::paths,
    cause::{self, Reading},
    job::{Launcher, PauseOption, Sdk, links::JobReference},
    search::Search,
};
use dataflow_simulator::traces;
use fastrand::Rng;

use crate::world::*;

const ODD: [&str; 30] = [
    " ", "\n", "\t", "/", "..", "%2F", "%", "?", "#", "&", "=", ":", ": ", ",", ";", "'", "\"",
    "{", "}", "\\", "<b>", "é", "\u{202e}", "🙂", "\0", "a", "Z", "7", "-", ".",
];

/// Random text made of odd characters and the given words.
fn text(rng: &mut Rng, words: &[&str]) -> String {
    (0..rng.usize(..12))
        .map(|_| {
            if rng.bool() && !words.is_empty() {
                words[rng.usize(..words.len())]
            } else {
                ODD[rng.usize(..ODD.len())]
            }
        })
        .collect()
}

fn for_many_seeds(property: impl Fn(&mut Rng)) {
    (0..3000).for_each(|seed| property(&mut Rng::with_seed(seed)));
}

#[test]
fn a_launch_flag_reads_back_as_its_duration_and_nonsense_never_gives_one_out_of_range() {
    for (count, launcher) in (1..=168).zip(Launcher::ALL.into_iter().cycle()) {
        let flag = launcher.flag(&format!(" {count} Hours ")).unwrap();
        assert_eq!(
            PauseOption::find(flag.split_once('=').map(|(_, option)| option).into_iter()),
            PauseOption::Enabled(Some(hours(count)))
        );
    }
    assert_eq!(
        Launcher::Sdk(Sdk::Java).flag("").unwrap(),
        "--dataflowServiceOptions=pause_on_failure"
    );
    assert_eq!(
        Launcher::Sdk(Sdk::Go).flag("48h").unwrap(),
        "--dataflow_service_options=pause_on_failure=pause_duration:2d"
    );
    for outside in ["8d", "0h", "30m", "1d12h", "12", "99999999999999h"] {
        assert!(
            Launcher::Template
                .flag(outside)
                .unwrap_err()
                .to_string()
                .contains("1h to 7d")
        );
    }
    for_many_seeds(|rng| {
        let option = text(
            rng,
            &[
                "pause_on_failure",
                "pause_on_failure=pause_duration:",
                "1",
                "d",
                "h",
            ],
        );
        match PauseOption::find([option.as_str()].into_iter()) {
            PauseOption::Enabled(duration) => {
                assert!(
                    option.trim().starts_with("pause_on_failure")
                        && duration
                            .is_none_or(|duration| (hours(1)..=hours(168)).contains(&duration)),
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
    assert!(
        ProjectId::parse_list("My Shop Project")
            .unwrap_err()
            .to_string()
            .contains("looks like a project's name")
    );
    assert_eq!(
        ProjectId::parse_list("shop-ml analytics\nbilling")
            .unwrap()
            .len(),
        3
    );
    assert!(
        ProjectId::parse_list("a/../b")
            .unwrap_err()
            .to_string()
            .contains("“a/../b” is not a project id")
    );
    assert!(
        ProjectId::parse_list(
            &(0..101)
                .map(|number| format!("p{number},"))
                .collect::<String>()
        )
        .unwrap_err()
        .to_string()
        .contains("at most 100")
    );
}

#[test]
fn no_pasted_text_can_steer_a_call() {
    for_many_seeds(|rng| {
        let list = format!("p{}", text(rng, &[]))
            .parse()
            .ok()
            .map(|project| (paths::list(&project), 4));
        let job =
            JobReference::parse(&format!("p/r/{}", text(rng, &["j"]))).and_then(|job| job.key());
        for (path, segments) in list.into_iter().chain(job.map(|key| (paths::job(&key), 7))) {
            assert_eq!(
                path.split('/')
                    .filter(|segment| !segment.starts_with('.'))
                    .count(),
                segments,
                "{path}"
            );
            assert!(
                !path.contains(['?', '#', '\\', ' ']) && !path.contains("%2F"),
                "{path}"
            );
        }
    });
}

#[test]
fn a_search_ignores_case_and_spacing() {
    for_many_seeds(|rng| {
        let typed = text(
            rng,
            &[
                "label:", "region:", "project:", "state:", "paused", "orders",
            ],
        )
        .replace(['/', '\'', '"'], "");
        assert_eq!(
            Search::parse(&format!(
                "  {} \t",
                typed.to_ascii_uppercase().replace(' ', "  ")
            )),
            Search::parse(&typed),
            "{typed:?}"
        );
    });
}

#[test]
fn any_message_gives_one_short_line_and_prefixes_change_nothing() {
    let samples = [
        traces::java_refused("db", 1),
        traces::python_bad_record("x"),
        traces::go_status("a", 500),
    ];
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
        let Reading::Error(cause) = cause::read(&message) else {
            panic!("{message:?} is no summary")
        };
        assert!(
            !cause.headline.is_empty()
                && !cause.headline.contains('\n')
                && cause.headline.chars().count() < 410,
            "{message:?}"
        );
        assert_eq!(
            cause::read(&format!("(1a2b): {message}")),
            Reading::Error(cause)
        );
    });
    let Reading::Error(huge) = cause::read(&"a.BException: 🙂".repeat(100_000)) else {
        panic!("no summary")
    };
    assert!(huge.headline.chars().count() <= 301);
}
