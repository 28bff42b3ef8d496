//! What each path answers, and to whom. A layer covers the routes that were added before it.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{Path, RawQuery, State},
    http::{HeaderMap, StatusCode, header},
    middleware::{from_fn, from_fn_with_state, map_response},
    response::{IntoResponse, Redirect, Response},
    routing::{any, get},
};
use dataflow_console_core::api::{self, Config};

use super::{app::App, forward, middleware, page, proxy::Caller, socket};

pub(crate) fn router(app: Arc<App>) -> Router {
    let base = &app.base_path;
    let site = match base.trim_end_matches('/') {
        "" => site(&app),
        without_slash => Router::new()
            .nest(base, site(&app))
            .route(without_slash, any(add_slash)),
    };
    let health = get(async || "ok\n");
    site.fallback(outside_base_path)
        .layer(from_fn_with_state(app.clone(), middleware::identify))
        // Cloud Run keeps some paths that end in "z" for itself.
        .route(&format!("{base}health"), health.clone())
        .route(&format!("{base}healthz"), health)
        .layer(from_fn_with_state(
            app.clone(),
            middleware::require_own_host,
        ))
        .layer(map_response(middleware::add_security_headers))
        .with_state(app)
}

/// All that lies under the base path.
fn site(app: &Arc<App>) -> Router<Arc<App>> {
    let mut calls = forward::router(app.proxy.clone()).route("/config.json", get(config));
    if app.config.read_socket {
        let reads = get(socket::accept)
            .layer(from_fn(middleware::require_named_origin))
            .with_state(forward::router(app.proxy.clone()));
        calls = calls.route(&format!("/{}", api::socket::PATH), reads);
    }
    calls
        .route_layer(from_fn_with_state(
            app.clone(),
            middleware::require_own_page,
        ))
        .route("/", get(index))
        .route("/{*name}", get(file))
}

async fn config(State(app): State<Arc<App>>, Extension(caller): Extension<Caller>) -> Response {
    let config = Config {
        read_only: caller.read_only.is_some(),
        user: caller.user,
        ..app.config.clone()
    };
    ([(header::CACHE_CONTROL, "no-cache")], Json(config)).into_response()
}

async fn index(
    State(app): State<Arc<App>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Response {
    redeem_token(&app, &query.unwrap_or_default())
        .or_else(|| page::respond("index.html", &headers))
        .unwrap_or_else(not_found)
}

/// Sends the browser on to the same address without the token.
fn redeem_token(app: &App, query: &str) -> Option<Response> {
    let (tokens, rest): (Vec<&str>, Vec<&str>) = query
        .split('&')
        .partition(|pair| pair.starts_with("token="));
    let cookie = app
        .launch()?
        .exchange(tokens.first()?.trim_start_matches("token="));
    let set_cookie = cookie.map(|cookie| [(header::SET_COOKIE, cookie)]);
    let target = format!("{}?{}", app.base_path, rest.join("&"));
    Some((set_cookie, Redirect::to(target.trim_end_matches('?'))).into_response())
}

async fn file(Path(name): Path<String>, headers: HeaderMap) -> Response {
    page::respond(&name, &headers).unwrap_or_else(not_found)
}

/// The page's addresses are relative, so its own must end in a slash.
async fn add_slash(State(app): State<Arc<App>>, RawQuery(query): RawQuery) -> Redirect {
    let target = format!("{}?{}", app.base_path, query.unwrap_or_default());
    Redirect::temporary(target.trim_end_matches('?'))
}

async fn outside_base_path(State(app): State<Arc<App>>) -> (StatusCode, String) {
    (
        StatusCode::NOT_FOUND,
        format!("The console is under {}", app.base_path),
    )
}

fn not_found() -> Response {
    (StatusCode::NOT_FOUND, "Not found\n").into_response()
}
