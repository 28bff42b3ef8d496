//! The core's modules use only those on lower floors.

use std::{fs, path::Path};

/// Lowest first.
const FLOORS: [&[&str]; 8] = [
    &["record", "text", "time"],
    &["cause"],
    &["job"],
    &["api"],
    &["read"],
    &["list", "pipelines", "run"],
    &["console", "Console"],
    &["bulletin"],
];

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(folder) => folder.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

#[test]
fn no_module_uses_one_on_its_own_floor_or_above() {
    for (level, floor) in FLOORS.iter().enumerate().skip(1) {
        for module in floor.iter().filter(|module| **module != "Console") {
            let text = source(
                &Path::new(env!("CARGO_MANIFEST_DIR"))
                    .join("src")
                    .join(module),
            );
            let paths: Vec<&str> = text
                .split("crate::")
                .skip(1)
                .map(|rest| {
                    rest.split([';', '(', '\n'])
                        .next()
                        .filter(|_| !rest.starts_with('{'))
                        .or(rest.split(';').next())
                        .unwrap()
                })
                .collect();
            assert!(!paths.is_empty(), "{module} was not found");
            for other in FLOORS[level..]
                .concat()
                .into_iter()
                .filter(|other| other != module)
            {
                let names = |path: &&str| {
                    path.split([',', '{', ' ', '\n']).any(|item| {
                        item.split("::").next() == Some(other)
                            && (item.contains("::") || other == "Console")
                    })
                };
                assert!(!paths.iter().any(names), "{module} uses {other}");
            }
        }
    }
}
