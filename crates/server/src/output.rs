//! Standard output and standard error. Either may be closed or full, and `println!` would then panic.

use std::io::{self, Write};

use dataflow_console_core::text::plain;

/// One line on standard error, if that can be written.
pub(crate) fn log(line: &str) {
    drop(io::stderr().write_all(format!("{}\n", plain(line)).as_bytes()));
}

pub(crate) fn log_problems(problems: &[String]) {
    for problem in problems {
        log(&format!("error: {problem}"));
    }
}

/// A server goes on even if nobody reads where it listens.
pub(crate) fn address(url: &str) {
    drop(writeln!(io::stdout(), "{url}"));
}

/// Lines for a person. A reader that has seen enough, as `head` has, is no error.
pub(crate) fn lines(lines: &[String]) -> io::Result<()> {
    let text: String = lines.iter().map(|line| plain(line) + "\n").collect();
    match result(&text) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub(crate) fn result(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}
