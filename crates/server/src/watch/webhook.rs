//! Posts alerts to a chat webhook, one at a time. Its address is a secret, and reaches no log.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use dataflow_console_core::{
    Console,
    alerts::Alert,
    wording::{Disclosure, chat_message},
};
use reqwest::{StatusCode, Url};
use serde_json::json;
use tokio::{task::JoinHandle, time::Instant};

use crate::{cli, text_file, upstream::client_for};

/// Slack and Google Chat each take one message a second.
const BETWEEN_POSTS: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(120);
/// With these the chat refuses one message. Any other status says that it takes none just now.
const REFUSALS: [StatusCode; 3] = [
    StatusCode::BAD_REQUEST,
    StatusCode::PAYLOAD_TOO_LARGE,
    StatusCode::UNPROCESSABLE_ENTITY,
];
/// After the first, only the message's first line is sent.
const MAX_REFUSALS: u32 = 3;

enum Stage {
    Idle,
    Posting(Alert, JoinHandle<Result<StatusCode>>),
    /// It was accepted, or never will be.
    Done(Alert),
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
    /// Tries that failed since a message was last done with.
    failures: u32,
    /// How many of those the chat refused for what the message holds.
    refusals: u32,
    /// Messages that were given up since one was last accepted.
    given_up: u32,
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
            refusals: 0,
            given_up: 0,
        })
    }

    /// How many messages have not been accepted since one last was.
    pub(crate) fn undelivered(&self) -> u32 {
        self.given_up + u32::from(self.failures > 0)
    }

    /// Call this after each poll of the console.
    pub(crate) fn advance(&mut self, console: &mut Console, args: &cli::Watch) {
        match &self.stage {
            Stage::Done(alert) => {
                console.mark_told(alert);
                self.stage = Stage::Resting(Instant::now() + BETWEEN_POSTS);
                self.failures = 0;
                self.refusals = 0;
            }
            Stage::Idle => {
                if let Some(alert) = console.alert() {
                    let mut text = chat_message(alert, args.links.console(), args.disclosure());
                    if self.refusals > 0
                        && let Some(end) = text.find('\n')
                    {
                        text.truncate(end);
                    }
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
            Stage::Idle | Stage::Done(_) => std::future::pending().await,
            Stage::Resting(until) => {
                tokio::time::sleep_until(*until).await;
                Stage::Idle
            }
            Stage::Posting(alert, post) => {
                let reply = post.await.expect("a post does not panic");
                let alert = alert.clone();
                self.after_post(alert, reply)
            }
        }
    }

    fn after_post(&mut self, alert: Alert, reply: Result<StatusCode>) -> Stage {
        let error = match reply {
            Ok(status) if status.is_success() => {
                self.given_up = 0;
                return Stage::Done(alert);
            }
            Ok(status) => {
                self.refusals += u32::from(REFUSALS.contains(&status));
                anyhow!("the webhook answered {status}")
            }
            Err(error) => error,
        };
        if self.refusals >= MAX_REFUSALS {
            self.given_up += 1;
            let text = chat_message(&alert, None, Disclosure::Outline);
            tracing::error!("a message was given up, so that others can go: {error:#}: {text:?}");
            return Stage::Done(alert);
        }
        self.failures += 1;
        let backoff = (BETWEEN_POSTS * 2_u32.pow(self.failures.min(10))).min(LONGEST_BACKOFF);
        tracing::warn!(
            "a message was not accepted, and is tried again in {} s: {error:#}",
            backoff.as_secs()
        );
        Stage::Resting(Instant::now() + backoff)
    }
}

fn read_address(file: &Path) -> Result<Url> {
    let name = text_file::name_of_secret(file, "--webhook-file");
    let text = text_file::read(file).with_context(|| format!("{name} could not be read"))?;
    let address = text.trim().trim_matches(['"', '\'']);
    ensure!(
        !address.is_empty() && !address.contains(char::is_whitespace),
        "{name} must hold one address and nothing else"
    );
    cli::secure_url(address).map_err(|why| anyhow!("The address in {name} can't be used: {why}"))
}

async fn post(address: Address, text: String) -> Result<StatusCode> {
    let url = match address {
        Address::InFile(file) => read_address(&file)?,
        Address::Fixed(url) => url,
    };
    let request = client_for(Some(&url))
        .build()?
        .post(url)
        .json(&json!({"text": text}));
    let response = request.send().await.map_err(reqwest::Error::without_url)?;
    Ok(response.status())
}
