//! Everything that the address bar holds. An address only ever shows jobs: it has no way to ask for an action.

use dataflow_console_core::{
    JobKey, Mistake, ProjectId,
    job::links,
    list,
    mistake::{MAX_PROJECTS, choose},
    pipelines,
};
use itertools::Itertools;
use strum::{EnumString, VariantNames};

/// The values of the parameter `view`.
#[derive(EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum View {
    List,
    Pipelines,
    Activity,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Screen {
    #[default]
    Jobs,
    Job(JobKey),
    Pipelines,
    Activity,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Address {
    pub screen: Screen,
    pub projects: Vec<ProjectId>,
    /// To show beside the user's own projects, which are filled in on arrival.
    pub also: Vec<ProjectId>,
    pub jobs: list::Query,
    pub pipelines: pipelines::Query,
    /// What was not understood, and so was left out.
    pub complaints: Vec<Mistake>,
}

impl Address {
    /// Reads the query and the fragment.
    pub(crate) fn parse(text: &str) -> Self {
        let parts = text
            .split_once('?')
            .map_or(text, |(_, rest)| rest)
            .split('#');
        let parameters: Vec<_> = parts
            .flat_map(|part| form_urlencoded::parse(part.as_bytes()))
            .collect();
        // The screen says whose the other parameters are.
        let (views, others): (Vec<_>, Vec<_>) =
            parameters.iter().partition(|(name, _)| name == "view");
        let mut address = Self::default();
        for (name, value) in views.into_iter().chain(others) {
            if let Err(complaint) = address.set(name, value) {
                address.complaints.push(complaint);
            }
        }
        if let Some((_, linked)) = parameters.iter().find(|(name, _)| name == "linked")
            && *linked != address.jobs.only.get_or_insert_default().len().to_string()
        {
            address.complaints.push(Mistake::LinkLostJobs);
        }
        address.add_projects([]);
        address
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), Mistake> {
        match name {
            "project" => self.projects.extend(ProjectId::parse_list(value)?),
            "also" => self.also.extend(ProjectId::parse_list(value)?),
            "job" => self.screen = Screen::Job(value.parse()?),
            "view" => {
                self.screen = match choose(name, value)? {
                    View::List => Screen::Jobs,
                    View::Pipelines => Screen::Pipelines,
                    View::Activity => Screen::Activity,
                }
            }
            _ if self.screen == Screen::Pipelines => self.pipelines.set(name, value)?,
            _ => self.jobs.set(name, value)?,
        }
        Ok(())
    }

    pub(crate) fn add_projects(&mut self, projects: impl IntoIterator<Item = ProjectId>) {
        self.projects = self.projects.drain(..).chain(projects).unique().collect();
        if let Err(complaint) = ProjectId::check_count(self.projects.len()) {
            self.projects.truncate(MAX_PROJECTS);
            self.complaints.push(complaint);
        }
    }

    /// Where a link of the page leads. One that names no project stays with these.
    pub(crate) fn follow(&self, href: &str) -> Self {
        let mut address = Self::parse(href);
        if address.projects.is_empty() {
            address.projects.clone_from(&self.projects);
        }
        address
    }

    /// That screen, with the same projects and no filter.
    pub(crate) fn of_screen(&self, screen: Screen) -> Self {
        Self {
            screen,
            projects: self.projects.clone(),
            ..Self::default()
        }
    }

    /// The list of exactly these jobs. Their projects are added to those in view.
    pub(crate) fn of_jobs(&self, jobs: Vec<JobKey>) -> Self {
        let mut address = self.of_screen(Screen::Jobs);
        address.add_projects(jobs.iter().map(|job| job.project().clone()));
        address.jobs.only = Some(jobs);
        address
    }

    pub(crate) fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut address = Self {
            complaints: Vec::new(),
            ..self.clone()
        };
        change(&mut address);
        address
    }

    /// Relative, so that it works under any path.
    pub(crate) fn href(&self) -> String {
        let (screen, query) = match &self.screen {
            Screen::Jobs => (None, self.jobs.parameters()),
            Screen::Job(key) => (Some(("job", key.to_string())), Vec::new()),
            Screen::Pipelines => (
                Some(("view", "pipelines".into())),
                self.pipelines.parameters(),
            ),
            Screen::Activity => (Some(("view", "activity".into())), Vec::new()),
        };
        let projects = self
            .projects
            .iter()
            .map(|project| ("project", project.to_string()));
        let parameters = screen.into_iter().chain(projects).chain(query);
        let linked = match self.screen {
            Screen::Jobs => self.jobs.only.as_ref(),
            _ => None,
        };
        let query = parameters
            .map(|(name, value)| format!("{name}={}", links::encode_readably(&value)))
            .chain(linked.map(|jobs| links::job_set_ending(jobs.iter())))
            .join("&");
        if query.is_empty() {
            "./".into()
        } else {
            format!("./?{query}")
        }
    }
}

