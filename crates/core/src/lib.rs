//! Every rule of the console. Replies, intents, records and the time go into a [`Console`]; requests, records,
//! reports and the next time to wake come out. Nothing here does I/O or reads a clock.
//!
//! The modules stand in floors, and each uses only those below it. Below [`console`], only plain data is public.
//!
//! | Floor | Holds |
//! |---|---|
//! | [`wording`] | Every sentence, from reports |
//! | [`console`] | The front that drivers talk to |
//! | [`alerts`] | What has been told, and what is to be |
//! | [`run`], [`list`], [`pipelines`] | Plans and runs; the list's rows; jobs gathered by pipeline |
//! | [`read`], [`search`] | What is wanted, what is in flight, and the store that it fills; the search grammar |
//! | [`api`] | Requests and replies |
//! | [`job`], [`cause`] | What is known about a job; reading an error |
//! | [`known`], [`mistake`], [`record`], [`text`], [`time`] | Not knowing, bad input, stored records and the clock |

#![warn(unreachable_pub)]

pub mod alerts;
pub mod api;
pub mod cause;
pub mod console;
pub mod job;
pub mod known;
pub mod list;
pub mod mistake;
pub mod pipelines;
pub mod read;
pub mod record;
pub mod run;
pub mod search;
mod sorting;
pub mod text;
pub mod time;
pub mod wording;

pub use console::{Console, JobReport};
pub use job::{Action, Job, JobKey, ProjectId, State};
pub use known::Known;
pub use mistake::Mistake;
pub use time::Time;
