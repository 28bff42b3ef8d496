//! `/metrics`. Each scrape is made anew from what is known, so a series goes when its job does.

use anyhow::Result;
use dataflow_console_core::{Console, JobReport, State, Time, text, wording::link_to_jobs};
use itertools::Itertools;
use prometheus::{IntGaugeVec, Opts, Registry, TextEncoder};

use crate::cli;

pub(crate) fn render(console: &Console, args: &cli::Watch, undelivered: u32) -> Result<String> {
    let links = &args.links;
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

    gauge(
        "dataflow_alerts_undelivered",
        "How many messages the webhook has not accepted since it last accepted one.",
        &[],
    )?
    .with_label_values::<&str>(&[])
    .set(undelivered.into());

    let paused = console.paused();
    for job in &paused {
        let paused_itself = job.paused_itself().into_value();
        let labels = [
            job.key.project().as_str(),
            job.key.region(),
            job.key.id(),
            job.name(),
            &group_of(job),
            &paused_itself.map_or("unknown".into(), |known| known.to_string()),
            &links.to_job(&job.key),
        ];
        deadlines
            .with_label_values(&labels)
            .set(job.soonest_deadline().timestamp());
    }
    let self_paused = paused
        .into_iter()
        .filter(|job| job.may_have_paused_itself() == Some(true));
    for (group, jobs) in self_paused.into_group_map_by(group_of) {
        let cause = jobs[0]
            .why()
            .map(|why| args.disclosure().describe(&why))
            .unwrap_or_default();
        let link = links.console().map(|url| {
            let keys = jobs.iter().map(|job| &job.key);
            link_to_jobs(url, keys, jobs[0].cause().map(|cause| cause.group))
        });
        causes
            .with_label_values(&[group, text::clip(&cause, 200), link.unwrap_or_default()])
            .set(jobs.len() as i64);
    }
    for id in console.projects() {
        let project = console.project(id);
        reads.with_label_values(&[id.as_str()]).set(
            project
                .last_complete_read
                .as_ref()
                .map_or(0, Time::timestamp),
        );
        // A project that has not been read has no count to give.
        let Some(jobs) = project.live else { continue };
        let count = |state: &State| {
            live.with_label_values(&[id.as_str(), &state.short_name().to_lowercase()])
        };
        count(&State::Running).set(0);
        count(&State::Paused).set(0);
        for job in jobs {
            count(job.state()).inc();
        }
    }
    Ok(TextEncoder::new().encode_to_string(&registry.gather())?)
}

fn group_of(job: &JobReport) -> String {
    job.cause()
        .map(|cause| cause.group.to_string())
        .unwrap_or_default()
}
