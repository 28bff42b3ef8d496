//! The exit codes of the commands that report.

use std::process::ExitCode;

/// Not everything could be read, or the command could not start.
pub(crate) const TROUBLE: u8 = 2;

pub(crate) fn code(problems: &[String], needs_attention: bool) -> ExitCode {
    if problems.is_empty() {
        ExitCode::from(u8::from(needs_attention))
    } else {
        ExitCode::from(TROUBLE)
    }
}
