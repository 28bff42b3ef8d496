//! The signals that end a command.

use anyhow::Result;

/// What SIGHUP does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HangUp {
    Stops,
    /// A command that logs elsewhere, as under `nohup`, outlives its terminal.
    StopsOnTerminal,
}

/// Listens from the moment of the call, so that a signal right after an address is printed is not missed.
#[cfg(unix)]
pub(crate) fn stop_signal(on_hang_up: HangUp) -> Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    let hang_up_stops = on_hang_up == HangUp::Stops || std::io::stderr().is_terminal();
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hang_up.recv(), if hang_up_stops => {}
        }
    })
}

#[cfg(not(unix))]
pub(crate) fn stop_signal(_: HangUp) -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
