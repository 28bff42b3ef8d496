//! The two commands that run the simulator: `demo`, with the page, and `simulate`, alone.

use anyhow::{Result, ensure};
use chrono::Utc;
use dataflow_console_core::{ProjectId, api::Config};
use dataflow_simulator::{Latency, Server, Simulator, scenario};

use crate::{
    cli,
    credentials::Credentials,
    listener, output, serve,
    signals::{HangUp, stop_signal},
    upstream::Upstream,
};

/// Not the port of `serve`, so that the browser keeps what it remembers of the two apart.
const DEMO_PORT: u16 = 8791;
const MAX_GENERATED_JOBS: u32 = 1_500_000;

pub(crate) async fn demo(site: cli::Site) -> Result<()> {
    let simulator = start(
        scenario::demo(Utc::now()),
        Latency::fixed(60),
        cli::loopback(0),
    )
    .await?;
    let config = Config {
        projects: ProjectId::parse_list(&scenario::DEMO_PROJECTS.join(","))?,
        banner: Some("Demo: these jobs are simulated".into()),
        ..Config::default()
    };
    serve::host_locally(
        site,
        DEMO_PORT,
        Upstream::new(Some(simulator.url().parse()?), Credentials::None, None)?,
        config,
    )
    .await
}

pub(crate) async fn alone(args: cli::Simulate) -> Result<()> {
    ensure!(
        args.jobs.unwrap_or(0) * args.projects <= MAX_GENERATED_JOBS,
        "The simulator generates at most {MAX_GENERATED_JOBS} jobs in all."
    );
    let simulator = match args.jobs {
        Some(jobs) => {
            scenario::generated(Utc::now(), args.projects as usize, jobs as usize, args.seed)
        }
        None => scenario::demo(Utc::now()),
    };
    let latency = if args.slow {
        Latency::SLOW
    } else {
        Latency::fixed(args.latency.into())
    };
    let server = start(simulator, latency, args.listen).await?;
    let stop = stop_signal(HangUp::Stops)?;
    output::address(&server.url());
    stop.await;
    Ok(())
}

async fn start(
    mut simulator: Simulator,
    latency: Latency,
    address: std::net::SocketAddr,
) -> Result<Server> {
    simulator.settings.keeps_calls = false;
    simulator.settings.latency = latency;
    Server::start(simulator, address)
        .await
        .map_err(|error| listener::explain_bind(error, address))
}
