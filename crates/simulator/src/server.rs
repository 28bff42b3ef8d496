//! A simulator on a socket, with its clock running.

use std::{
    io,
    net::SocketAddr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use chrono::TimeDelta;
use tokio::{net::TcpListener, task::AbortHandle};

use crate::{Call, Simulator};

#[derive(Debug)]
struct Running {
    simulator: Mutex<Simulator>,
    last_tick: Mutex<Instant>,
}

impl Running {
    /// Time passes at its real rate, on top of any jump that a test makes.
    fn lock(&self) -> MutexGuard<'_, Simulator> {
        let mut simulator = self
            .simulator
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut last_tick = self
            .last_tick
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let elapsed = last_tick.elapsed();
        *last_tick += elapsed;
        simulator.advance(TimeDelta::from_std(elapsed).unwrap_or_default());
        simulator
    }
}

/// Stops taking connections when dropped.
#[derive(Debug)]
pub struct Server {
    pub address: SocketAddr,
    running: Arc<Running>,
    task: AbortHandle,
}

impl Server {
    pub async fn start(simulator: Simulator, address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        let running = Arc::new(Running {
            simulator: Mutex::new(simulator),
            last_tick: Mutex::new(Instant::now()),
        });
        let router = Router::new().fallback(respond).with_state(running.clone());
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let task = tokio::spawn(axum::serve(listener, router).into_future()).abort_handle();
        Ok(Self {
            address,
            running,
            task,
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    pub fn lock(&self) -> MutexGuard<'_, Simulator> {
        self.running.lock()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn respond(
    State(running): State<Arc<Running>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let arrived = tokio::time::Instant::now();
    let mut call = Call::new(method.as_str(), &uri.to_string(), &body);
    call.headers = headers
        .iter()
        .map(|(name, value)| {
            (
                name.to_string(),
                String::from_utf8_lossy(value.as_bytes()).into(),
            )
        })
        .collect();
    let response = running.lock().handle(call);
    match response
        .delay
        .map(|delay| delay.to_std().unwrap_or_default())
    {
        Some(delay) if delay.is_zero() => {}
        Some(delay) => tokio::time::sleep_until(arrived + delay).await,
        None => std::future::pending().await,
    }
    let builder = response
        .headers
        .into_iter()
        .fold(Response::builder(), |builder, (name, value)| {
            builder.header(name, value)
        });
    builder
        .status(response.status)
        .body(Body::from(response.body))
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}
