//! Times programs from their start to their end, in milliseconds.

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use harness::{gcloud, run};
use tempfile::TempDir;

pub async fn time(command: Command, exit_code: i32) -> f64 {
    let start = Instant::now();
    let output = run(command).await;
    assert_eq!(
        output.status.code(),
        Some(exit_code),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    start.elapsed().as_secs_f64() * 1000.0
}

pub async fn time_gcloud(endpoint: String, project: String, words: String) -> f64 {
    let config = TempDir::new().unwrap();
    let mut command = gcloud(&endpoint, &project, config.path());
    command.args(words.split(' '));
    time(command, 0).await
}

/// Also gives the most memory that it was seen to hold.
pub async fn time_with_memory(mut command: Command, exit_code: i32) -> (f64, f64) {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut most = 0.0;
    while child.try_wait().unwrap().is_none() {
        most = resident_megabytes(child.id()).max(most);
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert_eq!(child.wait().unwrap().code(), Some(exit_code));
    (start.elapsed().as_secs_f64() * 1000.0, most)
}

pub fn resident_megabytes(process: u32) -> f64 {
    let kibibytes = Command::new("ps")
        .args(["-o", "rss=", "-p", &process.to_string()])
        .output()
        .unwrap()
        .stdout;
    String::from_utf8(kibibytes)
        .unwrap()
        .trim()
        .parse::<f64>()
        .unwrap()
        * 1024.0
        / 1e6
}
