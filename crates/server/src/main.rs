//! The `dataflow-console` program: the page behind a proxy that adds credentials, and the headless commands.

// Those macros panic when their stream is closed or full.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod act;
mod check;
mod cli;
mod credentials;
mod driver;
mod exit;
mod listener;
mod output;
mod serve;
mod signals;
mod simulate;
mod text_file;
mod upstream;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        // It would report a failed write with `eprintln!`.
        .log_internal_errors(false)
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
        format!("error: {error:#}").lines().for_each(output::log);
        ExitCode::from(exit::TROUBLE)
    })
}
