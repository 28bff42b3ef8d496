//! Which jobs a command is about.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dataflow_console_core::{
    Action, Console, JobKey, ProjectId,
    job::links::{self, JobReference},
    list::{Query, Search},
    run::PauseClaim,
    text,
};
use itertools::Itertools;

use super::report::Report;
use crate::{
    cli,
    driver::{Driver, TIME_LIMIT},
};

pub enum Selection {
    /// The projects are for those that are named by id alone.
    Named(Vec<JobReference>, Vec<ProjectId>),
    Search(String, Vec<ProjectId>),
    /// Any projects narrow them.
    Pauses(Vec<(JobKey, Option<PauseClaim>)>, Vec<ProjectId>),
}

impl Selection {
    pub fn new(args: &cli::Act, from: Option<&Path>) -> Result<Self> {
        if let Some(file) = from {
            let pauses = Report::read_pauses(file)
                .with_context(|| format!("{} can't be used", file.display()))?;
            return Ok(Self::Pauses(pauses, args.service.projects()?));
        }
        if let Some(text) = &args.search {
            let search = Search::parse(text);
            ensure!(
                !search.is_empty(),
                "The search is empty, so nothing is done. For every live job, search for state:live."
            );
            // An unset shell variable must not widen the search.
            if let Some(qualifier) = search.unfinished {
                bail!("The search has no value after {qualifier}:, so nothing is done.");
            }
            return search.complaint.map_or_else(
                || Ok(Self::Search(text.clone(), args.service.some_projects()?)),
                |complaint| bail!(complaint),
            );
        }
        let projects = args.service.projects()?;
        let words = args
            .jobs
            .iter()
            .flat_map(|argument| argument.split_whitespace())
            .flat_map(|word| links::in_job_set(word).unwrap_or(word).split(','))
            .filter(|word| !word.is_empty());
        let parse = |word| {
            let mut job = JobReference::parse_or_id(word).with_context(|| {
                format!(
                    "“{}” does not name a job. The form is PROJECT/REGION/ID.",
                    text::clip(word, 80)
                )
            })?;
            job.region = job.region.or(args
                .region
                .as_ref()
                .map(|region| region.trim().to_ascii_lowercase()));
            job.project = job.project.or(projects.iter().exactly_one().ok().cloned());
            ensure!(
                job.key().is_some() || !projects.is_empty(),
                "{} does not say its project. Name that with --project.",
                job.id
            );
            Ok(job)
        };
        let jobs: Vec<JobReference> = words.map(parse).try_collect()?;
        ensure!(
            !jobs.is_empty(),
            "No job is chosen, so nothing is done. Name jobs, or use --search."
        );
        Ok(Self::Named(jobs, projects))
    }

    /// Opens the plan. The report starts with the names that were learned, and the jobs that were not found.
    pub async fn propose(self, action: Action, driver: &mut Driver) -> Result<Report> {
        let mut report = Report::new(action);
        let jobs = match self {
            Self::Pauses(mut claims, projects) => {
                let others = claims.extract_if(.., |(job, _)| {
                    !projects.is_empty() && !projects.contains(job.project())
                });
                let left_paused = others.filter(|(_, claim)| claim.is_some());
                report.problems.extend(left_paused.map(|(job, _)| {
                    format!("{job} is left alone, as --project does not name its project.")
                }));
                driver.console.propose_resume(claims);
                return Ok(report);
            }
            Self::Named(jobs, projects) => {
                find_named(&jobs, projects, driver, &mut report.problems).await
            }
            Self::Search(text, projects) => search(action, text, projects, driver).await?,
        };
        report.remember(&jobs, driver.console.store());
        driver.console.propose(action, jobs);
        driver.console.set_projects(Vec::new());
        Ok(report)
    }
}

