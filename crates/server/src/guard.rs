//! Keeps other sites, and other users of this machine, away from the user's credentials.

use std::net::IpAddr;

use axum::http::{HeaderMap, header, uri::Authority};
use subtle::ConstantTimeEq;

/// A name other than `localhost` may be an attacker's, pointed at this machine (DNS rebinding).
pub fn is_own_host(headers: &HeaderMap, listens_on: IpAddr) -> bool {
    let Some(authority) = text(headers, header::HOST.as_str()).and_then(|host| host.parse::<Authority>().ok()) else {
        return false;
    };
    match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => ip.is_loopback() || !listens_on.is_loopback(),
        Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
    }
}

/// A page on another port of this machine is the same *site*, so SameSite alone would let it in.
pub fn is_own_origin(headers: &HeaderMap) -> bool {
    let host = text(headers, header::HOST.as_str());
    headers
        .get(header::ORIGIN)
        .is_none_or(|origin| origin.to_str().is_ok_and(|origin| origin.strip_prefix("http://") == host))
        && headers.get("sec-fetch-site").is_none_or(|site| site == "same-origin" || site == "none")
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The secret in the printed address, and the cookie that it is exchanged for.
#[derive(Debug)]
pub struct Launch {
    pub token: String,
    /// Its name has the port in it, because browsers share cookies between ports.
    cookie: String,
}

impl Launch {
    pub fn new(port: u16) -> Self {
        let secret = || uuid::Uuid::new_v4().simple().to_string();
        Self { token: secret(), cookie: format!("dataflow-console-{port}={}", secret()) }
    }

    /// The `Set-Cookie` header that a right token earns.
    pub fn exchange(&self, token: &str, base_path: &str) -> Option<String> {
        is_same(token, &self.token).then(|| format!("{}; Path={base_path}; HttpOnly; SameSite=Strict", self.cookie))
    }

    pub fn admits(&self, headers: &HeaderMap) -> bool {
        let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        lines.into_iter().any(|line| line.split(';').any(|cookie| is_same(cookie.trim(), &self.cookie)))
    }
}

fn is_same(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}
