//! The names of projects and jobs. A value of these types is safe to put into a path.

use std::{fmt, str::FromStr, sync::Arc};

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::mistake::{MAX_PROJECTS, Mistake};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const MAX_LENGTH: usize = 128;

/// For a segment of a path, or a value in a query.
pub fn encode(text: &str) -> impl fmt::Display {
    utf8_percent_encode(text, RESERVED)
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ProjectId(Arc<str>);

impl ProjectId {
    /// Reads one or more ids as people paste them, without repeats.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, Mistake> {
        if let Some(name) = text
            .split([',', ';', '\n'])
            .find(|item| is_display_name(item))
        {
            return Err(Mistake::ProjectName(name.trim().into()));
        }
        let words = text
            .split(|c: char| c == ',' || c == ';' || c.is_whitespace())
            .filter(|word| !word.is_empty());
        let projects: Vec<Self> = words
            .map(str::parse)
            .process_results(|projects| projects.unique().collect())?;
        Self::check_count(projects.len())?;
        Ok(projects)
    }

    pub fn check_count(count: usize) -> Result<(), Mistake> {
        if count > MAX_PROJECTS {
            return Err(Mistake::TooManyProjects);
        }
        Ok(())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Like "My Shop Project": several words, and not each of them could be an id, which has six characters or more.
fn is_display_name(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_plain_word = |word: &&str| word.chars().all(char::is_alphabetic);
    words.len() > 1
        && words
            .iter()
            .filter(|word| is_plain_word(word))
            .any(|word| word.len() < 6 || word.starts_with(char::is_uppercase))
}

impl FromStr for ProjectId {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        let from_address = text.split_once('?').and_then(|(_, query)| {
            form_urlencoded::parse(query.as_bytes())
                .find(|(name, _)| name == "project")
                .map(|(_, value)| value)
        });
        let id = from_address
            .as_deref()
            .unwrap_or(text)
            .trim()
            .trim_matches(['"', '\''])
            .to_ascii_lowercase();
        let id = id
            .strip_prefix("projects/")
            .unwrap_or(&id)
            .trim_end_matches('/');
        let is_valid = match id.split_once(':') {
            Some((domain, name)) => domain.split('.').all(is_label) && is_label(name),
            None => is_label(id),
        };
        if is_valid && id.len() <= MAX_LENGTH {
            return Ok(Self(id.into()));
        }
        Err(Mistake::NotAProject(text.into()))
    }
}

fn is_label(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.len() <= MAX_LENGTH
        && text
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

impl TryFrom<String> for ProjectId {
    type Error = Mistake;

    fn try_from(text: String) -> Result<Self, Mistake> {
        text.parse()
    }
}

impl fmt::Display for ProjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What tells one job from every other, written `PROJECT/REGION/ID`. Names repeat.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct JobKey {
    project: ProjectId,
    /// `REGION/ID` in one allocation, as there may be 150,000 of these.
    rest: Arc<str>,
    region_length: u8,
}

impl JobKey {
    /// An empty region stands for one that the service did not name.
    pub fn new(project: &ProjectId, region: &str, id: &str) -> Option<Self> {
        Self::are_valid_parts(region, id).then(|| Self {
            project: project.clone(),
            rest: [region, "/", id].concat().into(),
            region_length: region.len() as u8,
        })
    }

    pub(super) fn are_valid_parts(region: &str, id: &str) -> bool {
        (region.is_empty() || is_label(region))
            && (1..=MAX_LENGTH).contains(&id.len())
            && !id.starts_with(['.', '-'])
            && id
                .bytes()
                .all(|byte| byte.is_ascii_graphic() && !br"/\?#%:;,".contains(&byte))
    }

    pub fn project(&self) -> &ProjectId {
        &self.project
    }

    pub fn region(&self) -> &str {
        &self.rest[..self.region_length.into()]
    }

    pub fn id(&self) -> &str {
        &self.rest[usize::from(self.region_length) + 1..]
    }

    /// Without a region the job can't be read or changed: a guess could reach another job.
    pub fn is_addressable(&self) -> bool {
        self.region_length > 0
    }
}

impl FromStr for JobKey {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        let parse = || {
            let (project, rest) = text.trim().trim_end_matches('/').split_once('/')?;
            let (region, id) = rest.split_once('/')?;
            Self::new(&project.parse().ok()?, &region.to_ascii_lowercase(), id)
        };
        parse().ok_or_else(|| Mistake::NotAJob(text.into()))
    }
}

impl TryFrom<String> for JobKey {
    type Error = Mistake;

    fn try_from(text: String) -> Result<Self, Mistake> {
        text.parse()
    }
}

impl From<JobKey> for String {
    fn from(key: JobKey) -> Self {
        key.to_string()
    }
}

impl fmt::Display for JobKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.project, self.rest)
    }
}
