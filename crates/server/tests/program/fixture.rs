//! A folder of the program's own, and an environment from which it can reach nothing but loopback.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

use axum::Router;
use chrono::{TimeDelta, Utc};
use dataflow_simulator::{Job, Server, Simulator};
use reqwest::{Client, Method, RequestBuilder, redirect::Policy};
use tempfile::TempDir;

pub const JOB: &str = "v1b3/projects/demo/locations/europe-west1/jobs/j1";
pub const LIST: &str = "v1b3/projects/demo/jobs:aggregated";
pub const PAUSE: &str = r#"{"requestedState":"JOB_STATE_PAUSING"}"#;

pub struct Fixture {
    pub service: Server,
    folder: TempDir,
}

impl Fixture {
    pub async fn new(jobs: impl IntoIterator<Item = Job>) -> Self {
        let mut simulator = Simulator::new(Utc::now());
        (simulator.settings.reaction, simulator.settings.transition) =
            (TimeDelta::milliseconds(50), TimeDelta::milliseconds(300));
        jobs.into_iter().for_each(|job| simulator.add(job));
        let fixture = Self {
            service: Server::start(simulator, ([127, 0, 0, 1], 0).into())
                .await
                .unwrap(),
            folder: TempDir::new().unwrap(),
        };
        fs::create_dir(fixture.path("dist")).unwrap();
        for (name, text) in [
            ("dist/index.html", "<html>"),
            ("dist/page-0123456789abcdef_bg.wasm", "wasm"),
            ("dist/page-0123456789abcdef_bg.wasm.br", "packed"),
            ("token", "first-token\r\n"),
        ] {
            fixture.write(name, text);
        }
        fixture
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// The words are separated by spaces. With no credentials, Google's library asks the simulator for metadata.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dataflow-console"));
        command
            .args(words.replace("SERVICE", &self.service.url()).split(' '))
            .current_dir(&self.folder)
            .env_clear();
        command
            .env("HOME", self.folder.path())
            .env("DATAFLOW_CONSOLE_DIST", self.path("dist"))
            .env("GCE_METADATA_HOST", self.service.address.to_string());
        command
    }

    pub async fn run(&self, words: &str) -> (Option<i32>, String, String) {
        Running::start(self.command(words)).finish().await
    }

    pub async fn serve(&self, flags: &str) -> Serving {
        Serving::start(
            self.command(
                format!("serve --no-open --listen 0 --endpoint SERVICE --access-token-file token {flags}").trim(),
            ),
        )
        .await
    }

    /// A header of the last call that the service got.
    pub fn last_header(&self, name: &str) -> Option<String> {
        self.service
            .lock()
            .calls
            .last()
            .unwrap()
            .0
            .headers
            .get(name)
            .cloned()
    }
}

/// It is killed when dropped.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(mut command: Command) -> Self {
        Self(Some(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        ))
    }

    /// Gives the exit code, the output and the log.
    pub async fn finish(mut self) -> (Option<i32>, String, String) {
        let child = self.0.take().unwrap();
        let Output {
            status,
            stdout,
            stderr,
        } = tokio::task::spawn_blocking(|| child.wait_with_output().unwrap())
            .await
            .unwrap();
        (
            status.code(),
            String::from_utf8(stdout).unwrap(),
            String::from_utf8(stderr).unwrap(),
        )
    }

    pub async fn stop(self, signal: &str) -> (Option<i32>, String, String) {
        Command::new("sh")
            .args([
                "-c",
                &format!("kill -{signal} {}", self.0.as_ref().unwrap().id()),
            ])
            .status()
            .unwrap();
        self.finish().await
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            drop(child.kill().and_then(|()| child.wait()));
        }
    }
}

pub struct Serving {
    running: Running,
    pub printed: String,
    pub base: String,
    /// Empty unless the printed address earns one.
    pub cookie: String,
}

impl Serving {
    pub async fn start(command: Command) -> Self {
        let launch = move || {
            let mut running = Running::start(command);
            let output = running.0.as_mut().unwrap().stdout.as_mut().unwrap();
            let printed = BufReader::new(output).lines().next().unwrap().unwrap();
            Self {
                running,
                base: printed.split('?').next().unwrap().into(),
                printed,
                cookie: String::new(),
            }
        };
        let mut serving = tokio::task::spawn_blocking(launch).await.unwrap();
        if let Some(cookie) = client()
            .get(&serving.printed)
            .send()
            .await
            .unwrap()
            .headers()
            .get("set-cookie")
        {
            serving.cookie = cookie.to_str().unwrap().split(';').next().unwrap().into();
        }
        serving
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        client()
            .request(method, format!("{}{path}", self.base))
            .header("cookie", &self.cookie)
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn put(&self, path: &str, body: &str) -> RequestBuilder {
        self.request(Method::PUT, path).body(body.to_owned())
    }

    /// Gives the exit code and the log.
    pub async fn stop(self, signal: &str) -> (Option<i32>, String) {
        let (code, _, log) = self.running.stop(signal).await;
        (code, log)
    }
}

/// Serves on loopback for the rest of the test, and gives the address.
pub async fn mock(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

pub async fn until(holds: impl AsyncFn() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(60);
    while !holds().await {
        assert!(Instant::now() < give_up, "the condition never held");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub fn client() -> Client {
    Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(Policy::none())
        .build()
        .unwrap()
}

pub async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

pub async fn text(request: RequestBuilder) -> String {
    request.send().await.unwrap().text().await.unwrap()
}
