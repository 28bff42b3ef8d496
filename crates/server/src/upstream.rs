//! Calls to Google, with credentials added. Every command goes through here.

use std::error::Error;

use anyhow::{Result, bail};
use axum::{
    Json,
    body::{Body, to_bytes},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use dataflow_console_core::{
    ProjectId,
    api::{Call, MAX_REPLY_BYTES, Method, PROXY_STATUS, REPLY_TIMEOUT, Reply},
};
use http_body_util::LengthLimitError;
use reqwest::{Client, ClientBuilder, Url, redirect::Policy};
use serde_json::json;
use tokio::time::Instant;

use crate::{
    cli,
    credentials::{Credentials, NoToken},
};

/// Google compresses a reply only for a client with "gzip" in its name.
const USER_AGENT: &str = concat!("dataflow-console/", env!("CARGO_PKG_VERSION"), " (gzip)");
const OFFLINE: &str = "Google's sign-in service could not be reached, so check the connection";

#[derive(Debug)]
pub(crate) struct Upstream {
    client: Client,
    /// One HTTP/2 connection carries about a hundred calls, and lists would keep updates waiting for them.
    list_client: Client,
    /// In place of each service's own.
    endpoint: Option<Url>,
    credentials: Credentials,
    quota_project: Option<HeaderValue>,
}

/// For an address that [`cli::secure_url`] accepted, or with `None` for Google's own.
pub(crate) fn client_for(url: Option<&Url>) -> ClientBuilder {
    let client = Client::builder()
        .user_agent(USER_AGENT)
        .redirect(Policy::none())
        .timeout(REPLY_TIMEOUT);
    // Plain HTTP only ever goes to this machine, and a proxy from the environment would see the secret.
    if url.is_some_and(|url| url.scheme() == "http") {
        client.no_proxy().tls_certs_only([])
    } else {
        client
    }
}

impl Upstream {
    pub(crate) fn new(
        endpoint: Option<Url>,
        credentials: Credentials,
        quota_project: Option<&ProjectId>,
    ) -> Result<Self> {
        let client = || client_for(endpoint.as_ref()).build();
        let quota_project = quota_project
            .map(|project| project.as_str().parse())
            .transpose()?;
        Ok(Self {
            client: client()?,
            list_client: client()?,
            endpoint,
            credentials,
            quota_project,
        })
    }

    /// Fails at once, with the remedy, if there are no working credentials. Being offline may pass.
    pub(crate) async fn connect(service: &cli::Service) -> Result<Self> {
        let credentials = Credentials::new(service.access_token_file.clone());
        match credentials.headers().await {
            Ok(_) => {}
            Err(NoToken::Dead(error)) => bail!("{}\n\nThe cause: {error:#}", credentials.remedy()),
            Err(NoToken::Offline(error)) => tracing::warn!("{OFFLINE}: {error:#}"),
        }
        Self::new(
            service.endpoint.clone(),
            credentials,
            service.quota_project.as_ref(),
        )
    }

    /// No header of the browser's goes out, and only three come back.
    pub(crate) async fn call(&self, call: &Call) -> Response {
        // A token can run out while the computer sleeps, unknown to the library that keeps it.
        let attempts = if call.method == Method::Get { 2 } else { 1 };
        for _ in 0..attempts {
            match self.attempt(call).await {
                Ok(Some(response)) | Err(response) => return response,
                Ok(None) => {}
            }
        }
        refusal(StatusCode::UNAUTHORIZED, &self.credentials.remedy())
    }

    /// `None` if the token was refused.
    async fn attempt(&self, call: &Call) -> Result<Option<Response>, Response> {
        let mut headers = self
            .credentials
            .headers()
            .await
            .map_err(|no_token| match no_token {
                NoToken::Dead(_) => refusal(StatusCode::UNAUTHORIZED, &self.credentials.remedy()),
                NoToken::Offline(_) => {
                    google_error(StatusCode::BAD_GATEWAY, "UNAVAILABLE", OFFLINE)
                }
            })?;
        if let Some(project) = &self.quota_project {
            headers.insert("x-goog-user-project", project.clone());
        }
        let endpoint = self
            .endpoint
            .as_ref()
            .map_or(call.service.endpoint(), Url::as_str);
        let url = format!("{endpoint}{}", call.target);
        let sent = Instant::now();
        let request = match &call.method {
            Method::Put(body) => self
                .client
                .put(url)
                .header(header::CONTENT_TYPE, "application/json")
                .body(body.clone()),
            Method::Get if call.is_list() => self.list_client.get(url),
            Method::Get => self.client.get(url),
        };
        let reply = request.headers(headers).send().await.map_err(|error| {
            let code = if error.is_timeout() {
                StatusCode::GATEWAY_TIMEOUT
            } else {
                StatusCode::BAD_GATEWAY
            };
            let cause = anyhow::Error::new(error.without_url());
            google_error(
                code,
                "UNAVAILABLE",
                &format!("{endpoint} could not be reached ({})", cause.root_cause()),
            )
        })?;
        if reply.status() == StatusCode::UNAUTHORIZED {
            self.credentials.forget(sent);
            return Ok(None);
        }
        let (parts, body) = axum::http::Response::from(reply).into_parts();
        let mut response = (parts.status, Body::new(body)).into_response();
        for name in [header::CONTENT_TYPE, header::DATE, header::RETRY_AFTER] {
            response
                .headers_mut()
                .extend(parts.headers.get(&name).map(|value| (name, value.clone())));
        }
        Ok(Some(response))
    }

    pub(crate) fn has_credentials(&self) -> bool {
        !matches!(self.credentials, Credentials::None)
    }
}

/// Reads a response to its end, for the core.
pub(crate) async fn into_reply(response: Response) -> Reply {
    let (parts, body) = response.into_parts();
    let header = |name| {
        parts
            .headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .map(str::to_owned)
    };
    match to_bytes(body, MAX_REPLY_BYTES).await {
        Ok(body) => Reply::Http {
            status: parts.status.as_u16(),
            date: header(header::DATE),
            retry_after: header(header::RETRY_AFTER),
            body: String::from_utf8_lossy(&body).into(),
        },
        Err(error)
            if error
                .source()
                .is_some_and(|cause| cause.is::<LengthLimitError>()) =>
        {
            Reply::TooLarge
        }
        Err(_) => Reply::Unreachable,
    }
}

/// The proxy's own refusal, whose message the page shows as it is.
pub(crate) fn refusal(code: StatusCode, message: &str) -> Response {
    google_error(code, PROXY_STATUS, message)
}

fn google_error(code: StatusCode, status: &str, message: &str) -> Response {
    (
        code,
        Json(json!({"error": {"code": code.as_u16(), "status": status, "message": message}})),
    )
        .into_response()
}
