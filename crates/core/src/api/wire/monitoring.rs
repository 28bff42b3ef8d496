//! A job's messages and metrics.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::Deserialize;
use serde_json::Value;
use strum::IntoEnumIterator;

use super::Page;
use crate::{
    cause::{self, Importance},
    job::Usage,
    time,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    id: Option<String>,
    time: Option<String>,
    message_text: Option<String>,
    message_importance: Option<String>,
}

impl From<Message> for cause::Message {
    fn from(wire: Message) -> Self {
        let importance = Importance::iter()
            .find(|level| Some(level.api_name()) == wire.message_importance.as_deref());
        Self {
            fingerprint: BuildHasherDefault::<DefaultHasher>::default().hash_one((
                &wire.id,
                &wire.time,
                &wire.message_text,
            )),
            time: wire.time.as_deref().and_then(time::parse),
            importance: importance.unwrap_or(Importance::Basic),
            text: wire.message_text.unwrap_or_default().into(),
        }
    }
}

#[derive(Deserialize)]
struct Metric {
    name: MetricName,
    scalar: Value,
}

#[derive(Deserialize)]
struct MetricName {
    name: String,
    origin: Option<String>,
    context: Option<MetricContext>,
}

#[derive(Deserialize)]
struct MetricContext {
    tentative: Option<String>,
}

pub(crate) fn usage(page: &Page) -> Usage {
    let mut usage = Usage::default();
    for Metric { name, scalar } in page.items().flatten() {
        if name.origin.as_deref() == Some("user") {
            continue;
        }
        // 64-bit integers come as strings.
        let value = scalar
            .as_f64()
            .or_else(|| serde_json::from_str(scalar.as_str()?).ok());
        let Some(value) = value else {
            continue;
        };
        let (field, value) = match name.name.as_str() {
            "TotalVcpuTime" => (&mut usage.vcpu_hours, value / 3600.0),
            "TotalMemoryUsage" => (&mut usage.memory_gb_hours, value / 3600.0 / 1024.0),
            "BillableShuffleDataProcessed" => (&mut usage.shuffle_gb, value),
            "CurrentVcpuCount" => (&mut usage.vcpus, value),
            _ => continue,
        };
        // Each metric comes twice, and the committed value wins.
        let is_tentative = name
            .context
            .and_then(|context| context.tentative)
            .is_some_and(|text| text == "true");
        if !is_tentative || field.is_none() {
            *field = Some(value);
        }
    }
    usage
}
