//! Sends the core's requests by the widest way that the host offers.

use dataflow_console_core::{
    api::{Method, Reply, Request},
    read::Connections,
};
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::PerformanceResourceTiming;

use super::{fetch, socket::ReadSocket};

#[derive(Clone)]
pub(crate) struct Network {
    /// What plain requests allow.
    by_fetch: Connections,
    socket: ReadSocket,
}

impl Network {
    pub(crate) async fn connect(has_read_socket: bool) -> Self {
        let by_fetch = if is_multiplexed() {
            Connections::MANY
        } else {
            Connections::HTTP1
        };
        let socket = ReadSocket::default();
        if has_read_socket {
            socket.connect().await;
        }
        Self { by_fetch, socket }
    }

    pub(crate) fn connections(&self) -> Connections {
        if self.socket.is_open() {
            Connections::READ_SOCKET
        } else {
            self.by_fetch
        }
    }

    pub(crate) async fn send(&self, request: &Request) -> Reply {
        let is_for_socket =
            request.call.method == Method::Get && !fetch::was_sent_early(&request.call);
        if is_for_socket && let Some(reply) = self.socket.read(request).await {
            return reply;
        }
        fetch::send(&request.call).await
    }
}

/// Whether the page itself came over HTTP/2 or later.
fn is_multiplexed() -> bool {
    let page = window()
        .performance()
        .map(|performance| performance.get_entries_by_type("navigation").get(0));
    let page = page.and_then(|page| page.dyn_into::<PerformanceResourceTiming>().ok());
    page.is_some_and(|page| ["h2", "h3"].contains(&page.next_hop_protocol().as_str()))
}
