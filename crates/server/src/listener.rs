//! Takes connections, and drops clients that stall.

use std::{io::ErrorKind, net::SocketAddr, time::Duration};

use anyhow::{Result, anyhow};
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::TcpListener;
use tokio_io_timeout::TimeoutStream;

/// How long a client may take over a request, or leave a reply unread.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .map_err(|error| explain_bind(error, address))
}

pub(crate) fn explain_bind(error: std::io::Error, address: SocketAddr) -> anyhow::Error {
    match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "Port {} is already in use. Choose another with --listen PORT, or any free one with --listen 0.",
            address.port()
        ),
        _ => anyhow!("Can't listen on {address}: {error}"),
    }
}

/// The address at which this machine reaches a listener.
pub(crate) fn reachable(address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        crate::cli::loopback(address.port())
    } else {
        address
    }
}

/// Never ends. A connection is closed when it has brought no whole request for `idle_limit`.
pub(crate) async fn serve(listener: TcpListener, router: Router, idle_limit: Duration) {
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            // Out of file descriptors, until a stalled client is dropped.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        drop(socket.set_nodelay(true));
        let mut socket = TimeoutStream::new(socket);
        socket.set_write_timeout(Some(PATIENCE));
        let io = TokioIo::new(Box::pin(socket));
        let service = TowerToHyperService::new(router.clone());
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(idle_limit)
            .serve_connection(io, service);
        tokio::spawn(connection.with_upgrades());
    }
}
