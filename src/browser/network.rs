//! Sends the core's requests by the widest way that the host offers.

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use dataflow_console_core::{
    api::{Method, REPLY_TIMEOUT, Reply, Request, RequestId, socket},
    read::Connections,
};
use futures_channel::oneshot;
use js_sys::Promise;
use leptos::prelude::{set_timeout, set_timeout_with_handle, window};
use wasm_bindgen::{JsCast, closure::Closure};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{MessageEvent, PerformanceResourceTiming, WebSocket};

use super::{fetch, history};

/// The first reads wait this long for the socket, in milliseconds.
const WAIT_FOR_SOCKET: i32 = 1000;
const REOPEN_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Network {
    /// What plain requests allow.
    by_fetch: Connections,
    reads: Rc<RefCell<ReadSocket>>,
}

#[derive(Default)]
struct ReadSocket {
    socket: Option<WebSocket>,
    waiting: HashMap<RequestId, oneshot::Sender<Reply>>,
    /// The socket's listeners live as long as these.
    _listeners: Vec<Closure<dyn Fn(MessageEvent)>>,
}

impl Network {
    pub async fn connect(has_read_socket: bool) -> Self {
        let by_fetch = if is_multiplexed() {
            Connections::MANY
        } else {
            Connections::HTTP1
        };
        let network = Self {
            by_fetch,
            reads: Rc::default(),
        };
        if has_read_socket {
            network.clone().open_socket().await;
        }
        network
    }

    pub fn connections(&self) -> Connections {
        if self.socket().is_some() {
            Connections::READ_SOCKET
        } else {
            self.by_fetch
        }
    }

    pub async fn send(&self, request: &Request) -> Reply {
        let is_for_socket =
            request.call.method == Method::Get && !fetch::was_sent_early(&request.call);
        if is_for_socket && let Some(reply) = self.read_on_socket(request).await {
            return reply;
        }
        fetch::send(&request.call).await
    }

    fn socket(&self) -> Option<WebSocket> {
        self.reads
            .borrow()
            .socket
            .clone()
            .filter(|socket| socket.ready_state() == WebSocket::OPEN)
    }

    /// `None` if there is no socket, or it closes first.
    async fn read_on_socket(&self, request: &Request) -> Option<Reply> {
        self.socket()?
            .send_with_str(&socket::write_request(request.id, &request.call.target))
            .ok()?;
        let (sender, reply) = oneshot::channel();
        self.reads.borrow_mut().waiting.insert(request.id, sender);
        let (network, id) = (self.clone(), request.id);
        let timer =
            set_timeout_with_handle(move || network.answer(id, Reply::TimedOut), REPLY_TIMEOUT);
        let reply = reply.await.ok();
        timer.iter().for_each(|timer| timer.clear());
        reply
    }

    fn answer(&self, id: RequestId, reply: Reply) {
        if let Some(sender) = self.reads.borrow_mut().waiting.remove(&id) {
            drop(sender.send(reply));
        }
    }

    async fn open_socket(self) {
        let Ok(socket) = WebSocket::new(&history::absolute(socket::PATH).replacen("http", "ws", 1))
        else {
            return;
        };
        let network = self.clone();
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            if let Some((id, reply)) = event
                .data()
                .as_string()
                .and_then(|message| socket::read_reply(&message))
            {
                network.answer(id, reply);
            }
        });
        let network = self.clone();
        let on_close = Closure::<dyn Fn(MessageEvent)>::new(move |_| {
            network.reads.borrow_mut().waiting.clear();
            let network = network.clone();
            set_timeout(move || spawn_local(network.open_socket()), REOPEN_AFTER);
        });
        socket.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        socket.set_onclose(Some(on_close.as_ref().unchecked_ref()));
        let settled = Promise::new(&mut |settle, _| {
            socket.set_onopen(Some(&settle));
            socket.set_onerror(Some(&settle));
            drop(
                window().set_timeout_with_callback_and_timeout_and_arguments_0(
                    &settle,
                    WAIT_FOR_SOCKET,
                ),
            );
        });
        self.reads.replace(ReadSocket {
            socket: Some(socket),
            waiting: HashMap::new(),
            _listeners: vec![on_message, on_close],
        });
        drop(JsFuture::from(settled).await);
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