#[cfg(test)]
mod tests {
    use dataflow_console_core::{api::paths, time};
    use fastrand::Rng;
    use strum::IntoEnumIterator;

    use super::*;

    fn one_of<T: IntoEnumIterator>(rng: &mut Rng) -> T {
        rng.choice(T::iter()).unwrap()
    }

    fn odd_text(rng: &mut Rng) -> String {
        let pieces = [
            "a",
            " ",
            "+",
            "%3A",
            "&",
            "#",
            "?",
            "=",
            "/",
            "..",
            "\\",
            "é",
            "🙂",
            "label:a=b",
            "\n",
        ];
        (0..rng.usize(..6))
            .map(|_| rng.choice(pieces).unwrap())
            .collect()
    }

    #[test]
    fn an_address_survives_being_written_and_read() {
        let key: JobKey = "example.com:p/us-east1/2027-01-02_03-4$&=+"
            .parse()
            .unwrap();
        for seed in 0..500 {
            let rng = &mut Rng::with_seed(seed);
            let mut address = Address {
                screen: rng
                    .choice([
                        Screen::Jobs,
                        Screen::Activity,
                        Screen::Pipelines,
                        Screen::Job(key.clone()),
                    ])
                    .unwrap(),
                projects: ProjectId::parse_list(rng.choice(["", "a", "a,example.com:b"]).unwrap())
                    .unwrap(),
                ..Address::default()
            };
            if address.screen == Screen::Jobs {
                address.jobs = list::Query {
                    text: odd_text(rng),
                    state: rng.bool().then(|| one_of(rng)),
                    kind: rng.bool().then(|| one_of(rng)),
                    can_pause: rng.bool(),
                    expires_before: rng
                        .bool()
                        .then(|| time::parse("2030-01-31T09:00:00Z").unwrap()),
                    only: rng.bool().then(|| vec![key.clone(); rng.usize(..3)]),
                    by_cause: rng.bool(),
                    sort: list::Sort {
                        column: one_of(rng),
                        descending: rng.bool(),
                    },
                    ..list::Query::default()
                };
            } else if address.screen == Screen::Pipelines {
                address.pipelines = pipelines::Query {
                    text: odd_text(rng),
                    cover: rng.bool().then(|| one_of(rng)),
                    column: one_of(rng),
                    is_reversed: rng.bool(),
                };
            }
            assert_eq!(
                Address::parse(address.href().trim_start_matches("./")),
                address
            );
        }
    }

    #[test]
    fn nonsense_explains_itself() {
        let nonsense = [
            "job=a/b",
            "job=p/r/../../x",
            "job=p/r/j:snapshot",
            "job=p/r/%2e%2e",
            "project=a%2Fb",
            "state=sleepy",
        ];
        for text in nonsense.into_iter().chain([
            "expires=soon",
            "sort=1",
            "view=graph",
            "sort=age&view=pipelines",
        ]) {
            assert_eq!(Address::parse(text).complaints.len(), 1, "{text}");
        }
        let many = (0..101)
            .map(|number| format!("project=p{number}"))
            .join("&");
        assert_eq!(
            (
                Address::parse(&many).projects.len(),
                Address::parse(&many).complaints.len()
            ),
            (100, 1)
        );
    }

    #[test]
    fn a_link_that_has_lost_its_jobs_shows_none() {
        for text in ["?project=p&linked=2", "?linked=2#jobs=p/r/a", "?cause=zz"] {
            let address = Address::parse(text);
            assert!(
                address.complaints.len() == 1 && address.jobs.only.is_some(),
                "{text}"
            );
        }
    }

    #[test]
    fn no_address_can_steer_a_call() {
        for seed in 0..500 {
            let rng = &mut Rng::with_seed(seed);
            let address = Address::parse(&format!(
                "?project=p{}&job=p/r/j{}",
                odd_text(rng),
                odd_text(rng)
            ));
            let job = if let Screen::Job(key) = &address.screen {
                Some((paths::job(key), 7))
            } else {
                None
            };
            for (path, segments) in address
                .projects
                .iter()
                .map(|project| (paths::list(project), 4))
                .chain(job)
            {
                assert_eq!(
                    path.split('/')
                        .filter(|segment| !segment.starts_with('.'))
                        .count(),
                    segments,
                    "{path}"
                );
                assert!(
                    !path.contains(['?', '#', '\\', ' ']) && !path.contains("%2F"),
                    "{path}"
                );
            }
        }
    }
}
