//! Replies recorded from the real service, from the folder that `RECORDED` names: every job in them
//! lists and opens in the browser, with the right buttons.

use std::path::{Path, PathBuf};

use dataflow_simulator::{Fault, Response};
use harness::{App, Key, simulator};
use serde_json::{Value, json};

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                json_files(&path)
            } else {
                vec![path]
            }
        })
        .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
        .collect()
}

/// Worked out from Google's documentation, not by the console's own table.
fn right_buttons(job: &Value) -> Vec<&'static str> {
    let can_pause = job["pausable"] == true
        || (job["type"] == "JOB_TYPE_BATCH"
            && job["environment"]
                .to_string()
                .contains("\"pause_on_failure"));
    match job["currentState"]
        .as_str()
        .unwrap_or_default()
        .trim_start_matches("JOB_STATE_")
    {
        "DONE" | "FAILED" | "CANCELLED" | "DRAINED" | "UPDATED" | "CANCELLING" => vec![],
        "PAUSED" => vec!["Resume", "Cancel job"],
        "RUNNING" if job["type"] == "JOB_TYPE_STREAMING" => vec!["Drain", "Cancel job"],
        "RUNNING" if can_pause => vec!["Pause", "Cancel job"],
        _ => vec!["Cancel job"],
    }
}

fn answer(app: &App, pattern: &str, status: u16, body: &Value) {
    app.service()
        .fail_always(pattern, Fault::Reply(Response::json(status, body)));
}

async fn check_job(app: &App, list: &Value, job: &Value) {
    let id = job["id"].as_str().unwrap();
    answer(app, "jobs:aggregated", 200, list);
    answer(app, "/messages", 200, &json!({}));
    answer(app, "/metrics", 200, &json!({}));
    answer(
        app,
        &format!(
            "/jobs/{}?",
            form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>()
        ),
        200,
        job,
    );
    app.visit("?project=recorded").await;
    app.page().fill("Search jobs", id).await;
    let name = job["name"].as_str().unwrap();
    app.expect_rows(&[name]).await;
    app.row(name)
        .lacks("Reading")
        .await
        .click("More for")
        .await
        .offers(&right_buttons(job))
        .await;
    app.press(&Key::Escape.to_string()).await;
    app.row(name).click(name).await;
    app.section("Details")
        .shows(id)
        .await
        .shows(job["location"].as_str().unwrap())
        .await;
    app.page()
        .lacks("Reading")
        .await
        .lacks("not be read")
        .await
        .lacks("can't read")
        .await;
    app.within("main").offers(&right_buttons(job)).await;
    for (key, value) in job["labels"].as_object().into_iter().flatten() {
        app.section("Details")
            .shows(&format!("{key}={}", value.as_str().unwrap()))
            .await;
    }
    app.service().rules.clear();
}

#[tokio::test]
async fn every_recorded_job_lists_and_opens_with_the_right_buttons() {
    let folder = std::env::var("RECORDED").expect("RECORDED names a folder of recorded replies");
    let app = App::open(simulator([]), "").await;
    let mut jobs_checked = 0;
    for path in json_files(Path::new(&folder)) {
        println!("{}", path.display());
        let reply: Value = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        if let Some(code) = reply["error"]["code"].as_u64() {
            answer(&app, "", code as u16, &reply);
            app.visit("?project=recorded").await;
            app.page().shows("Could not read recorded").await;
            if reply.to_string().contains("disabled") {
                app.page()
                    .shows("gcloud services enable dataflow.googleapis.com")
                    .await
                    .lacks("--project=recorded")
                    .await;
            }
            app.service().rules.clear();
        }
        let single = Some(reply.get("job").unwrap_or(&reply)).filter(|job| job.get("id").is_some());
        let list = single.map_or(reply.clone(), |job| json!({"jobs": [job]}));
        for job in list["jobs"].as_array().into_iter().flatten() {
            check_job(&app, &list, job).await;
            jobs_checked += 1;
        }
    }
    println!("{jobs_checked} jobs checked");
    assert!(jobs_checked > 0, "{folder} holds no job");
}
