//! Child processes that end with the test.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    os::unix::process::CommandExt,
    process::{Child, Command, Output, Stdio},
    sync::atomic::{AtomicU32, Ordering},
};

use crate::eventually;

pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let child = command.process_group(0).stdin(Stdio::null()).spawn();
        Self(child.unwrap_or_else(|error| {
            panic!(
                "{:?} did not start: {error}. The Makefile sets up what the tests need.",
                command.get_program()
            )
        }))
    }

    /// Also gives the first line that it prints.
    pub fn start_and_read(command: &mut Command) -> (Self, String) {
        let mut process = Self::start(command.stdout(Stdio::piped()));
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        (process, line.trim().into())
    }

    pub async fn start_on(port: u16, command: &mut Command) -> Self {
        let process = Self::start(command.stdout(Stdio::null()));
        let is_listening = async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await;
        eventually(async || {
            is_listening()
                .await
                .map_err(|error| format!("{:?} is not listening: {error}", command.get_program()))
        })
        .await;
        process
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Process {
    /// Ends the whole group, as a driver's browser and nginx's workers would outlive their parent.
    fn drop(&mut self) {
        drop(
            Command::new("sh")
                .args(["-c", &format!("kill -9 -{}", self.id())])
                .status(),
        );
        drop(self.0.wait());
    }
}

/// Runs it to its end, while the test's own servers go on.
pub async fn run(mut command: Command) -> Output {
    tokio::task::spawn_blocking(move || command.output().unwrap())
        .await
        .unwrap()
}

/// What it prints. It must succeed.
pub async fn output_of(command: Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = run(command).await;
    let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(status.success(), "{stdout}{stderr}");
    stdout
}

/// From below the range that the system hands out, where an outgoing connection could take it first.
pub fn free_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let candidates = std::iter::repeat_with(|| {
        20_000 + (std::process::id() * 101 + NEXT.fetch_add(1, Ordering::Relaxed)) % 10_000
    });
    candidates
        .map(|port| port as u16)
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}
