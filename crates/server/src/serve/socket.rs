//! Carries the page's reads on one WebSocket, as a browser opens only six connections to plain HTTP.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{
        FromRequestParts,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::{Method, request::Parts},
    response::{IntoResponse, Response},
};
use dataflow_console_core::api::socket;
use tokio::task::JoinSet;

use super::{App, forward::Caller};
use crate::upstream::into_reply;

const MAX_REQUEST_BYTES: usize = 16 << 10;
/// Twice what the page asks for. Further requests wait in the socket.
const MAX_IN_FLIGHT: usize = 256;

pub(super) async fn accept(app: Arc<App>, request: &mut Parts) -> Response {
    match WebSocketUpgrade::from_request_parts(request, &()).await {
        Ok(upgrade) => upgrade
            .max_message_size(MAX_REQUEST_BYTES)
            .on_upgrade(|socket| carry(app, socket)),
        Err(rejection) => rejection.into_response(),
    }
}

async fn carry(app: Arc<App>, mut socket: WebSocket) {
    let mut reads = JoinSet::new();
    loop {
        tokio::select! {
            message = socket.recv(), if reads.len() < MAX_IN_FLIGHT => match message {
                Some(Ok(Message::Text(text))) => {
                    let Some((id, target)) = socket::read_request(&text) else { return };
                    let app = app.clone();
                    reads.spawn(async move { socket::write_reply(id, &into_reply(read(&app, &target).await).await) });
                }
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                _ => return,
            },
            Some(Ok(reply)) = reads.join_next() => if socket.send(Message::text(reply)).await.is_err() { return },
        }
    }
}

async fn read(app: &App, target: &str) -> Response {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let caller = Caller {
        user: None,
        read_only: Some("The socket carries reads only."),
    };
    app.proxy
        .forward(&caller, &Method::GET, path, query, Body::empty())
        .await
}
