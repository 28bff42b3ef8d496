//! The `dataflow-console` program: the page behind a proxy that adds credentials, and the headless commands.

mod act;
mod check;
mod cli;
mod credentials;
mod driver;
mod listener;
mod serve;
mod simulate;
mod terminal;
mod upstream;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};

/// For the commands that report, this means "could not read everything", which a failure to start is too.
const TROUBLE: u8 = 2;

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .init();
    // A hundred projects take more connections than the 256 files that macOS allows by default.
    drop(rlimit::increase_nofile_limit(8192));
    let result = match cli.command {
        Command::Serve(args) => serve::run(args).await.map(|()| ExitCode::SUCCESS),
        Command::Demo(args) => simulate::demo(args).await.map(|()| ExitCode::SUCCESS),
        Command::Simulate(args) => simulate::alone(args).await.map(|()| ExitCode::SUCCESS),
        Command::Watch(args) => watch::run(args).await.map(|()| ExitCode::SUCCESS),
        Command::Check(args) => check::run(args).await,
        Command::Pause(args) => act::pause(args).await,
        Command::Resume(args) => act::resume(args).await,
    };
    result.unwrap_or_else(|error| {
        eprintln!(
            "error: {}",
            format!("{error:#}")
                .lines()
                .map(terminal::plain)
                .collect::<Vec<_>>()
                .join("\n")
        );
        ExitCode::from(TROUBLE)
    })
}
