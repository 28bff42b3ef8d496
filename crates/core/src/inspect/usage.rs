//! What a job has consumed, and what it is billed for now.

use crate::{State, api::wire};

/// A metric that the service did not report is `None`, not zero.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Usage {
    pub vcpu_hours: Option<f64>,
    pub memory_gb_hours: Option<f64>,
    pub shuffle_gb: Option<f64>,
    pub vcpus: Option<f64>,
}

impl Usage {
    pub(crate) fn read(page: &wire::Page) -> Self {
        let mut usage = Self::default();
        for (name, tentative, value) in page.items::<wire::Metric>().0.iter().filter_map(wire::Metric::read) {
            let (field, value) = match name.as_str() {
                "TotalVcpuTime" => (&mut usage.vcpu_hours, value / 3600.0),
                "TotalMemoryUsage" => (&mut usage.memory_gb_hours, value / 3600.0 / 1024.0),
                "BillableShuffleDataProcessed" => (&mut usage.shuffle_gb, value),
                "CurrentVcpuCount" => (&mut usage.vcpus, value),
                _ => continue,
            };
            // Each metric comes twice, and the committed value wins.
            if !tentative || field.is_none() {
                *field = Some(value);
            }
        }
        usage
    }

    /// The totals so far, each with its unit.
    pub fn totals(&self) -> [(&'static str, String); 3] {
        let amounts = [
            ("vCPU hours", self.vcpu_hours),
            ("GB hours of memory", self.memory_gb_hours),
            ("GB of Shuffle data", self.shuffle_gb),
        ];
        amounts.map(|(unit, amount)| (unit, amount.map_or("unknown".into(), one_decimal)))
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let add = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(|a, b| a + b);
        Self {
            vcpu_hours: add(self.vcpu_hours, other.vcpu_hours),
            memory_gb_hours: add(self.memory_gb_hours, other.memory_gb_hours),
            shuffle_gb: add(self.shuffle_gb, other.shuffle_gb),
            vcpus: add(self.vcpus, other.vcpus),
        }
    }
}

fn one_decimal(amount: f64) -> String {
    let tenths = (amount * 10.0).round() as usize;
    format!("{}.{}", crate::text::number(tenths / 10), tenths % 10)
}

pub fn billing(state: &State) -> &'static str {
    match state {
        State::Paused => "Billed now: only the archived Shuffle data. The job has no VMs.",
        State::Pausing => "Billed now: its VMs, until they are deleted and the job is paused.",
        State::Running | State::Draining | State::Cancelling => "Billed now: its VMs and the data that they process.",
        state if state.is_live() => "Billed now: any VMs that it has.",
        _ => "The job has ended, so it is no longer billed.",
    }
}
