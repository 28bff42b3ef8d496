//! The server's socket for reads, which is not bound by the browser's six connections to a host.

use std::{cell::RefCell, collections::HashMap, pin::pin, rc::Rc, time::Duration};

use dataflow_console_core::api::{REPLY_TIMEOUT, Reply, Request, RequestId, socket};
use futures_channel::{mpsc, oneshot};
use futures_util::{SinkExt, StreamExt, future};
use gloo_net::websocket::{Message, State, futures::WebSocket};
use leptos::prelude::{set_timeout, set_timeout_with_handle};
use wasm_bindgen_futures::spawn_local;

use super::history;

/// The first reads wait this long for the socket.
const WAIT_TO_OPEN: Duration = Duration::from_secs(1);
const REOPEN_AFTER: Duration = Duration::from_secs(10);

/// It opens again by itself.
#[derive(Clone, Default)]
pub(crate) struct ReadSocket {
    connection: Rc<RefCell<Option<Connection>>>,
}

struct Connection {
    outgoing: mpsc::UnboundedSender<Message>,
    waiting: HashMap<RequestId, oneshot::Sender<Reply>>,
}

impl ReadSocket {
    /// Returns once it is open, has failed, or is slow to do either.
    pub(crate) async fn connect(&self) {
        let (on_settled, settled) = oneshot::channel();
        spawn_local(self.clone().serve(on_settled));
        future::select(settled, sleep(WAIT_TO_OPEN)).await;
    }

    pub(crate) fn is_open(&self) -> bool {
        self.connection.borrow().is_some()
    }

    /// `None` if it is not open, or closes first.
    pub(crate) async fn read(&self, request: &Request) -> Option<Reply> {
        let id = request.id;
        let (sender, reply) = oneshot::channel();
        {
            let mut connection = self.connection.borrow_mut();
            let connection = connection.as_mut()?;
            let message = Message::Text(socket::write_request(id, &request.call.target));
            connection.outgoing.unbounded_send(message).ok()?;
            connection.waiting.insert(id, sender);
        }
        let this = self.clone();
        let timer =
            set_timeout_with_handle(move || this.answer(id, Reply::TimedOut), REPLY_TIMEOUT);
        let reply = reply.await.ok();
        if let Ok(timer) = timer {
            timer.clear();
        }
        reply
    }

    fn answer(&self, id: RequestId, reply: Reply) {
        if let Some(connection) = self.connection.borrow_mut().as_mut()
            && let Some(sender) = connection.waiting.remove(&id)
        {
            drop(sender.send(reply));
        }
    }

    async fn serve(self, on_settled: oneshot::Sender<()>) {
        let mut opened = open().await;
        // Dropping it wakes `connect`, which runs only after `relay` has begun.
        drop(on_settled);
        loop {
            if let Some(socket) = opened {
                self.relay(socket).await;
            }
            _ = sleep(REOPEN_AFTER).await;
            opened = open().await;
        }
    }

    /// Until the socket closes.
    async fn relay(&self, socket: WebSocket) {
        let (sink, mut incoming) = socket.split();
        let (outgoing, queue) = mpsc::unbounded();
        self.connection.replace(Some(Connection {
            outgoing,
            waiting: HashMap::new(),
        }));
        let receive = pin!(async {
            while let Some(Ok(message)) = incoming.next().await {
                if let Message::Text(text) = message
                    && let Some((id, reply)) = socket::read_reply(&text)
                {
                    self.answer(id, reply);
                }
            }
        });
        future::select(receive, queue.map(Ok).forward(sink)).await;
        self.connection.take();
    }
}

async fn open() -> Option<WebSocket> {
    let address = history::absolute(socket::PATH).replacen("http", "ws", 1);
    let mut socket = WebSocket::open(&address).ok()?;
    future::poll_fn(|context| socket.poll_ready_unpin(context))
        .await
        .ok()?;
    matches!(socket.state(), State::Open).then_some(socket)
}

fn sleep(length: Duration) -> oneshot::Receiver<()> {
    let (wake, woken) = oneshot::channel();
    set_timeout(move || _ = wake.send(()), length);
    woken
}
