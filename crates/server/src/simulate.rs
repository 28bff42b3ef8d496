//! The two commands that run the simulator: `demo`, with the page, and `simulate`, alone.

use anyhow::{Result, ensure};
use chrono::{TimeDelta, Utc};
use dataflow_console_core::{ProjectId, config::Config};
use dataflow_simulator::{Server, Simulator, scenario};

use crate::{cli, credentials::Credentials, serve, upstream::Upstream};

/// Not the port of `serve`, so that the browser keeps what it remembers of the two apart.
const DEMO_PORT: u16 = 8791;
const MAX_GENERATED_JOBS: u32 = 1_000_000;

pub async fn demo(site: cli::Site) -> Result<()> {
    let simulator = start(scenario::demo(Utc::now()), 60, cli::loopback(0)).await?;
    let config = Config {
        projects: ProjectId::parse_list(&scenario::DEMO_PROJECTS.join(",")).map_err(anyhow::Error::msg)?,
        banner: Some("Demo: these jobs are simulated. Nothing here reaches Google.".into()),
        ..Config::default()
    };
    serve::host(site, DEMO_PORT, Upstream::new(simulator.url().parse()?, Credentials::None, None)?, config).await
}

pub async fn alone(args: cli::Simulate) -> Result<()> {
    ensure!(
        args.jobs.unwrap_or(0) * args.projects <= MAX_GENERATED_JOBS,
        "The simulator generates at most {MAX_GENERATED_JOBS} jobs in all."
    );
    let simulator = match args.jobs {
        Some(jobs) => scenario::generated(Utc::now(), args.projects as usize, jobs as usize, args.seed),
        None => scenario::demo(Utc::now()),
    };
    let (server, stop) = (start(simulator, args.latency, args.listen).await?, serve::stop_signal()?);
    println!("{}", server.url());
    stop.await;
    Ok(())
}

async fn start(mut simulator: Simulator, latency_ms: u16, address: std::net::SocketAddr) -> Result<Server> {
    simulator.settings.keeps_calls = false;
    simulator.settings.latency = TimeDelta::milliseconds(latency_ms.into());
    Server::start(simulator, address).await.map_err(|error| serve::explain_bind(error, address))
}
