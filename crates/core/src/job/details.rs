//! What a job was launched with. Other pipeline options may be secret, and only their hashes are kept.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Directory, LaunchOptions, PauseOption};
use crate::text::clip;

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
    pub is_template: bool,
    /// `None` if the job shows none.
    pub launch_options: Option<LaunchOptions>,
}

impl Details {
    /// Only Airflow's Beam operators leave a label.
    pub fn is_from_airflow(&self) -> bool {
        self.labels.contains_key("airflow-version")
    }
}

/// A kind of GPU or TPU, as the service names it: `nvidia-l4`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Accelerator(String);

impl Accelerator {
    /// From the service option `worker_accelerator=type:nvidia-l4;count:1`, or the resource hint `accelerator=…`.
    pub(crate) fn from_option(option: &str) -> Option<Self> {
        let mut settings = option
            .trim_start_matches("worker_")
            .strip_prefix("accelerator=")?
            .split(';');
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
