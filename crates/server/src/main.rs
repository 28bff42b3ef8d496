//! The `dataflow-console` program: the page, and a proxy that adds the user's credentials.

mod check;
mod cli;
mod credentials;
mod forward;
mod guard;
mod page;
mod serve;
mod simulate;
mod upstream;

use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};

/// For `check` this means "could not read everything", which a failure to start is too.
const TROUBLE: u8 = 2;

#[tokio::main(worker_threads = 2)]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    let result = match cli.command {
        Command::Serve(args) => serve::run(args).await.map(|()| ExitCode::SUCCESS),
        Command::Demo(args) => simulate::demo(args).await.map(|()| ExitCode::SUCCESS),
        Command::Simulate(args) => simulate::alone(args).await.map(|()| ExitCode::SUCCESS),
        Command::Check(args) => check::run(args).await,
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(TROUBLE)
    })
}
