//! A bucket's lifecycle rules.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::job::Condition;

/// A rule with one of these touches only old versions of an object.
const OLD_VERSIONS_ONLY: [&str; 2] = ["daysSinceNoncurrentTime", "noncurrentTimeBefore"];

#[derive(Deserialize)]
pub(crate) struct Bucket {
    lifecycle: Option<Lifecycle>,
}

#[derive(Deserialize)]
struct Lifecycle {
    rule: Option<Vec<Rule>>,
}

#[derive(Deserialize)]
struct Rule {
    action: Option<RuleAction>,
    condition: Option<BTreeMap<String, Value>>,
}

#[derive(Deserialize)]
struct RuleAction {
    r#type: Option<String>,
}

impl Bucket {
    /// The conditions under which a live object is deleted. Any one is enough.
    pub(crate) fn into_deletions(self) -> Vec<Condition> {
        let rules = self
            .lifecycle
            .and_then(|lifecycle| lifecycle.rule)
            .unwrap_or_default();
        let deletes = |rule: &Rule| {
            rule.action
                .as_ref()
                .and_then(|action| action.r#type.as_deref())
                == Some("Delete")
        };
        rules
            .into_iter()
            .filter(deletes)
            .filter_map(|rule| condition(rule.condition.unwrap_or_default()))
            .collect()
    }
}

fn condition(terms: BTreeMap<String, Value>) -> Option<Condition> {
    let mut condition = Condition {
        has_unknowns: terms.is_empty(),
        ..Condition::default()
    };
    for (name, value) in terms.into_iter().filter(|(_, value)| !value.is_null()) {
        let is_understood = match (name.as_str(), &value) {
            ("isLive", Value::Bool(true)) => true,
            ("isLive", Value::Bool(false)) => return None,
            ("numNewerVersions", Value::Number(count)) if count.as_u64() == Some(0) => true,
            ("numNewerVersions", _) => return None,
            (name, _) if OLD_VERSIONS_ONLY.contains(&name) => return None,
            ("age", Value::Number(days)) => {
                condition.age_in_days = days
                    .as_u64()
                    .map(|days| days.try_into().unwrap_or(u16::MAX));
                condition.age_in_days.is_some()
            }
            ("createdBefore", Value::String(date)) => {
                condition.created_before = date.parse().ok();
                condition.created_before.is_some()
            }
            ("matchesPrefix", Value::Array(prefixes)) => {
                condition.prefixes = prefixes
                    .iter()
                    .filter_map(Value::as_str)
                    .map(String::from)
                    .collect();
                true
            }
            _ => false,
        };
        condition.has_unknowns |= !is_understood;
    }
    Some(condition)
}
