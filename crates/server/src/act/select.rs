//! Which jobs a command is about.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use dataflow_console_core::{
    Action, Console, JobKey, JobReport, ProjectId, Time,
    console::{Focus, Proposal, Screen},
    job::links::{self, JobReference},
    list::Query,
    mistake::MAX_PROJECTS,
    run::PauseClaim,
    search::Search,
    text,
    wording::{self, Describe},
};
use itertools::Itertools;

use super::report::parse_pauses;
use crate::{
    cli,
    driver::{Driver, TIME_LIMIT},
    output, text_file,
};

pub(crate) enum Selection {
    /// The projects are for those that are named by id alone.
    Named(Vec<JobReference>, Vec<ProjectId>),
    Search(String, Vec<ProjectId>),
    /// Any projects narrow them.
    Pauses(Vec<(JobKey, Option<PauseClaim>)>, Vec<ProjectId>),
}

impl Selection {
    pub(crate) fn new(args: &cli::Act, from: Option<&Path>) -> Result<Self> {
        if let Some(file) = from {
            let pauses =
                read_pauses(file).with_context(|| format!("{} can't be used", file.display()))?;
            return Ok(Self::Pauses(pauses, args.service.projects()?));
        }
        if let Some(text) = &args.search {
            check_search(text)?;
            return Ok(Self::Search(text.clone(), args.service.some_projects()?));
        }
        let projects = args.service.projects()?;
        let mut jobs = Vec::new();
        for word in args.jobs.iter().flat_map(|jobs| jobs.split_whitespace()) {
            let names = links::in_job_set(word).unwrap_or(Ok(word))?;
            for name in names.split(',').filter(|name| !name.is_empty()) {
                jobs.push(parse_job(name, args.region.as_deref(), &projects)?);
            }
        }
        ensure!(
            !jobs.is_empty(),
            "No job is chosen, so nothing is done. Name jobs, or use --search."
        );
        Ok(Self::Named(jobs, projects))
    }

    /// Opens the plan, and gives a problem for each job that can't be in it.
    pub(crate) async fn propose(
        self,
        action: Action,
        as_of: Option<Time>,
        driver: &mut Driver,
    ) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        let jobs = match self {
            Self::Pauses(mut claims, projects) => {
                let others = claims.extract_if(.., |(job, _)| {
                    !projects.is_empty() && !projects.contains(job.project())
                });
                for (job, _) in others.filter(|(_, claim)| claim.is_some()) {
                    problems.push(format!(
                        "{job} is left alone, as --project does not name its project."
                    ));
                }
                let focus = focus_for(action, claims.iter().map(|(job, _)| job));
                driver.console.propose(Proposal::Pauses(claims));
                driver.console.look_at(focus);
                return Ok(problems);
            }
            Self::Named(jobs, projects) => find_named(&jobs, projects, driver, &mut problems).await,
            Self::Search(text, projects) => search(action, text, projects, driver).await?,
        };
        let focus = focus_for(action, jobs.iter());
        driver.console.propose(match as_of {
            Some(time) => Proposal::JobsAsOf(action, jobs, time),
            None => Proposal::Jobs(action, jobs),
        });
        driver.console.look_at(focus);
        Ok(problems)
    }
}

/// A pause needs no more lists. A resume keeps those of its jobs, which also show what a colleague does to them.
fn focus_for<'a>(action: Action, jobs: impl Iterator<Item = &'a JobKey>) -> Focus {
    let mut focus = Focus::default();
    if action == Action::Resume {
        focus.projects = jobs.map(JobKey::project).unique().cloned().collect();
    }
    focus
}

fn read_pauses(file: &Path) -> Result<Vec<(JobKey, Option<PauseClaim>)>> {
    let pauses = parse_pauses(&text_file::read(file)?)?;
    ensure!(
        pauses.is_empty() || pauses.iter().any(|(_, claim)| claim.is_some()),
        "that run paused none of its jobs. If it replaced an earlier run's file, they may still be paused: \
         resume them with --search"
    );
    Ok(pauses)
}

fn check_search(text: &str) -> Result<()> {
    let search = Search::parse(text);
    ensure!(
        !search.is_empty(),
        "The search is empty, so nothing is done. For every live job, search for state:live."
    );
    // An unset shell variable must not widen the search.
    if let Some(qualifier) = search.unfinished {
        bail!("The search has no value after {qualifier}:, so nothing is done.");
    }
    match search.mistake {
        Some(mistake) => Err(mistake.into()),
        None => Ok(()),
    }
}

