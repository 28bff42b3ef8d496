//! Carries the page's reads on one WebSocket, as a browser opens only six connections to plain HTTP.

use axum::{
    Router,
    body::Body,
    extract::{
        State,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::{Request, StatusCode},
    response::{IntoResponse, Response},
};
use dataflow_console_core::api::{RequestId, socket};
use tokio::task::JoinSet;
use tower::ServiceExt;

use crate::upstream::{into_reply, refusal};

const MAX_REQUEST_BYTES: usize = 16 << 10;
/// Twice what the page asks for. Further requests wait in the socket.
const MAX_IN_FLIGHT: usize = 256;

/// Each read is a GET to `calls`, so it passes the same checks as one that comes by HTTP.
pub(crate) async fn accept(State(calls): State<Router>, upgrade: WebSocketUpgrade) -> Response {
    upgrade
        .max_message_size(MAX_REQUEST_BYTES)
        .on_upgrade(|socket| carry(calls, socket))
}

async fn carry(calls: Router, mut socket: WebSocket) {
    let mut reads = JoinSet::new();
    loop {
        tokio::select! {
            message = socket.recv(), if reads.len() < MAX_IN_FLIGHT => match message {
                Some(Ok(Message::Text(text))) => {
                    let Some((id, target)) = socket::read_request(&text) else { return };
                    reads.spawn(read(calls.clone(), id, target));
                }
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                _ => return,
            },
            Some(Ok(reply)) = reads.join_next() => {
                if socket.send(Message::text(reply)).await.is_err() {
                    return;
                }
            }
        }
    }
}

async fn read(calls: Router, id: RequestId, target: String) -> String {
    let response = match Request::get(format!("/{target}")).body(Body::empty()) {
        Ok(request) => calls.oneshot(request).await.into_response(),
        Err(_) => refusal(StatusCode::BAD_REQUEST, "This is not a path."),
    };
    socket::write_reply(id, &into_reply(response).await)
}
