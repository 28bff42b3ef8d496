//! What each path answers, and to whom.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
};
use dataflow_console_core::api::{self, Config};

use super::{App, Door, forward::Caller, guard, page, socket};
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
/// Cloud Run keeps some paths that end in "z" for itself.
const HEALTH_CHECKS: [&str; 2] = ["health", "healthz"];

pub(super) fn router(app: Arc<App>) -> Router {
    Router::new()
        .fallback(route)
        .layer(map_response(secure))
        .with_state(app)
}

async fn route(State(app): State<Arc<App>>, request: Request) -> Response {
    let (mut request, body) = request.into_parts();
    let (uri, is_read) = (
        request.uri.clone(),
        [Method::GET, Method::HEAD].contains(&request.method),
    );
    let (path, query) = (
        uri.path().strip_prefix(&app.base_path),
        uri.query().unwrap_or_default(),
    );
    let is_health_check = is_read && path.is_some_and(|path| HEALTH_CHECKS.contains(&path));
    let user = match &app.door {
        Door::Iap(_) if is_health_check => None,
        Door::Iap(iap) => match iap.identify(&request.headers).await {
            Ok(user) => Some(user),
            Err((code, why)) => return refusal(code, why),
        },
        _ if guard::is_own_host(&request.headers, app.address.ip()) => None,
        _ => {
            return refusal(
                StatusCode::FORBIDDEN,
                "This host name is not the console's. Use the address that it printed.",
            );
        }
    };
    let Some(path) = path else {
        return match uri.path() == app.base_path.trim_end_matches('/') {
            true => Redirect::temporary(format!("{}?{query}", app.base_path).trim_end_matches('?'))
                .into_response(),
            false => (
                StatusCode::NOT_FOUND,
                format!("The console is under {}", app.base_path),
            )
                .into_response(),
        };
    };
    let is_api = path.starts_with("v1b3/") || path.starts_with("storage/");
    let is_socket = path == api::socket::PATH && app.config.read_socket;
    if let Some((code, why)) = (is_api || is_socket || path == "config.json")
        .then(|| app.turn_away(&request.headers, is_socket))
        .flatten()
    {
        return refusal(code, why);
    }
    let caller = Caller {
        read_only: app.why_read_only(user.as_deref()),
        user,
    };
    match path {
        _ if is_api => {
            app.proxy
                .forward(&caller, &request.method, path, query, body)
                .await
        }
        _ if !is_read => StatusCode::METHOD_NOT_ALLOWED.into_response(),
        _ if is_health_check => "ok\n".into_response(),
        _ if is_socket => socket::accept(app, &mut request).await,
        "config.json" => {
            let config = Config {
                read_only: caller.read_only.is_some(),
                user: caller.user,
                ..app.config.clone()
            };
            ([(header::CACHE_CONTROL, "no-cache")], Json(config)).into_response()
        }
        "" => app
            .redeem(query)
            .or_else(|| page::respond("index.html", &request.headers))
            .unwrap_or_else(not_found),
        name => page::respond(name, &request.headers).unwrap_or_else(not_found),
    }
}

impl App {
    /// A WebSocket is not held to the same-origin policy, so its handshake must name the origin.
    fn turn_away(
        &self,
        headers: &HeaderMap,
        needs_origin: bool,
    ) -> Option<(StatusCode, &'static str)> {
        let scheme = if matches!(self.door, Door::Iap(_)) {
            "https://"
        } else {
            "http://"
        };
        if !guard::is_own_origin(headers, scheme)
            || (needs_origin && !headers.contains_key(header::ORIGIN))
        {
            return Some((
                StatusCode::FORBIDDEN,
                "Only the console's own page may call this.",
            ));
        }
        matches!(&self.door, Door::Launch(launch) if !launch.admits(headers)).then_some((
            StatusCode::UNAUTHORIZED,
            "This browser has not been let in. Open the address that dataflow-console printed when it last started.",
        ))
    }

    fn why_read_only(&self, user: Option<&str>) -> Option<&'static str> {
        match &self.door {
            _ if self.config.read_only => Some("This console is read-only."),
            Door::Iap(iap) if !user.is_some_and(|user| iap.is_operator(user)) => {
                Some("Only this console's operators may change a job.")
            }
            _ => None,
        }
    }

    /// Sends the browser on to the same address without the token.
    fn redeem(&self, query: &str) -> Option<Response> {
        let Door::Launch(launch) = &self.door else {
            return None;
        };
        let (tokens, rest): (Vec<&str>, Vec<&str>) = query
            .split('&')
            .partition(|pair| pair.starts_with("token="));
        let cookie = launch.exchange(tokens.first()?.trim_start_matches("token="));
        let target = format!("{}?{}", self.base_path, rest.join("&"));
        Some(
            (
                cookie.map(|cookie| [(header::SET_COOKIE, cookie)]),
                Redirect::to(target.trim_end_matches('?')),
            )
                .into_response(),
        )
    }
}

fn not_found() -> Response {
    (StatusCode::NOT_FOUND, "Not found\n").into_response()
}

async fn secure(mut response: Response) -> Response {
    let headers = response.headers_mut();
    for (name, value) in SECURITY_HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    response
}
