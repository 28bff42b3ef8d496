//! Keeps other sites, and other users of this machine, away from the user's credentials.

use std::{
    net::IpAddr,
    sync::atomic::{AtomicBool, Ordering},
};

use axum::http::{HeaderMap, header, uri::Authority};
use cookie::{Cookie, SameSite};
use subtle::ConstantTimeEq;

/// A name other than `localhost` may be an attacker's, pointed at this machine (DNS rebinding).
pub(crate) fn is_own_host(headers: &HeaderMap, listens_on: IpAddr) -> bool {
    let Some(authority) =
        text(headers, header::HOST.as_str()).and_then(|host| host.parse::<Authority>().ok())
    else {
        return false;
    };
    match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => ip.is_loopback() || !listens_on.is_loopback(),
        Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
    }
}

/// A page on another port of this machine is the same *site*, so SameSite alone would let it in.
pub(crate) fn is_own_origin(headers: &HeaderMap, scheme: &str) -> bool {
    let host = text(headers, header::HOST.as_str());
    headers.get(header::ORIGIN).is_none_or(|origin| {
        origin
            .to_str()
            .is_ok_and(|origin| host.is_some() && origin.strip_prefix(scheme) == host)
    }) && headers
        .get("sec-fetch-site")
        .is_none_or(|site| site == "same-origin" || site == "none")
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The secrets in the console's first address, and the cookie that they are exchanged for.
#[derive(Debug)]
pub(crate) struct Launch {
    pub printed_token: String,
    /// Opening a browser puts this in the process list, where other users can read it, so it works once.
    pub opener_token: String,
    is_opener_spent: AtomicBool,
    cookie: Cookie<'static>,
}

impl Launch {
    pub(crate) fn new(port: u16, base_path: &str) -> Self {
        let secret = || uuid::Uuid::new_v4().simple().to_string();
        // Browsers share cookies between ports, so two consoles need two names.
        let cookie = Cookie::build((format!("dataflow-console-{port}"), secret()));
        let cookie = cookie
            .path(base_path.to_owned())
            .http_only(true)
            .same_site(SameSite::Strict)
            .build();
        Self {
            printed_token: secret(),
            opener_token: secret(),
            is_opener_spent: AtomicBool::new(false),
            cookie,
        }
    }

    /// The `Set-Cookie` header that a right token earns.
    pub(crate) fn exchange(&self, token: &str) -> Option<String> {
        let is_right = is_same(token, &self.printed_token)
            || (is_same(token, &self.opener_token)
                && !self.is_opener_spent.swap(true, Ordering::Relaxed));
        is_right.then(|| self.cookie.to_string())
    }

    pub(crate) fn admits(&self, headers: &HeaderMap) -> bool {
        let lines = headers
            .get_all(header::COOKIE)
            .iter()
            .map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.any(|cookie| {
            cookie.name() == self.cookie.name() && is_same(cookie.value(), self.cookie.value())
        })
    }
}

fn is_same(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_token_that_opens_a_browser_works_once_and_the_printed_one_always() {
        let launch = super::Launch::new(1, "/");
        let tokens = [
            &launch.opener_token,
            &launch.opener_token,
            &launch.printed_token,
            &launch.printed_token,
        ];
        assert_eq!(
            tokens.map(|token| launch.exchange(token).is_some()),
            [true, false, true, true]
        );
    }
}