fn parse_job(name: &str, region: Option<&str>, projects: &[ProjectId]) -> Result<JobReference> {
    let mut job = JobReference::parse_or_id(name).with_context(|| {
        format!(
            "“{}” does not name a job. The form is PROJECT/REGION/ID.",
            text::clip(name, 80)
        )
    })?;
    if let Some(region) = region {
        job.region.get_or_insert(region.trim().to_ascii_lowercase());
    }
    if let [only] = projects {
        job.project.get_or_insert(only.clone());
    }
    ensure!(
        job.key().is_some() || !projects.is_empty(),
        "{} does not say its project. Name that with --project.",
        job.id
    );
    Ok(job)
}

fn rows(console: &Console) -> impl Iterator<Item = JobReport<'_>> {
    console.listing().jobs().filter_map(|id| console.row(id))
}

fn keys_by_id(console: &Console) -> HashMap<String, Vec<JobKey>> {
    rows(console)
        .map(|job| job.key.clone())
        .into_group_map_by(|key| key.id().to_owned())
}

async fn find_named(
    jobs: &[JobReference],
    projects: Vec<ProjectId>,
    driver: &mut Driver,
    problems: &mut Vec<String>,
) -> Vec<JobKey> {
    let partial: Vec<&JobReference> = jobs.iter().filter(|job| job.key().is_none()).collect();
    if !partial.is_empty() {
        let screen = Screen::Jobs(Query::default());
        driver.console.look_at(Focus { projects, screen });
        let has_found_all = |console: &Console| {
            let listed = keys_by_id(console);
            console
                .projects()
                .iter()
                .all(|id| console.project(id).live.is_some())
                && partial.iter().all(|job| listed.contains_key(&job.id))
        };
        driver
            .run_until(TIME_LIMIT, |console| {
                console.is_idle() || has_found_all(console)
            })
            .await;
    }
    let console = &driver.console;
    let listed = keys_by_id(console);
    let mut keys = Vec::new();
    for job in jobs {
        if let Some(key) = job.key() {
            keys.push(key);
            continue;
        }
        let mut found = listed.get(&job.id).cloned().unwrap_or_default();
        found.retain(|key| job.matches(key));
        match found.as_slice() {
            [only] => keys.push(only.clone()),
            [] => problems.push(describe_miss(&job.id, console)),
            several => problems.push(format!(
                "{} could be {}. Name one in full.",
                job.id,
                several.iter().join(" or ")
            )),
        }
    }
    if !problems.is_empty() {
        problems.extend(console.notices().iter().map(Describe::describe));
    }
    keys
}

fn describe_miss(id: &str, console: &Console) -> String {
    let named =
        rows(console).filter(|job| job.state().is_live() && job.name().eq_ignore_ascii_case(id));
    match wording::list(named.map(|job| job.key.clone()), 3).as_str() {
        "" => format!(
            "No live job with the id {id} was found in {}.",
            wording::list(console.projects(), 3)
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
    let screen = Screen::Jobs(Query {
        text,
        command: Some(action),
        ..Query::default()
    });
    driver.console.look_at(Focus { projects, screen });
    let is_read = |console: &Console| {
        let listing = console.listing();
        console.is_idle() || (listing.unlisted.is_empty() && listing.gaps.being_read == 0)
    };
    driver.run_until(TIME_LIMIT, is_read).await;

    let console = &driver.console;
    let listing = console.listing();
    let lead = "Nothing is done, as the search could not be read in full.";
    ensure!(
        listing.unlisted.is_empty(),
        "{lead} Unfinished: {}.\n{}",
        wording::list(
            listing.unlisted.iter().map(Describe::describe),
            MAX_PROJECTS
        ),
        console.notices().iter().map(Describe::describe).join("\n")
    );
    let unread = listing.gaps.being_read + listing.gaps.unreadable;
    ensure!(
        unread == 0,
        "{lead} The labels, options or messages of {} could not be read.",
        wording::count(unread, "job")
    );
    if listing.job_count == 0 && action == Action::Resume && listing.search.has_words() {
        output::log(
            r#"note: Here a plain word matches no cause. That needs cause:WORD or cause:"SOME WORDS"."#,
        );
    }
    Ok(rows(console).map(|job| job.key.clone()).collect())
}
