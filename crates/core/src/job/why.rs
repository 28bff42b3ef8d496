//! What is said of a job in a few words: why it paused or failed, or why it can't be paused.

use super::{Blocked, Job, State};
use crate::{cause::Diagnosis, known::Known, time::Time};

#[derive(Debug, Clone, PartialEq)]
pub enum Why {
    Messages(Known<Diagnosis>),
    /// This console asked for the pause at that time.
    PausedHere(Time),
    Pausing,
    CannotPause(Known<Blocked>),
}

impl Job {
    /// `None` unless it is paused, pausing or failed.
    pub(crate) fn why_stopped(&self) -> Option<Why> {
        let messages = || Why::Messages(self.diagnosis().clone());
        match (self.state(), self.paused_here()) {
            (State::Paused | State::Pausing | State::Failed, _) if self.cause().is_some() => {
                Some(messages())
            }
            (State::Paused, Some(time)) => Some(Why::PausedHere(time)),
            (State::Paused | State::Failed, _) => Some(messages()),
            (State::Pausing, _) => Some(Why::Pausing),
            _ => None,
        }
    }
}
