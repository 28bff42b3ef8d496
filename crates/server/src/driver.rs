//! Drives the core with no browser, for every headless command.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::Utc;
use dataflow_console_core::{
    Console,
    api::{Reply, RequestId},
    console::Options,
    read::{Connections, Coverage, Pace},
};
use tokio::task::JoinSet;

use crate::{
    cli,
    upstream::{Upstream, into_reply},
};

/// How long a command reads before it reports what it has.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    MayAct,
}

pub struct Driver {
    pub console: Console,
    upstream: Arc<Upstream>,
    calls: JoinSet<(RequestId, Reply)>,
}

impl Driver {
    pub async fn connect(
        service: &cli::Service,
        access: Access,
        coverage: Coverage,
        pace: Pace,
    ) -> Result<Self> {
        let upstream = Arc::new(Upstream::connect(service).await?);
        let options = Options {
            is_read_only: access == Access::ReadOnly,
            coverage,
            pace,
            connections: Connections::MANY,
            seed: fastrand::u64(..),
        };
        Ok(Self {
            console: Console::new(options, Utc::now()),
            upstream,
            calls: JoinSet::new(),
        })
    }

    /// Sends what the core wants sent.
    pub fn poll(&mut self) {
        for request in self.console.poll(Utc::now()) {
            let upstream = self.upstream.clone();
            self.calls.spawn(async move {
                (
                    request.id,
                    into_reply(upstream.call(&request.call).await).await,
                )
            });
        }
        // A command keeps nothing between runs, and goes by the console's state and not by its events.
        self.console.take_writes();
        while self.console.poll_event().is_some() {}
    }

    /// Waits for replies, or for the core's timeout. Dropping it loses nothing.
    pub async fn wait(&mut self) {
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
    pub async fn run_until(
        &mut self,
        limit: Duration,
        mut holds: impl FnMut(&mut Console) -> bool,
    ) -> bool {
        let drive = async {
            loop {
                // The condition may ask for more to be read, and the poll that follows may find that there is none.
                for _ in 0..2 {
                    self.poll();
                    if holds(&mut self.console) {
                        return;
                    }
                }
                self.wait().await;
            }
        };
        tokio::time::timeout(limit, drive).await.is_ok()
    }
}
