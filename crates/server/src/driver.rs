//! Drives the core with no browser, for every headless command.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::Utc;
use dataflow_console_core::{
    Console,
    api::{Reply, Request, RequestId},
    console::{Conditions, Options},
    read::{Connections, Coverage, Pace},
    run::Role,
};
use tokio::task::JoinSet;

use crate::{
    cli,
    upstream::{Upstream, into_reply},
};

/// How long a command reads before it reports what it has.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(120);

/// It decides what is read, how often, and whether a job may be changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Check,
    Watch { has_alerts: bool },
    Pause,
    Resume,
}

pub(crate) struct Driver {
    pub console: Console,
    upstream: Arc<Upstream>,
    calls: JoinSet<(RequestId, Reply)>,
}

impl Driver {
    pub(crate) async fn connect(service: &cli::Service, purpose: Purpose) -> Result<Self> {
        let upstream = Arc::new(Upstream::connect(service).await?);
        let options = Options {
            is_read_only: matches!(purpose, Purpose::Check | Purpose::Watch { .. }),
            coverage: match purpose {
                Purpose::Pause => Coverage::PausedJobs,
                _ => Coverage::PausedJobsAndRelaunches,
            },
            has_alerts: purpose == Purpose::Watch { has_alerts: true },
            conditions: conditions(match purpose {
                Purpose::Watch { .. } => Pace::Foreground,
                _ => Pace::Once,
            }),
            seed: fastrand::u64(..),
        };
        Ok(Self {
            console: Console::new(options, Utc::now()),
            upstream,
            calls: JoinSet::new(),
        })
    }

    /// From now on, what has been read is kept fresh.
    pub(crate) fn keep_reading(&mut self) {
        self.console.set_conditions(conditions(Pace::Foreground));
    }

    /// Sends what the core wants sent. No record is kept.
    pub(crate) fn poll(&mut self) {
        let requests = self.console.poll(Utc::now());
        self.console.take_writes();
        self.send(requests);
    }

    /// Like [`Self::poll`], but whatever has changed is stored first. If that fails, nothing is sent.
    pub(crate) fn poll_storing(
        &mut self,
        store: impl FnOnce(&Console) -> Result<()>,
    ) -> Result<()> {
        let requests = self.console.poll(Utc::now());
        if !self.console.take_writes().is_empty() {
            store(&self.console)?;
        }
        self.send(requests);
        Ok(())
    }

    fn send(&mut self, requests: Vec<Request>) {
        for request in requests {
            let upstream = self.upstream.clone();
            self.calls.spawn(async move {
                let reply = into_reply(upstream.call(&request.call).await).await;
                (request.id, reply)
            });
        }
    }

    /// Waits for replies, or for the core's timeout. Dropping it loses nothing.
    pub(crate) async fn wait(&mut self) {
        let rest = (self.console.poll_timeout() - Utc::now())
            .to_std()
            .unwrap_or_default();
        let mut finished = tokio::select! {
            Some(finished) = self.calls.join_next() => Some(finished),
            () = tokio::time::sleep(rest) => None,
        };
        while let Some(result) = finished {
            let (id, reply) = result.expect("a call does not panic");
            self.console.handle(Utc::now(), id, reply);
            finished = self.calls.try_join_next();
        }
    }

    /// Whether the condition came to hold within the limit.
    pub(crate) async fn run_until(
        &mut self,
        limit: Duration,
        mut holds: impl FnMut(&Console) -> bool,
    ) -> bool {
        let drive = async {
            loop {
                self.poll();
                if holds(&self.console) {
                    return;
                }
                self.wait().await;
            }
        };
        tokio::time::timeout(limit, drive).await.is_ok()
    }
}

/// A command shares its runs with no other console, so it is their one sender.
fn conditions(pace: Pace) -> Conditions {
    Conditions {
        pace,
        connections: Connections::MANY,
        role: Role::Sender,
    }
}
