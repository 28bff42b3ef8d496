//! One line on standard error for each update.

use std::io::Write;

use axum::http::StatusCode;
use chrono::Utc;
use dataflow_console_core::{Action, JobKey};
use serde_json::json;

/// Writes its line when dropped, so that an update is logged even if the browser or the program leaves first.
pub(crate) struct UpdateLog<'a> {
    pub user: Option<&'a str>,
    pub job: &'a JobKey,
    pub action: Action,
    pub status: Option<StatusCode>,
}

impl Drop for UpdateLog<'_> {
    fn drop(&mut self) {
        let status = self.status.as_ref().map_or("unknown", StatusCode::as_str);
        let requested = self.action.requested_state();
        let Some(user) = self.user else {
            return tracing::info!(job = %self.job, requested_state = %requested.api_name(), %status, "update");
        };
        // Google's audit log sees only the service account. Cloud Logging makes fields of a line of JSON.
        let line = json!({
            "severity": if self.status.is_some_and(|status| status.is_success()) { "NOTICE" } else { "WARNING" },
            "time": Utc::now(),
            "message": format!("{user} asked to {} {}: {status}", self.action, self.job),
            "user": user,
            "job": self.job,
            "requestedState": requested.api_name(),
            "status": status,
        });
        drop(std::io::stderr().write_all(format!("{line}\n").as_bytes()));
    }
}
