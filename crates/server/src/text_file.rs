//! Reads the text files that flags name.

use std::{fs::File, io::Read, path::Path};

/// Far more than the largest run's record.
const MAX_BYTES: u64 = 16 << 20;

/// As UTF-8, unless a byte order mark says otherwise: Windows PowerShell's `>` writes UTF-16.
pub(crate) fn read(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.into_owned())
}
