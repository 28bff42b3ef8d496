//! The checks that a request passes on its way to a route, and the headers that every response gets.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{app::App, guard, proxy::Caller};
use crate::upstream::refusal;

const SECURITY_HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// Behind IAP the host may have any name, as the assertion shows whom a request was meant for.
pub(crate) async fn require_own_host(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Response {
    if app.iap().is_none() && !guard::is_own_host(request.headers(), app.address.ip()) {
        return refusal(
            StatusCode::FORBIDDEN,
            "This host name is not the console's. Use the address that it printed.",
        );
    }
    next.run(request).await
}

/// Adds the [`Caller`]. Behind IAP, a request that shows none goes no further.
pub(crate) async fn identify(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut caller = Caller {
        user: None,
        read_only: None,
    };
    if let Some(iap) = app.iap() {
        let user = match iap.identify(request.headers()).await {
            Ok(user) => user,
            Err(refusal) => return refusal.into_response(),
        };
        if !iap.is_operator(&user) {
            caller.read_only = Some("Only this console's operators may change a job.");
        }
        caller.user = Some(user);
    }
    if app.config.read_only {
        caller.read_only = Some("This console is read-only.");
    }
    request.extensions_mut().insert(caller);
    next.run(request).await
}

/// The request comes from the console's own page, in a browser that has been let in.
pub(crate) async fn require_own_page(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Response {
    let scheme = if app.iap().is_some() {
        "https://"
    } else {
        "http://"
    };
    if !guard::is_own_origin(request.headers(), scheme) {
        return foreign_page();
    }
    if app
        .launch()
        .is_some_and(|launch| !launch.admits(request.headers()))
    {
        return refusal(
            StatusCode::UNAUTHORIZED,
            "This browser has not been let in. Open the address that dataflow-console printed when it last started.",
        );
    }
    next.run(request).await
}

/// A WebSocket is not held to the same-origin policy, so its handshake must name the origin.
pub(crate) async fn require_named_origin(request: Request, next: Next) -> Response {
    if !request.headers().contains_key(header::ORIGIN) {
        return foreign_page();
    }
    next.run(request).await
}

fn foreign_page() -> Response {
    refusal(
        StatusCode::FORBIDDEN,
        "Only the console's own page may call this.",
    )
}

pub(crate) async fn add_security_headers(mut response: Response) -> Response {
    let headers = response.headers_mut();
    for (name, value) in SECURITY_HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    response
}
