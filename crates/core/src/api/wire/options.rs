//! Where each SDK keeps the options of a launch.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use crate::job::LaunchOptions;

/// `environment.sdkPipelineOptions`.
#[derive(Deserialize, Default)]
pub(super) struct PipelineOptions {
    options: Option<BTreeMap<String, Value>>,
    display_data: Option<Vec<DisplayItem>>,
    /// Go's own options. Its `options` hold only what the service needs.
    #[serde(rename = "beam:option:go_options:v1")]
    go: Option<Box<PipelineOptions>>,
}

#[derive(Deserialize)]
pub(super) struct DisplayItem {
    key: Option<String>,
    /// The class that declares the option.
    namespace: Option<String>,
    /// The name of the field that holds the value depends on its type.
    #[serde(flatten)]
    value: BTreeMap<String, Value>,
}

/// The parameters of a classic template, which are null among its options.
pub(super) fn template_parameters(
    display_data: &[DisplayItem],
) -> impl Iterator<Item = (&str, &Value)> {
    let parameters = display_data
        .iter()
        .filter(|item| item.namespace.as_deref().is_none_or(str::is_empty));
    parameters.filter_map(|item| {
        let (_, value) = item
            .value
            .iter()
            .find(|(field, _)| field.ends_with("Value"))?;
        Some((item.key.as_deref()?, value))
    })
}

impl PipelineOptions {
    fn all(&self) -> impl Iterator<Item = (&String, &Value)> {
        let of_go = self.go.iter().flat_map(|go| go.options.iter().flatten());
        self.options.iter().flatten().chain(of_go)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    /// The values of the options with any of these names.
    pub(super) fn named<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Value> {
        self.all()
            .filter(|(name, _)| names.contains(&name.as_str()))
            .map(|(_, value)| value)
    }

    pub(super) fn hashed(&self, display_data: &[DisplayItem]) -> Option<LaunchOptions> {
        if self.is_empty() {
            return None;
        }
        let items = self.display_data.iter().flatten();
        let classes: HashMap<&str, &str> = items
            .filter_map(|item| item.key.as_deref().zip(item.namespace.as_deref()))
            .collect();
        let is_beams =
            |class: &&str| class.starts_with("org.apache.beam.") && !class.contains(".examples.");
        // Java displays every option that was set, so the others are defaults.
        let displays_all_that_were_set = classes.values().any(is_beams);
        let mut hashed = LaunchOptions::default();
        for (name, value) in self.all() {
            let class = classes.get(name.as_str());
            hashed.add(
                name,
                value,
                class.map_or(displays_all_that_were_set, is_beams),
            );
        }
        for (name, value) in template_parameters(display_data) {
            hashed.add(name, value, false);
        }
        Some(hashed)
    }
}
