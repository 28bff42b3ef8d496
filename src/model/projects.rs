//! Which projects are shown, and which are saved. Only adding and removing one changes those that are saved.

use dataflow_console_core::{Mistake, ProjectId};
use itertools::Itertools;

use super::{Address, Model};

impl Model {
    /// What an address that names no project shows.
    pub(super) fn own_projects(&self) -> &[ProjectId] {
        self.settings.projects().unwrap_or(&self.config.projects)
    }

    /// The user's own projects that the address leaves out.
    pub(crate) fn hidden_projects(&self) -> Vec<ProjectId> {
        self.own_projects()
            .iter()
            .filter(|project| !self.address.projects.contains(project))
            .cloned()
            .collect()
    }

    /// Gives the address to go to.
    pub(crate) fn add_projects(&mut self, typed: &str) -> Result<Address, Mistake> {
        let added = ProjectId::parse_list(typed)?;
        let with_added = |projects: &[ProjectId]| {
            let all: Vec<ProjectId> = projects.iter().chain(&added).unique().cloned().collect();
            ProjectId::check_count(all.len()).map(|()| all)
        };
        let shown = with_added(&self.address.projects)?;
        self.settings
            .set_projects(with_added(&self.projects_to_save())?);
        Ok(self.address.with(|address| address.projects = shown))
    }

    /// Gives the address to go to.
    pub(crate) fn remove_project(&mut self, removed: &ProjectId) -> Address {
        self.settings.set_projects(
            self.projects_to_save()
                .into_iter()
                .filter(|project| project != removed)
                .collect(),
        );
        self.address
            .with(|address| address.projects.retain(|project| project != removed))
    }

    /// The first change saves all that is in sight. Later, the projects of a link stay the link's.
    fn projects_to_save(&self) -> Vec<ProjectId> {
        let in_sight = || {
            self.config
                .projects
                .iter()
                .chain(&self.address.projects)
                .unique()
                .cloned()
                .collect()
        };
        self.settings
            .projects()
            .map_or_else(in_sight, <[_]>::to_vec)
    }
}

#[cfg(test)]
mod tests {
    use dataflow_console_core::{Time, api::Config};

    use super::*;

    fn opened(saved: &str, address: &str) -> Model {
        let mut model = Model::new(
            Config::parse(r#"{"projects": ["default"]}"#),
            false,
            Time::default(),
            0,
        );
        model.restore(
            "projects",
            Some(&format!(r#"{{"version":1,"data":{saved}}}"#)),
        );
        model.go_to(Address::parse(address));
        model
    }

    fn names(projects: &[ProjectId]) -> String {
        projects.iter().join(",")
    }

    #[test]
    fn the_address_that_serve_prints_shows_its_projects_beside_the_saved_ones() {
        assert_eq!(
            names(&opened(r#"["a","b"]"#, "?also=b,c").address.projects),
            "a,b,c"
        );
        assert_eq!(names(&opened("damaged", "").address.projects), "default");
    }

    #[test]
    fn changes_made_on_a_colleagues_link_or_in_a_second_tab_keep_every_saved_project() {
        let mut model = opened(r#"["a"]"#, "?project=theirs&project=other");
        assert_eq!(
            (
                names(&model.address.projects),
                names(&model.hidden_projects())
            ),
            ("theirs,other".into(), "a".into())
        );
        model.restore(
            "projects",
            Some(r#"{"version":1,"data":["a","from-second-tab"]}"#),
        );
        let address = model.add_projects("New").unwrap();
        model.go_to(address);
        let address = model.remove_project(&"other".parse().unwrap());
        assert_eq!(names(&address.projects), "theirs,new");
        assert_eq!(names(model.own_projects()), "a,from-second-tab,new");
    }

    #[test]
    fn a_mistake_or_one_project_too_many_changes_nothing() {
        let mut model = opened(r#"["a"]"#, "");
        let hundred = (0..100).map(|number| format!("p{number}")).join(",");
        assert!(
            model
                .add_projects("My Shop Project")
                .unwrap_err()
                .to_string()
                .contains("looks like a project's name")
        );
        assert!(
            model
                .add_projects(&hundred)
                .unwrap_err()
                .to_string()
                .contains("at most 100")
        );
        assert_eq!(model.take_writes(), []);
    }
}
