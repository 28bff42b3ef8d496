//! Cloud Storage, as far as a paused job depends on it: a bucket's lifecycle rules.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::{Job, Response, Simulator};

/// A bucket that the simulator was not told of can be read, and has no rules.
#[derive(Debug, Clone, Default)]
pub struct Bucket {
    /// In the API's own form.
    pub rules: Vec<Value>,
    pub is_forbidden: bool,
}

impl Bucket {
    pub fn deleting_after(days: u32) -> Self {
        Self::deleting(json!({"age": days}))
    }

    pub fn deleting(condition: Value) -> Self {
        Self {
            rules: vec![json!({"action": {"type": "Delete"}, "condition": condition})],
            is_forbidden: false,
        }
    }

    pub fn forbidden() -> Self {
        Self {
            rules: Vec::new(),
            is_forbidden: true,
        }
    }
}

impl Simulator {
    pub(crate) fn get_bucket(&self, name: &str) -> Result<Value, Response> {
        let mut reply = json!({"kind": "storage#bucket", "id": name, "name": name});
        match self.buckets.get(name) {
            Some(bucket) if bucket.is_forbidden => {
                return Err(Response::error(
                    403,
                    "The caller does not have storage.buckets.get access to the bucket.",
                ));
            }
            Some(bucket) if !bucket.rules.is_empty() => {
                reply["lifecycle"] = json!({"rule": bucket.rules})
            }
            _ => {}
        }
        Ok(reply)
    }

    /// Only a rule with an age and no other condition is carried out.
    pub(crate) fn has_lost_its_files(&self, job: &Job) -> bool {
        let mut rules = self
            .buckets
            .get(&job.bucket())
            .into_iter()
            .flat_map(|bucket| &bucket.rules);
        rules.any(|rule| {
            let condition = &rule["condition"];
            rule["action"]["type"] == "Delete"
                && condition
                    .as_object()
                    .is_some_and(|conditions| conditions.len() == 1)
                && condition["age"]
                    .as_i64()
                    .is_some_and(|days| self.now - job.created > TimeDelta::days(days))
        })
    }
}
