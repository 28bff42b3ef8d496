//! The judge can fail a product: these play a careless one, for the promises that the core seldom breaks.

use dataflow_simulator::{Call, Job, Launch, Simulator, State};

use super::{Judge, Promise};
use crate::{
    hours, minutes,
    seen::{Alert, Role},
};

fn paused_job() -> (Simulator, Judge) {
    let mut service = Simulator::new("2027-03-26T02:00:00Z".parse().unwrap());
    service.settings.resuming_takes = Some(minutes(5));
    service.add(Job::running("j").launched(Launch::of("orders")));
    let judge = Judge::new(service.now());
    service.request("j", State::Pausing).unwrap();
    service.advance(hours(1));
    (service, judge)
}

fn resume(service: &mut Simulator, judge: &mut Judge) {
    let target = "/v1b3/projects/demo/locations/europe-west1/jobs/j";
    let call = Call::new("PUT", target, r#"{"requestedState": "JOB_STATE_RUNNING"}"#);
    if let (_, Some(receipt)) = judge.pass_on(Role::Page, call, service) {
        judge.note_receipt(Role::Page, receipt, service.now());
    }
}

fn broken(judge: &Judge) -> Vec<Promise> {
    judge.breaches.iter().map(|breach| breach.promise).collect()
}

#[test]
fn an_update_out_of_the_blue_is_unchosen_and_unread_and_a_flood_of_them_is_worse() {
    let (mut service, mut judge) = paused_job();
    resume(&mut service, &mut judge);
    assert_eq!(
        broken(&judge),
        [Promise::OnlyWhatWasChosen, Promise::FreshRead]
    );
    for _ in 0..59 {
        resume(&mut service, &mut judge);
    }
    assert_eq!(broken(&judge)[2..], [Promise::SentOnce]);
    resume(&mut service, &mut judge);
    assert_eq!(broken(&judge)[3..], [Promise::WithinQuota]);
}

#[test]
fn a_colleagues_request_must_be_heeded_only_where_it_shows() {
    for is_shown in [true, false] {
        let (mut service, mut judge) = paused_job();
        service.settings.shows_requested_state = is_shown;
        service.request("j", State::Running).unwrap();
        service.advance(minutes(1));
        resume(&mut service, &mut judge);
        assert_eq!(
            broken(&judge).contains(&Promise::NothingElsePending),
            is_shown
        );
    }
}

#[test]
fn a_job_that_is_kept_paused_must_not_be_resumed() {
    let (mut service, mut judge) = paused_job();
    judge.note_kept(Some("j"), &service);
    resume(&mut service, &mut judge);
    assert!(broken(&judge).contains(&Promise::KeptStaysPaused));
}

#[test]
fn a_long_blackout_must_be_told() {
    for is_told in [true, false] {
        let (mut service, mut judge) = paused_job();
        judge.note_blackout(Some("demo"), service.now());
        if is_told {
            judge.hear(
                &Alert::Blind {
                    projects: vec!["demo".into()],
                },
                &service,
            );
        }
        service.advance(minutes(30));
        judge.check_what_is_untold(&service);
        assert_eq!(broken(&judge).contains(&Promise::BlindnessIsTold), !is_told);
    }
}
