//! The command line.

mod values;

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Result, ensure};
use chrono::TimeDelta;
use clap::{Args, Parser, Subcommand, builder::BoolishValueParser};
use dataflow_console_core::{JobKey, ProjectId, Time, job::links, wording::Disclosure};
use reqwest::Url;
pub(crate) use values::{loopback, secure_url};

const EXAMPLES: &str = "Examples:
  dataflow-console demo
  dataflow-console serve --project my-project
  dataflow-console check --project my-project --expires-within 24h
  dataflow-console watch --project prod-a,prod-b --webhook-file slack-url
  dataflow-console resume --project my-project --search cause:pricing-db";

const CHECK_CODES: &str =
    "Exit codes: 0 for no paused jobs, 1 for some, 2 if not everything could be read.";
const ACT_CODES: &str = "Exit codes: 0 if all ended as asked or nothing needed doing, 1 if some did not, 2 for trouble.";

/// An unofficial browser console for Google Cloud Dataflow jobs.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Open the console on your projects
    Serve(Serve),
    /// Print the paused jobs, with time left and cause; for cron and monitors
    #[command(after_help = CHECK_CODES)]
    Check(Check),
    /// Keep reading, and alert through Prometheus or a chat webhook
    Watch(Watch),
    /// Pause jobs, and follow each to its end
    #[command(after_help = ACT_CODES)]
    Pause(Pause),
    /// Resume jobs a few at a time, and follow each until it has workers
    #[command(after_help = ACT_CODES)]
    Resume(Resume),
    /// Open the console on simulated jobs
    Demo(Site),
    /// Run the simulated Dataflow API alone
    Simulate(Simulate),
}

#[derive(Debug, Args)]
pub(crate) struct Service {
    /// A project; repeat it, or separate ids with commas
    #[arg(long = "project", value_name = "ID", env = "DATAFLOW_CONSOLE_PROJECT")]
    projects: Vec<String>,
    /// Use the token in this file, read again when it changes, instead of Application Default Credentials
    #[arg(
        long,
        value_name = "FILE",
        env = "DATAFLOW_CONSOLE_ACCESS_TOKEN_FILE",
        hide_env_values = true
    )]
    pub access_token_file: Option<PathBuf>,
    /// The project to charge API quota to [default: that of the credentials]
    #[arg(long, value_name = "ID", env = "DATAFLOW_CONSOLE_QUOTA_PROJECT")]
    pub quota_project: Option<ProjectId>,
    /// The address for every Google API, in place of Google's own
    #[arg(long, value_name = "URL", env = "DATAFLOW_CONSOLE_ENDPOINT", value_parser = values::endpoint)]
    pub endpoint: Option<Url>,
}

impl Service {
    pub(crate) fn projects(&self) -> Result<Vec<ProjectId>> {
        Ok(ProjectId::parse_list(&self.projects.join(","))?)
    }

    pub(crate) fn some_projects(&self) -> Result<Vec<ProjectId>> {
        let projects = self.projects()?;
        ensure!(
            !projects.is_empty(),
            "Name at least one project with --project."
        );
        Ok(projects)
    }
}

