//! Sends the core's requests.

use dataflow_console_core::api::{MAX_REPLY_BYTES, REPLY_TIMEOUT, Reply};
use gloo_net::http::Request;
use js_sys::{Array, JsString, Map, Promise, Reflect};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, RequestCache, RequestRedirect, Response, ResponseType};

/// A PUT if there is a body, or else a GET.
pub async fn send(url: &str, body: Option<String>) -> Reply {
    let timeout = AbortSignal::timeout_with_u32(REPLY_TIMEOUT.as_millis() as u32);
    let reply = fetch(url, body, &timeout).await.map(|(response, body)| read(&response, body));
    reply.unwrap_or(if timeout.aborted() { Reply::TimedOut } else { Reply::Unreachable })
}

async fn fetch(url: &str, body: Option<String>, timeout: &AbortSignal) -> Option<(Response, JsString)> {
    if let Some(early) = take_early_reply(url) {
        let pair: Array = JsFuture::from(early).await.ok()?.unchecked_into();
        return Some((pair.get(0).unchecked_into(), pair.get(1).unchecked_into()));
    }
    let builder =
        if body.is_some() { Request::put(url).header("content-type", "application/json") } else { Request::get(url) };
    // A sign-in proxy redirects to another origin, where the request would fail with no cause given.
    let builder = builder.cache(RequestCache::NoStore).redirect(RequestRedirect::Manual).abort_signal(Some(timeout));
    let response =
        Response::from(builder.body(body.map_or(JsValue::UNDEFINED, JsValue::from)).ok()?.send().await.ok()?);
    let body = JsFuture::from(response.text().ok()?).await.ok()?;
    Some((response, body.unchecked_into()))
}

/// `boot.js` sends the first requests before this code has loaded. Each gives a response and its text.
fn take_early_reply(url: &str) -> Option<Promise> {
    let replies: Map = Reflect::get(&window(), &"earlyReplies".into()).ok()?.dyn_into().ok()?;
    let reply = replies.get(&url.into()).dyn_into().ok()?;
    replies.delete(&url.into());
    Some(reply)
}

fn read(response: &Response, body: JsString) -> Reply {
    if response.type_() == ResponseType::Opaqueredirect {
        return Reply::Redirected;
    }
    // Measured before it is copied, because WebAssembly never gives memory back.
    if body.length() as usize > MAX_REPLY_BYTES {
        return Reply::TooLarge;
    }
    let header = |name| response.headers().get(name).ok().flatten();
    Reply::Http {
        status: response.status(),
        date: header("date"),
        retry_after: header("retry-after"),
        body: body.into(),
    }
}
