//! What users do, in a real browser, on the release build.

mod accessibility;
mod attention;
mod bulk;
mod clicking;
mod endings;
mod faults;
mod hosting;
mod incident;
mod job_page;
mod list;
mod loading;
mod main_path;
mod odd_input;
mod pausable;
mod pipelines;
mod projects;
mod resuming;
mod steadiness;
mod tabs;

/// What nearly every test needs.
mod prelude {
    pub use chrono::TimeDelta;
    pub use dataflow_simulator::{Event, Fault, Job, Response, State, traces};
    pub use harness::{App, Key, Setup, simulator, until};

    pub const JOB_PAGE: &str = "?job=demo/europe-west1/j1";

    /// Lets a test move the page's clock, with `window.ahead` in milliseconds.
    pub const MOVABLE_CLOCK: &str =
        "{ const now = Date.now; window.ahead = 0; Date.now = () => now() + window.ahead; }";

    pub fn with_script(script: &str) -> Setup {
        Setup {
            script: Some(script.into()),
            ..Setup::default()
        }
    }

    pub fn sorted(mut updates: Vec<String>) -> Vec<String> {
        updates.sort();
        updates
    }

    /// `job-00`, `job-01`, … in that order in the list.
    pub fn numbered(count: i64, make: fn(&str) -> Job) -> Vec<Job> {
        (0..count)
            .map(|number| make(&format!("{number:02}")).aged(TimeDelta::minutes(60 + number)))
            .collect()
    }
}
