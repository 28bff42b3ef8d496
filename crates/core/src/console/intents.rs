//! What a person or a command can ask for.

use super::{Conditions, Console};
use crate::{
    alerts::{Alert, Sight},
    job::{Action, Blocked, JobKey, ProjectId},
    list, pipelines,
    run::{Candidate, Choice, Chosen, Instruction, PauseClaim, Plan, RunId},
    time::Time,
};

/// What is being looked at. The paused jobs of its projects are read whatever the screen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Focus {
    pub projects: Vec<ProjectId>,
    pub screen: Screen,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Screen {
    #[default]
    None,
    Jobs(list::Query),
    Job(JobKey),
    Pipelines(pipelines::Query),
    Runs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    /// The person asked for it, so everything on screen is read again whatever the back-off.
    Asked,
    /// The network or the tab is back. A wait that the service asked for holds.
    Reconnected,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Proposal {
    Jobs(Action, Vec<JobKey>),
    /// Jobs that a search or a cause gathered, which finds only what has been read.
    Found(Action, Vec<JobKey>),
    /// Only those whose state has not changed since that time, by the service's clock.
    JobsAsOf(Action, Vec<JobKey>, Time),
    /// Resumes exactly the pauses that were asked for. A job with no claim was not paused then.
    Pauses(Vec<(JobKey, Option<PauseClaim>)>),
    /// "Resume these".
    PausesOf(RunId),
    Retry(RunId),
}

impl Console {
    pub fn look_at(&mut self, focus: Focus) {
        if self.focus == focus {
            return;
        }
        self.reader.open(if let Screen::Job(key) = &focus.screen {
            Some(key)
        } else {
            None
        });
        if !matches!(focus.screen, Screen::Jobs(_)) {
            self.reader.set_rows_in_view(Vec::new());
        }
        self.focus = focus;
        self.list_projects();
        self.is_screen_outdated = true;
        self.review_screen();
        self.review_throttle.note_news();
        self.alerts_throttle.note_news();
    }

    /// What a row shows of these jobs is read ahead of the others.
    pub fn set_rows_in_view(&mut self, jobs: Vec<JobKey>) {
        self.reader.set_rows_in_view(jobs);
    }

    /// Before a console becomes the sender, it must have restored the latest records.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.reader.pace = conditions.pace;
        self.reader.connections = conditions.connections;
        if self.runs.set_role(conditions.role) {
            self.runs_throttle.hurry();
        }
    }

    pub fn refresh(&mut self, now: Time, refresh: Refresh) {
        self.clock.advance(now);
        self.reader
            .refresh(self.clock.now(), refresh == Refresh::Asked);
    }

    /// Replaces any plan that is waiting. A job that has not been read yet is read for it.
    pub fn propose(&mut self, proposal: Proposal) {
        let all = |jobs: Vec<JobKey>, chosen: Option<Chosen>| {
            jobs.into_iter()
                .map(|job| Candidate {
                    job,
                    chosen: chosen.clone(),
                })
                .collect()
        };
        let now = self.clock.now();
        let mut plan = match proposal {
            Proposal::Jobs(action, jobs) => Plan::new(action, all(jobs, None), now),
            Proposal::JobsAsOf(action, jobs, time) => {
                Plan::new(action, all(jobs, Some(Chosen::AsOf(time))), now)
            }
            Proposal::Found(action, jobs) => {
                let mut plan = Plan::new(action, all(jobs, None), now);
                plan.may_be_incomplete = self.may_have_missed_jobs(action);
                plan
            }
            Proposal::Pauses(claims) => self.plan_for_pauses(claims),
            Proposal::PausesOf(id) => {
                let Some(run) = self.run(id) else { return };
                self.plan_for_pauses(
                    run.entries()
                        .map(|entry| (entry.key.clone(), entry.pause))
                        .collect(),
                )
            }
            Proposal::Retry(id) => {
                let Some(run) = self.run(id) else { return };
                Plan::new(run.action, run.retry_candidates(), now)
            }
        };
        plan.admit(self.reader.store(), &self.runs, self.is_read_only);
        self.plan = Some(plan);
    }

    fn may_have_missed_jobs(&self, action: Action) -> bool {
        let has_unread_cause = || self.paused().iter().any(|job| !job.diagnosis().is_known());
        self.listing.lacks_live_jobs
            || !self.freshness().has_all_paused
            || (action == Action::Resume && has_unread_cause())
    }

    fn plan_for_pauses(&self, claims: Vec<(JobKey, Option<PauseClaim>)>) -> Plan {
        let candidates = claims.iter().filter_map(|(job, claim)| {
            Some(Candidate {
                job: job.clone(),
                chosen: Some(Chosen::ByClaim((*claim)?)),
            })
        });
        let mut plan = Plan::new(Action::Resume, candidates.collect(), self.clock.now());
        for (job, _) in claims.iter().filter(|(_, claim)| claim.is_none()) {
            plan.skip(job, self.store(), Blocked::NotPausedByRun);
        }
        plan
    }

    pub fn choose(&mut self, choice: Choice) {
        if let Some(plan) = &mut self.plan {
            plan.choose(choice);
        }
    }

    pub fn dismiss(&mut self) {
        self.plan = None;
    }

    /// Uses the plan up, so a second click has nothing to confirm.
    pub fn confirm(&mut self, typed_count: &str) -> Option<RunId> {
        let report = self.plan().filter(|report| report.accepts(typed_count))?;
        let entries = report.entries(self.store());
        let is_gradual = report.is_gradual();
        self.runs_throttle.hurry();
        Some(
            self.runs
                .start(&self.plan.take()?, entries, is_gradual, self.clock.now()),
        )
    }

    /// It reaches the run wherever that is being sent.
    pub fn instruct(&mut self, run: RunId, instruction: Instruction) {
        self.runs.instruct(run, instruction);
        self.runs_throttle.hurry();
    }

    /// The alert has been delivered. The next poll brings the next one.
    pub fn mark_told(&mut self, alert: &Alert) {
        if let Some(ledger) = &mut self.ledger {
            let sight = Sight {
                store: self.reader.store(),
                runs: &self.runs,
                projects: &self.projects,
            };
            ledger.mark_told(alert, sight, self.clock.now());
        }
        self.alert = None;
        self.alerts_throttle.hurry();
    }
}
