//! The page's files: inside the program in a release build, and read from `dist/` in a debug build.

use axum::{
    body::Bytes,
    http::{HeaderMap, HeaderValue, header},
    response::{IntoResponse, Response},
};

struct File {
    plain: Bytes,
    brotli: Option<Bytes>,
}

#[cfg(embedded_page)]
fn find(name: &str) -> Option<File> {
    static FILES: &[(&str, &[u8], &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
    let (_, plain, brotli) = FILES.iter().find(|(own, ..)| *own == name)?;
    Some(File { plain: Bytes::from_static(plain), brotli: Some(Bytes::from_static(brotli)) })
}

#[cfg(not(embedded_page))]
fn find(name: &str) -> Option<File> {
    let dist =
        std::env::var("DATAFLOW_CONSOLE_DIST").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../dist").into());
    let file = std::fs::read_dir(dist).ok()?.flatten().find(|file| file.file_name() == name)?;
    Some(File { plain: std::fs::read(file.path()).ok()?.into(), brotli: None })
}

pub fn ensure_present() -> anyhow::Result<()> {
    anyhow::ensure!(
        find("index.html").is_some(),
        "A debug build reads the page from dist/, which is missing. Run `make build` first."
    );
    Ok(())
}

pub fn respond(name: &str, request: &HeaderMap) -> Option<Response> {
    let file = find(name)?;
    let encodings = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let brotli = file.brotli.filter(|_| encodings.split([',', ';']).any(|encoding| encoding.trim() == "br"));
    let headers = [
        (header::CONTENT_TYPE, mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream")),
        (header::CACHE_CONTROL, if has_hash(name) { "public, max-age=31536000, immutable" } else { "no-cache" }),
        (header::VARY, "Accept-Encoding"),
    ];
    let encoding = brotli.is_some().then_some([(header::CONTENT_ENCODING, HeaderValue::from_static("br"))]);
    Some((headers, encoding, brotli.unwrap_or(file.plain)).into_response())
}

/// Trunk names a file after its contents: `boot-1f0c9a7e55d2b3c4.js`.
fn has_hash(name: &str) -> bool {
    name.split(['-', '_', '.']).any(|part| part.len() >= 12 && part.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
