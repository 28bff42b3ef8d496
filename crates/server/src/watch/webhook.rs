//! Posts bulletins to a chat webhook, one at a time. Its address is a secret, and reaches no log.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use dataflow_console_core::{
    Console,
    bulletin::{Bulletin, Herald},
};
use reqwest::Url;
use serde_json::json;
use tokio::{task::JoinHandle, time::Instant};

use super::wording;
use crate::{cli, upstream::client_for};

/// Slack and Google Chat each take one message a second.
const BETWEEN_POSTS: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(120);

enum Stage {
    Idle,
    Posting(Bulletin, JoinHandle<Result<()>>),
    Accepted(Bulletin),
    Resting(Instant),
}

pub struct Announcer {
    file: PathBuf,
    herald: Herald,
    stage: Stage,
    failures: u32,
}

impl Announcer {
    pub fn new(file: PathBuf) -> Result<Self> {
        read_address(&file)?;
        Ok(Self {
            file,
            herald: Herald::default(),
            stage: Stage::Idle,
            failures: 0,
        })
    }

    /// Call this after each poll of the console.
    pub fn advance(&mut self, console: &Console, links: &cli::Links) {
        self.herald.observe(console);
        match &self.stage {
            Stage::Accepted(bulletin) => {
                self.herald.accepted(bulletin, console);
                (self.stage, self.failures) = (Stage::Resting(Instant::now() + BETWEEN_POSTS), 0);
            }
            Stage::Idle => {
                if let Some(bulletin) = self.herald.next(console) {
                    let post = tokio::spawn(post(self.file.clone(), wording::of(&bulletin, links)));
                    self.stage = Stage::Posting(bulletin, post);
                }
            }
            Stage::Posting(..) | Stage::Resting(_) => {}
        }
    }

    /// Ends when there is something to advance. Dropping it loses nothing.
    pub async fn wait(&mut self) {
        self.stage = match &mut self.stage {
            Stage::Idle | Stage::Accepted(_) => std::future::pending().await,
            Stage::Resting(until) => {
                tokio::time::sleep_until(*until).await;
                Stage::Idle
            }
            Stage::Posting(bulletin, post) => match post.await.expect("a post does not panic") {
                Ok(()) => Stage::Accepted(bulletin.clone()),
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
    let text = std::fs::read_to_string(file)
        .with_context(|| format!("{} could not be read", file.display()))?;
    let address = text
        .trim_start_matches('\u{feff}')
        .trim()
        .trim_matches(['"', '\'']);
    ensure!(
        !address.is_empty() && !address.contains(char::is_whitespace),
        "{} must hold one address and nothing else",
        file.display()
    );
    cli::secure_url(address)
        .map_err(|why| anyhow!("The address in {} can't be used: {why}", file.display()))
}

/// The file is read each time, so that the address can be replaced with no restart.
async fn post(file: PathBuf, text: String) -> Result<()> {
    let url = read_address(&file)?;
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
