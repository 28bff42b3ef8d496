//! `/metrics`. Each scrape is made anew from what is known, so a series goes when its job does.

use anyhow::Result;
use dataflow_console_core::{Console, Job, State, Time, text};
use itertools::Itertools;
use prometheus::{IntGaugeVec, Opts, Registry, TextEncoder};

use super::wording::link_to_jobs;
use crate::cli;

pub fn render(console: &Console, links: &cli::Links) -> Result<String> {
    let registry = Registry::new();
    let gauge = |name: &str, help: &str, labels: &[&str]| -> Result<IntGaugeVec> {
        let gauge = IntGaugeVec::new(Opts::new(name, help), labels)?;
        registry.register(Box::new(gauge.clone()))?;
        Ok(gauge)
    };
    let deadlines = gauge(
        "dataflow_paused_job_deadline_timestamp_seconds",
        "When a paused job is lost. An unknown deadline counts as the soonest possible.",
        &[
            "project",
            "region",
            "id",
            "name",
            "cause_group",
            "paused_itself",
            "link",
        ],
    )?;
    let causes = gauge(
        "dataflow_pause_cause_jobs",
        "How many jobs a cause has paused.",
        &["cause_group", "cause", "link"],
    )?;
    let reads = gauge(
        "dataflow_project_last_read_timestamp_seconds",
        "When a project was last read in full, or 0 if never.",
        &["project"],
    )?;
    let live = gauge(
        "dataflow_live_jobs",
        "How many jobs have not ended.",
        &["project", "state"],
    )?;

    let group = |job: &Job| {
        job.cause()
            .map(|cause| cause.group.to_string())
            .unwrap_or_default()
    };
    for job in console.paused() {
        let paused_itself = job
            .paused_itself()
            .map_or("unknown".into(), |known| known.to_string());
        let (key, link) = (&job.key, links.to_job(&job.key));
        let labels = [
            key.project().as_str(),
            key.region(),
            key.id(),
            job.name(),
            &group(job),
            &paused_itself,
            &link,
        ];
        deadlines
            .with_label_values(&labels)
            .set(job.soonest_deadline(console.service_now()).timestamp());
    }
    let self_paused = console
        .paused()
        .filter(|job| console.may_have_paused_itself(job) == Some(true));
    for (group, jobs) in self_paused.into_group_map_by(|job| group(job)) {
        let (cause, keys) = (
            text::clip(&console.remark(jobs[0]).unwrap_or_default(), 200),
            jobs.iter().map(|job| &job.key),
        );
        let link =
            link_to_jobs(links, keys, jobs[0].cause().map(|cause| cause.group)).unwrap_or_default();
        causes
            .with_label_values(&[group, cause, link])
            .set(jobs.len() as i64);
    }
    for project in console.projects() {
        let last_read = console
            .store()
            .last_complete_read(project)
            .map(|time| console.clock().to_service(time));
        reads
            .with_label_values(&[project.as_str()])
            .set(last_read.as_ref().map_or(0, Time::timestamp));
        // A project that has been read has these even at zero, and one that has not been has no count to give.
        for state in [State::Running, State::Paused]
            .iter()
            .filter(|_| console.store().has_refreshed(project))
        {
            live.with_label_values(&[project.as_str(), &state.short_name().to_lowercase()]);
        }
    }
    for job in console.store().jobs().live() {
        live.with_label_values(&[
            job.key.project().as_str(),
            &job.state().short_name().to_lowercase(),
        ])
        .inc();
    }
    Ok(TextEncoder::new().encode_to_string(&registry.gather())?)
}
