//! Posts alerts to a chat webhook, one at a time. Its address is a secret, and reaches no log.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use dataflow_console_core::{Console, alerts::Alert, wording::chat_message};
use reqwest::Url;
use serde_json::json;
use tokio::{task::JoinHandle, time::Instant};

use crate::{cli, text_file, upstream::client_for};

/// Slack and Google Chat each take one message a second.
const BETWEEN_POSTS: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(120);

enum Stage {
    Idle,
    Posting(Alert, JoinHandle<Result<()>>),
    Accepted(Alert),
    Resting(Instant),
}

#[derive(Clone)]
enum Address {
    /// It is read for each message, so that the address can be replaced with no restart.
    InFile(PathBuf),
    /// From a pipe, which can be read only once.
    Fixed(Url),
}

pub(crate) struct Announcer {
    address: Address,
    stage: Stage,
    failures: u32,
}

impl Announcer {
    pub(crate) fn new(file: PathBuf) -> Result<Self> {
        let url = read_address(&file)?;
        Ok(Self {
            address: if file.is_file() {
                Address::InFile(file)
            } else {
                Address::Fixed(url)
            },
            stage: Stage::Idle,
            failures: 0,
        })
    }

    /// Call this after each poll of the console.
    pub(crate) fn advance(&mut self, console: &mut Console, links: &cli::Links) {
        match &self.stage {
            Stage::Accepted(alert) => {
                console.mark_told(alert);
                self.stage = Stage::Resting(Instant::now() + BETWEEN_POSTS);
                self.failures = 0;
            }
            Stage::Idle => {
                if let Some(alert) = console.alert() {
                    let text = chat_message(alert, links.console());
                    let post = tokio::spawn(post(self.address.clone(), text));
                    self.stage = Stage::Posting(alert.clone(), post);
                }
            }
            Stage::Posting(..) | Stage::Resting(_) => {}
        }
    }

    /// Ends when there is something to advance. Dropping it loses nothing.
    pub(crate) async fn wait(&mut self) {
        self.stage = match &mut self.stage {
            Stage::Idle | Stage::Accepted(_) => std::future::pending().await,
            Stage::Resting(until) => {
                tokio::time::sleep_until(*until).await;
                Stage::Idle
            }
            Stage::Posting(alert, post) => match post.await.expect("a post does not panic") {
                Ok(()) => Stage::Accepted(alert.clone()),
                Err(error) => {
                    self.failures += 1;
                    let backoff =
                        (BETWEEN_POSTS * 2_u32.pow(self.failures.min(10))).min(LONGEST_BACKOFF);
                    tracing::warn!(
                        "a message was not accepted, and is tried again in {} s: {error:#}",
                        backoff.as_secs()
                    );
                    Stage::Resting(Instant::now() + backoff)
                }
            },
        }
    }
}

fn read_address(file: &Path) -> Result<Url> {
    let text =
        text_file::read(file).with_context(|| format!("{} could not be read", file.display()))?;
    let address = text.trim().trim_matches(['"', '\'']);
    ensure!(
        !address.is_empty() && !address.contains(char::is_whitespace),
        "{} must hold one address and nothing else",
        file.display()
    );
    cli::secure_url(address)
        .map_err(|why| anyhow!("The address in {} can't be used: {why}", file.display()))
}

async fn post(address: Address, text: String) -> Result<()> {
    let url = match address {
        Address::InFile(file) => read_address(&file)?,
        Address::Fixed(url) => url,
    };
    let request = client_for(Some(&url))
        .build()?
        .post(url)
        .json(&json!({"text": text}));
    let status = request
        .send()
        .await
        .map_err(reqwest::Error::without_url)?
        .status();
    ensure!(status.is_success(), "the webhook answered {status}");
    Ok(())
}
