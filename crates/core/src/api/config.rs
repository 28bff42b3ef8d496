//! `config.json`, which sits beside `index.html`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Reply;
use crate::{job::ProjectId, known::Problem, mistake::Mistake, text::clip};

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
    pub mistakes: Vec<ConfigMistake>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ConfigMistake {
    Unread(Problem),
    Utf16,
    Empty,
    Comment {
        line: usize,
    },
    Quotes {
        line: usize,
    },
    /// With the parser's own words.
    Syntax(String),
    UnknownKey(String),
    NotAFlag(String),
    NotText(String),
    NotAList,
    Projects(Mistake),
}

/// An object's entries in order, with repeats kept.
#[derive(Deserialize)]
struct Entries(#[serde(with = "tuple_vec_map")] Vec<(String, Value)>);

impl Config {
    /// The file is optional, but one that exists and can't be read counts as a mistake.
    pub fn from_reply(reply: Reply) -> Self {
        match reply {
            Reply::Http {
                status: 200, body, ..
            } => Self::parse(&body),
            Reply::Http { status: 404, .. } => Self::default(),
            other => Self {
                read_only: true,
                mistakes: other
                    .into_body()
                    .err()
                    .map(ConfigMistake::Unread)
                    .into_iter()
                    .collect(),
                ..Self::default()
            },
        }
    }

    pub fn parse(text: &str) -> Self {
        let mut config = Self::default();
        match serde_json::from_str::<Entries>(text) {
            Ok(Entries(entries)) => {
                for (key, value) in entries {
                    if let Err(mistake) = config.set(&key, value) {
                        config.mistakes.push(mistake);
                    }
                }
            }
            Err(error) => config.mistakes.push(syntax_mistake(text, &error)),
        }
        config.read_only |= !config.mistakes.is_empty();
        config
    }

    fn set(&mut self, key: &str, value: Value) -> Result<(), ConfigMistake> {
        let flag = || value.as_bool().ok_or(ConfigMistake::NotAFlag(key.into()));
        let text = || match &value {
            Value::Null => Ok(None),
            Value::String(text) if text.trim().is_empty() => Ok(None),
            Value::String(text) => Ok(Some(clip(text.trim(), 200))),
            _ => Err(ConfigMistake::NotText(key.into())),
        };
        match key {
            "projects" => {
                let ids = value
                    .as_array()
                    .and_then(|ids| ids.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
                let ids = ids.ok_or(ConfigMistake::NotAList)?;
                self.projects =
                    ProjectId::parse_list(&ids.join(",")).map_err(ConfigMistake::Projects)?;
            }
            "banner" => self.banner = text()?,
            // A second `readOnly` can't undo the first.
            "readOnly" => self.read_only |= flag()?,
            "readSocket" => self.read_socket = flag()?,
            "user" => self.user = text()?,
            _ => return Err(ConfigMistake::UnknownKey(clip(key, 40))),
        }
        Ok(())
    }
}

fn syntax_mistake(text: &str, error: &serde_json::Error) -> ConfigMistake {
    let line = error.line();
    let words = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let rest = words
        .get(error.column().saturating_sub(1)..)
        .unwrap_or_default();
    match rest.chars().next() {
        _ if text.contains('\0') => ConfigMistake::Utf16,
        _ if text.trim().is_empty() => ConfigMistake::Empty,
        Some('/' | '#') => ConfigMistake::Comment { line },
        Some('\'' | '“' | '”' | '‘') => ConfigMistake::Quotes { line },
        _ => ConfigMistake::Syntax(clip(&error.to_string(), 200)),
    }
}
