//! The command line.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use chrono::TimeDelta;
use clap::{Args, Parser, Subcommand};
use dataflow_console_core::{ProjectId, time::parse_typed_duration};
use reqwest::Url;

const EXAMPLES: &str = "Examples:
  dataflow-console demo
  dataflow-console serve --project my-project
  dataflow-console serve --project prod-a --project prod-b --read-only
  dataflow-console check --project my-project --expires-within 24h";

const EXIT_CODES: &str = "Exit codes: 0 for no paused jobs, 1 for some, 2 if not everything could be read.";

/// An unofficial browser console for Google Cloud Dataflow jobs.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Open the console on your projects, with your own credentials
    #[command(after_help = EXAMPLES)]
    Serve(Serve),
    /// Print the paused jobs, with time left and cause; for cron and monitors
    #[command(after_help = EXIT_CODES)]
    Check(Check),
    /// Open the console on simulated jobs
    Demo(Site),
    /// Run the simulated Dataflow API alone
    Simulate(Simulate),
}

#[derive(Debug, Args)]
pub struct Serve {
    #[command(flatten)]
    pub service: Service,
    #[command(flatten)]
    pub site: Site,
}

#[derive(Debug, Args)]
pub struct Check {
    #[command(flatten)]
    pub service: Service,
    /// Only jobs with less than this left, such as 90m, 24h or 2d, or with an unknown deadline
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub expires_within: Option<TimeDelta>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct Service {
    /// A project to show; repeat it, or separate ids with commas
    #[arg(long = "project", value_name = "ID")]
    projects: Vec<String>,
    /// Use the token in this file, read again when it changes, instead of Application Default Credentials
    #[arg(long, value_name = "FILE")]
    pub access_token_file: Option<PathBuf>,
    /// The project to charge API quota to [default: that of the credentials]
    #[arg(long, value_name = "ID")]
    pub quota_project: Option<ProjectId>,
    /// The address of the Dataflow API
    #[arg(long, value_name = "URL", default_value = "https://dataflow.googleapis.com/", value_parser = endpoint)]
    pub endpoint: Url,
}

impl Service {
    pub fn projects(&self) -> anyhow::Result<Vec<ProjectId>> {
        ProjectId::parse_list(&self.projects.join(",")).map_err(anyhow::Error::msg)
    }
}

#[derive(Debug, Args)]
pub struct Site {
    /// An address and port, or just a port; port 0 picks a free one [default: 8790 for serve, 8791 for demo]
    #[arg(long, value_name = "ADDRESS", value_parser = socket)]
    pub listen: Option<SocketAddr>,
    /// Serve the console under this path
    #[arg(long, value_name = "PATH", default_value = "/", value_parser = base_path)]
    pub base_path: String,
    /// Refuse every change to a job
    #[arg(long)]
    pub read_only: bool,
    /// Don't open a browser
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Debug, Args)]
pub struct Simulate {
    /// An address and port, or just a port; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "8792", value_parser = socket)]
    pub listen: SocketAddr,
    /// Instead of the demo's jobs, generate this many in each of project-1, project-2, …
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(..=200_000))]
    pub jobs: Option<u32>,
    /// How many projects to generate
    #[arg(long, value_name = "COUNT", default_value_t = 1, requires = "jobs")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100))]
    pub projects: u32,
    /// Which jobs to generate
    #[arg(long, default_value_t = 1, requires = "jobs")]
    pub seed: u64,
    /// Delay each reply by this many milliseconds
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub latency: u16,
}

pub fn loopback(port: u16) -> SocketAddr {
    SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port)
}

fn socket(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim();
    let port = text.trim_start_matches("localhost").trim_start_matches(':');
    port.parse()
        .map(loopback)
        .or_else(|_| text.parse())
        .map_err(|_| "expected a port, or an address like 127.0.0.1:8790")
}

/// Always begins and ends with one slash.
fn base_path(text: &str) -> Result<String, &'static str> {
    let mut path = "/".to_owned();
    for segment in text.trim().split('/').filter(|segment| !segment.is_empty()) {
        if segment.starts_with('.')
            || !segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte))
        {
            return Err("expected a path of letters, digits and hyphens, like /dataflow/");
        }
        path += &format!("{segment}/");
    }
    Ok(path)
}

fn endpoint(text: &str) -> Result<Url, String> {
    let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/')))
        .map_err(|error| format!("{error}; expected an address like https://dataflow.googleapis.com"))?;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_local => Ok(url),
        _ => Err("it must use https, or your token would cross the network in the clear".into()),
    }
}

fn duration(text: &str) -> Result<TimeDelta, &'static str> {
    parse_typed_duration(text).ok_or("expected whole minutes, hours or days, such as 90m, 24h or 2d")
}
