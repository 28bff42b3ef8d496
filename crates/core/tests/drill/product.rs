//! The only file of the drill that uses the core. It turns what the core shows and says into [`crate::seen`].

use std::collections::BTreeMap;

use chrono::TimeDelta;
use dataflow_console_core::{
    Action, Console, JobKey, ProjectId, State, alerts,
    api::{Method, REPLY_TIMEOUT, Reply, RequestId},
    cause::CauseGroup,
    console::{Conditions, Focus, Options, Proposal, Refresh, Screen},
    job::Why,
    read::{self, Connections, Coverage, Pace},
    run::{self, Outcome},
    wording::Describe,
};
use dataflow_simulator::{Call, Time};

use crate::seen::{Alert, Answer, Relaunch, Role, Row, Verb};

pub type Ticket = RequestId;

pub fn reply_timeout() -> TimeDelta {
    TimeDelta::from_std(REPLY_TIMEOUT).unwrap()
}

/// One tab of the page, or the watcher. Jobs go in as `PROJECT/REGION/ID`, and come out as ids.
pub struct Program {
    console: Console,
    role: Role,
    conditions: Conditions,
    /// The outage that each job was last told of in.
    outages: BTreeMap<String, Option<CauseGroup>>,
}

impl Program {
    pub fn start(
        role: Role,
        projects: &[String],
        records: &BTreeMap<String, String>,
        seed: u64,
        now: Time,
    ) -> Self {
        let is_watcher = role == Role::Watcher;
        let connections = match role {
            Role::Watcher => Connections::MANY,
            Role::Page if seed.is_multiple_of(2) => Connections::HTTP1,
            Role::Page => Connections::READ_SOCKET,
        };
        let conditions = Conditions {
            pace: Pace::Foreground,
            connections,
            role: run::Role::Onlooker,
        };
        let options = Options {
            is_read_only: is_watcher,
            coverage: if is_watcher {
                Coverage::PausedJobsAndRelaunches
            } else {
                Coverage::AllJobs
            },
            has_alerts: true,
            conditions,
            seed,
        };
        let mut console = Console::new(options, now);
        for (key, record) in records {
            console.restore(key, Some(record));
        }
        console.look_at(Focus {
            projects: ProjectId::parse_list(&projects.join(",")).unwrap(),
            screen: Screen::None,
        });
        Self {
            console,
            role,
            conditions,
            outages: BTreeMap::new(),
        }
    }

    pub fn poll(&mut self, now: Time) -> Vec<(Ticket, Call)> {
        let requests = self.console.poll(now).into_iter();
        requests
            .map(|request| {
                let target = format!("/{}", request.call.target);
                let call = match &request.call.method {
                    Method::Get => Call::new("GET", &target, ""),
                    Method::Put(body) => Call::new("PUT", &target, body),
                };
                (request.id, call)
            })
            .collect()
    }

    pub fn wakes_at(&self) -> Time {
        self.console.poll_timeout()
    }

    pub fn receive(&mut self, now: Time, ticket: Ticket, answer: Answer) {
        let reply = match answer {
            Answer::TimedOut => Reply::TimedOut,
            Answer::Unreachable => Reply::Unreachable,
            Answer::Response(response) if response.status == 302 => Reply::Redirected,
            Answer::Response(response) => Reply::Http {
                status: response.status,
                date: response.header("date").map(String::from),
                retry_after: response.header("retry-after").map(String::from),
                body: response.body,
            },
        };
        self.console.handle(now, ticket, reply);
    }

    /// Each key with its record, or with `None` to remove it.
    pub fn take_writes(&mut self) -> Vec<(String, Option<String>)> {
        let writes = self.console.take_writes().into_iter();
        writes.map(|write| (write.key, write.value)).collect()
    }

    pub fn take_record(&mut self, key: &str, record: Option<&str>) {
        self.console.restore(key, record);
    }

    pub fn needs_sender(&self) -> bool {
        self.console.needs_sender()
    }

    pub fn is_sender(&self) -> bool {
        self.conditions.role == run::Role::Sender
    }

    pub fn set_sender(&mut self, is_sender: bool) {
        self.conditions.role = if is_sender {
            run::Role::Sender
        } else {
            run::Role::Onlooker
        };
        self.console.set_conditions(self.conditions);
    }

    pub fn set_in_view(&mut self, is_in_view: bool, now: Time) {
        self.conditions.pace = if is_in_view {
            Pace::Foreground
        } else {
            Pace::Background
        };
        self.console.set_conditions(self.conditions);
        if is_in_view {
            self.console.refresh(now, Refresh::Reconnected);
        }
    }

    pub fn row(&self, key: &str) -> Option<Row> {
        let console = &self.console;
        let job = console.job(&key.parse().unwrap()).into_value()?;
        let mut entries = console.runs().flat_map(|run| run.entries());
        let latest = entries.find(|entry| *entry.key == job.key);
        let relaunch = match job.relaunch().into_value() {
            _ if *job.state() != State::Paused => Relaunch::Open,
            Some(read::Relaunch::Probable(later)) => Relaunch::SameWorkAs(later.key.id().into()),
            Some(read::Relaunch::NotFound | read::Relaunch::OtherWork(_)) => Relaunch::NoneFound,
            _ => Relaunch::Open,
        };
        let mut statuses = console
            .runs()
            .flat_map(|run| run.entries())
            .filter(|entry| *entry.key == job.key);
        Some(Row {
            state: job.state().api_name(),
            since: job.phase().since,
            offers_pause: job.check(Action::Pause).is_ok(),
            offers_resume: job.check(Action::Resume).is_ok(),
            is_in_run: statuses.any(|entry| entry.status.outcome().is_none()),
            is_shown_as_unsent: console
                .runs()
                .flat_map(|run| run.unsent())
                .any(|entry| *entry.key == job.key),
            is_said_to_be_resumed: latest
                .is_some_and(|entry| entry.status.outcome() == Some(Outcome::Resumed)),
            deadline: job.deadline(console.now()).map(|deadline| deadline.at),
            relaunch,
        })
    }

