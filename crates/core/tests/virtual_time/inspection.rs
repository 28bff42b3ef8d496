//! The job's page: messages, stages and usage.

use dataflow_console_core::{Action, api::commands, cause::Importance, read::MAX_MESSAGES};
use dataflow_simulator::{Fault, Job, Message, Response};

use crate::world::*;

const PAGE: &str = "?job=demo/europe-west1/j1";

fn with_messages(count: usize) -> World {
    let job = (0..count).fold(Job::running("j1"), |job, number| {
        job.said(
            seconds(number as i64 / 3),
            "BASIC",
            &format!("Note {number}"),
        )
    });
    let mut world = World::open(service([job]), PAGE);
    world.pass(seconds(2));
    world
}

#[test]
fn messages_arrive_once_each_though_ids_repeat_and_a_refresh_reads_only_new_ones() {
    let mut world = with_messages(10_000);
    let (now, calls) = (world.service.now(), world.calls("/messages"));
    world.service.job_mut("j1").messages.push(Message {
        time: now,
        importance: "ERROR",
        text: "Fresh trouble".into(),
    });
    world.pass(seconds(10));
    world.service.job_mut("j1").messages.push(Message {
        time: now - seconds(5),
        importance: "DEBUG",
        text: "Published late".into(),
    });
    world.pass(seconds(20));

    let feed = &world.console.open_job().unwrap().feed;
    assert_eq!(
        (feed.count(), world.calls("/messages") - calls),
        (10_002, 3)
    );
    assert_eq!(
        feed.search(Importance::Warning, "", 9)
            .0
            .iter()
            .map(|line| &*line.message.text)
            .collect::<Vec<_>>(),
        ["Fresh trouble"]
    );
    assert_eq!(feed.search(Importance::Debug, " 9999 NOTE ", 9).1, 1);
}

#[test]
fn past_the_limit_the_oldest_messages_are_dropped_and_counted() {
    let world = with_messages(MAX_MESSAGES + 30);
    let feed = &world.console.open_job().unwrap().feed;
    assert_eq!((feed.count(), feed.dropped), (MAX_MESSAGES, 30));
}

#[test]
fn stages_and_usage_tell_what_a_paused_job_keeps_and_repeated_messages_fold() {
    let world = World::open(
        service([Job::paused("j1")
            .aged(minutes(70))
            .lasting("1d")
            .after_failing("a.BadException: Größe")]),
        PAGE,
    );
    let (job, open) = (world.job("j1"), world.console.open_job().unwrap());
    let stages = job.stages().value().unwrap();
    let notes: Vec<_> = stages[1..4]
        .iter()
        .map(|stage| wording::stage_progress(stage.progress, job.state()))
        .collect();
    assert_eq!(
        (notes, open.stage_name(stages[2])),
        (
            vec!["Kept", "Work in flight is redone", "Not started"],
            "EnrichWithPrices".into()
        )
    );
    let usage = job.usage().value().unwrap();
    assert_eq!(
        [usage.vcpu_hours, usage.memory_gb_hours, usage.shuffle_gb],
        [Some(16.0), Some(60.0), Some(40.0)]
    );
    let (lines, total) = open.feed.search(Importance::Basic, "GRÖSSE", 9);
    assert_eq!((lines.len(), lines[0].count, total), (1, 4, 4));
}

#[test]
fn a_stage_that_stopped_or_failed_does_not_read_running() {
    use dataflow_console_core::{State, job::StageProgress::*};
    let notes = [
        (Stopped, State::Running),
        (Failed, State::Running),
        (Running, State::Cancelling),
        (Running, State::Failed),
    ];
    assert_eq!(
        notes.map(|(stage, job)| wording::stage_progress(stage, &job)),
        ["Stopped", "Failed", "Stopped", "Stopped"]
    );
}

#[test]
fn unreadable_messages_and_metrics_say_so_and_the_actions_still_work() {
    let mut service = service([Job::paused("j1")]);
    service.fail_always("/j1/me", Fault::Reply(Response::error(403, "No")));
    let mut world = World::open(service, PAGE);
    assert!(
        world.job("j1").diagnosis().problem().is_some()
            && world.job("j1").usage().problem().is_some()
    );
    assert!(
        world
            .console
            .open_job()
            .unwrap()
            .feed
            .read
            .problem()
            .is_some()
    );
    assert_eq!(
        world.remark("j1"),
        "Its messages could not be read. Permission denied: No."
    );
    let run = world.act(Action::Resume, "j1");
    assert_eq!(world.finish(run), "1 with outcome unknown");
    assert_eq!(world.state("j1"), "Running");
}

#[test]
fn an_ended_jobs_page_is_read_once() {
    let mut world = World::open(
        service([Job::running("j1").in_state(dataflow_simulator::State::Done, hours(1))]),
        PAGE,
    );
    world.pass(minutes(1));
    let calls = world.calls("/jobs/j1");
    world.pass(minutes(5));
    assert_eq!(world.calls("/jobs/j1"), calls);
}

#[test]
fn commands_are_quoted_for_the_shell() {
    let key = "example.com:p/us-east1/$(reboot)'x".parse().unwrap();
    assert_eq!(
        commands::gcloud(Action::Pause, &key),
        r#"gcloud dataflow jobs pause '$(reboot)'"'x" --project=example.com:p --region=us-east1"#
    );
    let end = r#"-d '{"requestedState":"JOB_STATE_RUNNING"}' 'https://dataflow.googleapis.com/v1b3/projects/example.com%3Ap/locations/us-east1/jobs/%24%28reboot%29%27x'"#;
    assert!(commands::curl(Action::Resume, &key).ends_with(end));
}
