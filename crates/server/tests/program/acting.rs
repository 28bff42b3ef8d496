//! `dataflow-console pause` and `resume`.

use chrono::TimeDelta;
use dataflow_simulator::{Event, Fault, Job, OnResume, Response, Shortage, State, traces};
use serde_json::json;

use crate::fixture::*;

#[tokio::test]
async fn jobs_are_named_in_any_form_and_the_plan_says_what_is_skipped_and_why() {
    let fixture = Fixture::new([
        Job::running("a"),
        Job::running("b"),
        Job::running("c").named("c\u{1b}[31m"),
        Job::paused("d"),
        Job::running("other"),
    ])
    .await;
    let named = "a demo/europe-west1/b, <https://console.cloud.google.com/dataflow/jobs/europe-west1/c?project=demo> d a";
    let (code, output, plan) = fixture
        .run(&format!("pause {SERVICE} --project demo --yes {named}"))
        .await;
    assert_eq!(
        (code, updated(&fixture)),
        (Some(0), vec!["a".into(), "b".into(), "c".into()]),
        "{plan}"
    );
    for words in [
        "Pause 3 jobs:",
        "16 vCPUs",
        "1 job skipped: its state is Paused.\n  job-d",
        "job-a: Paused.",
    ] {
        assert!(plan.contains(words), "{plan}");
    }
    assert!(output.ends_with("3 paused, 1 skipped.\n") && !(output + &plan).contains('\u{1b}'));
}

#[tokio::test]
async fn nothing_is_sent_without_a_whole_selection_and_consent() {
    let fixture = Fixture::new([
        Job::running("j1").labelled("team", "a"),
        Job::running("shut"),
    ])
    .await;
    fixture
        .service
        .lock()
        .fail_always("projects/secret", Fault::Reply(Response::error(403, "No")));
    fixture
        .service
        .lock()
        .fail_always("/jobs/shut", Fault::Reply(Response::error(403, "No")));
    let cases = [
        ("--project demo --yes", 2, "No job is chosen"),
        ("--project demo --yes --search=", 2, "The search is empty"),
        (
            "--project demo --yes --search label:",
            2,
            "The search is empty",
        ),
        (
            "--project demo --yes --search=j1\tlabel:",
            2,
            "no value after label:",
        ),
        (
            "--project demo --yes --search state:sleepy",
            2,
            "is not a state",
        ),
        (
            "--project demo,secret --yes --search j1",
            2,
            "could not be read in full. Unfinished: secret",
        ),
        (
            "--project demo --yes --search label:team=a",
            2,
            "of 1 job could not be read",
        ),
        (
            "--project demo --yes job-j1",
            2,
            "is a name, which jobs can share. Use --search, or give the job in full: demo/",
        ),
        (
            "--dry-run <https://c.example/?linked=1#jobs=demo/europe-west1/j1>",
            0,
            "Pause job:",
        ),
        (
            "--yes https://c.example/?linked=3#jobs=demo/europe-west1/j1,demo/europe-west1/shut",
            2,
            "link",
        ),
        (
            "--yes --as-of tonight demo/europe-west1/j1",
            2,
            "expected a time with its zone",
        ),
        ("--yes j1", 2, "does not say its project"),
        ("--project demo j1", 2, "Pass --yes"),
        ("--project demo --dry-run --yes j1", 0, "Pause job:"),
        (
            "--project demo --yes --search region:mars",
            0,
            "no job matches",
        ),
    ];
    for (flags, expected, words) in cases {
        let (code, output, error) = fixture.run(&format!("pause {SERVICE} {flags}")).await;
        assert!(
            code == Some(expected) && output.is_empty() && error.contains(words),
            "{flags}: {code:?} {error}"
        );
    }
    assert_eq!(updated(&fixture), [""; 0]);
}

#[tokio::test]
async fn of_named_jobs_the_readable_ones_are_acted_on_and_one_that_cannot_pause_is_a_shortfall() {
    let fixture = Fixture::new([
        Job::running("a"),
        Job::running("b"),
        Job::running("plain").with_options(&[]),
    ])
    .await;
    let (code, _, error) = fixture
        .run(&format!(
            "pause {SERVICE} --project demo --yes a demo/us-east1/gone unlisted"
        ))
        .await;
    assert!(
        code == Some(2)
            && error.contains("demo/us-east1/gone could not be read")
            && error.contains("id unlisted"),
        "{error}"
    );
    assert_eq!(
        fixture
            .run(&format!(
                "pause {SERVICE} --project demo --region europe-west1 --yes b plain"
            ))
            .await
            .0,
        Some(1)
    );
    assert_eq!(updated(&fixture), ["a", "b"]);
}

#[tokio::test]
async fn several_jobs_that_are_skipped_alike_share_one_line() {
    let fixture =
        Fixture::new(["a", "b"].map(|id| Job::running(id).with(|job| job.uses_shuffle = false)))
            .await;
    let (_, _, plan) = fixture
        .run(&format!("pause {SERVICE} --project demo --dry-run a b"))
        .await;
    assert!(
        plan.contains("2 jobs skipped, each for the same reason: no Dataflow Shuffle."),
        "{plan}"
    );
}

