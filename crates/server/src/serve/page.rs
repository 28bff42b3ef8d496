//! The page's files: inside the program in a release build, and read from `dist/` in a debug build.

use std::borrow::Cow;

use axum::{
    http::{HeaderMap, HeaderValue, header},
    response::{IntoResponse, Response},
};

#[cfg(embedded_page)]
fn find(name: &str) -> Option<Cow<'static, [u8]>> {
    #[derive(rust_embed::Embed)]
    #[folder = "$OUT_DIR/page"]
    struct Page;

    Page::get(name).map(|file| file.data)
}

#[cfg(not(embedded_page))]
fn find(name: &str) -> Option<Cow<'static, [u8]>> {
    let dist = std::env::var("DATAFLOW_CONSOLE_DIST")
        .unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../dist").into());
    let file = std::fs::read_dir(dist)
        .ok()?
        .flatten()
        .find(|file| file.file_name() == name)?;
    std::fs::read(file.path()).ok().map(Cow::Owned)
}

pub(crate) fn ensure_present() -> anyhow::Result<()> {
    anyhow::ensure!(
        find("index.html").is_some(),
        "A debug build reads the page from dist/, which is missing. Run `make build` first."
    );
    Ok(())
}

pub(crate) fn respond(name: &str, request: &HeaderMap) -> Option<Response> {
    let file = find(name)?;
    let brotli = if accepts_brotli(request) {
        find(&format!("{name}.br"))
    } else {
        None
    };
    let headers = [
        (
            header::CONTENT_TYPE,
            mime_guess::from_path(name)
                .first_raw()
                .unwrap_or("application/octet-stream"),
        ),
        (
            header::CACHE_CONTROL,
            if has_hash(name) {
                "public, max-age=31536000, immutable"
            } else {
                "no-cache"
            },
        ),
        (header::VARY, "Accept-Encoding"),
    ];
    let encoding = brotli
        .is_some()
        .then_some([(header::CONTENT_ENCODING, HeaderValue::from_static("br"))]);
    Some((headers, encoding, brotli.unwrap_or(file)).into_response())
}

fn accepts_brotli(request: &HeaderMap) -> bool {
    let codings = request
        .get(header::ACCEPT_ENCODING)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    codings
        .to_ascii_lowercase()
        .replace(' ', "")
        .split(',')
        .any(|coding| match coding.split_once(";q=") {
            Some((name, quality)) => {
                name == "br" && quality.parse().is_ok_and(|quality: f32| quality > 0.0)
            }
            None => coding == "br",
        })
}

/// Trunk names a file after its contents: `boot-1f0c9a7e55d2b3c4.js`.
fn has_hash(name: &str) -> bool {
    name.split(['-', '_', '.'])
        .any(|part| part.len() >= 12 && part.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
