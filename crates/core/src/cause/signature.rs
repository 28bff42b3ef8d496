//! Tells one cause from another: ids, times and record values don't count, hosts and status codes do.

pub fn of(headline: &str, host: Option<&str>) -> String {
    let unquoted = without_values(headline);
    let words: Vec<&str> = words(&unquoted).collect();
    let mut kept: Vec<&str> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let word = match authority(word) {
            Some(authority) => authority,
            None if is_status_code(&words, index) || is_domain(word) || !is_value(word) => word,
            None => "*",
        };
        if word != "*" || kept.last() != Some(&"*") {
            kept.push(word);
        }
    }
    kept.extend(host);
    kept.join(" ")
}

/// The first host that an exception's message names.
pub fn host(line: &str) -> Option<String> {
    let named = ["host='", "host name \"", "server at \"", "server on '"].iter().find_map(|lead| {
        let (_, rest) = line.split_once(lead)?;
        rest.split(['\'', '"']).next().filter(|name| !name.is_empty())
    });
    let outside_values = without_values(line);
    let url_host = words(line).filter(|word| word.contains("://")).find_map(authority);
    named.or(words(&outside_values).find_map(authority)).or(url_host).map(|host| crate::text::clip(host, 100))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "()[],;='\"".contains(c))
        .map(|word| word.trim_end_matches(['.', ':']))
        .filter(|word| !word.is_empty())
}

/// Replaces what stands in quotes or braces with `*`.
fn without_values(text: &str) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some(open) = rest.find(['\'', '"', '{']) {
        let (lead, opener, inside) = (&rest[..open], rest.as_bytes()[open], &rest[open + 1..]);
        result.push_str(lead);
        let is_apostrophe =
            opener == b'\'' && lead.ends_with(|c: char| c.is_ascii_alphabetic()) && !lead.ends_with(" b");
        rest = if is_apostrophe {
            inside
        } else {
            result.push_str(" * ");
            let close = if opener == b'{' { inside.rfind('}') } else { inside.find(char::from(opener)) };
            close.map_or("", |close| &inside[close + 1..])
        };
    }
    result + rest
}

/// The host of a URL, or a word of the form `host:port` or `1.2.3.4`.
fn authority(word: &str) -> Option<&str> {
    if let Some((_, rest)) = word.split_once("://") {
        return rest.split(['/', '?']).next()?.rsplit('@').next().filter(|host| !host.is_empty());
    }
    let is_number = |text: &str| (1..=5).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    let (address, port) = word.rsplit_once(':').map_or((word, None), |(address, port)| (address, Some(port)));
    let is_ip = |text: &str| text.split('.').count() == 4 && text.split('.').all(is_number);
    // Java writes an address as `name/1.2.3.4:port`.
    let has_ip = address.rsplit('/').next().is_some_and(is_ip);
    let is_name = address.starts_with(|c: char| c.is_ascii_lowercase())
        && address.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        && !is_file(address)
        && !(["line", "row", "key", "offset", "id"].contains(&address) || address.ends_with("Id"));
    match port {
        Some(port) => (is_number(port) && (has_ip || is_name)).then_some(word),
        None => has_ip.then_some(word),
    }
}

fn is_file(word: &str) -> bool {
    let endings = ["java", "py", "go", "csv", "json", "jsonl", "avro", "parquet", "txt", "gz", "tmp", "jpg", "png"];
    word.rsplit_once('.').is_some_and(|(_, ending)| endings.contains(&ending))
}

fn is_domain(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, top)| top.bytes().all(|byte| byte.is_ascii_lowercase()))
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        && !is_file(word)
}

fn is_status_code(words: &[&str], index: usize) -> bool {
    let is_code = words[index].parse::<u16>().is_ok_and(|code| (100..600).contains(&code));
    let lead = words[index.saturating_sub(1)].to_ascii_lowercase();
    let introduced =
        ["http", "status", "code", "error", "errno", "returned", "response"].iter().any(|word| lead.contains(word));
    let has_reason_phrase = words.get(index + 1).is_some_and(|next| next.starts_with(|c: char| c.is_ascii_uppercase()));
    is_code && (index == 1 || introduced || has_reason_phrase)
}

/// Numbers, ids and addresses are values. A word with a digit or two, like `db-2` or `utf8`, is a name.
fn is_value(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    word.contains('@') || digits > 2 || (digits > 0 && !word.starts_with(|c: char| c.is_ascii_alphabetic()))
}
