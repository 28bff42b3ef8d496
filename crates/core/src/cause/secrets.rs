//! Takes the credentials and the query out of each address in a text.

use itertools::Itertools;

use super::{
    host,
    scan::{before, before_any},
};

/// As in a connection string, whose values are not in any address.
const SECRET_KEYS: [&str; 5] = ["password=", "pwd=", "secret=", "token=", "key="];
const ENDS_OF_HOST: [&str; 4] = ["/", "?", ";", "#"];

pub(super) fn without_secrets(text: &str) -> String {
    text.split_inclusive(char::is_whitespace)
        .map(|piece| {
            let word = piece.trim_end();
            let space = &piece[word.len()..];
            without_secret_value(&plain_address(word)).to_owned() + space
        })
        .join("")
}

fn plain_address(word: &str) -> String {
    if let Some((scheme, address)) = word.split_once("://") {
        let address = before_any(without_credentials(address), &["?", ";", "#"]);
        return format!("{scheme}://{address}");
    }
    // Oracle's form is `jdbc:oracle:thin:user/password@host:port`.
    match word.rsplit_once('@') {
        Some((lead, host)) if lead.contains("jdbc:") => {
            format!("{}{}", before(lead, "jdbc:"), before(host, "?"))
        }
        _ => word.into(),
    }
}

/// A password may hold any character, and a path or a query may hold an `@`.
fn without_credentials(address: &str) -> &str {
    let Some((lead, rest)) = address.split_once('@') else {
        return address;
    };
    let start = before_any(lead, &ENDS_OF_HOST);
    if start != lead && host::is_well_formed(start) {
        return address;
    }
    match before_any(rest, &ENDS_OF_HOST).rfind('@') {
        Some(at) => &rest[at + 1..],
        None => rest,
    }
}

fn without_secret_value(word: &str) -> &str {
    let lower = word.to_ascii_lowercase();
    let ends = SECRET_KEYS
        .iter()
        .filter_map(|key| Some(lower.find(key)? + key.len()));
    &word[..ends.min().unwrap_or(word.len())]
}
