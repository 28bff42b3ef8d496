//! How jobs change: by update, by trouble, and with time.

use chrono::TimeDelta;

use crate::{Change, Message, OnPause, Shortage, Simulator, State};

const BATCH_LIFETIME: TimeDelta = TimeDelta::days(10);
pub(crate) const TIME_PENDING: TimeDelta = TimeDelta::seconds(20);
const RETENTION: TimeDelta = TimeDelta::days(30);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Becomes(State),
    /// One work item fails with this error, and is retried until it has failed four times.
    KeepsFailing(String),
    FailsOnce(String),
    RunsShort(Shortage),
    /// A job with no machines asks for them again.
    AsksAgain,
    WorkersStart,
    /// The job's work calls the host that it depends on.
    CallsDependency,
    FinishesStage,
    EndsPausing,
    IsPurged,
}

impl Simulator {
    pub fn happen(&mut self, id: &str, event: Event) {
        self.apply(self.by_id[id], event);
    }

    /// The event is dropped if the job changes state first.
    pub fn schedule(&mut self, id: &str, after: TimeDelta, event: Event) {
        self.appoint(self.by_id[id], after, event);
    }

    /// An update, as a colleague makes it. The error is the service's message.
    pub fn request(&mut self, id: &str, wanted: State) -> Result<(), String> {
        self.take_request(id, wanted, false)
    }

    pub(crate) fn take_request(
        &mut self,
        id: &str,
        wanted: State,
        by_api: bool,
    ) -> Result<(), String> {
        let index = self.by_id[id];
        let job = &mut self.jobs[index];
        let refusal = |why: &str| {
            Err(format!(
                "Job {id} cannot be moved to {}: {why}.",
                wanted.name()
            ))
        };
        let next = match (job.state, wanted) {
            (_, State::Paused) => return refusal("request JOB_STATE_PAUSING instead"),
            (state, _) if state.has_ended() => return refusal("it has already terminated"),
            (State::Pending, _) => {
                return refusal("it is not yet ready; try again in a few minutes");
            }
            (State::Pausing | State::Paused, State::Pausing)
            | (State::Running, State::Running)
            | (State::Cancelling, State::Cancelled)
            | (State::Draining, State::Drained) => return Ok(()),
            (State::Running, State::Pausing) if !job.passes_limits() => {
                return refusal("it does not support pausing");
            }
            (State::Running, State::Pausing) => State::Pausing,
            (State::Paused, State::Running) => State::Running,
            (State::Running, State::Drained) if job.is_streaming => State::Draining,
            (_, State::Cancelled) => State::Cancelling,
            (state, _) => return refusal(&format!("it is in {}", state.name())),
        };
        if !job.ignores_updates
            && job.requested != Some(wanted)
            && job.requested != Some(State::Cancelled)
        {
            job.requested = Some(wanted);
            job.last_requested = Some(wanted);
            job.pauses_itself = false;
            job.epoch += 1;
            let reaction = match self.settings.resuming_takes {
                Some(time) if next == State::Running => time,
                _ => self.settings.reaction,
            };
            self.record(
                index,
                Change::Requested {
                    state: wanted,
                    by_api,
                },
            );
            self.appoint(index, reaction, Event::Becomes(next));
        }
        Ok(())
    }

    pub(crate) fn apply(&mut self, index: usize, event: Event) {
        let is_running = self.jobs[index].state == State::Running;
        match event {
            Event::Becomes(state) => self.enter(index, state),
            Event::FailsOnce(error) if is_running => self.say(index, "ERROR", error),
            Event::KeepsFailing(error) if is_running => self.keep_failing(index, error),
            Event::RunsShort(shortage) if is_running => self.fail_for_shortage(index, shortage),
            Event::AsksAgain if is_running => self.ask_again(index),
            Event::WorkersStart if is_running => self.start_workers(index),
            Event::CallsDependency if is_running => self.call_dependency(index),
            Event::FinishesStage if is_running => self.finish_stage(index),
            Event::EndsPausing => {
                let job = &mut self.jobs[index];
                job.pause_has_failed |= job.on_pause == OnPause::Fails;
                let next = match job.on_pause {
                    OnPause::Pauses => State::Paused,
                    OnPause::Finishes => State::Done,
                    OnPause::Fails if job.pauses_itself => State::Failed,
                    OnPause::Fails => State::Running,
                };
                self.enter(index, next);
            }
            Event::IsPurged => {
                self.jobs[index].is_purged = true;
                self.sorted.remove(&self.jobs[index].project);
            }
            _ => {}
        }
    }

    pub(crate) fn enter(&mut self, index: usize, state: State) {
        let job = &mut self.jobs[index];
        let before = job.state;
        if before == State::Paused {
            job.time_paused += self.now - job.state_time;
        }
        if let Some(since) = job.workers_since.take() {
            job.time_run += self.now - since;
        }
        job.state = state;
        job.state_time = self.now;
        job.epoch += 1;
        job.is_failing = false;
        if !matches!(state, State::Pausing | State::Cancelling | State::Draining) {
            job.requested = None;
            // A job whose pause failed still has its machines.
            job.holds_machines &= state == State::Running;
        }
        if state == State::Done {
            job.stages_done = job.stages;
        }
        self.sorted.remove(&job.project);
        self.record(index, Change::Entered(state));
        match state {
            State::Running => self.begin_running(index, before),
            State::Pausing => self.tell_launcher(index),
            State::Pending if self.jobs[index].launch.is_some() => {
                self.appoint(index, TIME_PENDING, Event::Becomes(State::Running))
            }
            _ => {}
        }
        self.plan_ahead(index);
    }

    /// Notes what time alone will do to a job in its present state.
    pub(crate) fn plan_ahead(&mut self, index: usize) {
        let job = &self.jobs[index];
        let counts = self.settings.paused_time_counts_towards_ten_days;
        let lifetime = job
            .wall_time()
            .unwrap_or(BATCH_LIFETIME)
            .min(BATCH_LIFETIME);
        let life_left = job.created
            + lifetime
            + if counts {
                TimeDelta::zero()
            } else {
                job.time_paused
            }
            - self.now;
        let cancelled = Event::Becomes(State::Cancelled);
        let (after, event) = match job.state {
            State::Pausing => {
                let takes = job.pausing_takes.or(self.settings.pausing_takes);
                (
                    takes.unwrap_or(self.settings.transition),
                    Event::EndsPausing,
                )
            }
            State::Cancelling => (self.settings.transition, cancelled),
            State::Draining => (self.settings.transition, Event::Becomes(State::Drained)),
            State::Running if !job.is_streaming => (life_left, cancelled),
            State::Paused => {
                let pause_left = job.state_time
                    + job.pause_duration().unwrap_or(TimeDelta::days(7))
                    + self.settings.expiry_delay
                    - self.now;
                (
                    if counts {
                        pause_left.min(life_left)
                    } else {
                        pause_left
                    },
                    cancelled,
                )
            }
            state if state.has_ended() => (job.state_time + RETENTION - self.now, Event::IsPurged),
            _ => return,
        };
        self.appoint(index, after, event);
    }

    pub(crate) fn record(&mut self, index: usize, change: Change) {
        self.jobs[index].history.push((self.now, change));
    }

    pub(crate) fn say(&mut self, index: usize, importance: &'static str, text: String) {
        self.jobs[index].messages.push(Message {
            time: self.now,
            importance,
            text,
        });
    }
}
