//! `pause --record`.

use chrono::TimeDelta;
use dataflow_simulator::{Event, Fault, Job, Response, State};
use serde_json::json;

use crate::fixture::*;

fn pause(jobs: &str) -> String {
    format!("pause {SERVICE} --project demo --region europe-west1 --yes --record lent.json {jobs}")
}

fn resume() -> String {
    format!("resume {SERVICE} --yes --one-first 1s --from lent.json")
}

#[tokio::test]
async fn a_kill_while_one_job_is_stuck_pausing_leaves_a_way_back_for_each() {
    let fixture = Fixture::new([Job::running("quick"), Job::running("stuck")]).await;
    fixture.service.lock().settings.pausing_takes = Some(TimeDelta::hours(1));
    let running = Running::start(fixture.command(&pause("quick stuck")));
    let is_pausing = |id| fixture.service.lock().job(id).state == State::Pausing;
    until(async || is_pausing("quick") && is_pausing("stuck")).await;
    fixture.service.lock().happen("quick", Event::EndsPausing);
    until(async || outcomes(&fixture.read("lent.json"))["quick"][0] == "paused").await;
    running.stop("KILL").await;
    fixture.service.lock().calls.clear();

    let (code, _, log) = fixture.run(&resume()).await;
    assert_eq!(code, Some(1), "{log}");
    assert_eq!(updated(&fixture), ["quick"]);
    let (code, _, log) = fixture.run(&pause("quick")).await;
    assert!(
        code == Some(2) && log.contains("/stuck, which may still be paused"),
        "{log}"
    );

    fixture.service.lock().happen("stuck", Event::EndsPausing);
    let (code, _, log) = fixture.run(&resume()).await;
    assert_eq!(code, Some(0), "{log}");
    assert_eq!(updated(&fixture), ["quick", "stuck"]);
}

#[tokio::test]
async fn a_job_is_in_the_record_before_its_update_arrives() {
    let fixture = Fixture::new([Job::running("a")]).await;
    fixture.service.lock().fail_always("PUT", Fault::Hang);
    let running = Running::start(fixture.command(&pause("a")));
    until(async || {
        fixture
            .service
            .lock()
            .calls
            .iter()
            .any(|(call, _)| call.method == "PUT")
    })
    .await;
    running.stop("KILL").await;
    let job = &fields(&fixture.read("lent.json"), &["sent", "pause"])["a"];
    assert_eq!(
        [&job[0], &job[1]["wasAccepted"]],
        [&json!(null), &json!(false)]
    );
}

#[tokio::test]
async fn it_ends_as_the_json_does_and_is_replaced_only_once_its_pauses_are_seen_to_be_over() {
    let fixture = Fixture::new([Job::running("a"), Job::running("b")]).await;
    let (code, output, _) = fixture.run(&pause("--json a")).await;
    assert_eq!((code, &fixture.read("lent.json")), (Some(0), &output));
    assert_eq!(fixture.run(&pause("--dry-run b")).await.0, Some(0));
    let is_refused = async || {
        let (code, _, log) = fixture.run(&pause("b")).await;
        assert!(
            code == Some(2) && log.contains("may still be paused"),
            "{log}"
        );
        assert_eq!(fixture.read("lent.json"), output);
    };
    is_refused().await;

    fixture
        .service
        .lock()
        .happen("a", Event::Becomes(State::Running));
    fixture
        .service
        .lock()
        .fail_always("projects/demo", Fault::Reply(Response::error(403, "No")));
    is_refused().await;
    assert_eq!(updated(&fixture), ["a"]);

    fixture.service.lock().rules.clear();
    assert_eq!(fixture.run(&pause("b")).await.0, Some(0));
    assert_eq!(
        outcomes(&fixture.read("lent.json")),
        json!({"b": ["paused", true]})
    );
}

#[tokio::test]
async fn nothing_is_sent_if_the_record_cannot_be_written_or_the_file_is_something_else() {
    let fixture = Fixture::new([Job::running("a")]).await;
    fixture.write("notes.txt", "Mine");
    for (file, words) in [
        ("missing/lent.json", "could not be written"),
        ("dist", "not a regular file"),
        ("notes.txt", "is not what pause --record"),
    ] {
        let (code, _, log) = fixture.run(&pause("a").replace("lent.json", file)).await;
        assert!(code == Some(2) && log.contains(words), "{log}");
    }
    assert!(updated(&fixture).is_empty());
    assert_eq!(fixture.read("notes.txt"), "Mine");
}

#[tokio::test]
async fn a_run_stops_and_prints_its_result_when_another_takes_its_file() {
    let fixture = Fixture::new([Job::running("a")]).await;
    fixture.service.lock().settings.pausing_takes = Some(TimeDelta::hours(1));
    let running = Running::start(fixture.command(&pause("--json a")));
    until(async || fixture.read("lent.json").contains("\"wasAccepted\": true")).await;
    until(async || fixture.service.lock().job("a").state == State::Pausing).await;
    fixture.write("lent.json", "Another's");
    fixture.service.lock().happen("a", Event::EndsPausing);
    let (code, output, log) = running.finish().await;
    assert!(
        code == Some(2) && log.contains("something else has written"),
        "{log}"
    );
    assert_eq!(fields(&output, &["pause"])["a"][0]["wasAccepted"], true);
    assert_eq!(fixture.read("lent.json"), "Another's");
}
