//! A call to the service, and its reply.

use std::collections::HashMap;

use chrono::TimeDelta;
use serde_json::json;

use crate::Time;

#[derive(Debug, Clone, Default)]
pub struct Call {
    pub method: String,
    /// The path and the query.
    pub target: String,
    /// With names in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
    /// Set by the simulator: when the call came, and how long its reply took.
    pub time: Time,
    pub delay: Option<TimeDelta>,
}

impl Call {
    pub fn new(method: &str, target: &str, body: &str) -> Self {
        Self {
            method: method.into(),
            target: target.into(),
            body: body.into(),
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    /// How long until it is sent. `None` is never.
    pub delay: Option<TimeDelta>,
}

impl Response {
    pub fn json(status: u16, body: impl ToString) -> Self {
        let headers = vec![("content-type", "application/json; charset=UTF-8".into())];
        Self {
            status,
            headers,
            body: body.to_string(),
            delay: Some(TimeDelta::zero()),
        }
    }

    pub fn html(status: u16, body: &str) -> Self {
        Self {
            headers: vec![("content-type", "text/html".into())],
            ..Self::json(status, body)
        }
    }

    /// An error in Google's form, with the usual status word for its code.
    pub fn error(code: u16, message: &str) -> Self {
        let status = match code {
            400 => "INVALID_ARGUMENT",
            401 => "UNAUTHENTICATED",
            403 => "PERMISSION_DENIED",
            404 => "NOT_FOUND",
            429 => "RESOURCE_EXHAUSTED",
            503 => "UNAVAILABLE",
            _ => "INTERNAL",
        };
        Self::error_with_status(code, status, message)
    }

    pub(crate) fn error_with_status(code: u16, status: &str, message: &str) -> Self {
        Self::json(
            code,
            json!({"error": {"code": code, "message": message, "status": status}}),
        )
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| value.as_str())
    }
}
