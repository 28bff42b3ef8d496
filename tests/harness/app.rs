//! The release build's `serve`, in front of a simulator, in a browser.

use std::{ops::Deref, process::Stdio, sync::MutexGuard};

use dataflow_simulator::{Job, Simulator};

use crate::{Browser, Process, Service, Setup, simulator};

pub struct App {
    browser: Browser,
    pub backend: Service,
    /// The console's address, ending in a slash.
    pub base: String,
    pub program: Process,
}

impl App {
    /// The list of project `demo`.
    pub async fn with(jobs: impl IntoIterator<Item = Job>) -> Self {
        Self::open(simulator(jobs), "?project=demo").await
    }

    pub async fn open(simulator: Simulator, address: &str) -> Self {
        Self::launch(simulator, address, &[], Setup::default()).await
    }

    pub async fn launch(simulator: Simulator, address: &str, flags: &[&str], setup: Setup) -> Self {
        let backend = Service::start(simulator).await;
        let mut serve = backend.command("serve --no-open --listen 0");
        let (program, printed) = Process::start_and_read(serve.args(flags).stderr(Stdio::null()));
        let (base, launch) = printed.split_once('?').expect("serve prints its address");
        let browser = Browser::start(setup).await;
        browser
            .goto(&format!(
                "{base}?{launch}&{}",
                address.trim_start_matches('?')
            ))
            .await;
        Self {
            browser,
            backend,
            base: base.into(),
            program,
        }
    }

    pub async fn visit(&self, address: &str) {
        self.goto(&format!("{}{address}", self.base)).await;
    }

    pub fn service(&self) -> MutexGuard<'_, Simulator> {
        self.backend.server.lock()
    }

    /// Each update that the service got, as the job's id and the requested state: "j1 PAUSING".
    pub fn updates(&self) -> Vec<String> {
        let brief = |(path, body): (String, String)| {
            let state = body
                .strip_prefix(r#"{"requestedState":"JOB_STATE_"#)
                .and_then(|rest| rest.strip_suffix(r#""}"#));
            format!(
                "{} {}",
                path.rsplit('/').next().unwrap(),
                state.unwrap_or(&body)
            )
        };
        self.service().updates().into_iter().map(brief).collect()
    }

    pub fn calls(&self, pattern: &str) -> usize {
        self.service()
            .calls
            .iter()
            .filter(|(call, _)| call.target.contains(pattern))
            .count()
    }
}

impl Deref for App {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}
