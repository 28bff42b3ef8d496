//! What a job has consumed, and what it holds.

use std::ops::Add;

/// A metric that the service did not report is `None`, not zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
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
