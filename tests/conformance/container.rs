//! What can be checked of the container and its docs with no container engine and no cloud.

use std::process::Command;

use harness::{gcloud_settings, output_of, root};
use tempfile::TempDir;

#[tokio::test]
async fn hadolint_accepts_the_dockerfile() {
    let mut hadolint = Command::new(root().join(".tools/python/bin/hadolint"));
    hadolint.arg(root().join("Dockerfile"));
    assert_eq!(output_of(hadolint).await, "");
}

/// Neither the Dockerfile nor a page of the docs can read the file that decides a version.
#[test]
fn the_versions_that_are_written_out_are_the_pinned_ones() {
    let value = |file: &'static str, key| {
        let line = file.lines().find_map(|line| line.strip_prefix(key));
        line.unwrap().trim_matches('"')
    };
    let rust = value(include_str!("../../Cargo.toml"), "rust-version = ");
    let trunk = value(include_str!("../../scripts/versions"), "TRUNK=");
    assert!(include_str!("../../Dockerfile").contains(&format!("FROM rust:{rust}-")));
    assert!(include_str!("../../README.md").contains(&format!("Rust {rust},")));
    assert!(include_str!("../../docs/laptop.md").contains(&format!("trunk@{trunk}`")));
}

#[tokio::test]
async fn gcloud_knows_each_command_and_flag_of_the_cloud_run_page() {
    let page = include_str!("../../docs/cloud-run.md").replace("\\\n", " ");
    let config = TempDir::new().unwrap();
    let commands: Vec<&str> = page
        .lines()
        .filter_map(|line| line.trim().strip_prefix("gcloud "))
        .collect();
    assert!(!commands.is_empty());
    for command in commands {
        let path = command
            .split(' ')
            .take_while(|word| word.starts_with(char::is_lowercase));
        let mut gcloud = Command::new("gcloud");
        gcloud
            .args(path)
            .arg("--document=style=markdown")
            .envs(gcloud_settings(
                "http://127.0.0.1:9/",
                "demo",
                config.path(),
            ));
        let help = output_of(gcloud).await.replace("[no-]", "");
        let known: Vec<&str> = help
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .collect();
        for flag in command
            .split([' ', '='])
            .filter(|word| word.starts_with("--"))
        {
            assert!(
                known.contains(&&*flag.replace("--no-", "--")),
                "{flag} is not in the help for gcloud {command}"
            );
        }
    }
}
