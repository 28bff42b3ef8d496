//! A simulator on a socket, and the program's commands for it.

use std::process::Command;

use chrono::{SubsecRound, TimeDelta, Utc};
use dataflow_simulator::{Job, Server, Simulator};
use tempfile::NamedTempFile;

use crate::program;

/// With transitions that a test need not wait long for.
pub fn simulator(jobs: impl IntoIterator<Item = Job>) -> Simulator {
    let mut simulator = Simulator::new(Utc::now().trunc_subsecs(0));
    simulator.settings.transition = TimeDelta::milliseconds(600);
    simulator.settings.reaction = TimeDelta::milliseconds(100);
    jobs.into_iter().for_each(|job| simulator.add(job));
    simulator
}

pub async fn start_service(simulator: Simulator) -> Server {
    Server::start(simulator, ([127, 0, 0, 1], 0).into())
        .await
        .unwrap()
}

pub struct Service {
    pub server: Server,
    pub token: NamedTempFile,
}

impl Service {
    pub async fn start(simulator: Simulator) -> Self {
        let token = NamedTempFile::new().unwrap();
        std::fs::write(&token, "test-token\n").unwrap();
        Self {
            server: start_service(simulator).await,
            token,
        }
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(program());
        command.args(words.split(' ')).args([
            "--endpoint",
            &self.server.url(),
            "--access-token-file",
        ]);
        command.arg(self.token.path());
        command
    }
}