#[tokio::test]
async fn only_the_cause_qualifier_matches_a_cause_and_a_relaunch_is_left_out_unless_it_is_asked_for()
 {
    let hit = |job: Job| job.after_failing(&traces::java_refused("pricing-db", 1));
    let retry = Job::running("retry")
        .named("orders-90d2f4e1")
        .aged(TimeDelta::minutes(5));
    let fixture = Fixture::new([
        hit(Job::paused("a")),
        hit(Job::paused("first").named("orders-5c1e77ab")),
        retry,
        Job::paused("other"),
    ])
    .await;
    let resume = async |flags: &str| {
        fixture
            .run(&format!(
                "resume {SERVICE} --project demo --yes --json {flags}"
            ))
            .await
    };
    assert_eq!(outcomes(&resume("--search pricing-db").await.1), json!({}));

    let (code, output, plan) = resume("--search cause:pricing-db").await;
    assert_eq!(
        (code, outcomes(&output)),
        (
            Some(1),
            json!({"a": ["resumed", true], "first": ["left out", false]})
        )
    );
    assert!(plan.contains("--include-relaunched puts it back"), "{plan}");
    assert_eq!(resume("first --include-relaunched").await.0, Some(0));
    assert_eq!(updated(&fixture), ["a", "first"]);
}

#[tokio::test]
async fn by_default_one_job_goes_first_and_its_failure_holds_back_the_rest() {
    let short = |id: &str, vcpus| {
        Job::paused(id).with(|job| {
            job.vcpus = vcpus;
            job.on_resume = OnResume::RunsShort(Shortage::InsufficientQuota);
        })
    };
    let fixture = Fixture::new([short("large", 64), short("small", 2)]).await;
    let (code, output, log) = fixture
        .run(&format!(
            "resume {SERVICE} --project demo --yes --json large small"
        ))
        .await;
    assert_eq!(
        (code, outcomes(&output)),
        (
            Some(1),
            json!({"large": ["held back", false], "small": ["failed", true]})
        )
    );
    assert!(log.contains("insufficient quota"), "{log}");

    let fixture = Fixture::new([Job::paused("a"), Job::paused("b")]).await;
    assert_eq!(
        fixture
            .run(&format!(
                "resume {SERVICE} --project demo --yes --one-first 1s a b"
            ))
            .await
            .0,
        Some(0)
    );
}

#[tokio::test]
async fn ctrl_c_stops_sending_and_says_what_was_and_was_not_sent() {
    let fixture = Fixture::new([
        Job::paused("large"),
        Job::paused("small").with(|job| job.vcpus = 1),
    ])
    .await;
    let running = Running::start(fixture.command(&format!(
        "resume {SERVICE} --project demo --yes --json large small"
    )));
    until(async || fixture.service.lock().job("small").state == State::Running).await;
    let (code, output, _) = running.stop("INT").await;
    assert_eq!(
        (
            code,
            &outcomes(&output)["large"],
            &outcomes(&output)["small"][1]
        ),
        (Some(1), &json!(["not sent", false]), &json!(true))
    );
}

#[tokio::test]
async fn a_run_that_logs_to_a_file_outlives_its_terminal() {
    let fixture = Fixture::new([
        Job::paused("large"),
        Job::paused("small").with(|job| job.vcpus = 1),
    ])
    .await;
    let words = format!("resume {SERVICE} --project demo --yes --one-first 2s large small");
    let running = Running::start(fixture.command(&words));
    until(async || fixture.service.lock().job("small").state == State::Running).await;
    assert_eq!(
        (running.stop("HUP").await.0, updated(&fixture).len()),
        (Some(0), 2)
    );
}

#[tokio::test]
async fn resume_from_brings_back_exactly_the_pauses_in_the_file_and_refuses_a_damaged_one() {
    let low = |id: &str| Job::running(id).labelled("priority", "low");
    let fixture = Fixture::new([
        low("a"),
        low("again"),
        Job::paused("earlier").labelled("priority", "low"),
        Job::running("high"),
    ])
    .await;
    let (code, lent, _) = fixture
        .run(&format!(
            "pause {SERVICE} --project demo --yes --json --search label:priority=low"
        ))
        .await;
    assert_eq!(code, Some(0));
    let (_, lent_again, _) = fixture
        .run(&format!(
            "pause {SERVICE} --project demo --yes --json --search label:priority=low"
        ))
        .await;
    fixture.service.lock().calls.clear();
    fixture
        .service
        .lock()
        .happen("again", Event::Becomes(State::Paused));

    let resume = async |text: &str| {
        fixture.write("lent.json", text);
        fixture
            .run(&format!("resume {SERVICE} --from lent.json --yes"))
            .await
    };
    let damaged = [
        (String::new(), "it is empty"),
        (lent[..lent.len() / 2].into(), "EOF while parsing"),
        (
            lent.replace("\"version\": 1", "\"version\": 2"),
            "format version 2",
        ),
        (
            lent.replace("\"pause\": {", "\"paws\": {"),
            "missing field `pause`",
        ),
        (lent_again, "paused none of its jobs"),
        (
            lent.replace("\"dryRun\": false", "\"dryRun\": true"),
            "dry run",
        ),
    ];
    for (text, words) in damaged {
        let (code, _, error) = resume(&text).await;
        assert!(code == Some(2) && error.contains(words), "{error}");
    }
    fixture.write("lent.json", &lent);
    let (code, _, error) = fixture
        .run(&format!(
            "resume {SERVICE} --from lent.json --yes --project other"
        ))
        .await;
    assert!(
        code == Some(2) && error.contains("/a is left alone") && updated(&fixture).is_empty(),
        "{error}"
    );
    let (code, _, plan) = resume(&format!("\u{feff}{}", lent.replace('\n', "\r\n"))).await;
    assert_eq!(
        (code, updated(&fixture)),
        (Some(0), vec!["a".into()]),
        "{plan}"
    );
    assert_eq!(
        (resume(&lent).await.0, updated(&fixture).len()),
        (Some(0), 1)
    );
}
