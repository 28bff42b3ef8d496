//! The web server: the page, and a proxy that adds credentials to its calls.

mod app;
mod forward;
mod guard;
mod iap;
mod middleware;
mod page;
mod proxy;
mod routes;
mod socket;
mod update_log;

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use app::{App, Authentication};
use dataflow_console_core::api::Config;
use guard::Launch;
use iap::Iap;
use proxy::Proxy;
use tower_http::compression::CompressionLayer;

use crate::{
    cli, listener, output,
    signals::{HangUp, stop_signal},
    upstream::Upstream,
};

const DEFAULT_PORT: u16 = 8790;
/// How long updates under way get to finish after Ctrl-C.
const GRACE: Duration = Duration::from_secs(3);
/// Google's load balancers keep a connection for ten minutes, and answer 502 if it is closed under them.
const IDLE_LIMIT_BEHIND_IAP: Duration = Duration::from_secs(620);

pub(crate) async fn run(args: cli::Serve) -> Result<()> {
    let cli::Serve {
        service,
        site,
        iap_audience,
        iap_keys_url,
        operators,
    } = args;
    let Some(audience) = iap_audience else {
        let config = Config {
            projects: service.projects()?,
            ..Config::default()
        };
        return host_locally(
            site,
            DEFAULT_PORT,
            Upstream::connect(&service).await?,
            config,
        )
        .await;
    };
    page::ensure_present()?;
    let projects = service
        .some_projects()
        .context("Behind IAP, the console serves only the projects that it is given")?;
    let port = std::env::var("PORT").map_or(Ok(8080), |port| {
        port.trim()
            .parse()
            .with_context(|| format!("PORT={port} is not a port"))
    })?;
    let proxy = Arc::new(Proxy::new(
        Upstream::connect(&service).await?,
        Some(projects.clone()),
    ));
    let listener =
        listener::bind(site.listen.unwrap_or((Ipv4Addr::UNSPECIFIED, port).into())).await?;
    let app = Arc::new(App {
        proxy,
        config: Config {
            projects,
            read_only: site.read_only,
            ..Config::default()
        },
        base_path: site.base_path,
        address: listener.local_addr()?,
        authentication: Authentication::Iap(Box::new(Iap::new(audience, iap_keys_url, operators)?)),
    });
    let stop = stop_signal(HangUp::Stops)?;
    output::address(&app.url(|launch| &launch.printed_token));
    let router = routes::router(app.clone()).layer(CompressionLayer::new());
    serve_until(
        &app,
        stop,
        listener::serve(listener, router, IDLE_LIMIT_BEHIND_IAP),
    )
    .await;
    Ok(())
}

pub(crate) async fn host_locally(
    site: cli::Site,
    default_port: u16,
    upstream: Upstream,
    config: Config,
) -> Result<()> {
    page::ensure_present()?;
    let listener = listener::bind(site.listen.unwrap_or(cli::loopback(default_port))).await?;
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        tracing::warn!(
            "{address} can be reached from other machines, and its traffic is not encrypted"
        );
    }
    let app = Arc::new(App {
        authentication: if upstream.has_credentials() {
            Authentication::Cookie(Box::new(Launch::new(address.port(), &site.base_path)))
        } else {
            Authentication::None
        },
        proxy: Arc::new(Proxy::new(upstream, None)),
        config: Config {
            read_only: site.read_only,
            read_socket: true,
            ..config
        },
        base_path: site.base_path,
        address,
    });
    let stop = stop_signal(HangUp::Stops)?;
    output::address(&app.url(|launch| &launch.printed_token));
    output::log("The console is at the address above. Ctrl-C stops it.");
    if !site.no_open && open::that_detached(app.url(|launch| &launch.opener_token)).is_err() {
        output::log("No browser could be opened, so open the address yourself.");
    }
    serve_until(
        &app,
        stop,
        listener::serve(listener, routes::router(app.clone()), listener::PATIENCE),
    )
    .await;
    Ok(())
}

async fn serve_until(app: &App, stop: impl Future<Output = ()>, server: impl Future<Output = ()>) {
    tokio::select! {
        () = stop => {}
        () = server => {}
    }
    drop(tokio::time::timeout(GRACE, app.proxy.finish_updates()).await);
}
