//! Cutting and comparing text that comes from users or the service.

use std::borrow::Cow;

/// At most `limit` characters of `text`, and an ellipsis if there were more.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The form in which texts are compared when their case must not matter.
pub fn fold(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        // By way of upper case, so that "ß" meets "SS".
        text.chars()
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
            .collect()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// The service's text must not steer a terminal or a chat.
pub fn plain(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'),
        " ",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_is_folded_beyond_ascii() {
        assert_eq!(fold("Größe ΟΔΟΣ"), fold("GRÖSSE οδος"));
    }
}
