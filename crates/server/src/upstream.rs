//! Calls to Dataflow, with credentials added. Both `serve` and `check` go through here.

use anyhow::{Context, Result};
use axum::{
    Json,
    body::Body,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use dataflow_console_core::{ProjectId, api::REPLY_TIMEOUT};
use reqwest::{Client, Url, redirect::Policy};
use serde_json::json;

use crate::{cli, credentials::Credentials};

/// Google compresses a reply only for a client with "gzip" in its name.
const USER_AGENT: &str = concat!("dataflow-console/", env!("CARGO_PKG_VERSION"), " (gzip)");

#[derive(Debug)]
pub struct Upstream {
    client: Client,
    endpoint: Url,
    credentials: Credentials,
    quota_project: Option<HeaderValue>,
}

impl Upstream {
    pub fn new(endpoint: Url, credentials: Credentials, quota_project: Option<&ProjectId>) -> Result<Self> {
        let client = Client::builder().user_agent(USER_AGENT).redirect(Policy::none()).timeout(REPLY_TIMEOUT);
        // Plain HTTP only ever goes to this machine, and a proxy from the environment would see the token.
        let client = if endpoint.scheme() == "http" { client.no_proxy().tls_certs_only([]) } else { client };
        let quota_project = quota_project.map(|project| project.as_str().parse()).transpose()?;
        Ok(Self { client: client.build()?, endpoint, credentials, quota_project })
    }

    /// Fails at once, with the remedy, if there are no working credentials.
    pub async fn connect(service: &cli::Service) -> Result<Self> {
        let credentials = Credentials::new(service.access_token_file.clone());
        credentials.headers().await.with_context(|| format!("{}\n\nThe cause", credentials.remedy()))?;
        Self::new(service.endpoint.clone(), credentials, service.quota_project.as_ref())
    }

    /// A PUT if there is a body, or else a GET. No header of the browser's goes out, and only three come back.
    pub async fn call(&self, target: &str, body: Option<String>) -> Response {
        let mut headers = match self.credentials.headers().await {
            Ok(headers) => headers,
            Err(error) => {
                tracing::warn!("no credentials: {error:#}");
                return self.credentials_failed();
            }
        };
        if let Some(project) = &self.quota_project {
            headers.insert("x-goog-user-project", project.clone());
        }
        let url = format!("{}{target}", self.endpoint);
        let request = match body {
            Some(body) => self.client.put(url).header(header::CONTENT_TYPE, "application/json").body(body),
            None => self.client.get(url),
        };
        match request.headers(headers).send().await {
            Ok(reply) if reply.status() == StatusCode::UNAUTHORIZED => {
                self.credentials.forget();
                self.credentials_failed()
            }
            Ok(reply) => {
                let (parts, body) = axum::http::Response::from(reply).into_parts();
                let mut response = (parts.status, Body::new(body)).into_response();
                for name in [header::CONTENT_TYPE, header::DATE, header::RETRY_AFTER] {
                    response.headers_mut().extend(parts.headers.get(&name).map(|value| (name, value.clone())));
                }
                response
            }
            Err(error) => {
                let code = if error.is_timeout() { StatusCode::GATEWAY_TIMEOUT } else { StatusCode::BAD_GATEWAY };
                let cause = anyhow::Error::new(error.without_url());
                google_error(
                    code,
                    "UNAVAILABLE",
                    &format!("{} could not be reached ({})", self.endpoint, cause.root_cause()),
                )
            }
        }
    }

    pub fn has_credentials(&self) -> bool {
        !matches!(self.credentials, Credentials::None)
    }

    fn credentials_failed(&self) -> Response {
        refusal(StatusCode::UNAUTHORIZED, &self.credentials.remedy())
    }
}

/// The proxy's own refusal, whose message the page shows as it is.
pub fn refusal(code: StatusCode, message: &str) -> Response {
    google_error(code, "CONSOLE_PROXY", message)
}

fn google_error(code: StatusCode, status: &str, message: &str) -> Response {
    (code, Json(json!({"error": {"code": code.as_u16(), "status": status, "message": message}}))).into_response()
}