async fn find_named(
    jobs: &[JobReference],
    projects: Vec<ProjectId>,
    driver: &mut Driver,
    problems: &mut Vec<String>,
) -> Vec<JobKey> {
    let partial = || jobs.iter().filter(|job| job.key().is_none());
    let listed = |console: &Console| {
        console
            .store()
            .jobs()
            .iter()
            .map(|(_, job)| (job.key.id().to_owned(), job.key.clone()))
            .into_group_map()
    };
    if partial().next().is_some() {
        driver.console.set_projects(projects);
        let has_found_all = |console: &mut Console| {
            let has_lists = console
                .projects()
                .iter()
                .all(|project| console.store().has_refreshed(project));
            console.is_idle()
                || (has_lists
                    && Some(listed(console))
                        .is_some_and(|listed| partial().all(|job| listed.contains_key(&job.id))))
        };
        driver.run_until(TIME_LIMIT, has_found_all).await;
    }
    let (console, mut keys) = (&driver.console, Vec::new());
    let listed = listed(console);
    for job in jobs {
        match (
            job.key(),
            &listed
                .get(&job.id)
                .into_iter()
                .flatten()
                .filter(|key| job.matches(key))
                .collect::<Vec<_>>()[..],
        ) {
            (Some(key), _) => keys.push(key),
            (None, [only]) => keys.push((*only).clone()),
            (None, []) => problems.push(describe_miss(&job.id, console)),
            (None, several) => problems.push(format!(
                "{} could be {}. Name one in full.",
                job.id,
                several.iter().join(" or ")
            )),
        }
    }
    if !problems.is_empty() {
        problems.extend(
            console
                .notices(console.projects())
                .into_iter()
                .map(|notice| notice.text),
        );
    }
    keys
}

fn describe_miss(id: &str, console: &Console) -> String {
    let named = console
        .store()
        .jobs()
        .live()
        .filter(|job| job.name().eq_ignore_ascii_case(id));
    match text::list(named.map(|job| &job.key), 3).as_str() {
        "" => format!(
            "No live job with the id {id} was found in {}.",
            text::list(console.projects(), 3)
        ),
        keys => format!(
            "{id} is a name, which jobs can share. Use --search, or give the job in full: {keys}."
        ),
    }
}

async fn search(
    action: Action,
    text: String,
    projects: Vec<ProjectId>,
    driver: &mut Driver,
) -> Result<Vec<JobKey>> {
    let query = Query {
        text,
        is_for_command: true,
        ..Query::default()
    };
    driver.console.set_projects(projects);
    // Running jobs are at the top of a list, wherever paused ones are.
    let is_listed = |console: &Console, project: &ProjectId| match (action, console.store()) {
        (Action::Pause, store) => {
            store.has_refreshed(project)
                && store.failed_regions(project).is_empty()
                && store.unreadable_jobs(project) == 0
        }
        (_, store) => store.has_all_paused_of(project),
    };
    let unlisted = |console: &Console| -> Vec<ProjectId> {
        console
            .projects()
            .iter()
            .filter(|project| !is_listed(console, project))
            .cloned()
            .collect()
    };
    let is_read = |console: &mut Console| {
        (unlisted(console).is_empty() && console.listing(&query).gaps.being_read == 0)
            || console.is_idle()
    };
    driver.run_until(TIME_LIMIT, is_read).await;

    let console = &mut driver.console;
    let (listing, unlisted) = (console.listing(&query), unlisted(console));
    let lead = "Nothing is done, as the search could not be read in full.";
    let notices = console
        .notices(&unlisted)
        .into_iter()
        .map(|notice| notice.text)
        .join("\n");
    ensure!(
        unlisted.is_empty(),
        "{lead} Unfinished: {}.\n{notices}",
        text::list(&unlisted, ProjectId::MAX_COUNT)
    );
    let unread = listing.gaps.being_read + listing.gaps.unreadable;
    ensure!(
        unread == 0,
        "{lead} The labels, options or messages of {} could not be read.",
        text::count(unread, "job")
    );
    if listing.job_count == 0 && action == Action::Resume && Search::parse(&query.text).has_words()
    {
        eprintln!(
            r#"note: Here a plain word matches no cause. That needs cause:WORD or cause:"SOME WORDS"."#
        );
    }
    Ok(listing
        .jobs()
        .filter_map(|id| Some(console.store().jobs().get(id)?.key.clone()))
        .collect())
}
