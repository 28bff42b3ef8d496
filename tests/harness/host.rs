//! A plain static host with a proxy behind it. Benchmarks serve the console and its peers through
//! this, so that all get the same compression.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use tokio::{net::TcpListener, task::AbortHandle};

#[derive(Default)]
pub struct Site {
    /// Taken off each path, as a proxy that strips its prefix does.
    pub prefix: &'static str,
    pub folder: Option<PathBuf>,
    /// Fixed replies by path, which win over the folder.
    pub fixed: HashMap<&'static str, String>,
    /// Where every other request goes, unless it names a file's type.
    pub upstream: Option<String>,
    pub policy: Option<&'static str>,
}

impl Site {
    /// `dist/` in front of a simulator.
    pub fn console(upstream: String) -> Self {
        let policy = Some("default-src 'self'; script-src 'self' 'wasm-unsafe-eval'");
        Self {
            folder: Some(crate::root().join("dist")),
            upstream: Some(upstream),
            policy,
            ..Self::default()
        }
    }
}

struct Shared {
    site: Site,
    client: reqwest::Client,
    /// Files are compressed once, as hard as brotli can.
    compressed: Mutex<HashMap<String, Bytes>>,
}

pub struct Host {
    /// Ends in a slash.
    pub url: String,
    task: AbortHandle,
}

impl Host {
    pub async fn start(site: Site) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}{}/", listener.local_addr().unwrap(), site.prefix);
        let router = Router::new().fallback(respond).with_state(Arc::new(Shared {
            site,
            client: crate::http(),
            compressed: Mutex::default(),
        }));
        let listener = listener.tap_io(|socket| socket.set_nodelay(true).unwrap());
        Self {
            url,
            task: tokio::spawn(axum::serve(listener, router).into_future()).abort_handle(),
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn respond(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    body: Bytes,
) -> Response {
    let site = &shared.site;
    let Some(path) = uri
        .path()
        .strip_prefix(site.prefix)
        .and_then(|path| path.strip_prefix('/'))
    else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let name = if path.is_empty() { "index.html" } else { path };
    let file_type = mime_guess::from_path(name).first_raw();
    let file = site
        .fixed
        .get(name)
        .map(|text| text.clone().into_bytes())
        .or_else(|| std::fs::read(site.folder.as_ref()?.join(name)).ok());
    let mut headers = HeaderMap::new();
    let (status, body) = match (file, &site.upstream) {
        (Some(file), _) => {
            headers.insert(
                header::CONTENT_TYPE,
                file_type.unwrap_or("application/json").parse().unwrap(),
            );
            (StatusCode::OK, Bytes::from(file))
        }
        (None, Some(upstream)) if file_type.is_none() || site.folder.is_none() => {
            let url = format!(
                "{upstream}{path}{}",
                uri.query()
                    .map(|query| format!("?{query}"))
                    .unwrap_or_default()
            );
            let Ok(reply) = shared.client.request(method, url).body(body).send().await else {
                return StatusCode::BAD_GATEWAY.into_response();
            };
            for name in [
                header::CONTENT_TYPE,
                header::LOCATION,
                header::DATE,
                header::SET_COOKIE,
            ] {
                headers.extend(
                    reply
                        .headers()
                        .get(&name)
                        .map(|value| (name, value.clone())),
                );
            }
            (reply.status(), reply.bytes().await.unwrap_or_default())
        }
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let body = match file_type {
        Some(_) => shared
            .compressed
            .lock()
            .unwrap()
            .entry(name.into())
            .or_insert_with(|| compress(&body, 11))
            .clone(),
        None => compress(&body, 1),
    };
    headers.insert(header::CONTENT_ENCODING, "br".parse().unwrap());
    headers.extend(
        site.policy
            .map(|policy| (header::CONTENT_SECURITY_POLICY, policy.parse().unwrap())),
    );
    (status, headers, body).into_response()
}

fn compress(mut plain: &[u8], quality: i32) -> Bytes {
    let mut compressed = Vec::new();
    brotli::BrotliCompress(
        &mut plain,
        &mut compressed,
        &brotli::enc::BrotliEncoderParams {
            quality,
            ..Default::default()
        },
    )
    .unwrap();
    compressed.into()
}
