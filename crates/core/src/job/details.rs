//! What a job was launched with. Other pipeline options may be secret, and only their hash is kept.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use chrono::TimeDelta;
use serde_json::Value;

use super::{Directory, PauseOption};
use crate::text::clip;

/// Options that an SDK, a template or the service fills in anew at each launch. Java and Python spell each
/// differently, so these are in lower case and without underscores.
const GENERATED: [&str; 15] = [
    "jobname",
    "jobid",
    "templocation",
    "gcptemplocation",
    "staginglocation",
    "templatelocation",
    "pipelineurl",
    "pipelineprotohash",
    "filestostage",
    "optionsid",
    "dataflowjobfile",
    "pipelineoptionsfile",
    "sdkharnesslogleveloverrides",
    "beamplugins",
    "useragent",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Details {
    pub labels: BTreeMap<String, String>,
    /// `None` if the service refused the view that holds the options, or the job has no environment yet.
    pub option: Option<PauseOption>,
    pub uses_shuffle: Option<bool>,
    /// The job is stopped this long after its start.
    pub wall_time: Option<TimeDelta>,
    /// Where its temp and staged files are, the temp directory first.
    pub directories: Vec<Directory>,
    pub accelerators: Vec<Accelerator>,
    pub options_hash: Option<OptionsHash>,
}

impl Details {
    /// Only Airflow's Beam operators leave a label.
    pub fn is_from_airflow(&self) -> bool {
        self.labels.contains_key("airflow-version")
    }
}

/// Equal for two launches whose options differ only in what is generated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OptionsHash(u64);

impl OptionsHash {
    /// `None` if there are no options to compare.
    pub fn of(options: &BTreeMap<String, Value>) -> Option<Self> {
        let given = options.iter().filter(|(_, value)| !value.is_null());
        let chosen: BTreeMap<String, &Value> = given
            .map(|(name, value)| (name.replace('_', "").to_ascii_lowercase(), value))
            .filter(|(name, _)| !GENERATED.contains(&name.as_str()))
            .collect();
        let mut hasher = DefaultHasher::new();
        for (name, value) in &chosen {
            // Lists such as the experiments are built from sets, whose order changes.
            let mut parts: Vec<String> = value
                .as_array()
                .map_or(std::slice::from_ref(*value), Vec::as_slice)
                .iter()
                .map(Value::to_string)
                .collect();
            parts.sort();
            (name, parts).hash(&mut hasher);
        }
        (!chosen.is_empty()).then(|| Self(hasher.finish()))
    }
}

/// A kind of GPU or TPU, as the service names it: `nvidia-l4`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Accelerator(String);

impl Accelerator {
    /// From the service option `worker_accelerator=type:nvidia-l4;count:1`.
    pub(crate) fn from_option(option: &str) -> Option<Self> {
        let mut settings = option.strip_prefix("worker_accelerator=")?.split(';');
        settings
            .find_map(|setting| setting.trim().strip_prefix("type:"))
            .map(|kind| Self(clip(kind, 60).to_lowercase()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// People look for "gpus", which is in no kind's name.
    pub(crate) fn matches(&self, folded_word: &str) -> bool {
        let class = if self.0.starts_with("tpu") {
            ["tpu", "tpus"]
        } else {
            ["gpu", "gpus"]
        };
        self.0.contains(folded_word) || class.contains(&folded_word)
    }
}
