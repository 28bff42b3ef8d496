//! `config.json`, which sits beside `index.html`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Fault, Reply};
use crate::{job::ProjectId, text::clip};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    pub projects: Vec<ProjectId>,
    pub banner: Option<String>,
    pub read_only: bool,
    /// The host takes reads on a WebSocket, as `serve` does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_socket: bool,
    /// Who is signed in, if the host knows. Such a host serves `projects` and no others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// Any mistake turns read-only on: the file may have been meant to.
    #[serde(skip)]
    pub mistakes: Vec<String>,
}

/// An object's entries in order, with repeats kept.
#[derive(Deserialize)]
struct Entries(#[serde(with = "tuple_vec_map")] Vec<(String, Value)>);

impl Config {
    /// The file is optional, but one that exists and can't be read counts as a mistake.
    pub fn from_reply(reply: Reply) -> Self {
        let mistakes = match reply {
            Reply::Http {
                status: 200, body, ..
            } => return Self::parse(&body),
            Reply::Http { status: 404, .. } => return Self::default(),
            other => match other.into_body().err() {
                // The file is not to blame, and the lists will meet the same refusal.
                Some(problem) if matches!(problem.fault, Fault::Proxy | Fault::SignInExpired) => {
                    problem.cause()
                }
                problem => format!(
                    "config.json could not be read. {}",
                    problem.map(|problem| problem.cause()).unwrap_or_default()
                ),
            },
        };
        Self {
            read_only: true,
            mistakes: vec![mistakes],
            ..Self::default()
        }
    }

    pub fn parse(text: &str) -> Self {
        let mut config = Self::default();
        match serde_json::from_str::<Entries>(text) {
            Ok(Entries(entries)) => {
                for (key, value) in entries {
                    if let Err(cause) = config.set(&key, value) {
                        config
                            .mistakes
                            .push(format!("config.json: “{}”: {cause}", clip(&key, 40)));
                    }
                }
            }
            Err(error) => config
                .mistakes
                .push(format!("config.json: {}", explain_syntax(text, &error))),
        }
        config.read_only |= !config.mistakes.is_empty();
        config
    }

    fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        let flag = || {
            value
                .as_bool()
                .ok_or("Expected true or false, without quotes.")
        };
        let text = || match &value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(clip(text.trim(), 200)).filter(|text| !text.is_empty())),
            _ => Err("Expected text in quotes."),
        };
        match key {
            "projects" => {
                let ids = value
                    .as_array()
                    .and_then(|ids| ids.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
                let ids = ids.ok_or(r#"Expected a list of ids, like ["my-project"]."#)?;
                self.projects = ProjectId::parse_list(&ids.join(","))?;
            }
            "banner" => self.banner = text()?,
            // A second `readOnly` can't undo the first.
            "readOnly" => self.read_only |= flag()?,
            "readSocket" => self.read_socket = flag()?,
            "user" => self.user = text()?,
            _ => return Err("Unknown key. The keys are projects, banner and readOnly.".into()),
        }
        Ok(())
    }
}

fn explain_syntax(text: &str, error: &serde_json::Error) -> String {
    let line = text
        .lines()
        .nth(error.line().saturating_sub(1))
        .unwrap_or_default();
    let rest = line
        .get(error.column().saturating_sub(1)..)
        .unwrap_or_default();
    match rest.chars().next() {
        _ if text.contains('\0') => "It is saved as UTF-16. Save it as UTF-8.".into(),
        _ if text.trim().is_empty() => "It is empty. Write {} in it, or delete it.".into(),
        Some('/' | '#') => format!(
            "Line {} has a comment, which JSON does not allow.",
            error.line()
        ),
        Some('\'' | '“' | '”' | '‘') => {
            format!("Line {} needs straight double quotes.", error.line())
        }
        _ => format!(
            "It is not a JSON object: {}.",
            clip(&error.to_string(), 200)
        ),
    }
}
