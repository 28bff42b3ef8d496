//! `config.json`, which sits beside `index.html`.

use serde::Serialize;

use crate::{ProjectId, api::Reply, json::Entries, text::clip};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    pub projects: Vec<ProjectId>,
    pub banner: Option<String>,
    pub read_only: bool,
    /// Any mistake turns read-only on: the file may have been meant to.
    #[serde(skip)]
    pub mistakes: Vec<String>,
}

impl Config {
    /// The file is optional, but one that exists and can't be read counts as a mistake.
    pub fn from_reply(reply: Reply) -> Self {
        match reply {
            Reply::Http { status: 200, body, .. } => Self::parse(&body),
            Reply::Http { status: 404, .. } => Self::default(),
            other => {
                let cause = other.into_body().err().map(|problem| problem.cause()).unwrap_or_default();
                Self { read_only: true, mistakes: vec![format!("It could not be read. {cause}")], ..Self::default() }
            }
        }
    }

    pub fn parse(text: &str) -> Self {
        let mut config = Self::default();
        match serde_json::from_str::<Entries>(text) {
            Ok(Entries(entries)) => {
                for (key, value) in entries {
                    if let Err(cause) = config.set(&key, value.get()) {
                        config.mistakes.push(format!("“{}”: {cause}", clip(&key, 40)));
                    }
                }
            }
            Err(error) => config.mistakes.push(format!("It is not a JSON object: {}.", clip(&error.to_string(), 200))),
        }
        config.read_only |= !config.mistakes.is_empty();
        config
    }

    fn set(&mut self, key: &str, json: &str) -> Result<(), String> {
        match key {
            "projects" => {
                let ids: Vec<String> =
                    serde_json::from_str(json).map_err(|_| r#"Expected a list of ids, like ["my-project"]."#)?;
                self.projects = ProjectId::parse_list(&ids.join(","))?;
            }
            "banner" => {
                let banner: Option<String> = serde_json::from_str(json).map_err(|_| "Expected text in quotes.")?;
                self.banner = banner.map(|text| clip(text.trim(), 200)).filter(|text| !text.is_empty());
            }
            // A second `readOnly` can't undo the first.
            "readOnly" => {
                self.read_only |=
                    serde_json::from_str::<bool>(json).map_err(|_| "Expected true or false, without quotes.")?
            }
            _ => return Err("Unknown key. The keys are projects, banner and readOnly.".into()),
        }
        Ok(())
    }
}
