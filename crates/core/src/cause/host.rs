//! Which machine an error is about. "Connection refused" alone would lump together the outages of different hosts.

use std::net::Ipv4Addr;

use super::{
    scan::{after, is_number, opening, words},
    secrets::without_secrets,
};
use crate::text::clip;

const LEADS: [&str; 7] = [
    "host='",
    "host name \"",
    "on host \"",
    "server at \"",
    "server on '",
    "to the host ",
    "address: ('",
];
const DOCUMENTATION: [&str; 7] = [
    "cloud.google.com",
    "developers.google.com",
    "beam.apache.org",
    "github.com",
    "goo.gl",
    "sqlalche.me",
    "aka.ms",
];

/// The first host that the texts name. A name wins over a number, as it outlasts a change of address.
pub(super) fn find<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut numbered = None;
    for text in texts {
        let text = &without_secrets(opening(text, 2000));
        let introduced = LEADS
            .iter()
            .filter_map(|lead| words(after(text, lead)?).next());
        for host in introduced.chain(
            words(text)
                .filter(|word| !is_documentation(word))
                .filter_map(in_word),
        ) {
            match address(host) {
                None => return Some(clip(host, 100)),
                // A public service answers from many addresses.
                Some(address)
                    if host.ends_with(":443")
                        && !address.is_private()
                        && !address.is_loopback() => {}
                Some(_) => numbered = numbered.or(Some(host.to_owned())),
            }
        }
    }
    numbered
}

/// A name or a number, with a port or without.
pub(super) fn is_well_formed(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "0"));
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    name.bytes().all(is_in_name) && port.parse::<u16>().is_ok()
}

pub(super) fn address(host: &str) -> Option<Ipv4Addr> {
    host.split(':').next()?.parse().ok()
}

pub(super) fn is_documentation(word: &str) -> bool {
    of_url(word).is_some_and(|host| {
        DOCUMENTATION.iter().any(|known| host.ends_with(known))
            || host.starts_with("docs.")
            || word.contains("/docs/")
    })
}

/// The host of a web or database address. A bucket is no host.
pub(super) fn of_url(word: &str) -> Option<&str> {
    let (scheme, rest) = word.split_once("://")?;
    let host = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
    (!["gs", "s3", "file"].contains(&scheme) && !host.is_empty()).then_some(host)
}

/// A URL's host, `name:port`, `1.2.3.4:port`, or Java's `name/1.2.3.4:port`.
fn in_word(word: &str) -> Option<&str> {
    if word.contains("://") {
        return of_url(word);
    }
    let word = word.trim_start_matches("ipv4:").trim_start_matches('/');
    if let Some((name, _)) = word
        .split_once('/')
        .filter(|(_, number)| address(number).is_some())
    {
        return Some(name);
    }
    let has_port = |(name, port): (&str, &str)| {
        is_number(port) && (2..=5).contains(&port.len()) && is_name(name)
    };
    (address(word).is_some() || word.rsplit_once(':').is_some_and(has_port)).then_some(word)
}

fn is_name(text: &str) -> bool {
    let is_position = [
        "line", "row", "key", "offset", "id", "position", "column", "size", "code", "errno",
    ]
    .contains(&text);
    text.starts_with(|c: char| c.is_ascii_lowercase())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b".-".contains(&byte))
        && !is_position
        && !is_file(text)
}

pub(super) fn is_file(word: &str) -> bool {
    const ENDINGS: &str =
        "java scala py go cc h csv json jsonl avro parquet txt gz zip tmp jpg png tfrecord";
    word.rsplit_once('.')
        .is_some_and(|(_, ending)| ENDINGS.split(' ').any(|known| known == ending))
}
