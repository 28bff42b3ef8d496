//! What a driver keeps between sessions, and shares between tabs.
//!
//! Each record has a key of its own and carries its format version, so one that is damaged or from a newer
//! release is passed over and left alone.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

const VERSION: u32 = 1;

/// A record to store, or with no value, to delete.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    pub key: String,
    pub value: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    data: T,
}

pub fn open<T: DeserializeOwned>(record: &str) -> Option<T> {
    let envelope: Envelope<T> = serde_json::from_str(record).ok()?;
    (envelope.version == VERSION).then_some(envelope.data)
}

impl Write {
    pub fn store(key: impl Into<String>, data: &impl Serialize) -> Self {
        Self {
            key: key.into(),
            value: serde_json::to_string(&Envelope {
                version: VERSION,
                data,
            })
            .ok(),
        }
    }

    pub fn delete(key: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            value: None,
        }
    }
}
