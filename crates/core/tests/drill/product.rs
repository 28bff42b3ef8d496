//! The only file of the drill that uses the core. It turns what the core shows and says into [`crate::seen`].

use std::collections::BTreeMap;

use chrono::TimeDelta;
use dataflow_console_core::{
    Action, Console, JobKey, ProjectId, State,
    api::{Method, REPLY_TIMEOUT, Reply, RequestId},
    bulletin::{Bulletin, Herald, Mention},
    cause::CauseGroup,
    console::{Event, Options},
    read::{self, Connections, Coverage, Pace},
    run::Outcome,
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
    herald: Option<Herald>,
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
        let options = Options {
            is_read_only: is_watcher,
            coverage: if is_watcher {
                Coverage::PausedJobs
            } else {
                Coverage::AllJobs
            },
            pace: Pace::Foreground,
            connections,
            seed,
        };
        let mut console = Console::new(options, now);
        // The watcher keeps nothing across a restart.
        for (key, record) in records.iter().filter(|_| !is_watcher) {
            console.restore(key, record);
        }
        console.set_projects(ProjectId::parse_list(&projects.join(",")).unwrap());
        Self {
            console,
            herald: is_watcher.then(Herald::default),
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

    pub fn take_record(&mut self, key: &str, record: &str) {
        self.console.restore(key, record);
    }

    pub fn leave(&mut self) {
        self.console.leave();
    }

    pub fn set_in_view(&mut self, is_in_view: bool, now: Time) {
        self.console.set_pace(if is_in_view {
            Pace::Foreground
        } else {
            Pace::Background
        });
        if is_in_view {
            self.console.catch_up(now);
        }
    }

    pub fn row(&self, key: &str) -> Option<Row> {
        let console = &self.console;
        let job = console.store().find(&key.parse().unwrap())?;
        let runs = console.runs();
        let unsent = runs.unsent_resumes(console.store(), console.service_now());
        let mut entries = runs.all().iter().flat_map(|run| &run.entries);
        let latest = entries.find(|entry| entry.job == job.key);
        let deadline = match job.state() {
            State::Pausing => job.details().and(job.finish_by()),
            _ => job.deadline(),
        };
        let relaunch = match (job.state() == &State::Paused).then(|| console.store().relaunch(job))
        {
            Some(read::Relaunch::Probable(later)) => Relaunch::SameWorkAs(later.key.id().into()),
            Some(read::Relaunch::NotFound | read::Relaunch::OtherWork(_)) => Relaunch::NoneFound,
            _ => Relaunch::Open,
        };
        Some(Row {
            state: job.state().api_name().into(),
            since: job.phase().since,
            offers_pause: console.check(Action::Pause, job).is_ok(),
            offers_resume: console.check(Action::Resume, job).is_ok(),
            is_in_run: runs.under_way(&job.key).is_some(),
            is_shown_as_unsent: unsent.iter().any(|(_, entry)| entry.job == job.key),
            is_said_to_be_resumed: latest
                .is_some_and(|entry| entry.outcome() == Some(Outcome::Resumed)),
            deadline: deadline.map(|deadline| deadline.at),
            relaunch,
        })
    }

    /// Opens the confirmation of the first screen's blue button, and gives the jobs that it is for.
    pub fn press_blue_button(&mut self) -> Vec<String> {
        let resumable = self
            .console
            .paused()
            .filter(|job| self.console.would_resume(job));
        let mut keys: Vec<JobKey> = resumable.map(|job| job.key.clone()).collect();
        keys.sort();
        let ids = keys.iter().map(|key| key.id().into()).collect();
        if !keys.is_empty() {
            self.console.propose(Action::Resume, keys);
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
        self.console
            .propose(action, keys.iter().map(|key| key.parse().unwrap()));
    }

    /// Confirms with every default, and gives the jobs that the confirmation said it would act on.
    /// `None` while its button is disabled.
    pub fn confirm(&mut self) -> Option<Vec<String>> {
        let forecast = self.console.forecast()?;
        let ids: Vec<String> = forecast.jobs().map(|job| job.key.id().into()).collect();
        self.console.confirm(&ids.len().to_string())?;
        Some(ids)
    }

    pub fn dismiss(&mut self) {
        self.console.dismiss();
    }

    /// Sets or lifts Keep paused, and says whether the page took it. The core has no notes.
    pub fn keep_paused(&mut self, _key: &str, _is_kept: bool) -> bool {
        false
    }

    /// Call this after each poll. The page's notifications of pauses are left to the watcher.
    pub fn take_alerts(&mut self) -> Vec<Alert> {
        let mut alerts = Vec::new();
        while let Some(event) = self.console.poll_event() {
            if matches!(event, Event::ResumesUnsent(_)) {
                alerts.push(Alert::ResumesUnsent);
            }
        }
        if let Some(herald) = &mut self.herald {
            herald.observe(&self.console);
            while let Some(bulletin) = herald.next(&self.console) {
                herald.accepted(&bulletin, &self.console);
                alerts.push(alert_of(bulletin, &mut self.outages));
            }
        }
        alerts
    }
}

fn alert_of(bulletin: Bulletin, outages: &mut BTreeMap<String, Option<CauseGroup>>) -> Alert {
    let id = |mention: &Mention| mention.job.id().to_owned();
    match bulletin {
        Bulletin::PausedNow(jobs) => Alert::Paused {
            jobs: jobs
                .into_iter()
                .map(|(job, cause)| (id(&job), cause))
                .collect(),
            may_be_own: true,
        },
        Bulletin::Outage {
            group, cause, jobs, ..
        } => {
            outages.extend(jobs.iter().map(|job| (id(job), group)));
            Alert::Paused {
                jobs: jobs.iter().map(|job| (id(job), cause.clone())).collect(),
                may_be_own: true,
            }
        }
        Bulletin::DeadlineNear(urgency, jobs) => Alert::DeadlineNear {
            jobs: jobs.iter().map(id).collect(),
            within: Some(urgency.threshold()),
        },
        Bulletin::Lost(jobs) => Alert::Lost {
            jobs: jobs.iter().map(id).collect(),
        },
        Bulletin::Over { group, .. } => {
            let members = outages.extract_if(.., |_, own| *own == group);
            Alert::Over {
                jobs: members.map(|(job, _)| job).collect(),
            }
        }
        Bulletin::Blind(places) => Alert::Blind {
            projects: places
                .iter()
                .map(|place| place.project.as_str().into())
                .collect(),
        },
        Bulletin::SeeingAgain => Alert::SeeingAgain,
    }
}
