//! What a job has consumed, and what it holds.

use std::ops::Add;

use super::{Job, Kind};
use crate::text;

/// A metric that the service did not report is `None`, not zero.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Usage {
    pub vcpu_hours: Option<f64>,
    pub memory_gb_hours: Option<f64>,
    pub shuffle_gb: Option<f64>,
    pub vcpus: Option<f64>,
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let add = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::add);
        Self {
            vcpu_hours: add(self.vcpu_hours, other.vcpu_hours),
            memory_gb_hours: add(self.memory_gb_hours, other.memory_gb_hours),
            shuffle_gb: add(self.shuffle_gb, other.shuffle_gb),
            vcpus: add(self.vcpus, other.vcpus),
        }
    }
}

impl Job {
    /// "96 vCPUs · nvidia-l4 · stage 3 of 6", as far as that has been read.
    pub fn holdings(&self) -> String {
        let vcpus = self
            .usage()
            .and_then(|usage| usage.vcpus)
            .map(|vcpus| text::count(vcpus as usize, "vCPU"));
        let accelerators = self
            .details()
            .into_iter()
            .flat_map(|details| &details.accelerators);
        let stage = self
            .stages_done()
            .filter(|_| self.summary.kind == Some(Kind::Batch));
        let stage = stage.map(|(done, all)| format!("stage {} of {all}", all.min(done + 1)));
        let parts: Vec<String> = vcpus
            .into_iter()
            .chain(accelerators.map(|kind| kind.as_str().into()))
            .chain(stage)
            .collect();
        parts.join(" · ")
    }
}
