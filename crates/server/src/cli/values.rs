//! The values of flags, as people type them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use chrono::TimeDelta;
use dataflow_console_core::{
    Time,
    time::{self, parse_typed_duration},
};
use reqwest::Url;

pub(crate) fn loopback(port: u16) -> SocketAddr {
    SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port)
}

pub(crate) fn socket(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim();
    let port = text.trim_start_matches("localhost").trim_start_matches(':');
    port.parse()
        .map(loopback)
        .or_else(|_| text.parse())
        .map_err(|_| "expected a port, or an address like 127.0.0.1:8790")
}

/// Always begins and ends with one slash.
pub(crate) fn base_path(text: &str) -> Result<String, &'static str> {
    let mut path = "/".to_owned();
    for segment in text.trim().split('/').filter(|segment| !segment.is_empty()) {
        if segment.starts_with('.')
            || !segment
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte))
        {
            return Err("expected a path of letters, digits and hyphens, like /dataflow/");
        }
        path += &format!("{segment}/");
    }
    Ok(path)
}

/// An address that a secret may be sent to, or keys taken from. The error never repeats it.
pub(crate) fn secure_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text.trim())
        .map_err(|error| format!("{error}; expected an address that starts with https://"))?;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_local => Ok(url),
        _ => Err("it must use https, unless it is on this machine".into()),
    }
}

pub(crate) fn endpoint(text: &str) -> Result<Url, String> {
    secure_url(&format!("{}/", text.trim().trim_end_matches('/')))
}

/// Any address of the console will do, such as one copied from the browser.
pub(crate) fn console_url(text: &str) -> Result<Url, &'static str> {
    let folder = text
        .trim()
        .split(['?', '#'])
        .next()
        .unwrap_or_default()
        .trim_end_matches("index.html")
        .trim_end_matches('/');
    match Url::parse(&format!("{folder}/")) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) => Ok(url),
        _ => Err("expected an address like https://console.example.com/dataflow/"),
    }
}

pub(crate) fn audience(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("expected IAP's audience, like /projects/NUMBER/locations/REGION/services/NAME"),
        audience => Ok(audience.into()),
    }
}

pub(crate) fn email(text: &str) -> Result<String, &'static str> {
    let address = text.trim().to_ascii_lowercase();
    let address = address.trim_start_matches("user:");
    let is_address = address
        .split_once('@')
        .is_some_and(|(name, domain)| !name.is_empty() && domain.contains('.'));
    (is_address && !address.contains([' ', ':', '*']))
        .then(|| address.into())
        .ok_or("expected one person's address, like ana@example.com")
}

pub(crate) fn watch(text: &str) -> Result<TimeDelta, &'static str> {
    let range = TimeDelta::seconds(1)..=TimeDelta::days(1);
    parse_typed_duration(text)
        .filter(|watch| range.contains(watch))
        .ok_or("expected a time from 1s to 24h, such as 30s or 10m")
}

pub(crate) fn time(text: &str) -> Result<Time, &'static str> {
    time::parse(text.trim()).ok_or("expected a time with its zone, such as 2027-01-04T03:00:00Z")
}

pub(crate) fn duration(text: &str) -> Result<TimeDelta, &'static str> {
    parse_typed_duration(text).ok_or("expected a whole number of one unit, such as 90m, 36h or 2d")
}
