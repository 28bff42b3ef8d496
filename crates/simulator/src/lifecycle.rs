//! How jobs change: by update, by trouble, and with time.

use chrono::TimeDelta;

use crate::{Message, OnPause, OnResume, Shortage, Simulator, State, Time, traces};

const BATCH_LIFETIME: TimeDelta = TimeDelta::days(10);
/// The service cancels a job within the hour after its pause runs out.
const EXPIRY_DELAY: TimeDelta = TimeDelta::minutes(50);
const RETENTION: TimeDelta = TimeDelta::days(30);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Becomes(State),
    /// One work item fails with this error, and is retried until it has failed four times.
    KeepsFailing(String),
    FailsOnce(String),
    RunsShort(Shortage),
    FinishesStage,
    EndsPausing,
    IsPurged,
}

#[derive(Debug)]
pub(crate) struct Appointment {
    job: usize,
    epoch: u32,
    event: Event,
}

impl Simulator {
    pub fn advance_to(&mut self, time: Time) {
        while let Some(entry) = self
            .agenda
            .first_entry()
            .filter(|entry| entry.key().0 <= time)
        {
            let ((due, _), appointment) = entry.remove_entry();
            self.now = self.now.max(due);
            if self.jobs[appointment.job].epoch == appointment.epoch {
                self.apply(appointment.job, appointment.event);
            }
        }
        self.now = self.now.max(time);
    }

    pub fn advance(&mut self, by: TimeDelta) {
        self.advance_to(self.now + by);
    }

    pub fn happen(&mut self, id: &str, event: Event) {
        self.apply(self.by_id[id], event);
    }

    /// The event is dropped if the job changes state first.
    pub fn schedule(&mut self, id: &str, after: TimeDelta, event: Event) {
        self.appoint(self.by_id[id], after, event);
    }

    fn appoint(&mut self, job: usize, after: TimeDelta, event: Event) {
        self.appointments_made += 1;
        self.agenda.insert(
            (self.now + after, self.appointments_made),
            Appointment {
                job,
                epoch: self.jobs[job].epoch,
                event,
            },
        );
    }

    /// An update, as the API or another user makes it. The error is the service's message.
    pub fn request(&mut self, id: &str, wanted: State) -> Result<(), String> {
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
            (job.requested, job.pauses_itself) = (Some(wanted), false);
            job.epoch += 1;
            self.appoint(index, self.settings.reaction, Event::Becomes(next));
        }
        Ok(())
    }

    fn apply(&mut self, index: usize, event: Event) {
        let is_running = self.jobs[index].state == State::Running;
        match event {
            Event::Becomes(state) => self.enter(index, state),
            Event::FailsOnce(error) if is_running => self.say(index, "ERROR", error),
            Event::KeepsFailing(error) if is_running => self.fail_work_item(index, error),
            Event::RunsShort(shortage) if is_running => {
                self.say(
                    index,
                    "ERROR",
                    traces::shortage(shortage, &self.jobs[index].region),
                );
                self.say(index, "ERROR", "Workflow failed.".into());
                self.enter(index, State::Failed);
            }
            Event::FinishesStage if is_running => {
                let job = &mut self.jobs[index];
                job.stages_done += 1;
                let (text, is_last) = (
                    format!("Finished operation F{}", job.stages_done),
                    job.stages_done >= job.stages,
                );
                self.say(index, "BASIC", text);
                if is_last {
                    self.enter(index, State::Done);
                }
            }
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

    fn fail_work_item(&mut self, index: usize, error: String) {
        self.say(index, "ERROR", error.clone());
        let job = &mut self.jobs[index];
        job.failures += 1;
        if job.failures < 4 {
            return self.appoint(
                index,
                self.settings.transition / 4,
                Event::KeepsFailing(error),
            );
        }
        job.pauses_itself = true;
        let next = if job.passes_limits() {
            State::Pausing
        } else {
            State::Failed
        };
        if next == State::Failed || self.settings.summarises_pauses {
            self.say(index, "ERROR", traces::FOURTH_FAILURE.into());
        }
        self.enter(index, next);
    }

    fn enter(&mut self, index: usize, state: State) {
        let job = &mut self.jobs[index];
        let (before, stay) = (job.state, self.now - job.state_time);
        match before {
            State::Running => job.time_run += stay,
            State::Paused => job.time_paused += stay,
            _ => {}
        }
        (job.state, job.state_time) = (state, self.now);
        job.epoch += 1;
        if !matches!(state, State::Pausing | State::Cancelling | State::Draining) {
            job.requested = None;
        }
        if state == State::Done {
            job.stages_done = job.stages;
        }
        self.sorted.remove(&job.project);
        if (before, state) == (State::Paused, State::Running) {
            job.failures = 0;
            let job = &self.jobs[index];
            let trouble = match job.on_resume.clone() {
                _ if self.has_lost_its_files(job) => Some(Event::KeepsFailing(format!(
                    "java.io.FileNotFoundException: gs://{}/staging/pipeline.jar",
                    job.bucket()
                ))),
                OnResume::Runs => None,
                OnResume::RunsShort(shortage) => Some(Event::RunsShort(shortage)),
                OnResume::Hits(error) => Some(Event::KeepsFailing(error)),
            };
            self.say(
                index,
                "BASIC",
                traces::starting_workers(&self.jobs[index].region),
            );
            trouble
                .into_iter()
                .for_each(|event| self.appoint(index, self.settings.transition, event));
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
            State::Pausing => (self.settings.transition, Event::EndsPausing),
            State::Cancelling => (self.settings.transition, cancelled),
            State::Draining => (self.settings.transition, Event::Becomes(State::Drained)),
            State::Running if !job.is_streaming => (life_left, cancelled),
            State::Paused => {
                let pause_left = job.state_time
                    + job.pause_duration().unwrap_or(TimeDelta::days(7))
                    + EXPIRY_DELAY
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

    fn say(&mut self, index: usize, importance: &'static str, text: String) {
        self.jobs[index].messages.push(Message {
            time: self.now,
            importance,
            text,
        });
    }
}