    /// Opens the confirmation of the first screen's blue button, and gives the jobs that it is for.
    pub fn press_blue_button(&mut self) -> Vec<String> {
        let resumable = self
            .console
            .paused()
            .into_iter()
            .filter(|job| job.would_resume());
        let mut keys: Vec<JobKey> = resumable.map(|job| job.key.clone()).collect();
        keys.sort();
        let ids = keys.iter().map(|key| key.id().into()).collect();
        if !keys.is_empty() {
            self.console.propose(Proposal::Found(Action::Resume, keys));
        }
        ids
    }

    /// Opens the confirmation for these jobs.
    pub fn choose(&mut self, verb: Verb, keys: &[String]) {
        let action = match verb {
            Verb::Pause => Action::Pause,
            Verb::Resume => Action::Resume,
            Verb::Cancel => Action::Cancel,
        };
        self.console.propose(Proposal::Jobs(
            action,
            keys.iter().map(|key| key.parse().unwrap()).collect(),
        ));
    }

    /// Confirms with every default, and gives the jobs that the confirmation said it would act on.
    /// `None` while its button is disabled.
    pub fn confirm(&mut self) -> Option<Vec<String>> {
        let plan = self.console.plan()?;
        let ids: Vec<String> = plan.jobs().map(|job| job.key.id().into()).collect();
        let count = plan.count();
        self.console.confirm(&count.to_string())?;
        Some(ids)
    }

    pub fn dismiss(&mut self) {
        self.console.dismiss();
    }

    /// Sets or lifts Keep paused, and says whether the page took it. The core has no notes.
    pub fn keep_paused(&mut self, _key: &str, _is_kept: bool) -> bool {
        false
    }

    /// Call this after each poll, and if it gives one, poll again. Of the page's notifications only those of its
    /// own runs are heard: the rest is left to the watcher.
    pub fn take_alert(&mut self) -> Option<Vec<Alert>> {
        let alert = self.console.alert()?.clone();
        self.console.mark_told(&alert);
        let is_heard = self.role == Role::Watcher || matches!(alert, alerts::Alert::Unsent { .. });
        Some(if is_heard {
            alerts_of(&alert, &mut self.outages)
        } else {
            Vec::new()
        })
    }
}

fn alerts_of(
    alert: &alerts::Alert,
    outages: &mut BTreeMap<String, Option<CauseGroup>>,
) -> Vec<Alert> {
    let id = |mention: &alerts::Mention| mention.job.id().to_owned();
    let jobs = alert.jobs().iter().map(id).collect();
    let with_cause = |job: &alerts::Mention| {
        (
            id(job),
            job.why.as_ref().map(Describe::describe).unwrap_or_default(),
        )
    };
    let paused = |may_be_own| Alert::Paused {
        jobs: alert.jobs().iter().map(with_cause).collect(),
        may_be_own,
    };
    let projects = |places: &[read::Place]| {
        places
            .iter()
            .map(|place| place.project.to_string())
            .collect()
    };
    vec![match alert {
        alerts::Alert::PausedNow(_)
        | alerts::Alert::Outage { .. }
        | alerts::Alert::ManyOutages { .. } => {
            for job in alert.jobs() {
                match &job.why {
                    Some(Why::Messages(messages))
                        if messages
                            .value()
                            .is_none_or(|found| found.failure().is_some()) =>
                    {
                        let failure = messages.value().and_then(|found| found.failure());
                        outages.insert(id(job), failure.map(|failure| failure.cause.group))
                    }
                    _ => outages.remove(&id(job)),
                };
            }
            paused(true)
        }
        alerts::Alert::PausedByHand(_) => paused(false),
        alerts::Alert::DeadlineNear(urgency, _) => Alert::DeadlineNear {
            jobs,
            within: Some(urgency.threshold()),
        },
        alerts::Alert::DeadlineUnknown(_) => Alert::DeadlineNear { jobs, within: None },
        alerts::Alert::Lost(_) => Alert::Lost { jobs },
        // These claim no loss, and are not about a pause.
        alerts::Alert::Cancelled(_) | alerts::Alert::Relaunched(_) => return Vec::new(),
        alerts::Alert::Unsent { .. } => Alert::ResumesUnsent,
        alerts::Alert::Over { group, .. } => {
            let members = outages.extract_if(.., |_, own| own == group);
            Alert::Over {
                jobs: members.map(|(job, _)| job).collect(),
            }
        }
        alerts::Alert::Blind(places) => Alert::Blind {
            projects: projects(places),
        },
        alerts::Alert::Seeing { places, .. } => Alert::SeeingAgain {
            projects: projects(places),
        },
    }]
}
