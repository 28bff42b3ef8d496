//! The passing of time, and what happens around the jobs meanwhile.

use chrono::TimeDelta;

use crate::{Event, Job, Pool, Simulator, State, Time};

#[derive(Debug, Clone)]
pub enum Happening {
    HostGoesDown(String),
    HostComesBack(String),
    /// With `None` the pool has room for all again.
    RoomChanges(Pool, Option<usize>),
    Launch(Box<Job>),
    /// A colleague asks for this state at the service. A refusal is the end of it.
    ColleagueAsks(String, State),
}

#[derive(Debug)]
pub(crate) enum Appointment {
    /// It is void if the job's epoch has changed.
    ForJob {
        job: usize,
        epoch: u32,
        event: Event,
    },
    ForWorld(Happening),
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
            match appointment {
                Appointment::ForJob { job, epoch, event } if self.jobs[job].epoch == epoch => {
                    self.apply(job, event)
                }
                Appointment::ForJob { .. } => {}
                Appointment::ForWorld(happening) => self.bring_about(happening),
            }
        }
        self.now = self.now.max(time);
    }

    pub fn advance(&mut self, by: TimeDelta) {
        self.advance_to(self.now + by);
    }

    pub fn plan(&mut self, after: TimeDelta, happening: Happening) {
        self.put_on_agenda(after, Appointment::ForWorld(happening));
    }

    pub fn bring_about(&mut self, happening: Happening) {
        match happening {
            Happening::HostGoesDown(host) => self.take_down(host),
            Happening::HostComesBack(host) => {
                self.hosts_down.remove(&host);
            }
            Happening::RoomChanges(pool, Some(jobs)) => self.set_room(pool, jobs),
            Happening::RoomChanges(pool, None) => {
                self.room.remove(&pool);
            }
            Happening::Launch(job) => self.launch(*job),
            Happening::ColleagueAsks(id, state) => {
                let _ = self.request(&id, state);
            }
        }
    }

    pub(crate) fn appoint(&mut self, job: usize, after: TimeDelta, event: Event) {
        let epoch = self.jobs[job].epoch;
        self.put_on_agenda(after, Appointment::ForJob { job, epoch, event });
    }

    fn put_on_agenda(&mut self, after: TimeDelta, appointment: Appointment) {
        self.appointments_made += 1;
        self.agenda
            .insert((self.now + after, self.appointments_made), appointment);
    }
}
