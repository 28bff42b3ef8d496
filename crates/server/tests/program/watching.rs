//! `dataflow-console watch`.

use std::sync::{Arc, Mutex};

use axum::{Json, Router, http::StatusCode, routing::post};
use dataflow_simulator::{Event, Fault, Job, Response, State, traces};
use serde_json::Value;

use crate::fixture::*;

const WATCH: &str = "watch --listen 0 --endpoint SERVICE --access-token-file token";

#[tokio::test]
async fn metrics_have_each_deadline_and_each_project_and_a_series_goes_only_when_its_job_resumes() {
    let broken = Job::paused("j1")
        .named("a\"b\\c\nd")
        .lasting("2h")
        .after_failing(&traces::java_refused("db", 1));
    let fixture = Fixture::new([
        broken,
        Job::paused("odd").lasting("1d12h"),
        Job::paused("far").at("other", "us-east1"),
        Job::running("j2"),
    ])
    .await;
    fixture
        .service
        .lock()
        .fail_always("projects/silent", Fault::Hang);
    let paused_at = fixture.service.lock().job("j1").state_time.timestamp();
    let watch =
        Serving::start(fixture.command(&format!("{WATCH} --project demo,other,silent"))).await;
    assert!(watch.base.starts_with("http://127.0.0.1:"));
    let has_line = async |parts: &[&str]| {
        text(watch.get("metrics"))
            .await
            .lines()
            .any(|line| parts.iter().all(|part| line.contains(part)))
    };

    assert!(
        has_line(&["dataflow_project_last_read_timestamp_seconds{project=\"silent\"} 0"]).await
    );
    until(async || {
        has_line(&[
            "deadline_timestamp",
            r#"name="a\"b\\c\nd""#,
            "paused_itself=\"true\"",
            &format!("}} {}", paused_at + 7200),
        ])
        .await
    })
    .await;
    until(async || {
        has_line(&[
            "id=\"odd\"",
            "paused_itself=\"false\"",
            &format!("}} {}", paused_at + 3600),
        ])
        .await
    })
    .await;
    assert!(has_line(&["dataflow_live_jobs{project=\"demo\",state=\"running\"} 1"]).await);

    until(async || has_line(&["id=\"far\""]).await).await;
    fixture
        .service
        .lock()
        .fail_always("projects/other", Fault::Reply(Response::error(403, "No")));
    fixture
        .service
        .lock()
        .happen("j1", Event::Becomes(State::Running));
    until(async || !has_line(&["id=\"j1\""]).await).await;
    assert!(has_line(&["id=\"far\""]).await && fixture.service.lock().updates().is_empty());
}

#[tokio::test]
async fn a_message_is_retried_until_accepted_links_to_its_jobs_and_can_mention_nobody() {
    let posts: Arc<Mutex<Vec<String>>> = Arc::default();
    let received = posts.clone();
    let take = async move |Json(body): Json<Value>| {
        let mut posts = received.lock().unwrap();
        posts.push(body["text"].as_str().unwrap().into());
        if posts.len() == 1 {
            StatusCode::INTERNAL_SERVER_ERROR
        } else {
            StatusCode::OK
        }
    };
    let hook = mock(Router::new().route("/secret-path", post(take))).await;
    let cause = "a.BadException: <!channel> <users/all> @here `<https://evil.example|click>";
    let fixture = Fixture::new([Job::paused("j1")
        .named("<@U123> https://evil.example")
        .after_failing(cause)])
    .await;
    fixture.write("hook", format!("\u{feff} {hook}/secret-path\r\n"));
    let flags = "--project demo --quote-errors --webhook-file hook --console-url https://console.example.com/dataflow?q=x";
    let watch = Serving::start(fixture.command(&format!("{WATCH} {flags}"))).await;

    until(async || posts.lock().unwrap().len() == 2).await;
    let (code, log) = watch.stop("TERM").await;
    let message = posts.lock().unwrap()[1].clone();
    assert!(
        message.ends_with("\nhttps://console.example.com/dataflow/?project=demo&linked=1#jobs=demo/europe-west1/j1"),
        "{message}"
    );
    assert!(
        !message.contains(['<', '>', '@'])
            && !message.contains("://evil")
            && message.contains("BadException"),
        "{message}"
    );
    assert!(
        code == Some(0) && log.contains("500") && !log.contains("secret-path"),
        "{log}"
    );
}

