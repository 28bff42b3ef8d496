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
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const SERVICE: &str = "--endpoint SERVICE --access-token-file token";
pub(crate) const JOB: &str = "v1b3/projects/demo/locations/europe-west1/jobs/j1";
pub(crate) const LIST: &str = "v1b3/projects/demo/jobs:aggregated";
pub(crate) const PAUSE: &str = r#"{"requestedState":"JOB_STATE_PAUSING"}"#;

pub(crate) struct Fixture {
    pub service: Server,
    folder: TempDir,
}

impl Fixture {
    pub(crate) async fn new(jobs: impl IntoIterator<Item = Job>) -> Self {
        let mut simulator = Simulator::new(Utc::now());
        simulator.settings.reaction = TimeDelta::milliseconds(50);
        simulator.settings.transition = TimeDelta::milliseconds(300);
        simulator.settings.workers_take = TimeDelta::milliseconds(300);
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

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    /// The words are separated by spaces. With no credentials, Google's library asks the simulator for metadata.
    pub(crate) fn command(&self, words: &str) -> Command {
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

    pub(crate) async fn run(&self, words: &str) -> (Option<i32>, String, String) {
        Running::start(self.command(words)).finish().await
    }

    pub(crate) async fn serve(&self, flags: &str) -> Serving {
        Serving::start(
            self.command(
                format!("serve --no-open --listen 0 --endpoint SERVICE --access-token-file token {flags}").trim(),
            ),
        )
        .await
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A header of the last call that the service got.
    pub(crate) fn last_header(&self, name: &str) -> Option<String> {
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
pub(crate) struct Running(Option<Child>);

impl Running {
    pub(crate) fn start(mut command: Command) -> Self {
        Self(Some(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        ))
    }

    /// With the streams that the command was given.
    pub(crate) fn start_as_it_is(mut command: Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub(crate) fn first_line(&mut self) -> String {
        let output = self.0.as_mut().unwrap().stdout.as_mut().unwrap();
        BufReader::new(output).lines().next().unwrap().unwrap()
    }

    /// Gives the exit code, the output and the log.
    pub(crate) async fn finish(mut self) -> (Option<i32>, String, String) {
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

    pub(crate) async fn stop(self, signal: &str) -> (Option<i32>, String, String) {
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

pub(crate) struct Serving {
    running: Running,
    pub printed: String,
    pub base: String,
    /// Empty unless the printed address earns one.
    pub cookie: String,
}

impl Serving {
    pub(crate) async fn start(command: Command) -> Self {
        Self::of(Running::start(command)).await
    }

    pub(crate) async fn of(mut running: Running) -> Self {
        let launch = move || {
            let printed = running.first_line();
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

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        client()
            .request(method, format!("{}{path}", self.base))
            .header("cookie", &self.cookie)
    }

    pub(crate) fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub(crate) fn put(&self, path: &str, body: &str) -> RequestBuilder {
        self.request(Method::PUT, path).body(body.to_owned())
    }

    /// Gives the exit code and the log.
    pub(crate) async fn stop(self, signal: &str) -> (Option<i32>, String) {
        let (code, _, log) = self.running.stop(signal).await;
        (code, log)
    }
}

/// The ids of the jobs that got an update, once for each.
pub(crate) fn updated(fixture: &Fixture) -> Vec<String> {
    let updates = fixture.service.lock().updates();
    let mut ids: Vec<String> = updates
        .iter()
        .map(|(path, _)| path.rsplit('/').next().unwrap().into())
        .collect();
    ids.sort();
    ids
}

/// These fields of each job in the JSON of a pause or a resume, by id.
pub(crate) fn fields(output: &str, names: &[&str]) -> Value {
    let report: Value = serde_json::from_str(output).unwrap();
    let of_job = |job: &Value| json!(names.iter().map(|name| &job[name]).collect::<Vec<_>>());
    let jobs = report["jobs"].as_array().unwrap();
    jobs.iter()
        .map(|job| (job["id"].as_str().unwrap(), of_job(job)))
        .collect()
}

pub(crate) fn outcomes(output: &str) -> Value {
    fields(output, &["outcome", "sent"])
}

/// Serves on loopback for the rest of the test, and gives the address.
pub(crate) async fn mock(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

pub(crate) async fn until(holds: impl AsyncFn() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(60);
    while !holds().await {
        assert!(Instant::now() < give_up, "the condition never held");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub(crate) fn client() -> Client {
    Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(Policy::none())
        .build()
        .unwrap()
}

pub(crate) async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

pub(crate) async fn text(request: RequestBuilder) -> String {
    request.send().await.unwrap().text().await.unwrap()
}
