//! The core's modules use only those on lower floors.

use std::{fs, path::Path};

/// Lowest first.
const FLOORS: [&[&str]; 10] = [
    &["sorting", "text", "time"],
    &["known", "mistake", "record"],
    &["cause"],
    &["job"],
    &["api", "search"],
    &["read"],
    &["list", "pipelines", "run"],
    &["alerts"],
    &["console"],
    &["wording"],
];

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(folder) => folder.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

/// What follows each `crate::`, which in `crate::{a, b::{c, d}}` is `a` and `b`.
fn names_used(source: &str) -> Vec<String> {
    let code: String = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let first_word = |text: &str| {
        text.trim()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap()
            .to_owned()
    };
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let Some(group) = rest.strip_prefix('{') else {
            names.push(first_word(rest));
            continue;
        };
        names.push(first_word(group));
        let mut depth = 0;
        for (place, c) in group.char_indices() {
            match (c, depth) {
                ('}', 0) => break,
                (',', 0) => names.push(first_word(&group[place + 1..])),
                ('{', _) => depth += 1,
                ('}', _) => depth -= 1,
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn every_form_of_import_is_seen() {
    let source = "use crate::{run, text};\nuse crate::{job::{Job, State}, Console,};\nfn f() { crate::time::parse() }";
    assert_eq!(
        names_used(source),
        ["run", "text", "job", "Console", "time"]
    );
}

#[test]
fn every_module_has_a_floor_and_uses_only_those_below() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(
        fs::read_dir(&folder).unwrap().count(),
        FLOORS.concat().len() + 1
    );
    for (level, floor) in FLOORS.iter().enumerate() {
        for module in *floor {
            for name in names_used(&source(&folder.join(module))) {
                assert!(
                    name == *module || FLOORS[..level].concat().contains(&name.as_str()),
                    "{module} uses {name}"
                );
            }
        }
    }
}
