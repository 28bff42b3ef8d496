//! Every rule of the console. Replies, user intents and the time go into a [`Console`]; requests and
//! state come out. Nothing here does I/O or reads a clock.

pub mod action;
pub mod api;
pub mod cause;
pub mod commands;
pub mod config;
pub mod console;
pub mod inspect;
pub mod job;
mod json;
pub mod links;
pub mod list;
pub mod memory;
pub mod run;
pub mod sync;
pub mod text;
pub mod time;

pub use action::Action;
pub use console::Console;
pub use job::{Job, JobKey, ProjectId, State};
pub use time::Time;
