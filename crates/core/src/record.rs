//! What a driver keeps between sessions, and shares between tabs.
//!
//! Each record has a key of its own and carries its format version, so one that is damaged or from a newer
//! release is passed over and left alone.

use std::{collections::BTreeMap, fmt::Display, str::FromStr};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

const FIRST_VERSION: u32 = 1;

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

/// For a kind of record whose format has never changed.
pub fn open<T: DeserializeOwned>(record: &str) -> Option<T> {
    open_version(FIRST_VERSION, record)
}

pub(crate) fn open_version<T: DeserializeOwned>(version: u32, record: &str) -> Option<T> {
    let envelope: Envelope<T> = serde_json::from_str(record).ok()?;
    (envelope.version == version).then_some(envelope.data)
}

impl Write {
    pub fn store(key: impl Into<String>, data: &impl Serialize) -> Self {
        Self::store_version(FIRST_VERSION, key, data)
    }

    pub(crate) fn store_version(
        version: u32,
        key: impl Into<String>,
        data: &impl Serialize,
    ) -> Self {
        Self {
            key: key.into(),
            value: serde_json::to_string(&Envelope { version, data }).ok(),
        }
    }

    pub fn delete(key: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            value: None,
        }
    }
}

/// A map with one record for each entry, under a common prefix.
#[derive(Debug)]
pub(crate) struct Table<K, V> {
    prefix: String,
    rows: BTreeMap<K, V>,
    writes: Vec<Write>,
}

impl<K: Ord + Display + FromStr, V: PartialEq + Serialize + DeserializeOwned> Table<K, V> {
    pub(crate) fn new(prefix: impl Into<String>) -> Self {
        Self {
            prefix: prefix.into(),
            rows: BTreeMap::new(),
            writes: Vec::new(),
        }
    }

    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.rows.get(key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K, &V)> + Clone {
        self.rows.iter()
    }

    /// Stores nothing if the value is the same as before.
    pub(crate) fn set(&mut self, key: K, value: V) {
        if self.rows.get(&key) != Some(&value) {
            self.writes
                .push(Write::store(format!("{}{key}", self.prefix), &value));
            self.rows.insert(key, value);
        }
    }

    /// Gives the key a value unless it has one. Nothing is stored, so a record that is restored later wins.
    pub(crate) fn seed(&mut self, key: K, value: V) {
        self.rows.entry(key).or_insert(value);
    }

    pub(crate) fn remove(&mut self, key: &K) {
        if self.rows.remove(key).is_some() {
            self.writes
                .push(Write::delete(format!("{}{key}", self.prefix)));
        }
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(&K, &V) -> bool) {
        let gone = self.rows.extract_if(.., |key, value| !keeps(key, value));
        self.writes
            .extend(gone.map(|(key, _)| Write::delete(format!("{}{key}", self.prefix))));
    }

    /// Takes in a record, or its deletion, if it is one of this table's.
    pub(crate) fn restore(&mut self, key: &str, record: Option<&str>) {
        let Some(Ok(key)) = key.strip_prefix(&self.prefix).map(str::parse) else {
            return;
        };
        match record.map(open) {
            Some(Some(value)) => drop(self.rows.insert(key, value)),
            Some(None) => {}
            None => drop(self.rows.remove(&key)),
        }
    }

    pub(crate) fn take_writes(&mut self) -> Vec<Write> {
        std::mem::take(&mut self.writes)
    }
}
