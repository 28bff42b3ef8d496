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

/// What to call a file that holds a secret. If there is no such file, its name may be the secret itself.
pub(crate) fn name_of_secret(path: &Path, flag: &str) -> String {
    if path.exists() {
        path.display().to_string()
    } else {
        format!("the file that {flag} names")
    }
}
