//! Everything that the address bar holds.

use chrono::SecondsFormat;

use super::{Column, Sort};
use crate::{
    JobKey, ProjectId, Time,
    job::{Kind, StateGroup, encode},
    text::clip,
    time,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub text: String,
    pub state: Option<StateGroup>,
    pub kind: Option<Kind>,
    pub can_pause: bool,
    pub expires_before: Option<Time>,
    /// Exactly these jobs, from a shared link.
    pub only: Option<Vec<JobKey>>,
    pub by_cause: bool,
    pub sort: Sort,
}

impl Query {
    pub fn without_filters(&self) -> Self {
        Self { by_cause: self.by_cause, sort: self.sort, ..Self::default() }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Screen {
    #[default]
    List,
    Job(JobKey),
    Activity,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Address {
    pub screen: Screen,
    pub projects: Vec<ProjectId>,
    pub query: Query,
    /// What was not understood, and so was left out.
    pub complaints: Vec<String>,
}

impl Address {
    /// A list of exactly these jobs. An address only ever shows jobs: it has no way to ask for an action.
    pub fn of_jobs(jobs: Vec<JobKey>) -> Self {
        let mut address = Self::default();
        for job in &jobs {
            address.add_project(job.project().clone());
        }
        address.query.only = Some(jobs);
        address
    }

    pub fn add_project(&mut self, project: ProjectId) {
        if !self.projects.contains(&project) {
            self.projects.push(project);
        }
    }

    pub fn with_screen(&self, screen: Screen) -> Self {
        Self { screen, complaints: Vec::new(), ..self.clone() }
    }

    /// The projects whose state bears on the screen.
    pub fn projects_in_view(&self) -> &[ProjectId] {
        match &self.screen {
            Screen::Job(key) => std::slice::from_ref(key.project()),
            _ => &self.projects,
        }
    }

    pub fn with_query(&self, change: impl FnOnce(&mut Query)) -> Self {
        let mut address = self.with_screen(Screen::List);
        change(&mut address.query);
        address
    }

    /// Reads the query and the fragment of an address.
    pub fn parse(text: &str) -> Self {
        let (mut address, mut linked) = (Self::default(), None);
        for part in text.split_once('?').map_or(text, |(_, rest)| rest).split('#') {
            for (name, value) in form_urlencoded::parse(part.as_bytes()) {
                if name == "linked" {
                    linked = Some(value.into_owned());
                } else if let Err(complaint) = address.set(&name, &value) {
                    address.complaints.push(complaint);
                }
            }
        }
        if linked.is_some_and(|count| count != address.query.only.get_or_insert_default().len().to_string()) {
            address.complaints.push("This link has lost jobs, which signing in can cause. Open the link again.".into());
        }
        if let Err(complaint) = ProjectId::check_count(address.projects.len()) {
            address.projects.truncate(ProjectId::MAX_COUNT);
            address.complaints.push(complaint);
        }
        address
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let word = value.trim().to_ascii_lowercase();
        let choose = |choices: &[&str]| {
            let complaint =
                || format!("{name}={} is not understood. It can be: {}.", clip(value, 40), choices.join(", "));
            choices.iter().position(|choice| *choice == word).ok_or_else(complaint)
        };
        let query = &mut self.query;
        match name {
            "project" => ProjectId::parse_list(value)?.into_iter().for_each(|project| self.add_project(project)),
            "job" => self.screen = Screen::Job(value.parse()?),
            "view" => self.screen = [Screen::List, Screen::Activity][choose(&["list", "activity"])?].clone(),
            "q" => query.text = value.into(),
            "state" => query.state = Some(StateGroup::ALL[choose(&StateGroup::ALL.map(StateGroup::slug))?]),
            "type" => query.kind = Some(Kind::ALL[choose(&Kind::ALL.map(Kind::slug))?]),
            "pausable" => query.can_pause = choose(&["any", "yes"])? == 1,
            "group" => query.by_cause = choose(&["none", "cause"])? == 1,
            "sort" => query.sort.column = Column::ALL[choose(&Column::ALL.map(Column::slug))?],
            "order" => query.sort.descending = choose(&["asc", "desc"])? == 1,
            "expires" => {
                let complaint = || format!("expires={} is not a time like 2030-01-31T09:00:00Z.", clip(value, 40));
                query.expires_before = Some(time::parse(value.trim()).ok_or_else(complaint)?);
            }
            "jobs" => {
                // A damaged link must not widen into "all jobs".
                let only = query.only.insert(Vec::new());
                for key in value.split(',').filter(|key| !key.is_empty()) {
                    only.push(key.parse()?);
                }
            }
            // Mail and chat programs add parameters of their own.
            _ => {}
        }
        Ok(())
    }

    /// Relative, so that it works under any path.
    pub fn href(&self) -> String {
        let query = &self.query;
        let mut pairs = Vec::new();
        let mut add =
            |name: &str, value: Option<&str>| pairs.extend(value.map(|value| format!("{name}={}", encode_path(value))));
        match &self.screen {
            Screen::List => {}
            Screen::Job(key) => add("job", Some(&key.to_string())),
            Screen::Activity => add("view", Some("activity")),
        }
        for project in &self.projects {
            add("project", Some(project.as_str()));
        }
        add("q", Some(query.text.as_str()).filter(|text| !text.is_empty()));
        add("state", query.state.map(StateGroup::slug));
        add("type", query.kind.map(Kind::slug));
        add("pausable", query.can_pause.then_some("yes"));
        add("expires", query.expires_before.map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true)).as_deref());
        add("group", query.by_cause.then_some("cause"));
        add("sort", (query.sort.column != Column::default()).then(|| query.sort.column.slug()));
        add("order", query.sort.descending.then_some("desc"));
        add("linked", query.only.as_ref().map(|jobs| jobs.len().to_string()).as_deref());
        let mut href = if pairs.is_empty() { "./".to_owned() } else { format!("./?{}", pairs.join("&")) };
        // In the fragment, because servers refuse a request line as long as a large set of jobs.
        // A sign-in page may drop the fragment, and `linked` then keeps the link from meaning "all jobs".
        if let Some(jobs) = &query.only {
            href += "#jobs=";
            href += &jobs.iter().map(|job| encode_path(&job.to_string())).collect::<Vec<_>>().join(",");
        }
        href
    }
}

/// Leaves slashes and colons readable.
fn encode_path(text: &str) -> String {
    encode(text).to_string().replace("%2F", "/").replace("%3A", ":")
}
