//! The web server: routes, security headers, start and stop.

use std::{io::ErrorKind, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use axum::{
    Json, Router,
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    serve::ListenerExt,
};
use dataflow_console_core::config::Config;
use tokio::net::TcpListener;

use crate::{
    cli,
    forward::forward,
    guard::{self, Launch},
    page,
    upstream::{Upstream, refusal},
};

const DEFAULT_PORT: u16 = 8790;
/// How long calls under way get to finish after Ctrl-C.
const GRACE: Duration = Duration::from_secs(3);
const SECURITY_HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

struct App {
    upstream: Upstream,
    config: Config,
    base_path: String,
    address: SocketAddr,
    /// `None` in the demo, which has no credentials to protect.
    launch: Option<Launch>,
}

pub async fn run(args: cli::Serve) -> Result<()> {
    let config = Config { projects: args.service.projects()?, ..Config::default() };
    let upstream = Upstream::connect(&args.service).await?;
    host(args.site, DEFAULT_PORT, upstream, config).await
}

pub async fn host(site: cli::Site, default_port: u16, upstream: Upstream, config: Config) -> Result<()> {
    page::ensure_present()?;
    let wanted = site.listen.unwrap_or(cli::loopback(default_port));
    let listener = TcpListener::bind(wanted).await.map_err(|error| explain_bind(error, wanted))?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        tracing::warn!("{address} can be reached from other machines, and its traffic is not encrypted");
    }
    let launch = upstream.has_credentials().then(|| Launch::new(address.port(), &site.base_path));
    let app = App {
        upstream,
        config: Config { read_only: site.read_only, ..config },
        base_path: site.base_path,
        address,
        launch,
    };
    let stop = stop_signal()?;
    println!("{}", app.url(|launch| &launch.printed_token));
    eprintln!("The console is at the address above. Ctrl-C stops it.");
    if !site.no_open && open::that_detached(app.url(|launch| &launch.opener_token)).is_err() {
        eprintln!("No browser could be opened, so open the address yourself.");
    }

    let router = Router::new().fallback(route).layer(map_response(secure)).with_state(Arc::new(app));
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let (stopping, stopped) = tokio::sync::oneshot::channel::<()>();
    let server =
        tokio::spawn(axum::serve(listener, router).with_graceful_shutdown(async { drop(stopped.await) }).into_future());
    stop.await;
    drop(stopping);
    drop(tokio::time::timeout(GRACE, server).await);
    Ok(())
}

pub fn explain_bind(error: std::io::Error, address: SocketAddr) -> anyhow::Error {
    match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "Port {} is already in use. Choose another with --listen PORT, or any free one with --listen 0.",
            address.port()
        ),
        _ => anyhow!("Can't listen on {address}: {error}"),
    }
}

/// Listens from the moment of the call, so that a signal right after the address is printed is not missed.
#[cfg(unix)]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

impl App {
    /// The projects are in it so that they win over those that the browser remembers.
    fn url(&self, token: fn(&Launch) -> &str) -> String {
        let address =
            if self.address.ip().is_unspecified() { cli::loopback(self.address.port()) } else { self.address };
        let mut query = form_urlencoded::Serializer::new(String::new());
        if let Some(launch) = &self.launch {
            query
                .extend_pairs(self.config.projects.iter().map(|project| ("project", project.as_str())))
                .append_pair("token", token(launch));
        }
        format!("http://{address}{}?{}", self.base_path, query.finish()).trim_end_matches('?').into()
    }

    /// Sends the browser on to the same address without the token.
    fn redeem(&self, query: &str) -> Option<Response> {
        let (tokens, rest): (Vec<&str>, Vec<&str>) = query.split('&').partition(|pair| pair.starts_with("token="));
        let cookie = self.launch.as_ref()?.exchange(tokens.first()?.trim_start_matches("token="));
        let target = format!("{}?{}", self.base_path, rest.join("&"));
        Some(
            (cookie.map(|cookie| [(header::SET_COOKIE, cookie)]), Redirect::to(target.trim_end_matches('?')))
                .into_response(),
        )
    }
}

async fn route(State(app): State<Arc<App>>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    let (path, query) = (request.uri.path(), request.uri.query().unwrap_or_default());
    if !guard::is_own_host(&request.headers, app.address.ip()) {
        return refusal(StatusCode::FORBIDDEN, "This host name is not the console's. Use the address that it printed.");
    }
    let Some(path) = path.strip_prefix(&app.base_path) else {
        return match path == app.base_path.trim_end_matches('/') {
            true => Redirect::temporary(format!("{}?{query}", app.base_path).trim_end_matches('?')).into_response(),
            false => (StatusCode::NOT_FOUND, format!("The console is under {}", app.base_path)).into_response(),
        };
    };
    let is_api = path.starts_with("v1b3/");
    if is_api || path == "config.json" {
        if !guard::is_own_origin(&request.headers) {
            return refusal(StatusCode::FORBIDDEN, "Only the console's own page may call this.");
        }
        if app.launch.as_ref().is_some_and(|launch| !launch.admits(&request.headers)) {
            return refusal(
                StatusCode::UNAUTHORIZED,
                "This browser has not been let in. Open the address that dataflow-console printed when it last started.",
            );
        }
    }
    match path {
        _ if is_api => forward(&app.upstream, app.config.read_only, &request.method, path, query, body).await,
        _ if ![Method::GET, Method::HEAD].contains(&request.method) => StatusCode::METHOD_NOT_ALLOWED.into_response(),
        "healthz" => "ok\n".into_response(),
        "config.json" => ([(header::CACHE_CONTROL, "no-cache")], Json(&app.config)).into_response(),
        "" => app.redeem(query).or_else(|| page::respond("index.html", &request.headers)).unwrap_or_else(not_found),
        name => page::respond(name, &request.headers).unwrap_or_else(not_found),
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
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}
