//! Every sentence that the page and the commands share. Records and reports hold reasons, and only this floor
//! puts them into English.

mod alert;
mod deadline;
mod job;
mod list;
mod phrases;
mod plan;
mod problem;
mod run;
mod spreadsheet;

pub use alert::{Disclosure, Notification, chat_message, link_to_jobs, notification};
pub use deadline::{bound_explanation, bound_note, file_caveats, next_loss, situation_lead};
pub use job::{
    button_label, consequences, gap_explanation, holdings, limit_remedy, relaunch_check,
    stage_progress, state_age, unread,
};
pub use list::{gaps, looked_at, runs_in_words};
pub use phrases::*;
pub use plan::{
    being_read, confirm_label, doubts, effects, figure, if_tab_closes, jobs_heading,
    left_out_heading, plan_command, plan_title, refusal, warnings,
};
pub use problem::{explain, explain_for_job};
pub use run::{delay_reason, run_tally, run_title, unsent};
pub use spreadsheet::pipelines_csv;

/// A word or two, for a heading, a tag or a count.
pub trait Label {
    fn label(&self) -> &str;
}

/// A clause or a sentence.
pub trait Describe {
    fn describe(&self) -> String;
}