#[tokio::test]
async fn a_webhook_that_is_not_https_is_refused_without_being_repeated() {
    let fixture = Fixture::new([]).await;
    for address in [
        "http://hooks.invalid/secret-path",
        "hooks.invalid/secret-path",
        "two secret-path",
    ] {
        fixture.write("hook", address);
        let (code, _, error) = fixture
            .run(&format!("{WATCH} --project demo --webhook-file hook"))
            .await;
        assert!(
            code == Some(2) && error.contains("hook") && !error.contains("secret-path"),
            "{error}"
        );
    }
}

type Posts = Arc<Mutex<Vec<String>>>;

/// Writes the file `hook`, for a chat that answers each message as `answer` says.
async fn chat(fixture: &Fixture, answer: fn(&str) -> StatusCode) -> Posts {
    let posts = Posts::default();
    let received = posts.clone();
    let take = async move |Json(body): Json<Value>| {
        let text = body["text"].as_str().unwrap();
        received.lock().unwrap().push(text.into());
        answer(text)
    };
    fixture.write("hook", mock(Router::new().route("/", post(take))).await);
    posts
}

#[tokio::test]
async fn an_errors_words_leave_only_when_asked_for_and_a_password_never() {
    let error = "java.sql.SQLException: No row for Ann in jdbc:postgresql://orders-db:5432/shop?password=hunter2";
    for (flag, has_words) in [("", false), (" --quote-errors", true)] {
        let fixture = Fixture::new([Job::paused("j1").after_failing(error)]).await;
        let posts = chat(&fixture, |_| StatusCode::OK).await;
        let command = format!("{WATCH} --project demo --webhook-file hook{flag}");
        let watch = Serving::start(fixture.command(&command)).await;
        until(async || !posts.lock().unwrap().is_empty()).await;
        let message = posts.lock().unwrap()[0].clone();
        for said in [message, text(watch.get("metrics")).await] {
            assert!(
                said.contains("SQLException") && said.contains("orders-db:5432"),
                "{said}"
            );
            assert!(!said.contains("hunter2"), "{said}");
            assert_eq!(said.contains("Ann"), has_words, "{said}");
        }
    }
}

#[tokio::test]
async fn a_message_that_is_refused_goes_again_as_one_line_and_a_revoked_webhook_shows_in_the_metrics()
 {
    let fixture = Fixture::new([Job::paused("j1")]).await;
    let command = format!("{WATCH} --project demo --webhook-file hook");
    let posts = chat(&fixture, |text| {
        if text.contains('\n') {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::OK
        }
    })
    .await;
    let watch = Serving::start(fixture.command(&command)).await;
    until(async || posts.lock().unwrap().len() == 2).await;
    assert!(posts.lock().unwrap()[1].ends_with("Paused now: 1 job."));
    until(async || {
        text(watch.get("metrics"))
            .await
            .contains("dataflow_alerts_undelivered 0")
    })
    .await;

    chat(&fixture, |_| StatusCode::NOT_FOUND).await;
    let watch = Serving::start(fixture.command(&command)).await;
    until(async || {
        text(watch.get("metrics"))
            .await
            .contains("dataflow_alerts_undelivered 1")
    })
    .await;
}

#[tokio::test]
async fn a_message_that_is_always_refused_holds_up_no_other() {
    let fixture = Fixture::new([Job::paused("j1"), Job::running("j2")]).await;
    let posts = chat(&fixture, |text| {
        if text.contains("Paused now") {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::OK
        }
    })
    .await;
    let watch =
        Serving::start(fixture.command(&format!("{WATCH} --project demo --webhook-file hook")))
            .await;
    until(async || posts.lock().unwrap().len() == 3).await;
    fixture
        .service
        .lock()
        .happen("j1", Event::Becomes(State::Cancelled));
    until(async || {
        posts
            .lock()
            .unwrap()
            .iter()
            .any(|text| text.starts_with("Cancelled"))
    })
    .await;
    let (_, log) = watch.stop("TERM").await;
    assert!(log.contains("given up") && log.contains("job-j1"), "{log}");
}

#[tokio::test]
async fn a_secret_that_is_given_in_place_of_its_files_name_is_not_printed() {
    let fixture = Fixture::new([]).await;
    for command in [
        format!("{WATCH} --project demo --webhook-file https://hooks.invalid/hunter2"),
        "check --project demo --endpoint SERVICE --access-token-file ya29.hunter2".into(),
    ] {
        let (code, _, error) = fixture.run(&command).await;
        assert_eq!(code, Some(2));
        assert!(
            error.contains("-file names") && !error.contains("hunter2"),
            "{error}"
        );
    }
}
