//! One call over HTTP.

use dataflow_console_core::api::{Call, MAX_REPLY_BYTES, Method, REPLY_TIMEOUT, Reply};
use gloo_net::http::Request;
use js_sys::{Array, JsString, Map, Promise, Reflect};
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, RequestCache, RequestRedirect, Response, ResponseType};

pub(crate) async fn send(call: &Call) -> Reply {
    let timeout = AbortSignal::timeout_with_u32(REPLY_TIMEOUT.as_millis() as u32);
    let reply = fetch(call, &timeout)
        .await
        .map(|(response, body)| read(&response, body));
    reply.unwrap_or(if timeout.aborted() {
        Reply::TimedOut
    } else {
        Reply::Unreachable
    })
}

/// `boot.js` sends the first requests before this code has loaded.
pub(crate) fn was_sent_early(call: &Call) -> bool {
    early_replies().is_some_and(|replies| replies.has(&call.target.as_str().into()))
}

/// Each is the promise of a response and its text.
fn early_replies() -> Option<Map> {
    Reflect::get(&window(), &"earlyReplies".into())
        .ok()?
        .dyn_into()
        .ok()
}

async fn fetch(call: &Call, timeout: &AbortSignal) -> Option<(Response, JsString)> {
    if was_sent_early(call)
        && let Some(replies) = early_replies()
    {
        let target = call.target.as_str().into();
        let reply: Promise = replies.get(&target).unchecked_into();
        replies.delete(&target);
        let pair: Array = JsFuture::from(reply).await.ok()?.unchecked_into();
        return Some((pair.get(0).unchecked_into(), pair.get(1).unchecked_into()));
    }
    let prepare = |request: gloo_net::http::RequestBuilder| {
        // A sign-in proxy redirects to another origin, where the request would fail with no cause given.
        request
            .cache(RequestCache::NoStore)
            .redirect(RequestRedirect::Manual)
            .abort_signal(Some(timeout))
    };
    let request = match &call.method {
        Method::Get => prepare(Request::get(&call.target)).build(),
        Method::Put(body) => prepare(Request::put(&call.target))
            .header("content-type", "application/json")
            .body(body),
    };
    let response = Response::from(request.ok()?.send().await.ok()?);
    let body = JsFuture::from(response.text().ok()?).await.ok()?;
    Some((response, body.unchecked_into()))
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