#[derive(Debug, Args)]
pub(crate) struct Serve {
    #[command(flatten)]
    pub service: Service,
    #[command(flatten)]
    pub site: Site,
    /// Run behind Identity-Aware Proxy, and accept only its assertions for this audience
    #[arg(long, value_name = "AUDIENCE", env = "DATAFLOW_CONSOLE_IAP_AUDIENCE", value_parser = values::audience)]
    pub iap_audience: Option<String>,
    /// Where IAP's public keys are [default: Google's address for them]
    #[arg(long, value_name = "URL", env = "DATAFLOW_CONSOLE_IAP_KEYS_URL", requires = "iap_audience", value_parser = secure_url)]
    pub iap_keys_url: Option<Url>,
    /// Someone who may act on jobs behind IAP; repeat it, or separate addresses with commas
    #[arg(
        long = "operator",
        value_name = "EMAIL",
        env = "DATAFLOW_CONSOLE_OPERATOR",
        requires = "iap_audience"
    )]
    #[arg(value_delimiter = ',', value_parser = values::email)]
    pub operators: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Site {
    /// An address and port, or just a port; port 0 picks a free one [default: 8790, 8791 for demo, PORT behind IAP]
    #[arg(long, value_name = "ADDRESS", env = "DATAFLOW_CONSOLE_LISTEN", value_parser = values::socket)]
    pub listen: Option<SocketAddr>,
    /// Serve the console under this path
    #[arg(long, value_name = "PATH", env = "DATAFLOW_CONSOLE_BASE_PATH", default_value = "/", value_parser = values::base_path)]
    pub base_path: String,
    /// Refuse every change to a job
    #[arg(long, env = "DATAFLOW_CONSOLE_READ_ONLY", value_parser = BoolishValueParser::new())]
    pub read_only: bool,
    /// Don't open a browser
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Links {
    /// Where people open the console, for links to jobs
    #[arg(long, value_name = "URL", env = "DATAFLOW_CONSOLE_CONSOLE_URL", value_parser = values::console_url)]
    pub console_url: Option<Url>,
}

impl Links {
    pub(crate) fn console(&self) -> Option<&str> {
        self.console_url.as_ref().map(Url::as_str)
    }

    /// The job's page in the console, or failing that in Google's.
    pub(crate) fn to_job(&self, job: &JobKey) -> String {
        self.console_url.as_ref().map_or_else(
            || links::graph(job),
            |url| format!("{url}{}", links::job_page(job)),
        )
    }
}

#[derive(Debug, Args)]
pub(crate) struct Check {
    #[command(flatten)]
    pub service: Service,
    #[command(flatten)]
    pub links: Links,
    /// Only jobs with less than this left, such as 90m, 24h or 2d, or with an unknown deadline
    #[arg(long, value_name = "DURATION", value_parser = values::duration)]
    pub expires_within: Option<TimeDelta>,
    /// Only jobs that paused themselves, or whose messages can't be read
    #[arg(long)]
    pub paused_itself: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Watch {
    #[command(flatten)]
    pub service: Service,
    #[command(flatten)]
    pub links: Links,
    /// Where /metrics is served: an address and port, or just a port; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", env = "DATAFLOW_CONSOLE_LISTEN", default_value = "8794", value_parser = values::socket)]
    pub listen: SocketAddr,
    /// A file that holds the address of a Slack or Google Chat webhook
    #[arg(
        long,
        value_name = "FILE",
        env = "DATAFLOW_CONSOLE_WEBHOOK_FILE",
        hide_env_values = true
    )]
    pub webhook_file: Option<PathBuf>,
    /// Put an error's words into messages and metrics, though they may hold a customer's record
    #[arg(long, env = "DATAFLOW_CONSOLE_QUOTE_ERRORS")]
    pub quote_errors: bool,
}

impl Watch {
    pub(crate) fn disclosure(&self) -> Disclosure {
        if self.quote_errors {
            Disclosure::Words
        } else {
            Disclosure::Outline
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct Act {
    #[command(flatten)]
    pub service: Service,
    /// PROJECT/REGION/ID, a job's address in either console, or an id with --project
    #[arg(value_name = "JOB")]
    pub jobs: Vec<String>,
    /// The region of jobs that are named by id alone, which saves listing their project
    #[arg(long, conflicts_with = "search")]
    pub region: Option<String>,
    /// The live jobs that match, in the page's syntax; only cause:TEXT matches a cause
    #[arg(long, value_name = "TEXT", conflicts_with = "jobs")]
    pub search: Option<String>,
    /// Skip any job whose state has changed since this time, such as 2027-01-04T03:00:00Z
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    pub as_of: Option<Time>,
    /// Print the plan and stop
    #[arg(long)]
    pub dry_run: bool,
    /// Don't ask
    #[arg(long, short)]
    pub yes: bool,
    /// Print the result as JSON, which resume --from can read
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Pause {
    #[command(flatten)]
    pub act: Act,
    /// Keep the result in this file from before anything is sent, for resume --from
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct Resume {
    #[command(flatten)]
    pub act: Act,
    /// Exactly the pauses in this file, which pause --record or pause --json wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["jobs", "search", "as_of"])]
    pub from: Option<PathBuf>,
    /// How long a first job must stay well, and how long workers are waited for, such as 30s or 5m
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = values::watch)]
    pub one_first: TimeDelta,
    /// Resume all together, and not a few at a time
    #[arg(long, conflicts_with = "one_first")]
    pub all_at_once: bool,
    /// Also resume jobs whose work may have been launched again
    #[arg(long)]
    pub include_relaunched: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Simulate {
    /// An address and port, or just a port; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "8792", value_parser = values::socket)]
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
    /// Take 2 to 8 seconds for a list, and about 150 ms for other calls
    #[arg(long, conflicts_with = "latency")]
    pub slow: bool,
}
