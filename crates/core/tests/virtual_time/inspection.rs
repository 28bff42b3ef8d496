//! The job's page: messages, stages, usage and timeline.

use dataflow_console_core::{
    Action, State, commands,
    console::Part,
    inspect::{self, Event, Importance, MAX_MESSAGES, StageProgress::*},
};
use dataflow_simulator::{Fault, Job, Message, Response};

use crate::world::*;

const PAGE: &str = "?job=demo/europe-west1/j1";

fn with_messages(count: usize) -> World {
    let job = (0..count).fold(Job::running("j1"), |job, number| {
        job.said(seconds(number as i64 / 3), "BASIC", &format!("Note {number}"))
    });
    let mut world = World::open(service([job]), PAGE);
    world.pass(seconds(2));
    world
}

#[test]
fn messages_arrive_once_each_though_ids_repeat_and_a_refresh_reads_only_new_ones() {
    let mut world = with_messages(10_000);
    let (now, calls) = (world.service.now(), world.calls("/messages"));
    world.service.job_mut("j1").messages.push(Message { time: now, importance: "ERROR", text: "Fresh trouble".into() });
    world.pass(seconds(10));
    world.service.job_mut("j1").messages.push(Message {
        time: now - seconds(5),
        importance: "DEBUG",
        text: "Published late".into(),
    });
    world.pass(seconds(20));

    let feed = &world.console.inspection().unwrap().feed;
    assert_eq!((feed.messages().len(), world.calls("/messages") - calls), (10_002, 3));
    assert_eq!(
        feed.search(Importance::Warning, "").map(|message| &*message.text).collect::<Vec<_>>(),
        ["Fresh trouble"]
    );
    assert_eq!(feed.search(Importance::Debug, " 9999 NOTE ").count(), 1);
}

#[test]
fn past_the_limit_the_oldest_messages_are_dropped_and_counted() {
    let world = with_messages(MAX_MESSAGES + 30);
    let feed = &world.console.inspection().unwrap().feed;
    assert_eq!((feed.messages().len(), feed.dropped), (MAX_MESSAGES, 30));
}

#[test]
fn stages_usage_and_timeline_tell_what_a_paused_job_keeps() {
    let world =
        World::open(service([Job::paused("j1").aged(minutes(70)).lasting("1d").after_failing("a.BadException")]), PAGE);
    let (job, inspection) = (world.job("j1"), world.console.inspection().unwrap());
    let stages = inspection.stages().unwrap();
    assert_eq!(
        stages.iter().map(|stage| stage.progress).collect::<Vec<_>>(),
        [Done, Done, Started, NotStarted, NotStarted, NotStarted]
    );
    assert_eq!((stages[2].name.as_str(), stages[2].steps.as_str()), ("F3", "EnrichWithPrices"));
    assert_eq!(job.usage().unwrap().totals().map(|(_, amount)| amount), ["16.0", "60.0", "40.0"]);

    let events: Vec<_> = inspect::timeline(job, &inspection.feed, world.console.service_now())
        .into_iter()
        .map(|(_, event)| event)
        .collect();
    assert_eq!(
        events,
        [
            Event::Started,
            Event::Errors { count: 5, length: minutes(4) },
            Event::Became(State::Paused),
            Event::Now,
            Event::Deadline
        ]
    );
}

#[test]
fn unreadable_messages_and_metrics_say_so_and_the_actions_still_work() {
    let mut service = service([Job::paused("j1")]);
    service.fail_always("/j1/me", Fault::Reply(Response::error(403, "No")));
    let mut world = World::open(service, PAGE);
    for part in [Part::Cause, Part::Messages, Part::Usage] {
        assert!(world.console.problem(part, &world.key("j1")).is_some());
    }
    assert_eq!(world.remark("j1"), "Its messages could not be read. Permission denied: No.");
    let run = world.act(Action::Resume, "j1");
    assert_eq!(world.finish(run), "1 resumed");
}

#[test]
fn an_ended_jobs_page_is_read_once() {
    let mut world =
        World::open(service([Job::running("j1").in_state(dataflow_simulator::State::Done, hours(1))]), PAGE);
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
        r"gcloud dataflow jobs pause '$(reboot)'\''x' --project=example.com:p --region=us-east1"
    );
    let end = r#"-d '{"requestedState":"JOB_STATE_RUNNING"}' 'https://dataflow.googleapis.com/v1b3/projects/example.com%3Ap/locations/us-east1/jobs/%24%28reboot%29%27x'"#;
    assert!(commands::curl(Action::Resume, &key).ends_with(end));
}
